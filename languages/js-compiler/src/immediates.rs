//! JavaScript's immediates, and what it counts as false.

use patas_layout::{Immediate, Kinds, Truthiness};

/// `undefined`, which also pads missing arguments.
pub const UNDEFINED: Immediate = Immediate::new(1);
/// `null`, which also ends a prototype chain.
pub const NULL: Immediate = Immediate::new(2);
/// `0n`. Every other BigInt is a cell, and so counts as true without a look inside.
pub const ZERO_BIGINT: Immediate = Immediate::new(3);

/// The kinds of the values that are `== null`.
pub const NULLISH: Kinds = Kinds::immediate(UNDEFINED).union(Kinds::immediate(NULL));

/// ToBoolean, as the framework takes it.
pub const TRUTHINESS: Truthiness = Truthiness {
    false_immediates: NULLISH.union(Kinds::immediate(ZERO_BIGINT)),
    zero_and_nan_are_false: true,
    empty_string_is_false: true,
};
