//! What values look like, and the operators that take more than numbers.

use patas_vm::{Closure, Inputs, Object, Result, Site, Str, Value, Vm};

use super::class::class_name;
use super::entrance::Entrance;

pub fn add(vm: &mut Vm, _: &Site, [left, right, _]: Inputs) -> Result<Value> {
    match Str::from_value(left).zip(Str::from_value(right)) {
        Some((left, right)) => left.concat(vm, right).map(Value::from),
        None => Err(vm.error("Operands must be two numbers or two strings.")),
    }
}

pub fn equal(vm: &mut Vm, _: &Site, [left, right, _]: Inputs) -> Result<Value> {
    match Str::from_value(left).zip(Str::from_value(right)) {
        Some((left, right)) => left.equals(vm, right).map(Value::bool),
        None => Ok(Value::bool(left == right)),
    }
}

/// What `print` shows.
pub fn to_text(value: Value) -> String {
    if let Some(number) = value.as_number() {
        number_to_text(number)
    } else if let Some(string) = Str::from_value(value) {
        string.to_string()
    } else if let Some(function) = Closure::from_value(value).map(Closure::function) {
        match &function.declaration.name {
            _ if function.native().is_some() => "<native fn>".to_owned(),
            name if Entrance::Constructor.payload(value).is_some() => name.to_string(),
            name => format!("<fn {name}>"),
        }
    } else if let Some(instance) = Object::from_value(value) {
        format!("{} instance", to_text(class_name(instance)))
    } else {
        value.as_bool().map_or("nil".to_owned(), |bool| bool.to_string())
    }
}

/// The fewest digits that read back as the same double, with no point in a whole number.
fn number_to_text(number: f64) -> String {
    let is_negative_zero = number == 0.0 && number.is_sign_negative();
    if is_negative_zero { "-0".to_owned() } else { ryu_js::Buffer::new().format(number).to_owned() }
}
