//! Loads, stores and allocation.

use patas_layout::cell::{self, CellKind};
use patas_layout::function::StubLink;
use patas_layout::{Kinds, Value, WORD};
use patas_lir::Width::{F64, I8, I16, I64, Pointer};
use patas_lir::{Address, Emit, IntOp, Operand, Register, Type, Width};
use patas_mir::collection::{Room, Step, may_have_cards};
use patas_mir::{Barrier, Field, Node, Op, Storage};
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::Error;

fn width_of(storage: Storage) -> Width {
    match storage {
        Storage::U8 => I8,
        Storage::U16 => I16,
        _ => storage.ty().into(),
    }
}

/// How the allocations of the current block share the room of its `reserve`s. Sizes are in bytes.
#[derive(Default)]
pub(super) struct Reservations {
    /// The register with the start of each room, and how much of it is taken.
    rooms: FxHashMap<Node, (Register, usize)>,
    /// The start of each allocation's room, and its offset there.
    shares: FxHashMap<Node, (Register, usize)>,
}

impl Lowering<'_> {
    /// How much the node reads, if it is a load.
    pub(super) fn access_width(&self, node: Node) -> Option<Width> {
        match self.graph.op(node) {
            Op::Load(field) | Op::LoadAt(field) => Some(width_of(field.storage)),
            Op::StubData(ty, _) => Some(ty.into()),
            _ => None,
        }
    }

    /// The address that a load or store accesses.
    pub(super) fn place(&mut self, node: Node) -> Address {
        let operands = self.graph.operands(node);
        match self.graph.op(node) {
            Op::Load(field) | Op::Store(field, _) => self.register(operands[0]).at(field.offset),
            Op::LoadAt(field) | Op::StoreAt(field, _) => {
                self.entry_place(operands[0], field.offset, operands[1], field.storage.size())
            }
            Op::StubData(_, index) => {
                self.stub.as_ref().expect("only a stub has data").link.at(StubLink::data_offset(index.into()))
            }
            op => unreachable!("{op} has no address"),
        }
    }

    /// An entry of the array that starts `start` bytes past `base`.
    pub(super) fn entry_place(&mut self, base: Node, start: usize, index: Node, stride: usize) -> Address {
        let first = self.register(base).at(start);
        let offset = self.constant(index).map(|index| start as u64 + index * stride as u64);
        match offset.and_then(|offset| offset.try_into().ok()) {
            Some(offset) => Address::new(first.base, offset),
            None => first.indexed(self.register(index), stride),
        }
    }

    pub(super) fn load(&mut self, node: Node) {
        let (place, to) = (self.place(node), self.result(node));
        self.mov(self.access_width(node).expect("the node is a load"), to, place);
    }

    /// A value as a whole word of memory. A double is its own box.
    pub(super) fn word(&mut self, node: Node) -> (Width, Operand) {
        let content = self.uses.content(node);
        if self.graph.ty(content) == Type::Float64 && self.constant(node).is_none() {
            (F64, self.register(content).into())
        } else {
            (I64, self.value(node))
        }
    }

    pub(super) fn store_field(&mut self, node: Node, field: &Field, barrier: Barrier) {
        let stored = *self.graph.operands(node).last().expect("a store has a value");
        let (width, value) = match (field.storage, self.constant(stored)) {
            (Storage::Boxed | Storage::Float64, _) => self.word(stored),
            (Storage::BoxedInt32, Some(bits)) => (I64, Value::int32(bits as i32).into()),
            (Storage::BoxedInt32, None) => (I64, self.boxed(stored).into()),
            // A pointer field is a whole word on every target.
            (storage, _) if width_of(storage) == Pointer && self.conventions.splits_words() => {
                self.word(stored)
            }
            (storage, _) => (width_of(storage), self.value(stored)),
        };
        let place = self.place(node);
        self.store(width, place, value);

        let kinds = self.graph.kinds(stored);
        let entry = may_have_cards(self.graph.op(node)).then_some(place);
        match barrier {
            Barrier::Needed if kinds.intersects(Kinds::HEAP) && value != Operand::Immediate(0) => {
                self.write_barrier(place.base, (!Kinds::HEAP.contains(kinds)).then_some(value), entry);
            }
            Barrier::Forced => self.write_barrier(place.base, None, entry),
            _ => {}
        }
    }

    /// A new register with the boxed form of an unboxed value.
    pub(super) fn boxed(&mut self, node: Node) -> Register {
        let (from, to) = (self.register(node), self.temporary(I64));
        self.box_value(self.graph.ty(node), to, from);
        to
    }

    /// Lays out the room of a block's `reserve`s, before any of its nodes is lowered.
    pub(super) fn plan_reservations(&mut self, nodes: &[Node]) {
        let (mut plan, mut room) = (Reservations::default(), Room::default());
        for &node in nodes {
            let Step::Takes { reserve, offset } = room.step(self.graph, node) else { continue };
            let (start, taken) = plan.rooms.entry(reserve).or_insert_with(|| (self.temporary(Pointer), 0));
            *taken += self.graph.operands(node).len() * WORD;
            plan.shares.insert(node, (*start, offset * WORD));
            // Its part of the room must be filled even if nothing uses the cell.
            self.result(node);
        }
        self.reservations = plan;
    }

    pub(super) fn reserve(&mut self, node: Node) {
        if let Some(&(start, bytes)) = self.reservations.rooms.get(&node) {
            self.allocate(bytes as u32, start);
        }
    }

    pub(super) fn allocate_cell(&mut self, node: Node, kind: CellKind) -> Result<(), Error> {
        let (operands, new) = (self.graph.operands(node), self.result(node));
        if operands.len() > cell::MAX_INLINE_WORDS {
            return Err(Error::CellTooLarge(operands.len()));
        }
        match self.reservations.shares.get(&node) {
            Some(&(start, 0)) => self.mov(Pointer, new, start),
            Some(&(start, offset)) => self.address_of(new, start.at(offset)),
            None => self.allocate((operands.len() * WORD) as u32, new),
        }
        let header = |tag| cell::header(tag, kind, operands.len() as u16);
        let header: Operand = match self.constant(operands[0]) {
            Some(tag) => header(tag as u32).into(),
            None => {
                let tag = self.register(operands[0]);
                self.compute(IntOp::Or, I64, tag, header(0)).into()
            }
        };
        self.store(I64, new.at(0), header);
        self.store_words(new.at(WORD), &operands[1..]);
        Ok(())
    }

    /// Stores values side by side. A run of one constant is made only once.
    pub(super) fn store_words(&mut self, mut place: Address, values: &[Node]) {
        let same = |&a: &Node, &b: &Node| self.constant(a).is_some_and(|bits| self.constant(b) == Some(bits));
        for run in values.chunk_by(same).collect::<Vec<_>>() {
            let (width, value) = self.word(run[0]);
            let value = if run.len() > 1 { self.copy(width, value).into() } else { value };
            for _ in run {
                self.store(width, place, value);
                place = place.plus(WORD);
            }
        }
    }
}
