//! The C functions that only baseline code calls. Each gives its result boxed, or [`Value::THROWN`].

use cranelift_entity::EntityRef;
use patas_bytecode::{Arithmetic, CallId, ChildId};
use patas_layout::{Address, Integers, Value};
use patas_vm::entry::status;
use patas_vm::{CallSite, Closure, Elements, Environment, Frame, Function, Site, Vm};
use smallvec::SmallVec;

use crate::body;

pub extern "C" fn arithmetic(_: &mut Vm, site: &Site, left: Value, right: Value, op: Arithmetic) -> Value {
    patas_vm::arithmetic(Integers::FormOfDouble, op, left, right, site).expect("both operands are numbers")
}

pub extern "C" fn own_type_arithmetic(
    _: &mut Vm,
    site: &Site,
    left: Value,
    right: Value,
    op: Arithmetic,
) -> Value {
    patas_vm::arithmetic(Integers::OwnType, op, left, right, site)
        .expect("the thunk sends the rest to the site")
}

/// Learns from the call whose frame is written at the top, and makes it. The caller is found by walking
/// the stack, which is slow but spares every call the code to name it.
pub extern "C" fn record_and_call(vm: &mut Vm, site: &CallSite) -> Value {
    let caller = vm.innermost_frame().expect("the call is in its code's table").function;
    let calls = body(&caller).calls.values().as_slice();
    let call = CallId::new(calls.element_offset(site).expect("the site is the caller's"));
    status(vm.record_call(caller, call).and_then(|()| vm.call_top()))
}

/// Writes the outgoing frame of a `CallSpread`.
pub extern "C" fn write_spread(
    vm: &mut Vm,
    callee: Value,
    receiver: Value,
    extra: Value,
    list: Value,
) -> Value {
    let list = Elements::from_value(list).expect("the arguments of a spread call are elements");
    status(vm.write_spread(callee, receiver, extra, list).map(|()| Value::HOLE))
}

pub extern "C" fn throw(vm: &mut Vm, exception: Value) -> Value {
    status(Err(vm.throw(exception)))
}

/// An interrupt cannot be caught, and goes on to the next handler out.
pub extern "C" fn catch(vm: &mut Vm) -> Value {
    if vm.is_interrupted() { Value::THROWN } else { vm.take_exception() }
}

/// Runs the `NewElements` that has this site.
///
/// # Safety
/// The topmost frame must be at that instruction.
pub unsafe extern "C" fn new_elements(vm: &mut Vm, site: &Site) -> Value {
    let body = body(&site.function);
    // SAFETY: the caller's promise.
    let frame = unsafe { Frame::at(vm.context.top - body.bytecode.frame_size() as Address) };
    let mut values: SmallVec<[Value; 8]> = SmallVec::new();
    body.bytecode.for_each_operand(site.pc, |operand| {
        values.extend(operand.as_register().map(|register| frame.get(register)));
        values.extend(operand.as_constant().map(|constant| body.constants[constant]));
    });
    values.iter().for_each(|&value| site.results.record(value));
    status(Elements::from_values(vm, &values).map(Value::from))
}

pub extern "C" fn new_closure(vm: &mut Vm, parent: Function, child: ChildId, captured: Value) -> Value {
    let function = vm.child_function(parent, child);
    Closure::new(vm, function, environment(captured)).into()
}

pub extern "C" fn new_environment(vm: &mut Vm, parent: Value, fill: Value, size: u32) -> Value {
    status(Environment::new(vm, Some(environment(parent)), size, fill).map(Value::from))
}

fn environment(value: Value) -> Environment {
    Environment::from_value(value).expect("the operand is an environment")
}
