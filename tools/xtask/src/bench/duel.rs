//! Octane's scores under two settings of Patas, and whether the first is far enough ahead.

use anyhow::Result;

use super::comparison::geometric_mean;
use super::rounds::{Rounds, Trial};
use super::table::{self, figure, verdict};
use crate::engine::Engine;
use crate::octane;
use crate::process::Finished;

pub fn run(
    title: &str,
    programs: &[String],
    sides: &[(&str, Engine); 2],
    target: f64,
    rounds: &mut Rounds,
) -> Result<()> {
    let mut scores = Vec::new();
    for name in programs {
        let script = octane::scoring_script(name)?;
        let trials = sides.each_ref().map(|(side, engine)| Trial {
            benchmark: format!("{name} ({side})"),
            engine: engine.clone(),
            script: script.clone(),
        });
        let readings = rounds.alternate(&trials, Finished::result);
        scores.push((name.as_str(), [0, 1].map(|side| readings[side].map(|reading| reading.value))));
    }
    let means = [0, 1].map(|side| geometric_mean(scores.iter().map(|(_, pair)| pair[side])));
    scores.push(("geometric mean", means));

    let ratio = |[first, second]: [Option<f64>; 2]| Some(first? / second?);
    let mut rows = vec![["", sides[0].0, sides[1].0, "Ratio"].map(str::to_owned).to_vec()];
    rows.extend(scores.into_iter().map(|(name, pair)| {
        vec![name.to_owned(), figure(pair[0], 0), figure(pair[1], 0), figure(ratio(pair), 2)]
    }));
    let verdict = verdict(ratio(means).map(|ratio| ratio >= target));
    table::print(&format!("{title}. The target of {target}× is {verdict}."), &rows);
    Ok(())
}
