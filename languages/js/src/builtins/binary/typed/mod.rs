//! `%TypedArray%` and its twelve heirs.

mod change;
mod create;
mod search;
mod walk;

use patas_vm::{Arguments, Result, Value, Vm};

pub(super) use self::create::allocate;
use self::walk::Walk;
use super::{Element, View, encodings};
use crate::builtins::array::{self, ArrayLike, iterator::Gives};
use crate::builtins::support::{count, given, invoke, text, this_object};
use crate::error::type_error;
use crate::library::{Builtin, Table, alias, builtin, constant, getter, install, link, species};
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;
use crate::{class, convert, stubs};

static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("TypedArray", 0, |vm, _| {
        Err(type_error(vm, "TypedArray is abstract, and cannot be constructed"))
    }),
    Some(&PROTOTYPE),
    &[builtin("of", 0, create::of), builtin("from", 1, create::from), species()],
);

static PROTOTYPE: Builtin = Builtin::prototype(class::OBJECT, &CONSTRUCTOR, METHODS);

const METHODS: Table = &[
    getter("buffer", |vm, it| Ok(this_array(vm, it)?.buffer().object().into())),
    getter("byteLength", |vm, it| measure(vm, it, |array, length| length << array.element().shift()))
        .with_intrinsic(stubs::typed::byte_length),
    getter("byteOffset", |vm, it| measure(vm, it, |array, _| array.offset())),
    getter("length", |vm, it| measure(vm, it, |_, length| length)).with_intrinsic(stubs::typed::length),
    builtin("entries", 0, |vm, it| iterate(vm, it, Gives::Entries)),
    builtin("keys", 0, |vm, it| iterate(vm, it, Gives::Keys)),
    builtin("values", 0, |vm, it| iterate(vm, it, Gives::Values)),
    builtin("at", 1, search::at),
    builtin("copyWithin", 2, change::copy_within),
    builtin("every", 1, Walk::every),
    builtin("fill", 1, change::fill),
    builtin("find", 1, Walk::find_first),
    builtin("findIndex", 1, Walk::find_index),
    builtin("findLast", 1, Walk::find_last),
    builtin("findLastIndex", 1, Walk::find_last_index),
    builtin("includes", 1, search::includes),
    builtin("indexOf", 1, search::index_of),
    builtin("join", 1, join),
    builtin("lastIndexOf", 1, search::last_index_of),
    builtin("reverse", 0, change::reverse),
    builtin("set", 1, change::set),
    builtin("slice", 2, create::slice),
    builtin("some", 1, Walk::some),
    builtin("sort", 1, change::sort),
    builtin("subarray", 2, create::subarray),
    builtin("toReversed", 0, change::to_reversed),
    builtin("toSorted", 1, change::to_sorted),
    builtin("with", 2, change::with),
    builtin("filter", 1, walk::filter),
    builtin("forEach", 1, Walk::for_each),
    builtin("map", 1, walk::map),
    builtin("reduce", 1, Walk::reduce),
    builtin("reduceRight", 1, Walk::reduce_right),
    builtin("toLocaleString", 0, to_locale_string),
    link("toString", &array::TO_STRING),
    getter("", to_string_tag).at(WellKnown::ToStringTag),
    alias("", "values").at(WellKnown::Iterator),
];

/// The constructor and the prototype of one type of array.
struct Family {
    constructor: Builtin,
    prototype: Builtin,
}

macro_rules! families {
    ($($family:ident $element:ident $(+ $functions:path, $methods:path)?;)*) => {
        $(static $family: Family = {
            const ELEMENT: Element = Element::$element;
            const MEMBERS: Table = &[constant("BYTES_PER_ELEMENT", ELEMENT.size() as f64)];
            let construct = builtin(ELEMENT.array_name(), 3, |vm, it| create::construct(vm, it, ELEMENT));
            Family {
                constructor: Builtin::constructor(construct, Some(&$family.prototype), MEMBERS)
                    .inheriting(Some(&CONSTRUCTOR))
                    $(.on_completion(|vm, it| install(vm, it, $functions)))?,
                prototype: Builtin::prototype(class::TYPED_ARRAY, &$family.constructor, MEMBERS)
                    .inheriting(Some(&PROTOTYPE))
                    $(.on_completion(|vm, it| install(vm, it, $methods)))?,
            }
        };)*

        pub const GLOBALS: Table = &[$(link(Element::$element.array_name(), &$family.constructor)),*];

        fn family(element: Element) -> &'static Family {
            match element {
                $(Element::$element => &$family,)*
            }
        }
    };
}

families! {
    INT8 Int8;
    UINT8 Uint8 + encodings::FUNCTIONS, encodings::METHODS;
    UINT8_CLAMPED Uint8Clamped;
    INT16 Int16;
    UINT16 Uint16;
    INT32 Int32;
    UINT32 Uint32;
    BIG_INT64 BigInt64;
    BIG_UINT64 BigUint64;
    FLOAT16 Float16;
    FLOAT32 Float32;
    FLOAT64 Float64;
}

pub(super) fn this_array(vm: &mut Vm, arguments: Arguments) -> Result<View> {
    Ok(View::typed_array(this_object(vm, arguments, class::TYPED_ARRAY)?).expect("it has the class"))
}

/// ValidateTypedArray on the receiver. It gives the length too.
fn this_valid(vm: &mut Vm, arguments: Arguments) -> Result<(View, u32)> {
    let array = this_array(vm, arguments)?;
    Ok((array, array.require_length(vm)?))
}

/// What `of` makes of the receiver and its length, or zero if it is out of bounds.
fn measure(vm: &mut Vm, arguments: Arguments, of: fn(View, u32) -> u32) -> Result<Value> {
    let array = this_array(vm, arguments)?;
    Ok(count(array.length(vm).map_or(0, |length| of(array, length))))
}

fn to_string_tag(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    View::typed_array(arguments.receiver()).map_or(Ok(UNDEFINED), |it| text(vm, it.element().array_name()))
}

fn iterate(vm: &mut Vm, arguments: Arguments, gives: Gives) -> Result<Value> {
    this_valid(vm, arguments)?;
    array::iterator::iterate(vm, arguments, gives)
}

fn this_list(vm: &mut Vm, arguments: Arguments) -> Result<ArrayLike> {
    this_valid(vm, arguments)
        .map(|(array, length)| ArrayLike { object: array.object(), length: length.into() })
}

fn join(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = this_list(vm, arguments)?;
    let separator = given(arguments.get(0)).map(|it| convert::to_string(vm, it)).transpose()?;
    array::join_once(vm, list, separator, |_, element| Ok(element))
}

fn to_locale_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = this_list(vm, arguments)?;
    array::join_once(vm, list, None, |vm, element| invoke(vm, element, "toLocaleString"))
}
