//! `Map`, `Set` and their weak kin.
//!
//! Each of the four holds one [`Table`](patas_vm::Table), and they share their [`methods`]. Only the class of the
//! receiver tells them apart.

mod collection;
mod finalization;
mod intrinsics;
pub(crate) mod iterator;
mod key;
mod methods;
mod set_operations;
mod weak;

pub use collection::entries;
use iterator::{Gives, iterate};
use methods::{
    clear, construct, delete, for_each, get, get_or_insert, get_or_insert_computed, has, set, size,
};
pub(crate) use weak::{State, between_jobs};

use crate::class::{MAP, SET, WEAK_MAP, WEAK_SET};
use crate::library::{Builtin, Member, Table, alias, builtin, getter, link, species};
use crate::symbol::WellKnown;

pub const GLOBALS: Table = &[
    link("Map", &MAP_CONSTRUCTOR),
    link("Set", &SET_CONSTRUCTOR),
    link("WeakMap", &WEAK_MAP_CONSTRUCTOR),
    link("WeakSet", &WEAK_SET_CONSTRUCTOR),
    link("WeakRef", &weak::CONSTRUCTOR),
    link("FinalizationRegistry", &finalization::CONSTRUCTOR),
];

/// A row for one of the shared methods, which has an intrinsic of the same name if it is marked as fast.
macro_rules! method {
    ($name:literal, $length:literal, $function:ident, $class:ident) => {
        builtin($name, $length, |vm, it| $function(vm, it, $class))
    };
    ($name:literal, $length:literal, fast $function:ident, $class:ident) => {
        method!($name, $length, $function, $class).with_intrinsic(|_, it| intrinsics::$function(it, $class))
    };
}

static MAP_CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("Map", 0, |vm, it| construct(vm, it, &MAP_PROTOTYPE, &MAP_SET)),
    Some(&MAP_PROTOTYPE),
    &[builtin("groupBy", 2, methods::group_by), species()],
);
static MAP_SET: Builtin = Builtin::function(method!("set", 2, fast set, MAP));
static MAP_PROTOTYPE: Builtin = Builtin::prototype(
    MAP,
    &MAP_CONSTRUCTOR,
    &[
        method!("get", 1, fast get, MAP),
        link("set", &MAP_SET),
        method!("has", 1, fast has, MAP),
        method!("delete", 1, fast delete, MAP),
        method!("clear", 0, clear, MAP),
        builtin("entries", 0, |vm, it| iterate(vm, it, MAP, Gives::Entries)),
        method!("forEach", 1, for_each, MAP),
        builtin("keys", 0, |vm, it| iterate(vm, it, MAP, Gives::Keys)),
        getter("size", |vm, it| size(vm, it, MAP)).with_intrinsic(|_, it| intrinsics::size(it, MAP)),
        builtin("values", 0, |vm, it| iterate(vm, it, MAP, Gives::Values)),
        method!("getOrInsert", 2, get_or_insert, MAP),
        method!("getOrInsertComputed", 2, get_or_insert_computed, MAP),
        iterator_alias("entries"),
    ],
)
.tagged("Map");

static SET_CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("Set", 0, |vm, it| construct(vm, it, &SET_PROTOTYPE, &SET_ADD)),
    Some(&SET_PROTOTYPE),
    &[species()],
);
static SET_ADD: Builtin = Builtin::function(method!("add", 1, fast set, SET));
static SET_PROTOTYPE: Builtin = Builtin::prototype(
    SET,
    &SET_CONSTRUCTOR,
    &[
        method!("has", 1, fast has, SET),
        link("add", &SET_ADD),
        method!("delete", 1, fast delete, SET),
        method!("clear", 0, clear, SET),
        builtin("entries", 0, |vm, it| iterate(vm, it, SET, Gives::Entries)),
        method!("forEach", 1, for_each, SET),
        getter("size", |vm, it| size(vm, it, SET)).with_intrinsic(|_, it| intrinsics::size(it, SET)),
        builtin("values", 0, |vm, it| iterate(vm, it, SET, Gives::Values)),
        alias("keys", "values"),
        builtin("union", 1, set_operations::union),
        builtin("intersection", 1, set_operations::intersection),
        builtin("difference", 1, set_operations::difference),
        builtin("symmetricDifference", 1, set_operations::symmetric_difference),
        builtin("isSubsetOf", 1, set_operations::is_subset_of),
        builtin("isSupersetOf", 1, set_operations::is_superset_of),
        builtin("isDisjointFrom", 1, set_operations::is_disjoint_from),
        iterator_alias("values"),
    ],
)
.tagged("Set");

static WEAK_MAP_CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("WeakMap", 0, |vm, it| construct(vm, it, &WEAK_MAP_PROTOTYPE, &WEAK_MAP_SET)),
    Some(&WEAK_MAP_PROTOTYPE),
    &[],
);
static WEAK_MAP_SET: Builtin = Builtin::function(method!("set", 2, fast set, WEAK_MAP));
static WEAK_MAP_PROTOTYPE: Builtin = Builtin::prototype(
    WEAK_MAP,
    &WEAK_MAP_CONSTRUCTOR,
    &[
        method!("delete", 1, fast delete, WEAK_MAP),
        method!("get", 1, fast get, WEAK_MAP),
        link("set", &WEAK_MAP_SET),
        method!("has", 1, fast has, WEAK_MAP),
        method!("getOrInsert", 2, get_or_insert, WEAK_MAP),
        method!("getOrInsertComputed", 2, get_or_insert_computed, WEAK_MAP),
    ],
)
.tagged("WeakMap");

static WEAK_SET_CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("WeakSet", 0, |vm, it| construct(vm, it, &WEAK_SET_PROTOTYPE, &WEAK_SET_ADD)),
    Some(&WEAK_SET_PROTOTYPE),
    &[],
);
static WEAK_SET_ADD: Builtin = Builtin::function(method!("add", 1, fast set, WEAK_SET));
static WEAK_SET_PROTOTYPE: Builtin = Builtin::prototype(
    WEAK_SET,
    &WEAK_SET_CONSTRUCTOR,
    &[
        method!("delete", 1, fast delete, WEAK_SET),
        method!("has", 1, fast has, WEAK_SET),
        link("add", &WEAK_SET_ADD),
    ],
)
.tagged("WeakSet");

const fn iterator_alias(earlier: &'static str) -> Member {
    alias("", earlier).at(WellKnown::Iterator)
}
