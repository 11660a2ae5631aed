//! `Math`.

mod intrinsics;
mod sum;

use std::cell::RefCell;
use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

use patas_layout::number::truncate_to_int32;
use patas_mir::{Effects, FloatUnary};
use patas_vm::{Arguments, Result, Value, Vm, helper};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use self::intrinsics::Extreme;
use crate::convert::{to_int32, to_number};
use crate::library::{Builtin, Table, builtin, constant, install, link};
use crate::{globals, number};

const CONSTANTS: Table = &[
    constant("E", consts::E),
    constant("LN10", consts::LN_10),
    constant("LN2", consts::LN_2),
    constant("LOG10E", consts::LOG10_E),
    constant("LOG2E", consts::LOG2_E),
    constant("PI", consts::PI),
    constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    constant("SQRT2", consts::SQRT_2),
];

/// The row of a function of doubles that compiled code calls directly, with no frame and nothing boxed.
macro_rules! pure {
    ($name:ident($($parameter:ident),+) = $body:expr) => {{
        helper! {
            static HELPER: Effects::PURE => fn $name(_vm $(, $parameter: f64)+) -> f64 { $body }
        }
        let call = |vm: &mut Vm, arguments: Arguments| {
            let [$($parameter),+] = numbers(vm, arguments)?;
            Ok(Value::number($body))
        };
        builtin(stringify!($name), [$(stringify!($parameter)),+].len() as u16, call)
            .with_intrinsic(|_, arguments| intrinsics::call(&HELPER, arguments))
    }};
}

const FUNCTIONS: Table = &[
    builtin("abs", 1, |vm, it| unary(vm, it, f64::abs)).with_intrinsic(intrinsics::abs),
    builtin("ceil", 1, |vm, it| unary(vm, it, f64::ceil)).with_intrinsic(|_, it| {
        intrinsics::whole(it, f64::ceil, |w, x| intrinsics::unary(w, FloatUnary::Ceil, x))
    }),
    builtin("floor", 1, |vm, it| unary(vm, it, f64::floor)).with_intrinsic(|_, it| {
        intrinsics::whole(it, f64::floor, |w, x| intrinsics::unary(w, FloatUnary::Floor, x))
    }),
    builtin("round", 1, |vm, it| unary(vm, it, round))
        .with_intrinsic(|_, it| intrinsics::whole(it, round, intrinsics::round)),
    builtin("trunc", 1, |vm, it| unary(vm, it, f64::trunc))
        .with_intrinsic(|_, it| intrinsics::whole(it, f64::trunc, intrinsics::trunc)),
    builtin("sqrt", 1, |vm, it| unary(vm, it, f64::sqrt)).with_intrinsic(intrinsics::sqrt),
    builtin("max", 2, max).with_intrinsic(|_, it| intrinsics::extreme(it, Extreme::Greatest)),
    builtin("min", 2, min).with_intrinsic(|_, it| intrinsics::extreme(it, Extreme::Least)),
    builtin("imul", 2, imul).with_intrinsic(intrinsics::imul),
    builtin("random", 0, random).with_intrinsic(intrinsics::random),
    builtin("pow", 2, pow).with_intrinsic(intrinsics::pow),
    pure!(acos(x) = x.acos()),
    pure!(asin(x) = x.asin()),
    pure!(atan(x) = x.atan()),
    pure!(atan2(y, x) = y.atan2(x)),
    pure!(cos(x) = x.cos()),
    pure!(exp(x) = x.exp()),
    pure!(log(x) = x.ln()),
    pure!(sin(x) = x.sin()),
    pure!(tan(x) = x.tan()),
    pure!(acosh(x) = if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    pure!(asinh(x) = libm::asinh(x)),
    pure!(atanh(x) = libm::atanh(x)),
    pure!(cbrt(x) = libm::cbrt(x)),
    pure!(cosh(x) = libm::cosh(x)),
    pure!(expm1(x) = libm::expm1(x)),
    pure!(log10(x) = x.log10()),
    pure!(log1p(x) = libm::log1p(x)),
    pure!(log2(x) = x.log2()),
    pure!(sinh(x) = libm::sinh(x)),
    pure!(tanh(x) = libm::tanh(x)),
    pure!(clz32(x) = f64::from(truncate_to_int32(x).leading_zeros())),
    pure!(f16round(x) = number::round_to_half(x)),
    pure!(fround(x) = if x.is_nan() { f64::NAN } else { f64::from(x as f32) }),
    pure!(sign(x) = if x == 0.0 { x } else { x.signum() }),
    builtin("hypot", 2, hypot),
    builtin("sumPrecise", 1, sum::sum_precise),
];

/// A realm's source of `Math.random`.
pub struct Random(RefCell<SmallRng>);

impl Default for Random {
    fn default() -> Self {
        // The standard library seeds its hashers from the operating system.
        Self(SmallRng::seed_from_u64(RandomState::new().hash_one(())).into())
    }
}

impl Random {
    pub fn seed(&self, seed: u64) {
        self.0.replace(SmallRng::seed_from_u64(seed));
    }

    fn next(&self) -> f64 {
        self.0.borrow_mut().random()
    }
}

pub const GLOBALS: Table = &[link("Math", &NAMESPACE)];

static NAMESPACE: Builtin =
    Builtin::object(FUNCTIONS).tagged("Math").on_completion(|vm, math| install(vm, math, CONSTANTS));

#[inline]
fn numbers<const N: usize>(vm: &mut Vm, arguments: Arguments) -> Result<[f64; N]> {
    let mut numbers = [0.0; N];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number = to_number(vm, arguments.get(index))?;
    }
    Ok(numbers)
}

#[inline]
fn unary(vm: &mut Vm, arguments: Arguments, function: fn(f64) -> f64) -> Result<Value> {
    Ok(Value::number(function(to_number(vm, arguments.get(0))?)))
}

/// Halves go up. Adding a half and taking the floor would round twice, and lose a negative zero.
fn round(x: f64) -> f64 {
    if x.ceil() - 0.5 > x { x.ceil() - 1.0 } else { x.ceil() }
}

fn max(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    best(vm, arguments, f64::NEG_INFINITY, |x, best| x.total_cmp(&best).is_gt())
}

fn min(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    best(vm, arguments, f64::INFINITY, |x, best| x.total_cmp(&best).is_lt())
}

/// NaN beats everything.
fn best(vm: &mut Vm, arguments: Arguments, worst: f64, beats: fn(f64, f64) -> bool) -> Result<Value> {
    let best = arguments.iter().try_fold(worst, |best, argument| {
        let x = to_number(vm, argument)?;
        Ok(if x.is_nan() || (!best.is_nan() && beats(x, best)) { x } else { best })
    });
    best.map(Value::number)
}

fn hypot(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    arguments.iter().try_fold(0.0, |length: f64, it| Ok(length.hypot(to_number(vm, it)?))).map(Value::number)
}

fn pow(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let [base, exponent] = numbers(vm, arguments)?;
    Ok(Value::number(number::exponentiate(base, exponent)))
}

fn imul(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(Value::int32(to_int32(vm, arguments.get(0))?.wrapping_mul(to_int32(vm, arguments.get(1))?)))
}

fn random(vm: &mut Vm, _: Arguments) -> Result<Value> {
    Ok(Value::double(globals(vm).builtins.random.next()))
}
