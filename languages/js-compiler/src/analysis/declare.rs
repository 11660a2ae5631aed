//! Opens scopes and puts each declaration in the right one.

use oxc_ast::ast::Expression;
use oxc_ast_visit::Visit;
use oxc_span::Span;
use patas_bytecode::{Position, RecordId};

use super::{Analyzer, Usage, top_level};
use crate::pattern::{Element, Form, Key, Pattern};
use crate::scope::{
    ARGUMENTS, Binding, BindingKind, CLASS, FIELDS, NEW_TARGET, SCOPE_OBJECT, Scope, ScopeKind, THIS,
};
use crate::{ErrorKind, FunctionFlags, ScopeId};

/// What a pattern does with its names.
#[derive(Clone, Copy)]
pub enum Binds {
    Assignment,
    Var,
    /// It declares variables of the current scope, which have values from this position on.
    Lexical(BindingKind, Position),
}

impl<'a> Analyzer<'a> {
    pub(super) fn within(&mut self, scope: Scope, start: Position, walk: impl FnOnce(&mut Self)) {
        let outer = (self.scope, self.scope_start);
        (self.scope, self.scope_start) = (self.scopes.push(scope), start);
        walk(self);
        (self.scope, self.scope_start) = outer;
    }

    /// Walks the inside of the statement or clause at `span`, in a scope of its own.
    pub(super) fn in_scope(&mut self, kind: ScopeKind, span: Span, walk: impl FnOnce(&mut Self)) {
        let scope = Scope::new(kind, Some(self.scope), self.current_scope().mode);
        self.function.inner_scopes.push(self.scopes.next_id());
        self.analysis.scope_at.insert(Position(span.start), self.scopes.next_id());
        self.within(scope, Position(span.start), walk);
    }

    /// Declares or uses each name of a pattern, and walks its keys and defaults.
    pub(super) fn pattern(&mut self, pattern: &Pattern<'_, 'a>, binds: Binds) {
        let rest = match &pattern.form {
            &Form::Name(name) => return self.bind(name, pattern.span, binds),
            Form::Member(member) => return self.visit_member_expression(member),
            Form::Array { elements, rest } => {
                elements.iter().flatten().for_each(|element| self.element(element, binds));
                rest
            }
            Form::Object { properties, rest } => {
                for (key, element) in properties {
                    if let Key::Written(key) = key {
                        self.visit_property_key(key);
                    }
                    self.element(element, binds);
                }
                rest
            }
        };
        rest.iter().for_each(|rest| self.pattern(rest, binds));
    }

    pub(super) fn element(&mut self, element: &Element<'_, 'a>, binds: Binds) {
        self.pattern(&element.target, binds);
        self.optional_value(element.default, element.default_name());
    }

    pub(super) fn optional_value(&mut self, value: Option<&Expression<'a>>, name: &str) {
        value.into_iter().for_each(|value| self.named_expression(value, name));
    }

    fn bind(&mut self, name: &'a str, span: Span, binds: Binds) {
        match binds {
            Binds::Lexical(kind, initialized_at) => return self.declare_lexical(name, kind, initialized_at),
            Binds::Var => self.declare_var(name, span, BindingKind::Var),
            Binds::Assignment => {}
        }
        self.note_use(name, Usage::Write, span);
    }

    /// Adds a variable to the current scope, unless it has one of that name.
    pub(super) fn declare_here(&mut self, name: &str, kind: BindingKind) -> &mut Binding {
        self.current_scope().bindings.entry(name.into()).or_insert_with(|| Binding::new(kind))
    }

    pub(super) fn declare_lexical(&mut self, name: &str, kind: BindingKind, initialized_at: Position) {
        if self.current_scope().is_outermost() {
            self.analysis.exported.insert(name.into(), kind);
        } else {
            self.declare_here(name, kind).initialized_at = initialized_at;
        }
    }

    /// Declares a `var`, or a function that is not in a block.
    pub(super) fn declare_var(&mut self, name: &str, span: Span, kind: BindingKind) {
        // The parser has checked the scopes of this text, but not those around an eval.
        if self.is_exported_var() && self.lexical_blocks_var(name, self.scope) {
            let message = format!("Identifier `{name}` has already been declared");
            self.fail(ErrorKind::Syntax, message, span);
        }
        self.add_var(name, kind);
    }

    fn add_var(&mut self, name: &str, kind: BindingKind) {
        let declared = if self.is_exported_var() {
            self.analysis.exported.entry(name.into()).or_insert(kind)
        } else {
            let scope = self.scopes.var_scope(self.scope);
            let new = if kind == BindingKind::BlockFunction { BindingKind::Var } else { kind };
            &mut self.scopes[scope].bindings.entry(name.into()).or_insert(Binding::new(new)).kind
        };
        if (*declared, kind) == (BindingKind::Var, BindingKind::Function) {
            *declared = kind;
        }
    }

    /// Whether the `var`s of the current function belong to a scope that this unit does not make.
    fn is_exported_var(&self) -> bool {
        let scope = &self.scopes[self.analysis.records[self.function.record].scope];
        self.function.record == top_level() && (scope.is_outermost() || !scope.mode.is_strict())
    }

    /// Whether a `var` that is written in `scope` would be hoisted past a lexical variable of its name.
    fn lexical_blocks_var(&self, name: &str, scope: ScopeId) -> bool {
        let scopes = &self.scopes;
        let var_scope = scopes.var_scope(scope);
        let mut passed = scopes.chain(scope).take_while(|&(id, _)| id >= var_scope);
        passed.any(|(_, scope)| match scope.kind_of(name) {
            Some(BindingKind::Arguments) => scope.flags.contains(FunctionFlags::BOUND_PARAMETERS),
            kind => kind.is_some_and(BindingKind::is_lexical),
        })
    }

    pub(super) fn declare_function(&mut self, name: &'a str, span: Span, record: RecordId) {
        if self.current_scope().is_whole_body() {
            self.declare_var(name, span, BindingKind::Function);
            if !self.is_exported_var() {
                self.note_use(name, Usage::Write, span);
            } else if self.current_scope().is_outermost() {
                self.module.note_function(name, record);
            }
            return;
        }
        self.declare_here(name, BindingKind::BlockFunction);
        if !self.current_scope().mode.is_strict() && !self.analysis.records[record].flags.is_coroutine() {
            self.function.block_functions.push((name, record, self.scope));
        }
    }

    /// Annex B: a sloppy function in a block is a `var` too, wherever that `var` would be allowed.
    pub(super) fn hoist_block_functions(&mut self) {
        for (name, record, block) in std::mem::take(&mut self.function.block_functions) {
            let around = self.scopes[block].parent.expect("a block is inside something");
            let scope = &self.scopes[self.analysis.records[self.function.record].scope];
            let is_parameter = matches!(
                scope.kind_of(name),
                Some(BindingKind::Parameter(_) | BindingKind::BoundParameter(_))
            ) || scope.kind == ScopeKind::Function && name == ARGUMENTS;
            let is_global_lexical = scope.kind == ScopeKind::Global
                && matches!(self.analysis.exported.get(name), Some(BindingKind::Let | BindingKind::Const));
            if !is_parameter && !is_global_lexical && !self.lexical_blocks_var(name, around) {
                self.add_var(name, BindingKind::BlockFunction);
                self.analysis.records[record].copies_to_var = true;
            }
        }
    }

    /// A direct eval may use any name, and a sloppy one may add `var`s to its function.
    pub(super) fn note_direct_eval(&mut self, span: Span) {
        self.evals.push(self.scope);
        self.current_record().uses_environment = true;
        for name in [THIS, NEW_TARGET] {
            self.note_use(name, Usage::Read, span);
        }
        if !self.is_within(FunctionFlags::INITIALIZER) {
            self.note_use(ARGUMENTS, Usage::Read, span);
        }
        if !self.current_scope().mode.is_strict() && !self.is_exported_var() {
            self.add_var(SCOPE_OBJECT, BindingKind::ScopeObject);
        }
    }

    /// Whether the function that the current code takes its `this` from has these flags.
    pub(super) fn is_within(&self, flags: FunctionFlags) -> bool {
        self.scopes.this_flags(self.scope).is_some_and(|it| it.contains(flags))
    }

    /// Refuses syntax that only such a function may have. The parser cannot tell for a direct eval.
    pub(super) fn require_within(&mut self, flags: FunctionFlags, what: &str, span: Span) {
        if !self.is_within(flags) {
            self.fail(ErrorKind::Syntax, format!("{what} is not allowed here"), span);
        }
    }

    /// Notes what `super()` needs, or a constructor that makes that call by default.
    pub(super) fn note_super_call(&mut self, span: Span) {
        self.require_within(FunctionFlags::DERIVED, "super()", span);
        self.note_use(THIS, Usage::Write, span);
        for name in [NEW_TARGET, CLASS] {
            self.note_use(name, Usage::Read, span);
        }
        self.note_fields(span);
    }

    pub(super) fn note_fields(&mut self, span: Span) {
        if self.is_within(FunctionFlags::HAS_FIELDS) {
            self.note_use(THIS, Usage::Read, span);
            self.note_use(FIELDS, Usage::Read, span);
        }
    }
}
