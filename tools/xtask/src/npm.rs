//! The npm packages that benchmarks and checks need. They are other people's work, so they are installed and never committed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace;

const PACKAGES: [(&str, &str); 13] = [
    ("@highlightjs/cdn-assets", "11.13.0"),
    ("acorn", "8.19.2"),
    ("benchmark-octane", "1.0.1"),
    ("decimal.js", "10.6.0"),
    ("handlebars", "4.7.10"),
    ("immutable", "5.2.1"),
    ("js-yaml", "5.7.0"),
    ("lodash", "4.18.1"),
    ("marked", "18.4.5"),
    ("pako", "3.0.3"),
    ("prettier", "3.10.3"),
    ("terser", "5.51.4"),
    ("typescript", "5.9.3"),
];

/// The folder that holds them. They are installed together, since npm removes those that it is not told of.
pub fn packages() -> Result<PathBuf> {
    let prefix = workspace::scratch()?;
    let folder = prefix.join("node_modules");
    if !PACKAGES.iter().all(|(name, version)| version_in(&folder.join(name)).is_some_and(|it| it == *version))
    {
        install(&prefix, &PACKAGES.map(|(name, version)| format!("{name}@{version}")))?;
    }
    Ok(folder)
}

/// The folder of the inspector's tests, with what its `package.json` asks for.
pub fn browser_tools() -> Result<PathBuf> {
    let folder = workspace::root().join("tools/inspector/browser");
    install(&folder, &[]).map(|()| folder)
}

fn install(prefix: &Path, packages: &[String]) -> Result<()> {
    let mut npm = Command::new("npm");
    npm.args(["install", "--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]);
    workspace::run(npm.arg("--prefix").arg(prefix).args(packages))
        .context("this needs npm, which is part of Node.js")
}

fn version_in(package: &Path) -> Option<Value> {
    let manifest: Value = serde_json::from_slice(&fs::read(package.join("package.json")).ok()?).ok()?;
    manifest.get("version").cloned()
}
