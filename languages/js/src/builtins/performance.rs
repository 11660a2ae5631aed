//! `performance.now`.

use std::time::Instant;

use patas_vm::{Arguments, Result, Value, Vm};

use super::support::{Table, builtin, install_namespace};
use crate::globals;

const FUNCTIONS: Table = &[builtin("now", 0, now)];

/// When the realm was made.
pub struct TimeOrigin(Instant);

impl Default for TimeOrigin {
    fn default() -> Self {
        Self(Instant::now())
    }
}

pub fn install(vm: &mut Vm) -> Result<()> {
    install_namespace(vm, "performance", FUNCTIONS, &[]).map(drop)
}

fn now(vm: &mut Vm, _: Arguments) -> Result<Value> {
    Ok(Value::double(globals(vm).builtins.time_origin.0.elapsed().as_secs_f64() * 1000.0))
}
