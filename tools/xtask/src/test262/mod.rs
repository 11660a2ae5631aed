//! `cargo xtask test262`: ECMAScript's conformance suite, run as its `INTERPRETING.md` says. It is other people's
//! work, so it is never committed.

mod case;
mod known;
mod suite;

use std::fs;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::engine::Engine;
use crate::{parallel, workspace};
use case::Outcome;
use known::Known;
use suite::Suite;

const VARIABLE: &str = "PATAS_TEST262";
const KNOWN_FAILURES: &str = "languages/js/test262-failures.txt";

#[derive(clap::Args)]
pub struct Options {
    /// A checkout of test262, with its `test` and `harness` folders [default: target/test262, if it is there]
    #[arg(env = VARIABLE)]
    folder: Option<PathBuf>,
    /// Run only the tests whose paths start so, such as built-ins/Map/
    prefixes: Vec<String>,
    /// How the engine runs them [default: all three]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    settings: Vec<Setting>,
    /// Run one test in every N, and always the same ones
    #[arg(long, value_name = "N", default_value = "1")]
    sample: NonZero<usize>,
    /// Rewrite the list of known failures, keeping the reasons that it has
    #[arg(long)]
    update: bool,
    /// A run that takes longer has hung
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    time_limit: NonZero<u32>,
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
    /// Test this binary, and build nothing
    #[arg(long, value_name = "PATH", conflicts_with = "profile")]
    patas: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Setting {
    /// With no option
    Default,
    /// With --eager --verify
    Eager,
    /// With --warp-first
    WarpFirst,
}

impl Setting {
    fn flags(self) -> &'static str {
        match self {
            Self::Default => "",
            Self::Eager => "--eager --verify",
            Self::WarpFirst => "--warp-first",
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let unpacked = Some(workspace::root().join("target/test262")).filter(|folder| folder.exists());
    let Some(folder) = options.folder.as_ref().or(unpacked.as_ref()) else {
        println!("SKIPPED test262: give its folder, or set {VARIABLE} to it");
        return Ok(());
    };
    let suite = Suite::open(folder, options.time_limit.get())?;
    let names: Vec<_> = suite.names(&options.prefixes)?.into_iter().step_by(options.sample.get()).collect();
    let list = workspace::root().join(KNOWN_FAILURES);
    let mut known = Known::parse(&fs::read_to_string(&list)?).context(KNOWN_FAILURES)?;
    let patas = options.patas.clone().map_or_else(|| workspace::build_patas(&options.profile), Ok)?;
    let patas = Engine::patas(patas).with_flags("--test-hooks --allow-unhandled-rejections");

    let settings = if options.settings.is_empty() { Setting::value_variants() } else { &options.settings };
    let mut runs = Vec::new();
    for flags in settings.iter().map(|setting| setting.flags()) {
        let (engine, started) = (patas.with_flags(flags), Instant::now());
        let outcomes = parallel::map(&names, |name| {
            let outcome = suite.run(&engine, name).with_context(|| format!("cannot run {name}"))?;
            if let Some(label) = surprise(&known, name, &outcome) {
                println!("{label:8}{name} {flags}: {outcome}");
            }
            Ok(outcome)
        });
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
        println!("{}, in {} s {flags}", summary(&outcomes), started.elapsed().as_secs());
        runs.push(outcomes);
    }

    if options.update {
        for (index, name) in names.iter().enumerate() {
            update(&mut known, name, runs.iter().map(|outcomes| &outcomes[index]));
        }
        fs::write(&list, known.to_string())?;
    }
    let results = runs.iter().flat_map(|outcomes| names.iter().zip(outcomes));
    let surprises = results.filter_map(|(name, outcome)| surprise(&known, name, outcome)).count();
    ensure!(surprises == 0, "{surprises} results are not what {KNOWN_FAILURES} says");
    let unexplained = known.unexplained();
    ensure!(unexplained == 0, "{unexplained} failures in {KNOWN_FAILURES} still need a reason");
    Ok(())
}

/// The list holds for every setting, since the tiers must agree. It never excuses a crash or a hang.
fn surprise(known: &Known, name: &str, outcome: &Outcome) -> Option<&'static str> {
    match outcome {
        Outcome::Passed => known.contains(name).then_some("MENDED"),
        Outcome::Failed(_) => (!known.contains(name)).then_some("FAILED"),
        Outcome::Crashed(_) => Some("CRASHED"),
        Outcome::Hung => Some("HUNG"),
        Outcome::Skipped => None,
    }
}

/// Changes the list only where all the settings agree.
fn update<'a>(known: &mut Known, name: &str, mut outcomes: impl Iterator<Item = &'a Outcome>) {
    match outcomes.next() {
        Some(Outcome::Passed) if outcomes.all(|it| *it == Outcome::Passed) => known.remove(name),
        Some(Outcome::Failed(why)) if outcomes.all(|it| matches!(it, Outcome::Failed(_))) => {
            known.add(name, why)
        }
        _ => {}
    }
}

fn summary(outcomes: &[Outcome]) -> String {
    let count = |is_counted: fn(&&Outcome) -> bool| outcomes.iter().filter(is_counted).count();
    let (passed, skipped) = (count(|it| **it == Outcome::Passed), count(|it| **it == Outcome::Skipped));
    let total = outcomes.len() - skipped;
    format!(
        "{passed} of {total} tests passed ({:.2}%): {} failed, {} crashed, {} hung, and {skipped} more were skipped",
        100.0 * passed as f64 / total.max(1) as f64,
        count(|it| matches!(it, Outcome::Failed(_))),
        count(|it| matches!(it, Outcome::Crashed(_))),
        count(|it| **it == Outcome::Hung),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_excuses_only_failures_in_every_setting() {
        let (mut known, failed) = (Known::parse("# Why.\nold.js").unwrap(), Outcome::Failed("no".to_owned()));
        let labels = |known: &Known, name| {
            [&Outcome::Passed, &failed, &Outcome::Hung].map(|outcome| surprise(known, name, outcome))
        };
        assert_eq!(labels(&known, "old.js"), [Some("MENDED"), None, Some("HUNG")]);
        assert_eq!(labels(&known, "new.js"), [None, Some("FAILED"), Some("HUNG")]);

        update(&mut known, "mixed.js", [&failed, &Outcome::Passed].into_iter());
        update(&mut known, "new.js", [&failed, &failed].into_iter());
        update(&mut known, "old.js", [&Outcome::Passed].into_iter());
        assert_eq!(known.to_string(), "# UNEXPLAINED: no\nnew.js\n");
    }
}
