//! The table of rules. [`rules!`](crate::rules) gives the syntax.
//!
//! The laws for rule authors:
//!
//! 1. **Both sides give the same bits, for all operands.** Int32s wrap, shifts take five bits of their count,
//!    and a division by zero gives zero. Doubles round, and have infinities and two zeros. Only NaNs may differ.
//! 2. **The left side never exits where the rule applies, and the right side cannot.**
//! 3. **A condition on constants may make a rule true. One on [`Ready`] only says when it is worth trying.**
//! 4. **A rule need not be an improvement.** It adds a form and takes none away, and costs decide among them.
//!    But each form spends budget, so steer a rule that matches its own result, as regrouping does.
//! 5. **Write one order of operands.** Operators that commute match both ways.
//! 6. **Leave constants and identities such as `x + 0` alone.** The e-graph knows them as `fold` does.
//! 7. **Think nothing of guards, sharing or placement.** The pass sees to those for every rule.
//!
//! A test puts each rule through [`Rule::check`]. That finds mistakes but proves nothing, so know why yours holds.

use super::{Ready, Rule};
use crate::rules;

/// The built-in rules.
pub static RULES: &[Rule] = &rules! {
    // Rotations, which few languages can write.
    // ANCHOR: sample
    rotate(a: i64): (Or (Shl x a) (Ushr x {32 - a})) => (Rotl x a);
    rotate_by_xor(a: i64): (Xor (Shl x a) (Ushr x {32 - a})) => (Rotl x a) if a % 32 != 0;
    // ANCHOR_END: sample
    rotate_by_sum(a: i64): (Add (Shl x a) (Ushr x {32 - a})) => (Rotl x a) if a % 32 != 0;
    rotate_twice(a: i64, b: i64): (Rotl (Rotl x a) b) => (Rotl x {(a + b) & 31});

    // Shifts and masks.
    shr_twice(a: i64, b: i64): (Shr (Shr x a) b) => (Shr x {((a & 31) + (b & 31)).min(31)});
    ushr_twice(a: i64, b: i64): (Ushr (Ushr x a) b) => (Ushr x {a + b}) if (a & 31) + (b & 31) < 32;
    shift_out_high(a: i64): (Ushr (Shl x a) a) => (And x {low_bits(a)});
    shift_out_low(a: i64): (Shl (Shr x a) a) => (And x {high_bits(a)});
    shift_out_low_unsigned(a: i64): (Shl (Ushr x a) a) => (And x {high_bits(a)});
    mask_off_sign(a: i64): (And (Shr x a) {low_bits(a)}) => (Ushr x a);
    mask_after_ushr(a: i64, m: i64): (And (Ushr x a) m) => (Ushr x a) if keeps(m, low_bits(a));
    mask_after_shl(a: i64, m: i64): (And (Shl x a) m) => (Shl x a) if keeps(m, high_bits(a));
    mask_before_shl(a: i64, m: i64): (Shl (And x m) a) => (Shl x a) if keeps(m, low_bits(a));
    mask_before_ushr(a: i64, m: i64): (Ushr (And x m) a) => (Ushr x a) if keeps(m, high_bits(a));
    mask_before_sum(m: i64): (And (Add (And x m) y) m) => (And (Add x y) m) if is_power_of_two(m + 1);
    mask_of_shl_count: (Shl x (And y 31)) => (Shl x y);
    mask_of_shr_count: (Shr x (And y 31)) => (Shr x y);
    mask_of_ushr_count: (Ushr x (And y 31)) => (Ushr x y);

    // Logic.
    and_over_or: (Or (And x y) (And x z)) => (And x (Or y z));
    and_over_xor: (Xor (And x y) (And x z)) => (And x (Xor y z));
    or_over_and: (And (Or x y) (Or x z)) => (Or x (And y z));
    choose: (Or (And x y) (And (Xor x {-1}) z)) => (Xor (And x (Xor y z)) z);
    choose_by_xor: (Xor (And x y) (And (Xor x {-1}) z)) => (Xor (And x (Xor y z)) z);
    neither: (And (Xor x {-1}) (Xor y {-1})) => (Xor (Or x y) {-1});
    not_both: (Or (Xor x {-1}) (Xor y {-1})) => (Xor (And x y) {-1});

    // What cancels.
    add_then_sub: (Sub (Add x y) y) => x;
    sub_then_add: (Add (Sub x y) y) => x;
    xor_twice: (Xor (Xor x y) y) => x;
    sub_itself: (Sub x x) => 0;
    xor_itself: (Xor x x) => 0;
    and_itself: (And x x) => x;
    or_itself: (Or x x) => x;
    and_zero: (And x 0) => 0;
    mul_zero: (Mul x 0) => 0;
    add_negation: (Add x (Sub 0 y)) => (Sub x y);
    sub_negation: (Sub x (Sub 0 y)) => (Add x y);
    twos_complement: (Add (Xor x {-1}) 1) => (Sub 0 x);

    // Multiples of one value gather into one product, and a product that is nearly a shift comes apart.
    shift_is_product(a: i64): (Shl x a) => (Mul x {1 << (a & 31)});
    add_multiples(a: i64, b: i64): (Add (Mul x a) (Mul x b)) => (Mul x {a + b});
    sub_multiples(a: i64, b: i64): (Sub (Mul x a) (Mul x b)) => (Mul x {a - b});
    once_more(a: i64): (Add (Mul x a) x) => (Mul x {a + 1});
    once_less(a: i64): (Sub (Mul x a) x) => (Mul x {a - 1});
    shift_and_add(a: i64): (Mul x a) => (Add (Shl x {(a - 1).ilog2()}) x) if a > 9 && is_power_of_two(a - 1);
    shift_and_sub(a: i64): (Mul x a) => (Sub (Shl x {(a + 1).ilog2()}) x) if a > 3 && is_power_of_two(a + 1);
    factor_sum: (Add (Mul x y) (Mul x z)) => (Mul x (Add y z));
    factor_difference: (Sub (Mul x y) (Mul x z)) => (Mul x (Sub y z));

    // Regrouping brings the latest value in last. So constants meet, invariants hoist and recurrences shorten.
    regroup_add(x: Ready, y: Ready, z: Ready): (Add (Add x y) z) => (Add x (Add y z)) if x > y.max(z);
    regroup_mul(x: Ready, y: Ready, z: Ready): (Mul (Mul x y) z) => (Mul x (Mul y z)) if x > y.max(z);
    regroup_and(x: Ready, y: Ready, z: Ready): (And (And x y) z) => (And x (And y z)) if x > y.max(z);
    regroup_or(x: Ready, y: Ready, z: Ready): (Or (Or x y) z) => (Or x (Or y z)) if x > y.max(z);
    regroup_xor(x: Ready, y: Ready, z: Ready): (Xor (Xor x y) z) => (Xor x (Xor y z)) if x > y.max(z);
    regroup_sub_add(x: Ready, y: Ready, z: Ready): (Add (Sub x y) z) => (Add x (Sub z y)) if x > y.max(z);
    regroup_add_sub(x: Ready, y: Ready, z: Ready): (Sub (Add x y) z) => (Add x (Sub y z)) if x > y.max(z);
    regroup_sub_sub(x: Ready, y: Ready, z: Ready): (Sub (Sub x y) z) => (Sub x (Add y z)) if x > y.max(z);
    regroup_subtrahend(x: Ready, y: Ready, z: Ready): (Add (Sub y x) z) => (Sub (Add y z) x) if x > y.max(z);
    distribute(y: Ready, z: Ready): (Mul (Add x y) z) => (Add (Mul x z) (Mul y z)) if y.max(z).is_invariant();
    distribute_sub(y: Ready, z: Ready): (Mul (Sub x y) z) => (Sub (Mul x z) (Mul y z)) if y.max(z).is_invariant();

    // Comparisons that need no difference or remainder.
    no_difference: (Eq (Sub x y) 0) => (Eq x y);
    some_difference: (Ne (Sub x y) 0) => (Ne x y);
    low_bits_clear(a: i64): (Eq (Rem x a) 0) => (Eq (And x {a - 1}) 0) if is_power_of_two(a);
    low_bits_set(a: i64): (Ne (Rem x a) 0) => (Ne (And x {a - 1}) 0) if is_power_of_two(a);
    low_bits_are(a: i64, b: i64): (Eq (Rem x a) b) => (Eq (And x {SIGN | (a - 1)}) b) if is_power_of_two(a) && b > 0;
    divisible(a: i64): (Eq (Rem x a) 0) => (Below (Rotl (Add (Mul x {inverse(a)}) {bias(a)}) {turn(a)}) {multiples(a)}) if has_odd_factor(a);
    indivisible(a: i64): (Ne (Rem x a) 0) => (Below {multiples(a) - 1} (Rotl (Add (Mul x {inverse(a)}) {bias(a)}) {turn(a)})) if has_odd_factor(a);

    // Whole quotients that went by way of doubles. None is rounded as far as the next whole number.
    floor_is_shift(c: f64): (Exact (Floor (FMul (Float x) c))) => (Shr x {-exponent(c)}) if halves(c);
    floor_is_unsigned_shift(c: f64): (Exact (Floor (FMul (UFloat x) c))) => (Ushr x {-exponent(c)}) if halves(c);
    floor_is_division(c: f64): (Exact (Floor (FDiv (Float x) c))) => (Xor (Div (Xor x (Shr x 31)) {c as i32}) (Shr x 31)) if is_count(c);
    truncation_is_division(c: f64): (Truncate (FMul (Float x) c)) => (Div x {1 << -exponent(c)}) if halves(c);
    truncation_is_unsigned_shift(c: f64): (Truncate (FMul (UFloat x) c)) => (Ushr x {-exponent(c)}) if halves(c);

    // Doubles. Signs move freely, and so does a scaling that cannot round. Nothing else regroups.
    fadd_negation: (FAdd x (FNeg y)) => (FSub x y);
    fsub_negation: (FSub x (FNeg y)) => (FAdd x y);
    sign_changes_factor: (FMul (FNeg x) y) => (FMul x (FNeg y));
    sign_leaves_product: (FMul (FNeg x) y) => (FNeg (FMul x y));
    sign_enters_product: (FNeg (FMul x y)) => (FMul x (FNeg y));
    sign_changes_to_divisor: (FDiv (FNeg x) y) => (FDiv x (FNeg y));
    sign_enters_divisor: (FNeg (FDiv x y)) => (FDiv x (FNeg y));
    signs_cancel: (FMul (FNeg x) (FNeg y)) => (FMul x y);
    abs_of_negation: (FAbs (FNeg x)) => (FAbs x);
    abs_of_square: (FAbs (FMul x x)) => (FMul x x);
    square_of_abs: (FMul (FAbs x) (FAbs x)) => (FMul x x);
    doubling: (FMul x 2.0) => (FAdd x x);
    scale_up(c: f64, d: f64): (FMul (FMul x c) d) => (FMul x {c * d}) if doubles(c) && d.abs() >= 1.0 && (c * d).is_finite();
    scale_int(c: f64, d: f64): (FMul (FMul (Float x) c) d) => (FMul (Float x) {c * d}) if halves(c) && (c * d).abs() > f64::MIN_POSITIVE;
};

const SIGN: i64 = i32::MIN as i64;

/// The bits that a shift to the right by `count` can leave set.
fn low_bits(count: i64) -> u32 {
    u32::MAX >> (count & 31)
}

/// The bits that a shift to the left by `count` can leave set.
fn high_bits(count: i64) -> u32 {
    u32::MAX << (count & 31)
}

fn keeps(mask: i64, bits: u32) -> bool {
    mask as u32 & bits == bits
}

fn is_power_of_two(int: i64) -> bool {
    int > 0 && int.count_ones() == 1
}

/// Whether it is one of 1/2, 1/4 and so on, as far as an int32 can be divided.
fn halves(factor: f64) -> bool {
    (-30..=-1).contains(&exponent(factor)) && factor * f64::from(1 << -exponent(factor)) == 1.0
}

/// Whether it is one of the int32s 1, 2, 4 and so on.
fn doubles(factor: f64) -> bool {
    is_count(factor) && is_power_of_two(factor as i64)
}

fn exponent(double: f64) -> i32 {
    let biased = double.abs().to_bits() >> (f64::MANTISSA_DIGITS - 1);
    biased as i32 - (f64::MAX_EXP - 1)
}

/// Whether it is a positive int32.
fn is_count(double: f64) -> bool {
    double >= 1.0 && f64::from(double as i32) == double
}

// Multiplying by the inverse of a divisor's odd part takes each multiple of that part to its quotient, and all
// else further from zero. Adding the bias makes those quotients count up from zero. Rotating by the divisor's even
// part then brings any low bit that is set to the top. So exactly the multiples of the divisor come out small.

fn has_odd_factor(divisor: i64) -> bool {
    divisor > 0 && !is_power_of_two(divisor)
}

/// The inverse of the divisor's odd part, modulo 2³². The odd numbers form a group of order 2³¹.
fn inverse(divisor: i64) -> u32 {
    ((divisor >> divisor.trailing_zeros()) as u32).wrapping_pow((1 << 31) - 1)
}

fn bias(divisor: i64) -> i64 {
    (i64::from(i32::MAX) / divisor) << divisor.trailing_zeros()
}

fn turn(divisor: i64) -> u32 {
    (i32::BITS - divisor.trailing_zeros()) % i32::BITS
}

/// How many int32s the divisor divides.
fn multiples(divisor: i64) -> i64 {
    i64::from(i32::MAX) / divisor * 2 + 1
}
