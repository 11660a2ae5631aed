//! Ageing, promotion, barriers and cards.

use patas_layout::cell::{BarrierFlags, CARD_SHIFT, FLAGS_OFFSET, header};

use super::*;
use crate::memory::POISON;

#[test]
fn a_cell_is_promoted_at_its_second_minor_collection() {
    let mut world = World::verified();
    let root = world.rooted_node(7, 1);
    world.node(8, 10);
    let born = root.get();

    let first = world.collect(Minor);
    assert!(root.get() != born && root.get().is_young());
    assert_eq!((first.bytes_before, first.bytes_after, first.bytes_promoted), (15 * WORD, 3 * WORD, 0));
    assert_eq!(world.collect(Minor).bytes_promoted, 3 * WORD);
    assert!(!root.get().is_young() && root.get().tag() == 7);

    drop(root);
    assert_eq!(world.collect(Minor).bytes_after, 3 * WORD);
    assert_eq!(world.collect(Major).bytes_after, 0);
}

#[test]
fn a_root_that_is_shown_twice_is_moved_once() {
    struct Twice(Cell, Cell);
    impl Roots for Twice {
        fn trace(&mut self, tracer: &mut Tracer) {
            tracer.visit(&mut self.0);
            tracer.visit(&mut self.0);
            tracer.visit(&mut self.1);
        }
    }
    let mut world = World::verified();
    let node = world.node(1, 0);
    let mut roots = Twice(node, node);
    world.heap.collect_given(&mut world.allocator, Minor, &mut roots, NativeStack::default());
    assert!(roots.0 == roots.1 && roots.0 != node);
}

#[test]
fn an_old_cell_stays_remembered_while_its_target_is_young() {
    let mut world = World::verified();
    let holder = world.rooted_node(1, 1);
    world.collect(Major);
    let target = world.node(2, 0);
    holder.get().set_value(&world.heap, FIRST, boxed(target));
    for remembered in [1, 0] {
        world.collect(Minor);
        assert_eq!(child(holder.get(), 0).tag(), 2);
        assert_eq!(world.heap.remembered.borrow().len(), remembered);
    }
}

#[test]
fn the_verifier_finds_missing_barriers_and_dangling_references() {
    let mut world = World::verified();
    let root = world.rooted_node(1, 1);
    let dead = world.node(2, 0);
    world.collect(Major);
    let (holder, target) = (root.get(), world.node(3, 4));

    holder.set_word(FIRST, boxed(target).bits());
    assert_eq!(world.verify(), Err(HeapFault::MissingBarrier { holder, target }));
    world.heap.write_barrier(holder);
    assert_eq!(world.verify(), Ok(()));

    let target = Cell::at(dead.start());
    holder.set_value(&world.heap, FIRST, boxed(target));
    assert_eq!(world.verify(), Err(HeapFault::Dangling { holder, target }));
    root.set(target);
    assert_eq!(world.verify(), Err(HeapFault::DanglingRoot(target)));
}

#[test]
fn the_barrier_of_generated_code_keeps_an_element_of_a_large_cell() {
    let mut world = World::verified();
    let array = world.elements(ElementsForm::INT32, 100_000).unwrap();
    let _root = Root::new(&world.heap, array);
    world.collect(Minor);
    let flags = BarrierFlags::from_bits_truncate((array.load(0) >> (8 * FLAGS_OFFSET)) as u8);
    assert_eq!(flags, BarrierFlags::all());

    let (target, offset) = (world.node(5, 0), FIRST + 70_000 * WORD);
    array.set_kind(ElementsForm::TAGGED.kind());
    array.set_word(offset, boxed(target).bits());
    world.heap.remember(array);
    assert_eq!(world.verify(), Err(HeapFault::MissingBarrier { holder: array, target }));
    let card = world.allocator.card_bias.wrapping_add((array.address() + offset as u64) >> CARD_SHIFT);
    // SAFETY: the allocator's bias makes this the word's card.
    unsafe { std::ptr::with_exposed_provenance_mut::<u8>(card as usize).write(1) };

    for dirty in [1, 0] {
        world.collect(Minor);
        assert_eq!(child(array, 70_000).tag(), 5);
        let cards = world.heap.memory.cards.span(array.start()..array.start() + array.bytes());
        assert_eq!(cards.iter().filter(|card| card.get() != 0).count(), dirty);
    }
}

#[test]
fn a_store_of_many_values_marks_every_card_that_it_touches() {
    const COUNT: usize = 10_000;
    let mut world = World::verified();
    let array = world.elements(ElementsForm::TAGGED, 2 * COUNT).unwrap();
    let _root = Root::new(&world.heap, array);
    world.collect(Minor);

    let young = world.node(5, 0);
    array.fill_values(&world.heap, FIRST, COUNT, boxed(young));
    world.verify().unwrap();
    array.copy_values(&world.heap, FIRST + COUNT * WORD, array, FIRST, COUNT);
    world.verify().unwrap();
    world.collect(Minor);
    assert!((0..2 * COUNT).all(|index| child(array, index).tag() == 5));
}

#[test]
fn a_large_cell_that_dies_young_goes_in_a_minor_collection_and_its_memory_is_zeroed_for_the_next() {
    let mut world = World::verified();
    let first = world.node(1, 10_000);
    first.fill_values(&world.heap, FIRST, 10_000, Value::TRUE);
    assert_eq!(world.collect(Minor).bytes_after, 0);
    let second = world.node(2, 10_000);
    assert_eq!(second, first);
    assert!(second.values(world.heap.no_gc(), FIRST, 10_000).iter().all(|slot| slot.get().bits() == 0));
}

#[test]
fn a_pinned_cell_never_moves_but_dies() {
    let mut world = World::new(HeapOptions { stress: true, verify: true, limit: None });
    let (pinned, free) = (world.rooted_node(1, 0), world.rooted_node(2, 0));
    let address = pinned.get();
    world.heap.pin(address);
    for kind in [Minor, Major, Major] {
        let before = free.get();
        world.collect(kind);
        assert_eq!(pinned.get(), address);
        assert_eq!((before.load(0), free.get().tag()), (POISON, 2));
    }
    drop(pinned);
    world.collect(Major);
    assert_eq!(address.load(0), POISON);
}

#[test]
fn stress_reaches_cells_that_are_allocated_inline() {
    let mut world = World::new(HeapOptions { stress: true, ..HeapOptions::default() });
    let head = Root::new(&world.heap, None);
    let mut inline = 0;
    for tag in 0..1000 {
        let mut address = world.allocator.cursor;
        if address + 16 <= world.allocator.limit {
            world.allocator.cursor += 16;
            inline += 1;
        } else {
            address = loop {
                // SAFETY: the cell is written below.
                match unsafe { world.heap.reserve(&mut world.allocator, 16) } {
                    Ok(address) => break address,
                    Err(CollectFirst(kind)) => _ = world.collect(kind),
                }
            };
        }
        let cell = Cell::at(address as usize);
        cell.store(0, header(tag, world.node, 2));
        cell.init_pointer(NEXT, head.get());
        head.set(Some(cell));
    }
    assert!(nodes(&head).map(Cell::tag).eq((0..1000).rev()));
    assert!(inline > 100 && world.count(Minor) > 100 && world.count(Major) > 3);
}

#[test]
fn a_list_of_ten_million_nodes_survives() {
    let mut world = World::new(HeapOptions::default());
    let head = world.list(10_000_000, 0);
    assert_eq!(world.collect(Major).bytes_after, 10_000_000 * 2 * WORD);
    assert!(nodes(&head).map(Cell::tag).eq((0..10_000_000).rev()));
}

#[test]
fn once_nearly_all_survives_cells_become_old_where_they_are() {
    let mut world = World::new(HeapOptions::default());
    let _ballast = world.list(1_100_000, 6);
    world.collect(Major);
    assert!(world.heap.policy.expects_all_to_survive());

    // A large young array, a cell that only it refers to, and garbage.
    let array = world.elements(ElementsForm::TAGGED, 2 * MAX_SMALL_WORDS).unwrap();
    let array = Root::new(&world.heap, array);
    let kept = world.node(1, 0);
    array.get().set_value(&world.heap, FIRST, boxed(kept));
    let garbage = world.node(2, 0);
    world.collect(Minor);
    assert!(child(array.get(), 0) == kept && !kept.is_young() && !garbage.is_young());

    // They have barriers and cards like any other old cells.
    let young = world.node(3, 0);
    array.get().set_value(&world.heap, FIRST + MAX_SMALL_WORDS * WORD, boxed(young));
    world.verify().unwrap();
    let collection = world.collect(Major);
    assert_eq!(collection.bytes_before - collection.bytes_after, 2 * WORD);
    assert_eq!([0, MAX_SMALL_WORDS].map(|index| child(array.get(), index).tag()), [1, 3]);
    world.verify().unwrap();
}
