//! The ways into a function. A bound method and a class are closures, of code that the compiler has made from a
//! method's body. Their environment is a *wrapper*: what they stand for, and the method's own environment.

use patas_bytecode::{Declaration, RecordId};
use patas_vm::{Closure, Environment, Function, Result, Value, Vm};

/// A method's records follow each other in this order. A function's flags say which it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entrance {
    /// `this`, if there is one, is the receiver.
    Direct,
    /// `this` is the payload.
    Bound,
    /// `this` is a new instance of the class that was called. The payload is that class's methods.
    Constructor,
}

/// The variables of a wrapper.
pub const PAYLOAD: u16 = 0;
pub const ENVIRONMENT: u16 = 1;

impl Entrance {
    /// A new function, with feedback of its own, that enters the method `direct` in this way. `sibling` is any
    /// function of the method's script.
    pub fn function(self, vm: &mut Vm, sibling: Function, direct: Declaration) -> Function {
        let record = RecordId::from_u32(direct.record.as_u32() + self as u32);
        vm.new_sibling(sibling, Declaration { record, flags: self as u32, ..direct })
    }

    /// The payload of `value`, if that is a closure with this entrance.
    pub fn payload(self, value: Value) -> Option<Value> {
        let closure =
            Closure::from_value(value).filter(|it| it.function().declaration.flags == self as u32)?;
        Some(closure.environment().get(PAYLOAD.into()))
    }
}

/// A closure of `function` with a new wrapper.
pub fn wrap(vm: &mut Vm, function: Function, payload: Value, environment: Environment) -> Result<Value> {
    let wrapper = Environment::new(vm, Some(vm.root_environment()), 2, payload)?;
    wrapper.set(vm, ENVIRONMENT.into(), environment.into());
    Ok(Closure::new(vm, function, wrapper).into())
}
