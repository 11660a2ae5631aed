//! Operations between doubles and integers, as every tier must perform them.

use crate::Kinds;
use crate::cell::ElementsForm;

/// What an int32 is to a language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Integers {
    /// A quicker way to store a whole double. No program can tell 1 from 1.0, so either may turn into the other.
    #[default]
    FormOfDouble,
    /// A type of its own. No number ever changes its kind, and an operation on two int32s that has no int32
    /// result goes to its site.
    OwnType,
}

impl Integers {
    /// The narrowest packed form of elements that holds values of these kinds. The double form converts the
    /// int32s that it is given, so where they are a type of their own, doubles are stored as tagged values.
    #[inline]
    pub fn form_for(self, kinds: Kinds) -> ElementsForm {
        match self {
            _ if kinds == Kinds::INT32 => ElementsForm::INT32,
            Self::FormOfDouble if !kinds.is_empty() && Kinds::NUMBER.contains(kinds) => ElementsForm::DOUBLE,
            _ => ElementsForm::TAGGED,
        }
    }
}

/// The int32 that equals `value`, unless there is none or `value` is negative zero.
#[inline]
pub fn exact_int32(value: f64) -> Option<i32> {
    let int = value as i32;
    (f64::from(int).to_bits() == value.to_bits()).then_some(int)
}

/// `value` rounded toward zero and reduced modulo 2³²; zero for NaN and the infinities.
#[inline]
pub fn truncate_to_int32(value: f64) -> i32 {
    const TWO_TO_THE_32: f64 = (1u64 << 32) as f64;
    const TWO_TO_THE_63: f64 = (1u64 << 63) as f64;
    let reduced = if value.abs() < TWO_TO_THE_63 { value } else { value % TWO_TO_THE_32 };
    reduced as i64 as i32
}

/// `dividend % divisor`. The library's routine is slow, so whole numbers take an integer division instead.
#[inline]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    let whole =
        |value: f64| Some(value.abs() as i64).filter(|&int| int as f64 == value.abs() && int != i64::MAX);
    let exact = || whole(dividend)?.checked_rem(whole(divisor)?);
    exact().map_or_else(|| dividend % divisor, |int| (int as f64).copysign(dividend))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remainders_match_the_library() {
        let edge = 2f64.powi(63);
        let sizes =
            [0.0, 0.5, 1.0, 3.0, 7.25, 4e9, 1e17, edge.next_down(), edge, 1e300, f64::INFINITY, f64::NAN];
        let values = sizes.into_iter().flat_map(|size| [size, -size]);
        for (dividend, divisor) in values.clone().flat_map(|a| values.clone().map(move |b| (a, b))) {
            let (actual, expected) = (remainder(dividend, divisor), dividend % divisor);
            let is_same = actual.to_bits() == expected.to_bits() || (actual.is_nan() && expected.is_nan());
            assert!(is_same, "{dividend} % {divisor} gave {actual}");
        }
    }

    #[test]
    fn truncation_wraps() {
        assert_eq!(truncate_to_int32(-1.9), -1);
        assert_eq!(truncate_to_int32(4_294_967_297.5), 1);
        assert_eq!(truncate_to_int32(2f64.powi(63) + 2048.0), 2048);
        assert_eq!(truncate_to_int32(f64::INFINITY), 0);
        assert_eq!(truncate_to_int32(f64::NAN), 0);
    }
}
