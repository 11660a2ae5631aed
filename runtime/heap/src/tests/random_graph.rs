//! Random changes to a graph of cells, mirrored in a model that is plain Rust data.

use std::cell;
use std::collections::{BTreeMap, HashMap};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::*;

const ROOTS: usize = 48;

/// A node's place in the model, which is also its tag.
type Id = u32;

/// A node that is a Rust payload.
struct Payload(Vec<cell::Cell<Option<Cell>>>);

impl Trace for Payload {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

/// A node's edges are its pointer word and its values, or the items of its payload.
fn edge_count(node: Cell) -> usize {
    Fixed::<Payload>::downcast(node).map_or(node.words() - 1, |payload| payload.0.len())
}

fn edge(node: Cell, index: usize) -> Option<Cell> {
    match Fixed::<Payload>::downcast(node) {
        Some(payload) => payload.0[index].get(),
        None if index == 0 => node.pointer(NEXT),
        None => Cell::from_value(node.value(NEXT + index * WORD)),
    }
}

fn set_edge(heap: &Heap, node: Cell, index: usize, target: Option<Cell>) {
    match Fixed::<Payload>::downcast(node) {
        Some(payload) => {
            payload.0[index].set(target);
            heap.write_barrier(node);
        }
        None if index == 0 => node.set_pointer(heap, NEXT, target),
        None => node.set_value(heap, NEXT + index * WORD, target.map_or(Value::int32(1), boxed)),
    }
}

struct Mutator {
    world: Box<World>,
    random: SmallRng,
    carded: CellKind,
    roots: RootedVec<Option<Cell>>,
    model_roots: Vec<Option<Id>>,
    model_edges: Vec<BTreeMap<usize, Id>>,
    pinned: HashMap<Id, usize>,
}

impl Mutator {
    fn new(seed: u64, options: HeapOptions) -> Self {
        let mut world = World::new(options);
        world.scans_stack = seed.is_multiple_of(2);
        Self {
            carded: world.heap.declare_kind(Layout::LEAF.pointer(NEXT).values_from(FIRST).with_cards()),
            roots: RootedVec::from_vec(&world.heap, vec![None; ROOTS]),
            world,
            random: SmallRng::seed_from_u64(seed),
            model_roots: vec![None; ROOTS],
            model_edges: Vec::new(),
            pinned: HashMap::new(),
        }
    }

    fn allocate(&mut self) -> Cell {
        let id = self.model_edges.len() as Id;
        self.model_edges.push(BTreeMap::new());
        let words = match self.random.random_range(0..200) {
            0 => self.random.random_range(MAX_SMALL_WORDS - 2..3 * MAX_SMALL_WORDS),
            1 => self.random.random_range(200..=MAX_SMALL_WORDS),
            2..10 => self.random.random_range(12..200),
            _ => self.random.random_range(2..12),
        };
        let node = match self.random.random_range(0..20) {
            0 => self.world.heap.allocate_fixed(Payload(vec![None.into(); 4])).cell(),
            1 => self.world.heap.allocate_fixed_cell(self.carded, 0, words).unwrap(),
            2..12 => self.world.try_allocate(self.carded, 0, words).unwrap(),
            _ => self.world.node(0, words - 2),
        };
        node.set_tag(id);
        node
    }

    /// The end of a short walk from a root.
    fn pick(&mut self) -> Option<Cell> {
        let mut node = self.roots.get(self.random.random_range(0..ROOTS))?;
        while self.random.random_ratio(5, 6) {
            let edges = &self.model_edges[node.tag() as usize];
            let Some(&index) = edges.keys().nth(self.random.random_range(0..edges.len().max(1))) else {
                break;
            };
            node = edge(node, index).unwrap();
        }
        Some(node)
    }

    fn link(&mut self, holder: Option<Cell>, target: Option<Cell>) {
        let Some(holder) = holder else { return };
        let index = self.random.random_range(0..edge_count(holder));
        set_edge(&self.world.heap, holder, index, target);
        let edges = &mut self.model_edges[holder.tag() as usize];
        match target {
            Some(target) => edges.insert(index, target.tag()),
            None => edges.remove(&index),
        };
    }

    fn step(&mut self) {
        let node = Some(self.allocate());
        let (one, other) = (self.pick(), self.pick());
        self.link(node, one);
        match self.random.random_range(0..1000) {
            0..600 => self.link(other, node),
            600..700 => self.link(one, other),
            700..750 => self.link(one, None),
            750..800 => {
                let root = self.random.random_range(0..ROOTS);
                self.roots.set(root, node);
                self.model_roots[root] = node.map(Cell::tag);
            }
            800..810 => {
                if let Some(cell) = one {
                    self.world.heap.pin(cell);
                    self.pinned.insert(cell.tag(), cell.start());
                }
            }
            810..813 => _ = self.world.collect(Minor),
            _ => {}
        }
    }

    /// Compares all that is reachable with the model, and returns it.
    fn check(&self) -> HashMap<Id, Cell> {
        let mut seen = HashMap::new();
        let mut pending: Vec<_> = self.roots.iter().zip(self.model_roots.iter().copied()).collect();
        while let Some((node, id)) = pending.pop() {
            assert_eq!(node.map(Cell::tag), id);
            let (Some(node), Some(id)) = (node, id) else { continue };
            if let Some(earlier) = seen.insert(id, node) {
                assert_eq!(earlier, node, "a cell was copied twice");
                continue;
            }
            assert!(self.pinned.get(&id).is_none_or(|&start| start == node.start()), "a pinned cell moved");
            let edges = &self.model_edges[id as usize];
            pending
                .extend((0..edge_count(node)).map(|index| (edge(node, index), edges.get(&index).copied())));
        }
        seen
    }
}

fn run(steps: usize, options: HeapOptions) {
    for seed in 0..4 {
        let mut mutator = Mutator::new(seed, options);
        for _ in 0..10 {
            (0..steps / 10).for_each(|_| mutator.step());
            mutator.check();
            mutator.world.scans_stack ^= true;
            mutator.world.collect(Major);
        }
        // Exactly the reachable cells are left.
        mutator.world.scans_stack = false;
        mutator.world.collect(Major);
        let (reachable, heap) = (mutator.check(), &mutator.world.heap);
        let small = heap.old.blocks().iter().flat_map(|block| heap.memory.marked_cells(block.range()));
        assert_eq!(small.chain(heap.large.cells()).chain(heap.fixed.cells()).count(), reachable.len());
        assert!(reachable.len() > 200 && mutator.world.count(Minor) > 20);
    }
}

#[test]
fn the_heap_agrees_with_its_model() {
    run(60_000, HeapOptions { verify: true, ..HeapOptions::default() });
}

#[test]
fn the_heap_agrees_with_its_model_under_stress() {
    run(20_000, HeapOptions { stress: true, ..HeapOptions::default() });
}

#[test]
fn the_heap_agrees_with_its_model_and_the_verifier_under_stress() {
    run(10_000, HeapOptions { stress: true, verify: true, limit: None });
}
