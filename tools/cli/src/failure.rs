//! How a command fails, and how that is shown.

use std::fmt;
use std::ops::Range;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use patas::bytecode::Position;
use patas::vm::StartError;
use patas::{Error, Report, Source};

pub enum Failure {
    /// The program has a syntax error, or threw something that it did not catch.
    Program(Report),
    /// The call was right, but could not be carried out.
    System(String),
    /// The call was wrong.
    Call(String),
}

impl Failure {
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::Program(Report { customary: Some(customary), .. }) => customary.exit_status,
            Self::Program(_) | Self::System(_) => 1,
            Self::Call(_) => 2,
        })
    }
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Program(report)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Unknown { .. }
            | Error::Pipeline(_)
            | Error::Setting(_)
            | Error::Backend(patas::backend::Error::UnsupportedTarget { .. })
            | Error::Start(StartError::Tiers) => Self::Call(error.to_string()),
            _ => Self::System(error.to_string()),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System(message) | Self::Call(message) => write!(f, "error: {message}"),
            Self::Program(Report { customary: Some(customary), .. }) => f.write_str(&customary.text),
            Self::Program(report @ Report { message, excerpt: Some((source, span)), .. }) => {
                Report { message: point_at(source, span, message), excerpt: None, ..report.clone() }.fmt(f)
            }
            Self::Program(report) => report.fmt(f),
        }
    }
}

/// The message, the place, and the line that `span` starts on with carets under it.
fn point_at(source: &Source, span: &Range<usize>, message: &str) -> String {
    // The renderer sees just this line, so it cannot count lines and columns otherwise than stacks do.
    let (number, column) = source.line_and_column(Position(span.start as u32));
    let (before, after) = source.text.split_at(source.text.floor_char_boundary(span.start));
    let head: usize = before.chars().rev().take(column - 1).map(char::len_utf8).sum();
    let line = before.len() - head..before.len() + after.find(['\n', '\r']).unwrap_or(after.len());
    let within_line =
        |offset| source.text.floor_char_boundary(offset).clamp(line.start, line.end) - line.start;
    let carets = AnnotationKind::Primary.span(within_line(span.start)..within_line(span.end));
    let snippet =
        Snippet::source(&source.text[line]).path(&*source.name).line_start(number).annotation(carets);
    Renderer::plain().render(&[Level::ERROR.no_name().primary_title(message).element(snippet)])
}
