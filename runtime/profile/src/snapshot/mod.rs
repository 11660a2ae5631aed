//! The whole heap as a graph, in V8's `.heapsnapshot` format.
//!
//! ```text
//! (root) ─┬─▶ (GC roots) ─┬─▶ (realms) ─▶ ...        a node for each label that roots have
//!         │               └─▶ (native stack) ─▶ ...  what nothing else accounts for
//!         └─▶ each global object                     where DevTools starts its retainer paths
//! ```

mod cells;
mod graph;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::rc::Rc;

use indexmap::IndexMap;
use patas_heap::{AddressMap, Cell, CollectionKind, Survivors};
use patas_vm::{Observer, Vm};

use self::cells::Cells;
pub(crate) use self::cells::sort_of;
use self::graph::{EdgeType, Graph, NodeIndex, NodeType};
use crate::weak::WeakCells;

/// Gives a cell the same id in every snapshot, which is how DevTools compares two.
#[derive(Default)]
struct Ids(RefCell<(WeakCells<u32>, u32)>);

impl Observer for Ids {
    fn before_collection(&self, vm: &Vm, _: CollectionKind) {
        self.0.borrow_mut().0.before_collection(&vm.heap);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.0.borrow_mut().0.sweep(survivors, |_, _| {});
    }
}

impl Ids {
    /// Those of the nodes that are no cells are below this. V8 gives its cells odd ones.
    const FIRST: u32 = 1001;

    fn assign(&self, vm: &Vm, cells: &[Cell]) -> Vec<u32> {
        let (given, count) = &mut *self.0.borrow_mut();
        let known: AddressMap<Cell, u32> = given.iter().collect();
        let mut fresh = |cell| {
            let id = Self::FIRST + 2 * std::mem::replace(count, *count + 1);
            given.push(&vm.heap, cell, id);
            id
        };
        cells.iter().map(|&cell| known.get(&cell).copied().unwrap_or_else(|| fresh(cell))).collect()
    }
}

/// Collects all garbage, and writes what is left as a `.heapsnapshot`. A native function may call it.
///
/// From then on the runtime keeps an id for each cell that was in it, which costs 16 bytes while the cell lives.
pub fn write_heap_snapshot(vm: &mut Vm, output: impl Write) -> io::Result<()> {
    patas_heap::wipe_dead_stack();
    write_on_clean_stack(vm, output)
}

#[inline(never)]
fn write_on_clean_stack(vm: &mut Vm, output: impl Write) -> io::Result<()> {
    let ids = vm.observer::<Ids>().unwrap_or_else(|| {
        let ids = Rc::<Ids>::default();
        vm.observe(ids.clone());
        ids
    });
    let mut roots = IndexMap::<_, Vec<Cell>>::new();
    vm.collect_and_list_roots(|label, cell| roots.entry(label).or_default().push(cell));

    // Nothing collects from here on. The nodes are the root, the GC roots, their groups, the cells and the stack.
    const GC_ROOTS: NodeIndex = NodeIndex(1);
    let groups = (2..).map(NodeIndex).take(roots.len());
    let cells = Cells::new(vm, NodeIndex(2 + roots.len() as u32));
    let (mut graph, native_stack) = (Graph::default(), cells.end());

    graph.add_node(NodeType::Synthetic, "", 1, 0);
    graph.add_indexed_edge(EdgeType::Element, 1, GC_ROOTS);
    cells.globals().for_each(|(name, global)| graph.add_edge(EdgeType::Shortcut, name, global));
    graph.add_node(NodeType::Synthetic, "(GC roots)", 3, 0);
    graph.add_elements(groups.chain([native_stack]));
    for ((label, targets), id) in roots.iter().zip((7..).step_by(2)) {
        graph.add_node(NodeType::Synthetic, &format!("({label})"), id, 0);
        graph.add_elements(targets.iter().map(|&cell| cells.node_of(cell)));
    }
    cells.add_to(&mut graph, &ids.assign(vm, cells.all()));
    let unexplained = graph.sources_of_the_unreachable();
    graph.add_node(NodeType::Synthetic, "(native stack)", 5, 0);
    graph.add_elements(unexplained);
    graph.write(output)
}

/// As [`write_heap_snapshot`], to a file. The error names it.
pub fn save_heap_snapshot(vm: &mut Vm, path: &Path) -> Result<(), String> {
    let mut save = || {
        let mut file = BufWriter::new(File::create(path)?);
        write_heap_snapshot(vm, &mut file)?;
        file.flush()
    };
    save().map_err(|why| format!("cannot write {}: {why}", path.display()))
}
