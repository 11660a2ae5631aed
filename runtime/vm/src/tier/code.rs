//! Compiled code, as the runtime sees it.

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;

use patas_bytecode::{Pc, Position};
use patas_heap::{Fixed, Trace, Tracer};
use patas_layout::Address;
use patas_layout::frame::SlotSet;

use crate::{Function, TierId, Vm};

/// Code lives while its function would enter it or a frame is in it.
pub type Code = Fixed<CodeData>;

/// Numbers a runtime's pieces of code in the order of their making. Unlike an address, it is never used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CodeId(u64);

/// Where code can take over a running frame. It is called by the guest convention, with that frame as the
/// outgoing one.
#[derive(Clone, Copy, Debug)]
pub struct LoopEntry {
    /// Within the range of its code.
    pub address: Address,
    /// Whether the code goes on using the frame where it lies, as baseline code does.
    pub keeps_frame: bool,
}

/// The ways into one piece of code.
#[derive(Clone, Debug, Default)]
pub struct CodeEntries {
    /// For calls by the guest convention. `None` if the code is only for loops.
    pub entry: Option<Address>,
    /// For calls that pass their arguments in registers, if the code takes those.
    pub register_entry: Option<Address>,
    /// Ordered by loop header.
    pub loops: Vec<(Pc, LoopEntry)>,
}

/// An offset into some code, and one level of the guest calls that are active there.
type Row = (u32, Function, Position);

/// For each call in some code, the guest calls that are active while it runs.
#[derive(Default)]
pub struct CallTable {
    /// By return address. An inlined call has one row for each level, innermost first.
    rows: Vec<Row>,
    idle_slots: Vec<(u32, SlotSet)>,
    /// As `rows`, for the instructions from each offset up to the next.
    spans: Vec<Row>,
}

impl CallTable {
    /// Adds one level of a call. Calls may come in any order, and their levels innermost first.
    pub fn add(&mut self, return_offset: u32, function: Function, position: Position) {
        self.rows.push((return_offset, function, position));
    }

    /// As [`add`](Self::add), for all the instructions from `offset` up to the next span. Only
    /// [`Needs::PLACES`](crate::Needs::PLACES) asks for these.
    pub fn add_span(&mut self, offset: u32, function: Function, position: Position) {
        self.spans.push((offset, function, position));
    }

    /// Says which words of the frame hold nothing of use during a call, so that the collector may wipe them.
    pub fn add_idle_slots(&mut self, return_offset: u32, slots: SlotSet) {
        self.idle_slots.extend((slots != SlotSet::EMPTY).then_some((return_offset, slots)));
    }
}

/// What a [`Code`] points to. [`Vm::new_code`] makes one.
pub struct CodeData {
    /// For tools that outlive it.
    pub id: CodeId,
    /// The one that it was compiled for, which it keeps alive.
    pub function: Function,
    /// The one that made it.
    pub tier: TierId,
    /// Where its instructions lie.
    pub range: Range<Address>,
    /// Where it may be entered.
    pub entries: CodeEntries,
    calls: CallTable,
    /// The cells whose addresses it holds, and the other functions whose feedback it does. All are pinned.
    references: Vec<patas_heap::Cell>,
    /// The tier's own: the memory, which is freed with this, and any side tables.
    pub extra: Box<dyn Any>,
    pub(super) is_discarded: Cell<bool>,
}

impl CodeData {
    /// The guest calls that are active at a return address, innermost first.
    pub fn calls_at(&self, return_address: Address) -> impl Iterator<Item = (Function, Position)> {
        levels(&self.calls.rows, (return_address - self.range.start) as u32)
    }

    /// The same, at any instruction. There are none outside every [span](CallTable::add_span), as in a prologue.
    pub fn places_at(&self, address: Address) -> impl Iterator<Item = (Function, Position)> {
        let (offset, spans) = ((address - self.range.start) as u32, &self.calls.spans);
        let before = &spans[..spans.partition_point(|span| span.0 <= offset)];
        levels(before, before.last().map_or(0, |span| span.0))
    }

    /// Where each span starts, with its innermost place.
    pub fn spans(&self) -> impl Iterator<Item = (Address, Function, Position)> {
        let spans = self.calls.spans.chunk_by(|left, right| left.0 == right.0).map(|levels| levels[0]);
        spans.map(|(offset, function, position)| {
            (self.range.start + Address::from(offset), function, position)
        })
    }

    /// A copy of its instructions and constants.
    pub fn bytes(&self) -> Vec<u8> {
        let start = std::ptr::with_exposed_provenance(self.range.start as usize);
        // SAFETY: by the promise of `Vm::new_code`, the range holds code, which can be read and never changes.
        unsafe { std::slice::from_raw_parts(start, (self.range.end - self.range.start) as usize) }.to_vec()
    }

    pub(crate) fn idle_slots_at(&self, return_address: Address) -> SlotSet {
        let (offset, rows) = ((return_address - self.range.start) as u32, &self.calls.idle_slots);
        rows.binary_search_by_key(&offset, |row| row.0).map_or(SlotSet::EMPTY, |index| rows[index].1)
    }

    pub(super) fn loop_entry(&self, header: Pc) -> Option<LoopEntry> {
        let loops = &self.entries.loops;
        loops.binary_search_by_key(&header, |&(pc, _)| pc).ok().map(|index| loops[index].1)
    }

    /// Whether it can be entered at a loop header, or with `None` by a call.
    pub(super) fn has_entry_at(&self, loop_header: Option<Pc>) -> bool {
        loop_header.map_or(self.entries.entry.is_some(), |header| self.loop_entry(header).is_some())
    }

    /// Whether it will never be entered again.
    pub fn is_discarded(&self) -> bool {
        self.is_discarded.get()
    }
}

fn levels(rows: &[Row], offset: u32) -> impl Iterator<Item = (Function, Position)> {
    let rows = &rows[rows.partition_point(|row| row.0 < offset)..];
    rows.iter().take_while(move |row| row.0 == offset).map(|&(_, function, position)| (function, position))
}

/// Most neighbouring spans are for the same place, and together they would be larger than the code.
fn join_alike(spans: &[Row]) -> Vec<Row> {
    let place = |&(_, function, position): &Row| (function, position);
    let (mut joined, mut earlier) = (Vec::new(), &spans[..0]);
    for span in spans.chunk_by(|left, right| left.0 == right.0) {
        if !span.iter().map(place).eq(earlier.iter().map(place)) {
            joined.extend_from_slice(span);
        }
        earlier = span;
    }
    joined.shrink_to_fit();
    joined
}

impl Trace for CodeData {
    fn trace(&self, tracer: &mut Tracer) {
        self.function.trace(tracer.label("function"));
        self.references.iter().for_each(|&cell| tracer.label("constant").visit_pinned(cell));
    }

    fn external_bytes(&self) -> usize {
        // Side tables are about as large as the code.
        2 * (self.range.end - self.range.start) as usize
    }
}

impl Vm {
    /// Makes machine code known to the walker and the collector. [`install`](Self::install) then puts it to use.
    ///
    /// # Safety
    /// `range` must hold code that follows the conventions of [`patas_layout`] at each of `entries`, for as
    /// long as `extra` lives. `references` must be pinned, and hold every cell that it names.
    /// The idle slots of `calls` must lie in its frames, and be idle.
    pub unsafe fn new_code(
        &mut self,
        request: crate::Request,
        range: Range<Address>,
        entries: CodeEntries,
        mut calls: CallTable,
        references: Vec<patas_heap::Cell>,
        extra: Box<dyn Any>,
    ) -> Code {
        calls.rows.sort_by_key(|row| row.0);
        calls.spans.sort_by_key(|row| row.0);
        calls.spans = join_alike(&calls.spans);
        calls.idle_slots.sort_by_key(|row| row.0);
        let crate::Request { function, tier, .. } = request;
        let is_discarded = Cell::new(false);
        self.last_code.0 += 1;
        let data = CodeData {
            id: self.last_code,
            function,
            tier,
            range,
            entries,
            calls,
            references,
            extra,
            is_discarded,
        };
        let code = self.heap.allocate_fixed(data);
        self.code_map.insert(code.range.start, code);
        self.announce_shared_code();
        self.observers.all.iter().for_each(|observer| observer.code_made(self, code));
        code
    }

    /// The code that a return address lies in. Routines and stubs are not among it.
    pub fn code_at(&self, return_address: Address) -> Option<Code> {
        let (_, &code) = self.code_map.range(..return_address).next_back()?;
        (return_address <= code.range.end).then_some(code)
    }
}
