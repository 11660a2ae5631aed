//! Octane's programs. They are other people's work, so they are installed and never committed.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::json;

use crate::{script, workspace};

pub const PROGRAMS: [&str; 7] =
    ["richards", "deltablue", "crypto", "raytrace", "earley-boyer", "splay", "navier-stokes"];

const PACKAGE: &str = "benchmark-octane";
const VERSION: &str = "1.0.1";

/// The fewest that reach every check: navier-stokes looks at its fifteenth frame.
const CHECK_ITERATIONS: u32 = 15;

/// A script that prints the program's score.
pub fn scoring_script(program: &str) -> Result<PathBuf> {
    script::assemble(program, &json!({}), &parts(program)?)
}

/// A script that does a fixed amount of work: as many iterations as the program itself names.
pub fn timing_script(program: &str) -> Result<PathBuf> {
    script::assemble(&format!("{program}-fixed"), &json!({ "fixed": true }), &parts(program)?)
}

/// A script that runs the program just long enough to pass its own checks.
pub fn checking_script(program: &str) -> Result<PathBuf> {
    script::assemble(
        &format!("{program}-check"),
        &json!({ "iterations": CHECK_ITERATIONS }),
        &parts(program)?,
    )
}

fn parts(program: &str) -> Result<[PathBuf; 3]> {
    let folder = install()?;
    Ok([folder.join("base.js"), folder.join(format!("{program}.js")), workspace::driver("octane.js")])
}

fn install() -> Result<PathBuf> {
    let prefix = workspace::scratch()?;
    let folder = prefix.join("node_modules").join(PACKAGE).join("lib/octane");
    if !folder.exists() {
        workspace::run(
            Command::new("npm")
                .args(["install", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"])
                .arg(&prefix)
                .arg(format!("{PACKAGE}@{VERSION}")),
        )
        .with_context(|| format!("Octane is the npm package {PACKAGE}, and needs npm (part of Node.js)"))?;
    }
    Ok(folder)
}
