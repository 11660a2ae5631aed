//! Runs oxc, which finds the syntax errors and the early errors.

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::{SourceType, Span};

use crate::{Error, ErrorKind, Mode, nesting};

/// Lends `read` the tree of a script that has no errors. `mode` is what the script inherits.
pub fn checked<T>(
    text: &str,
    mode: Mode,
    read: impl FnOnce(&Program) -> Result<T, Error>,
) -> Result<T, Error> {
    nesting::with_stack_for(text, || {
        let allocator = Allocator::new();
        let options = ParseOptions { parse_regular_expression: true, ..ParseOptions::default() };
        let mut parsed = parser(&allocator, text).with_options(options).parse();
        if mode.is_strict() {
            // The directive is not in the text, so it must not claim any of it.
            let mut directive = parser(&allocator, "'use strict'").parse().program.directives.remove(0);
            (directive.span, directive.expression.span) = (Span::empty(0), Span::empty(0));
            parsed.program.directives.push(directive);
        }
        let mut diagnostics = parsed.diagnostics;
        if !diagnostics.has_errors() {
            diagnostics =
                SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program).diagnostics;
        }
        let Some(error) = diagnostics.errors().next() else { return read(&parsed.program) };
        // Other labels point back to context, such as an earlier declaration or an open bracket.
        let label = error.labels.iter().max_by_key(|label| (label.primary(), label.offset()));
        let span = label.map_or(Span::empty(0), |label| label.span());
        Err(Error::new(ErrorKind::Syntax, error.message.clone(), span))
    })
}

/// Lends `read` the tree of text that has been [`checked`] before. Strict code parses the same as sloppy.
pub fn again<T>(text: &str, read: impl FnOnce(&Program) -> Result<T, Error>) -> Result<T, Error> {
    nesting::with_stack_for(text, || {
        let allocator = Allocator::new();
        let parsed = parser(&allocator, text).parse();
        assert!(!parsed.panicked, "checked text no longer parses: {:?}", parsed.diagnostics);
        read(&parsed.program)
    })
}

fn parser<'a>(allocator: &'a Allocator, text: &'a str) -> Parser<'a> {
    Parser::new(allocator, text, SourceType::script())
}
