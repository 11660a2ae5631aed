//! The sorts of object, to compare with [`Object::class`](patas_vm::Object::class).

use patas_vm::{Class, ShapeSpec, Value};

macro_rules! classes {
    ($($(#[$doc:meta])* $number:literal $constant:ident $name:literal, reserved: $reserved:literal, inline: $inline:literal;)*) => {
        $($(#[$doc])* pub const $constant: Class = Class($number);)*

        /// The name that `Object.prototype.toString` gives to a class.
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
    7 ARGUMENTS "Arguments", reserved: 0, inline: 2;
    /// It holds a time value.
    8 DATE "Date", reserved: 1, inline: 0;
    /// It holds a compiled pattern.
    9 REGEXP "RegExp", reserved: 1, inline: 1;
    /// A sloppy `arguments` object whose elements alias its function's parameters.
    10 MAPPED_ARGUMENTS "Arguments", reserved: 3, inline: 2;
}

/// Indices for [`Object::reserved`](patas_vm::Object::reserved).
pub(crate) mod slot {
    /// What a Boolean, Number or String object wraps.
    pub const PRIMITIVE: u8 = 0;
    /// The time value of a date.
    pub const TIME: u8 = 0;
    /// Where an error was made.
    pub const ORIGIN: u8 = 0;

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
}

/// How new objects of a class start. `prototype` is an object or null.
pub(crate) fn spec(class: Class, prototype: Value) -> ShapeSpec {
    let (reserved, inline) = slot_counts(class);
    let spec = ShapeSpec { reserved, ..ShapeSpec::new(class, prototype, reserved + inline) };
    if class == FUNCTION || class == ERROR { ShapeSpec { flags: flag::LAZY, ..spec } } else { spec }
}
