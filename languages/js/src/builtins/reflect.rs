//! `Reflect` and `Proxy`.

use crate::library::Table;

pub const GLOBALS: Table = &[];
