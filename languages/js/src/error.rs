//! Making and throwing errors, and reporting those that nothing caught.
//!
//! An error remembers the calls that were active when it was made. They become the text of its `stack`
//! property only when a program asks for it, since most errors that are caught are never looked at.

use std::fmt::{Display, Write};
use std::ops::Range;
use std::sync::Arc;

use patas_heap::{Cell, Fixed, Trace, Tracer};
use patas_layout::Tag;
use patas_vm::{Key, Location, Object, Report, Result, Shape, Source, Str, Thrown, Value, Vm};

use crate::class::{self, slot};
use crate::object::{self, attribute};
use crate::value::describe;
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
    let origin = vm.allocate_fixed(Origin { stack: vm.stack_trace(Report::STACK_DEPTH), excerpt });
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

/// `name: message`, from such of those properties as are plain strings. It runs no guest code.
fn headline(vm: &mut Vm, error: Object) -> String {
    let names = &globals(vm).names;
    let mut text = |key: Key| {
        let value = object::peek(vm, error, key).map_err(|Thrown| vm.take_exception()).ok()??;
        Some(Str::from_value(value)?.to_string())
    };
    let name = text(names.name).unwrap_or_else(|| ErrorKind::Error.name().to_owned());
    let message = text(names.message).unwrap_or_default();
    let separator = if name.is_empty() || message.is_empty() { "" } else { ": " };
    format!("{name}{separator}{message}")
}

/// The first value of an error's `stack`.
pub(crate) fn stack_text(vm: &mut Vm, error: Object) -> String {
    let mut text = headline(vm, error);
    for location in origin(error).iter().flat_map(|origin| &origin.stack) {
        write!(text, "\n    at {location}").expect("writing to a string cannot fail");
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
    let text = convert::to_string(vm, exception).map(|text| text.to_string()).unwrap_or_else(|Thrown| {
        vm.take_exception();
        describe(exception)
    });
    Report { message: format!("uncaught exception: {text}"), stack, ..Report::default() }
}
