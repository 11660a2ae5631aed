//! `JSON`. Both directions recurse once for each level of nesting, and check the stack as they do.

mod parse;
mod stringify;

use patas_vm::{Result, Vm};

use super::object::Tags;
use super::support::{Table, builtin, install_namespace};

const FUNCTIONS: Table = &[builtin("parse", 2, parse::parse), builtin("stringify", 3, stringify::stringify)];

/// The letter after a backslash, and the unit that the two stand for.
const ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'b', 0x08), (b'f', 0x0c), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t')];

pub fn install(vm: &mut Vm) -> Result<()> {
    let json = install_namespace(vm, "JSON", FUNCTIONS, &[])?;
    Tags::add(vm, json, "JSON");
    Ok(())
}
