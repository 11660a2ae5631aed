//! Fixed cells, weak references and rooted containers.

use std::cell::{self, RefCell};
use std::rc::Rc;

use super::*;

type Log = Rc<RefCell<Vec<&'static str>>>;

#[derive(Default)]
struct Holder {
    strong: cell::Cell<Option<Cell>>,
    weak: cell::Cell<Option<Cell>>,
    external: usize,
    log: Log,
}

impl Trace for Holder {
    fn trace(&self, tracer: &mut Tracer) {
        self.strong.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        if self.weak.get().is_some() && !survivors.is_live(self.weak.get()) {
            self.log.borrow_mut().push("cleared");
        }
        self.weak.set(survivors.updated(self.weak.get()).flatten());
    }

    fn external_bytes(&self) -> usize {
        self.external
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        self.log.borrow_mut().push("dropped");
    }
}

fn holder(world: &mut World, log: &Log, external: usize) -> Fixed<Holder> {
    world.heap.allocate_fixed(Holder { strong: None.into(), weak: None.into(), external, log: log.clone() })
}

#[test]
fn a_payload_is_traced_while_alive_and_dropped_once() {
    let (mut world, log) = (World::verified(), Log::default());
    let kept = holder(&mut world, &log, 0);
    let _root = Root::new(&world.heap, kept);
    holder(&mut world, &log, 0);
    kept.strong.set(Some(world.node(9, 0)));
    for kind in [Minor, Minor, Major, Major] {
        world.collect(kind);
        assert_eq!(kept.strong.get().unwrap().tag(), 9);
    }
    assert_eq!(*log.borrow(), ["dropped"]);
    assert_eq!(world.heap.fixed_cells::<Holder>().collect::<Vec<_>>(), [kept]);
    assert_eq!(Fixed::<cell::Cell<Value>>::downcast(kept.cell()), None);
    assert_eq!(Fixed::<Holder>::downcast(kept.strong.get().unwrap()), None);
    drop(world);
    assert_eq!(*log.borrow(), ["dropped", "dropped"]);
}

#[test]
fn a_tag_keeps_the_cell_that_it_names() {
    let (mut world, log) = (World::verified(), Log::default());
    let shape = holder(&mut world, &log, 0);
    let object = world.try_allocate(CellKind::OBJECT, shape.short_name().0, 3).unwrap();
    let root = Root::new(&world.heap, object);
    world.collect(Major);
    assert!(log.borrow().is_empty());
    // SAFETY: the object keeps its shape.
    assert_eq!(unsafe { root.get().sibling(ShortName(root.get().tag())) }, shape.cell());
    drop(root);
    world.collect(Major);
    assert_eq!(*log.borrow(), ["dropped"]);
}

#[test]
fn a_weak_reference_follows_its_target_until_that_dies() {
    for (collections, last) in [(0, Minor), (1, Minor), (2, Major), (4, Major)] {
        let mut world = World::new(HeapOptions { stress: collections > 2, verify: true, limit: None });
        let watcher = holder(&mut world, &Log::default(), 0);
        let _root = Root::new(&world.heap, watcher);
        let target = world.rooted_node(1, 0);
        watcher.weak.set(Some(target.get()));
        world.heap.write_barrier(watcher.cell());
        for kind in [Minor, Minor, Major, Major].into_iter().take(collections) {
            world.collect(kind);
            assert_eq!(watcher.weak.get(), Some(target.get()));
        }
        drop(target);
        world.collect(last);
        assert_eq!(watcher.weak.get(), None);
    }
}

#[test]
fn weak_references_are_cleared_before_any_destructor_runs() {
    let (mut world, log) = (World::verified(), Log::default());
    let (target, watcher) = (holder(&mut world, &log, 0), holder(&mut world, &log, 0));
    watcher.weak.set(Some(target.cell()));
    let _root = Root::new(&world.heap, watcher);
    world.collect(Major);
    assert_eq!(*log.borrow(), ["cleared", "dropped"]);
}

#[test]
fn external_bytes_bring_on_a_major_collection_and_count_towards_the_limit() {
    let mut world = World::new(HeapOptions { limit: Some(30 * MB), ..HeapOptions::default() });
    let kept = holder(&mut world, &Log::default(), 40 * MB);
    let root = Root::new(&world.heap, kept);
    assert_eq!(world.heap.due(), Some(Major));
    assert!(world.collect(Major).bytes_after > 40 * MB && world.heap.is_over_limit());
    assert_eq!(world.heap.due(), None);
    drop(root);
    assert!(world.collect(Major).bytes_after == 0 && !world.heap.is_over_limit());
}

#[test]
fn fixed_cells_of_every_size_are_apart_and_their_memory_is_reused() {
    let mut world = World::verified();
    let fill = |world: &mut World| {
        let sizes = (2..80).chain(MAX_SMALL_WORDS - 2..MAX_SMALL_WORDS + 2).flat_map(|words| [words; 3]);
        let cells: Vec<_> =
            sizes.map(|words| world.heap.allocate_fixed_cell(CellKind::SLOTS, 0, words).unwrap()).collect();
        cells.iter().for_each(|cell| cell.fill_values(&world.heap, WORD, cell.words() - 1, Value::TRUE));
        assert_eq!(world.verify(), Ok(()));
        cells.iter().map(|cell| cell.start()).max()
    };
    let highest = fill(&mut world);
    assert_eq!(world.collect(Major).bytes_after, 0);
    assert_eq!(fill(&mut world), highest);
}

#[test]
fn a_rooted_vector_keeps_its_items_until_its_last_clone_goes() {
    let mut world = World::verified();
    let items = RootedVec::new(&world.heap);
    for tag in 0..100 {
        items.push(boxed(world.node(tag, 0)));
    }
    let clone = items.clone();
    drop(items);
    world.collect(Major);
    assert!(clone.iter().map(|item| Cell::from_value(item).unwrap().tag()).eq(0..100));
    drop(clone);
    assert_eq!(world.collect(Major).bytes_after, 0);
}
