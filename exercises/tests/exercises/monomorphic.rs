use anyhow::{Result, ensure};
use patas::Event;
use patas::vm::SiteState;

use crate::support::{evaluate, is_bailout, javascript, record};

const FILE: &str = "monomorphic.js";
const BATCHES: i32 = 600;
const FIRST_INSURED_BATCH: i32 = 500;

/// The weight, whether it is express, and the insurance.
fn parcels(batch: i32) -> impl Iterator<Item = (i32, bool, i32)> {
    (0..batch % 7 + 3).map(move |index| {
        let is_insured = batch >= FIRST_INSURED_BATCH && index % 2 == 0;
        (1 + (batch + index) % 20, (batch + index) % 3 == 0, if is_insured { 10 + index } else { 0 })
    })
}

pub fn check(program: &str) -> Result<()> {
    let mut engine = javascript()?;
    let events = record(&mut engine);
    evaluate(&mut engine, FILE, program)?;
    for batch in 0..BATCHES {
        let made: Vec<_> = parcels(batch).map(|parcel| format!("makeParcel{parcel:?}")).collect();
        let call = format!("postage([{}])", made.join(", "));
        let price = |(weight, express, insurance)| weight * if express { 5 } else { 2 } + insurance;
        let (expected, yours) =
            (parcels(batch).map(price).sum::<i32>(), evaluate(&mut engine, "batch.js", &call)?);
        ensure!(yours == expected.to_string(), "{call}\nexpected {expected}\nyours    {yours}");
    }

    let is_trouble = |event: &&Event| match event {
        Event::Site { at, state: SiteState::Polymorphic(2) | SiteState::Megamorphic, .. } => {
            &*at.source.name == FILE
        }
        _ => is_bailout(event),
    };
    let trouble: Vec<_> = events.take().iter().filter(is_trouble).map(Event::to_string).collect();
    ensure!(trouble.is_empty(), "The totals are right, but:\n\n{}", trouble.join("\n"));

    // Only optimised code can bail out, so this proves that it was running.
    evaluate(&mut engine, "probe.js", "try { postage([{ unlike: 'any parcel' }]); } catch (error) {}")?;
    ensure!(
        events.borrow().iter().any(is_bailout),
        "`postage` is not running as code that expects one shape"
    );
    Ok(())
}
