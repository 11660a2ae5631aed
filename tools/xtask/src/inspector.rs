//! `cargo xtask inspector`: the report in a real browser, and the profiles in other people's tools.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{npm, workspace};

#[derive(clap::Args)]
pub struct Options {
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
}

pub fn run(options: &Options) -> Result<()> {
    let (patas, folder) = (workspace::build_patas(&options.profile)?, npm::browser_tools()?);
    let mut node = Command::new("node");
    // One at a time, since some of them sample.
    node.current_dir(&folder).env("PATAS", patas).args(["--test", "--test-concurrency=1"]);
    for entry in fs::read_dir(&folder)? {
        let name = entry?.file_name();
        node.args(name.to_string_lossy().ends_with(".test.mjs").then_some(&name));
    }
    workspace::run(&mut node).context("these tests need Node.js, chromium and perf")
}
