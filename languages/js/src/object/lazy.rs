//! Properties that are made only when somebody looks: a function's `length`, `name` and `prototype`, and an
//! error's `stack`. Until then the object's shape has the [`LAZY`] flag, and a closure is one allocation. The members of a
//! [built-in object](crate::library) are put off in the same way.

use patas_js_compiler::FunctionFlags;
use patas_vm::{Closure, Key, Object, Result, Str, Value, Vm};

use super::attribute::{NON_CONFIGURABLE, NON_ENUMERABLE, READ_ONLY};
use crate::class::flag::{LAZY, UNBUILT};
use crate::symbol::is_private;
use crate::{Globals, Names, builtins, class, error, eval, function, globals, library};

fn is_lazy(object: Object) -> bool {
    object.shape().flags().intersects(LAZY)
}

#[inline]
pub(super) fn is_unbuilt(object: Object) -> bool {
    object.shape().flags().intersects(UNBUILT)
}

/// Whether `key` may be one of the properties that have not been made.
pub(super) fn hides(names: &Names, object: Object, key: Key) -> bool {
    if is_unbuilt(object) {
        let is_exotic_length = key == names.length && [class::ARRAY, class::STRING].contains(&object.class());
        return key.as_index().is_none() && !is_private(key) && !is_exotic_length;
    }
    is_lazy(object)
        && if object.is_closure() {
            [names.length, names.name, names.prototype].contains(&key)
        } else {
            key == names.stack
        }
}

/// Whether the properties must be made before another is added, since the standard fixes their order.
#[inline]
pub(crate) fn blocks_additions(object: Object) -> bool {
    is_unbuilt(object) || (object.is_closure() && is_lazy(object))
}

/// Makes the properties, if that has not been done. No program can tell.
pub(crate) fn reveal(vm: &mut Vm, object: Object) -> Result<()> {
    if !is_lazy(object) {
        return library::build(vm, object);
    }
    object.set_flags(vm, object.shape().flags().without(LAZY));
    match Closure::from_value(object.into()) {
        Some(closure) => reveal_function(vm, closure),
        None => {
            let stack = error::stack_text(vm, object);
            let stack = Str::from_text(vm, &stack)?;
            object.add(vm, globals(vm).names.stack, NON_ENUMERABLE, stack.into()).map(drop)
        }
    }
}

pub(crate) fn add_length_and_name(vm: &mut Vm, closure: Closure) -> Result<()> {
    let (object, function, names) = (closure.object(), closure.function(), &globals(vm).names);
    let name = Str::from_text(vm, &function.declaration.name)?;
    object.add(
        vm,
        names.length,
        READ_ONLY.with(NON_ENUMERABLE),
        Value::int32(eval::length(function).into()),
    )?;
    object.add(vm, names.name, READ_ONLY.with(NON_ENUMERABLE), name.into()).map(drop)
}

fn reveal_function(vm: &mut Vm, closure: Closure) -> Result<()> {
    add_length_and_name(vm, closure)?;
    let (object, function) = (closure.object(), closure.function());
    let (globals, flags) = (function.realm.globals::<Globals>(), function::flags(function));
    let prototype = if flags.contains(FunctionFlags::GENERATOR) {
        let parent =
            vm.in_realm(function.realm, |vm| builtins::coroutine::Kind::of(flags).instance_prototype(vm));
        super::create(vm, parent.into())
    } else if function.native().is_none()
        && flags.contains(FunctionFlags::CONSTRUCTOR)
        && !flags.contains(FunctionFlags::CLASS)
    {
        let prototype = Object::new(vm, globals.shapes.object);
        prototype.add(vm, globals.names.constructor, NON_ENUMERABLE, object.into())?;
        prototype
    } else {
        return Ok(());
    };
    object.add(vm, globals.names.prototype, NON_ENUMERABLE.with(NON_CONFIGURABLE), prototype.into()).map(drop)
}
