//! The public face of the compiler: one source text, analysed and ready to give each function's bytecode.

use std::ops::Range;
use std::sync::Arc;

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Program, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use patas_bytecode::{Bytecode, Declaration, Position, RecordId};

use crate::analysis::{self, Analysis, Goal};
use crate::excerpt::Excerpt;
use crate::scope::Scopes;
use crate::source::Source;
use crate::{Error, ErrorKind, Mode, ScopeId, emit, parse};

/// One analysed source text. To run it, make a closure of [`Unit::top_level`] and call that with any
/// receiver and no arguments; the result is the completion value. The closure's environment matters only
/// for a direct eval: other code passes it on and never looks inside.
pub struct Unit {
    source: Source,
    analysis: Analysis,
}

impl Unit {
    pub fn script(source: Arc<str>) -> Result<Self, Error> {
        Self::new(Source::new(source), Goal::Script, Scopes::default(), Mode::Sloppy)
    }

    pub fn indirect_eval(source: &[u16]) -> Result<Self, Error> {
        Self::new(Source::from_utf16(source), Goal::Eval, Scopes::default(), Mode::Sloppy)
    }

    /// Analyses the code of an eval that is called directly from `scope` of this unit.
    pub fn direct_eval(&self, scope: ScopeId, source: &[u16]) -> Result<Self, Error> {
        let scopes = &self.analysis.scopes;
        Self::new(Source::from_utf16(source), Goal::Eval, scopes.visible_from(scope), scopes.0[scope].mode)
    }

    fn new(source: Source, goal: Goal, outer: Scopes, mode: Mode) -> Result<Self, Error> {
        let analysis = parse::checked(&source.text, mode, |program| analysis::analyze(program, goal, outer))?;
        Ok(Self { source, analysis })
    }

    /// Analyses the source of `new Function`, whose parameters have been joined with commas. Running the
    /// unit gives the function.
    pub fn dynamic_function(parameters: &[u16], body: &[u16]) -> Result<Self, Error> {
        let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
        let head = [&units("(function anonymous("), parameters, &units("\n) ")].concat();
        let source = Source::from_utf16(&[&head, &units("{\n"), body, &units("\n})")].concat());
        let braces = Span::new(Source::from_utf16(&head).text.len() as u32, source.text.len() as u32 - 1);
        let analysis = parse::checked(&source.text, Mode::Sloppy, |program| {
            if sole_function_body(program) != Some(braces) {
                let message = "a function's parameters and its body must each be complete";
                return Err(Error::new(ErrorKind::Syntax, message, braces));
            }
            analysis::analyze(program, Goal::DynamicFunction, Scopes::default())
        })?;
        Ok(Self { source, analysis })
    }

    /// The text that positions refer to.
    pub fn source(&self) -> &Arc<str> {
        &self.source.text
    }

    /// Part of the source as the program gave it, lone surrogates included.
    pub fn text(&self, span: Range<Position>) -> Vec<u16> {
        self.source.utf16(span)
    }

    pub fn top_level(&self) -> Declaration {
        self.analysis.records[analysis::top_level()].declaration(analysis::top_level())
    }

    /// Makes the bytecode of one function. It fails only if the function is past a limit of the bytecode.
    pub fn compile(&self, record: RecordId) -> Result<Bytecode, Error> {
        let excerpt = self.excerpt(record);
        parse::again(&excerpt.text, |program| {
            emit::function(&self.analysis, &self.source, &excerpt, record, program)
        })
    }

    /// The text of the callee of the call or `new` at `position` in a function, for an error's message.
    pub fn callee_text(&self, record: RecordId, position: Position) -> Option<&str> {
        let excerpt = self.excerpt(record);
        let mut search = CalleeSearch { excerpt: &excerpt, position, found: None };
        let found = parse::again(&excerpt.text, |program| {
            search.visit_program(program);
            Ok(search.found)
        });
        let span = found.ok()??;
        Some(
            &self.source.text[excerpt.position(span.start).0 as usize..excerpt.position(span.end).0 as usize],
        )
    }

    fn excerpt(&self, record: RecordId) -> Excerpt {
        Excerpt::new(&self.source.text, &self.analysis.records, record)
    }
}

fn sole_function_body(program: &Program) -> Option<Span> {
    let [Statement::ExpressionStatement(statement)] = program.body.as_slice() else { return None };
    let Expression::FunctionExpression(function) = statement.expression.without_parentheses() else {
        return None;
    };
    function.body.as_ref().map(|body| body.span)
}

struct CalleeSearch<'e> {
    excerpt: &'e Excerpt,
    position: Position,
    found: Option<Span>,
}

impl<'a> Visit<'a> for CalleeSearch<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let (offset, callee) = match node {
            AstKind::CallExpression(call) => (emit::call_offset(call), &call.callee),
            AstKind::NewExpression(new) => (new.span.start, &new.callee),
            _ => return,
        };
        if self.excerpt.position(offset) == self.position {
            self.found = Some(callee.span());
        }
    }
}
