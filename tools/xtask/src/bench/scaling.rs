//! Each workload of `bench/scaling.js` at its usual size, and at ten times that.

use anyhow::Result;
use serde_json::json;

use super::comparison::MEGABYTE;
use super::rounds::{Rounds, Trial};
use super::table::{self, figure, verdict};
use crate::engine::Engine;
use crate::process::Finished;
use crate::{script, workspace};

const DRIVER: &str = "scaling.js";
/// Ten times the data fits the caches less well. Quadratic work would take 100 times as long.
const MOST_GROWTH: f64 = 20.0;

pub fn names() -> Result<Vec<String>> {
    let source = std::fs::read_to_string(workspace::driver(DRIVER))?;
    Ok(source
        .lines()
        .filter_map(|line| Some(line.strip_prefix("  \"")?.split_once("\": [")?.0.to_owned()))
        .collect())
}

pub fn run(names: &[String], patas: &Engine, rounds: &mut Rounds) -> Result<()> {
    let heading = ["Workload", "ms", "ms at 10×", "Growth", "MB", "MB at 10×", "Growth"];
    let (mut rows, mut is_met) = (vec![heading.map(str::to_owned).to_vec()], Some(true));
    for name in names {
        let trial = |times: u32| {
            let settings = json!({ "workload": name, "times": times });
            let script =
                script::assemble(&format!("scaling-{times}"), &settings, &[workspace::driver(DRIVER)])?;
            Ok(Trial {
                benchmark: format!("{name} × {times}"),
                engine: patas.with_flags("--test-hooks"),
                script,
            })
        };
        let readings = rounds
            .alternate(&[0, 1, 10].into_iter().map(trial).collect::<Result<Vec<_>>>()?, Finished::result);
        let times = [1, 2].map(|at| readings[at].map(|it| it.value));
        let memory = [1, 2].map(|at| Some((readings[at]?.peak_bytes - readings[0]?.peak_bytes) / MEGABYTE));
        let mut row = vec![name.clone()];
        for [usual, tenfold] in [times, memory] {
            let growth = usual.zip(tenfold).map(|(usual, tenfold)| tenfold / usual);
            is_met = is_met.zip(growth).map(|(so_far, growth)| so_far && growth <= MOST_GROWTH);
            row.extend([usual, tenfold, growth].map(|number| figure(number, 1)));
        }
        rows.push(row);
    }
    table::print("Time, and peak memory beyond that of no work", &rows);
    println!("\nTarget, growth of at most {MOST_GROWTH}: {}", verdict(is_met));
    Ok(())
}
