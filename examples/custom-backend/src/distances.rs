//! How far each kind of reference to a label reaches, and where its distance goes.

use patas::backend::{Displacement, Encoding};

use crate::encode::split;

/// Just under 2 GB, so that rounding the upper bits up cannot wrap.
const FARTHEST: i64 = (1 << 31) - 0x1000;

// ANCHOR: jump
/// Bits `high` down to `low` of a distance, moved so that the lowest is at `place`.
const fn field(distance: i64, high: u32, low: u32, place: u32) -> u32 {
    (distance as u32 >> low & ((2 << (high - low)) - 1)) << place
}

/// `jal`.
pub static JUMP: Displacement = Displacement {
    reach: -(1 << 20)..=(1 << 20) - 2,
    patch: |bytes, by| {
        let bits =
            field(by, 20, 20, 31) | field(by, 10, 1, 21) | field(by, 11, 11, 20) | field(by, 19, 12, 12);
        Encoding::fill_word(bytes, 0, bits);
    },
};

/// `auipc`, and then any instruction with an immediate.
pub static UPPER_AND_LOWER: Displacement = Displacement {
    reach: -FARTHEST..=FARTHEST,
    patch: |bytes, distance| {
        let (upper, lower) = split(distance as i32);
        Encoding::fill_word(bytes, 0, upper as u32);
        Encoding::fill_word(bytes, 1, (lower as u32) << 20);
    },
};
// ANCHOR_END: jump

// ANCHOR: branch
pub static NEAR_BRANCH: Displacement = Displacement {
    reach: -(1 << 12)..=(1 << 12) - 2,
    patch: |bytes, by| {
        let bits = field(by, 12, 12, 31) | field(by, 10, 5, 25) | field(by, 4, 1, 8) | field(by, 11, 11, 7);
        Encoding::fill_word(bytes, 0, bits);
    },
};

/// A branch over the next two instructions, which are a long jump. That counts from its own start.
pub static FAR_BRANCH: Displacement = Displacement {
    reach: -FARTHEST..=FARTHEST,
    patch: |bytes, distance| {
        (NEAR_BRANCH.patch)(bytes, 12);
        (UPPER_AND_LOWER.patch)(&mut bytes[4..], distance - 4);
    },
};
// ANCHOR_END: branch
