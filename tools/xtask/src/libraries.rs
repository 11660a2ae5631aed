//! `cargo xtask libraries`: real libraries, unchanged, must print under our drivers what they print on V8.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use serde_json::json;
use similar::TextDiff;

use crate::engine::{Engine, Peer, on_path};
use crate::{npm, parallel, script, workspace};

pub const NAMES: [&str; 5] = ["typescript", "acorn", "lodash", "marked", "js-yaml"];

/// The folder of `bench/` that has the drivers.
pub const DRIVERS: &str = "libraries";

const SETTINGS: [&str; 4] = ["", "--tiers interpreter", "--eager --verify", "--warp-first"];
/// It has so many functions that verifying an eager compile of each takes over ten minutes.
const TYPESCRIPT_SETTINGS: [&str; 4] = ["", "--tiers interpreter", "--main-thread --verify", "--warp-first"];

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_parser = PossibleValuesParser::new(NAMES), default_values = NAMES)]
    libraries: Vec<String>,
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
    /// V8's shell [default: from PATH]
    #[arg(long, value_name = "PATH", env = "PATAS_BENCH_NODE")]
    node: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let node = options.node.clone().or_else(|| on_path("node"));
    let v8 = Engine::peer(Peer::Node, node.context("node is not on PATH: give --node PATH")?);
    let (patas, mut failures) = (Engine::patas(workspace::build_patas(&options.profile)?), 0);
    for name in &options.libraries {
        let script = assemble(name, false)?;
        let expected = v8.run(&script).with_context(|| format!("{name} fails on V8"))?.output;
        let settings = if name == "typescript" { TYPESCRIPT_SETTINGS } else { SETTINGS };
        failures += parallel::count_failures(&settings, |flags| {
            let outcome = patas.with_flags(flags).run(&script).and_then(|finished| {
                let diff = TextDiff::from_lines(&expected, &finished.output);
                ensure!(finished.output == expected, "\n{}", diff.unified_diff().header("V8", "Patas"));
                Ok(())
            });
            crate::checks::report(name, flags, outcome)
        });
    }
    ensure!(failures == 0, "{failures} of {} runs failed", options.libraries.len() * SETTINGS.len());
    Ok(())
}

/// A script that loads the library, and does its driver's work as often as the driver says.
pub fn timing_script(name: &str) -> Result<PathBuf> {
    assemble(name, true)
}

fn assemble(name: &str, repeats: bool) -> Result<PathBuf> {
    // Of each package's builds, the one that runs as a global script.
    let build = match name {
        "typescript" => "lib/typescript.js",
        "acorn" => "dist/acorn.js",
        "marked" => "lib/marked.umd.js",
        "js-yaml" => "dist/browser/js-yaml.umd.min.js",
        _ => &format!("{name}.js"),
    };
    let (packages, drivers) = (npm::packages()?, workspace::driver(DRIVERS));
    let parts = [packages.join(name).join(build), drivers.join(format!("{name}.js")), drivers.join("run.js")];
    let purpose = if repeats { "timed" } else { "check" };
    script::assemble(
        &format!("{name}-{purpose}-library"),
        &json!({ "packages": packages, "repeats": repeats }),
        &parts,
    )
}
