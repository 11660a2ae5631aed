//! Ready-made stubs for dense elements.
//!
//! Only those that may give an object its first elements look at its shape. The stubs of one site do not
//! overlap, so a slow one never takes a case that a faster one could have had.

use patas_cache::{Local, Writer};
use patas_layout::cell::ElementsForm;
use patas_layout::{Kinds, Value};
use patas_mir::{Condition, Constant, Effects, Heap, KindTest, Op, Reason, Type, fields};

use super::{Draft, Pattern, WriteHeap, element_field};
use crate::elements::form_for;
use crate::{Elements, Fault, Object, Shape, Site, Vm};

const DENSE: KindTest = KindTest::form_without(ElementsForm::SPARSE);

crate::helper! {
    pub(super) static STORE_DENSE: Effects::ALLOCATES.writing(Heap::ELEMENT_VALUES.union(Heap::CELL_KIND)) =>
        fn store_dense(vm, object: Object, index: u32, value: Value) -> () {
            // Throwing would cost every loop around this store its knowledge of the heap. So a lack of
            // memory is reported as it is for small cells: at the next call or iteration.
            if object.reserve_elements(vm, index + 1).and_then(|()| object.set_element(vm, index, value)).is_err() {
                vm.take_exception();
                vm.interrupt(Fault::OutOfMemory);
            }
        }
}

/// Gives an object that shares the empty elements some of its own, with `value`, which is like `example`, as the first.
/// The object must be no prototype.
pub(super) fn store_first(w: &mut Writer, vm: &Vm, object: Local, value: Local, example: Value) {
    let (form, kinds) = (
        form_for(vm, example),
        if example.is_number() { example.kind() } else { Kinds::NUMBER.complement() },
    );
    let (elements, empty) =
        (w.load(fields::ELEMENTS, object), w.data(Type::Cell, vm.empty_elements().cell().address()));
    w.emit(Op::GuardSame(Reason::Bounds), &[elements, empty]);
    let value = w.emit(Op::GuardKinds(kinds), &[value]);
    let [length, capacity] = [1, Elements::FIRST_CAPACITY].map(|it| w.constant(Constant::Int32(it as i32)));
    let mut words = vec![length, capacity, value];
    words.resize(2 + Elements::FIRST_CAPACITY as usize, w.constant(Constant::Boxed(Value::HOLE)));
    let elements = w.emit(Op::Allocate(form.kind(), Type::Cell), &words);
    w.store(fields::ELEMENTS, object, elements);
}

impl Draft {
    /// `(object, index)`: reads a dense element that is there. It takes the place of the site's earlier
    /// stub of this kind, and covers that one's forms too.
    pub fn load_element(site: &Site, form: ElementsForm, index: Value) -> Self {
        let earlier = site.stubs().find_map(|stub| match stub.drafted {
            Pattern::LoadElement(form) => Some(form),
            _ => None,
        });
        let form = match earlier.filter(|_| index.is_int32()) {
            Some(other) if (other ^ form) - ElementsForm::HOLEY == ElementsForm::empty() => other | form,
            Some(other) => (other | form) & ElementsForm::HOLEY | ElementsForm::TAGGED,
            None => form,
        };
        let pattern = Pattern::LoadElement(form);
        let draft = Self::write(2, |w| {
            let (elements, index) = element_place(w, pattern, index);
            if !form.contains(ElementsForm::HOLEY) {
                return w.load_at(element_field(form), elements, index);
            }
            let value = w.load_at(fields::ELEMENT, elements, index);
            match element_field(form).storage.ty() {
                Type::Boxed => w.emit(Op::GuardKinds(Kinds::HOLE.complement()), &[value]),
                ty => {
                    let present = w.emit(Op::GuardKinds(Kinds::HOLE.complement()), &[value]);
                    w.unbox(ty, present)
                }
            }
        });
        draft.with_pattern(if index.is_int32() { pattern } else { Pattern::Other })
    }

    /// `(object, index, value)`: writes a dense element below the length, even over a hole.
    pub fn store_element(form: ElementsForm, index: Value) -> Self {
        let pattern = Pattern::StoreElement(form - ElementsForm::HOLEY);
        let draft = Self::write(3, |w| {
            let (elements, index) = element_place(w, pattern, index);
            let (field, value) = w.guard_element_value(w.input(2), form);
            w.store_at(field, elements, index, value);
            w.input(2)
        });
        draft.with_pattern(if index.is_int32() { pattern } else { Pattern::Other })
    }

    /// `(object, index, value)`: writes the element at the length, if there is room for it.
    pub fn append_element(form: ElementsForm, index: Value) -> Self {
        Self::write(3, |w| {
            let (object, index) = (w.unbox(Type::Object, w.input(0)), w.guard_index(w.input(1), index));
            let elements =
                w.guard_elements(object, Pattern::StoreElement(form).form_test().expect("it has one"));
            let length = w.load(fields::ELEMENTS_LENGTH, elements);
            let is_at_end = w.emit(Op::CompareInt(Condition::Equal), &[index, length]);
            let elements = w.emit(Op::Guard(Reason::Bounds), &[elements, is_at_end]);
            w.append(elements, form, w.input(2));
            w.input(2)
        })
    }

    /// `(object, index, value)`: writes a dense element that is there, and so not over a hole.
    pub fn overwrite_element(form: ElementsForm, index: Value) -> Self {
        Self::store_element(form, index).after(3, |w| {
            let (elements, index) = element_place(w, Pattern::StoreElement(form), index);
            let old = w.load_at(fields::ELEMENT, elements, index);
            w.emit(Op::GuardKinds(Kinds::HOLE.complement()), &[old]);
            [w.input(0), w.input(1), w.input(2)]
        })
    }

    /// `(object, index)`: gives `missing` for a hole in dense elements.
    pub fn load_hole(index: Value, missing: Value) -> Self {
        Self::write(2, |w| {
            let (elements, index) =
                element_place(w, Pattern::LoadElement(ElementsForm::TAGGED | ElementsForm::HOLEY), index);
            let value = w.load_at(fields::ELEMENT, elements, index);
            w.emit(Op::GuardKinds(Kinds::HOLE), &[value]);
            w.value(missing)
        })
    }

    /// `(object, index)`: gives `missing` for an index past the end of dense elements.
    pub fn load_past_end(index: Value, missing: Value) -> Self {
        Self::write(2, |w| {
            let (object, index) = (w.unbox(Type::Object, w.input(0)), w.guard_index(w.input(1), index));
            let elements = w.guard_elements(object, DENSE);
            let length = w.load(fields::ELEMENTS_LENGTH, elements);
            w.guard_past_end(index, length);
            w.value(missing)
        })
    }

    /// `(object, index, value)`: writes past the length of dense elements, where that takes more room or
    /// leaves a short gap. `None` for a gap that might make them sparse. `shape` is no prototype's.
    pub fn extend_elements(shape: Shape, example: Elements, index: Value) -> Option<Self> {
        let (gap, floor) = (Elements::ALWAYS_DENSE_GAP, Elements::ALWAYS_DENSE_INDEX);
        if index.as_number()? >= floor.max(example.len() + gap).into() {
            return None;
        }
        Some(Self::write(3, |w| {
            let (object, index) = (w.guard_shape(w.input(0), shape), w.guard_index(w.input(1), index));
            let elements = w.guard_elements(object, DENSE);
            let (length, capacity) =
                (w.load(fields::ELEMENTS_LENGTH, elements), w.load(fields::ELEMENTS_CAPACITY, elements));
            let next = w.plus(length, 1);
            let first = choose(w, next, Condition::LessOrEqual, capacity, length);
            w.guard_past_end(index, first);
            let (near, floor) = (w.plus(length, gap as i32), w.constant(Constant::Int32(floor as i32)));
            let end = choose(w, near, Condition::Greater, floor, floor);
            let index = w.emit(Op::GuardBounds, &[index, end]);
            w.call_helper(&STORE_DENSE, &[object, index, w.input(2)]);
            w.input(2)
        }))
    }

    /// `(object, index, value)`: writes at or below the length a value that elements of `form` cannot hold.
    pub fn widen_elements(shape: Shape, form: ElementsForm, index: Value) -> Self {
        Self::write(3, |w| {
            let (object, index) = (w.guard_shape(w.input(0), shape), w.guard_index(w.input(1), index));
            let elements =
                w.guard_elements(object, Pattern::StoreElement(form).form_test().expect("it has one"));
            let value = w.emit(Op::GuardKinds(Self::kinds_held_by(form).complement()), &[w.input(2)]);
            let length = w.load(fields::ELEMENTS_LENGTH, elements);
            let end = w.plus(length, 1);
            let index = w.emit(Op::GuardBounds, &[index, end]);
            w.call_helper(&STORE_DENSE, &[object, index, value]);
            value
        })
    }

    /// The values that can be stored in dense elements of `form` without widening them.
    pub fn kinds_held_by(form: ElementsForm) -> Kinds {
        element_field(form).storage.ty().unboxes_from()
    }

    /// `(object)`: the length of the dense elements of an object with this shape.
    pub fn length(shape: Shape) -> Self {
        let draft = Self::write(1, |w| {
            let object = w.guard_shape(w.input(0), shape);
            let elements = w.guard_elements(object, DENSE);
            w.load(fields::ELEMENTS_LENGTH, elements)
        });
        draft.with_pattern(Pattern::Length)
    }
}

/// The elements of input 0 and the index of input 1, checked against each other.
fn element_place(w: &mut Writer, pattern: Pattern, example: Value) -> (Local, Local) {
    let (object, index) = (w.unbox(Type::Object, w.input(0)), w.guard_index(w.input(1), example));
    let elements = w.guard_elements(object, pattern.form_test().expect("it is an element pattern"));
    let length = w.load(fields::ELEMENTS_LENGTH, elements);
    (elements, w.emit(Op::GuardBounds, &[index, length]))
}

/// `value` if it meets the condition, and else `otherwise`.
fn choose(w: &mut Writer, value: Local, condition: Condition, limit: Local, otherwise: Local) -> Local {
    let holds = w.emit(Op::CompareInt(condition), &[value, limit]);
    w.emit(Op::Select, &[holds, value, otherwise])
}
