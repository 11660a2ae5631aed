//! A benchmark as one file, which is the one thing that every shell runs alike.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace;

/// Writes `target/bench/NAME.js`: a global called `settings`, then `parts` as they are.
pub fn assemble(name: &str, settings: &Value, parts: &[PathBuf]) -> Result<PathBuf> {
    let mut text = format!("var settings = {settings};\n");
    for part in parts {
        text += &fs::read_to_string(part).with_context(|| format!("cannot read {}", part.display()))?;
        text += "\n";
    }
    let path = workspace::scratch()?.join(format!("{name}.js"));
    fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
