//! Conservative roots.

use std::hint::black_box;

use super::*;

#[test]
fn a_word_pins_the_one_cell_that_it_points_into() {
    let mut world = World::new(HeapOptions { verify: true, ..HeapOptions::default() });
    let [before, pinned, after] = [1, 2, 3].map(|tag| world.rooted_node(tag, 2));
    let [old_before, cell, old_after] = [&before, &pinned, &after].map(Root::get);
    drop(pinned);
    let past_every_cell = world.allocator.cursor as usize;

    let collection = world.collect_with_stack(Minor, &[cell.start() + 31, cell.start(), past_every_cell]);
    assert_eq!((collection.pinned, collection.bytes_promoted), (1, cell.bytes()));
    assert!(cell.tag() == 2 && !cell.is_young());
    assert!(before.get() != old_before && after.get() != old_after);

    // What the neighbours left behind is not allocated, so words that point there keep nothing.
    drop((before, after));
    let collection =
        world.collect_with_stack(Major, &[old_before.start(), cell.start() + 9, old_after.start()]);
    assert_eq!((collection.pinned, collection.bytes_after), (1, cell.bytes()));
    assert_eq!(world.collect(Major).bytes_after, 0);
    assert_eq!(world.collect_with_stack(Major, &[cell.start()]).pinned, 0);
}

#[test]
fn a_word_just_short_of_a_cell_pins_it() {
    for shortfall in [1, 4, WORD] {
        let mut world = World::verified();
        let [_, cell] = [1, 2].map(|tag| world.node(tag, 2));
        world.collect_with_stack(Major, &crate::collect::possible_targets(cell.start() - shortfall));
        assert_eq!(world.collect_with_stack(Major, &[cell.start()]).pinned, 1);
        assert_eq!(cell.tag(), 2);
    }
}

#[test]
fn interior_words_keep_large_and_fixed_cells() {
    let mut world = World::verified();
    let large = world.node(1, 50_000);
    let small_fixed = world.heap.allocate_fixed_cell(world.node, 2, 5).unwrap();
    let large_fixed = world.heap.allocate_fixed_cell(world.node, 3, 50_000).unwrap();
    let cells = [large, small_fixed, large_fixed];
    let last_bytes = cells.map(|cell| cell.start() + cell.bytes() - 1);
    assert_eq!(world.collect_with_stack(Minor, &last_bytes).pinned, 1);
    assert_eq!(world.collect_with_stack(Major, &last_bytes).pinned, 3);
    assert_eq!(cells.map(Cell::tag), [1, 2, 3]);
    assert_eq!(world.collect_with_stack(Major, &last_bytes.map(|byte| byte + 1)).bytes_after, 0);
}

/// Each call keeps its subtrees only in locals, one boxed and one raw.
fn tree(world: &mut World, depth: u32) -> Cell {
    if depth == 0 {
        return world.node(0, 1);
    }
    let left = black_box(boxed(tree(world, depth - 1)));
    let right = tree(world, depth - 1);
    let node = world.node(depth, 1);
    node.init_value(FIRST, left);
    node.init_pointer(NEXT, Some(right));
    node
}

fn check_tree(node: Cell, depth: u32) {
    assert_eq!(node.tag(), depth);
    if depth > 0 {
        check_tree(child(node, 0), depth - 1);
        check_tree(node.pointer(NEXT).unwrap(), depth - 1);
    }
}

#[test]
fn locals_survive_a_million_allocations_under_stress() {
    let mut world = World::new(HeapOptions { stress: true, ..HeapOptions::default() });
    world.scans_stack = true;
    let lasting = tree(&mut world, 10);
    for _ in 0..500 {
        check_tree(tree(&mut world, 10), 10);
    }
    check_tree(lasting, 10);
    assert!(world.count(Minor) > 50_000 && world.count(Major) > 200);
}

#[test]
fn the_stack_bounds_are_those_of_the_calling_thread() {
    let check = || {
        let local = 0u8;
        assert!(stack_bounds().contains(&black_box(&raw const local).addr()));
        stack_bounds().len()
    };
    let size = std::thread::Builder::new().stack_size(3 * MB).spawn(check).unwrap().join().unwrap();
    assert!((3 * MB..4 * MB).contains(&size));
}
