use patas_vm::{HeapOptions, Key, Lookup, Object, RootedVec, Value};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

fn search(receiver: Object, key: Key) -> Lookup {
    match receiver.chain().find_map(|object| Some((object, object.lookup(key)?))) {
        Some((holder, property)) if holder == receiver => Lookup::Own(property),
        Some((holder, property)) => Lookup::Inherited(holder, property),
        None => Lookup::Absent,
    }
}

#[test]
fn the_cache_never_disagrees_with_a_search() {
    in_both_modes(|vm| {
        let mut random = SmallRng::seed_from_u64(5);
        let objects = RootedVec::<Object>::new(&vm.heap);
        (0..8).for_each(|_| objects.push(object(vm)));
        let mut hits = [0; 3];
        for step in 0..30_000 {
            let index = random.random_range(1..objects.len());
            let name = ["alpha", "beta", "gamma", "delta"][random.random_range(0..4)];
            let key = vm.key(name);
            let receiver = objects.get(index);
            match random.random_range(0..200) {
                0..=3 => _ = put(vm, receiver, name, step),
                4..=6 => _ = receiver.remove(vm, key),
                7 => _ = receiver.reconfigure(vm, key, LOCKED),
                8..=10 => {
                    let prototype = objects.get(random.random_range(0..index));
                    if prototype.chain().all(|object| object != receiver) {
                        receiver.set_prototype(vm, prototype.value());
                    }
                }
                11 | 12 => objects.set(index, heir_of(vm, objects.get(index - 1))),
                13 => collect_young(vm),
                14 if step % 4 == 0 => collect_all(vm),
                _ => {
                    let cached = vm.cached_lookup(receiver, key).inspect(|lookup| match lookup {
                        Lookup::Own(_) => hits[0] += 1,
                        Lookup::Inherited(..) => hits[1] += 1,
                        Lookup::Absent => hits[2] += 1,
                    });
                    let lookup = cached.or_else(|| vm.cache_lookup(receiver, key, |_| true));
                    assert_eq!(lookup, Some(search(receiver, key)));
                }
            }
        }
        assert!(hits.iter().all(|&count| count > 100), "{hits:?}");
    });
}

#[test]
fn an_entry_serves_a_whole_shape_and_outlives_unrelated_changes() {
    let vm = &mut new_vm(HeapOptions::default());
    let (prototype, bystander) = (object(vm), object(vm));
    let method = put(vm, prototype, "method", 1);
    let (first, second) = (heir_of(vm, prototype), heir_of(vm, prototype));
    bystander.make_watched(vm);
    vm.cache_lookup(first, method.key, |_| true);

    put(vm, bystander, "method", 2);
    prototype.set(vm, method, Value::int32(3));
    collect_young(vm);
    assert_eq!(vm.cached_lookup(second, method.key), Some(Lookup::Inherited(prototype, method)));
}
