//! Checks that scripts print on Patas what they print on V8.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use similar::TextDiff;

use crate::engine::{Engine, Peer, on_path};
use crate::{checks, parallel, workspace};

pub const SETTINGS: [&str; 4] = ["", "--tiers interpreter", "--eager --verify", "--warp-first"];

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
    /// V8's shell [default: from PATH]
    #[arg(long, value_name = "PATH", env = "PATAS_BENCH_NODE")]
    node: Option<PathBuf>,
}

/// One script, and the sets of flags to run it with.
pub struct Case<'a> {
    pub name: &'a str,
    pub script: PathBuf,
    pub settings: &'a [&'a str],
}

pub fn check(cases: &[Case], options: &Options) -> Result<()> {
    let node = options.node.clone().or_else(|| on_path("node"));
    let v8 = Engine::peer(Peer::Node, node.context("node is not on PATH: give --node PATH")?);
    let (patas, mut failures) = (Engine::patas(workspace::build_patas(&options.profile)?), 0);
    for Case { name, script, settings } in cases {
        let expected = v8.run(script).with_context(|| format!("{name} fails on V8"))?.output;
        failures += parallel::count_failures(settings, |flags| {
            let outcome = patas.with_flags(flags).run(script).and_then(|finished| {
                let diff = TextDiff::from_lines(&expected, &finished.output);
                ensure!(finished.output == expected, "\n{}", diff.unified_diff().header("V8", "Patas"));
                Ok(())
            });
            checks::report(name, flags, outcome)
        });
    }
    let runs: usize = cases.iter().map(|case| case.settings.len()).sum();
    ensure!(failures == 0, "{failures} of {runs} runs failed");
    Ok(())
}
