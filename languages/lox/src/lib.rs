//! Lox, the language of Robert Nystrom's *Crafting Interpreters*, with every tier of Patas.
//!
//! `syntax` turns text into a tree, `compile` turns that into bytecode, and `runtime` says what the bytecode's
//! sites do. The interpreter, the JITs, the collector and the inline caches are the framework's.
//!
//! [`Lox`] is all that there is to use. The book's guide "A whole language: Lox" walks through the source.
//!
//! ```
//! use patas::{Builder, CapturedOutput, Source};
//! use patas_lox::Lox;
//!
//! let (mut engine, output) = (Builder::standard().build(&Lox)?, CapturedOutput::default());
//! engine.set_output(output.clone());
//! engine.run(Source::new("main.lox", "fun square(x) { return x * x; } print square(7);"))?;
//! assert_eq!(output.take(), "49\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
mod compile;
mod runtime;
mod syntax;

use std::sync::Arc;

use patas_bytecode::SiteKind;
use patas_layout::{Immediate, Integers, Truthiness};
use patas_vm::{
    Arguments, Conventions, Fault, Language, Realm, Report, Result, Shape, SiteDefinition, Source, Value, Vm,
};

use runtime::{Sites, class, errors, natives, value};

/// What to build an engine with. It compiles a whole `.lox` file before it runs any of it.
// ANCHOR: language
#[derive(Clone, Copy, Debug)]
pub struct Lox;

impl Language for Lox {
    fn name(&self) -> &'static str {
        "Lox"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["lox"]
    }

    fn conventions(&self) -> Conventions {
        let truthiness = Truthiness {
            false_immediates: NIL.kind(),
            zero_and_nan_are_false: false,
            empty_string_is_false: false,
        };
        Conventions { padding: NIL, truthiness, integers: Integers::FormOfDouble }
    }

    fn site_definition(&self, kind: SiteKind) -> SiteDefinition {
        Sites::definition(kind)
    }

    fn load(&self, vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
        match syntax::parse(&source.text).and_then(|program| compile::compile(&program)) {
            Ok((functions, script)) => Ok(vm.load_bytecode(source, functions, script)),
            Err(mistakes) => Err(errors::in_source(vm, &source, &mistakes)),
        }
    }

    fn initialise(&self, vm: &mut Vm, _: Realm) -> Result<()> {
        vm.define_native("clock", 0, natives::clock)
    }

    fn immediate_name(&self, _: Immediate) -> &'static str {
        "nil"
    }

    fn call_other(&self, vm: &mut Vm, _: Arguments) -> Result<Value> {
        Err(vm.error("Can only call functions and classes."))
    }

    fn exception_for(&self, vm: &mut Vm, fault: Fault) -> Value {
        match fault {
            Fault::StackOverflow => vm.error("Stack overflow."),
            _ => vm.error(format_args!("Limit reached: {fault}.")),
        };
        vm.take_exception()
    }

    fn report(&self, vm: &mut Vm, exception: Value) -> Report {
        errors::in_customary_form(Report::of(vm, exception))
    }

    fn display(&self, _: &mut Vm, value: Value) -> Result<String> {
        Ok(value::to_text(value))
    }

    fn name_of_shape(&self, _: &Vm, shape: Shape) -> String {
        class::name_of_shape(shape)
    }
}
// ANCHOR_END: language

const NIL: Value = Value::immediate(Immediate::new(1));

/// Takes one step down a tree, on more stack if need be. Chains such as `a + b + c` may be of any length.
fn descend<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, step)
}
