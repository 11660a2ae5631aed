//! `cargo xtask fuzz`: builds the engine, and aims `patas-fuzz` at it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use patas_fuzz::Subject;

use crate::cross::{self, Architecture};
use crate::engine::Engine;
use crate::workspace;

#[derive(clap::Args)]
#[group(id = "xtask")]
#[command(mut_arg("keep", |keep| keep.default_value("tools/cli/tests/found")))]
pub struct Options {
    #[command(flatten)]
    fuzzer: patas_fuzz::Options,
    /// Build for this architecture, and run under qemu-user
    #[arg(long, value_name = "ARCHITECTURE")]
    cross: Option<Architecture>,
    /// The cargo profile to build `patas` with
    #[arg(long, default_value = "release")]
    profile: String,
    /// Test this binary, and build nothing
    #[arg(long, value_name = "PATH", conflicts_with_all = ["profile", "cross"])]
    patas: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let patas = match (&options.patas, options.cross) {
        (Some(path), _) => Engine::patas(path.clone()),
        (_, Some(architecture)) => cross::engine(architecture, &options.profile)?,
        _ => Engine::patas(workspace::build_patas(&options.profile)?),
    };
    let findings = options.fuzzer.run(Subject::new(patas.words())?)?.findings.len();
    ensure!(findings == 0, "the engine got {findings} programs wrong");
    Ok(())
}
