//! Errors as tools show them, and as exceptions for a language that has no error objects of its own.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

use patas_bytecode::Position;
use patas_heap::{Fixed, Trace, Tracer};
use patas_layout::Value;

use crate::{Location, Source, Thrown, Vm, describe_value};

/// An exception that nothing caught, in terms that any tool can show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The kind of error and its message, such as `SyntaxError: unexpected token`.
    pub message: String,
    /// The text to point at, for an error in the source itself.
    pub excerpt: Option<(Arc<Source>, Range<usize>)>,
    /// The calls that were active, innermost first.
    pub stack: Vec<Location>,
    /// What a command line should do in place of its usual message and status.
    pub customary: Option<Customary>,
}

/// What a command line does with an error, for a language whose users expect something particular.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Customary {
    /// All that goes to standard error.
    pub text: String,
    /// What the process exits with, such as Lox's 65 and 70.
    pub exit_status: u8,
}

impl Report {
    /// How many calls an error remembers.
    pub const STACK_DEPTH: usize = 10;

    /// The report that [`Vm::raise`] threw, or else one that describes the exception.
    pub fn of(vm: &Vm, exception: Value) -> Self {
        match Fixed::<Self>::from_value(exception) {
            Some(report) => Self::clone(&report),
            None => Self {
                message: format!("uncaught exception: {}", describe_value(exception)),
                stack: vm.thrown_at(),
                ..Self::default()
            },
        }
    }
}

/// The message, and a line for each place that led to it.
impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some((source, span)) = &self.excerpt {
            let (line, column) = source.line_and_column(Position(span.start as u32));
            write!(f, "\n    at {}:{line}:{column}", source.name)?;
        }
        self.stack.iter().try_for_each(|call| write!(f, "\n    at {call}"))
    }
}

impl std::error::Error for Report {}

impl Trace for Report {
    fn trace(&self, _: &mut Tracer) {}

    fn external_bytes(&self) -> usize {
        self.message.len() + self.stack.capacity() * size_of::<Location>()
    }
}

impl Vm {
    /// Throws a report, as a cell that means nothing to the program.
    #[cold]
    pub fn raise(&mut self, report: Report) -> Thrown {
        let exception = self.allocate_fixed(report).value();
        self.throw(exception)
    }

    /// Throws an error of the running code.
    #[cold]
    pub fn error(&mut self, message: impl Display) -> Thrown {
        let stack = self.stack_trace(Report::STACK_DEPTH);
        self.raise(Report { message: message.to_string(), stack, ..Report::default() })
    }

    /// Throws an error in the bytes `span` of a source that does not compile.
    #[cold]
    pub fn source_error(
        &mut self,
        message: impl Display,
        source: &Arc<Source>,
        span: Range<usize>,
    ) -> Thrown {
        let excerpt = Some((source.clone(), span));
        self.raise(Report { message: message.to_string(), excerpt, ..Report::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_in_the_source_shows_its_place() {
        let excerpt = Some((Source::new("a.js", "1;\n  )"), 5..6));
        let report = Report { message: "SyntaxError: no".into(), excerpt, ..Report::default() };
        assert_eq!(report.to_string(), "SyntaxError: no\n    at a.js:2:3");
    }
}
