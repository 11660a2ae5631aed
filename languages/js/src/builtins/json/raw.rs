//! Pieces of JSON that `stringify` writes as they are.

use patas_vm::{Arguments, Object, Result, Str, Value, Vm};

use super::parse::parse_text;
use crate::convert::to_string;
use crate::error::syntax_error;
use crate::value::NULL;
use crate::{builtins, class, object};

const PROPERTY: &str = "rawJSON";

pub fn create(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let text = to_string(vm, arguments.get(0))?;
    let units = text.units(vm)?;
    let is_padded = [0, units.len().saturating_sub(1)]
        .into_iter()
        .any(|at| units.get(at).is_some_and(|it| it <= b' '.into()));
    if is_padded || parse_text(vm, text, None)?.is_object() {
        return Err(syntax_error(vm, "raw JSON must be one primitive, with no space around it"));
    }
    let shape = object::root_shape(vm, class::RAW_JSON, NULL);
    let (raw, key) = (Object::new(vm, shape), vm.key(PROPERTY));
    object::create_data_property(vm, raw, key, text.into())?;
    builtins::object::freeze(vm, raw.into())
}

pub fn is_raw(_: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(Value::bool(Object::from_value(arguments.get(0)).is_some_and(|it| it.class() == class::RAW_JSON)))
}

pub fn text_of(vm: &mut Vm, raw: Object) -> Result<Str> {
    let key = vm.key(PROPERTY);
    Ok(Str::from_value(object::get(vm, raw, key)?).expect("the object is frozen"))
}
