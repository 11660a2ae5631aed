//! A regular expression's source and flags, as a program reads them.

use patas_regex::{Flags, is_line_terminator};
use patas_vm::{Arguments, Result, StrBuilder, Value, Vm};

use super::pattern::{self, Pattern};
use super::{PROTOTYPE, untouched};
use crate::builtins::support::{require_object, text, this_object};
use crate::convert::to_string;
use crate::library::{Member, getter};
use crate::value::UNDEFINED;
use crate::{class, globals, object};

/// Each flag's letter and property, in the order in which `flags` lists them.
pub const FLAGS: [(char, &str, Flags); 8] = [
    ('d', "hasIndices", Flags::HAS_INDICES),
    ('g', "global", Flags::GLOBAL),
    ('i', "ignoreCase", Flags::IGNORE_CASE),
    ('m', "multiline", Flags::MULTILINE),
    ('s', "dotAll", Flags::DOT_ALL),
    ('u', "unicode", Flags::UNICODE),
    ('v', "unicodeSets", Flags::UNICODE_SETS),
    ('y', "sticky", Flags::STICKY),
];

pub const fn flag_getter<const ROW: usize>() -> Member {
    getter(FLAGS[ROW].1, |vm, arguments| {
        Ok(this_pattern(vm, arguments)?
            .map_or(UNDEFINED, |it| Value::bool(it.regex.flags().contains(FLAGS[ROW].2))))
    })
}

/// The receiver's pattern. The getters also accept the prototype, which has none.
fn this_pattern(vm: &mut Vm, arguments: Arguments) -> Result<Option<Pattern>> {
    if PROTOTYPE.is(vm, arguments.receiver()) {
        return Ok(None);
    }
    this_object(vm, arguments, class::REGEXP).map(pattern::of)
}

pub fn flags(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (regexp, mut letters) = (require_object(vm, arguments.receiver())?, String::new());
    if let Some(pattern) = untouched(vm, regexp) {
        return text(vm, &pattern.regex.flags().to_string());
    }
    for (letter, name, _) in FLAGS {
        let key = vm.key(name);
        let is_set = object::get(vm, regexp, key)?;
        letters.extend(vm.is_truthy(is_set).then_some(letter));
    }
    text(vm, &letters)
}

/// EscapeRegExpPattern: the source, as it would have to be written between slashes.
pub fn source(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let source = this_pattern(vm, arguments)?.and_then(|pattern| pattern.source.as_str());
    let Some(source) = source.filter(|source| !source.is_empty()) else { return text(vm, "(?:)") };
    let (mut literal, mut is_escaped, mut in_class) = (StrBuilder::new(vm), false, false);
    for unit in source.units(vm)?.iter() {
        let plain = u8::try_from(unit).ok().filter(|_| !is_escaped);
        if (plain == Some(b'/') && !in_class) || (is_line_terminator(unit) && !is_escaped) {
            literal.push_char('\\');
        }
        match unit {
            0x0a => literal.push_char('n'),
            0x0d => literal.push_char('r'),
            _ if is_line_terminator(unit) => literal.push_text(&format!("u{unit:x}")),
            _ => literal.push_unit(unit),
        }
        in_class = plain == Some(b'[') || (in_class && plain != Some(b']'));
        is_escaped = plain == Some(b'\\');
    }
    literal.finish(vm).map(Value::from)
}

/// `toString`.
pub fn literal(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (regexp, mut literal) = (require_object(vm, arguments.receiver())?, StrBuilder::new(vm));
    let names = &globals(vm).names;
    for key in [names.source, names.flags] {
        let part = object::get(vm, regexp, key).and_then(|part| to_string(vm, part))?;
        literal.push_char('/');
        literal.push(vm, part);
    }
    literal.finish(vm).map(Value::from)
}
