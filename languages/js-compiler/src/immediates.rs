//! JavaScript's two immediates.

use patas_layout::{Immediate, Kinds};

pub const UNDEFINED: Immediate = Immediate::new(1);
pub const NULL: Immediate = Immediate::new(2);

/// The kinds of the values that are `== null`.
pub const NULLISH: Kinds = Kinds::immediate(UNDEFINED).union(Kinds::immediate(NULL));
