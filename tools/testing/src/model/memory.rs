//! The model's heap: cells that the run allocates, and the fields of given cells that it has touched.

use patas::layout::cell::{self, CellKind};
use patas::layout::{Address, Integers, Value, WORD};
use patas::mir::{Field, Graph, Heap, Node, Op, Storage};
use rustc_hash::FxHashMap;

use super::inputs::{Inputs, Place, Request, Sort, Source};
use super::wishes::{Site, Wishes};
use crate::cells::{self, Cells};
use crate::describe::{self, FIRST_GIVEN};

/// The one field that a node reads or writes.
pub struct Access {
    pub place: Place,
    pub sort: Sort,
    name: &'static str,
    index: Option<i32>,
}

impl Access {
    pub fn of(graph: &Graph, node: Node, operands: &[u64]) -> Option<Self> {
        let (op, cell) = (graph.op(node), cells::address_in(*operands.first()?));
        let header = |name, offset, sort| Self {
            place: Place { cell, offset, heap: op.effects().reads },
            sort,
            name,
            index: None,
        };
        let field = |field: &Field, index: Option<i32>| {
            let distance = (index.unwrap_or(0) as usize).wrapping_mul(field.storage.size());
            let place = Place { cell, offset: field.offset.wrapping_add(distance), heap: field.heap };
            Self { place, sort: Sort::Stored(field.storage), name: field.name, index }
        };
        Some(match op {
            Op::Load(it) | Op::Store(it, _) => field(it, None),
            Op::LoadAt(it) | Op::StoreAt(it, _) => field(it, Some(operands[1] as i32)),
            Op::GuardShape => header("shape", cell::TAG_OFFSET, Sort::Shape(operands[1])),
            Op::GuardCellKind(test) | Op::HasCellKind(test) => {
                header("kind", cell::KIND_OFFSET, Sort::CellKind(test, graph.ty(graph.operands(node)[0])))
            }
            Op::Truthy(_) if Value::from_bits(operands[0]).is_string() => {
                header("string_length", cell::TAG_OFFSET, Sort::Stored(Storage::Count))
            }
            _ => return None,
        })
    }

    pub fn name(&self) -> String {
        let index = self.index.map_or(String::new(), |index| format!("[{index}]"));
        format!("{}.{}{index}", describe::word(self.place.cell), self.name)
    }
}

struct Word {
    bits: u64,
    /// What it would hold if the run had not written it.
    given: u64,
}

#[derive(Default)]
pub struct Memory {
    pub cells: Cells,
    touched: FxHashMap<Place, Word>,
    /// What each call so far may have written.
    pub calls: Vec<Heap>,
}

impl Memory {
    /// Readies a field for reading or writing, and says whether there is such a field.
    pub fn touch(&mut self, access: &Access, inputs: &mut Inputs, wishes: &Wishes, site: Site) -> bool {
        let place = access.place;
        if access.index.is_some_and(|index| index < 0) || !describe::is_made_up_address(place.cell) {
            return false;
        }
        if place.cell < FIRST_GIVEN {
            return self.cells.read(place.cell, place.offset, 1).is_some();
        }
        self.touched.entry(place).or_insert_with(|| {
            let writer = (0..self.calls.len())
                .rfind(|&call| self.calls[call].overlaps(place.heap) && inputs.is_changed_by(call, place));
            let name =
                &|| access.name() + &writer.map_or(String::new(), |call| format!(" after call {call}"));
            let source = Source::Field(place, writer);
            let given = inputs.get(Request { source, sort: access.sort, site, wishes, name });
            Word { bits: given, given }
        });
        true
    }

    pub fn read(&self, place: Place, size: usize) -> Option<u64> {
        self.touched
            .get(&place)
            .map(|word| word.bits)
            .or_else(|| self.cells.read(place.cell, place.offset, size))
    }

    pub fn write(&mut self, place: Place, size: usize, bits: u64) -> Option<()> {
        let Some(word) = self.touched.get_mut(&place) else {
            return self.cells.write(place.cell, place.offset, size, bits);
        };
        word.bits = bits & u64::MAX >> (8 * (WORD - size));
        Some(())
    }

    /// The name and the word of each field of a given cell, in `heap`, that the run has changed.
    pub fn changes(&self, heap: Heap, integers: Integers) -> Vec<(String, u64)> {
        let canonical = |bits| describe::canonical(bits, integers);
        let touched = self.touched.iter().filter(|(place, _)| place.heap.overlaps(heap));
        let mut changed: Vec<_> =
            touched.filter(|(_, word)| canonical(word.bits) != canonical(word.given)).collect();
        changed.sort_by_cached_key(|(place, _)| (place.cell, place.offset, format!("{:?}", place.heap)));
        let name = |place: &Place| format!("{} at byte {}", describe::word(place.cell), place.offset);
        changed.into_iter().map(|(place, word)| (name(place), word.bits)).collect()
    }

    /// Lets a call change what it may: about half of the given fields, and the numbers in allocated cells that
    /// have been `shown` to the outside.
    pub fn suffer_call(&mut self, writes: Heap, shown: &[Address], inputs: &Inputs) {
        let call = self.calls.len();
        self.calls.push(writes);
        self.touched.retain(|&place, _| !(writes.overlaps(place.heap) && inputs.is_changed_by(call, place)));

        let mark = 1000 + call as i32;
        for &cell in shown {
            let Some(words) = self.cells.words_mut(cell) else { continue };
            let Some((heap, offset)) = values_in(cells::kind_of(words)) else { continue };
            for (index, word) in (0..).zip(words.iter_mut().skip(offset / WORD)) {
                // A number keeps its form, which the cell's shape or kind may promise.
                match Value::from_bits(*word) {
                    _ if !writes.overlaps(heap.at(index)) => {}
                    value if value.is_int32() => *word = Value::int32(mark).bits(),
                    value if value.is_double() => *word = Value::double(mark.into()).bits(),
                    _ => {}
                }
            }
        }
    }
}

/// The heap and the offset of the boxed values that a cell of this kind holds.
fn values_in(kind: CellKind) -> Option<(Heap, usize)> {
    match kind {
        CellKind::OBJECT => Some((Heap::INLINE_VALUES, cell::object::INLINE_OFFSET)),
        CellKind::SLOTS => Some((Heap::OUTLINE_VALUES, cell::slots::VALUES_OFFSET)),
        CellKind::ENVIRONMENT => Some((Heap::CAPTURED_VALUES, cell::environment::VALUES_OFFSET)),
        _ if is_elements(kind) => Some((Heap::ELEMENT_VALUES, cell::elements::VALUES_OFFSET)),
        _ => None,
    }
}

pub fn is_elements(kind: CellKind) -> bool {
    (CellKind::FIRST_ELEMENTS.0..CellKind::FIRST_STRING.0).contains(&kind.0)
}
