use patas_vm::{Cursor, Entry, Object, RootedVec, Table, TableForm, Value, Vm, hash_bits};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

fn find(table: Table, key: i32) -> Option<Entry> {
    table.find(Value::int32(key), hash_bits(key as u64), |_| false)
}

fn append(vm: &mut Vm, table: Table, key: i32) -> Table {
    let value = text(vm, &key.to_string()).value();
    table.append(vm, Value::int32(key), hash_bits(key as u64), value).unwrap()
}

/// The model is a list that never closes its holes, and in which a cursor is an index.
#[test]
fn cursors_see_what_they_would_in_a_list_with_holes() {
    in_both_modes(|vm| {
        for (seed, form) in (0..6).zip([TableForm::Keys, TableForm::Pairs].into_iter().cycle()) {
            let mut random = SmallRng::seed_from_u64(seed);
            let (mut table, mut model) = (Table::new(vm, form), Vec::<Option<i32>>::new());
            let mut cursors = [(Cursor::default(), 0); 4];
            for step in 0..3000 {
                let (key, is_growing) = (random.random_range(0..8 << seed), step / 500 % 2 == 0);
                let place = model.iter().position(|&other| other == Some(key));
                assert_eq!(find(table, key).is_some(), place.is_some());
                match (random.random_range(0..400), place) {
                    (0, _) => {
                        table = table.clear(vm);
                        model.fill(None);
                    }
                    (1..4, _) => cursors[step % 4] = (Cursor::default(), 0),
                    (4..100, _) => {
                        let (cursor, index) = &mut cursors[random.random_range(0..4usize).min(step % 7)];
                        let expected = (*index..model.len()).find(|&next| model[next].is_some());
                        let found =
                            table.advance(cursor).map(|entry| number_in(table.value_of(entry)) as i32);
                        assert_eq!(found, expected.and_then(|next| model[next]), "seed {seed}, step {step}");
                        *index = expected.map_or(*index, |next| next + 1);
                    }
                    (_, None) if is_growing || step % 8 == 0 => {
                        table = append(vm, table, key);
                        model.push(Some(key));
                    }
                    (_, Some(place)) if !is_growing || step % 2 == 0 => {
                        table = table.remove(vm, find(table, key).unwrap()).unwrap();
                        model[place] = None;
                    }
                    _ => {}
                }
                assert_eq!(table.len() as usize, model.iter().flatten().count());
            }
        }
    });
}

#[test]
fn a_table_stays_small_under_churn_and_shrinks_when_emptied() {
    let vm = &mut new_vm(Default::default());
    let mut table = Table::new(vm, TableForm::Pairs);
    for key in 0..20_000 {
        table = append(vm, table, key);
        if let Some(entry) = find(table, key - 1000) {
            table = table.remove(vm, entry).unwrap();
        }
        assert!(table.capacity() <= 2048);
    }
    while let Some(entry) = table.advance(&mut Cursor::default()) {
        table = table.remove(vm, entry).unwrap();
    }
    assert!(table.is_empty() && table.capacity() <= 16);
}

#[inline(never)]
fn fill_weakly(vm: &mut Vm, kept: &RootedVec<Object>) -> Table {
    let mut table = Table::new(vm, TableForm::WeakPairs);
    for index in 0..1000 {
        let (key, value) = (object(vm), text(vm, &(index / 10).to_string()));
        let hash = key.identity_hash(vm);
        table = table.append(vm, key.value(), hash, value.value()).unwrap();
        if index % 10 == 0 {
            kept.push(key);
        }
    }
    table
}

#[test]
fn weak_pairs_go_with_their_keys() {
    in_both_modes(|vm| {
        let kept = RootedVec::new(&vm.heap);
        let table = fill_weakly(vm, &kept);
        collect_all(vm);
        // The native stack may still point to a few of the others.
        assert!((100..120).contains(&table.len()), "{} are left", table.len());
        assert_eq!(table.entries().count(), table.len() as usize);
        for (index, key) in kept.iter().enumerate() {
            let entry = table.find(key.value(), key.known_hash().unwrap(), |_| false).unwrap();
            assert_eq!(number_in(table.value_of(entry)), index as f64);
        }
    });
}

#[test]
fn an_identity_hash_outlasts_every_change_of_elements() {
    in_both_modes(|vm| {
        let (hashed, other) = (object(vm), object(vm));
        let (shape, hash) = (hashed.shape(), Some(hashed.identity_hash(vm)));
        assert_eq!(hashed.shape(), shape);
        let changes: [fn(&mut Vm, Object); 7] = [
            |vm, _| collect_all(vm),
            |vm, it| it.push_element(vm, Value::TRUE).unwrap(),
            |vm, it| it.set_length(vm, 10_000).unwrap(),
            |vm, it| _ = it.shift_element(vm),
            |vm, it| it.truncate_elements(vm, 0),
            |vm, it| it.set_element(vm, 1 << 30, Value::TRUE).unwrap(),
            |vm, it| it.make_sparse(vm).unwrap(),
        ];
        for change in changes {
            change(vm, hashed);
            change(vm, other);
            assert_eq!((hashed.known_hash(), other.known_hash()), (hash, None));
            assert_eq!(hashed.elements().len(), other.elements().len());
        }
    });
}
