//! `performance.now`.

use std::time::Instant;

use patas_vm::{Arguments, Result, Value, Vm};

use crate::globals;
use crate::library::{Builtin, Table, builtin, link};

const FUNCTIONS: Table = &[builtin("now", 0, now)];

/// When the realm was made.
pub struct TimeOrigin(Instant);

impl Default for TimeOrigin {
    fn default() -> Self {
        Self(Instant::now())
    }
}

pub const GLOBALS: Table = &[link("performance", &NAMESPACE)];

static NAMESPACE: Builtin = Builtin::object(FUNCTIONS);

fn now(vm: &mut Vm, _: Arguments) -> Result<Value> {
    Ok(Value::double(globals(vm).builtins.time_origin.0.elapsed().as_secs_f64() * 1000.0))
}
