//! Values that live only as long as their keys.

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::*;

struct Pairs(Root<Cell>);

fn offset_of(index: usize) -> usize {
    WORD + index * EPHEMERON_WORDS * WORD
}

impl Pairs {
    fn new(world: &mut World, count: usize) -> Self {
        let kind = world.heap.declare_kind(Layout::LEAF.ephemerons_from(WORD));
        let cell = world.try_allocate(kind, 0, offset_of(count) / WORD).unwrap();
        Self(Root::new(&world.heap, cell))
    }

    fn set(&self, world: &World, index: usize, key: Cell, value: Cell) {
        let cell = self.0.get();
        cell.set_tag(cell.tag() + u32::from(self.get(index).is_none()));
        cell.set_value(&world.heap, offset_of(index), boxed(key));
        cell.set_value(&world.heap, offset_of(index) + WORD, boxed(value));
    }

    /// The tags of the key and the value.
    fn get(&self, index: usize) -> Option<(u32, u32)> {
        let tag = |offset| Cell::from_value(self.0.get().value(offset)).map(Cell::tag);
        let (key, value) = (tag(offset_of(index)), tag(offset_of(index) + WORD));
        assert_eq!(key.is_some(), value.is_some());
        key.zip(value)
    }

    fn count(&self) -> usize {
        self.0.get().tag() as usize
    }
}

#[test]
fn a_value_that_refers_to_its_key_does_not_keep_it_alive() {
    for kind in [Minor, Major] {
        let mut world = World::verified();
        let pairs = Pairs::new(&mut world, 2);
        let keys = [0, 1].map(|index| {
            let (key, value) = (world.rooted_node(index, 0), world.node(10 + index, 0));
            value.init_pointer(NEXT, Some(key.get()));
            pairs.set(&world, index as usize, key.get(), value);
            key
        });
        if kind == Major {
            world.collect(Major);
        }
        let [_kept, dropped] = keys;
        drop(dropped);
        world.collect(kind);
        assert_eq!((pairs.get(0), pairs.get(1), pairs.count()), (Some((0, 10)), None, 1));
    }
}

#[test]
fn a_dead_holder_keeps_no_value_of_a_live_key() {
    let mut world = World::verified();
    let (dead, witness) = (Pairs::new(&mut world, 1), Pairs::new(&mut world, 1));
    let (key, value) = (world.rooted_node(0, 0), world.node(1, 0));
    dead.set(&world, 0, key.get(), value);
    witness.set(&world, 0, value, value);
    world.collect(Major);
    assert_eq!(witness.get(0), Some((1, 1)));
    drop(dead);
    world.collect(Major);
    assert_eq!(witness.get(0), None);
}

/// Passing over the pairs until nothing changes would take minutes here.
#[test]
fn a_long_chain_in_any_order_lives_and_dies_with_its_first_key() {
    const LENGTH: usize = 200_000;
    let mut world = World::new(HeapOptions::default());
    let pairs = Pairs::new(&mut world, LENGTH);
    let mut places: Vec<_> = (0..LENGTH).collect();
    places.shuffle(&mut SmallRng::seed_from_u64(1));
    let first = world.rooted_node(0, 0);
    let last = Root::new(&world.heap, first.get());
    for (tag, &place) in (1..).zip(&places) {
        let value = world.node(tag, 0);
        pairs.set(&world, place, last.get(), value);
        last.set(value);
    }
    drop(last);
    for kind in [Minor, Major] {
        world.collect(kind);
        assert!((0..).zip(&places).all(|(tag, &place)| pairs.get(place) == Some((tag, tag + 1))));
    }
    drop(first);
    world.collect(Major);
    assert_eq!(pairs.count(), 0);
}

#[test]
fn a_minor_collection_reads_only_the_pairs_near_a_store() {
    const COUNT: usize = 10_000;
    let mut world = World::new(HeapOptions::default());
    let pairs = Pairs::new(&mut world, COUNT);
    world.collect(Major);
    let (near, far) = (world.node(1, 0), world.node(2, 0));
    pairs.set(&world, 0, near, near);
    // With no barrier, this key is cleared only if the collector reads more than it must.
    pairs.0.get().set_word(offset_of(COUNT - 1), boxed(far).bits());
    world.collect(Minor);
    assert_eq!(pairs.get(0), None);
    assert_eq!(pairs.0.get().value(offset_of(COUNT - 1)), boxed(far));
}

/// Every node is rooted while pairs are made, and then some are let go.
#[test]
fn random_pairs_agree_with_a_model() {
    const NODES: usize = 60;
    for seed in 0..40 {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut world = World::new(HeapOptions { verify: true, stress: seed % 2 == 0, limit: None });
        let size = if seed % 4 < 2 { 50 } else { 1000 };
        let tables = [(); 2].map(|()| Pairs::new(&mut world, size));
        let mut model = std::collections::BTreeMap::new();
        let mut roots = Vec::new();
        for tag in 0..NODES {
            roots.push(world.rooted_node(tag as u32, 0));
            let place = (random.random_range(0..2), random.random_range(0..size));
            let other = random.random_range(0..=tag);
            let (key, value) = if random.random() { (tag, other) } else { (other, tag) };
            tables[place.0].set(&world, place.1, roots[key].get(), roots[value].get());
            model.insert(place, (key as u32, value as u32));
            if random.random_ratio(1, 20) {
                world.collect(Minor);
            }
        }
        roots.retain(|_| random.random_ratio(1, 5));
        let mut live: Vec<_> = roots.iter().map(|root| root.get().tag()).collect();
        while let Some(pair) = model.values().find(|pair| live.contains(&pair.0) && !live.contains(&pair.1)) {
            live.push(pair.1);
        }
        for kind in [Minor, Minor, Major, Major] {
            world.collect(kind);
            for (&(table, index), &pair) in &model {
                if live.contains(&pair.0) {
                    assert_eq!(tables[table].get(index), Some(pair), "seed {seed}");
                } else if kind == Major {
                    assert_eq!(tables[table].get(index), None, "seed {seed}");
                }
            }
        }
        let alive = model.values().filter(|pair| live.contains(&pair.0)).count();
        assert_eq!(tables[0].count() + tables[1].count(), alive);
    }
}
