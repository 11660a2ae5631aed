//! `Object.prototype.toString`.

use std::cell::RefCell;

use patas_heap::{Trace, Tracer};
use patas_vm::{Arguments, Class, Key, Result, Str, Value, Vm};
use rustc_hash::FxHashMap;

use crate::builtins::support::text;
use crate::convert::to_object;
use crate::object::{self, array};
use crate::symbol::WellKnown;
use crate::value::{NULL, is_nullish};
use crate::{class, globals};

pub fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let receiver = arguments.receiver();
    if is_nullish(receiver) {
        return text(vm, if receiver == NULL { "[object Null]" } else { "[object Undefined]" });
    }
    let object = to_object(vm, receiver)?;
    let class = match object.class() {
        _ if array::is_array(vm, receiver)? => class::ARRAY,
        _ if object.is_closure() => class::FUNCTION,
        class if class.0 <= class::MAPPED_ARGUMENTS.0 => class,
        _ => class::OBJECT,
    };
    if let Some(tag) = Str::from_value(object::get(vm, object, WellKnown::ToStringTag.key(vm))?) {
        return Ok(crate::convert::enclose(vm, "[object ", tag, "]")?.into());
    }
    Ok(globals(vm).builtins.tags.of_class(vm, class).into())
}

/// The results of `toString`. They are interned, since programs mostly compare them with literals.
#[derive(Default)]
pub struct Tags {
    classes: RefCell<FxHashMap<Class, Key>>,
}

impl Tags {
    fn text(vm: &mut Vm, tag: &str) -> Key {
        vm.key(&format!("[object {tag}]"))
    }

    /// Keys are born old, so keeping one needs no barrier.
    fn of_class(&self, vm: &mut Vm, class: Class) -> Key {
        if let Some(&known) = self.classes.borrow().get(&class) {
            return known;
        }
        let text = Self::text(vm, class::name(class));
        self.classes.borrow_mut().insert(class, text);
        text
    }
}

impl Trace for Tags {
    fn trace(&self, tracer: &mut Tracer) {
        self.classes.borrow().values().for_each(|&text| tracer.visit_pinned(text));
    }
}
