//! The addresses of things that text names, and that are nowhere.
//!
//! They are as wide as real ones, so that a backend picks the same instructions for them, and they lie where
//! no process has memory, so that a listing can tell them from numbers and put names in their place.

use cranelift_entity::EntityRef;
use patas_layout::Address;

use crate::{ExternalId, Type};

pub(crate) const HELPERS: Address = 0x0ADD_0000_0000;
const CELLS: Address = 0x0ADE_0000_0000;
const SHAPES: Address = 0x5AA0_0000;

/// Code adds offsets to a cell's address, which stay below this.
pub const CELL_SPACING: Address = 0x1000;

/// The bits of an external that is used as `ty`.
pub fn external_bits(id: ExternalId, ty: Type) -> u64 {
    let index = id.index() as u64;
    if ty == Type::Shape { SHAPES + index } else { CELLS + index * CELL_SPACING }
}

/// It depends on the name alone, and so is the same in every module.
pub fn helper_address(name: &str) -> Address {
    let hash = name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    HELPERS + Address::from(hash)
}
