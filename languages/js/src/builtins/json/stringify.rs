//! `JSON.stringify`.

use patas_vm::{Arguments, Elements, Key, Object, Result, RootedVec, Str, StrBuilder, Units, Value, Vm};
use rustc_hash::FxHashSet;

use super::{ESCAPES, is_plain, raw};
use crate::bigint::BigInt;
use crate::builtins::array::ArrayLike;
use crate::class::{self, slot};
use crate::convert::{index_to_key, key_to_string, to_integer, to_number, to_property_key, to_string};
use crate::error::type_error;
use crate::function::call;
use crate::object::array::{is_array, length_of};
use crate::object::keys::{self, KeyList, Reach};
use crate::symbol::Symbol;
use crate::value::{UNDEFINED, Unpacked, is_callable, unpack};
use crate::{globals, number, object};

const MAX_GAP: u32 = 10;

pub fn stringify(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let is_list = !is_callable(arguments.get(1)) && is_array(vm, arguments.get(1))?;
    let list = Object::from_value(arguments.get(1)).filter(|_| is_list);
    let mut writer = Writer {
        replacer: Some(arguments.get(1)).filter(|&replacer| is_callable(replacer)),
        allowed: list.map(|list| allowed_keys(vm, list)).transpose()?,
        gap: gap(vm, arguments.get(2))?,
        open: RootedVec::new(&vm.heap),
        output: StrBuilder::new(vm),
    };
    let (root, key) = (object::new(vm), vm.empty_string().intern(vm)?);
    // Only a replacer can see the holder.
    if writer.replacer.is_some() {
        object::create_data_property(vm, root, key, arguments.get(0))?;
    }
    let Some(value) = writer.convert(vm, root, key, arguments.get(0))? else { return Ok(UNDEFINED) };
    writer.value(vm, value)?;
    writer.output.finish(vm).map(Value::from)
}

fn allowed_keys(vm: &mut Vm, list: Object) -> Result<KeyList> {
    let (list, keys, mut seen) = (ArrayLike::of(vm, list)?, RootedVec::new(&vm.heap), FxHashSet::default());
    for index in 0..list.length {
        let item = list.get(vm, index)?;
        let is_wrapper =
            Object::from_value(item).is_some_and(|it| [class::STRING, class::NUMBER].contains(&it.class()));
        if item.is_string() || item.is_number() || is_wrapper {
            let key = to_property_key(vm, item)?;
            if seen.insert(key) {
                keys.push(key.value());
            }
        }
    }
    Ok(KeyList { keys: Elements::from_values(vm, &keys.with(std::mem::take))?, vouched: 0 })
}

/// One level of indentation.
fn gap(vm: &mut Vm, space: Value) -> Result<Str> {
    let space = unwrap(vm, space)?;
    if let Some(text) = Str::from_value(space) {
        return text.substring(vm, 0..text.len().min(MAX_GAP));
    }
    let width = if space.is_number() { to_integer(vm, space)? as u32 } else { 0 };
    Str::from_text(vm, &" ".repeat(width.min(MAX_GAP) as usize))
}

/// The primitive that a Number, String, Boolean or BigInt object stands for.
fn unwrap(vm: &mut Vm, value: Value) -> Result<Value> {
    match Object::from_value(value).map(|object| (object.class(), object)) {
        Some((class::NUMBER, _)) => to_number(vm, value).map(Value::number),
        Some((class::STRING, _)) => to_string(vm, value).map(Value::from),
        Some((class::BOOLEAN | class::BIGINT, wrapper)) => Ok(wrapper.reserved(slot::PRIMITIVE)),
        _ => Ok(value),
    }
}

struct Writer {
    replacer: Option<Value>,
    allowed: Option<KeyList>,
    gap: Str,
    /// The objects that are being written, outermost first.
    open: RootedVec<Object>,
    output: StrBuilder,
}

impl Writer {
    /// The first half of SerializeJSONProperty: what is to be written for a property, if anything.
    #[inline(always)]
    fn member(&self, vm: &mut Vm, holder: Object, key: Key) -> Result<Option<Value>> {
        let value = object::get(vm, holder, key)?;
        if self.replacer.is_none() && (value.is_number() || value.is_string()) {
            return Ok(Some(value));
        }
        self.convert(vm, holder, key, value)
    }

    fn convert(&self, vm: &mut Vm, holder: Object, key: Key, mut value: Value) -> Result<Option<Value>> {
        let to_json = match Object::from_value(value) {
            Some(object) => object::get(vm, object, globals(vm).names.to_json)?,
            None if BigInt::from_value(value).is_some() => {
                object::get_of_value(vm, value, globals(vm).names.to_json)?
            }
            None => UNDEFINED,
        };
        if is_callable(to_json) {
            let name = key_to_string(vm, key)?;
            value = call(vm, to_json, value, &[name.into()])?;
        }
        if let Some(replacer) = self.replacer {
            let name = key_to_string(vm, key)?;
            value = call(vm, replacer, holder.into(), &[name.into(), value])?;
        }
        Ok(Some(unwrap(vm, value)?).filter(|&value| {
            value != UNDEFINED && !is_callable(value) && Symbol::from_value(value).is_none()
        }))
    }

    fn value(&mut self, vm: &mut Vm, value: Value) -> Result<()> {
        match unpack(value) {
            Unpacked::Boolean(boolean) => self.output.push_text(if boolean { "true" } else { "false" }),
            Unpacked::Number(it) if it.is_finite() => {
                number::with_text(it, |text| self.output.push_text(text))
            }
            Unpacked::Number(_) | Unpacked::Null | Unpacked::Undefined | Unpacked::Symbol(_) => {
                self.output.push_text("null")
            }
            Unpacked::BigInt(_) => return Err(type_error(vm, "a BigInt cannot be written as JSON")),
            Unpacked::String(string) => self.quote(string.units(vm)?),
            Unpacked::Object(raw) if raw.class() == class::RAW_JSON => {
                let text = raw::text_of(vm, raw)?;
                self.output.push(vm, text);
            }
            Unpacked::Object(array) if is_array(vm, value)? => self.array(vm, array)?,
            Unpacked::Object(object) => self.object(vm, object)?,
        }
        self.output.check(vm)
    }

    fn array(&mut self, vm: &mut Vm, array: Object) -> Result<()> {
        let start = self.begin(vm, array, "[")?;
        for index in 0..length_of(vm, array)? {
            let element = index_to_key(vm, index).and_then(|key| self.member(vm, array, key))?;
            self.separate(vm, start);
            self.value(vm, element.unwrap_or(UNDEFINED))?;
        }
        self.end(vm, start, "]");
        Ok(())
    }

    fn object(&mut self, vm: &mut Vm, object: Object) -> Result<()> {
        let start = self.begin(vm, object, "{")?;
        for key in self.allowed.map_or_else(|| keys::enumerable(vm, object, Reach::Own), Ok)?.iter() {
            vm.check_interrupt()?;
            let Some(value) = self.member(vm, object, key)? else { continue };
            self.separate(vm, start);
            self.quote(key_to_string(vm, key)?.units(vm)?);
            self.output.push_text(":");
            if !self.gap.is_empty() {
                self.output.push_text(" ");
            }
            self.value(vm, value)?;
        }
        self.end(vm, start, "}");
        Ok(())
    }

    /// Gives the place where the first member will be.
    #[inline(always)]
    fn begin(&mut self, vm: &mut Vm, object: Object, bracket: &str) -> Result<usize> {
        vm.check_stack()?;
        if self.open.with(|open| open.contains(&object)) {
            return Err(type_error(vm, "a structure that contains itself cannot be written as JSON"));
        }
        self.open.push(object);
        self.output.push_text(bracket);
        Ok(self.output.len())
    }

    #[inline(always)]
    fn separate(&mut self, vm: &Vm, start: usize) {
        if self.output.len() > start {
            self.output.push_text(",");
        }
        self.break_line(vm);
    }

    #[inline(always)]
    fn end(&mut self, vm: &Vm, start: usize, bracket: &str) {
        self.open.pop();
        if self.output.len() > start {
            self.break_line(vm);
        }
        self.output.push_text(bracket);
    }

    #[inline(always)]
    fn break_line(&mut self, vm: &Vm) {
        if !self.gap.is_empty() {
            self.indent(vm);
        }
    }

    fn indent(&mut self, vm: &Vm) {
        self.output.push_text("\n");
        (0..self.open.len()).for_each(|_| self.output.push(vm, self.gap));
    }

    /// QuoteJSONString.
    fn quote(&mut self, units: Units<'_>) {
        self.output.push_text("\"");
        match units.position(|unit| !is_plain(unit) || (0xD800..0xE000).contains(&unit)) {
            None => self.output.push_units(units),
            Some(_) => self.escape(units),
        }
        self.output.push_text("\"");
    }

    /// What needs no escape is copied in runs.
    fn escape(&mut self, units: Units<'_>) {
        let (mut copied, mut at) = (0, 0);
        for decoded in char::decode_utf16(units.iter()) {
            let unit = match decoded {
                Ok(special @ ('\0'..' ' | '"' | '\\')) => special as u16,
                Err(lone) => lone.unpaired_surrogate(),
                Ok(plain) => {
                    at += plain.len_utf16();
                    continue;
                }
            };
            self.output.push_units(units.slice(copied..at));
            match ESCAPES.into_iter().find(|&(_, escaped)| unit == escaped.into()) {
                Some((letter, _)) => self.output.push_units(Units::Latin1(&[b'\\', letter])),
                None => self.output.push_text(&format!("\\u{unit:04x}")),
            }
            (copied, at) = (at + 1, at + 1);
        }
        self.output.push_units(units.slice(copied..at));
    }
}
