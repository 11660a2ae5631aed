//! Making and throwing errors, and reporting those that nothing caught.
//!
//! An error remembers the calls that were active when it was made. They become the text of its `stack`
//! property only when a program asks for it, since most errors that are caught are never looked at.

use std::fmt::{Display, Write};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use patas_heap::{Cell, Fixed, Trace, Tracer};
use patas_layout::Tag;
use patas_vm::{
    Arguments, Attributes, Closure, Function, Key, Location, Object, Report, Result, Shape, Source, Str,
    Thrown, Value, Vm,
};

use crate::builtins::support::require_object;
use crate::class::flag;
use crate::class::{self, slot};
use crate::library::{Member, builtin, constant};
use crate::object::Descriptor;
use crate::object::{self, attribute};
use crate::value::{UNDEFINED, describe};
use crate::{builtins, convert, globals};

/// The standard's error constructors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Plain `Error`, from whose prototype the others inherit.
    Error,
    /// `EvalError`, which the standard itself never throws.
    Eval,
    /// `RangeError`: a number is out of bounds, or the runtime has reached a limit.
    Range,
    /// `ReferenceError`: a variable is missing or uninitialised.
    Reference,
    /// `SyntaxError`: source, JSON or a pattern does not parse.
    Syntax,
    /// `TypeError`: a value does not allow the operation.
    Type,
    /// `URIError`: text cannot be encoded or decoded as a URI.
    Uri,
    /// `AggregateError`: several errors at once.
    Aggregate,
    /// `SuppressedError`: disposing of a resource threw while another exception was on its way.
    Suppressed,
}

impl ErrorKind {
    /// The name of its constructor.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Error => "Error",
            Self::Eval => "EvalError",
            Self::Range => "RangeError",
            Self::Reference => "ReferenceError",
            Self::Syntax => "SyntaxError",
            Self::Type => "TypeError",
            Self::Uri => "URIError",
            Self::Aggregate => "AggregateError",
            Self::Suppressed => "SuppressedError",
        }
    }
}

/// Some text of a source that did not compile.
type Excerpt = (Arc<Source>, Range<usize>);

/// Where an error was made.
struct Origin {
    stack: Vec<Location>,
    excerpt: Option<Excerpt>,
}

impl Trace for Origin {
    fn trace(&self, _: &mut Tracer) {}

    fn external_bytes(&self) -> usize {
        self.stack.capacity() * size_of::<Location>()
            + self.excerpt.as_ref().map_or(0, |(source, _)| source.text.len())
    }
}

fn origin(error: Object) -> Option<Fixed<Origin>> {
    let origin = (error.class() == class::ERROR).then(|| error.reserved(slot::ORIGIN))?;
    Fixed::downcast(Cell::from_value(origin)?)
}

/// An error object that remembers the active calls. `shape` is a root shape of [`class::ERROR`].
pub fn new_error(vm: &mut Vm, shape: Shape, message: Option<Str>) -> Result<Object> {
    new_error_at(vm, shape, message, None)
}

fn new_error_at(vm: &mut Vm, shape: Shape, message: Option<Str>, excerpt: Option<Excerpt>) -> Result<Object> {
    let stack = active_calls(vm, None);
    let origin = vm.allocate_fixed(Origin { stack, excerpt });
    let error = Object::new(vm, shape);
    error.set_reserved(vm, slot::ORIGIN, origin.cell().to_value(Tag::Cell));
    if let Some(message) = message {
        error.add(vm, globals(vm).names.message, attribute::NON_ENUMERABLE, message.into())?;
    }
    Ok(error)
}

/// Throws a new error of the current realm. It runs no guest code, and needs little stack.
#[cold]
pub fn throw(vm: &mut Vm, kind: ErrorKind, message: impl Display) -> Thrown {
    throw_at(vm, kind, &message.to_string(), None)
}

pub(crate) fn throw_at(vm: &mut Vm, kind: ErrorKind, message: &str, excerpt: Option<Excerpt>) -> Thrown {
    let shape = builtins::error::prototype(kind).shape(vm);
    match Str::from_text(vm, message).and_then(|message| new_error_at(vm, shape, Some(message), excerpt)) {
        Ok(error) => vm.throw(error.into()),
        Err(out_of_memory) => out_of_memory,
    }
}

/// [`throw`] with [`ErrorKind::Type`].
#[cold]
pub fn type_error(vm: &mut Vm, message: impl Display) -> Thrown {
    throw(vm, ErrorKind::Type, message)
}

/// [`throw`] with [`ErrorKind::Range`].
#[cold]
pub fn range_error(vm: &mut Vm, message: impl Display) -> Thrown {
    throw(vm, ErrorKind::Range, message)
}

/// [`throw`] with [`ErrorKind::Reference`].
#[cold]
pub fn reference_error(vm: &mut Vm, message: impl Display) -> Thrown {
    throw(vm, ErrorKind::Reference, message)
}

/// [`throw`] with [`ErrorKind::Syntax`].
#[cold]
pub fn syntax_error(vm: &mut Vm, message: impl Display) -> Thrown {
    throw(vm, ErrorKind::Syntax, message)
}

/// As much of a message as a report or a `stack` shows.
fn clipped(message: Str) -> String {
    // The most that a format's precision can be.
    const MOST_CHARACTERS: usize = u16::MAX as usize;
    let ellipsis = if message.len() as usize > MOST_CHARACTERS { "..." } else { "" };
    format!("{message:.MOST_CHARACTERS$}{ellipsis}")
}

/// `name: message`, from such of those properties as are plain strings. It runs no guest code.
fn headline(vm: &mut Vm, error: Object) -> String {
    let names = &globals(vm).names;
    let mut text = |key: Key| {
        let value = object::peek(vm, error, key).map_err(|Thrown| vm.take_exception()).ok()??;
        Str::from_value(value).map(clipped)
    };
    let name = text(names.name).unwrap_or_else(|| ErrorKind::Error.name().to_owned());
    let message = text(names.message).unwrap_or_default();
    let separator = if name.is_empty() || message.is_empty() { "" } else { ": " };
    format!("{name}{separator}{message}")
}

/// `Error.stackTraceLimit`: how many calls an error remembers.
pub(crate) const STACK_TRACE_LIMIT: Member =
    constant("stackTraceLimit", Report::STACK_DEPTH as f64).with_attributes(Attributes::PLAIN);

pub(crate) const CAPTURE_STACK_TRACE: Member = builtin("captureStackTrace", 2, capture_stack_trace);

/// Anything but a plain number counts as none, so that no guest code runs.
fn stack_trace_limit(vm: &mut Vm) -> usize {
    let constructor = builtins::error::CONSTRUCTOR.get(vm);
    if constructor.shape().flags().intersects(flag::UNBUILT) {
        return Report::STACK_DEPTH;
    }
    let limit = constructor.lookup(globals(vm).names.stack_trace_limit);
    limit.and_then(|limit| constructor.get(limit.slot).as_number()).map_or(0, |limit| limit as usize)
}

/// Innermost first. With `outside`, only those that led to the latest call of that function.
fn active_calls(vm: &mut Vm, mut outside: Option<Function>) -> Vec<Location> {
    let (limit, mut calls) = (stack_trace_limit(vm), Vec::new());
    vm.for_each_frame(|frame| {
        match outside {
            _ if calls.len() == limit => return ControlFlow::Break(()),
            Some(function) if frame.function == function => outside = None,
            Some(_) => {}
            None => calls.push(frame.function.location_of(frame.position)),
        }
        ControlFlow::Continue(())
    });
    calls
}

fn capture_stack_trace(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = require_object(vm, arguments.get(0))?;
    // A native function has no frame to look for.
    let outside =
        Closure::from_value(arguments.get(1)).map(Closure::function).filter(|it| it.native().is_none());
    let stack = active_calls(vm, outside);
    let text = describe_calls(vm, target, &stack);
    let descriptor = Descriptor::data(Str::from_text(vm, &text)?.into(), attribute::NON_ENUMERABLE);
    object::define_or_throw(vm, target, globals(vm).names.stack, descriptor)?;
    if let Some(old) = origin(target) {
        let origin = vm.allocate_fixed(Origin { stack, excerpt: old.excerpt.clone() });
        target.set_reserved(vm, slot::ORIGIN, origin.value());
    }
    Ok(UNDEFINED)
}

/// The first value of an error's `stack`.
pub(crate) fn stack_text(vm: &mut Vm, error: Object) -> String {
    describe_calls(vm, error, origin(error).as_ref().map_or(&[], |origin| &origin.stack))
}

fn describe_calls(vm: &mut Vm, error: Object, calls: &[Location]) -> String {
    let mut text = headline(vm, error);
    for call in calls {
        write!(text, "\n    at {call}").expect("writing to a string cannot fail");
    }
    text
}

pub(crate) fn report(vm: &mut Vm, exception: Value) -> Report {
    if let Some(error) = Object::from_value(exception)
        && let Some(origin) = origin(error)
    {
        let message = headline(vm, error);
        return Report {
            message,
            excerpt: origin.excerpt.clone(),
            stack: origin.stack.clone(),
            customary: None,
        };
    }
    let stack = vm.thrown_at();
    let text = convert::to_string(vm, exception).map(clipped).unwrap_or_else(|Thrown| {
        vm.take_exception();
        describe(exception)
    });
    Report { message: format!("uncaught exception: {text}"), stack, ..Report::default() }
}
