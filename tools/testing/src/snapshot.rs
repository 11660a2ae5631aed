//! The text that goes into a snapshot. It is the same in every run and on every host.

use std::io;
use std::path::Path;
use std::sync::Arc;

use patas::{Builder, Source, Triple};

use crate::passes::Trail;
use crate::{Checker, Error, Passes, model};

/// What code is made for, unless a case says otherwise.
const DEFAULT_TARGET: &str = "x86_64-unknown-linux-gnu";

/// The listing that the passes make of `mir`, with their remarks under it. It fails if they are
/// [wrong](crate::check_mir), so that no snapshot of a miscompile can be accepted.
pub fn optimise<Sort>(passes: impl Passes<Sort>, mir: &str) -> Result<String, Error> {
    checked_listing(&Trail::parse(mir)?.then(&passes.into_builder()?.passes)?)
}

/// Runs `source` for feedback, and gives one stage of compiling a function in it, as `patas dump` would. The
/// extension of the source's name picks the language.
pub fn dump<Sort>(
    passes: impl Passes<Sort>,
    source: Arc<Source>,
    function: &str,
    stage: &str,
) -> Result<String, Error> {
    let builder = passes.into_builder()?;
    dump_for(&target(&builder, None)?, builder, source, function, stage)
}

pub(crate) fn target(builder: &Builder, triple: Option<&str>) -> Result<Triple, patas::Error> {
    let (triple, known) =
        (triple.unwrap_or(DEFAULT_TARGET), builder.targets.iter().map(|target| target.triple));
    triple.parse().map_err(|_| patas::Error::unknown("target", triple, known))
}

pub(crate) fn dump_for(
    target: &Triple,
    mut builder: Builder,
    source: Arc<Source>,
    function: &str,
    stage: &str,
) -> Result<String, Error> {
    let extension = Path::new(&*source.name).extension().unwrap_or_default().to_string_lossy();
    let language = builder.language_for(&extension)?;

    // With the interpreter alone, the feedback depends neither on the host nor on when a compile finishes.
    builder.tiers.truncate(1);
    builder.options.verify = true;
    builder.options.seed.get_or_insert(0);
    let mut engine = builder.build(language)?;
    engine.set_output(io::sink());
    engine.run(source).map_err(|report| Error::Program(report.message))?;
    Ok(engine.dump(function, &stage.parse()?, Some(target))?)
}

pub(crate) fn checked_listing(trail: &Trail) -> Result<String, Error> {
    model::check(trail, Checker::default().seeds)?;
    Ok(trail.result().listing(&trail.result().graph) + &remarks(trail))
}

pub(crate) fn remarks(trail: &Trail) -> String {
    trail.remarks.iter().map(|remark| format!("; {remark}\n")).collect()
}
