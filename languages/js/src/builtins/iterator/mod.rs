//! `Iterator`.

use crate::library::{Builtin, Table, builtin};
use crate::symbol::WellKnown;

pub const GLOBALS: Table = &[];

pub static PROTOTYPE: Builtin =
    Builtin::object(&[builtin("", 0, |_, it| Ok(it.receiver())).at(WellKnown::Iterator)]);
