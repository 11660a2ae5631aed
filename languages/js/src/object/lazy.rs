//! Properties that are made only when somebody looks: a function's `length`, `name` and `prototype`, and an
//! error's `stack`. Until then the object's shape has the [`LAZY`] flag, and a closure is one allocation.

use patas_js_compiler::FunctionFlags;
use patas_vm::{Closure, Key, Object, Result, Str, Value, Vm};

use super::attribute::{NON_CONFIGURABLE, NON_ENUMERABLE, READ_ONLY};
use crate::class::flag::LAZY;
use crate::{Globals, Names, error, function, globals};

fn is_lazy(object: Object) -> bool {
    object.shape().flags().intersects(LAZY)
}

/// Whether `key` may be one of the properties that have not been made.
pub(super) fn hides(names: &Names, object: Object, key: Key) -> bool {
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
    object.is_closure() && is_lazy(object)
}

/// Makes the properties, if that has not been done. No program can tell.
pub(crate) fn reveal(vm: &mut Vm, object: Object) -> Result<()> {
    if !is_lazy(object) {
        return Ok(());
    }
    object.set_flags(vm, object.shape().flags().without(LAZY));
    match Closure::from_value(object.into()) {
        Some(closure) => reveal_function(vm, closure),
        None => {
            let stack = Str::from_text(vm, &error::stack_text(vm, object))?;
            object.add(vm, globals(vm).names.stack, NON_ENUMERABLE, stack.into()).map(drop)
        }
    }
}

fn reveal_function(vm: &mut Vm, closure: Closure) -> Result<()> {
    let (object, function) = (closure.object(), closure.function());
    let globals = function.realm.globals::<Globals>();
    let (names, declaration) = (&globals.names, &function.declaration);
    let name = Str::from_text(vm, &declaration.name)?;
    let length = Value::int32(declaration.parameter_count.into());
    object.add(vm, names.length, READ_ONLY.with(NON_ENUMERABLE), length)?;
    object.add(vm, names.name, READ_ONLY.with(NON_ENUMERABLE), name.into())?;
    if function.native().is_none() && function::flags(function).contains(FunctionFlags::CONSTRUCTOR) {
        let prototype = Object::new(vm, globals.shapes.object);
        prototype.add(vm, names.constructor, NON_ENUMERABLE, object.into())?;
        object.add(vm, names.prototype, NON_ENUMERABLE.with(NON_CONFIGURABLE), prototype.into())?;
    }
    Ok(())
}
