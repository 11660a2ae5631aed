//! The iterator of arrays, and of all that is like one.

use patas_vm::{Arguments, Object, Result, Value, Vm};

use super::ArrayLike;
use crate::builtins::binary::View;
use crate::builtins::support::{count, this_object};
use crate::convert::to_object;
use crate::library::{Builtin, builtin, link};
use crate::object::array;
use crate::value::UNDEFINED;
use crate::{builtins, class, iterator};

pub static PROTOTYPE: Builtin = Builtin::object(&[link("next", &NEXT)])
    .inheriting(Some(&builtins::iterator::PROTOTYPE))
    .for_instances(class::ARRAY_ITERATOR)
    .tagged("Array Iterator");

pub static NEXT: Builtin = Builtin::function(builtin("next", 0, next));
pub static VALUES: Builtin = Builtin::function(builtin("values", 0, |vm, it| iterate(vm, it, Gives::Values)));

/// Undefined once the iterator has ended.
const LIST: u8 = 0;
const INDEX: u8 = 1;
const GIVES: u8 = 2;

#[derive(Clone, Copy)]
pub enum Gives {
    Keys,
    Values,
    Entries,
}

/// CreateArrayIterator, from an index on.
pub fn create(vm: &mut Vm, list: Object, index: Value, gives: Gives) -> Object {
    let iterator = PROTOTYPE.create(vm);
    iterator.set_reserved(vm, LIST, list.into());
    iterator.set_reserved(vm, INDEX, index);
    iterator.set_reserved(vm, GIVES, Value::int32(gives as i32));
    iterator
}

pub fn iterate(vm: &mut Vm, arguments: Arguments, gives: Gives) -> Result<Value> {
    let list = to_object(vm, arguments.receiver())?;
    Ok(create(vm, list, Value::int32(0), gives).into())
}

fn next(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let iterator = this_object(vm, arguments, class::ARRAY_ITERATOR)?;
    step(vm, iterator).map(|value| iterator::next_result(vm, value))
}

pub fn step(vm: &mut Vm, iterator: Object) -> Result<Option<Value>> {
    let Some(object) = Object::from_value(iterator.reserved(LIST)) else { return Ok(None) };
    let index = iterator.reserved(INDEX).as_number().expect("the index is a number") as u64;
    let typed = View::typed_array(object);
    let list = match typed {
        Some(array) => ArrayLike { object, length: array.require_length(vm)?.into() },
        None => ArrayLike::of(vm, object)?,
    };
    if index >= list.length {
        iterator.set_reserved(vm, LIST, UNDEFINED);
        return Ok(None);
    }
    iterator.set_reserved(vm, INDEX, count(index + 1));
    let gives = |gives: Gives| iterator.reserved(GIVES) == Value::int32(gives as i32);
    if gives(Gives::Keys) {
        return Ok(Some(count(index)));
    }
    let value = match typed {
        Some(array) => array.get(vm, index as u32),
        None => list.get(vm, index)?,
    };
    Ok(Some(if gives(Gives::Values) {
        value
    } else {
        array::from_values(vm, &[count(index), value])?.into()
    }))
}
