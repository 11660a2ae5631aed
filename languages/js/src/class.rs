//! The sorts of object, to compare with [`Object::class`](patas_vm::Object::class).

use patas_vm::{Class, ShapeSpec, Value};

macro_rules! classes {
    ($($(#[$doc:meta])* $number:literal $constant:ident $name:literal, reserved: $reserved:literal, inline: $inline:literal;)*) => {
        $($(#[$doc])* pub const $constant: Class = Class($number);)*

        /// What messages call a class.
        pub fn name(class: Class) -> &'static str {
            [$($name),*][usize::from(class.0)]
        }

        /// How many internal slots a class has, and how many properties usually follow them inline.
        fn slot_counts(class: Class) -> (u8, u8) {
            [$(($reserved, $inline)),*][usize::from(class.0)]
        }
    };
}

classes! {
    /// An ordinary object, with no internal slots.
    0 OBJECT "Object", reserved: 0, inline: 4;
    /// Its `length` is that of its elements.
    1 ARRAY "Array", reserved: 0, inline: 0;
    /// Every closure, whether guest, native or bound.
    2 FUNCTION "Function", reserved: 0, inline: 0;
    /// It remembers the calls that were active when it was made.
    3 ERROR "Error", reserved: 1, inline: 2;
    /// The wrapper of a boolean, as `new Boolean` makes.
    4 BOOLEAN "Boolean", reserved: 1, inline: 0;
    /// The wrapper of a number, as `new Number` makes.
    5 NUMBER "Number", reserved: 1, inline: 0;
    /// The wrapper of a string, whose characters are its read-only elements.
    6 STRING "String", reserved: 1, inline: 0;
    /// An `arguments` object that aliases no parameter.
    7 ARGUMENTS "Arguments", reserved: 0, inline: 3;
    /// It holds a time value.
    8 DATE "Date", reserved: 1, inline: 0;
    /// It holds a compiled pattern.
    9 REGEXP "RegExp", reserved: 1, inline: 1;
    /// A sloppy `arguments` object whose elements alias its function's parameters.
    10 MAPPED_ARGUMENTS "Arguments", reserved: 3, inline: 3;
    /// The wrapper of a symbol.
    11 SYMBOL "Symbol", reserved: 1, inline: 0;
    /// The wrapper of a BigInt.
    12 BIGINT "BigInt", reserved: 1, inline: 0;
    /// It passes each internal method on to a handler. One that can be called is a closure.
    13 PROXY "Proxy", reserved: 1, inline: 0;
    /// Its properties are a module's exports.
    14 MODULE_NAMESPACE "Module", reserved: 1, inline: 0;
    /// It holds its state, and its result or else its reactions.
    15 PROMISE "Promise", reserved: 2, inline: 0;
    /// It holds a suspended call.
    16 GENERATOR "Generator", reserved: 1, inline: 0;
    /// It holds a suspended call, and the requests that wait for it.
    17 ASYNC_GENERATOR "AsyncGenerator", reserved: 3, inline: 0;
    /// What `for await` makes of an iterator that is not async.
    18 ASYNC_FROM_SYNC_ITERATOR "Async-from-Sync Iterator", reserved: 2, inline: 0;
    /// It holds resources to dispose of.
    19 DISPOSABLE_STACK "DisposableStack", reserved: 1, inline: 0;
    /// It holds resources whose disposal is awaited.
    20 ASYNC_DISPOSABLE_STACK "AsyncDisposableStack", reserved: 1, inline: 0;
    /// It holds something like an array, an index, and which of the two it gives.
    21 ARRAY_ITERATOR "Array Iterator", reserved: 3, inline: 0;
    /// It holds a string and a position.
    22 STRING_ITERATOR "String Iterator", reserved: 2, inline: 0;
    /// What `matchAll` gives.
    23 REGEXP_STRING_ITERATOR "RegExp String Iterator", reserved: 3, inline: 0;
    /// What `map`, `filter` and the other lazy methods of iterators give.
    24 ITERATOR_HELPER "Iterator Helper", reserved: 1, inline: 0;
    /// What `Iterator.from` makes of an iterator that does not inherit from `Iterator.prototype`.
    25 WRAPPED_ITERATOR "Iterator", reserved: 2, inline: 0;
    /// It holds a table.
    26 MAP "Map", reserved: 1, inline: 0;
    /// It holds a table of keys alone.
    27 SET "Set", reserved: 1, inline: 0;
    /// It holds a place in a map's table.
    28 MAP_ITERATOR "Map Iterator", reserved: 4, inline: 0;
    /// It holds a place in a set's table.
    29 SET_ITERATOR "Set Iterator", reserved: 4, inline: 0;
    /// It holds a table of ephemerons.
    30 WEAK_MAP "WeakMap", reserved: 1, inline: 0;
    /// It holds its members weakly.
    31 WEAK_SET "WeakSet", reserved: 1, inline: 0;
    /// It holds its target weakly.
    32 WEAK_REF "WeakRef", reserved: 1, inline: 0;
    /// It calls back once its targets have died.
    33 FINALIZATION_REGISTRY "FinalizationRegistry", reserved: 4, inline: 0;
    /// It holds bytes.
    34 ARRAY_BUFFER "ArrayBuffer", reserved: 2, inline: 0;
    /// It holds bytes that other threads may see.
    35 SHARED_ARRAY_BUFFER "SharedArrayBuffer", reserved: 2, inline: 0;
    /// Its elements are numbers in a buffer.
    36 TYPED_ARRAY "TypedArray", reserved: 4, inline: 0;
    /// It reads and writes a part of a buffer.
    37 DATA_VIEW "DataView", reserved: 4, inline: 0;
    /// What `JSON.rawJSON` gives.
    38 RAW_JSON "Object", reserved: 0, inline: 1;
}

/// Indices for [`Object::reserved`](patas_vm::Object::reserved).
pub(crate) mod slot {
    /// What the wrapper of a primitive holds.
    pub const PRIMITIVE: u8 = 0;
    /// The time value of a date.
    pub const TIME: u8 = 0;
    /// Where an error was made.
    pub const ORIGIN: u8 = 0;
    /// The module whose exports a namespace shows.
    pub const MODULE: u8 = 0;

    /// The compiled pattern of a regular expression.
    pub const PATTERN: u8 = 0;

    /// The environment whose first variables mapped arguments alias.
    pub const ARGUMENTS_ENVIRONMENT: u8 = 0;
    /// How many of them alias one.
    pub const ARGUMENTS_MAPPED: u8 = 1;
    /// The arguments, with a hole for each that has been deleted or has become an ordinary property.
    pub const ARGUMENTS_LIST: u8 = 2;
}

pub(crate) mod flag {
    use patas_vm::ShapeFlags;

    /// A function or an error whose standard properties have not been made yet.
    pub const LAZY: ShapeFlags = ShapeFlags(1 << 0);
    /// An array whose `length` is not writable.
    pub const READ_ONLY_LENGTH: ShapeFlags = ShapeFlags(1 << 1);
    /// The `Object.prototype` of a realm, whose own prototype stays null.
    pub const IMMUTABLE_PROTOTYPE: ShapeFlags = ShapeFlags(1 << 2);
    /// A [built-in object](crate::library::Builtin) that has not been given its members yet.
    pub const UNBUILT: ShapeFlags = ShapeFlags(1 << 3);
    /// A function that `bind` has made.
    pub const BOUND: ShapeFlags = ShapeFlags(1 << 4);
    /// What sort of [view](crate::builtins::binary::View) a typed array or a `DataView` is.
    pub const VIEW: ShapeFlags = ShapeFlags(0x3F << 10);
}

/// How new objects of a class start. `prototype` is an object or null.
pub(crate) fn spec(class: Class, prototype: Value) -> ShapeSpec {
    let (reserved, inline) = slot_counts(class);
    let spec = ShapeSpec { reserved, ..ShapeSpec::new(class, prototype, reserved + inline) };
    if class == FUNCTION || class == ERROR { ShapeSpec { flags: flag::LAZY, ..spec } } else { spec }
}
