//! The collector's tests, and the small runtime that they share.

mod ephemerons;
mod generations;
mod memory;
mod payloads;
mod random_graph;
mod stack;

use patas_layout::cell::{CellKind, ElementsForm, elements};
use patas_layout::context::Allocator;
use patas_layout::{Tag, Value, WORD};

use crate::collect::NativeStack;
use crate::*;
use CollectionKind::{Major, Minor};

const MB: usize = 1 << 20;

/// A node has a raw pointer and then values. Its tag tells it from the others.
const NEXT: usize = WORD;
const FIRST: usize = 2 * WORD;
const _: () = assert!(FIRST == elements::VALUES_OFFSET);

struct World {
    heap: Heap,
    allocator: Allocator,
    node: CellKind,
    /// Without the scan, a test knows exactly what is alive, but must root all that it keeps.
    scans_stack: bool,
    collections: Vec<Collection>,
}

fn boxed(cell: Cell) -> Value {
    cell.to_value(Tag::Cell)
}

fn child(cell: Cell, index: usize) -> Cell {
    Cell::from_value(cell.value(FIRST + index * WORD)).unwrap()
}

impl World {
    fn new(options: HeapOptions) -> Box<Self> {
        let mut allocator = Allocator::default();
        let mut heap = Heap::new(options, &mut allocator).unwrap();
        let node = heap.declare_kind(Layout::LEAF.pointer(NEXT).values_from(FIRST));
        Box::new(Self { heap, allocator, node, scans_stack: false, collections: Vec::new() })
    }

    fn verified() -> Box<Self> {
        Self::new(HeapOptions { verify: true, ..HeapOptions::default() })
    }

    fn collect(&mut self, kind: CollectionKind) -> Collection {
        let collection = match self.scans_stack {
            true => self.heap.collect(&mut self.allocator, kind, &mut ()),
            false => self.collect_with_stack(kind, &[]),
        };
        self.collections.push(collection);
        collection
    }

    fn collect_with_stack(&mut self, kind: CollectionKind, addresses: &[usize]) -> Collection {
        let stack = NativeStack { addresses: addresses.to_vec(), depth: 0 };
        self.heap.collect_given(&mut self.allocator, kind, &mut (), stack)
    }

    fn count(&self, kind: CollectionKind) -> usize {
        self.collections.iter().filter(|collection| collection.kind == kind).count()
    }

    fn try_allocate(&mut self, kind: CellKind, tag: u32, words: usize) -> Option<Cell> {
        loop {
            match self.heap.allocate(&mut self.allocator, kind, tag, words) {
                Ok(cell) => return Some(cell),
                Err(AllocError::CollectFirst(kind)) => _ = self.collect(kind),
                Err(AllocError::OutOfMemory) => return None,
            }
        }
    }

    fn node(&mut self, tag: u32, values: usize) -> Cell {
        self.try_allocate(self.node, tag, 2 + values).unwrap()
    }

    fn elements(&mut self, form: ElementsForm, values: usize) -> Option<Cell> {
        self.try_allocate(form.kind(), 0, 2 + values)
    }

    fn rooted_node(&mut self, tag: u32, values: usize) -> Root<Cell> {
        let node = self.node(tag, values);
        Root::new(&self.heap, node)
    }

    /// A list whose tags count down to zero.
    fn list(&mut self, length: u32, values: usize) -> Root<Option<Cell>> {
        let head = Root::new(&self.heap, None);
        for tag in 0..length {
            let node = self.node(tag, values);
            node.init_pointer(NEXT, head.get());
            head.set(Some(node));
        }
        head
    }

    fn verify(&mut self) -> Result<(), HeapFault> {
        self.heap.verify(&self.allocator, &mut ())
    }
}

fn nodes(head: &Root<Option<Cell>>) -> impl Iterator<Item = Cell> + use<> {
    std::iter::successors(head.get(), |node| node.pointer(NEXT))
}
