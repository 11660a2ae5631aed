//! The dispatch loop. It is also the reference for what each instruction means and records.

use patas_bytecode::{Arithmetic, CallId, ChildId, Comparison, Instruction, Operand, Register, SiteId};
use patas_layout::{Integers, Value};
use patas_vm::{Activation, Closure, Elements, Environment, Result, Thrown, Vm};
use smallvec::SmallVec;

use crate::cursor::{Cursor, Saved};
use crate::sites::{run_any_site, run_site};

/// Runs until the activation's outermost frame returns, or until something throws.
pub fn execute(vm: &mut Vm, activation: &Activation, start: Saved) -> Result<Value> {
    // The loop is compiled once for each meaning of numbers, so that no instruction has to ask.
    match vm.conventions.integers {
        Integers::FormOfDouble => dispatch::<false>(vm, activation, start),
        Integers::OwnType => dispatch::<true>(vm, activation, start),
    }
}

#[inline(never)]
fn dispatch<const OWN_INTEGERS: bool>(vm: &mut Vm, activation: &Activation, start: Saved) -> Result<Value> {
    let integers = if OWN_INTEGERS { Integers::OwnType } else { Integers::FormOfDouble };
    let mut at = start.load();
    at.show(activation);
    // ANCHOR: dispatch
    loop {
        match *at.instruction() {
            Instruction::Move { dst, src } => at.finish(dst, at.read(src)),
            Instruction::LoadConstant { dst, constant } => at.finish(dst, at.body().constants[constant]),

            Instruction::Arithmetic { op, dst, left, right, site } => {
                let result = arithmetic(vm, at, integers, op, at.read(left), at.read(right), site)?;
                at.finish(dst, result);
            }
            // ANCHOR_END: dispatch
            Instruction::Compare { op, dst, left, right, site } => {
                let holds = compare(vm, at, op, at.read(left), at.read(right), site)?;
                at.finish(dst, Value::bool(holds));
            }
            Instruction::Test { when, dst, value } => {
                at.finish(dst, Value::bool(vm.is_truthy(at.read(value)) == when))
            }
            Instruction::HasKind { dst, value, kinds } => {
                at.finish(dst, Value::bool(kinds.admits(at.read(value))))
            }

            Instruction::Jump { target } => at.jump(target),
            Instruction::JumpIf { when, value, target } => {
                at.jump_if(vm.is_truthy(at.read(value)) == when, target)
            }
            Instruction::JumpIfKind { value, kinds, target } => {
                at.jump_if(kinds.admits(at.read(value)), target)
            }
            Instruction::JumpIfCompare { op, when, left, right, site, target } => {
                let holds = compare(vm, at, op, at.read(left), at.read(right), site)?;
                at.jump_if(holds == when, target);
            }
            Instruction::Switch { value, table } => {
                let targets = &at.body().bytecode.tables[table];
                match at.read(value).as_int32().and_then(|case| targets.get(case as usize)) {
                    Some(&target) => at.jump(target),
                    None => at.advance(),
                }
            }
            Instruction::LoopHeader {} => {
                // ANCHOR: tick
                let function = at.function();
                function.budget.update(|budget| budget - 1);
                if function.budget.get() >= 0 && !vm.is_interrupted() {
                    at.advance();
                    continue;
                }
                match warm_up_in_loop(vm, activation, at.save())? {
                    Next::At(place) => at = place.load(),
                    Next::Finished(result) => return Ok(result),
                }
                // ANCHOR_END: tick
            }

            Instruction::Site0 { dst, site } => at = run_site(vm, at, dst, site, [])?,
            Instruction::Site1 { dst, a, site } => at = run_site(vm, at, dst, site, [at.read(a)])?,
            Instruction::Site2 { dst, a, b, site } => {
                at = run_site(vm, at, dst, site, [at.read(a), at.read(b)])?
            }
            Instruction::Site3 { dst, a, b, c, site } => {
                at = run_site(vm, at, dst, site, [at.read(a), at.read(b), at.read(c)])?;
            }

            Instruction::Call { operands, count, call, .. } => {
                at.write_call(vm.top(), at.list(operands, count));
                at = call_top(vm, activation, at, call)?;
            }
            Instruction::CallSpread { callee, receiver, extra, arguments, call, .. } => {
                write_spread(vm, at.save(), [callee, receiver, extra, arguments])?;
                at = call_top(vm, activation, at, call)?;
            }
            Instruction::Return { value } => {
                let result = at.read(value);
                let Some(caller) = at.leave(vm, activation) else { return Ok(result) };
                at = caller;
                at.complete(result);
            }
            Instruction::Throw { value } => {
                at.save();
                return Err(vm.throw(at.read(value)));
            }
            Instruction::Catch { dst } => at.finish(dst, vm.take_exception()),

            Instruction::NewElements { dst, operands, count, site } => {
                at.finish(dst, new_elements(vm, at.save(), at.list(operands, count), site)?);
            }
            Instruction::NewClosure { dst, environment, child } => {
                at.finish(dst, new_closure(vm, at.save(), environment, child));
            }
            Instruction::LoadEnvironment { dst } => {
                let callee =
                    Closure::from_value(at.frame.get(Register::CALLEE)).expect("a closure is running");
                at.finish(dst, callee.environment().into());
            }
            Instruction::NewEnvironment { dst, parent, fill, size } => {
                at.save();
                let made =
                    Environment::new(vm, Some(environment(at, parent, 0)), size.into(), at.read(fill))?;
                at.finish(dst, made.into());
            }
            Instruction::LoadCaptured { dst, environment: from, depth, index } => {
                at.finish(dst, environment(at, from, depth).get(index.into()));
            }
            Instruction::StoreCaptured { environment: from, depth, index, value } => {
                environment(at, from, depth).set(vm, index.into(), at.read(value));
                at.advance();
            }
        }
    }
}

#[inline(always)]
fn arithmetic(
    vm: &mut Vm,
    at: Cursor,
    integers: Integers,
    op: Arithmetic,
    left: Value,
    right: Value,
    site: SiteId,
) -> Result<Value> {
    let site = at.site(site);
    // Each arm is compiled for its own operation.
    macro_rules! specialised {
        ($($name:ident)*) => {
            match op {
                $(Arithmetic::$name => patas_vm::arithmetic(integers, Arithmetic::$name, left, right, site),)*
            }
        };
    }
    let result = specialised!(Add Sub Mul Div Rem And Or Xor ShiftLeft ShiftRight ShiftRightUnsigned);
    result.map_or_else(|| run_any_site(vm, at, site, [left, right, Value::HOLE]), Ok)
}

#[inline(always)]
fn compare(vm: &mut Vm, at: Cursor, op: Comparison, left: Value, right: Value, site: SiteId) -> Result<bool> {
    let site = at.site(site);
    match patas_vm::compare(op, left, right, site) {
        Some(holds) => Ok(holds),
        None => Ok(run_any_site(vm, at, site, [left, right, Value::HOLE])? == Value::TRUE),
    }
}

/// Makes the call whose frame is written, and gives the place to go on from: in the callee if that is
/// interpreted, and otherwise after the call.
#[inline(always)]
fn call_top(vm: &mut Vm, activation: &Activation, mut at: Cursor, call: CallId) -> Result<Cursor> {
    at.save();
    let (top, site) = (vm.top(), at.call_site(call));
    let callee = top.get(Register::CALLEE);
    let function = Closure::from_value(callee).map(Closure::function);
    site.hits.update(|hits| hits.wrapping_add(1));
    if !site.always_calls(callee) && !function.is_some_and(|function| site.expects(function)) {
        vm.record_call(at.function(), call)?;
    }
    if let Some(function) = function
        && let Some(body) = function.interpreted_body()
        && function.budget.get() > 0
        && !vm.is_interrupted()
    {
        let entry = Cursor::enter(vm, function, body, top, Some(at.frame))?;
        entry.show(activation);
        return Ok(entry);
    }
    at.complete(call_out(vm)?);
    Ok(at)
}

#[inline(never)]
fn call_out(vm: &mut Vm) -> Result<Value> {
    vm.call_top()
}

#[inline(never)]
fn write_spread(vm: &mut Vm, saved: Saved, operands: [Operand; 4]) -> Result<()> {
    let at = saved.load();
    let [callee, receiver, extra, list] = operands.map(|operand| at.read(operand));
    let list = Elements::from_value(list).expect("the arguments of a spread call are elements");
    vm.write_spread(callee, receiver, extra, list)
}

enum Next {
    At(Saved),
    /// The activation's outermost frame has returned.
    Finished(Value),
}

/// The budget has run out at a loop header. If compiled code can take over there, it gets the frame.
#[cold]
#[inline(never)]
fn warm_up_in_loop(vm: &mut Vm, activation: &Activation, saved: Saved) -> Result<Next> {
    let mut at = saved.load();
    let Some(entry) = vm.warm_up(at.function(), Some(at.pc()))?.filter(|_| vm.has_native_stack()) else {
        at.advance();
        return Ok(Next::At(at.save()));
    };
    let link = at.frame.link();
    let caller = at.leave(vm, activation);
    // SAFETY: the frame is the topmost, and the entry is for its function and this header.
    let status = unsafe { vm.replace_frame(at.frame, entry) };
    if status == Value::RESUME {
        at.frame.set_link(link);
        let resumption = vm.take_resumption();
        return crate::take_over(vm, activation, resumption).map(Next::At);
    }
    match caller {
        _ if status == Value::THROWN => Err(Thrown),
        None => Ok(Next::Finished(status)),
        Some(mut caller) => {
            caller.complete(status);
            Ok(Next::At(caller.save()))
        }
    }
}

#[inline(never)]
fn new_elements(vm: &mut Vm, saved: Saved, operands: &[Operand], site: SiteId) -> Result<Value> {
    let at = saved.load();
    let values: SmallVec<[Value; 8]> = operands.iter().map(|&operand| at.read(operand)).collect();
    values.iter().for_each(|&value| at.site(site).results.record(value));
    Elements::from_values(vm, &values).map(Value::from)
}

#[inline(never)]
fn new_closure(vm: &mut Vm, saved: Saved, captured: Operand, child: ChildId) -> Value {
    let at = saved.load();
    let function = vm.child_function(at.function(), child);
    Closure::new(vm, function, environment(at, captured, 0)).into()
}

#[inline(always)]
fn environment(at: Cursor, operand: Operand, depth: u16) -> Environment {
    let found = Environment::from_value(at.read(operand)).and_then(|it| it.ancestor(depth.into()));
    found.expect("the operand is an environment with that many parents")
}
