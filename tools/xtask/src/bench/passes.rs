//! What each pass buys, which is how much longer programs take without it, and what it costs to run.

use anyhow::Result;

use super::comparison::geometric_mean;
use super::rounds::{Rounds, Trial};
use super::stages::stage_milliseconds;
use super::table::{self, figure};
use crate::engine::Engine;
use crate::{octane, passes};

pub fn run(patas: &Engine, rounds: &mut Rounds) -> Result<()> {
    let octane =
        octane::SMALL_PROGRAMS.iter().map(|&name| Ok((name.to_owned(), octane::timing_script(name)?)));
    let octane: Vec<_> = octane.collect::<Result<_>>()?;
    let programs = [octane.clone(), passes::small_programs(&["js"])?].concat();

    // The first row is a control: it shows how far noise alone moves a figure.
    let mut variants = vec![("nothing".to_owned(), String::new())];
    variants.extend(
        passes::optional(patas)?.into_iter().map(|pass| (pass.clone(), format!("--without-pass {pass}"))),
    );
    variants.push(("every pass".to_owned(), "--passes=".to_owned()));
    variants.push(("ion".to_owned(), "--regalloc fastalloc".to_owned()));

    let mut slowdowns = vec![Vec::new(); variants.len()];
    for (name, script) in &programs {
        let trial = |flags: &str| Trial {
            benchmark: format!("{name} {flags}"),
            engine: patas.with_flags(flags),
            script: script.clone(),
        };
        let trials: Vec<_> =
            [trial("")].into_iter().chain(variants.iter().map(|(_, flags)| trial(flags))).collect();
        let readings = rounds.alternate(&trials, |finished| Ok(finished.time.as_secs_f64() * 1e3));
        for (column, reading) in slowdowns.iter_mut().zip(&readings[1..]) {
            column.push(reading.zip(readings[0]).map(|(without, with)| without.value / with.value));
        }
    }

    let costs = stage_milliseconds(patas, &octane, rounds.count)?;
    let total: f64 = costs.values().sum();
    let heading = ["Without", "Octane", "Small programs", "Most slowed", "Cost, ms", "Share"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for ((name, _), slowdowns) in variants.iter().zip(slowdowns) {
        let (large, small) = slowdowns.split_at(octane.len());
        let named = programs.iter().zip(&slowdowns).filter_map(|((name, _), &ratio)| Some((name, ratio?)));
        let worst = named.max_by(|a, b| a.1.total_cmp(&b.1));
        let cost = costs.get(name).copied();
        rows.push(vec![
            name.clone(),
            figure(geometric_mean(large.iter().copied()), 2),
            figure(geometric_mean(small.iter().copied()), 2),
            worst.map_or("-".to_owned(), |(name, ratio)| {
                format!("{} {ratio:.2}", name.trim_end_matches(".js"))
            }),
            figure(cost, 1),
            cost.map_or("-".to_owned(), |cost| format!("{:.1}%", 100.0 * cost / total)),
        ]);
    }
    let title = format!(
        "Time without a stage, as a multiple of the time with it. Optimising Octane takes {total:.0} ms."
    );
    table::print(&title, &rows);
    Ok(())
}
