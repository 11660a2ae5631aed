//! Literals.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use patas_heap::{Trace, Tracer};
use patas_js_compiler::Site as Js;
use patas_vm::{
    Attributes, Closure, Inputs, Key, Object, Result, RootedVec, Script, Shape, ShapeSpec, Site, Str, Value,
    Vm,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{as_list, as_object, as_string, key, kind};
use crate::object::{self, Descriptor, array, attribute};
use crate::symbol::Symbol;
use crate::value::{NULL, is_nullish};
use crate::{builtins, class, convert, globals};

/// The most properties that a literal keeps inline.
const MAX_CAPACITY: u32 = 64;

/// The first shape of a literal's objects, which have room for just its properties unless it has none.
pub(crate) fn first_shape(vm: &mut Vm, site: &Site) -> Shape {
    let globals = globals(vm);
    match site.data.min(MAX_CAPACITY) as u8 {
        0 => globals.shapes.object,
        capacity => {
            Shape::root(vm, ShapeSpec::new(class::OBJECT, globals.shapes.object.prototype(), capacity))
        }
    }
}

pub(super) fn new_object(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let shape = first_shape(vm, site);
    Ok(Object::new(vm, shape).into())
}

pub(super) fn define_property(vm: &mut Vm, site: &Site, [object, value, _]: Inputs) -> Result<Value> {
    define(vm, as_object(object), key(site), Attributes::PLAIN, value)
}

/// The fields of a class may go to any object at all, but nearly always it is a new and ordinary one.
fn define(vm: &mut Vm, object: Object, key: Key, attributes: Attributes, value: Value) -> Result<Value> {
    let is_plain = object.class() == class::OBJECT
        && object.shape().is_extensible()
        && !object::lazy::blocks_additions(object);
    if is_plain && key.as_index().is_none() && object.lookup(key).is_none() {
        object.add(vm, key, attributes, value)?;
    } else {
        object::define_or_throw(vm, object, key, Descriptor::data(value, attributes))?;
    }
    Ok(value)
}

pub(super) fn define_element(vm: &mut Vm, site: &Site, [object, key, value]: Inputs) -> Result<Value> {
    let key = convert::to_property_key(vm, key)?;
    let attributes = if site.data == 0 { Attributes::PLAIN } else { attribute::NON_ENUMERABLE };
    define(vm, as_object(object), key, attributes, value)
}

pub(super) fn copy_properties(vm: &mut Vm, _: &Site, [target, source, excluded]: Inputs) -> Result<Value> {
    if is_nullish(source) {
        return Ok(target);
    }
    let source = convert::to_object(vm, source)?;
    let Some(excluded) = Object::from_value(excluded) else {
        return object::copy_data_properties(vm, as_object(target), source, |_| false).map(|()| target);
    };
    let keys = RootedVec::new(&vm.heap);
    for key in (0..).map_while(|index| excluded.elements().get(index)) {
        keys.push(convert::to_property_key(vm, key)?);
    }
    // The list keeps them alive, and keys never move.
    let is_excluded: FxHashSet<Key> = keys.iter().collect();
    object::copy_data_properties(vm, as_object(target), source, |key| is_excluded.contains(&key))?;
    Ok(target)
}

pub(super) fn define_accessor(vm: &mut Vm, site: &Site, [object, key, function]: Inputs) -> Result<Value> {
    let (get, set) =
        if kind(site) == Js::DefineGetter { (Some(function), None) } else { (None, Some(function)) };
    let descriptor = Descriptor {
        get,
        set,
        enumerable: Some(site.data == 0),
        configurable: Some(true),
        ..Descriptor::default()
    };
    let key = convert::to_property_key(vm, key)?;
    object::define_or_throw(vm, as_object(object), key, descriptor)?;
    Ok(function)
}

pub(super) fn set_prototype(vm: &mut Vm, _: &Site, [object, prototype, _]: Inputs) -> Result<Value> {
    if prototype.is_object() || prototype == NULL {
        object::ordinary_set_prototype_of(vm, as_object(object), prototype)
            .expect("a new object takes any prototype");
    }
    Ok(object)
}

pub(super) fn set_function_name(vm: &mut Vm, _: &Site, [function, key, _]: Inputs) -> Result<Value> {
    let closure = Closure::from_value(function).expect("the compiler passes a closure here");
    let prefix = Str::from_text(vm, &closure.function().declaration.name)?;
    let name = match Symbol::from_value(key).map(Symbol::description) {
        None => convert::to_string(vm, key)?,
        Some(None) => vm.empty_string(),
        Some(Some(description)) => convert::enclose(vm, "[", description, "]")?,
    };
    let name = prefix.concat(vm, name)?;
    let attributes = attribute::READ_ONLY.with(attribute::NON_ENUMERABLE);
    object::define(vm, closure.object(), globals(vm).names.name, attributes, name.into())?;
    Ok(function)
}

pub(super) fn new_array(vm: &mut Vm, _: &Site, [list, ..]: Inputs) -> Result<Value> {
    Ok(array::new(vm, as_list(list)).into())
}

pub(super) fn append_element(vm: &mut Vm, _: &Site, [array, value, _]: Inputs) -> Result<Value> {
    as_object(array).push_element(vm, value)?;
    Ok(array)
}

pub(super) fn new_regexp(vm: &mut Vm, site: &Site, [flags, ..]: Inputs) -> Result<Value> {
    builtins::regexp::new_regexp(vm, as_string(site.key), as_string(flags))
}

pub(super) fn bigint(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    convert::to_bigint(vm, site.key).map(|bigint| bigint.value())
}

/// A realm's template objects, by script and position. Each lives as long as its script.
#[derive(Default)]
pub(crate) struct Templates(RefCell<FxHashMap<(*const Script, u32), Template>>);

struct Template {
    /// It also keeps the script's address from being used again.
    script: Weak<Script>,
    object: Value,
}

impl Trace for Templates {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow_mut().retain(|_, template| {
            tracer.visit(&mut template.object);
            template.script.strong_count() > 0
        });
    }
}

fn script(site: &Site) -> &Rc<Script> {
    site.function.script().expect("a function with sites has a script")
}

pub(crate) fn known_template(vm: &Vm, site: &Site) -> Option<Value> {
    globals(vm)
        .templates
        .0
        .borrow()
        .get(&(Rc::as_ptr(script(site)), site.data))
        .map(|template| template.object)
}

pub(super) fn new_template(vm: &mut Vm, site: &Site, [cooked, raw, _]: Inputs) -> Result<Value> {
    let (key, globals) = (vm.key("raw"), globals(vm));
    object::define(vm, as_object(cooked), key, attribute::FROZEN, raw)?;
    [raw, cooked].into_iter().try_for_each(|array| builtins::object::freeze(vm, array).map(drop))?;
    let template = Template { script: Rc::downgrade(script(site)), object: cooked };
    globals.templates.0.borrow_mut().insert((Rc::as_ptr(script(site)), site.data), template);
    vm.heap.write_barrier(globals.cell());
    Ok(cooked)
}
