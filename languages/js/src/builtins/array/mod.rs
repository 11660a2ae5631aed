//! `Array`. Its methods work on anything with a length, and first try the dense elements of a plain array.

mod copy;
mod intrinsics;
mod iterate;
pub mod iterator;
mod join;
mod like;
mod mutate;
mod sort;

pub use like::ArrayLike;
use patas_vm::{Arguments, Elements, Object, Result, Shape, Value, Vm};
use smallvec::SmallVec;

use super::support::{count, given, require_object};
use crate::function::{self};
use crate::library::{Builtin, Table, builtin, link};
use crate::object::{self, array};
use crate::{class, globals};

const FUNCTIONS: Table = &[builtin("isArray", 1, is_array).with_intrinsic(intrinsics::is_array)];

const METHODS: Table = &[
    builtin("concat", 1, copy::concat),
    builtin("every", 1, iterate::every),
    builtin("filter", 1, iterate::filter),
    builtin("forEach", 1, iterate::for_each),
    builtin("indexOf", 1, iterate::index_of),
    builtin("join", 1, join::join),
    builtin("lastIndexOf", 1, iterate::last_index_of),
    builtin("map", 1, iterate::map),
    builtin("pop", 0, mutate::pop).with_intrinsic(intrinsics::pop),
    builtin("push", 1, mutate::push).with_intrinsic(intrinsics::push),
    builtin("reduce", 1, iterate::reduce),
    builtin("reduceRight", 1, iterate::reduce_right),
    builtin("reverse", 0, mutate::reverse),
    builtin("shift", 0, mutate::shift),
    builtin("slice", 2, copy::slice),
    builtin("some", 1, iterate::some),
    builtin("sort", 1, sort::sort),
    builtin("splice", 2, mutate::splice),
    builtin("toLocaleString", 0, join::to_locale_string),
    builtin("toString", 0, join::to_string),
    builtin("unshift", 1, mutate::unshift),
    link("values", &iterator::VALUES),
    link("", &iterator::VALUES).at(crate::symbol::WellKnown::Iterator),
];

#[derive(Default)]
pub struct State {
    joining: join::Joining,
}

pub const GLOBALS: Table = &[link("Array", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("Array", 1, construct).with_intrinsic(intrinsics::construct),
    Some(&PROTOTYPE),
    FUNCTIONS,
);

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

/// ArrayCreate.
fn with_length(vm: &mut Vm, shape: Shape, length: u32) -> Result<Object> {
    let array = Object::new(vm, shape);
    array.set_length(vm, length)?;
    Ok(array)
}

fn arguments_from(vm: &mut Vm, arguments: Arguments, first: usize) -> Result<Elements> {
    Elements::from_values(vm, &arguments.iter().skip(first).collect::<SmallVec<[_; 8]>>())
}

/// What makes the results of a method that is called on some array.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Species {
    Array,
    Other(Value),
}

impl Species {
    fn of(vm: &mut Vm, original: Object) -> Result<Self> {
        if original.class() != class::ARRAY {
            return Ok(Self::Array);
        }
        let globals = globals(vm);
        let builtin = CONSTRUCTOR.get(vm);
        let constructor = object::get(vm, original, globals.names.constructor)?;
        // Only `Array` has a `Symbol.species`, which gives whichever object inherits it.
        let is_other = |&it: &Value| {
            Object::from_value(it).is_none_or(|it| it != builtin && it.chain().any(|link| link == builtin))
        };
        Ok(given(constructor).filter(is_other).map_or(Self::Array, Self::Other))
    }

    /// The rest of ArraySpeciesCreate.
    fn create(self, vm: &mut Vm, length: u64) -> Result<ArrayLike> {
        let object = match self {
            Self::Array => {
                let length = array::to_array_length(vm, count(length))?;
                with_length(vm, globals(vm).shapes.array, length)?
            }
            Self::Other(constructor) => {
                let new_target = require_object(vm, constructor)?;
                function::construct(vm, constructor, [count(length)], new_target)?
            }
        };
        Ok(ArrayLike { object, length })
    }
}
