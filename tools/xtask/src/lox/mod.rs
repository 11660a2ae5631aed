//! `cargo xtask lox`: the test suite of *Crafting Interpreters*. It is other people's work, so it is never committed.

mod expected;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::engine::Engine;
use crate::{parallel, process, workspace};
use expected::Expected;

const SETTINGS: [&str; 4] = ["", "--tiers interpreter", "--eager --verify", "--eager --verify --gc-stress"];
const BACKEND_SETTINGS: [&str; 3] = ["", "--eager --verify", "--eager --verify --gc-stress"];
const VARIABLE: &str = "PATAS_LOX_SUITE";

#[derive(clap::Args)]
pub struct Options {
    /// The `test` folder of Crafting Interpreters [default: skip the suite]
    #[arg(env = VARIABLE)]
    folder: Option<PathBuf>,
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn run(options: &Options) -> Result<()> {
    check_suite(options.folder.as_deref(), || Ok(Engine::patas(workspace::build_patas(&options.profile)?)))
}

pub fn suite_from_environment() -> Option<PathBuf> {
    std::env::var_os(VARIABLE).map(PathBuf::from)
}

/// The engine is built only if there is a suite to run.
pub fn check_suite(folder: Option<&Path>, build: impl FnOnce() -> Result<Engine>) -> Result<()> {
    let Some(folder) = folder else {
        println!("SKIPPED the Lox suite: give its folder, or set {VARIABLE} to it");
        return Ok(());
    };
    let tests = tests_in(folder)?;
    ensure!(!tests.is_empty(), "{} has no .lox files", folder.display());
    let (patas, mut failures) = (build()?, 0);
    let settings = patas.settings(&SETTINGS, &BACKEND_SETTINGS)?;
    for flags in &settings {
        let count = parallel::count_failures(&tests, |test| {
            let outcome = check(&patas.with_flags(flags), test);
            outcome.inspect_err(|error| println!("FAILED  {} {flags}: {error:#}", test.display())).is_ok()
        });
        println!("{} of {} Lox tests passed {flags}", tests.len() - count, tests.len());
        failures += count;
    }
    ensure!(failures == 0, "{failures} of {} runs failed", tests.len() * settings.len());
    Ok(())
}

fn check(patas: &Engine, test: &Path) -> Result<()> {
    let mut command = patas.command(test);
    let ran = process::limit_time(&mut command).output()?;
    let [output, errors] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Expected::of(&fs::read_to_string(test)?).check(ran.status.code(), &output, &errors)
}

fn tests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut tests = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            tests.extend(tests_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "lox") {
            tests.push(path);
        }
    }
    tests.sort();
    Ok(tests)
}
