//! The sorts of object, their internal slots, and the flags of their shapes.

use patas_vm::{Class, ShapeSpec, Value};

macro_rules! classes {
    ($($number:literal $constant:ident $name:literal, reserved: $reserved:literal, inline: $inline:literal;)*) => {
        $(pub const $constant: Class = Class($number);)*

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
    0 OBJECT "Object", reserved: 0, inline: 4;
    1 ARRAY "Array", reserved: 0, inline: 0;
    2 FUNCTION "Function", reserved: 0, inline: 0;
    3 ERROR "Error", reserved: 1, inline: 2;
    4 BOOLEAN "Boolean", reserved: 1, inline: 0;
    5 NUMBER "Number", reserved: 1, inline: 0;
    6 STRING "String", reserved: 1, inline: 0;
    7 ARGUMENTS "Arguments", reserved: 0, inline: 2;
    8 DATE "Date", reserved: 1, inline: 0;
    9 REGEXP "RegExp", reserved: 1, inline: 1;
    10 MAPPED_ARGUMENTS "Arguments", reserved: 3, inline: 2;
}

/// Indices for [`Object::reserved`](patas_vm::Object::reserved).
pub mod slot {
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

pub mod flag {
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
