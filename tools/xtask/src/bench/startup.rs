//! A whole process that runs an empty script.

use anyhow::Result;
use serde_json::json;

use super::comparison::{Comparison, MEGABYTE, Measure};
use super::rounds::Rounds;
use super::table::verdict;
use crate::engine::{Engine, Peer, Shell};
use crate::script;

const LIMIT_MEGABYTES: f64 = 8.0;

pub fn run(engines: &[Engine], rounds: &mut Rounds) -> Result<()> {
    let empty = script::assemble("startup", &json!({}), &[])?;
    let comparison = Comparison::measure(Measure::ProcessTime, &[("startup", empty)], engines, rounds);
    comparison.print();
    let (_, readings) = &comparison.rows[0];
    let quickjs =
        engines.iter().position(|it| it.shell == Shell::Peer(Peer::Qjs)).and_then(|at| readings[at]);
    let is_quick = readings[0].zip(quickjs).map(|(patas, quickjs)| patas.value <= quickjs.value);
    let is_small = readings[0].map(|patas| patas.peak_bytes < LIMIT_MEGABYTES * MEGABYTE);
    println!("\nTarget, no longer than QuickJS: {}", verdict(is_quick));
    println!("Target, under {LIMIT_MEGABYTES} MB: {}", verdict(is_small));
    Ok(())
}
