//! The arguments of `console.log`, as one text.

use patas_js::value::{UNDEFINED, Unpacked, unpack};
use patas_js::{convert, function, globals, object};
use patas_vm::{Closure, Object, Result, Str, Value, Vm};

use crate::inspect::{USUAL_DEPTH, inspect, primitive};

/// How deep `%o` looks.
const GREATER_DEPTH: usize = 4;

/// If the first is a string and others follow, its specifiers stand for them. The rest are added after spaces.
pub fn format(vm: &mut Vm, arguments: impl ExactSizeIterator<Item = Value>) -> Result<String> {
    let (mut arguments, mut words) = (arguments.peekable(), Vec::new());
    if arguments.len() > 1
        && let Some(template) = arguments.next_if(|first| first.is_string()).and_then(Str::from_value)
    {
        let template = template.to_text(vm)?;
        words.push(fill(vm, &template, &mut arguments)?);
    }
    let (room, mut length) = (vm.heap.scratch(), 0);
    for argument in arguments {
        let word = match Str::from_value(argument) {
            Some(string) => string.to_text(vm)?,
            None => inspect(vm, argument, USUAL_DEPTH)?,
        };
        length += word.len();
        room.grow_to(length);
        words.push(word);
    }
    Ok(words.join(" "))
}

fn fill(vm: &mut Vm, template: &str, arguments: &mut impl Iterator<Item = Value>) -> Result<String> {
    let (mut text, mut characters) = (String::new(), template.chars().peekable());
    let room = vm.heap.scratch();
    while let Some(character) = characters.next() {
        if character == '%'
            && characters.next_if_eq(&'%').is_none()
            && let Some(conversion) = characters.peek().copied().and_then(conversion)
            && let Some(argument) = arguments.next()
        {
            characters.next();
            text += &conversion(vm, argument)?;
            room.grow_to(text.len());
        } else {
            text.push(character);
        }
    }
    Ok(text)
}

type Conversion = fn(&mut Vm, Value) -> Result<String>;

fn conversion(specifier: char) -> Option<Conversion> {
    Some(match specifier {
        's' => as_string,
        'd' => |vm, value| as_number(vm, value, convert::to_number),
        'i' => |vm, value| as_number(vm, value, |vm, value| parse(vm, "parseInt", value)),
        'f' => |vm, value| as_number(vm, value, |vm, value| parse(vm, "parseFloat", value)),
        'j' => as_json,
        'o' => |vm, value| inspect(vm, value, GREATER_DEPTH),
        'O' => |vm, value| inspect(vm, value, USUAL_DEPTH),
        // A style, which plain text has no use for.
        'c' => |_, _| Ok(String::new()),
        _ => return None,
    })
}

fn as_string(vm: &mut Vm, value: Value) -> Result<String> {
    let key = vm.key("toString");
    let method = Object::from_value(value).map(|object| object::peek(vm, object, key)).transpose()?.flatten();
    let has_own_way = method.and_then(Closure::from_value).is_some_and(|it| it.function().native().is_none());
    if value.is_string() || has_own_way { convert::to_text(vm, value) } else { inspect(vm, value, 0) }
}

fn as_number(vm: &mut Vm, value: Value, convert: fn(&mut Vm, Value) -> Result<f64>) -> Result<String> {
    let number = match unpack(value) {
        Unpacked::BigInt(_) => value,
        Unpacked::Symbol(_) => Value::number(f64::NAN),
        _ => Value::number(convert(vm, value)?),
    };
    primitive(vm, number)
}

fn parse(vm: &mut Vm, parser: &str, value: Value) -> Result<f64> {
    let number = call_global(vm, &[parser], value)?;
    convert::to_number(vm, number)
}

fn as_json(vm: &mut Vm, value: Value) -> Result<String> {
    let text = call_global(vm, &["JSON", "stringify"], value)?;
    convert::to_text(vm, text)
}

fn call_global(vm: &mut Vm, path: &[&str], argument: Value) -> Result<Value> {
    let function = path.iter().try_fold(globals(vm).object.into(), |holder, name| {
        let key = vm.key(name);
        object::get_of_value(vm, holder, key)
    })?;
    function::call(vm, function, UNDEFINED, &[argument])
}
