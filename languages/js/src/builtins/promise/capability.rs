//! A new promise of any constructor, and the means to settle it.

use patas_vm::{Arguments, Environment, Object, Result, Value, Vm};

use super::{CONSTRUCTOR, Outcome, resolution, status};
use crate::error::type_error;
use crate::function::{self, require_callable, require_constructor};
use crate::library::{Builtin, builtin, record};
use crate::value::UNDEFINED;

/// It closes over the two functions that it has been given.
static EXECUTOR: Builtin = Builtin::function(builtin("", 2, keep_functions));

/// A PromiseCapability Record whose functions are given to no program.
#[derive(Clone, Copy)]
pub enum Capability {
    /// A plain promise, which needs none.
    Plain(Object),
    /// What [`with_functions`] gives.
    Custom(Environment),
}

impl Capability {
    pub fn new(vm: &mut Vm, constructor: Value) -> Result<Self> {
        if CONSTRUCTOR.is(vm, constructor) {
            return Ok(Self::Plain(status::new(vm)));
        }
        let fields = with_functions(vm, constructor)?;
        Ok(Self::Custom(record::new(vm, fields)))
    }

    pub fn value(self) -> Value {
        match self {
            Self::Plain(promise) => promise.into(),
            Self::Custom(fields) => fields.value(),
        }
    }

    pub fn from_value(value: Value) -> Option<Self> {
        Object::from_value(value)
            .map(Self::Plain)
            .or_else(|| Environment::from_value(value).map(Self::Custom))
    }

    /// It may be any object.
    pub fn promise(self) -> Object {
        match self {
            Self::Plain(promise) => promise,
            Self::Custom(fields) => record::object(fields.get(0)),
        }
    }

    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        match self {
            Self::Plain(promise) => resolution::settle(vm, promise, outcome),
            Self::Custom(fields) => {
                let ([_, resolve, reject], Ok(result) | Err(result)) = (record::fields(fields), outcome);
                function::call(vm, if outcome.is_ok() { resolve } else { reject }, UNDEFINED, &[result])?;
            }
        }
        Ok(())
    }
}

/// NewPromiseCapability: a promise, and the functions that resolve and reject it.
pub fn with_functions(vm: &mut Vm, constructor: Value) -> Result<[Value; 3]> {
    if CONSTRUCTOR.is(vm, constructor) {
        let promise = status::new(vm);
        let [resolve, reject] = resolution::functions(vm, promise);
        return Ok([promise.into(), resolve, reject]);
    }
    let new_target = require_constructor(vm, constructor)?;
    let kept = record::new(vm, [UNDEFINED; 2]);
    let executor = EXECUTOR.with_environment(vm, kept);
    let promise = function::construct(vm, constructor, [executor.into()], new_target)?;
    Ok([promise.into(), require_callable(vm, kept.get(0))?, require_callable(vm, kept.get(1))?])
}

fn keep_functions(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let kept = arguments.closure().environment();
    if record::fields(kept) != [UNDEFINED; 2] {
        return Err(type_error(vm, "the executor of this promise has already been given its functions"));
    }
    kept.set(vm, 0, arguments.get(0));
    kept.set(vm, 1, arguments.get(1));
    Ok(UNDEFINED)
}
