//! Tests of the compiler through its public interface. What the bytecode does when it runs is tested with the
//! whole engine, in `patas/tests/js/language`.

mod bytecode;
mod errors;
mod limits;
mod units;

use patas_bytecode::{Bytecode, Declaration};
use patas_js_compiler::{Error, Unit};

fn script(source: &str) -> Result<Unit, Error> {
    Unit::script(source.into())
}

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

/// Compiles and verifies the top level and every function, outer ones first.
fn functions(unit: &Unit) -> Vec<(Declaration, Bytecode)> {
    let (mut pending, mut compiled) = (vec![unit.top_level()], Vec::new());
    while let Some(declaration) = pending.pop() {
        let code = unit.compile(declaration.record).unwrap();
        assert_eq!(code.verify(), Ok(()));
        pending.extend(code.children.values().rev().cloned());
        compiled.push((declaration, code));
    }
    compiled
}
