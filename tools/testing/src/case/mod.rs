//! A test that is one file: MIR or guest source, under comments that say what to do with it.
//!
//! ```text
//! ; fires: fold, dce                // stages: bytecode, mir:gvn
//! ; set: inline.budget=10           // function: area
//! ```

mod folder;
mod header;

use patas::{Builder, Source};

use crate::Error;
use crate::passes::{Trail, code_of};
use crate::snapshot::{self, DEFAULT_TARGET};
pub use folder::Cases;
use header::{Header, Keys};

const MIR_KEYS: Keys = Keys { leading: &["fires", "leaves"], others: &["set"], example: "; fires: fold" };
const GUEST_KEYS: Keys = Keys {
    leading: &["stages"],
    others: &["function", "passes", "set", "target"],
    example: "// stages: bytecode, mir",
};

/// What the last pass of a MIR case must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expectation {
    Fires,
    Leaves,
}

/// Runs the case in a file with this name and text, and gives its snapshot. Its passes are named from among
/// those that `builder` knows.
pub fn run_case(builder: &Builder, name: &str, text: &str) -> Result<String, Error> {
    if is_mir(name) { MirCase::read(builder, text)?.run(text) } else { run_guest(builder, name, text) }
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

struct MirCase {
    builder: Builder,
    expectation: Expectation,
    /// The pass that the case is about, unless that is a whole pipeline or group.
    subject: Option<&'static str>,
}

impl MirCase {
    fn read(builder: &Builder, text: &str) -> Result<Self, Error> {
        let header = Header::read(text, &MIR_KEYS)?;
        let (expectation, passes) = match header.get("fires") {
            Some(passes) => (Expectation::Fires, passes),
            None => (Expectation::Leaves, header.require("leaves")?),
        };
        let builder = configure(builder, Some(passes), &header)?;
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

fn run_guest(builder: &Builder, name: &str, text: &str) -> Result<String, Error> {
    let header = Header::read(text, &GUEST_KEYS)?;
    let builder = configure(builder, header.get("passes"), &header)?;
    let (function, target) = (header.require("function")?, header.get("target").unwrap_or(DEFAULT_TARGET));
    let section = |stage: &str| {
        let dump = snapshot::dump_for(target, builder.clone(), Source::new(name, text), function, stage)?;
        Ok(format!("== {stage} ==\n{}\n", dump.trim_end()))
    };
    let sections = header.require("stages")?.split(',').map(|stage| section(stage.trim()));
    Ok(sections.collect::<Result<Vec<_>, Error>>()?.join("\n"))
}
