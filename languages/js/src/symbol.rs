//! Symbols, and the private names of classes. Each is a cell that never moves, and so can be a property key.

use std::cell::RefCell;
use std::fmt;

use patas_heap::{Fixed, Survivors, Trace, Tracer};
use patas_vm::{Key, Str, Value, Vm};
use rustc_hash::FxHashMap;

use crate::{agent, globals};

/// A symbol. `==` compares identity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Symbol(Fixed<SymbolData>);

struct SymbolData {
    /// An interned string.
    description: Option<Key>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Unique,
    Registered,
    /// No program can have it as a value, and no exotic object sees it as a key.
    Private,
}

impl Trace for SymbolData {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_pinned(self.description);
    }
}

impl Symbol {
    /// A symbol like no other. The description is an [interned](Str::intern) string.
    pub fn new(vm: &mut Vm, description: Option<Key>) -> Self {
        Self(vm.allocate_fixed(SymbolData { description, origin: Origin::Unique }))
    }

    /// A key under which any object, even a proxy or a frozen one, can hold what no program sees.
    pub fn private(vm: &mut Vm, description: Option<Key>) -> Key {
        Self(vm.allocate_fixed(SymbolData { description, origin: Origin::Private })).key()
    }

    /// `Symbol.for`.
    pub fn registered(vm: &mut Vm, description: Key) -> Self {
        let agent = agent(vm);
        if let Some(&known) = agent.registry.0.borrow().get(&description) {
            return known;
        }
        let symbol = Self(
            vm.allocate_fixed(SymbolData { description: Some(description), origin: Origin::Registered }),
        );
        agent.registry.0.borrow_mut().insert(description, symbol);
        symbol
    }

    /// `None` if `value` is anything else.
    #[inline]
    pub fn from_value(value: Value) -> Option<Self> {
        Fixed::from_value(value).map(Self)
    }

    /// The symbol that a key is, unless it is a string, an index or a private name.
    #[inline]
    pub fn from_key(key: Key) -> Option<Self> {
        Self::from_value(key.value()).filter(|symbol| symbol.0.origin != Origin::Private)
    }

    /// As a program has it.
    #[inline]
    pub fn value(self) -> Value {
        self.0.value()
    }

    /// As the name of a property.
    #[inline]
    pub fn key(self) -> Key {
        Key::from_value(self.value())
    }

    /// `None` if it was made without one.
    pub fn description(self) -> Option<Str> {
        self.0.description?.as_str()
    }

    /// Whether `Symbol.for` made it, so that a program can get it again at any time.
    pub fn is_registered(self) -> bool {
        self.0.origin == Origin::Registered
    }
}

/// Whether no program can name this key.
#[inline]
pub(crate) fn is_private(key: Key) -> bool {
    Symbol::from_value(key.value()).is_some_and(|symbol| symbol.0.origin == Origin::Private)
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Symbol(")?;
        self.description().map_or(Ok(()), |text| fmt::Display::fmt(&text, f))?;
        f.write_str(")")
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The symbols of `Symbol.for`. One that dies cannot be told from the next with its description.
#[derive(Default)]
pub(crate) struct Registry(RefCell<FxHashMap<Key, Symbol>>);

impl Registry {
    pub fn sweep_weak(&self, survivors: &Survivors) {
        if survivors.is_major() {
            self.0.borrow_mut().retain(|_, symbol| survivors.is_live(symbol.0));
        }
    }
}

macro_rules! well_known {
    ($($variant:ident $name:literal,)*) => {
        /// The symbols that the standard itself looks for. All realms share them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum WellKnown {
            $(#[doc = concat!("`Symbol.", $name, "`")] $variant,)*
        }

        impl WellKnown {
            pub(crate) const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// The name of a method that has it as its key, such as `[Symbol.iterator]`.
            pub const fn method_name(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("[Symbol.", $name, "]"),)*
                }
            }
        }
    };
}

well_known! {
    AsyncDispose "asyncDispose",
    AsyncIterator "asyncIterator",
    Dispose "dispose",
    HasInstance "hasInstance",
    IsConcatSpreadable "isConcatSpreadable",
    Iterator "iterator",
    Match "match",
    MatchAll "matchAll",
    Replace "replace",
    Search "search",
    Species "species",
    Split "split",
    ToPrimitive "toPrimitive",
    ToStringTag "toStringTag",
    Unscopables "unscopables",
}

impl WellKnown {
    /// As the name of a property.
    #[inline]
    pub fn key(self, vm: &Vm) -> Key {
        globals(vm).names.symbols[self as usize]
    }

    /// Such as `Symbol.iterator`.
    pub fn description(self) -> &'static str {
        self.method_name().trim_matches(['[', ']'])
    }
}
