//! The npm packages that benchmarks need. They are other people's work, so they are installed and never committed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace;

const PACKAGES: [(&str, &str); 6] = [
    ("acorn", "8.19.2"),
    ("benchmark-octane", "1.0.1"),
    ("js-yaml", "5.7.0"),
    ("lodash", "4.18.1"),
    ("marked", "18.4.5"),
    ("typescript", "5.9.3"),
];

/// The folder that holds them. They are installed together, since npm removes those that it is not told of.
pub fn packages() -> Result<PathBuf> {
    let prefix = workspace::scratch()?;
    let folder = prefix.join("node_modules");
    if !PACKAGES.iter().all(|(name, version)| version_in(&folder.join(name)).is_some_and(|it| it == *version))
    {
        workspace::run(
            Command::new("npm")
                .args(["install", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"])
                .arg(&prefix)
                .args(PACKAGES.map(|(name, version)| format!("{name}@{version}"))),
        )
        .context("the benchmarks are npm packages, and need npm (part of Node.js)")?;
    }
    Ok(folder)
}

fn version_in(package: &Path) -> Option<Value> {
    let manifest: Value = serde_json::from_slice(&fs::read(package.join("package.json")).ok()?).ok()?;
    manifest.get("version").cloned()
}
