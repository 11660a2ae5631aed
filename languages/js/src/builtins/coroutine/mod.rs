//! Generators, async functions and async generators.
//!
//! Each is an ordinary function that saves its registers in a [`Frame`] and returns. What is here decides when to
//! call it again.

pub mod async_generator;
pub mod async_iterator;
mod frame;
pub mod from_async;
pub mod generator;

use patas_js_compiler::FunctionFlags;
use patas_vm::{Object, Vm};

pub use self::frame::Frame;
use super::function::{self, create_dynamic};
use crate::class;
use crate::library::{Builtin, Member, Table, builtin, link};
use crate::object::attribute::{NON_ENUMERABLE, READ_ONLY};

macro_rules! function_kinds {
    ($($name:literal, $flags:expr, $constructor:ident, $prototype:ident $(, $instances:expr)?;)*) => {$(
        static $constructor: Builtin = Builtin::constructor(
            builtin($name, 1, |vm, it| create_dynamic(vm, it, $flags, &$prototype)),
            Some(&$prototype),
            &[],
        )
        .inheriting(Some(&function::CONSTRUCTOR));

        static $prototype: Builtin = function_prototype(
            $name,
            &[$(read_only("prototype", $instances),)? read_only("constructor", &$constructor)],
        );
    )*};
}

function_kinds! {
    "GeneratorFunction", FunctionFlags::GENERATOR, GENERATOR_FUNCTION, GENERATORS, &generator::PROTOTYPE;
    "AsyncFunction", FunctionFlags::ASYNC, ASYNC_FUNCTION, ASYNC_FUNCTIONS;
    "AsyncGeneratorFunction", FunctionFlags::ASYNC | FunctionFlags::GENERATOR,
        ASYNC_GENERATOR_FUNCTION, ASYNC_GENERATORS, &async_generator::PROTOTYPE;
}

const fn function_prototype(tag: &'static str, members: Table) -> Builtin {
    Builtin::object(members).inheriting(Some(&function::PROTOTYPE)).for_instances(class::FUNCTION).tagged(tag)
}

const fn read_only(name: &'static str, target: &'static Builtin) -> Member {
    link(name, target).with_attributes(READ_ONLY.with(NON_ENUMERABLE))
}

/// The built-in objects of one kind of function that can be suspended.
pub struct Kind {
    /// What such functions inherit from.
    pub function_prototype: &'static Builtin,
    /// What their generators inherit from, unless they are plain async functions.
    generator_prototype: Option<&'static Builtin>,
}

impl Kind {
    pub fn of(flags: FunctionFlags) -> Self {
        let (function_prototype, generator_prototype) =
            match (flags.contains(FunctionFlags::ASYNC), flags.contains(FunctionFlags::GENERATOR)) {
                (true, true) => (&ASYNC_GENERATORS, Some(&async_generator::PROTOTYPE)),
                (true, false) => (&ASYNC_FUNCTIONS, None),
                (false, _) => (&GENERATORS, Some(&generator::PROTOTYPE)),
            };
        Self { function_prototype, generator_prototype }
    }

    pub fn generator_prototype(&self) -> &'static Builtin {
        self.generator_prototype.expect("this is a generator function")
    }

    /// What the `prototype` of a generator function inherits from.
    pub fn instance_prototype(&self, vm: &mut Vm) -> Object {
        self.generator_prototype().get(vm)
    }
}
