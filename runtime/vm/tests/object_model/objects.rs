use patas_vm::{
    Attributes, Class, Closure, Environment, HeapOptions, Native, Object, Root, Shape, ShapeFlags, ShapeSpec,
    Slot, Value,
};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

#[test]
fn random_changes_agree_with_a_list() {
    in_both_modes(|vm| {
        let mut random = SmallRng::seed_from_u64(2);
        for round in 0..12 {
            let first = object(vm);
            let root = Root::new(&vm.heap, first);
            let mut model: Vec<(String, Attributes, i32)> = Vec::new();
            for step in 0..round * 30 {
                let name = format!("p{}", random.random_range(0..round * 25));
                let (key, position) = (vm.key(&name), model.iter().position(|entry| entry.0 == name));
                // Even rounds only add and overwrite, and so stay shared until they are too large.
                match random.random_range(0..if round % 2 == 0 { 8 } else { 14 }) {
                    0 => root.get().set_flags(vm, ShapeFlags(step as u16 % 2)),
                    8..=12 => {
                        assert_eq!(root.get().remove(vm, key), position.map(|at| model.remove(at)).is_some())
                    }
                    choice => {
                        let attributes = if choice == 13 { LOCKED } else { Attributes::PLAIN };
                        let value = text(vm, &step.to_string()).value();
                        root.get().define(vm, key, attributes, value).unwrap();
                        match position {
                            Some(at) => model[at] = (name, attributes, step),
                            None => model.push((name, attributes, step)),
                        }
                    }
                }
            }
            collect_all(vm);
            let object = root.get();
            let describe = |key| {
                let property = object.lookup(key).unwrap();
                (key.to_string(), property.attributes, number_in(object.get(property.slot)) as i32)
            };
            assert_eq!(object.keys(vm).iter().map(describe).collect::<Vec<_>>(), model);
        }
    });
}

#[test]
fn the_same_history_gives_the_same_shape() {
    in_both_modes(|vm| {
        let prototype = object(vm);
        let [first, second, branch] = [["x", "y", "z"], ["x", "y", "z"], ["x", "z", "w"]].map(|names| {
            let object = heir_of(vm, prototype);
            names.iter().for_each(|name| _ = put(vm, object, name, 0));
            collect_all(vm);
            object
        });
        assert_eq!(first.shape(), second.shape());
        assert_eq!(format!("{:?} {:?}", first.shape(), branch.shape()), "{x, y, z} {x, z, w}");
        let empty = heir_of(vm, prototype);
        assert_eq!(empty.lookup(vm.key("x")), None);
        assert_eq!(empty.shape().most_properties(), 3);
    });
}

#[test]
fn a_root_is_found_again_after_its_prototype_has_moved() {
    in_both_modes(|vm| {
        let heirs = patas_vm::RootedVec::<Object>::new(&vm.heap);
        for _ in 0..50 {
            let prototype = object(vm);
            heirs.push(heir_of(vm, prototype));
        }
        collect_all(vm);
        for heir in heirs.iter() {
            assert_eq!(heir_of(vm, heir.prototype().unwrap()).shape(), heir.shape());
        }
    });
}

#[test]
fn properties_come_after_the_reserved_slots_and_then_spill() {
    in_both_modes(|vm| {
        let shape = Shape::root(vm, ShapeSpec { reserved: 2, ..ShapeSpec::new(Class(7), NIL, 3) });
        let object = Object::new(vm, shape);
        object.set_reserved(vm, 1, Value::TRUE);
        assert_eq!(put(vm, object, "inline", 1).slot, Slot::Inline(2));
        for index in 0..20 {
            assert_eq!(put(vm, object, &format!("p{index}"), 2).slot, Slot::Outline(index));
            assert_eq!(object.outline_capacity(), Object::outline_capacity_for(index + 1));
        }
        assert_eq!((object.class(), object.reserved(1)), (Class(7), Value::TRUE));
    });
}

#[test]
fn a_dictionary_changes_shape_only_when_a_guard_would_be_wrong() {
    in_both_modes(|vm| {
        let object = object(vm);
        object.make_dictionary(vm);
        let before = object.shape();
        let (first, second) = (put(vm, object, "first", 1), put(vm, object, "second", 2));
        assert_eq!(object.shape(), before);
        object.reconfigure(vm, first.key, LOCKED);
        let reconfigured = object.shape();
        object.remove(vm, first.key);
        assert!(reconfigured != before && object.shape() != reconfigured);
        assert_eq!(object.lookup(second.key), Some(second));
        assert_eq!(put(vm, object, "third", 3).slot, first.slot);
    });
}

#[test]
fn a_large_dictionary_fills_and_empties() {
    let vm = &mut new_vm(HeapOptions::default());
    let object = object(vm);
    (0..100_000).for_each(|number| _ = put(vm, object, &format!("p{number}"), number));
    assert!(object.shape().is_dictionary());
    for (number, key) in object.keys(vm).iter().enumerate() {
        assert_eq!(object.get(object.lookup(key).unwrap().slot), Value::int32(number as i32));
        assert!(object.remove(vm, key));
    }
    assert_eq!(object.shape().property_count(), 0);
}

#[test]
fn a_new_prototype_or_flag_keeps_shapes_shared() {
    in_both_modes(|vm| {
        let prototype = object(vm);
        let (born, moved) = (heir_of(vm, prototype), object(vm));
        born.prevent_extensions(vm);
        put(vm, born, "x", 1);
        let x = put(vm, moved, "x", 2);
        moved.set_prototype(vm, prototype.value());
        assert!(moved.shape().is_extensible());
        moved.prevent_extensions(vm);
        assert_eq!(moved.shape(), born.shape());
        assert_eq!((moved.prototype(), moved.get(x.slot)), (Some(prototype), Value::int32(2)));
    });
}

#[test]
fn unused_shapes_and_prototypes_are_freed() {
    let vm = &mut new_vm(HeapOptions::default());
    for number in 0..30_000 {
        let prototype = object(vm);
        put(vm, prototype, &format!("p{number}"), 0);
        heir_of(vm, prototype);
    }
    collect_all(vm);
    assert!(vm.heap.bytes_in_use(&vm.context.allocator) < 2_000_000);
}

#[test]
fn environments_nest_and_closures_keep_properties_out_of_line() {
    in_both_modes(|vm| {
        let outer = Environment::new(vm, None, 2, NIL).unwrap();
        let inner = Environment::new(vm, Some(outer), 1, Value::HOLE).unwrap();
        collect_all(vm);
        let value = text(vm, "42").value();
        outer.set(vm, 1, value);
        inner.set(vm, 0, Value::TRUE);
        collect_young(vm);
        let copy = inner.duplicate(vm).unwrap();
        inner.set(vm, 0, Value::FALSE);
        assert_eq!((copy.get(0), outer.get(0), copy.ancestor(2)), (Value::TRUE, NIL, None));
        assert_eq!(number_in(copy.ancestor(1).unwrap().get(1)), 42.0);

        let shape = Shape::root(vm, ShapeSpec::new(Class(1), NIL, 0));
        let function =
            vm.new_native("nothing".into(), 0, 0, Native { call: |_, _| Ok(NIL), intrinsic: None });
        let closure = Closure::with_shape(vm, shape, function, inner).object();
        assert!(closure.is_closure());
        assert_eq!(put(vm, closure, "name", 1).slot, Slot::Outline(0));
    });
}

#[test]
fn dropping_slack_shrinks_new_objects_and_keeps_their_shapes() {
    in_both_modes(|vm| {
        let root = Shape::root_with_slack(vm, ShapeSpec::new(Class(0), NIL, 20));
        let early = Object::new(vm, root);
        put(vm, early, "a", 1);
        put(vm, early, "b", 2);
        root.drop_slack(0);
        let late = Object::new(vm, root);
        assert_eq!(late.cell().words() + 18, early.cell().words());
        put(vm, late, "a", 1);
        assert_eq!(put(vm, late, "b", 2).slot, Slot::Inline(1));
        for object in [early, late] {
            assert_eq!(put(vm, object, "c", 3).slot, Slot::Outline(0));
        }
        assert_eq!(early.shape(), late.shape());
    });
}

#[test]
fn a_shape_forgets_a_dead_child() {
    in_both_modes(|vm| {
        let keeper = object(vm);
        for round in 0..20 {
            let (name, heir) = (format!("key{}", round % 2), object(vm));
            put(vm, heir, &name, round);
            let key = vm.key(&name);
            assert_eq!(heir.shape().last_added().unwrap().key, key);
            heir.make_dictionary(vm);
            collect_all(vm);
            // A shape that takes the dead one's memory must not pass for a child of the root.
            let other = heir_of(vm, heir);
            put(vm, other, &name, round);
            let fresh = object(vm);
            put(vm, fresh, &name, round);
            assert_eq!(fresh.prototype(), None);
        }
        assert_eq!(keeper.shape().property_count(), 0);
    });
}
