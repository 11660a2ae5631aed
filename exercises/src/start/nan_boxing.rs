//! NaN-boxing by hand.
//!
//! ```text
//! 0000 .. FFF8   ____ ____ ____   a double
//!         FFF9   0000 iiii iiii   an int32
//!         FFFA   0000 0000 000b   a boolean
//!         FFFF   pppp pppp pppp   an object
//! ```

use crate::given::Unboxed;

/// The 64 bits of a value. A double may be any at all, and a NaN may become another NaN.
pub fn pack(value: Unboxed) -> u64 {
    // Your code.
    0
}

/// Gives nothing for a value with any other tag, such as a string.
pub fn unpack(bits: u64) -> Option<Unboxed> {
    // Your code.
    None
}
