//! `DisposableStack`, and the resources of `using`.

use crate::library::Table;

pub const GLOBALS: Table = &[];
