//! Where things are in the repository, and how they get built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in tools/")
}

/// One of our own benchmark drivers.
pub fn driver(name: &str) -> PathBuf {
    root().join("bench").join(name)
}

/// A folder that git ignores, for inputs and assembled scripts.
pub fn scratch() -> Result<PathBuf> {
    let folder = root().join("target/bench");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

/// Runs a command that shows its own output.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// Builds `patas` with a cargo profile, and gives its path.
pub fn build_patas(profile: &str) -> Result<PathBuf> {
    build_executable(cargo().args(["build", "--bin", "patas", "--profile", profile]))
}

/// Runs a `cargo build` that makes one executable, and gives its path.
pub fn build_executable(build: &mut Command) -> Result<PathBuf> {
    build_and_find(build, |_| true)
}

/// Runs a `cargo test --no-run` of one test, and gives its path and not that of a binary that it drives.
pub fn build_test(build: &mut Command) -> Result<PathBuf> {
    build_and_find(build, |message| message["target"]["kind"][0] == "test")
}

fn build_and_find(build: &mut Command, is_wanted: fn(&Value) -> bool) -> Result<PathBuf> {
    let output = build.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the build failed");
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .find_map(|message| message.ok().filter(is_wanted)?["executable"].as_str().map(PathBuf::from))
        .context("cargo named no executable")
}
