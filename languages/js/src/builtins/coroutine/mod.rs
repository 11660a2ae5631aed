//! Generators, async functions and async generators.

use patas_js_compiler::FunctionFlags;
use patas_vm::{Object, Vm};

use crate::class;
use crate::library::Builtin;

/// The built-in objects of one kind of function that can be suspended.
pub struct Kind {
    /// What such functions inherit from.
    pub function_prototype: &'static Builtin,
}

static FUNCTION_PROTOTYPE: Builtin =
    Builtin::object(&[]).inheriting(Some(&super::function::PROTOTYPE)).for_instances(class::FUNCTION);

impl Kind {
    pub fn of(_: FunctionFlags) -> Self {
        Self { function_prototype: &FUNCTION_PROTOTYPE }
    }

    /// What the `prototype` of a generator function inherits from.
    pub fn instance_prototype(&self, vm: &mut Vm) -> Object {
        super::iterator::PROTOTYPE.get(vm)
    }
}
