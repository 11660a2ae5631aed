//! A test that is one file: MIR or guest source, under comments that say what to do with it.
//!
//! ```text
//! ; fires: fold, dce                // stages: bytecode, mir:gvn
//! ; set: inline.budget=10           // function: area
//! ```

mod folder;
mod header;
mod runner;

use std::sync::Arc;

use patas::{Builder, Source};

use crate::Error;
use crate::passes::{Trail, code_of};
use crate::snapshot;
use header::{Header, Keys};
pub use runner::Cases;

const PASS_KEYS: Keys = Keys { leading: &["fires", "leaves"], others: &["set"] };
const STAGE_KEYS: Keys = Keys { leading: &["stages"], others: &["function", "passes", "set", "target"] };

/// What the last pass of a MIR case must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expectation {
    Fires,
    Leaves,
}

/// Runs the case in a file with this name and text, and gives its snapshot. Its passes are named from among
/// those that `builder` knows.
pub fn run_case(builder: &Builder, name: &str, text: &str) -> Result<String, Error> {
    let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let sorts: &[Keys] = if is_mir(name) { &[PASS_KEYS, STAGE_KEYS] } else { &[STAGE_KEYS] };
    let header = Header::read(text, sorts)?;
    match header.get("stages") {
        Some(stages) => run_stages(builder, &header, stages, &Source::new(name, &**text)),
        None => PassCase::new(builder, &header)?.run(text),
    }
}

fn is_mir(name: &str) -> bool {
    name.ends_with(".mir")
}

/// The builder with just these passes, if any are named, and with the header's settings.
fn configure(builder: &Builder, passes: Option<&str>, header: &Header) -> Result<Builder, Error> {
    let mut builder = builder.clone();
    if let Some(passes) = passes.filter(|&passes| passes != "all") {
        builder = builder.edit_passes(|pipeline| pipeline.only(&passes.split(',').collect::<Vec<_>>()))?;
    }
    for setting in header.all("set").flat_map(|line| line.split(',')) {
        let bad = || Error::Header(format!("`{setting}` is no setting; write `set: NAME=VALUE`"));
        let (path, value) = setting.split_once('=').ok_or_else(bad)?;
        builder = builder.set(path.trim(), value.trim())?;
    }
    Ok(builder)
}

struct PassCase {
    builder: Builder,
    expectation: Expectation,
    /// The pass that the case is about, unless that is a whole pipeline or group.
    subject: Option<&'static str>,
}

impl PassCase {
    fn new(builder: &Builder, header: &Header) -> Result<Self, Error> {
        let (expectation, passes) = match header.get("fires") {
            Some(passes) => (Expectation::Fires, passes),
            None => (Expectation::Leaves, header.require("leaves")?),
        };
        let builder = configure(builder, Some(passes), header)?;
        let last =
            builder.passes.passes().last().ok_or_else(|| Error::Header("the case names no pass".into()))?;
        let subject =
            passes.rsplit(',').next().is_some_and(|name| name.trim() == last.name).then_some(last.name);
        Ok(Self { builder, expectation, subject })
    }

    fn run(&self, text: &str) -> Result<String, Error> {
        let trail = Trail::parse(text)?.then(&self.builder.passes)?;
        let step = self.subject.map_or(0, |_| trail.steps.len().saturating_sub(1));
        let (before, after) = (code_of(trail.before(step)), code_of(trail.result()));
        let pass = self.subject.map_or_else(|| self.builder.passes.to_string(), str::to_owned);
        match self.expectation {
            Expectation::Fires if before == after => {
                return Err(Error::DidNotFire { pass, listing: after + &snapshot::remarks(&trail) });
            }
            Expectation::Leaves if before != after => return Err(Error::Fired { pass, before, after }),
            _ => {}
        }
        if code_of(&trail.original) == after {
            return Ok(format!("; unchanged\n{}", snapshot::remarks(&trail)));
        }
        snapshot::checked_listing(&trail)
    }
}

fn run_stages(
    builder: &Builder,
    header: &Header,
    stages: &str,
    source: &Arc<Source>,
) -> Result<String, Error> {
    let builder = configure(builder, header.get("passes"), header)?;
    let target = snapshot::target(&builder, header.get("target"))?;
    let section = |stage: &str| {
        let dump = if is_mir(&source.name) {
            builder.dump(source.text.parse()?, &stage.parse()?, Some(&target))?
        } else {
            snapshot::dump_for(&target, builder.clone(), source.clone(), header.require("function")?, stage)?
        };
        Ok(format!("== {stage} ==\n{}\n", dump.trim_end()))
    };
    let sections = stages.split(',').map(|stage| section(stage.trim()));
    Ok(sections.collect::<Result<Vec<_>, Error>>()?.join("\n"))
}
