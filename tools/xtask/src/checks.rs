//! Checks that are too slow for `cargo test`, or that need other people's programs.

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::bench::memory;
use crate::engine::Engine;
use crate::{octane, workspace};

const TIER_SETTINGS: [&str; 6] = [
    "",
    "--tiers interpreter",
    "--tiers interpreter,baseline",
    "--eager --verify",
    "--warp-first",
    "--verify-text",
];
const BACKEND_SETTINGS: [&str; 2] = ["", "--eager --verify"];

#[derive(clap::Args)]
pub struct OctaneOptions {
    #[arg(value_parser = PossibleValuesParser::new(octane::PROGRAMS), default_values = octane::PROGRAMS)]
    programs: Vec<String>,
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn octane(options: &OctaneOptions) -> Result<()> {
    check_programs(&Engine::patas(workspace::build_patas(&options.profile)?), &options.programs)
}

pub fn check_programs(patas: &Engine, programs: &[impl AsRef<str>]) -> Result<()> {
    let (settings, mut failures) = (patas.settings(&TIER_SETTINGS, &BACKEND_SETTINGS)?, 0);
    for program in programs.iter().map(AsRef::as_ref) {
        let script = octane::checking_script(program)?;
        for flags in &settings {
            let outcome = patas.with_flags(flags).run(&script).and_then(|finished| finished.result());
            failures += usize::from(!report(program, flags, outcome.map(drop)));
        }
    }
    ensure!(failures == 0, "{failures} of {} runs failed", programs.len() * settings.len());
    Ok(())
}

/// Prints a line for one run, and says whether it passed.
pub fn report(program: &str, flags: &str, outcome: Result<()>) -> bool {
    match &outcome {
        Ok(()) => println!("ok      {program} {flags}"),
        Err(error) => println!("FAILED  {program} {flags}: {error:#}"),
    }
    outcome.is_ok()
}

pub fn memory() -> Result<()> {
    let patas = Engine::patas(workspace::build_patas("release")?);
    let finished = patas.run(&memory::script()?)?;
    finished.result()?;
    let (peak, limit) = (finished.peak_resident_bytes, memory::LIMIT_BYTES);
    ensure!(peak < limit, "the allocation loop held {peak} bytes, and the limit is {limit}");
    println!("ok      the allocation loop held {peak} bytes of the {limit} allowed");
    Ok(())
}
