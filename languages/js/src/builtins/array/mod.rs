//! `Array`. Its methods work on anything with a length, and first try the dense elements of a plain array.

mod copy;
mod flatten;
mod from;
pub(crate) mod inlined;
pub(crate) mod intrinsics;
mod iterate;
pub mod iterator;
mod join;
mod like;
mod mutate;
mod replicate;
mod search;
mod sort;
mod species;

use iterate::Walk;
use iterator::Gives;
pub use join::join_once;
pub use like::ArrayLike;
use patas_vm::{Arguments, Elements, Object, Result, Shape, Value, Vm};
use smallvec::SmallVec;
pub use sort::merge_sort;
use species::Species;

use crate::library::{Builtin, Table, builtin, computed, link};
use crate::object::attribute::{NON_ENUMERABLE, READ_ONLY};
use crate::object::{self, array};
use crate::symbol::WellKnown;
use crate::value::NULL;
use crate::{class, library};

const FUNCTIONS: Table = &[
    builtin("from", 1, from::from),
    builtin("fromAsync", 1, super::coroutine::from_async::from_async),
    builtin("isArray", 1, is_array).with_intrinsic(intrinsics::is_array),
    builtin("of", 0, from::of),
    library::species(),
];

const METHODS: Table = &[
    builtin("at", 1, search::at),
    builtin("concat", 1, copy::concat),
    builtin("copyWithin", 2, mutate::copy_within),
    builtin("entries", 0, |vm, it| iterator::iterate(vm, it, Gives::Entries)),
    link("every", &inlined::EVERY),
    builtin("fill", 1, mutate::fill),
    link("filter", &inlined::FILTER),
    link("find", &inlined::FIND),
    link("findIndex", &inlined::FIND_INDEX),
    builtin("findLast", 1, Walk::find_last),
    builtin("findLastIndex", 1, Walk::find_last_index),
    builtin("flat", 0, flatten::flat),
    builtin("flatMap", 1, flatten::flat_map),
    link("forEach", &inlined::FOR_EACH),
    builtin("includes", 1, search::includes),
    builtin("indexOf", 1, search::index_of),
    builtin("join", 1, join::join),
    builtin("keys", 0, |vm, it| iterator::iterate(vm, it, Gives::Keys)),
    builtin("lastIndexOf", 1, search::last_index_of),
    link("map", &inlined::MAP),
    builtin("pop", 0, mutate::pop).with_intrinsic(intrinsics::pop),
    builtin("push", 1, mutate::push).with_intrinsic(intrinsics::push),
    link("reduce", &inlined::REDUCE),
    builtin("reduceRight", 1, Walk::reduce_right),
    builtin("reverse", 0, mutate::reverse),
    builtin("shift", 0, mutate::shift),
    builtin("slice", 2, copy::slice),
    link("some", &inlined::SOME),
    builtin("sort", 1, sort::sort),
    builtin("splice", 2, mutate::splice),
    builtin("toLocaleString", 0, join::to_locale_string),
    builtin("toReversed", 0, replicate::to_reversed),
    builtin("toSorted", 1, sort::to_sorted),
    builtin("toSpliced", 2, replicate::to_spliced),
    link("toString", &TO_STRING),
    builtin("unshift", 1, mutate::unshift),
    builtin("with", 2, replicate::with),
    link("values", &iterator::VALUES),
    link("", &iterator::VALUES).at(WellKnown::Iterator),
    computed("", unscopables).at(WellKnown::Unscopables).with_attributes(READ_ONLY.with(NON_ENUMERABLE)),
];

/// The methods that are too new for `with` to see.
const UNSCOPABLES: &[&str] = &[
    "at",
    "copyWithin",
    "entries",
    "fill",
    "find",
    "findIndex",
    "findLast",
    "findLastIndex",
    "flat",
    "flatMap",
    "includes",
    "keys",
    "toReversed",
    "toSorted",
    "toSpliced",
    "values",
];

#[derive(Default)]
pub struct State {
    joining: join::Joining,
    species: species::Original,
}

pub const GLOBALS: Table = &[link("Array", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("Array", 1, construct).with_intrinsic(intrinsics::construct),
    Some(&PROTOTYPE),
    FUNCTIONS,
)
.on_completion(species::watch);

/// Typed arrays have it too.
pub static TO_STRING: Builtin = Builtin::function(builtin("toString", 0, join::to_string));

pub static PROTOTYPE: Builtin =
    Builtin::prototype(class::ARRAY, &CONSTRUCTOR, METHODS).of_class(class::ARRAY);

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let shape = PROTOTYPE.shape_for(vm, arguments.extra())?;
    if arguments.len() == 1 && arguments.get(0).is_number() {
        let length = array::to_array_length(vm, arguments.get(0))?;
        return with_length(vm, shape, length).map(Value::from);
    }
    let elements = arguments_from(vm, arguments, 0)?;
    Ok(Object::with_elements(vm, shape, elements).into())
}

fn is_array(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    array::is_array(vm, arguments.get(0)).map(Value::bool)
}

fn unscopables(vm: &mut Vm) -> Result<Value> {
    let hidden = object::create(vm, NULL);
    for name in UNSCOPABLES {
        let key = vm.key(name);
        object::create_data_property(vm, hidden, key, Value::TRUE)?;
    }
    Ok(hidden.into())
}

/// ArrayCreate.
fn with_length(vm: &mut Vm, shape: Shape, length: u32) -> Result<Object> {
    let array = Object::new(vm, shape);
    array.set_length(vm, length)?;
    Ok(array)
}

fn arguments_from(vm: &mut Vm, arguments: Arguments, first: usize) -> Result<Elements> {
    Elements::from_values(vm, &arguments.iter().skip(first).collect::<SmallVec<[_; 8]>>())
}
