//! Allocating a virtual cell after all, with all the virtual cells that it holds.

use patas_layout::WORD;
use patas_mir::{Barrier, Constant, Node, Op};
use rustc_hash::FxHashSet;

use super::cells::{CellId, Form, Value, Word};
use super::fates::{Fate, Need};
use super::walk::{Path, Walk};

impl Walk<'_> {
    /// Makes those of `roots` that are virtual.
    pub(super) fn make(&mut self, path: &mut Path, roots: &[CellId], need: Need) {
        // A ring is cut at a word that was stored, since that store can close it again.
        let order = path.cells.postorder(&path.cells.reachable(roots), |word| word.store.is_none());
        let roots: FxHashSet<_> = roots.iter().collect();
        let mut cuts = Vec::new();
        for cell in order {
            let mut operands = Vec::new();
            for (index, word) in path.cells.words(cell).to_vec().into_iter().enumerate() {
                let operand = match path.cells.as_virtual(word.value) {
                    Some(held) => {
                        cuts.push((cell, index, word));
                        let blank = if held.boxed {
                            Constant::Boxed(patas_layout::Value::HOLE)
                        } else {
                            Constant::Null
                        };
                        self.emit(path, cell, Op::Const(blank), &[])
                    }
                    None => self.plain(path, word.value),
                };
                operands.push(operand);
            }
            let address = self.emit(path, cell, Op::Allocate(cell.kind, cell.ty), &operands);
            path.cells.set(cell, Form::Made(address));
            let need = if roots.contains(&cell) { need } else { Need::HeldByAnother };
            self.fates.record(path.source, cell.allocation, Fate::Made(need));
        }
        cuts.into_iter().for_each(|(cell, index, word)| self.store_again(path, cell, index, word));
    }

    fn store_again(&mut self, path: &mut Path, cell: CellId, index: usize, word: Word) {
        let (address, value) = (self.plain(path, Value::address_of(cell)), self.plain(path, word.value));
        match word.store.map(|store| self.old_nodes[store].op) {
            Some(Op::Store(field, _)) => {
                self.emit(path, cell, Op::Store(field, Barrier::Needed), &[address, value])
            }
            Some(Op::StoreAt(field, _)) => {
                let entry = Constant::Int32((index - field.offset / WORD) as i32);
                let entry = self.emit(path, cell, Op::Const(entry), &[]);
                self.emit(path, cell, Op::StoreAt(field, Barrier::Needed), &[address, entry, value])
            }
            _ => unreachable!("a ring is cut only where a store wrote"),
        };
    }

    /// The virtual cells that `roots` lead to, as [`reachable`](super::cells::Cells::reachable) gives them. If
    /// they have too many words, they are made instead. That bounds the work for each exit and edge.
    pub(super) fn virtual_within_limit(&mut self, path: &mut Path, roots: &[CellId]) -> Vec<CellId> {
        let mut cells = path.cells.reachable(roots);
        if path.cells.size(&cells) > self.settings.max_words {
            self.make(path, &std::mem::take(&mut cells), Need::TooMany);
        }
        cells
    }

    /// A node for any value.
    pub(super) fn make_plain(&mut self, path: &mut Path, value: Value, need: Need) -> Node {
        if let Some(reference) = path.cells.as_virtual(value) {
            self.make(path, &[reference.cell], need);
        }
        self.plain(path, value)
    }

    /// A node for a value that is not virtual.
    pub(super) fn plain(&mut self, path: &mut Path, value: Value) -> Node {
        let reference = match value {
            Value::Plain(node) => return node,
            Value::Cell(reference) => reference,
        };
        let address = path.cells.address(reference.cell).expect("the cell has been made");
        if reference.boxed { self.boxed(path, reference.cell, address) } else { address }
    }

    pub(super) fn boxed(&mut self, path: &mut Path, cell: CellId, content: Node) -> Node {
        if let Some(&boxed) = path.boxes.get(&content) {
            return boxed;
        }
        let ty = self.graph.ty(content);
        let boxed = self.emit(path, cell, Op::Box(ty), &[content]);
        path.boxes.insert(content, boxed);
        boxed
    }
}
