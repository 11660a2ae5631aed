//! A language with two sites and no syntax. Its programs are written with the bytecode assembler.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use patas::layout::{Immediate, Integers, Truthiness};
use patas::vm::{Conventions, Generator, Inputs, Object, Result, Site, SiteDefinition, SiteKind, Vm};
use patas::{Language, Source, Value};

/// The toy language's one immediate.
pub const NIL: Value = Value::immediate(Immediate::new(1));

patas::vm::sites! {
    /// The toy language's sites.
    pub enum Sites {
        /// For an arithmetic or comparison instruction. It runs only if an operand is no number, and throws.
        NotNumbers: |vm, _, _| refuse(vm);
        /// `(object)`: `object.right - object.left`.
        Width: width;
    }
}

/// How often the generic function of [`Sites::Width`] has run.
pub static GENERIC_RUNS: AtomicUsize = AtomicUsize::new(0);

fn width(vm: &mut Vm, _: &Site, [object, ..]: Inputs) -> Result<Value> {
    GENERIC_RUNS.fetch_add(1, Ordering::Relaxed);
    let mut number = |name| {
        let key = vm.key(name);
        Object::from_value(object)?.field(vm, key)?.as_number()
    };
    match (number("right"), number("left")) {
        (Some(right), Some(left)) => Ok(Value::number(right - left)),
        _ => refuse(vm),
    }
}

/// The error names the tier, which shows whose code came here.
fn refuse(vm: &mut Vm) -> Result<Value> {
    let tier = vm.innermost_frame().map_or("no tier", |frame| vm.tier(frame.tier).name());
    Err(vm.error(format_args!("not a number, in {tier}")))
}

/// A language with no syntax: tests give it bytecode.
pub struct Toy {
    /// Writes the stubs of [`Sites::Width`].
    pub width_stub: Generator,
}

impl Toy {
    /// One whose sites always run their generic functions.
    pub const WITHOUT_STUBS: Self = Self { width_stub: |_, _, _| None };
}

impl Language for Toy {
    fn name(&self) -> &'static str {
        "Toy"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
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
        let definition = Sites::definition(kind);
        if kind == Sites::Width.into() { definition.stubs(self.width_stub) } else { definition }
    }

    fn load(&self, vm: &mut Vm, _: Arc<Source>) -> Result<Value> {
        Err(vm.error("Toy has no syntax: use `Vm::load_bytecode`"))
    }
}
