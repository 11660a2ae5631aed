//! Conversions between doubles and 32-bit integers, as every tier must perform them.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncation_wraps() {
        assert_eq!(truncate_to_int32(-1.9), -1);
        assert_eq!(truncate_to_int32(4_294_967_297.5), 1);
        assert_eq!(truncate_to_int32(2f64.powi(63) + 2048.0), 2048);
        assert_eq!(truncate_to_int32(f64::INFINITY), 0);
        assert_eq!(truncate_to_int32(f64::NAN), 0);
    }
}
