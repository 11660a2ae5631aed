//! What the compiling tiers gain on each ARM target, as far as an emulator can show it.

use anyhow::Result;

use super::duel;
use super::rounds::Rounds;
use crate::cross::{self, Architecture};

const TARGET: f64 = 5.0;

pub fn run(programs: &[String], rounds: &mut Rounds) -> Result<()> {
    // Both are built before either is timed.
    let [aarch64, armv7] =
        [Architecture::Aarch64, Architecture::Armv7].map(|it| cross::engine(it, "release"));
    for (name, patas) in [("AArch64", aarch64?), ("ARMv7", armv7?)] {
        let interpreter = patas.with_flags("--tiers interpreter");
        let sides = [("All tiers", patas), ("Interpreter", interpreter)];
        duel::run(&format!("Scores on {name}, under qemu"), programs, &sides, TARGET, rounds)?;
    }
    Ok(())
}
