//! How much memory the heap takes.

use super::*;
use crate::memory::BLOCK;

/// All the memory of the moving region that may be resident.
fn resident(heap: &Heap) -> usize {
    (heap.nursery.blocks().count() + heap.old.blocks().len()) * BLOCK
        + heap.large.bytes
        + heap.pool.warm_bytes()
}

#[test]
fn short_lived_cells_take_little_memory_even_if_some_are_pinned_each_time() {
    let mut world = World::new(HeapOptions::default());
    world.scans_stack = true;
    let mut recent = [None; 64];
    for step in 0..8_000_000 {
        let node = world.node(0, 14);
        if step % 127 == 0 {
            recent[step % recent.len()] = Some(node);
            std::hint::black_box(&recent);
        }
    }
    assert!(world.count(Minor) > 500 && world.collections.iter().all(|collection| collection.pinned > 32));
    assert!(resident(&world.heap) < 16 * MB);
}

#[test]
fn the_nursery_grows_while_much_survives_and_surplus_is_given_back() {
    let mut world = World::new(HeapOptions::default());
    let list = world.list(1_000_000, 14);
    assert!(world.heap.policy.nursery >= 16 * MB && resident(&world.heap) > 120 * MB);
    drop(list);
    world.collect(Major);
    for _ in 0..400 {
        world.node(0, 0);
        world.collect(Minor);
    }
    assert!(world.heap.policy.nursery == MB && resident(&world.heap) < 16 * MB);
}

/// Keeps `kept` nodes of every `period`, all of them old.
fn thinned_list(world: &mut World, kept: u32, period: u32) -> Root<Option<Cell>> {
    let head = world.list(100_000, 6);
    world.collect(Major);
    let survivors: Vec<_> = nodes(&head).filter(|node| node.tag() % period < kept).collect();
    head.set(None);
    for &node in survivors.iter().rev() {
        node.set_pointer(&world.heap, NEXT, head.get());
        head.set(Some(node));
    }
    world.collect(Major);
    head
}

#[test]
fn promotion_fills_free_lines() {
    let mut world = World::verified();
    let _thinned = thinned_list(&mut world, 60, 100);
    let blocks = world.heap.old.blocks().len();
    let _more = world.list(20_000, 6);
    world.collect(Minor);
    world.collect(Minor);
    assert_eq!(world.heap.old.bytes, 80_000 * 8 * WORD);
    assert_eq!(world.heap.old.blocks().len(), blocks);
}

#[test]
fn sparse_blocks_are_evacuated() {
    let mut world = World::verified();
    let thinned = thinned_list(&mut world, 1, 4);
    let blocks = world.heap.old.blocks().len();
    world.collect(Major);
    assert!(world.heap.old.blocks().len() <= blocks / 4 + 2);
    assert!(nodes(&thinned).map(Cell::tag).eq((0..100_000).step_by(4).rev()));
}

#[test]
fn past_the_limit_a_large_cell_is_refused_and_a_small_one_raises_the_flag() {
    let mut world = World::new(HeapOptions { limit: Some(4 * MB), ..HeapOptions::default() });
    assert_eq!(world.try_allocate(CellKind::SLOTS, 0, usize::MAX), None);
    assert_eq!(world.heap.allocate_fixed_cell(CellKind::SLOTS, 0, usize::MAX), None);
    assert!(world.collections.is_empty());

    let first = world.rooted_node(0, 3 * MB / WORD);
    assert_eq!(world.elements(ElementsForm::INT32, 3 * MB / WORD), None);
    drop(first);
    assert!(world.elements(ElementsForm::INT32, 3 * MB / WORD).is_some());

    let _within = world.list(50_000, 6);
    assert!(!world.heap.is_over_limit());
    let _beyond = world.list(35_000, 6);
    assert!(world.heap.is_over_limit());
}

#[test]
fn a_collection_succeeds_when_there_is_no_block_left_to_copy_to() {
    let mut world = World::verified();
    let list = world.list(1000, 2);
    let head = list.get();
    world.heap.pool = crate::pool::Pool::new(0..0);
    for kind in [Minor, Major, Major] {
        world.collect(kind);
        assert!(list.get() == head && nodes(&list).map(Cell::tag).eq((0..1000).rev()));
    }
}
