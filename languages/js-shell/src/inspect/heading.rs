//! What is said of an object before its properties.

use patas_js::symbol::WellKnown;
use patas_js::value::UNDEFINED;
use patas_js::{class, collection_entries, function, object};
use patas_vm::{Key, Object, Result, Str, Thrown, Value, Vm};

use super::text::primitive;

pub struct Heading {
    /// What it is called where it is too deep to be shown.
    pub name: String,
    pub text: String,
    /// `None` if the text says all, unless there are properties.
    pub brackets: Option<[char; 2]>,
    /// How many elements it has, if it is shown as a list.
    pub length: Option<u32>,
}

pub fn heading(vm: &mut Vm, object: Object) -> Result<Heading> {
    let class = object.class();
    let constructor = constructor_name(vm, object)?;
    let tag = peek_text(vm, object, WellKnown::ToStringTag.key(vm))?
        .filter(|tag| Some(tag) != constructor.as_ref());
    let tag =
        tag.filter(|_| class != class::MODULE_NAMESPACE).map(|tag| format!(" [{tag}]")).unwrap_or_default();
    let name = constructor.clone().unwrap_or_else(|| format!("{}: null prototype", class::name(class)));
    let title = |size: Option<usize>| {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        if constructor.is_some() { format!("{name}{size}{tag}") } else { format!("[{name}]{size}{tag}") }
    };
    let is_usual = constructor.as_deref() == Some(class::name(class)) && tag.is_empty();

    let length = match class {
        class::ARRAY | class::TYPED_ARRAY => {
            let length = attempt(vm, |vm| object::array::length_of(vm, object));
            length.map(|length| length.try_into().unwrap_or(u32::MAX))
        }
        _ => None,
    };
    let (text, brackets) = match (class, length) {
        (class::ARRAY | class::OBJECT, _) if is_usual => (String::new(), true),
        (class::ARGUMENTS | class::MAPPED_ARGUMENTS, _) => ("[Arguments]".to_owned(), true),
        (_, Some(length)) => (title(Some(length as usize)), true),
        (class::MAP | class::SET, _) => (title(Some(collection_entries(vm, object).len() / 2)), true),
        _ => summary(vm, object, &name)?.map_or_else(|| (title(None), true), |text| (text, false)),
    };
    let brackets = brackets.then_some(if length.is_some() { ['[', ']'] } else { ['{', '}'] });
    Ok(Heading { name, text, brackets, length })
}

/// For the sorts of object that a few words describe.
fn summary(vm: &mut Vm, object: Object, name: &str) -> Result<Option<String>> {
    let text = |value: Option<Value>, vm: &mut Vm| {
        value.and_then(Str::from_value).map(|text| text.to_text(vm)).transpose()
    };
    Ok(match object.class() {
        class::FUNCTION => Some(of_function(vm, object, name)?),
        class::ERROR => {
            let key = vm.key("stack");
            let stack = match peek_text(vm, object, key)? {
                None => text(invoke(vm, object, "toString"), vm)?,
                stack => stack,
            };
            stack.map(|stack| if stack.contains("\n    at ") { stack } else { format!("[{stack}]") })
        }
        class::REGEXP => text(invoke(vm, object, "toString"), vm)?,
        class::DATE => {
            text(invoke(vm, object, "toISOString").or_else(|| invoke(vm, object, "toString")), vm)?
        }
        class @ (class::BOOLEAN | class::NUMBER | class::STRING | class::SYMBOL | class::BIGINT) => {
            let value = invoke(vm, object, "valueOf").map(|value| primitive(vm, value)).transpose()?;
            value.map(|value| format!("[{}: {value}]", class::name(class)))
        }
        _ => None,
    })
}

/// `kind` is the name of its constructor, such as `AsyncFunction`.
fn of_function(vm: &mut Vm, function: Object, kind: &str) -> Result<String> {
    let name = name_of(vm, function)?;
    if !function::is_class(function) {
        return Ok(name.map_or_else(|| format!("[{kind} (anonymous)]"), |name| format!("[{kind}: {name}]")));
    }
    let parent = function.prototype().map(|parent| name_of(vm, parent)).transpose()?.flatten();
    let parent = parent.map(|parent| format!(" extends {parent}")).unwrap_or_default();
    Ok(format!("[class {}{parent}]", name.as_deref().unwrap_or("(anonymous)")))
}

/// `None` if nothing in its chain has a constructor with a name.
fn constructor_name(vm: &mut Vm, object: Object) -> Result<Option<String>> {
    let key = vm.key("constructor");
    let mut next = object.prototype();
    while let Some(prototype) = next {
        if let Some(constructor) = object::peek(vm, prototype, key)?.and_then(Object::from_value)
            && let Some(name) = name_of(vm, constructor)?
        {
            return Ok(Some(name));
        }
        next = prototype.prototype();
    }
    Ok(object.prototype().map(|_| class::name(class::OBJECT).to_owned()))
}

fn name_of(vm: &mut Vm, function: Object) -> Result<Option<String>> {
    let key = vm.key("name");
    peek_text(vm, function, key)
}

/// A property that is a plain string, and not empty.
fn peek_text(vm: &mut Vm, object: Object, key: Key) -> Result<Option<String>> {
    let text = object::peek(vm, object, key)?.and_then(Str::from_value);
    text.filter(|text| !text.is_empty()).map(|text| text.to_text(vm)).transpose()
}

fn invoke(vm: &mut Vm, object: Object, method: &str) -> Option<Value> {
    let key = vm.key(method);
    attempt(vm, |vm| {
        let method = object::peek(vm, object, key)?.unwrap_or(UNDEFINED);
        function::call(vm, method, object.into(), &[])
    })
}

/// An object that has lost or changed its methods can still be shown.
fn attempt<T>(vm: &mut Vm, action: impl FnOnce(&mut Vm) -> Result<T>) -> Option<T> {
    action(vm).map_err(|Thrown| vm.take_exception()).ok()
}
