//! What profilers call JavaScript's objects and variables. Nothing here allocates, or runs guest code.

use patas_heap::Cell;
use patas_vm::{Closure, Function, Object, Shape, Vm};

use crate::agent::agent;
use crate::builtins::binary::View;
use crate::symbol::{Symbol, is_private};
use crate::{class, eval};

/// The name of its prototype's own constructor, or else of its class.
pub fn name_of_shape(vm: &Vm, shape: Shape) -> String {
    let key = agent(vm).names.constructor;
    let constructor = |prototype: Object| Closure::from_value(prototype.get(prototype.lookup(key)?.slot));
    let own = Object::from_value(shape.prototype()).and_then(constructor);
    match own.map(|closure| closure.function().declaration.label.clone()).filter(|name| !name.is_empty()) {
        Some(name) => name.to_string(),
        None if shape.class() == class::TYPED_ARRAY => View::element_of(shape).array_name().to_owned(),
        None => class::name(shape.class()).to_owned(),
    }
}

pub fn name_of_cell(vm: &Vm, cell: Cell) -> Option<String> {
    if cell.kind() == agent(vm).bigint_kind {
        return Some("BigInt".to_owned());
    }
    let symbol = Symbol::from_value(cell.to_value(patas_layout::Tag::Cell))?;
    Some(match (symbol.description(), is_private(symbol.key())) {
        (Some(name), true) => name.to_string(),
        (None, true) => "(internal)".to_owned(),
        (name, false) => format!("Symbol({:.200})", name.map(|it| it.to_string()).unwrap_or_default()),
    })
}

pub fn captured_names(function: Function) -> Vec<Vec<String>> {
    function
        .script()
        .map_or_else(Vec::new, |script| eval::unit(script).captured_names(function.declaration.record))
}
