//! `RegExp`.
//!
//! The standard lets a program replace `exec` and every flag's getter, and has the other methods ask for them each
//! time. Watchpoints say that nobody has, and then those methods go straight to the matcher.

mod describe;
mod escape;
mod exec;
mod found;
mod iterator;
mod legacy;
mod methods;
mod pattern;
mod split;

use std::cell::{Cell, OnceCell, RefCell};

pub use methods::{MATCH, MATCH_ALL, REPLACE, SEARCH, SPLIT, Symbolic};
use patas_heap::{Survivors, Trace, Tracer};
use patas_mir::Constant;
use patas_regex::{Flags, Matcher};
use patas_vm::{Arguments, Draft, Object, Result, Shape, Slot, Str, Value, Vm, Watchpoint, WriteHeap};

use self::describe::{FLAGS, flag_getter};
use self::pattern::Pattern;
use super::support::{given, text, this_object};
use crate::class::{self, slot};
use crate::convert::to_string;
use crate::error::type_error;
use crate::globals;
use crate::library::{Builtin, Table, builtin, getter, link};
use crate::object::{self, attribute};
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;

pub const GLOBALS: Table = &[link("RegExp", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("RegExp", 2, construct),
    Some(&PROTOTYPE),
    &[builtin("escape", 1, escape::escape), crate::library::species()],
)
.on_completion(legacy::install);

pub static PROTOTYPE: Builtin = Builtin::prototype(
    class::REGEXP,
    &CONSTRUCTOR,
    &[
        link("exec", &exec::EXEC),
        builtin("compile", 2, compile),
        builtin("test", 1, exec::test),
        builtin("toString", 0, describe::literal),
        getter("flags", describe::flags),
        getter("source", describe::source),
        flag_getter::<0>(),
        flag_getter::<1>(),
        flag_getter::<2>(),
        flag_getter::<3>(),
        flag_getter::<4>(),
        flag_getter::<5>(),
        flag_getter::<6>(),
        flag_getter::<7>(),
        MATCH.member(),
        MATCH_ALL.member(),
        REPLACE.member(),
        SEARCH.member(),
        SPLIT.member(),
    ],
)
.on_completion(watch_prototype);

#[derive(Default)]
pub struct State {
    patterns: pattern::Cache,
    matcher: RefCell<Matcher>,
    last_match: legacy::LastMatch,
    /// That of a regular expression that has only `lastIndex`.
    shape: Cell<Option<Shape>>,
    /// That of what `exec` returns.
    result_shape: Cell<Option<Shape>>,
    originals: OnceCell<Originals>,
}

/// That the prototype still has what it was made with.
struct Originals {
    exec: Watchpoint,
    /// The getters of the flags, and `Symbol.match`.
    others: Vec<Watchpoint>,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.shape.trace(tracer);
        self.result_shape.trace(tracer);
        self.last_match.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.patterns.sweep_weak(survivors);
    }
}

fn watch_prototype(vm: &mut Vm, prototype: Object) -> Result<()> {
    let globals = globals(vm);
    let watch = |vm: &mut Vm, key| prototype.watch_value(vm, key).expect("it has never changed");
    let mut others = vec![watch(vm, globals.names.flags), watch(vm, WellKnown::Match.key(vm))];
    for (_, name, _) in FLAGS {
        let key = vm.key(name);
        others.push(watch(vm, key));
    }
    _ = globals.builtins.regexp.originals.set(Originals { exec: watch(vm, globals.names.exec), others });
    Ok(())
}

/// Where a regular expression has `lastIndex`: after its pattern.
const LAST_INDEX: Slot = Slot::Inline(slot::PATTERN as u32 + 1);

/// Whether `regexp` has only `lastIndex`, and that is still writable.
#[inline]
fn is_plain(vm: &Vm, regexp: Object) -> bool {
    Some(regexp.shape()) == globals(vm).builtins.regexp.shape.get()
}

/// Whether `regexp` is plain, and inherits the built-in `exec`.
#[inline]
fn has_original_exec(vm: &Vm, regexp: Object) -> bool {
    is_plain(vm, regexp) && globals(vm).builtins.regexp.originals.get().is_some_and(|it| it.exec.is_valid())
}

/// The pattern of a regular expression that no program can watch being used.
fn untouched(vm: &Vm, regexp: Object) -> Option<Pattern> {
    let globals = globals(vm);
    let originals = globals.builtins.regexp.originals.get()?;
    pattern::of(regexp)
        .filter(|_| has_original_exec(vm, regexp) && originals.others.iter().all(Watchpoint::is_valid))
}

/// The value of a regular expression literal.
pub fn new_regexp(vm: &mut Vm, source: Str, flags: Str) -> Result<Value> {
    let flags = pattern::parse_flags(vm, source, flags)?;
    create(vm, source.into(), flags).map(Value::from)
}

/// `(flags)`: the stub of a literal, which also keeps its pattern, and so that pattern's code, alive.
pub fn literal_stub(vm: &mut Vm, source: Value, flags: Value) -> Option<Draft> {
    let example =
        new_regexp(vm, Str::from_value(source)?, Str::from_value(flags)?).map_err(|_| vm.take_exception());
    let example = Object::from_value(example.ok()?)?;
    Some(Draft::write(1, |w| {
        let slots = [w.value(example.reserved(slot::PATTERN)), w.constant(Constant::Boxed(Value::int32(0)))];
        w.new_object(vm, example.shape(), None, &slots)
    }))
}

/// RegExpCreate.
pub fn create(vm: &mut Vm, source: Value, flags: Flags) -> Result<Object> {
    let source = string_or_empty(vm, source)?;
    let (shape, pattern) = (plain_shape(vm), pattern::compile(vm, source, flags)?);
    Ok(instantiate(vm, shape, pattern))
}

/// IsRegExp.
pub fn as_regexp(vm: &mut Vm, value: Value) -> Result<Option<Object>> {
    let Some(object) = Object::from_value(value) else { return Ok(None) };
    let matcher = given(object::get(vm, object, WellKnown::Match.key(vm))?);
    Ok(matcher.map_or(object.class() == class::REGEXP, |matcher| vm.is_truthy(matcher)).then_some(object))
}

/// The value of `regexp.flags`.
pub fn flag_letters(vm: &mut Vm, regexp: Object) -> Result<Value> {
    match untouched(vm, regexp) {
        Some(pattern) => text(vm, &pattern.regex.flags().to_string()),
        None => object::get(vm, regexp, globals(vm).names.flags),
    }
}

fn plain_shape(vm: &mut Vm) -> Shape {
    let globals = globals(vm);
    globals.builtins.regexp.shape.get().unwrap_or_else(|| {
        let root = PROTOTYPE.shape(vm);
        let shape = with_last_index(vm, root);
        globals.builtins.regexp.shape.set(Some(shape));
        vm.heap.write_barrier(globals.cell());
        shape
    })
}

fn with_last_index(vm: &mut Vm, root: Shape) -> Shape {
    let hidden = attribute::NON_ENUMERABLE.with(attribute::NON_CONFIGURABLE);
    root.with_property(vm, globals(vm).names.last_index, hidden).expect("a small shape is shared")
}

/// `shape` has `lastIndex`, and nothing else.
fn instantiate(vm: &mut Vm, shape: Shape, pattern: Pattern) -> Object {
    let regexp = Object::new(vm, shape);
    regexp.set_reserved(vm, slot::PATTERN, pattern.value());
    debug_assert_eq!(shape.last_added().map(|it| it.slot), Some(LAST_INDEX));
    regexp.set_slot(vm, LAST_INDEX, Value::int32(0));
    regexp
}

fn string_or_empty(vm: &mut Vm, value: Value) -> Result<Str> {
    given(value).map_or(Ok(vm.empty_string()), |value| to_string(vm, value))
}

/// The first steps of RegExpInitialize.
fn compile_values(vm: &mut Vm, source: Value, flags: Value) -> Result<Pattern> {
    let (source, flags) = (string_or_empty(vm, source)?, string_or_empty(vm, flags)?);
    let flags = pattern::parse_flags(vm, source, flags)?;
    pattern::compile(vm, source, flags)
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (names, model, flags) = (&globals(vm).names, arguments.get(0), arguments.get(1));
    let alike = as_regexp(vm, model)?;
    if let Some(alike) = alike
        && (arguments.extra(), flags) == (UNDEFINED, UNDEFINED)
        && object::get(vm, alike, names.constructor)? == arguments.callee()
    {
        return Ok(model);
    }
    let (source, flags) = match (Object::from_value(model).and_then(pattern::of), alike) {
        (Some(pattern), _) => (
            pattern.source.value(),
            given(flags).map_or_else(|| text(vm, &pattern.regex.flags().to_string()), Ok)?,
        ),
        (None, Some(alike)) => (
            object::get(vm, alike, names.source)?,
            given(flags).map_or_else(|| object::get(vm, alike, names.flags), Ok)?,
        ),
        (None, None) => (model, flags),
    };
    let root = PROTOTYPE.shape_for(vm, arguments.extra())?;
    let shape = if root == PROTOTYPE.shape(vm) { plain_shape(vm) } else { with_last_index(vm, root) };
    let pattern = compile_values(vm, source, flags)?;
    Ok(instantiate(vm, shape, pattern).into())
}

fn compile(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let regexp = this_object(vm, arguments, class::REGEXP)?;
    let pattern = match Object::from_value(arguments.get(0)).and_then(pattern::of) {
        Some(pattern) if arguments.get(1) == UNDEFINED => pattern,
        Some(_) => return Err(type_error(vm, "compile takes flags or a regular expression, but not both")),
        None => compile_values(vm, arguments.get(0), arguments.get(1))?,
    };
    regexp.set_reserved(vm, slot::PATTERN, pattern.value());
    exec::set_last_index(vm, regexp, Value::int32(0))?;
    Ok(regexp.into())
}
