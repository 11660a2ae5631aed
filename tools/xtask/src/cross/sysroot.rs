//! The standard library for a target that rustup has not installed, built once from its source.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda;
use crate::{process, workspace};

const SOURCE: &str = "lib/rustlib/src/rust/library";

/// A sysroot with the target's standard library, unless rustc's own has it.
pub fn unless_installed(triple: &str) -> Result<Option<PathBuf>> {
    let (own, libraries) = (PathBuf::from(rustc("--print=sysroot")?), format!("lib/rustlib/{triple}/lib"));
    if own.join(&libraries).exists() {
        return Ok(None);
    }
    let version = rustc("--version")?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    let cache = workspace::root().join("target/cross").join(version);
    let sysroot = cache.join("sysroot");
    if !sysroot.join(&libraries).exists() {
        let source = if own.join(SOURCE).exists() { own } else { install_source(&cache, version)? };
        build(triple, &source.join(SOURCE), &cache.join(triple), &sysroot.join(libraries)).with_context(
            || format!("cannot build the standard library; try `rustup target add {triple}`"),
        )?;
    }
    Ok(Some(sysroot))
}

fn rustc(option: &str) -> Result<String> {
    let mut rustc = Command::new("rustc");
    rustc.arg(option).current_dir(workspace::root());
    Ok(process::run(rustc)?.output)
}

fn install_source(cache: &Path, version: &str) -> Result<PathBuf> {
    let prefix = cache.join("source");
    conda::provide(&prefix, SOURCE, &["--no-deps", &format!("rust-src={version}")])
        .context("the standard library's source needs micromamba, or `rustup component add rust-src`")?;
    Ok(prefix)
}

/// Has cargo build the standard library for an empty crate in `work`, and moves the result to `libraries`.
fn build(triple: &str, source: &Path, work: &Path, libraries: &Path) -> Result<()> {
    let gathered = work.join("gathered");
    fs::create_dir_all(&gathered)?;
    let manifest = "[package]\nname = 'empty'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n";
    fs::write(work.join("Cargo.toml"), manifest)?;
    fs::write(work.join("lib.rs"), "")?;

    let mut cargo = workspace::cargo();
    cargo.current_dir(work).args(["build", "--release", "--target-dir=target", "--target", triple]);
    cargo.arg("-Zbuild-std=std,panic_abort,panic_unwind,test").env("RUSTC_BOOTSTRAP", "1");
    // Without the first, the library's own dependencies would clash with ours of the same name.
    cargo.env("RUSTFLAGS", "-Zforce-unstable-if-unmarked").env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
    workspace::run(&mut cargo)?;

    for entry in fs::read_dir(work.join("target").join(triple).join("release/deps"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if (name.ends_with(".rlib") || name.ends_with(".rmeta")) && !name.starts_with("libempty-") {
            fs::copy(entry.path(), gathered.join(name))?;
        }
    }
    // One rename, so that a build which is cut short leaves nothing that looks finished.
    fs::create_dir_all(libraries)?;
    fs::rename(gathered, libraries)?;
    Ok(fs::remove_dir_all(work)?)
}
