//! Octane's programs, as scripts.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{npm, script, workspace};

pub const PROGRAMS: [&str; 15] = [
    "richards",
    "deltablue",
    "crypto",
    "raytrace",
    "earley-boyer",
    "splay",
    "navier-stokes",
    "regexp",
    "pdfjs",
    "mandreel",
    "gbemu",
    "code-load",
    "box2d",
    "zlib",
    "typescript",
];

/// Those that are quick enough to run once for every pass, or to time under emulation.
pub const SMALL_PROGRAMS: &[&str] = PROGRAMS.split_at(7).0;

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
    let iterations = match program {
        // These are long, and check each iteration.
        "mandreel" | "zlib" | "typescript" => 1,
        "regexp" | "pdfjs" | "gbemu" => 2,
        // navier-stokes looks at its fifteenth frame.
        _ => 15,
    };
    script::assemble(&format!("{program}-check"), &json!({ "iterations": iterations }), &parts(program)?)
}

fn parts(program: &str) -> Result<Vec<PathBuf>> {
    let suffixes: &[_] = match program {
        "gbemu" => &["-part1", "-part2"],
        "zlib" => &["", "-data"],
        "typescript" => &["", "-input", "-compiler"],
        _ => &[""],
    };
    let folder = npm::packages()?.join("benchmark-octane/lib/octane");
    let own = suffixes.iter().map(|suffix| folder.join(format!("{program}{suffix}.js")));
    Ok([folder.join("base.js")].into_iter().chain(own).chain([workspace::driver("octane.js")]).collect())
}
