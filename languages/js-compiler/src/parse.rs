//! Runs oxc, which finds the syntax errors and the early errors.

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::Parser;
use oxc_semantic::SemanticBuilder;
use oxc_span::{SourceType, Span};

use crate::{Error, ErrorKind, Mode, nesting};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    Script,
    Module,
}

/// How oxc's errors start for syntax that a direct eval may inherit the right to. Analysis checks for these itself.
const NEEDS_CONTEXT: [&str; 5] = [
    "Unexpected new.target",
    "'super' can only be referenced",
    "Super calls are not permitted",
    "Private identifier",
    "Private field",
];

/// Lends `read` the tree of a text that has no errors. For a direct eval, `caller` is the mode that it inherits.
pub fn checked<T>(
    text: &str,
    grammar: Grammar,
    caller: Option<Mode>,
    read: impl FnOnce(&Program) -> Result<T, Error>,
) -> Result<T, Error> {
    nesting::with_stack_for(text, grammar, || {
        let allocator = Allocator::new();
        let mut parsed = parser(&allocator, text, grammar).parse();
        if caller.is_some_and(Mode::is_strict) {
            // The directive is not in the text, so it must not claim any of it.
            let mut directive =
                parser(&allocator, "'use strict'", grammar).parse().program.directives.remove(0);
            (directive.span, directive.expression.span) = (Span::empty(0), Span::empty(0));
            parsed.program.directives.push(directive);
        }
        let counts =
            |message: &str| caller.is_none() || !NEEDS_CONTEXT.iter().any(|start| message.starts_with(start));
        let mut diagnostics = parsed.diagnostics;
        if !diagnostics.errors().any(|error| counts(&error.message)) {
            diagnostics =
                SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program).diagnostics;
        }
        let Some(error) = diagnostics.errors().find(|error| counts(&error.message)) else {
            return read(&parsed.program);
        };
        // Other labels point back to context, such as an earlier declaration or an open bracket.
        let label = error.labels.iter().max_by_key(|label| (label.primary(), label.offset()));
        let span = label.map_or(Span::empty(0), |label| label.span());
        Err(Error::new(ErrorKind::Syntax, error.message.clone(), span))
    })
}

/// Lends `read` the tree of text that has been [`checked`] before. Strict code parses the same as sloppy.
pub fn again<T>(
    text: &str,
    grammar: Grammar,
    read: impl FnOnce(&Program) -> Result<T, Error>,
) -> Result<T, Error> {
    nesting::with_stack_for(text, grammar, || {
        let allocator = Allocator::new();
        let parsed = parser(&allocator, text, grammar).parse();
        assert!(!parsed.panicked, "checked text no longer parses: {:?}", parsed.diagnostics);
        read(&parsed.program)
    })
}

fn parser<'a>(allocator: &'a Allocator, text: &'a str, grammar: Grammar) -> Parser<'a> {
    Parser::new(
        allocator,
        text,
        if grammar == Grammar::Module { SourceType::mjs() } else { SourceType::script() },
    )
}
