//! All that a Lox program can do to the world outside it.

use std::sync::LazyLock;
use std::time::Instant;

use patas_vm::{Arguments, Inputs, Result, Site, Value, Vm};

use super::errors::arity_message;
use super::value::to_text;

pub fn print(vm: &mut Vm, _: &Site, [value, ..]: Inputs) -> Result<Value> {
    vm.write_output(&(to_text(value) + "\n")).map_err(|why| vm.error(format_args!("Can't print: {why}.")))?;
    Ok(value)
}

/// The seconds since it was first called.
pub fn clock(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    if !arguments.is_empty() {
        return Err(vm.error(arity_message(0, arguments.len())));
    }
    Ok(Value::double(START.elapsed().as_secs_f64()))
}
