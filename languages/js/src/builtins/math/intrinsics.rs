//! Stubs for `Math`. Where a result is usually an int32 there is a stub that gives one, and a second for when
//! it is not. Input 0 is the receiver, which they ignore.

use patas_cache::{Local, Writer};
use patas_heap::{Cell, Fixed};
use patas_layout::number::exact_int32;
use patas_mir::{Checks, Condition, Constant, Effects, FloatOp, FloatUnary, Heap, Helper, IntOp, Op, Type};
use patas_vm::{Arguments, Draft, Value, Vm, helper};

use crate::{Globals, globals, number};

const RANDOM_STATE: Heap = Heap::language(0);

helper! {
    static POW: Effects::PURE => fn power(_vm, base: f64, exponent: f64) -> f64 {
        number::exponentiate(base, exponent)
    }

    static RANDOM: Effects::PURE.reading(RANDOM_STATE).writing(RANDOM_STATE) => fn next_random(_vm, globals: Cell) -> f64 {
        Fixed::<Globals>::downcast(globals).expect("the stub passes its globals").builtins.random.next()
    }
}

/// A stub that takes `count` arguments unboxed as `ty`, if this call has such arguments.
fn on(
    arguments: Arguments,
    count: usize,
    ty: Type,
    body: impl FnOnce(&mut Writer, &[Local]) -> Local,
) -> Option<Draft> {
    (arguments.len() == count && arguments.iter().all(|it| ty.unboxes_from().admits(it))).then(|| {
        Draft::write(1 + count, |w| {
            let operands: Vec<_> = (1..=count).map(|input| w.unbox(ty, w.input(input))).collect();
            body(w, &operands)
        })
    })
}

pub fn unary(w: &mut Writer, op: FloatUnary, x: Local) -> Local {
    w.emit(Op::FloatUnary(op), &[x])
}

fn minus(w: &mut Writer, x: Local, amount: f64) -> Local {
    let amount = w.constant(Constant::float64(amount));
    w.emit(Op::Float(FloatOp::Sub), &[x, amount])
}

/// `left <comparison> right ? yes : no`.
fn choose(w: &mut Writer, comparison: Op, [left, right]: [Local; 2], yes: Local, no: Local) -> Local {
    let holds = w.emit(comparison, &[left, right]);
    w.emit(Op::Select, &[holds, yes, no])
}

/// `result` as an int32, if it is one for the call at hand.
fn narrowed(w: &mut Writer, result: Local, example: f64) -> Local {
    exact_int32(example).map_or(result, |_| w.emit(Op::FloatToInt32(Checks::NEGATIVE_ZERO), &[result]))
}

pub fn call(helper: &'static Helper, arguments: Arguments) -> Option<Draft> {
    on(arguments, helper.parameters.len(), Type::Float64, |w, operands| w.call_helper(helper, operands))
}

pub fn sqrt(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    on(arguments, 1, Type::Float64, |w, x| unary(w, FloatUnary::Sqrt, x[0]))
}

pub fn abs(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    if arguments.get(0).as_int32().and_then(i32::checked_abs).is_none() {
        return on(arguments, 1, Type::Float64, |w, x| unary(w, FloatUnary::Abs, x[0]));
    }
    on(arguments, 1, Type::Int32, |w, x| {
        let zero = w.constant(Constant::Int32(0));
        let negated = w.emit(Op::Int(IntOp::Sub, Checks::OVERFLOW), &[zero, x[0]]);
        choose(w, Op::CompareInt(Condition::Less), [x[0], zero], negated, x[0])
    })
}

/// A function that rounds to a whole number, as Rust and as steps of a stub.
pub fn whole(
    arguments: Arguments,
    function: fn(f64) -> f64,
    steps: fn(&mut Writer, Local) -> Local,
) -> Option<Draft> {
    let example = function(arguments.get(0).as_number()?);
    // Handed on bare, a checked quotient would seem to be truncated by `Math.floor(a / b) | 0`, and lose its check.
    on(arguments, 1, Type::Int32, |w, x| w.emit(Op::Assume(Type::Int32), x)).or_else(|| {
        on(arguments, 1, Type::Float64, |w, x| {
            let rounded = steps(w, x[0]);
            narrowed(w, rounded, example)
        })
    })
}

pub fn round(w: &mut Writer, x: Local) -> Local {
    let up = unary(w, FloatUnary::Ceil, x);
    let (halfway, down) = (minus(w, up, 0.5), minus(w, up, 1.0));
    choose(w, Op::CompareFloat(Condition::Greater), [halfway, x], down, up)
}

pub fn trunc(w: &mut Writer, x: Local) -> Local {
    let (up, down) = (unary(w, FloatUnary::Ceil, x), unary(w, FloatUnary::Floor, x));
    let zero = w.constant(Constant::float64(0.0));
    choose(w, Op::CompareFloat(Condition::Less), [x, zero], up, down)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extreme {
    Greatest,
    Least,
}

pub fn extreme(arguments: Arguments, wanted: Extreme) -> Option<Draft> {
    let beats = if wanted == Extreme::Greatest { Condition::Greater } else { Condition::Less };
    let of_ints =
        on(arguments, 2, Type::Int32, |w, x| choose(w, Op::CompareInt(beats), [x[0], x[1]], x[0], x[1]));
    of_ints.or_else(|| {
        on(arguments, 2, Type::Float64, |w, x| {
            let tie = float_tie(w, wanted, x[0], x[1]);
            let unless_first = choose(w, Op::CompareFloat(beats), [x[1], x[0]], x[1], tie);
            choose(w, Op::CompareFloat(beats), [x[0], x[1]], x[0], unless_first)
        })
    })
}

/// The result where neither double beats the other. Their sum is NaN if either is, and the greater of two
/// zeros; the lesser is the negated sum of their negations.
fn float_tie(w: &mut Writer, wanted: Extreme, a: Local, b: Local) -> Local {
    let flip = |w: &mut Writer, x| if wanted == Extreme::Least { unary(w, FloatUnary::Negate, x) } else { x };
    let flipped = [flip(w, a), flip(w, b)];
    let sum = w.emit(Op::Float(FloatOp::Add), &flipped);
    let (special, size) = (flip(w, sum), unary(w, FloatUnary::Abs, sum));
    let zero = w.constant(Constant::float64(0.0));
    choose(w, Op::CompareFloat(Condition::Greater), [size, zero], a, special)
}

pub fn imul(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let multiply = |w: &mut Writer, factors: &[Local]| w.emit(Op::Int(IntOp::Mul, Checks::empty()), factors);
    on(arguments, 2, Type::Int32, multiply).or_else(|| {
        on(arguments, 2, Type::Float64, |w, x| {
            let factors = [x[0], x[1]].map(|factor| w.emit(Op::TruncateToInt32, &[factor]));
            multiply(w, &factors)
        })
    })
}

pub fn pow(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let [base, exponent] = [0, 1].map(|index| arguments.get(index)).map(Value::as_int32);
    let example =
        base.zip(exponent).map(|(base, exponent)| number::exponentiate(base.into(), exponent.into()));
    let Some(example) = example.filter(|&power| exact_int32(power).is_some()) else {
        return call(&POW, arguments);
    };
    on(arguments, 2, Type::Int32, |w, x| {
        let operands = [x[0], x[1]].map(|int| w.emit(Op::Int32ToFloat, &[int]));
        let power = w.call_helper(&POW, &operands);
        narrowed(w, power, example)
    })
}

pub fn random(vm: &mut Vm, _: Arguments) -> Option<Draft> {
    Some(Draft::write(1, |w| {
        let globals = w.data(Type::Cell, globals(vm).address());
        w.call_helper(&RANDOM, &[globals])
    }))
}
