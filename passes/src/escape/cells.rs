//! What is known of the new cells at one point of one path.

use patas_layout::cell::CellKind;
use patas_mir::{Node, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// A cell, named after an allocation. Where cells merge, the first one's name stands for them all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CellId {
    pub allocation: Node,
    pub kind: CellKind,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reference {
    pub cell: CellId,
    pub boxed: bool,
}

/// What a node of the old graph stands for, or what a word holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Plain(Node),
    /// A cell that was virtual when this value was found. It may have been made since.
    Cell(Reference),
}

impl Value {
    pub fn address_of(cell: CellId) -> Self {
        Self::Cell(Reference { cell, boxed: false })
    }

    pub fn cell(self) -> Option<CellId> {
        if let Self::Cell(reference) = self { Some(reference.cell) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub value: Value,
    /// The store that wrote it, unless it is as allocated. Words as allocated never form a ring.
    pub store: Option<Node>,
}

#[derive(Clone)]
pub(super) enum Form {
    /// Its words, as `Allocate` takes them.
    Virtual(Vec<Word>),
    /// Its address.
    Made(Node),
}

#[derive(Clone, Default)]
pub(super) struct Cells {
    forms: FxHashMap<CellId, Form>,
    changes: usize,
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    pub fn contains(&self, cell: CellId) -> bool {
        self.forms.contains_key(&cell)
    }

    pub fn set(&mut self, cell: CellId, form: Form) {
        self.forms.insert(cell, form);
        self.changes += 1;
    }

    pub fn address(&self, cell: CellId) -> Option<Node> {
        if let Some(&Form::Made(address)) = self.forms.get(&cell) { Some(address) } else { None }
    }

    /// No words, unless the cell is virtual.
    pub fn words(&self, cell: CellId) -> &[Word] {
        if let Some(Form::Virtual(words)) = self.forms.get(&cell) { words } else { &[] }
    }

    pub fn write(&mut self, cell: CellId, index: usize, word: Word) {
        let Some(Form::Virtual(words)) = self.forms.get_mut(&cell) else {
            unreachable!("the cell is virtual")
        };
        words[index] = word;
        self.changes += 1;
    }

    /// Goes up with each `set` and `write`.
    pub fn changes(&self) -> usize {
        self.changes
    }

    pub fn is_virtual(&self, cell: CellId) -> bool {
        !self.words(cell).is_empty()
    }

    pub fn as_virtual(&self, value: Value) -> Option<Reference> {
        match value {
            Value::Cell(reference) if self.is_virtual(reference.cell) => Some(reference),
            _ => None,
        }
    }

    /// The virtual cells that `roots` lead to, each after those that it holds unless they form a ring.
    pub fn reachable(&self, roots: &[CellId]) -> Vec<CellId> {
        self.postorder(roots, |_| true)
    }

    /// The same, through only the words that `follow` accepts.
    pub fn postorder(&self, roots: &[CellId], follow: impl Fn(&Word) -> bool) -> Vec<CellId> {
        let (mut order, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), Vec::new());
        let mut is_new = |cell: CellId| self.is_virtual(cell) && seen.insert(cell);
        for &root in roots {
            stack.extend(is_new(root).then(|| (root, self.words(root).iter())));
            while let Some((cell, words)) = stack.last_mut() {
                let mut held = words.filter(|word| follow(word)).filter_map(|word| word.value.cell());
                match held.find(|&held| is_new(held)) {
                    Some(held) => stack.push((held, self.words(held).iter())),
                    None => {
                        order.push(*cell);
                        stack.pop();
                    }
                }
            }
        }
        order
    }

    pub fn size(&self, cells: &[CellId]) -> usize {
        cells.iter().map(|&cell| self.words(cell).len()).sum()
    }

    /// A copy with only the cells that `roots` lead to.
    pub fn pruned(&self, roots: &[CellId]) -> Self {
        let words = self.reachable(roots).into_iter().flat_map(|cell| self.words(cell));
        let kept = words.filter_map(|word| word.value.cell()).chain(roots.iter().copied());
        Self { forms: kept.map(|cell| (cell, self.forms[&cell].clone())).collect(), changes: 0 }
    }
}
