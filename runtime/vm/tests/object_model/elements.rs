use std::collections::BTreeMap;

use patas_vm::{Attributes, Elements, ElementsForm, Fault, HeapOptions, Object, Thrown, Value, Vm};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

/// An int32, a double or a string, of the first `variety` of those.
fn random_value(vm: &mut Vm, random: &mut SmallRng, variety: u32) -> Value {
    let number = random.random_range(10..1000);
    match random.random_range(0..variety * 10) {
        10 => Value::double(f64::from(number) + 0.5),
        20.. => text(vm, &number.to_string()).value(),
        _ => Value::int32(number),
    }
}

/// Checks what compiled code assumes of dense elements.
fn assert_form_holds(vm: &Vm, elements: Elements) {
    let form = elements.form();
    for value in elements.values(vm) {
        assert!(
            match value {
                Value::HOLE => form.contains(ElementsForm::HOLEY),
                _ if form.contains(ElementsForm::TAGGED) => true,
                _ =>
                    if form.contains(ElementsForm::DOUBLE) {
                        value.is_double()
                    } else {
                        value.is_int32()
                    },
            },
            "{value:?} in {form:?}"
        );
    }
    assert!((elements.len()..elements.capacity()).all(|index| elements.get(index).is_none()));
    assert_eq!((vm.empty_elements().form(), vm.empty_elements().len()), (ElementsForm::INT32, 0));
}

fn contents(array: Object) -> Vec<Option<f64>> {
    (0..array.elements().len()).map(|index| array.element(index).map(|(value, _)| number_in(value))).collect()
}

#[test]
fn random_dense_operations_agree_with_a_vector() {
    in_both_modes(|vm| {
        let random = &mut SmallRng::seed_from_u64(3);
        for round in 0..90 {
            let (array, mut model) = (object(vm), Vec::<Option<f64>>::new());
            for _ in 0..40 {
                let value = random_value(vm, random, round % 3 + 1);
                let number = Some(number_in(value));
                let start = random.random_range(0..=model.len());
                let end = random.random_range(start..=model.len());
                let range = start as u32..end as u32;
                // Only odd rounds make holes.
                match random.random_range(0..if round % 2 == 0 { 10 } else { 13 }) {
                    0..=2 => {
                        array.push_element(vm, value).unwrap();
                        model.push(number);
                    }
                    3 => assert_eq!(array.pop_element(vm).map(number_in), model.pop().flatten()),
                    4 => assert_eq!(
                        array.shift_element(vm).map(number_in),
                        model.drain(..model.len().min(1)).next().flatten()
                    ),
                    5 => {
                        let count = random.random_range(0..6);
                        array.splice_elements(vm, range, &vec![value; count]).unwrap();
                        model.splice(start..end, vec![number; count]);
                    }
                    6 => {
                        array.elements().fill(vm, range, value);
                        model[start..end].fill(number);
                    }
                    7 => {
                        array.elements().copy(vm, 0, array.elements(), range);
                        model.copy_within(start..end, 0);
                    }
                    8 => {
                        array.elements().reverse(vm);
                        model.reverse();
                    }
                    9 => {
                        let slice = array.elements().slice(vm, range).unwrap();
                        array.splice_with(vm, 0..0, slice).unwrap();
                        model = [&model[start..end], &model].concat();
                    }
                    10 => {
                        array.set_element(vm, end as u32 + 2, value).unwrap();
                        model.resize(model.len().max(end + 3), None);
                        model[end + 2] = number;
                    }
                    11 => assert_eq!(
                        array.remove_element(vm, start as u32),
                        model.get_mut(start).and_then(Option::take).is_some()
                    ),
                    _ => {
                        array.set_length(vm, (start + end) as u32).unwrap();
                        model.resize(start + end, None);
                    }
                }
                assert_eq!(contents(array), model);
                assert_form_holds(vm, array.elements());
                assert!(round % 2 == 1 || array.elements().is_packed());
            }
        }
    });
}

#[test]
fn random_far_indices_agree_with_a_map() {
    in_both_modes(|vm| {
        let random = &mut SmallRng::seed_from_u64(4);
        let (array, mut model, mut length) = (object(vm), BTreeMap::new(), 0);
        let mut saw_forms = [false; 2];
        for _ in 0..1500 {
            let index =
                random.random_range(0..20) + [0, 0, 9000, 1 << 31, u32::MAX - 20][random.random_range(0..5)];
            match random.random_range(0..10) {
                0 => {
                    array.set_length(vm, index).unwrap();
                    model.split_off(&index);
                    length = index;
                }
                1 | 2 => assert_eq!(array.remove_element(vm, index), model.remove(&index).is_some()),
                _ => {
                    let value = random_value(vm, random, 3);
                    array.set_element(vm, index, value).unwrap();
                    model.insert(index, number_in(value));
                    length = length.max(index + 1);
                }
            }
            let entry = |index| (index, number_in(array.element(index).unwrap().0));
            assert!(array.element_indices().into_iter().map(entry).eq(model.clone()));
            assert_eq!(array.elements().len(), length);
            saw_forms[usize::from(array.elements().is_sparse())] = true;
        }
        assert_eq!(saw_forms, [true; 2]);
    });
}

#[test]
fn forms_start_narrow_and_widen_in_place() {
    in_both_modes(|vm| {
        let elements = Elements::from_values(vm, &[Value::int32(1), Value::int32(2)]).unwrap();
        assert_eq!(elements.form(), ElementsForm::INT32);
        elements.set(vm, 1, Value::double(0.5));
        assert_eq!((elements.form(), elements.get(0)), (ElementsForm::DOUBLE, Some(Value::double(1.0))));
        elements.set(vm, 1, NIL);
        assert_eq!((elements.form(), elements.get(0)), (ElementsForm::TAGGED, Some(Value::int32(1))));

        let mixed = Elements::from_values(vm, &[Value::int32(1), Value::HOLE, Value::double(-0.0)]).unwrap();
        assert_eq!(mixed.form(), ElementsForm::DOUBLE | ElementsForm::HOLEY);
        assert_form_holds(vm, mixed);
        mixed.widen(vm, ElementsForm::TAGGED);
        assert_eq!(mixed.get(2), Some(Value::double(-0.0)));
    });
}

#[test]
fn values_in_a_plain_vector_survive_the_allocation_of_their_elements() {
    in_both_modes(|vm| {
        for _ in 0..200 {
            let rooted = patas_vm::RootedVec::new(&vm.heap);
            (10..20).for_each(|number| rooted.push(text(vm, &number.to_string()).value()));
            let values = rooted.with(std::mem::take);
            let elements = Elements::from_values(vm, &values).unwrap();
            assert!(elements.values(vm).map(number_in).eq((10..20).map(f64::from)));
        }
    });
}

#[test]
fn filling_backwards_ends_dense() {
    let vm = &mut new_vm(HeapOptions::default());
    for (length, is_promised, stays_dense) in
        [(5000, false, true), (100_000, true, true), (100_000, false, false)]
    {
        let array = object(vm);
        if is_promised {
            array.set_length(vm, length).unwrap();
        }
        for index in (0..length).rev() {
            array.set_element(vm, index, Value::int32(index as i32)).unwrap();
        }
        assert_eq!(array.shape().is_dictionary(), !stays_dense);
        assert_eq!(array.elements().form(), ElementsForm::HOLEY);
        assert!(array.elements().values(vm).eq((0..length as i32).map(Value::int32)));
    }
}

#[test]
fn wide_strides_take_memory_in_proportion_to_the_elements() {
    let vm = &mut new_vm(HeapOptions::default());
    let array = object(vm);
    (0..2000).for_each(|step| array.set_element(vm, step * 1000, NIL).unwrap());
    assert!(array.elements().is_sparse());
    assert_eq!(array.element_indices().len(), 2000);
}

#[test]
fn a_large_old_array_keeps_its_young_elements() {
    let vm = &mut new_vm(HeapOptions { verify: true, ..HeapOptions::default() });
    let array = object(vm);
    (0..20_000).for_each(|_| array.push_element(vm, Value::int32(0)).unwrap());
    collect_all(vm);
    for index in (1000..20_000).step_by(1000) {
        let value = text(vm, &index.to_string()).value();
        array.set_element(vm, index, value).unwrap();
    }
    (0..100).for_each(|_| _ = array.shift_element(vm));
    (0..3).for_each(|_| collect_young(vm));
    for index in (1000..20_000).step_by(1000) {
        assert_eq!(number_in(array.element(index - 100).unwrap().0), f64::from(index));
    }
}

#[test]
fn attributes_keep_elements_sparse() {
    in_both_modes(|vm| {
        let array = object(vm);
        array.push_element(vm, Value::TRUE).unwrap();
        array.define_element(vm, 1, LOCKED, NIL).unwrap();
        (1..50).for_each(|index| array.set_element(vm, index, Value::FALSE).unwrap());
        assert!(array.elements().is_sparse() && array.elements().get(0).is_none());
        assert_eq!(array.element(0), Some((Value::TRUE, Attributes::PLAIN)));
        assert_eq!(array.element(1), Some((Value::FALSE, LOCKED)));
    });
}

#[test]
fn too_much_capacity_is_refused() {
    let vm = &mut new_vm(HeapOptions::default());
    assert_eq!(object(vm).reserve_elements(vm, Elements::MAX_CAPACITY + 1), Err(Thrown));
    assert_eq!(last_fault(vm), Some(Fault::OutOfMemory));
}
