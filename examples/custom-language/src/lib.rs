//! Pebble, a small language with integers, floats, functions and loops.
//!
//! Start at [`Pebble`], which is all that the framework sees of it.

#![forbid(unsafe_code)]

mod compiler;
mod sites;
mod tokens;

use std::sync::Arc;

use patas::layout::{Immediate, Integers, Truthiness};
use patas::vm::{Arguments, Conventions, Realm, Result, SiteDefinition, SiteKind, Vm};
use patas::{Language, Source, Value};

// ANCHOR: language
const NIL: Value = Value::immediate(Immediate::new(1));

/// The language, to give to [`patas::Builder::language`].
pub struct Pebble;

impl Language for Pebble {
    fn name(&self) -> &'static str {
        "Pebble"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["pebble"]
    }

    fn conventions(&self) -> Conventions {
        let truthiness = Truthiness {
            false_immediates: NIL.kind(),
            zero_and_nan_are_false: false,
            empty_string_is_false: false,
        };
        Conventions { padding: NIL, truthiness, integers: Integers::OwnType }
    }

    fn immediate_name(&self, _: Immediate) -> &'static str {
        "nil"
    }

    fn site_definition(&self, kind: SiteKind) -> SiteDefinition {
        sites::Sites::definition(kind)
    }

    fn initialise(&self, vm: &mut Vm, _: Realm) -> Result<()> {
        vm.define_native("print", 1, print)
    }

    fn load(&self, vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
        match compiler::compile(&source.text) {
            Ok((functions, main)) => Ok(vm.load_bytecode(source, functions, main)),
            Err(error) => Err(vm.source_error(error.message, &source, error.span)),
        }
    }
}
// ANCHOR_END: language

fn print(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let texts: Vec<_> = arguments.iter().map(|value| Pebble.display(vm, value)).collect::<Result<_>>()?;
    writeln!(vm.output, "{}", texts.join(" ")).map_err(|error| vm.error(error))?;
    Ok(NIL)
}
