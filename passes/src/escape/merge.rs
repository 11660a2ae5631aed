//! Where paths meet.
//!
//! Each path brings a small graph of virtual cells, whose roots are the block's arguments and the names that are
//! still needed. The graphs are laid over one another, root on root and word on word. Cells that lie on each
//! other stay virtual as one, if they have one layout and each lies nowhere else; the second condition is what
//! keeps identity. Any other virtual cell is made on its own edge.

use std::collections::VecDeque;

use patas_mir::{Block, Node, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::cells::{CellId, Cells, Form, Value, Word};
use super::fates::{Fate, Need};
use super::walk::{Path, Walk};

#[derive(Clone)]
pub(super) struct Arrival {
    pub path: Path,
    pub arguments: Vec<Value>,
}

/// One thing for each path.
pub(super) type Row<T> = SmallVec<[T; 2]>;

pub(super) struct Overlay {
    /// The cells that lie on each other.
    pub groups: Vec<Row<CellId>>,
    /// For each path, its virtual cells that fit no group.
    pub misfits: Row<Vec<CellId>>,
}

/// What a block parameter carries.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    /// The old parameter with this index.
    Argument(usize),
    Word(CellId, usize),
    Address(CellId),
}

/// The start of a block.
#[derive(Default)]
pub(super) struct Merged {
    pub cells: Cells,
    /// One for each parameter.
    pub slots: Vec<Slot>,
}

struct Merger<'w, 'a> {
    walk: &'w mut Walk<'a>,
    block: Block,
    arrivals: &'w mut [Arrival],
    varying: Option<&'w FxHashSet<Slot>>,
    merged: Merged,
}

impl Walk<'_> {
    /// Gives the block its parameters, and the edges their arguments. At a loop's header, the old parameters and
    /// the `varying` words are parameters whatever the arrivals agree on.
    pub(super) fn merge(
        &mut self,
        block: Block,
        arrivals: &mut [Arrival],
        varying: Option<&FxHashSet<Slot>>,
    ) -> Merged {
        let groups = loop {
            let sides: Row<_> = arrivals.iter().map(|it| (&it.path.cells, &it.arguments[..])).collect();
            let Overlay { groups, misfits } = self.overlay(block, &sides);
            drop(sides);
            if misfits.iter().all(Vec::is_empty) {
                break groups;
            }
            for (arrival, misfits) in arrivals.iter_mut().zip(misfits) {
                self.make(&mut arrival.path, &misfits, Need::Merges);
            }
        };
        self.graph.blocks[block].parameters.clear();
        arrivals.iter().for_each(|arrival| self.edge_arguments(&arrival.path).clear());
        let mut merger = Merger { walk: self, block, arrivals, varying, merged: Merged::default() };
        merger.arguments();
        groups.iter().for_each(|group| merger.group(group));
        merger.walk.named_cells(block).into_iter().for_each(|cell| merger.carry_address(cell));
        merger.merged
    }

    /// Enters a block that has one way in, and so needs no parameters.
    pub(super) fn carry_on(&mut self, block: Block, Arrival { path, arguments }: Arrival) -> Cells {
        self.graph.blocks[block].parameters.clear();
        self.edge_arguments(&path).clear();
        arguments.into_iter().enumerate().for_each(|(index, value)| self.bind_parameter(block, index, value));
        path.cells
    }

    fn bind_parameter(&mut self, block: Block, index: usize, value: Value) {
        let parameter = self.old_blocks[block].parameters[index];
        self.bind(parameter, value);
        self.pinned.insert(parameter);
    }

    pub(super) fn record_merge(&mut self, path: &Path, cell: CellId, name: CellId) {
        if cell != name {
            self.fates.record(path.source, cell.allocation, Fate::Merged);
        }
    }

    pub(super) fn edge_arguments(&mut self, path: &Path) -> &mut Vec<Node> {
        &mut self.graph.blocks[path.block].terminator.edges_mut()[path.edge].arguments
    }

    /// `sides` are the cells and the arguments of each way into the block.
    pub(super) fn overlay(&self, block: Block, sides: &[(&Cells, &[Value])]) -> Overlay {
        let named = self
            .named_cells(block)
            .into_iter()
            .map(|cell| Row::from_elem(Value::address_of(cell), sides.len()));
        let passed = (0..sides[0].1.len()).map(|index| sides.iter().map(|side| side.1[index]).collect());
        let mut rows: VecDeque<Row<Value>> = named.chain(passed).collect();

        let mut overlay = Overlay { groups: Vec::new(), misfits: Row::from_elem(Vec::new(), sides.len()) };
        let mut group_of: FxHashMap<(usize, CellId), usize> = FxHashMap::default();
        while let Some(row) = rows.pop_front() {
            let cells: Row<_> =
                sides.iter().zip(row).map(|(side, value)| Some(side.0.as_virtual(value)?.cell)).collect();
            if let Some(group) = cells.iter().copied().collect::<Option<Row<_>>>() {
                let earlier: Row<_> = group
                    .iter()
                    .enumerate()
                    .map(|(side, &cell)| group_of.get(&(side, cell)).copied())
                    .collect();
                let words: Row<_> =
                    sides.iter().zip(&group).map(|(side, &cell)| side.0.words(cell)).collect();
                match all_equal(earlier) {
                    Some(Some(_)) => continue,
                    Some(None) if self.have_one_layout(&group, &words) => {
                        group_of
                            .extend(group.iter().copied().enumerate().map(|key| (key, overlay.groups.len())));
                        rows.extend(
                            (0..words[0].len()).map(|index| words.iter().map(|it| it[index].value).collect()),
                        );
                        overlay.groups.push(group);
                        continue;
                    }
                    _ => {}
                }
            }
            overlay.misfits.iter_mut().zip(cells).for_each(|(misfits, cell)| misfits.extend(cell));
        }
        overlay
    }

    fn have_one_layout(&self, cells: &[CellId], words: &[&[Word]]) -> bool {
        let types = |side: usize| words[side].iter().map(|word| self.type_of(word.value));
        all_equal(cells.iter().map(|cell| (cell.kind, cell.ty))).is_some()
            && (1..words.len()).all(|side| types(side).eq(types(0)))
    }
}

impl Merger<'_, '_> {
    fn arguments(&mut self) {
        for (index, parameter) in self.walk.old_blocks[self.block].parameters.clone().into_iter().enumerate()
        {
            self.walk.unbind(parameter);
            let row: Row<_> = self.arrivals.iter().map(|arrival| arrival.arguments[index]).collect();
            let value = self.join(Slot::Argument(index), &row);
            if value != Value::Plain(parameter) {
                self.walk.bind_parameter(self.block, index, value);
            }
        }
    }

    fn group(&mut self, group: &[CellId]) {
        let cell = group[0];
        let mut words = Vec::new();
        for index in 0..self.arrivals[0].path.cells.words(cell).len() {
            let row =
                self.arrivals.iter().zip(group).map(|(arrival, &cell)| arrival.path.cells.words(cell)[index]);
            let (values, stores): (Row<_>, Row<_>) = row.map(|word| (word.value, word.store)).unzip();
            words.push(Word { value: self.join(Slot::Word(cell, index), &values), store: stores[0] });
        }
        self.merged.cells.set(cell, Form::Virtual(words));
        for (arrival, &other) in self.arrivals.iter().zip(group) {
            self.walk.record_merge(&arrival.path, other, cell);
        }
    }

    /// Keeps a cell that every path has made.
    fn carry_address(&mut self, cell: CellId) {
        let addresses: Option<Row<_>> =
            self.arrivals.iter().map(|arrival| arrival.path.cells.address(cell)).collect();
        if let Some(addresses) = addresses.filter(|_| !self.merged.cells.contains(cell)) {
            let address = self.join_nodes(Slot::Address(cell), &addresses);
            self.merged.cells.set(cell, Form::Made(address));
        }
    }

    fn varies(&self, slot: Slot) -> bool {
        self.varying.is_some_and(|varying| matches!(slot, Slot::Argument(_)) || varying.contains(&slot))
    }

    fn join(&mut self, slot: Slot, row: &[Value]) -> Value {
        if self.arrivals[0].path.cells.as_virtual(row[0]).is_some() {
            return row[0];
        }
        if let Some(cell) = all_equal(row).and_then(|value| value.cell()).filter(|_| !self.varies(slot)) {
            self.carry_address(cell);
            return row[0];
        }
        let plain = |(arrival, &value): (&mut Arrival, _)| self.walk.plain(&mut arrival.path, value);
        let nodes: Row<_> = self.arrivals.iter_mut().zip(row).map(plain).collect();
        Value::Plain(self.join_nodes(slot, &nodes))
    }

    fn join_nodes(&mut self, slot: Slot, nodes: &[Node]) -> Node {
        let varies = self.varies(slot);
        if let Some(&node) = all_equal(nodes).filter(|_| !varies) {
            return node;
        }
        let walk = &mut *self.walk;
        let parameter = match slot {
            Slot::Argument(index) => walk.old_blocks[self.block].parameters[index],
            Slot::Word(cell, _) | Slot::Address(cell) => {
                walk.graph.new_node(Op::Parameter(walk.graph.ty(nodes[0])), &[], walk.origin_of(cell), None)
            }
        };
        let bits = all_equal(nodes.iter().map(|&node| walk.known.bits(node))).flatten();
        walk.known.set(parameter, bits.filter(|_| !varies));
        walk.graph.blocks[self.block].parameters.push(parameter);
        self.arrivals
            .iter()
            .zip(nodes)
            .for_each(|(arrival, &node)| walk.edge_arguments(&arrival.path).push(node));
        self.merged.slots.push(slot);
        parameter
    }
}

fn all_equal<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|first| items.all(|item| item == *first))
}
