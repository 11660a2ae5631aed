//! What surrounds a call: its receiver, its `arguments`, and the callees that bytecode treats specially.

use patas_js_compiler::{ScopeId, Site as Js};
use patas_vm::{Environment, Function, Inputs, Result, Site, Value, Vm};

use super::{as_list, as_object, as_string, kind, mode};
use crate::library::Builtin;
use crate::object::{self, arguments, instances};
use crate::value::{NULL, UNDEFINED, describe, is_nullish};
use crate::{builtins, convert, eval, function, globals};

pub(super) fn create_this(vm: &mut Vm, _: &Site, [callee, ..]: Inputs) -> Result<Value> {
    let Some(constructor) = function::as_constructor(callee) else {
        let culprit = eval::callee_text(vm).unwrap_or_else(|| describe(callee));
        return Err(function::not_a(vm, "constructor", &culprit));
    };
    instances::create_this(vm, constructor, constructor.object())
}

/// For a parent that makes its own object. The hole would tell a native one that `new` has called it.
pub(crate) fn receiver_for_parent(parent: Function) -> Value {
    if parent.native().is_some() { UNDEFINED } else { Value::HOLE }
}

pub(super) fn create_this_for(vm: &mut Vm, _: &Site, [parent, new_target, _]: Inputs) -> Result<Value> {
    let Some(constructor) = function::as_constructor(parent) else {
        // That is what a class which extends null inherits from.
        let parent = if builtins::function::PROTOTYPE.is(vm, parent) { NULL } else { parent };
        return Err(function::not_a(vm, "constructor", &format!("the parent class, {},", describe(parent))));
    };
    if instances::makes_own(constructor.function()) {
        return Ok(receiver_for_parent(constructor.function()));
    }
    instances::create_this(vm, constructor, as_object(new_target))
}

pub(super) fn rest_parameter(vm: &mut Vm, site: &Site, [list, ..]: Inputs) -> Result<Value> {
    let length = as_list(list).len();
    let rest = as_list(list).slice(vm, site.data.min(length)..length)?;
    Ok(object::array::new(vm, rest).into())
}

pub(super) fn coerce_this(vm: &mut Vm, _: &Site, [receiver, ..]: Inputs) -> Result<Value> {
    Ok(if is_nullish(receiver) { globals(vm).object } else { convert::to_object(vm, receiver)? }.into())
}

/// The built-in that a site asks about.
pub(crate) fn original(site: &Site) -> &'static Builtin {
    match kind(site) {
        Js::IsBuiltinCall => &builtins::function::CALL,
        Js::IsBuiltinApply => &builtins::function::APPLY,
        Js::IsBuiltinWalk => builtins::array::inlined::original(site),
        _ => &builtins::global::EVAL,
    }
}

pub(super) fn is_original(vm: &mut Vm, site: &Site, [value, ..]: Inputs) -> Result<Value> {
    Ok(Value::bool(original(site).is(vm, value)))
}

pub(super) fn compile_eval(vm: &mut Vm, site: &Site, [source, environment, _]: Inputs) -> Result<Value> {
    let environment = Environment::from_value(environment).expect("the compiler passes an environment here");
    eval::load_direct_eval(vm, site.function, ScopeId::from_u32(site.data), as_string(source), environment)
}

pub(super) fn new_arguments(vm: &mut Vm, site: &Site, [list, callee, _]: Inputs) -> Result<Value> {
    arguments::new(vm, as_list(list), callee, mode(site)).map(Value::from)
}

pub(super) fn new_mapped_arguments(
    vm: &mut Vm,
    site: &Site,
    [list, callee, environment]: Inputs,
) -> Result<Value> {
    arguments::new_mapped(vm, as_list(list), callee, environment, site.data).map(Value::from)
}

pub(super) fn get_argument(vm: &mut Vm, site: &Site, [list, key, callee]: Inputs) -> Result<Value> {
    if let Some(argument) = convert::as_array_index(key).and_then(|index| as_list(list).get(index)) {
        return Ok(argument);
    }
    let (key, object) =
        (convert::to_property_key(vm, key)?, arguments::new(vm, as_list(list), callee, mode(site))?);
    object::get(vm, object, key)
}
