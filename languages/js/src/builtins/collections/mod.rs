//! `Map`, `Set` and their weak kin.

use crate::library::Table;

pub const GLOBALS: Table = &[];
