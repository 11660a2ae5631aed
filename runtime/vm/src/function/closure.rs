//! Closures: the objects that can be called.

use patas_heap::{Cell, Fixed};
use patas_layout::Value;
use patas_layout::cell::{CellKind, closure};

use crate::handle::cell_handle;
use crate::{Environment, Function, Object, Shape, Vm};

/// A function with the environment that it captured. A native function may keep its own state there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Closure(Cell);

cell_handle!(Closure, Object, |cell| cell.kind() == CellKind::CLOSURE);

impl Closure {
    /// A closure with the shape that the language gives to this function's closures.
    #[inline]
    pub fn new(vm: &mut Vm, function: Function, environment: Environment) -> Self {
        let shape = vm.closure_shape(function);
        function.closures.update(|count| count.saturating_add(1));
        Self::with_shape(vm, shape, function, environment)
    }

    /// A closure with another shape, whose capacity must be zero. It may collect.
    #[inline]
    pub fn with_shape(vm: &mut Vm, shape: Shape, function: Function, environment: Environment) -> Self {
        Self(Object::closure(vm, shape, function.cell(), environment).cell())
    }

    /// # Safety
    /// `value` must be a closure.
    #[inline]
    pub(crate) unsafe fn from_value_unchecked(value: Value) -> Self {
        // SAFETY: the caller's promise.
        Self::from_cell(unsafe { Cell::from_address(value.bits() & Value::PAYLOAD_MASK) })
    }

    /// The same cell, for its properties.
    #[inline]
    pub fn object(self) -> Object {
        Object::from_cell(self.0)
    }

    /// It may change to a twin with the same bytecode, if the runtime gives this closure feedback of its own.
    #[inline]
    pub fn function(self) -> Function {
        // SAFETY: `with_shape`, compiled code and `split` store only a function here.
        unsafe { Fixed::from_cell(self.0.pointer(closure::FUNCTION_OFFSET).unwrap_unchecked()) }
    }

    /// What it captured, or else [`Vm::root_environment`].
    #[inline]
    pub fn environment(self) -> Environment {
        Environment::from_cell(
            self.0.pointer(closure::ENVIRONMENT_OFFSET).expect("a closure has an environment"),
        )
    }
}

impl Vm {
    /// The shape that a function's closures start with.
    #[inline]
    pub fn closure_shape(&mut self, function: Function) -> Shape {
        function.closure_shape().unwrap_or_else(|| {
            let shape = self.in_realm(function.realm, |vm| vm.language().closure_shape(vm, function));
            function.closure_shape.set(Some(shape));
            self.heap.write_barrier(function.cell());
            shape
        })
    }
}
