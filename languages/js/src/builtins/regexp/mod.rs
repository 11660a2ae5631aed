//! `RegExp`.
//!
//! The standard lets a program replace `exec` and every flag's getter, and has the string methods ask for
//! them each time. Watchpoints say that nobody has, and then those methods go straight to the matcher.

mod exec;
mod legacy;
mod methods;
mod pattern;

use std::cell::{Cell, RefCell};

pub use methods::{find_all, matches, search, split};
use patas_heap::{Survivors, Trace, Tracer};
use patas_layout::Tag;
use patas_regex::{Flags, Matcher, is_line_terminator};
use patas_vm::{Arguments, NativeFn, Object, Result, Shape, Str, StrBuilder, Value, Vm, Watchpoint};

use self::pattern::Pattern;
use super::support::{given, require_object, text, this_object};
use crate::class::{self, slot};
use crate::convert::to_string;
use crate::globals;
use crate::library::{Builtin, Table, builtin, getter, install, link};
use crate::object::{self, attribute};
use crate::value::UNDEFINED;

const METHODS: Table = &[
    builtin("exec", 1, exec::exec),
    builtin("test", 1, exec::test),
    builtin("toString", 0, regexp_to_string),
];

/// Each flag's letter, property and getter, in the order in which `flags` lists them.
const FLAGS: [(char, &str, NativeFn); 5] = [
    ('g', "global", |vm, arguments| has_flag(vm, arguments, Flags::GLOBAL)),
    ('i', "ignoreCase", |vm, arguments| has_flag(vm, arguments, Flags::IGNORE_CASE)),
    ('m', "multiline", |vm, arguments| has_flag(vm, arguments, Flags::MULTILINE)),
    ('s', "dotAll", |vm, arguments| has_flag(vm, arguments, Flags::DOT_ALL)),
    ('y', "sticky", |vm, arguments| has_flag(vm, arguments, Flags::STICKY)),
];

#[derive(Default)]
pub struct State {
    patterns: pattern::Cache,
    matcher: RefCell<Matcher>,
    last_match: legacy::LastMatch,
    shape: Cell<Option<Shape>>,
    /// The original `RegExp.prototype.exec`.
    exec: Cell<Option<Object>>,
    /// That the prototype still has its original `exec` and getters.
    untouched: RefCell<Vec<Watchpoint>>,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.exec.trace(tracer);
        self.shape.trace(tracer);
        self.last_match.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.patterns.sweep_weak(survivors);
    }
}

pub const GLOBALS: Table = &[link("RegExp", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("RegExp", 2, construct), Some(&PROTOTYPE), &[])
        .on_completion(legacy::install);

pub static PROTOTYPE: Builtin =
    Builtin::prototype(class::REGEXP, &CONSTRUCTOR, METHODS).on_completion(watch_prototype);

fn watch_prototype(vm: &mut Vm, prototype: Object) -> Result<()> {
    let globals = globals(vm);
    let state = &globals.builtins.regexp;
    let getters = FLAGS.map(|(_, name, getter)| (name, getter));
    for (name, get) in [("source", source as NativeFn), ("flags", flags)].into_iter().chain(getters) {
        install(vm, prototype, &[getter(name, get)])?;
    }
    for name in ["exec", "flags"].into_iter().chain(getters.map(|(name, _)| name)) {
        let key = vm.key(name);
        state.untouched.borrow_mut().push(prototype.watch_value(vm, key).expect("it has never changed"));
    }
    state.exec.set(Object::from_value(object::get(vm, prototype, globals.names.exec)?));
    vm.heap.write_barrier(globals.cell());
    Ok(())
}

/// The shape of a regular expression that has only `lastIndex`.
fn plain_shape(vm: &mut Vm) -> Result<Shape> {
    if let Some(shape) = globals(vm).builtins.regexp.shape.get() {
        return Ok(shape);
    }
    PROTOTYPE.complete(vm)?;
    let hidden = attribute::NON_ENUMERABLE.with(attribute::NON_CONFIGURABLE);
    let shape = PROTOTYPE.shape(vm).with_property(vm, globals(vm).names.last_index, hidden);
    globals(vm).builtins.regexp.shape.set(shape);
    Ok(shape.expect("a small shape is shared"))
}

/// The value of a regular expression literal.
pub fn new_regexp(vm: &mut Vm, source: Str, flags: Str) -> Result<Value> {
    let flags = pattern::parse_flags(vm, source, flags)?;
    let shape = plain_shape(vm)?;
    instantiate(vm, shape, source, flags).map(Value::from)
}

/// RegExpCreate, with no flags.
pub fn create(vm: &mut Vm, source: Value) -> Result<Object> {
    let source = string_or_empty(vm, source)?;
    let shape = plain_shape(vm)?;
    instantiate(vm, shape, source, Flags::empty())
}

/// IsRegExp. Inheriting from `RegExp.prototype` stands in for having its symbol-keyed methods.
pub fn as_regexp(vm: &Vm, value: Value) -> Option<Object> {
    Object::from_value(value)
        .filter(|it| it.class() == class::REGEXP || it.chain().any(|link| PROTOTYPE.is(vm, link)))
}

/// The pattern of a regular expression that has only `lastIndex`, and inherits just what it first did.
fn untouched(vm: &Vm, regexp: Object) -> Option<Pattern> {
    let globals = globals(vm);
    let is_untouched = Some(regexp.shape()) == globals.builtins.regexp.shape.get()
        && globals.builtins.regexp.untouched.borrow().iter().all(Watchpoint::is_valid);
    pattern::of(regexp).filter(|_| is_untouched)
}

/// `shape` has `lastIndex`, and nothing else.
fn instantiate(vm: &mut Vm, shape: Shape, source: Str, flags: Flags) -> Result<Object> {
    let pattern = pattern::compile(vm, source, flags)?;
    let regexp = Object::new(vm, shape);
    regexp.set_reserved(vm, slot::PATTERN, pattern.cell().to_value(Tag::Cell));
    regexp.set_slot(vm, shape.last_added().expect("it has lastIndex").slot, Value::int32(0));
    Ok(regexp)
}

fn string_or_empty(vm: &mut Vm, value: Value) -> Result<Str> {
    given(value).map_or(Ok(vm.empty_string()), |value| to_string(vm, value))
}

fn get_named(vm: &mut Vm, regexp: Object, name: &str) -> Result<Value> {
    let key = vm.key(name);
    object::get(vm, regexp, key)
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (globals, model) = (globals(vm), as_regexp(vm, arguments.get(0)));
    if let Some(model) = model
        && (arguments.extra(), arguments.get(1)) == (UNDEFINED, UNDEFINED)
        && object::get(vm, model, globals.names.constructor)? == arguments.callee()
    {
        return Ok(model.into());
    }
    let (source, flags) = source_and_flags(vm, arguments.get(0), arguments.get(1))?;
    let root = PROTOTYPE.shape_for(vm, arguments.extra())?;
    let hidden = attribute::NON_ENUMERABLE.with(attribute::NON_CONFIGURABLE);
    let shape = root.with_property(vm, globals.names.last_index, hidden).expect("a small shape is shared");
    let (source, flags) = (string_or_empty(vm, source)?, string_or_empty(vm, flags)?);
    let flags = pattern::parse_flags(vm, source, flags)?;
    instantiate(vm, shape, source, flags).map(Value::from)
}

/// What `RegExp(model, flags)` compiles, before each is made a string.
fn source_and_flags(vm: &mut Vm, model: Value, flags: Value) -> Result<(Value, Value)> {
    let Some(regexp) = as_regexp(vm, model) else { return Ok((model, flags)) };
    let pattern = pattern::of(regexp);
    let source = pattern.map_or_else(|| get_named(vm, regexp, "source"), |it| Ok(it.source.value()))?;
    let flags = match (given(flags), pattern) {
        (Some(flags), _) => flags,
        (None, Some(pattern)) => text(vm, &pattern.regex.flags().to_string())?,
        (None, None) => get_named(vm, regexp, "flags")?,
    };
    Ok((source, flags))
}

/// The receiver's pattern. The getters also accept the prototype, which has none.
fn this_pattern(vm: &mut Vm, arguments: Arguments) -> Result<Option<Pattern>> {
    if PROTOTYPE.is(vm, arguments.receiver()) {
        return Ok(None);
    }
    this_object(vm, arguments, class::REGEXP).map(pattern::of)
}

fn has_flag(vm: &mut Vm, arguments: Arguments, flag: Flags) -> Result<Value> {
    Ok(this_pattern(vm, arguments)?.map_or(UNDEFINED, |it| Value::bool(it.regex.flags().contains(flag))))
}

fn flags(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (regexp, mut letters) = (require_object(vm, arguments.receiver())?, String::new());
    for (letter, name, _) in FLAGS {
        let is_set = get_named(vm, regexp, name)?;
        letters.extend(vm.is_truthy(is_set).then_some(letter));
    }
    text(vm, &letters)
}

/// EscapeRegExpPattern: the source, as it would have to be written between slashes.
fn source(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let source = this_pattern(vm, arguments)?.and_then(|pattern| pattern.source.as_str());
    let Some(source) = source.filter(|source| !source.is_empty()) else { return text(vm, "(?:)") };
    let (mut literal, mut is_escaped, mut in_class) = (StrBuilder::new(), false, false);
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

fn regexp_to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (regexp, mut literal) = (require_object(vm, arguments.receiver())?, StrBuilder::new());
    for name in ["source", "flags"] {
        let part = get_named(vm, regexp, name).and_then(|part| to_string(vm, part))?;
        literal.push_char('/');
        literal.push(vm, part);
    }
    literal.finish(vm).map(Value::from)
}
