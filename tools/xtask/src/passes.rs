//! `cargo xtask passes`: no choice or order of passes may change what a benchmark computes.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::engine::Engine;
use crate::{idioms, libraries, octane, parallel, workspace};

#[derive(clap::Args)]
pub struct Options {
    /// How many random orders to try, with the seeds from 0
    #[arg(long, default_value = "8")]
    orders: u64,
}

pub fn run(options: &Options) -> Result<()> {
    let patas = Engine::patas(workspace::build_patas("release")?);
    let mut variants = vec!["--passes=".to_owned(), "--regalloc fastalloc".to_owned()];
    variants.extend(optional(&patas)?.iter().map(|pass| format!("--without-pass {pass}")));
    variants.extend((0..options.orders).map(|seed| format!("--shuffle-passes {seed}")));

    let mut failures = 0;
    let mut report = |name: &str, run: &(dyn Fn(&String) -> Result<()> + Sync)| {
        let outcomes = parallel::map(&variants, run);
        let failed: Vec<_> = variants
            .iter()
            .zip(&outcomes)
            .filter_map(|(flags, it)| Some((flags, it.as_ref().err()?)))
            .collect();
        failed.iter().for_each(|(flags, error)| println!("FAILED  {name} {flags}: {error:#}"));
        if failed.is_empty() {
            println!("ok      {name} with {} pipelines", outcomes.len());
        }
        failures += failed.len();
    };
    // These runs are short, so only --eager is sure to optimise them. They check their own results.
    for program in octane::SMALL_PROGRAMS {
        let script = octane::checking_script(program)?;
        report(program, &|flags| {
            optimised_output(&patas.with_flags("--eager").with_flags(flags), &script).map(drop)
        });
    }
    for (name, script) in small_programs(&["js", "lox"])? {
        let expected = patas.with_flags("--tiers interpreter,baseline").run(&script)?.output;
        report(&name, &|flags| {
            let output = optimised_output(&patas.with_flags(flags), &script)?;
            ensure!(output == expected, "it printed {output}, not {expected}");
            Ok(())
        });
    }
    ensure!(failures == 0, "{failures} runs failed");
    Ok(())
}

/// What a script prints in a run that is verified, and in which Warp compiles something.
fn optimised_output(patas: &Engine, script: &std::path::Path) -> Result<String> {
    let finished = patas.with_flags("--verify --stats").run(script)?;
    let (output, stats) = finished.output.rsplit_once("\nCompiles: ").unwrap_or_default();
    ensure!(stats.contains("\n  warp: "), "Warp compiled nothing");
    Ok(output.to_owned())
}

/// The passes that run and can be left out.
pub fn optional(patas: &Engine) -> Result<Vec<String>> {
    let list = patas.list("passes")?;
    let optional =
        list.lines().filter(|line| !line.ends_with("(required)") && !line.ends_with("(on request)"));
    Ok(optional.filter_map(|line| Some(line.split_once(' ')?.0.to_owned())).collect())
}

/// The programs in the folders of `bench/`, by name. Each prints its answer and nothing else.
pub fn small_programs(extensions: &[&str]) -> Result<Vec<(String, PathBuf)>> {
    let (root, mut programs) = (workspace::driver(""), Vec::new());
    for folder in fs::read_dir(&root)? {
        for file in fs::read_dir(folder?.path()).into_iter().flatten() {
            let path = file?.path();
            let stands_alone = [libraries::DRIVERS, idioms::DRIVERS]
                .iter()
                .all(|folder| !path.starts_with(root.join(folder)));
            if stands_alone
                && extensions.iter().any(|&wanted| path.extension().is_some_and(|it| it == wanted))
            {
                programs.push((path.strip_prefix(&root)?.display().to_string(), path));
            }
        }
    }
    programs.sort();
    Ok(programs)
}
