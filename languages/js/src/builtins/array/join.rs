//! Arrays as text.

use std::cell::OnceCell;

use patas_vm::{Arguments, Fault, Object, Result, RootedVec, Str, StrBuilder, Value, Vm};

use super::ArrayLike;
use crate::builtins::support::{given, invoke};
use crate::convert::{self, to_object};
use crate::value::{is_callable, is_nullish};
use crate::{builtins, function, globals, object};

/// The lists that are being joined. The standard lets one that contains itself recurse for ever, but programs
/// count on what every engine does instead: the inner occurrence is the empty string.
#[derive(Default)]
pub struct Joining(OnceCell<RootedVec<Object>>);

pub fn join(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let separator = given(arguments.get(0)).map(|separator| convert::to_string(vm, separator)).transpose()?;
    join_once(vm, list, separator, |_, element| Ok(element))
}

pub fn to_locale_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    join_once(vm, list, None, |vm, element| invoke(vm, element, "toLocaleString"))
}

pub fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (receiver, key) = (to_object(vm, arguments.receiver())?, vm.key("join"));
    match object::get(vm, receiver, key)? {
        join if is_callable(join) => function::call(vm, join, receiver.into(), &[]),
        _ => builtins::object::to_string(vm, arguments),
    }
}

type Show = fn(&mut Vm, Value) -> Result<Value>;

pub fn join_once(vm: &mut Vm, list: ArrayLike, separator: Option<Str>, show: Show) -> Result<Value> {
    let joining = globals(vm).builtins.array.joining.0.get_or_init(|| RootedVec::new(&vm.heap)).clone();
    if joining.with(|lists| lists.contains(&list.object)) {
        return Ok(vm.empty_string().into());
    }
    joining.push(list.object);
    let separator = separator.unwrap_or_else(|| Str::from_unit(vm, b','.into()));
    let joined = join_elements(vm, list, separator, show);
    joining.pop();
    joined.map(Value::from)
}

fn join_elements(vm: &mut Vm, list: ArrayLike, separator: Str, show: Show) -> Result<Str> {
    if list.length.saturating_sub(1).saturating_mul(separator.len().into()) > Str::MAX_LENGTH.into() {
        return Err(vm.fault(Fault::StringTooLong));
    }
    let mut joined = StrBuilder::new(vm);
    for index in 0..list.length {
        joined.check(vm)?;
        if index > 0 {
            joined.push(vm, separator);
        }
        let element = list.get(vm, index)?;
        if !is_nullish(element) {
            let text = show(vm, element).and_then(|shown| convert::to_string(vm, shown))?;
            joined.push(vm, text);
        }
    }
    joined.finish(vm)
}
