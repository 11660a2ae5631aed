//! JavaScript's two immediates, and what it counts as false.

use patas_layout::{Immediate, Kinds, Truthiness};

pub const UNDEFINED: Immediate = Immediate::new(1);
pub const NULL: Immediate = Immediate::new(2);

/// The kinds of the values that are `== null`.
pub const NULLISH: Kinds = Kinds::immediate(UNDEFINED).union(Kinds::immediate(NULL));

pub const TRUTHINESS: Truthiness =
    Truthiness { false_immediates: NULLISH, zero_and_nan_are_false: true, empty_string_is_false: true };
