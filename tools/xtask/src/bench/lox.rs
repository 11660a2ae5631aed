//! Lox beside JavaScript, both on Patas: the same programs, with the same tiers and passes.

use anyhow::{Result, ensure};

use super::rounds::{Rounds, Trial};
use super::table;
use crate::engine::Engine;
use crate::workspace;

pub const PROGRAMS: [&str; 9] = [
    "calls",
    "methods",
    "fields",
    "allocation",
    "arithmetic",
    "closures",
    "inheritance",
    "strings",
    "globals",
];

/// The most that Lox may take, as a multiple of JavaScript's time.
const TARGET: f64 = 1.3;

pub fn names() -> Vec<String> {
    PROGRAMS.map(|program| format!("lox/{program}")).into()
}

pub fn run(names: &[String], patas: &Engine, rounds: &mut Rounds) -> Result<()> {
    let mut rows = vec![["Program", "Lox", "JavaScript", "Ratio", "Target"].map(str::to_owned).into()];
    for name in names {
        let trials = ["lox", "js"].map(|extension| {
            let benchmark = format!("{name}.{extension}");
            Trial { script: workspace::driver(&benchmark), benchmark, engine: patas.clone() }
        });
        // A pair that prints different things is not the same program.
        let answer = patas.run(&trials[1].script)?.output;
        let readings = rounds.alternate(&trials, |finished| {
            ensure!(finished.output == answer, "it printed {}, not {answer}", finished.output);
            Ok(finished.time.as_secs_f64() * 1000.0)
        });
        let [lox, js] = [0, 1].map(|index| readings[index].map(|reading| reading.value));
        let ratio = lox.zip(js).map(|(lox, js)| lox / js);
        let verdict = table::verdict(ratio.map(|ratio| ratio <= TARGET)).to_owned();
        rows.push(vec![
            name.clone(),
            table::figure(lox, 0),
            table::figure(js, 0),
            table::figure(ratio, 2),
            verdict,
        ]);
    }
    table::print(
        &format!("Milliseconds for the whole process. The target is a ratio of at most {TARGET}."),
        &rows,
    );
    Ok(())
}
