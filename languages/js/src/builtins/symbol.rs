//! `Symbol`.

use patas_vm::{Arguments, Object, Result, Str, Value, Vm};

use super::support::{given, this_primitive};
use crate::error::type_error;
use crate::function::not_a;
use crate::library::{Builtin, Table, builtin, getter, link};
use crate::object::attribute::{FROZEN, NON_ENUMERABLE, READ_ONLY};
use crate::symbol::{Symbol, WellKnown};
use crate::value::{UNDEFINED, describe};
use crate::{class, convert, object};

pub const GLOBALS: Table = &[link("Symbol", &CONSTRUCTOR)];

static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("Symbol", 0, construct), Some(&PROTOTYPE), FUNCTIONS)
        .on_completion(add_well_known);

pub static PROTOTYPE: Builtin = Builtin::prototype(class::SYMBOL, &CONSTRUCTOR, METHODS).tagged("Symbol");

const FUNCTIONS: Table = &[builtin("for", 1, registered), builtin("keyFor", 1, key_for)];

const METHODS: Table = &[
    builtin("toString", 0, |vm, it| {
        this_symbol(vm, it).and_then(|it| descriptive_string(vm, it)).map(Value::from)
    }),
    builtin("valueOf", 0, value_of),
    getter("description", |vm, it| Ok(this_symbol(vm, it)?.description().map_or(UNDEFINED, Value::from))),
    builtin("", 1, value_of).at(WellKnown::ToPrimitive).with_attributes(READ_ONLY.with(NON_ENUMERABLE)),
];

fn add_well_known(vm: &mut Vm, constructor: Object) -> Result<()> {
    WellKnown::ALL.into_iter().try_for_each(|symbol| {
        let name = vm.key(symbol.description().trim_start_matches("Symbol."));
        object::define(vm, constructor, name, FROZEN, symbol.key(vm).value())
    })
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if arguments.extra() != UNDEFINED {
        return Err(type_error(vm, "Symbol is not a constructor"));
    }
    let description = given(arguments.get(0)).map(|it| convert::to_string(vm, it)?.intern(vm)).transpose()?;
    Ok(Symbol::new(vm, description).value())
}

fn registered(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let description = convert::to_string(vm, arguments.get(0))?.intern(vm)?;
    Ok(Symbol::registered(vm, description).value())
}

fn key_for(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let symbol = Symbol::from_value(arguments.get(0))
        .ok_or_else(|| not_a(vm, "symbol", &describe(arguments.get(0))))?;
    Ok(symbol.description().filter(|_| symbol.is_registered()).map_or(UNDEFINED, Value::from))
}

fn this_symbol(vm: &mut Vm, arguments: Arguments) -> Result<Symbol> {
    this_primitive(vm, arguments, class::SYMBOL, Symbol::from_value)
}

fn value_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    this_symbol(vm, arguments).map(Symbol::value)
}

/// SymbolDescriptiveString.
pub fn descriptive_string(vm: &mut Vm, symbol: Symbol) -> Result<Str> {
    crate::convert::enclose(vm, "Symbol(", symbol.description().unwrap_or(vm.empty_string()), ")")
}
