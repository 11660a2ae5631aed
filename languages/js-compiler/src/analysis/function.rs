//! Functions: their records, their parameters and their scopes.

use oxc_ast::ast::{ArrowFunctionBody, ArrowFunctionExpression, FormalParameters, Function};
use oxc_ast_visit::Visit;
use oxc_span::Span;
use patas_bytecode::{Position, RecordId};

use super::declare::Binds;
use super::{Analyzer, Goal, OpenFunction, Usage, top_level};
use crate::pattern::{Element, Pattern};
use crate::record::{Record, Syntax};
use crate::scope::{ARGUMENTS, BindingKind, Scope, ScopeKind, THIS};
use crate::{ErrorKind, FunctionFlags, Mode, syntax};

/// What kind of function the walk has come to.
pub struct Header<'h> {
    pub syntax: Syntax,
    pub name: &'h str,
    pub flags: FunctionFlags,
    pub source: Span,
    pub code: Span,
    pub anchor: u32,
    pub between_braces: Option<Span>,
    pub created_at: Position,
}

impl<'h> Header<'h> {
    /// A function that is all of `span`, and is made when the code around it gets there.
    pub fn new(syntax: Syntax, name: &'h str, flags: FunctionFlags, span: Span) -> Self {
        let (anchor, created_at) = (span.start, Position(span.start));
        Self { syntax, name, flags, source: span, code: span, anchor, between_braces: None, created_at }
    }
}

fn positions(span: Span) -> std::ops::Range<Position> {
    Position(span.start)..Position(span.end)
}

fn parameter_flags(parameters: &FormalParameters) -> FunctionFlags {
    let are_names = parameters.rest.is_none()
        && parameters.items.iter().all(|it| it.initializer.is_none() && it.pattern.is_binding_identifier());
    if are_names { FunctionFlags::empty() } else { FunctionFlags::BOUND_PARAMETERS }
}

impl<'a> Analyzer<'a> {
    /// Makes a function's record and scope, and walks its inside.
    pub(super) fn in_function(&mut self, header: Header, walk: impl FnOnce(&mut Self)) -> RecordId {
        // The new closure captures the current environment, and so the ones around that.
        self.current_record().uses_environment = true;
        let Header { syntax, mut flags, created_at, .. } = header;
        if self.current_scope().mode.is_strict() {
            flags |= FunctionFlags::STRICT;
        }
        let kind = if syntax == Syntax::Arrow { ScopeKind::Arrow } else { ScopeKind::Function };
        let mode = if flags.contains(FunctionFlags::STRICT) { Mode::Strict } else { Mode::Sloppy };
        let scope = Scope { created_at, flags, ..Scope::new(kind, Some(self.scope), mode) };
        let record = self.analysis.records.push(Record {
            name: header.name.into(),
            code: positions(header.code),
            between_braces: header.between_braces.map(positions),
            ..Record::new(syntax, flags, self.scopes.next_id(), positions(header.source))
        });
        self.analysis.anchors.push((Position(header.anchor), record));
        let outer = std::mem::replace(&mut self.function, OpenFunction::new(record));
        self.within(scope, Position(header.code.start), |this| {
            if flags.contains(FunctionFlags::DERIVED) {
                this.note_use(THIS, Usage::Read, header.code);
            } else {
                this.note_fields_of_base(flags, header.code);
            }
            walk(this);
            this.limit_saving();
        });
        let properties = std::mem::replace(&mut self.function, outer).this_properties.len();
        let flags = &mut self.analysis.records[record].flags;
        *flags = flags.with_this_property_count(usize::from(flags.this_property_count()) + properties);
        record
    }

    /// Each suspension has code to save and restore each live variable, which must not grow with the square of the text.
    pub(super) fn limit_saving(&mut self) {
        const MOST_SAVES: usize = 10_000;
        let scopes = self.function.inner_scopes.iter().copied().chain([self.scope]);
        let variables: usize = scopes.clone().map(|scope| self.scopes[scope].bindings.len()).sum();
        if variables.saturating_mul(self.function.suspensions) > MOST_SAVES {
            self.unsaved.extend(scopes);
            self.current_record().uses_environment = true;
        }
    }

    fn note_fields_of_base(&mut self, flags: FunctionFlags, span: Span) {
        if flags.contains(FunctionFlags::CLASS) {
            self.note_fields(span);
        }
    }

    /// Walks a function that is not a method. It takes `name` unless it has its own.
    pub(super) fn function(&mut self, function: &Function<'a>, name: &str) -> RecordId {
        let own_name = function.id.as_ref().map(|id| id.name.as_str());
        let mut header =
            Header::new(Syntax::Function, own_name.unwrap_or(name), FunctionFlags::empty(), function.span);
        header.flags.set(FunctionFlags::CONSTRUCTOR, !function.r#async && !function.generator);
        if !function.is_expression() {
            header.created_at = self.scope_start;
        }
        let is_dynamic = self.goal == Goal::DynamicFunction && self.function.record == top_level();
        let seen_name = own_name.filter(|&name| function.is_expression() && !is_dynamic && name != ARGUMENTS);
        self.function_as(header, function, seen_name)
    }

    /// Walks a method, an accessor or a constructor, whose text is `source`.
    pub(super) fn method(
        &mut self,
        function: &Function<'a>,
        name: &str,
        flags: FunctionFlags,
        source: Span,
    ) -> RecordId {
        self.function_as(
            Header::new(Syntax::Function, name, flags | FunctionFlags::METHOD, source),
            function,
            None,
        )
    }

    fn function_as(
        &mut self,
        mut header: Header,
        function: &Function<'a>,
        seen_name: Option<&str>,
    ) -> RecordId {
        header.flags |= parameter_flags(&function.params);
        header.flags.set(FunctionFlags::STRICT, function.has_use_strict_directive());
        header.flags.set(FunctionFlags::ASYNC, function.r#async);
        header.flags.set(FunctionFlags::GENERATOR, function.generator);
        (header.anchor, header.code) =
            (function.params.span.start, Span::new(function.params.span.start, function.span.end));
        header.between_braces = function.body.as_ref().map(|body| body.span.shrink(1));
        self.in_function(header, |this| {
            match &function.body {
                Some(body) => {
                    this.parameters_and_body(&function.params, |this| this.visit_statements(&body.statements))
                }
                None => this.refuse("a function without a body", function.span),
            }
            seen_name.into_iter().for_each(|name| _ = this.declare_here(name, BindingKind::OwnName));
        })
    }

    pub(super) fn arrow(&mut self, arrow: &ArrowFunctionExpression<'a>, name: &str) {
        let flags = FunctionFlags::ARROW | parameter_flags(&arrow.params);
        let mut header = Header::new(Syntax::Arrow, name, flags, arrow.span);
        header.flags.set(FunctionFlags::ASYNC, arrow.r#async);
        if let ArrowFunctionBody::FunctionBody(body) = &arrow.body {
            header.flags.set(FunctionFlags::STRICT, body.has_use_strict_directive());
            header.between_braces = Some(body.span.shrink(1));
        }
        self.in_function(header, |this| {
            this.parameters_and_body(&arrow.params, |this| this.visit_arrow_function_body(&arrow.body))
        });
    }

    fn parameters_and_body(&mut self, parameters: &FormalParameters<'a>, walk_body: impl FnOnce(&mut Self)) {
        let Ok(count) = u16::try_from(parameters.items.len()) else {
            let message = format!("a function may have at most {} parameters", u16::MAX);
            return self.fail(ErrorKind::Limit, message, parameters.span);
        };
        let record = self.current_record();
        (record.parameter_count, record.has_rest) = (count, parameters.rest.is_some());
        record.length = parameters.items.iter().take_while(|it| it.initializer.is_none()).count() as u16;
        if !record.flags.contains(FunctionFlags::BOUND_PARAMETERS) {
            for (index, parameter) in (0..count).zip(&parameters.items) {
                // Of two with one name, the later wins.
                let (name, kind) =
                    (Pattern::of_binding(&parameter.pattern).name(), BindingKind::Parameter(index));
                self.declare_here(name.expect("the parameters are only names"), kind).kind = kind;
            }
            walk_body(self);
            return self.hoist_block_functions();
        }

        for (index, parameter) in (0..count).zip(&parameters.items) {
            let kind =
                BindingKind::BoundParameter(parameter.pattern.is_binding_identifier().then_some(index));
            self.element(
                &Element::of_parameter(parameter),
                Binds::Lexical(kind, Position(parameter.span.end)),
            );
        }
        if let Some(rest) = &parameters.rest {
            let binds = Binds::Lexical(BindingKind::BoundParameter(None), Position(rest.span.end));
            self.pattern(&Pattern::of_binding(&rest.rest.argument), binds);
        }
        let body = self.scopes.next_id();
        self.in_scope(ScopeKind::Body, Span::empty(syntax::body_anchor(parameters)), |this| {
            walk_body(this);
            this.hoist_block_functions();
        });
        // A `var` starts with the value of the parameter that it hides.
        if self.scopes[body].kind_of(ARGUMENTS) == Some(BindingKind::Var)
            && self.current_scope().kind == ScopeKind::Function
        {
            self.note_use(ARGUMENTS, Usage::Read, Span::empty(parameters.span.end));
        }
    }
}
