//! Which constants fit inside an instruction.

use crate::encode::Flexible;

/// A *modified immediate*: one byte, rotated right by an even number of bits.
pub(crate) fn modified(value: u32) -> Option<Flexible> {
    (0..u32::BITS).step_by(2).find_map(|rotation| {
        let byte = u8::try_from(value.rotate_left(rotation)).ok()?;
        Some(Flexible::rotated(byte, rotation))
    })
}

/// At most four modified immediates whose sum is `value`. Zero takes none.
pub(crate) fn summands(mut value: u32) -> impl Iterator<Item = Flexible> {
    std::iter::from_fn(move || {
        if value == 0 {
            return None;
        }
        let lowest_byte = value & 0xFF << (value.trailing_zeros() & !1);
        value -= lowest_byte;
        modified(lowest_byte)
    })
}
