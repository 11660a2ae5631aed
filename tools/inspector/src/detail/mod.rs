//! One compile at every stage, from what the archive has kept of it.

mod assembly;
mod graphs;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use patas::Location;
use patas::backend::Provenance;
use patas::jit::Input;
use patas::lir::MadeFor;
use patas::mir;
use patas::vm::{Function, Vm};
use rustc_hash::FxHashMap;

use self::assembly::Addresses;
use self::graphs::Graphs;
use crate::archive::{Archive, Entry, Original};
use crate::log::Ordered;
use crate::report::{Bytecode, Detail, Frame, Instruction, Line, Origin, Remark};
use crate::tables::Tables;

pub struct Detailer<'a> {
    vm: &'a Vm,
    tables: &'a mut Tables,
    living: FxHashMap<*const Original, Function>,
    shared: Addresses,
}

impl From<mir::Origin> for Origin {
    fn from(origin: mir::Origin) -> Self {
        Self { frame: origin.frame.as_u32(), pc: origin.pc.as_u32() }
    }
}

impl Line {
    fn new(text: String, provenance: Option<Provenance>) -> Self {
        let line = Self { text, origin: provenance.map(|it| it.origin.into()), ..Self::default() };
        match provenance.map(|it| it.made_for) {
            Some(MadeFor::Node(node)) => Self { node: Some(node.as_u32()), ..line },
            Some(MadeFor::End(block)) => Self { block: Some(block.as_u32()), ..line },
            Some(MadeFor::Nothing) | None => line,
        }
    }
}

fn lines(listing: &str, provenance: &[Option<Provenance>]) -> Vec<Line> {
    let provenance = provenance.iter().copied().chain(std::iter::repeat(None));
    listing.lines().zip(provenance).map(|(text, provenance)| Line::new(text.to_owned(), provenance)).collect()
}

impl<'a> Detailer<'a> {
    pub fn new(vm: &'a Vm, archive: &Archive, tables: &'a mut Tables) -> Self {
        Self { vm, tables, living: archive.living(), shared: Addresses::of_runtime(vm) }
    }

    /// `times` is by offset.
    pub fn make(&mut self, entry: Entry, times: Option<&BTreeMap<u32, Duration>>) -> Detail {
        let mut listings = Ordered::default();
        let frame = |(original, caller): &(Rc<Original>, Option<mir::Origin>)| {
            let listing = listings.entry(Rc::as_ptr(original));
            let bytecode = listing.index();
            listing.or_insert_with(|| self.bytecode(original));
            Frame { bytecode, caller: caller.map(Origin::from) }
        };
        let frames = entry.originals.iter().map(frame).collect();
        let remark = |(pass, at, text)| Remark { pass, place: self.tables.place(&at), text };
        let mut detail = Detail {
            frames,
            bytecode: listings.into_values().collect(),
            remarks: entry.remarks.into_iter().map(remark).collect(),
            stages: entry.stages.into_iter().map(|(name, time)| (name, time.into())).collect(),
            ..Detail::default()
        };
        let Some(pedigree) = entry.pedigree else { return detail };
        let mut own = Addresses::default();
        pedigree.input.iter().for_each(|input| own.add_module(&input.module));
        detail.assembly = assembly::list(&entry.bytes, &pedigree, [&own, &self.shared], times);
        pedigree.input.into_iter().for_each(|input| replay(input, &mut detail));
        detail
    }

    fn bytecode(&mut self, original: &Rc<Original>) -> Bytecode {
        let (code, function) = (&original.bytecode, self.living.get(&Rc::as_ptr(original)));
        let instruction = |(pc, &position)| {
            let text = code.print_instruction(pc, self.vm.language());
            Instruction {
                text: text
                    .trim_start()
                    .split_once(' ')
                    .unwrap_or_default()
                    .1
                    .lines()
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join(" "),
                place: self.tables.place(&Location { position, ..original.start.clone() }),
                feedback: function
                    .and_then(|it| it.body())
                    .map(|body| body.describe_feedback(pc))
                    .unwrap_or_default(),
            }
        };
        let instructions = code.positions.iter().map(instruction).collect();
        Bytecode { function: self.tables.function(&original.start, original.end), instructions }
    }
}

/// Compiles again, and watches. Passes are deterministic, so the nodes get the ids that the real code's spans have.
fn replay(Input { mut module, mut optimiser }: Input, detail: &mut Detail) {
    module.make_up_addresses();
    optimiser.options.notes = true;
    let mut graphs = Graphs::default();
    graphs.add("build", &module);
    let outcome = optimiser.compile(|| module, |pass, module| graphs.add(pass, module));
    if let Some(listings) = outcome.ok().and_then(|optimised| optimised.code.listings) {
        detail.lir = lines(&listings.lir, &listings.lir_provenance);
        detail.allocated = lines(&listings.allocated, &listings.allocated_provenance);
    }
    (detail.passes, detail.blocks, detail.nodes) = graphs.finish();
}
