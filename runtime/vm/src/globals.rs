//! Global variables, for a language that wants nothing more of them than names and values. They are the
//! properties of one watched object, so one that is never assigned again is a constant to compiled code.

use patas_layout::Value;

use crate::{Class, Closure, Key, Native, NativeFn, Object, Result, Shape, ShapeSpec, Vm};

impl Vm {
    /// The object that holds the current realm's variables.
    pub fn global_variables(&mut self) -> Object {
        self.realm.variables.get().unwrap_or_else(|| {
            let shape = Shape::root(self, ShapeSpec::new(Class::default(), Value::HOLE, 0));
            let variables = Object::new(self, shape);
            variables.make_watched(self);
            self.realm.variables.set(Some(variables));
            self.heap.write_barrier(self.realm.cell());
            variables
        })
    }

    /// The value of a variable of the current realm. `None` if it has not been defined.
    pub fn global(&mut self, name: Key) -> Option<Value> {
        let variables = self.global_variables();
        variables.lookup(name).map(|variable| variables.get(variable.slot))
    }

    /// Assigns to a variable, and gives `value`. `None` if there is no such variable.
    pub fn set_global(&mut self, name: Key, value: Value) -> Option<Value> {
        let variables = self.global_variables();
        variables.set(self, variables.lookup(name)?, value);
        Some(value)
    }

    /// Assigns to a variable, which this makes if need be, and gives `value`.
    pub fn define_global(&mut self, name: Key, value: Value) -> Result<Value> {
        self.global_variables().set_field(self, name, value)
    }

    /// Makes a variable that holds a Rust function.
    pub fn define_native(&mut self, name: &str, parameter_count: u16, call: NativeFn) -> Result<()> {
        let function = self.new_native(name.into(), parameter_count, 0, Native { call, intrinsic: None });
        let (closure, name) = (Closure::new(self, function, self.root_environment()), self.key(name));
        self.define_global(name, closure.into()).map(drop)
    }
}
