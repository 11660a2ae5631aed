//! The state of a built-in closure or algorithm, kept in an environment: the smallest cell that holds any values.

use patas_vm::{Arguments, Environment, Value, Vm};

#[inline]
pub fn new<const N: usize>(vm: &mut Vm, values: [Value; N]) -> Environment {
    let record = Environment::new(vm, None, N as u32, Value::HOLE).expect("a small cell always fits");
    values.into_iter().zip(0..).for_each(|(value, index)| record.set(vm, index, value));
    record
}

/// Its first `N` values.
#[inline]
pub fn fields<const N: usize>(record: Environment) -> [Value; N] {
    std::array::from_fn(|index| record.get(index as u32))
}

/// What the running built-in [closes over](super::Builtin::close_over).
#[inline]
pub fn captured<const N: usize>(arguments: Arguments) -> [Value; N] {
    fields(arguments.closure().environment())
}

/// A field that is known to hold another record.
#[inline]
pub fn nested(field: Value) -> Environment {
    Environment::from_value(field).expect("this field holds a record")
}

/// A field that is known to hold an object.
#[inline]
pub fn object(field: Value) -> patas_vm::Object {
    patas_vm::Object::from_value(field).expect("this field holds an object")
}
