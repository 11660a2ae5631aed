//! Stubs for strings. Those that read characters take only flat strings, since flattening a rope can fail.

use patas_cache::{Local, Writer};
use patas_layout::Kinds;
use patas_mir::{Effects, Op, Type, fields};
use patas_vm::{Draft, Str, Value, Vm, WriteHeap, WriteStrings, helper};

use super::{guard_kinds, scalar};
use crate::convert;
use crate::value::UNDEFINED;

/// The primitives that are not strings.
const SCALARS: Kinds = Kinds::NUMBER.union(Kinds::BOOL).union(Kinds::IMMEDIATES);

helper! {
    static SCALAR_TO_STRING: Effects::ALLOCATES => fn scalar_to_string(vm, value: Value) -> Str {
        convert::to_string(vm, value).expect("a short string always fits")
    }
}

/// ToString of a primitive like `example`.
fn stringify(w: &mut Writer, input: usize, example: Value) -> Local {
    if example.is_string() {
        return w.unbox(Type::String, w.input(input));
    }
    let value = guard_kinds(w, input, SCALARS);
    w.call_helper(&SCALAR_TO_STRING, &[value])
}

pub(super) fn to_string(value: Value) -> Option<Draft> {
    (value.is_string() || SCALARS.admits(value)).then(|| Draft::write(1, |w| stringify(w, 0, value)))
}

pub(super) fn concatenate(left: Value, right: Value) -> Option<Draft> {
    [left, right].iter().all(|&it| it.is_string() || SCALARS.admits(it)).then(|| {
        Draft::write(2, |w| {
            let strings = [stringify(w, 0, left), stringify(w, 1, right)];
            w.concatenate(strings)
        })
    })
}

/// `string[key]`, where `key` is `index`.
pub(super) fn character(vm: &Vm, example: Str, index: u32, key: Value) -> Draft {
    let is_there = index < example.len();
    let draft = Draft::write(2, |w| {
        let (string, index) = (w.unbox(Type::String, w.input(0)), w.guard_index(w.input(1), key));
        let length = w.load(fields::STRING_LENGTH, string);
        if is_there {
            let index = w.emit(Op::GuardBounds, &[index, length]);
            return w.load_character(vm, string, index, example);
        }
        w.guard_past_end(index, length);
        scalar(w, UNDEFINED)
    });
    draft.watching((!is_there).then(|| vm.prototypes_have_no_elements().clone()))
}
