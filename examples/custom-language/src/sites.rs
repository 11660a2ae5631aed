//! All that bytecode leaves to the language. A generic function says what a site means, and stubs make it fast.

use patas::Value;
use patas::mir::{Checks, FloatUnary, Op, Type};
use patas::vm::{Draft, Inputs, Result, Site, Vm, generators};

use crate::{Language, Pebble};

// ANCHOR: sites
patas::vm::sites! {
    pub enum Sites {
        GetGlobal: get_global, stubs(generators::get_global);
        SetGlobal: set_global, stubs(generators::set_global);
        DefineGlobal: |vm, site, [value, ..]| vm.define_global(site.name(), value);
        Equal: |_, _, [left, right, _]| Ok(Value::bool(left == right));
        Operator: operator;
        Floor: floor, stubs(floor_stub);
    }
}

fn get_global(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    vm.global(site.name()).ok_or_else(|| vm.error(format!("`{}` is not defined", site.name())))
}
// ANCHOR_END: sites

fn set_global(vm: &mut Vm, site: &Site, inputs: Inputs) -> Result<Value> {
    get_global(vm, site, inputs)?;
    vm.define_global(site.name(), inputs[0])
}

// ANCHOR: operator
/// Runs only when an arithmetic or comparison instruction has no answer of its own.
fn operator(vm: &mut Vm, site: &Site, [left, right, _]: Inputs) -> Result<Value> {
    let problem = match left.as_int32().and(right.as_int32()) {
        Some(0) => "division by zero",
        Some(_) => "integer overflow",
        None => "expected numbers",
    };
    let (left, right) = (Pebble.display(vm, left)?, Pebble.display(vm, right)?);
    Err(vm.error(format!("{problem} in {left} {} {right}", site.name())))
}
// ANCHOR_END: operator

// ANCHOR: floor
fn floor(vm: &mut Vm, _: &Site, [value, ..]: Inputs) -> Result<Value> {
    match value.as_number().map(f64::floor) {
        Some(whole) if whole == f64::from(whole as i32) => Ok(Value::int32(whole as i32)),
        _ => Err(Pebble.display(vm, value).map(|text| vm.error(format!("floor {text} is no integer")))?),
    }
}

fn floor_stub(_: &mut Vm, _: &Site, _: Inputs) -> Option<Draft> {
    Some(Draft::write(1, |w| {
        let number = w.unbox(Type::Float64, w.input(0));
        let whole = w.emit(Op::FloatUnary(FloatUnary::Floor), &[number]);
        w.emit(Op::FloatToInt32(Checks::empty()), &[whole])
    }))
}
// ANCHOR_END: floor
