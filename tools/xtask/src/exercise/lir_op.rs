//! Builds the test of the one exercise that edits the framework. It works on a copy of the sources, since
//! the solution is a patch.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::Side;
use crate::{process, workspace};

pub const NAME: &str = "new-lir-op";
const PATCH: &str = "exercises/new-lir-op/solution.patch";
const TABLE: &str = "ir/lir/src/inst.rs";
/// The test is built apart from all else, so that an edit to LIR rebuilds no more than the backend.
const BUILD: &str = "target/new-lir-op/build";
const COPY: &str = "target/new-lir-op/sources";

pub fn build(side: Side) -> Result<PathBuf> {
    let root = workspace::root();
    let mut cargo = workspace::cargo();
    cargo.args(["build", "--package", NAME, "--example", NAME, "--target-dir"]).arg(root.join(BUILD));
    cargo.args(["--config=profile.dev.opt-level=0", "--config=profile.dev.debug=false"]);
    let copy = root.join(COPY);
    mirror(root, &copy).with_context(|| format!("cannot copy the sources to {COPY}"))?;
    if side == Side::Solution {
        apply_the_patch()?;
    }
    workspace::build_executable(cargo.current_dir(copy))
}

fn apply_the_patch() -> Result<()> {
    // The patch only adds lines, so it would apply on top of an answer, and define everything twice.
    let table =
        fs::read_to_string(workspace::root().join(TABLE)).with_context(|| format!("cannot read {TABLE}"))?;
    ensure!(
        !table.contains("int_abs"),
        "{TABLE} has `int_abs` already: set your edits aside to test the solution"
    );
    let mut git = Command::new("git");
    // The hunks have no context after them, so that they outlast edits to the comments there.
    git.current_dir(workspace::root()).args(["apply", "--unidiff-zero", "--directory", COPY, PATCH]);
    process::run(git)
        .map(drop)
        .with_context(|| format!("{PATCH} is stale: the line before one of its additions has changed"))
}

/// The sources under `folder`, relative to it.
fn files(folder: &Path) -> Result<HashSet<PathBuf>> {
    let is_source = |name: &str| name != "target" && !name.starts_with('.');
    let entries = WalkDir::new(folder).min_depth(1).into_iter();
    let mut files = HashSet::new();
    for entry in entries.filter_entry(|entry| is_source(&entry.file_name().to_string_lossy())) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.insert(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// Writes only the files that differ, so that cargo rebuilds only their crates.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    let wanted = files(from)?;
    files(to)?.difference(&wanted).try_for_each(|gone| fs::remove_file(to.join(gone)))?;
    for file in wanted {
        let (bytes, copy) = (fs::read(from.join(&file))?, to.join(&file));
        if fs::read(&copy).ok().as_ref() != Some(&bytes) {
            fs::create_dir_all(copy.parent().unwrap_or(to))?;
            fs::write(copy, bytes)?;
        }
    }
    Ok(())
}
