//! The variables that are looked up by name: globals, those at the top level of a module, and those of `with` and of `eval`.

use patas_js_compiler::{Mode, Site as Js};
use patas_vm::{Attributes, Inputs, Key, Object, Property, Result, Site, Thrown, Value, Vm};

use super::{as_object, key, kind, mode, properties};
use crate::error::{reference_error, syntax_error, type_error};
use crate::object::{self, Descriptor, OwnProperty, attribute};
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;
use crate::{globals, module};

pub(crate) fn uninitialized(vm: &mut Vm, name: Key) -> Thrown {
    if name == vm.key("this") {
        return reference_error(vm, "a derived class's constructor has no this until it has called super()");
    }
    reference_error(vm, format_args!("cannot use {name} before its declaration has run"))
}

pub(super) fn constant(vm: &mut Vm, name: Key) -> Thrown {
    type_error(vm, format_args!("cannot assign to {name}, which is a constant"))
}

fn not_defined(vm: &mut Vm, name: Key) -> Thrown {
    reference_error(vm, format_args!("{name} is not defined"))
}

fn redeclared(vm: &mut Vm, name: Key) -> Thrown {
    syntax_error(vm, format_args!("{name} has already been declared"))
}

fn lexical(vm: &Vm, name: Key) -> Option<Property> {
    globals(vm).lexicals.lookup(name)
}

/// A variable that is no property of the global object.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub holder: Object,
    pub property: Property,
    pub is_import: bool,
}

impl Declared {
    /// What a site's name means in the module that the site is in.
    pub fn in_module(site: &Site) -> Option<Self> {
        let (module, name) = (module::of_function(site.function)?, key(site));
        let own = module.variable(name);
        let (holder, property) = own.or_else(|| Some(module.import(name)?.place()))?;
        Some(Self { holder, property, is_import: own.is_none() })
    }

    fn find(vm: &Vm, site: &Site) -> Option<Self> {
        let global = |property| Self { holder: globals(vm).lexicals, property, is_import: false };
        Self::in_module(site).or_else(|| lexical(vm, key(site)).map(global))
    }

    fn read(self, vm: &mut Vm, name: Key) -> Result<Value> {
        let value = self.holder.get(self.property.slot);
        if value == Value::HOLE { Err(uninitialized(vm, name)) } else { Ok(value) }
    }
}

fn own_global(vm: &mut Vm, name: Key) -> Result<Option<OwnProperty>> {
    object::get_own_property(vm, globals(vm).object, name)
}

/// GetBindingValue of an object's scope. If the variable is missing, strict mode throws.
fn read(vm: &mut Vm, scope: Object, name: Key, mode: Mode) -> Result<Value> {
    if is_still_there(vm, scope, name, mode)? { object::get(vm, scope, name) } else { Ok(UNDEFINED) }
}

/// SetMutableBinding of an object's scope.
fn write(vm: &mut Vm, scope: Object, name: Key, value: Value, mode: Mode) -> Result<Value> {
    is_still_there(vm, scope, name, mode)?;
    properties::set(vm, scope.into(), name, value, mode)
}

/// If it is not, strict code throws.
fn is_still_there(vm: &mut Vm, scope: Object, name: Key, mode: Mode) -> Result<bool> {
    let is_there = object::has_property(vm, scope, name)?;
    if mode.is_strict() && !is_there { Err(not_defined(vm, name)) } else { Ok(is_there) }
}

pub(super) fn get_global(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let mode = if kind(site) == Js::GetGlobalForTypeOf { Mode::Sloppy } else { Mode::Strict };
    match Declared::find(vm, site) {
        Some(variable) => variable.read(vm, key(site)),
        None => read(vm, globals(vm).object, key(site), mode),
    }
}

pub(super) fn set_global(vm: &mut Vm, site: &Site, [value, ..]: Inputs) -> Result<Value> {
    let Some(variable) = Declared::find(vm, site) else {
        return write(vm, globals(vm).object, key(site), value, mode(site));
    };
    if variable.is_import {
        return Err(type_error(vm, format_args!("cannot assign to {}, which is an import", key(site))));
    }
    variable.read(vm, key(site))?;
    if variable.property.attributes.intersects(attribute::READ_ONLY) {
        return Err(constant(vm, key(site)));
    }
    variable.holder.set(vm, variable.property, value);
    Ok(value)
}

pub(super) fn set_block_function(vm: &mut Vm, site: &Site, [function, ..]: Inputs) -> Result<Value> {
    match lexical(vm, key(site)) {
        Some(_) => Ok(function),
        None => write(vm, globals(vm).object, key(site), function, Mode::Sloppy),
    }
}

pub(super) fn delete_global(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let name = key(site);
    Ok(Value::bool(lexical(vm, name).is_none() && object::delete(vm, globals(vm).object, name)?.is_ok()))
}

pub(super) fn check_lexical(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let name = key(site);
    if lexical(vm, name).is_some() || own_global(vm, name)?.is_some_and(|it| !it.is_configurable()) {
        return Err(redeclared(vm, name));
    }
    Ok(UNDEFINED)
}

/// Throws unless `name` can be declared on the global object, where it may meet a property that `allows` it.
fn check(vm: &mut Vm, name: Key, allows: fn(OwnProperty) -> bool) -> Result<Value> {
    if lexical(vm, name).is_some() {
        return Err(redeclared(vm, name));
    }
    let why = match own_global(vm, name)? {
        Some(property) if !allows(property) => "its property cannot be redefined",
        None if !globals(vm).object.shape().is_extensible() => "the global object is not extensible",
        _ => return Ok(UNDEFINED),
    };
    Err(type_error(vm, format_args!("cannot declare the global {name}: {why}")))
}

pub(super) fn check_var(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    check(vm, key(site), |_| true)
}

pub(super) fn check_function(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    check(vm, key(site), |it| it.is_configurable() || (it.is_writable() && it.is_enumerable()))
}

pub(super) fn declare_lexical(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let attributes =
        if kind(site) == Js::DeclareGlobalConst { attribute::READ_ONLY } else { Attributes::PLAIN };
    globals(vm).lexicals.add(vm, key(site), attributes, Value::HOLE)?;
    Ok(UNDEFINED)
}

pub(super) fn initialize_lexical(vm: &mut Vm, site: &Site, [value, ..]: Inputs) -> Result<Value> {
    let variable = Declared::find(vm, site).expect("the variable has been declared");
    variable.holder.set(vm, variable.property, value);
    Ok(value)
}

/// The attributes of the property that a `var` or a function declaration makes.
fn declared_attributes(site: &Site) -> Attributes {
    if site.data == 0 { attribute::NON_CONFIGURABLE } else { Attributes::PLAIN }
}

pub(super) fn declare_var(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let (global, name) = (globals(vm).object, key(site));
    if lexical(vm, name).is_none() && own_global(vm, name)?.is_none() && global.shape().is_extensible() {
        object::define(vm, global, name, declared_attributes(site), UNDEFINED)?;
    }
    Ok(UNDEFINED)
}

pub(super) fn declare_function(vm: &mut Vm, site: &Site, [function, ..]: Inputs) -> Result<Value> {
    let descriptor = if own_global(vm, key(site))?.is_none_or(OwnProperty::is_configurable) {
        Descriptor::data(function, declared_attributes(site))
    } else {
        Descriptor { value: Some(function), ..Descriptor::default() }
    };
    object::define_or_throw(vm, globals(vm).object, key(site), descriptor)?;
    Ok(function)
}

pub(super) fn declare_variable(vm: &mut Vm, site: &Site, [variables, ..]: Inputs) -> Result<Value> {
    if as_object(variables).lookup(key(site)).is_none() {
        as_object(variables).add(vm, key(site), Attributes::PLAIN, UNDEFINED)?;
    }
    Ok(UNDEFINED)
}

pub(super) fn has_binding(vm: &mut Vm, site: &Site, [scope, ..]: Inputs) -> Result<Value> {
    let (scope, name) = (as_object(scope), key(site));
    if !object::has_property(vm, scope, name)? {
        return Ok(Value::FALSE);
    }
    let hidden = Object::from_value(object::get(vm, scope, WellKnown::Unscopables.key(vm))?);
    let is_hidden = hidden.map_or(Ok(UNDEFINED), |hidden| object::get(vm, hidden, name))?;
    Ok(Value::bool(!vm.is_truthy(is_hidden)))
}

pub(super) fn get_binding(vm: &mut Vm, site: &Site, [scope, ..]: Inputs) -> Result<Value> {
    read(vm, as_object(scope), key(site), mode(site))
}

pub(super) fn set_binding(vm: &mut Vm, site: &Site, [scope, value, _]: Inputs) -> Result<Value> {
    write(vm, as_object(scope), key(site), value, mode(site))
}
