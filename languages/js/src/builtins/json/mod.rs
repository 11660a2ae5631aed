//! `JSON`. Both directions recurse once for each level of nesting, and check the stack as they do.

mod parse;
mod raw;
mod revive;
mod stringify;

use crate::library::{Builtin, Table, builtin, link};

const FUNCTIONS: Table = &[
    builtin("isRawJSON", 1, raw::is_raw),
    builtin("parse", 2, parse::parse),
    builtin("rawJSON", 1, raw::create),
    builtin("stringify", 3, stringify::stringify),
];

/// The letter after a backslash, and the unit that the two stand for.
const ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'b', 0x08), (b'f', 0x0c), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t')];

pub const GLOBALS: Table = &[link("JSON", &NAMESPACE)];

static NAMESPACE: Builtin = Builtin::object(FUNCTIONS).tagged("JSON");

/// `JSON.parse`, out of any program's reach, for JSON modules.
pub(crate) static PARSE: Builtin = Builtin::function(builtin("parse", 2, parse::parse));

/// Whether a unit stands for itself between quotes.
#[inline]
fn is_plain(unit: u16) -> bool {
    unit >= 0x20 && unit != u16::from(b'"') && unit != u16::from(b'\\')
}
