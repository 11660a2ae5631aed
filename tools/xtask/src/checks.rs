//! Checks that are too slow for `cargo test`, or that need other people's programs.

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::bench::memory;
use crate::engine::Engine;
use crate::{octane, parallel, workspace};

const TIER_SETTINGS: [&str; 6] = [
    "",
    "--tiers interpreter",
    "--tiers interpreter,baseline",
    "--eager --verify",
    "--warp-first",
    "--verify-text",
];
/// Emulation is slow, so it leaves out what tries no more of the backend than these do.
const EMULATED_SETTINGS: [&str; 4] = ["", "--tiers interpreter,baseline", "--eager --verify", "--warp-first"];
const EMULATED_LARGE_SETTINGS: [&str; 2] = ["", "--eager"];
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
    let mut runs = Vec::new();
    for program in programs.iter().map(AsRef::as_ref) {
        let tiers: &[_] = match (patas.is_emulated(), octane::SMALL_PROGRAMS.contains(&program)) {
            (false, _) => &TIER_SETTINGS,
            (true, true) => &EMULATED_SETTINGS,
            (true, false) => &EMULATED_LARGE_SETTINGS,
        };
        let script = octane::checking_script(program)?;
        let settings = patas.settings(tiers, &BACKEND_SETTINGS)?;
        runs.extend(settings.into_iter().map(|flags| (program, script.clone(), flags)));
    }
    let failures = parallel::count_failures(&runs, |(program, script, flags)| {
        let outcome = patas.with_flags(flags).run(script).and_then(|finished| finished.result());
        report(program, flags, outcome.map(drop))
    });
    ensure!(failures == 0, "{failures} of {} runs failed", runs.len());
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
