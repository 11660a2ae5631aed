//! A benchmark as one file, which is the one thing that every shell runs alike.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace;

/// Writes `target/bench/NAME.js`: `parts` as they are, with a global called `driverSettings` before the last. So the
/// first part can make the script strict.
pub fn assemble(name: &str, settings: &Value, parts: &[PathBuf]) -> Result<PathBuf> {
    let mut text = String::new();
    for (count, part) in (1..).zip(parts) {
        if count == parts.len() {
            text += &format!("var driverSettings = {settings};\n");
        }
        text += &fs::read_to_string(part).with_context(|| format!("cannot read {}", part.display()))?;
        text += "\n";
    }
    let path = workspace::scratch()?.join(format!("{name}.js"));
    fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
