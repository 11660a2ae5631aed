//! Buffers, typed arrays, `DataView` and `Atomics`.

use crate::library::Table;

pub const GLOBALS: Table = &[];
