//! `BigInt`.

use crate::class;
use crate::library::{Builtin, Table};

pub const GLOBALS: Table = &[];

pub static PROTOTYPE: Builtin = Builtin::object(&[]).for_instances(class::BIGINT).tagged("BigInt");
