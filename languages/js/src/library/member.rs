//! The rows of a built-in object's table.

use patas_vm::{Attributes, Intrinsic, NativeFn, Object, Result, Str, Value, Vm};

use super::Builtin;
use crate::function::NativeFunction;
use crate::object::attribute::{ACCESSOR, FROZEN, NON_ENUMERABLE};
use crate::object::{self, Accessor};
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;

/// The members of one object, in the order of its keys.
pub type Table = &'static [Member];

/// One property. Unless it says otherwise it is writable and configurable, and not enumerable.
#[derive(Clone, Copy)]
pub struct Member {
    name: &'static str,
    symbol: Option<WellKnown>,
    attributes: Attributes,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Method { length: u16, call: NativeFn, intrinsic: Option<Intrinsic> },
    Accessor { get: NativeFn, set: Option<NativeFn>, intrinsic: Option<Intrinsic> },
    Number(f64),
    Text(&'static str),
    Link(&'static Builtin),
    Alias(&'static str),
    Computed(fn(&mut Vm) -> Result<Value>),
}

const fn member(name: &'static str, content: Content) -> Member {
    Member { name, symbol: None, attributes: NON_ENUMERABLE, content }
}

/// A method that is written in Rust.
pub const fn builtin(name: &'static str, length: u16, call: NativeFn) -> Member {
    member(name, Content::Method { length, call, intrinsic: None })
}

/// An accessor with no setter.
pub const fn getter(name: &'static str, get: NativeFn) -> Member {
    member(name, Content::Accessor { get, set: None, intrinsic: None })
}

/// An accessor with both halves.
pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Member {
    member(name, Content::Accessor { get, set: Some(set), intrinsic: None })
}

/// A number that no program can change.
pub const fn constant(name: &'static str, number: f64) -> Member {
    member(name, Content::Number(number)).with_attributes(FROZEN)
}

/// A string.
pub const fn string(name: &'static str, text: &'static str) -> Member {
    member(name, Content::Text(text))
}

/// Another built-in object.
pub const fn link(name: &'static str, builtin: &'static Builtin) -> Member {
    member(name, Content::Link(builtin))
}

/// The same function as an earlier row's.
pub const fn alias(name: &'static str, earlier: &'static str) -> Member {
    member(name, Content::Alias(earlier))
}

/// Any other value.
pub const fn computed(name: &'static str, make: fn(&mut Vm) -> Result<Value>) -> Member {
    member(name, Content::Computed(make))
}

/// `get [Symbol.species]`, which gives its receiver.
pub const fn species() -> Member {
    getter("", |_, arguments| Ok(arguments.receiver())).at(WellKnown::Species)
}

impl Member {
    /// Puts it under a symbol, which also names its functions.
    pub const fn at(self, symbol: WellKnown) -> Self {
        Self { name: symbol.method_name(), symbol: Some(symbol), ..self }
    }

    /// Replaces its [attributes](object::attribute).
    pub const fn with_attributes(self, attributes: Attributes) -> Self {
        Self { attributes, ..self }
    }

    /// Lets the optimiser put stubs in place of calls to a method or a getter.
    pub const fn with_intrinsic(mut self, stubs: Intrinsic) -> Self {
        match &mut self.content {
            Content::Method { intrinsic, .. } | Content::Accessor { intrinsic, .. } => {
                *intrinsic = Some(stubs)
            }
            _ => panic!("only a function has an intrinsic"),
        }
        self
    }

    pub(super) const fn native(self) -> NativeFunction<'static> {
        match self.content {
            Content::Method { length, call, intrinsic } => native(self.name, length, call, intrinsic),
            _ => panic!("this member is not a method"),
        }
    }

    fn install(self, vm: &mut Vm, holder: Object) -> Result<()> {
        let (name, mut attributes) = (self.name, self.attributes);
        let value = match self.content {
            Content::Method { .. } => self.native().create(vm).into(),
            Content::Accessor { get, set, intrinsic } => {
                let getter = native(&format!("get {name}"), 0, get, intrinsic).create(vm);
                let setter = set.map(|set| NativeFunction::new(&format!("set {name}"), 1, set).create(vm));
                attributes = attributes.with(ACCESSOR);
                Accessor::new(vm, getter.into(), setter.map_or(UNDEFINED, Value::from))?.value()
            }
            Content::Number(number) => Value::number(number),
            Content::Text(text) => Str::from_text(vm, text)?.into(),
            Content::Link(builtin) => builtin.get(vm).into(),
            Content::Alias(earlier) => {
                let key = vm.key(earlier);
                object::get(vm, holder, key)?
            }
            Content::Computed(make) => make(vm)?,
        };
        let key = match self.symbol {
            Some(symbol) => symbol.key(vm),
            None => vm.key(name),
        };
        object::define(vm, holder, key, attributes, value)
    }
}

const fn native(name: &str, length: u16, call: NativeFn, intrinsic: Option<Intrinsic>) -> NativeFunction<'_> {
    let function = NativeFunction::new(name, length, call);
    if let Some(intrinsic) = intrinsic { function.with_intrinsic(intrinsic) } else { function }
}

/// Makes each member now, as a property of `holder`.
pub fn install(vm: &mut Vm, holder: Object, members: &[Member]) -> Result<()> {
    members.iter().try_for_each(|member| member.install(vm, holder))
}
