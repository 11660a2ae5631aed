//! `cargo xtask lox`: the test suite of *Crafting Interpreters*. It is other people's work, so it is never committed.

mod expected;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::engine::Engine;
use crate::{process, workspace};
use expected::Expected;

const SETTINGS: [&str; 4] = ["", "--tiers interpreter", "--eager --verify", "--eager --verify --gc-stress"];
/// Where the suite is looked for, from the root of the repository.
const ARCHIVE: &str = "../shared/suites/lox.tar.xz";
const VARIABLE: &str = "PATAS_LOX_SUITE";

#[derive(clap::Args)]
pub struct Options {
    /// The tests [default: those in ../shared/suites/lox.tar.xz, and none if that is missing]
    #[arg(env = VARIABLE)]
    folder: Option<PathBuf>,
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn run(options: &Options) -> Result<()> {
    let Some(folder) = options.folder.clone().map_or_else(unpack, |folder| Ok(Some(folder)))? else {
        println!("SKIPPED the Lox suite: there is no {ARCHIVE}, and {VARIABLE} names no folder");
        return Ok(());
    };
    let tests = tests_in(&folder)?;
    ensure!(!tests.is_empty(), "{} has no .lox files", folder.display());
    let (patas, mut failures) = (Engine::patas(workspace::build_patas(&options.profile)?), 0);
    for flags in SETTINGS {
        let failed = |test: &&PathBuf| {
            let outcome = check(&patas.with_flags(flags), test);
            outcome.inspect_err(|error| println!("FAILED  {} {flags}: {error:#}", test.display())).is_err()
        };
        let count = tests.iter().filter(failed).count();
        println!("{} of {} Lox tests passed {flags}", tests.len() - count, tests.len());
        failures += count;
    }
    ensure!(failures == 0, "{failures} of {} runs failed", tests.len() * SETTINGS.len());
    Ok(())
}

fn check(patas: &Engine, test: &Path) -> Result<()> {
    let mut command = patas.command(test);
    let ran = process::limit_time(&mut command).output()?;
    let [output, errors] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Expected::of(&fs::read_to_string(test)?).check(ran.status.code(), &output, &errors)
}

fn unpack() -> Result<Option<PathBuf>> {
    let (archive, folder) = (workspace::root().join(ARCHIVE), workspace::scratch()?.join("lox-suite"));
    if !archive.exists() {
        return Ok(None);
    }
    fs::create_dir_all(&folder)?;
    workspace::run(Command::new("tar").arg("-xf").arg(archive).arg("-C").arg(&folder))?;
    Ok(Some(folder))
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
