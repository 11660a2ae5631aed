//! `Promise`.

use crate::library::Table;

pub const GLOBALS: Table = &[];
