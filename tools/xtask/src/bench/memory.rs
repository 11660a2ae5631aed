//! A loop that allocates far more than it keeps.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::comparison::{Comparison, MEGABYTE, Measure};
use super::rounds::Rounds;
use super::table::verdict;
use crate::engine::Engine;
use crate::{script, workspace};

const ALLOCATED_BYTES: u64 = 10_000_000_000;
pub const LIMIT_BYTES: u64 = 64_000_000;

pub fn script() -> Result<PathBuf> {
    script::assemble("memory", &json!({ "bytes": ALLOCATED_BYTES }), &[workspace::driver("memory.js")])
}

pub(super) fn run(engines: &[Engine], rounds: &mut Rounds) -> Result<()> {
    let comparison = Comparison::measure(Measure::WorkTime, &[("memory", script()?)], engines, rounds);
    comparison.print();
    let (_, readings) = &comparison.rows[0];
    let limit = LIMIT_BYTES as f64;
    let is_met = readings[0].map(|patas| patas.peak_bytes < limit);
    println!("\nTarget, under {} MB: {}", limit / MEGABYTE, verdict(is_met));
    Ok(())
}
