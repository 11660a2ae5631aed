//! Stubs for indices.
//!
//! A missing element is looked for in the prototypes. Nearly always none of them has any, and one watchpoint
//! says so for the whole runtime. After that has fired, a stub checks the shape too, and watches only that chain.

use patas_layout::cell::ElementsForm;
use patas_mir::{Effects, Heap, KindTest, Op, Type, fields};
use patas_vm::generators::{self, small_index};
use patas_vm::{Draft, Inputs, Object, Site, Value, Vm, WriteHeap, helper};

use super::{guard_handled, scalar, strings, typed};
use crate::builtins::binary::View;
use crate::class;
use crate::object::{OwnProperty, arguments};
use crate::value::UNDEFINED;

helper! {
    /// The hole unless it is an own data property.
    static GET_SPARSE: Effects::PURE.reading(Heap::ALL) => fn get_sparse(_vm, object: Object, index: i32) -> Value {
        index.try_into().ok().and_then(|index| sparse_element(object, index)).unwrap_or(Value::HOLE)
    }
}

fn sparse_element(object: Object, index: u32) -> Option<Value> {
    let listed = (object.class() == class::MAPPED_ARGUMENTS).then(|| arguments::listed(object, index));
    listed.flatten().or_else(|| {
        let property = object.element(index).map(|(value, attributes)| OwnProperty { value, attributes })?;
        property.accessor().is_none().then_some(property.value)
    })
}

pub(super) fn get(vm: &mut Vm, site: &Site, inputs @ [base, key, _]: Inputs) -> Option<Draft> {
    if let Some(array) = View::typed_array(base) {
        return typed::get(vm, site, array, key);
    }
    let index = small_index(vm, key)?;
    if let Some(string) = patas_vm::Str::from_value(base) {
        return Some(strings::character(vm, string, index, key));
    }
    let object = Object::from_value(base)?;
    let elements = object.elements();
    if elements.is_sparse() {
        return sparse_element(object, index).map(|_| get_sparse(key));
    }
    generators::get_index(vm, site, inputs).or_else(|| missing(vm, inputs, UNDEFINED))
}

/// `(object, index)`: gives `answer` for an index that dense elements lack.
pub(crate) fn missing(vm: &mut Vm, [base, key, _]: Inputs, answer: Value) -> Option<Draft> {
    let object = Object::from_value(base).filter(|it| !it.elements().is_sparse())?;
    let load =
        if small_index(vm, key)? < object.elements().len() { Draft::load_hole } else { Draft::load_past_end };
    while_nothing_is_inherited::<2>(vm, object, |_| Some(load(key, answer)))
}

/// A stub of `N` inputs, which is right only for an object that inherits no elements.
fn while_nothing_is_inherited<const N: usize>(
    vm: &mut Vm,
    object: Object,
    draft: impl FnOnce(&mut Vm) -> Option<Draft>,
) -> Option<Draft> {
    let watchpoints = object.watch_inherited_elements(vm)?;
    let draft = draft(vm)?.watching(watchpoints);
    if vm.prototypes_have_no_elements().is_valid() {
        return Some(draft);
    }
    Some(draft.after(N, |w| {
        w.guard_shape(w.input(0), object.shape());
        std::array::from_fn::<_, N, _>(|input| w.input(input))
    }))
}

fn get_sparse(key: Value) -> Draft {
    Draft::write(2, |w| {
        let (object, index) = (w.unbox(Type::Object, w.input(0)), w.guard_index(w.input(1), key));
        w.guard_elements(object, KindTest::form_with(ElementsForm::SPARSE));
        let value = w.call_helper(&GET_SPARSE, &[object, index]);
        guard_handled(w, value)
    })
}

pub(super) fn set(vm: &mut Vm, site: &Site, inputs @ [base, key, value]: Inputs) -> Option<Draft> {
    if let Some(array) = View::typed_array(base) {
        return typed::set(vm, array, key, value);
    }
    let object = Object::from_value(base)?;
    if object.inherits_no_elements(vm) {
        return while_nothing_is_inherited::<3>(vm, object, |vm| generators::put_index(vm, site, inputs));
    }
    let elements = object.elements();
    elements.get(small_index(vm, key)?)?;
    Draft::kinds_held_by(elements.form())
        .admits(value)
        .then(|| Draft::overwrite_element(elements.form(), key))
}

/// `key in base`, for a dense element that is there.
pub(super) fn has(vm: &Vm, base: Value, key: Value) -> Option<Draft> {
    Object::from_value(base)?.elements().get(small_index(vm, key)?)?;
    Some(Draft::write(2, |w| {
        let (object, index) = (w.unbox(Type::Object, w.input(1)), w.guard_index(w.input(0), key));
        let elements = w.guard_elements(object, KindTest::form_without(ElementsForm::SPARSE));
        let length = w.load(fields::ELEMENTS_LENGTH, elements);
        let index = w.emit(Op::GuardBounds, &[index, length]);
        let element = w.load_at(fields::ELEMENT, elements, index);
        guard_handled(w, element);
        scalar(w, Value::TRUE)
    }))
}
