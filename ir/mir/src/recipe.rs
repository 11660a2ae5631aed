//! Cells that compiled code never makes, and that an exit must make for the interpreter.
//!
//! ```text
//!     v1: object = virtual<object, object>
//!     v5: object = describe v1, v2, v3, v4
//!     guard_interrupt                           exit at fn0@4(r3=v5 r4=v5)
//! ```
//!
//! A `Virtual` is a cell's identity, and a `Describe` is its words at one moment. An exit captures the
//! description in place of the cell, and makes one cell however often it is named. A word may be another
//! description. Where cells hold one another in a ring, one word names a bare identity, which something else in
//! the same exit describes.
//!
//! A [`Recipe`] is all that flattened, so that it outlives the graph. Following it takes two steps: allocate
//! every cell blank, and then fill them all in. So rings need no special care, and nothing is read until the
//! last collection is over.

use patas_layout::cell::CellKind;
use patas_layout::{Address, Value, WORD};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Graph, Node, Op, ResumeId, Type};

/// How to get the resume values of an exit that describes cells.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// The values that exist, and that the exit must keep. The caller supplies them by index.
    inputs: Vec<Node>,
    cells: Vec<Described>,
    resume_values: Vec<Part>,
}

#[derive(Clone, Debug)]
struct Described {
    kind: CellKind,
    ty: Type,
    /// The first is the tag.
    words: Vec<Part>,
}

/// An index, and whether what it names is to be boxed.
#[derive(Clone, Copy, Debug)]
enum Part {
    Input { index: usize, boxed: bool },
    Cell { index: usize, boxed: bool },
}

/// A cell to allocate, with nothing but zeros after its header.
#[derive(Clone, Copy, Debug)]
pub struct Blank {
    /// For its header.
    pub kind: CellKind,
    /// For its header: a shape's name or a length, by the kind.
    pub tag: u32,
    /// With the header.
    pub words: usize,
}

impl Graph {
    /// The `Virtual` or `Describe` that a value is, or is a box of. Such a value does not exist at run time, so
    /// only exits, descriptions and boxes may use it.
    pub fn as_virtual(&self, value: Node) -> Option<Node> {
        let content = if let Op::Box(_) = self.op(value) { self.operands(value)[0] } else { value };
        matches!(self.op(content), Op::Virtual(..) | Op::Describe).then_some(content)
    }

    /// The `Virtual`s and `Describe`s that a resume point leads to, each once.
    pub(crate) fn virtuals(&self, resume: ResumeId) -> Vec<Node> {
        let mut seen = FxHashSet::default();
        let mut is_new = |value| self.as_virtual(value).filter(|&node| seen.insert(node));
        let mut found: Vec<_> = self.chain_values(resume).filter_map(&mut is_new).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            found.extend(self.operands(node).iter().copied().filter_map(&mut is_new));
            next += 1;
        }
        found
    }

    /// The values that a node's exit reads when it is taken: its recipe's inputs if it has one, and else its
    /// [`resume_values`](Self::resume_values).
    pub fn exit_inputs(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        let recipe = self.nodes[node].exit.and_then(|exit| Recipe::of(self, exit.resume));
        let plain = recipe.is_none().then(|| self.resume_values(node));
        recipe.into_iter().flat_map(|recipe| recipe.inputs).chain(plain.into_iter().flatten())
    }
}

impl Recipe {
    /// `None` if the resume point and its parents describe no cell.
    pub fn of(graph: &Graph, resume: ResumeId) -> Option<Self> {
        let mut descriptions = graph.virtuals(resume);
        descriptions.retain(|&node| graph.op(node) == Op::Describe);
        if descriptions.is_empty() {
            return None;
        }
        let identity = |node: Node| graph.operands(node).first().copied().unwrap_or(node);
        let indices: FxHashMap<_, _> = descriptions.iter().map(|&node| identity(node)).zip(0..).collect();
        let mut inputs = Vec::new();
        let mut part = |value: Node, boxed: bool| match graph.as_virtual(value) {
            Some(cell) => Part::Cell { index: indices[&identity(cell)], boxed },
            None => {
                inputs.push(value);
                Part::Input { index: inputs.len() - 1, boxed }
            }
        };
        let resume_values = graph.chain_values(resume).map(|value| part(value, true)).collect();
        let cells = descriptions.iter().map(|&node| {
            let Op::Virtual(kind, ty) = graph.op(identity(node)) else {
                unreachable!("a description starts with an identity")
            };
            let words = graph.operands(node)[1..].iter();
            Described {
                kind,
                ty,
                words: words.map(|&word| part(word, graph.ty(word) == Type::Boxed)).collect(),
            }
        });
        Some(Self { cells: cells.collect(), resume_values, inputs })
    }

    /// The first step. `input` gives the bits of an input, and the type that they are in.
    pub fn blanks(&self, input: impl Fn(usize) -> (u64, Type)) -> Vec<Blank> {
        let blank = |cell: &Described| Blank {
            kind: cell.kind,
            tag: self.bits(cell.words[0], &[], &input) as u32,
            words: cell.words.len(),
        };
        self.cells.iter().map(blank).collect()
    }

    /// The second step, given where each blank now is. `write` stores a word in a cell, at an offset. Gives the
    /// resume values.
    pub fn fill(
        &self,
        addresses: &[Address],
        input: impl Fn(usize) -> (u64, Type),
        mut write: impl FnMut(Address, usize, u64),
    ) -> Vec<Value> {
        for (cell, &address) in self.cells.iter().zip(addresses) {
            for (index, &word) in cell.words.iter().enumerate().skip(1) {
                write(address, index * WORD, self.bits(word, addresses, &input));
            }
        }
        self.resume_values.iter().map(|&part| Value::from_bits(self.bits(part, addresses, &input))).collect()
    }

    fn bits(&self, part: Part, addresses: &[Address], input: impl Fn(usize) -> (u64, Type)) -> u64 {
        let ((bits, ty), boxed) = match part {
            Part::Input { index, boxed } => (input(index), boxed),
            Part::Cell { index, boxed } => ((addresses[index], self.cells[index].ty), boxed),
        };
        if boxed { ty.box_bits(bits).bits() } else { bits }
    }
}
