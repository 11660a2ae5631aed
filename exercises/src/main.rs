//! The `patas` command with your plug-ins: `--regalloc linear-scan`, `--add-pass peephole:after=range` and
//! `--replace-pass licm=hoist`.

use std::process::ExitCode;

use exercises::given::allocator::LinearScan;
use exercises::given::passes::{Hoist, Peephole};
use exercises::{solutions, start};
use patas::{Builder, Error};

fn main() -> Result<ExitCode, Error> {
    let builder = Builder::standard()
        .allocator(LinearScan { name: "linear-scan", scan: start::linear_scan::scan })
        .allocator(LinearScan { name: "linear-scan-solution", scan: solutions::linear_scan::scan })
        .edit_passes(|passes| {
            Ok(passes.knowing(Peephole(start::peephole::rule)).knowing(Hoist(start::hoist::run)))
        })?;
    Ok(patas_cli::main(builder))
}
