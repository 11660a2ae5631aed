//! Tools that come from conda-forge.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::workspace;

/// Makes `prefix` an environment of these packages, unless it has `file` already.
pub fn provide(prefix: &Path, file: &str, packages: &[&str]) -> Result<()> {
    if prefix.join(file).exists() {
        return Ok(());
    }
    let mut install = Command::new("micromamba");
    install.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
    workspace::run(install.arg(prefix).args(packages))
}
