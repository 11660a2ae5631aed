//! Opens scopes and puts each declaration in the right one.

use oxc_ast::ast::{BindingIdentifier, FormalParameters};
use oxc_span::Span;
use patas_bytecode::{Position, RecordId};

use super::{Analyzer, OpenFunction, Usage, supported, top_level};
use crate::record::Record;
use crate::scope::{ARGUMENTS, Binding, BindingKind, SCOPE_OBJECT, Scope, ScopeKind, THIS};
use crate::{ErrorKind, FunctionFlags, Mode, ScopeId};

/// What kind of function the walk has come to.
pub struct Header<'h, 'a> {
    pub name: &'h str,
    pub flags: FunctionFlags,
    pub source: Span,
    pub parameters: &'h FormalParameters<'a>,
    pub parameters_start: u32,
    pub braces: Option<Span>,
    pub created_at: Position,
    pub sees_own_name: bool,
}

impl<'a> Analyzer<'a> {
    fn within(&mut self, scope: Scope, start: Position, walk: impl FnOnce(&mut Self)) {
        let outer = (self.scope, self.scope_start);
        (self.scope, self.scope_start) = (self.scopes.push(scope), start);
        walk(self);
        (self.scope, self.scope_start) = outer;
    }

    /// Walks the inside of the statement or clause at `span`, in a scope of its own.
    pub(super) fn in_scope(&mut self, kind: ScopeKind, span: Span, walk: impl FnOnce(&mut Self)) {
        let scope = Scope::new(kind, Some(self.scope), self.current_scope().mode);
        self.analysis.scope_at.insert(Position(span.start), self.scopes.next_id());
        self.within(scope, Position(span.start), walk);
    }

    /// Makes a function's record and scope, and walks its body.
    pub(super) fn in_function(&mut self, header: Header<'_, 'a>, walk: impl FnOnce(&mut Self)) -> RecordId {
        // The new closure captures the current environment, and so the ones around that.
        self.current_record().uses_environment = true;
        let flags = header.flags | (self.current_record().flags & FunctionFlags::STRICT);
        let kind = if flags.contains(FunctionFlags::ARROW) { ScopeKind::Arrow } else { ScopeKind::Function };
        let mode = if flags.contains(FunctionFlags::STRICT) { Mode::Strict } else { Mode::Sloppy };
        let scope = Scope { created_at: header.created_at, ..Scope::new(kind, Some(self.scope), mode) };
        let source = Position(header.source.start)..Position(header.source.end);
        let record = self.analysis.records.push(Record {
            name: header.name.into(),
            parameters_start: Position(header.parameters_start),
            between_braces: header.braces.map(|braces| Position(braces.start + 1)..Position(braces.end - 1)),
            ..Record::new(flags, self.scopes.next_id(), source)
        });
        let outer = std::mem::replace(&mut self.function, OpenFunction::new(record));
        self.within(scope, Position(header.parameters_start), |this| {
            this.declare_parameters(header.parameters);
            walk(this);
            this.close_function();
            if header.sees_own_name && header.name != ARGUMENTS {
                this.declare_here(header.name, BindingKind::OwnName);
            }
        });
        self.function = outer;
        record
    }

    fn declare_parameters(&mut self, parameters: &FormalParameters) {
        if let Some(rest) = &parameters.rest {
            self.refuse("a rest parameter", rest.span);
        }
        let Ok(count) = u16::try_from(parameters.items.len()) else {
            let message = format!("a function may have at most {} parameters", u16::MAX);
            return self.fail(ErrorKind::Limit, message, parameters.span);
        };
        self.current_record().parameter_count = count;
        for (index, parameter) in (0..count).zip(&parameters.items) {
            match parameter.pattern.get_binding_identifier() {
                _ if parameter.initializer.is_some() => self.refuse("a default parameter", parameter.span),
                // Of two with one name, the later wins.
                Some(name) => {
                    let kind = BindingKind::Parameter(index);
                    self.declare_here(&name.name, kind).kind = kind;
                }
                None => self.refuse(supported::DESTRUCTURING, parameter.span),
            }
        }
    }

    pub(super) fn close_function(&mut self) {
        for (name, record, block) in std::mem::take(&mut self.function.block_functions) {
            self.hoist_block_function(name, record, block);
        }
        let (end, properties) = (self.analysis.records.len(), self.function.this_properties.len());
        let record = self.current_record();
        record.descendants_end = end;
        record.flags = record.flags.with_this_property_count(properties);
    }

    /// Adds a variable to the current scope, unless it has one of that name.
    pub(super) fn declare_here(&mut self, name: &str, kind: BindingKind) -> &mut Binding {
        self.current_scope().bindings.entry(name.into()).or_insert_with(|| Binding::new(kind))
    }

    pub(super) fn declare_lexical(&mut self, name: &str, kind: BindingKind, initialized_at: Position) {
        if self.current_scope().kind == ScopeKind::Global {
            self.analysis.exported.insert(name.into(), kind);
        } else {
            self.declare_here(name, kind).initialized_at = initialized_at;
        }
    }

    /// Declares a `var`, or a function that is not in a block.
    pub(super) fn declare_var(&mut self, name: &BindingIdentifier, kind: BindingKind) {
        // The parser has checked the scopes of this text, but not those around an eval.
        if self.is_exported_var() && self.lexical_blocks_var(&name.name, self.scope) {
            let message = format!("Identifier `{}` has already been declared", name.name);
            self.fail(ErrorKind::Syntax, message, name.span);
        }
        self.add_var(&name.name, kind);
    }

    fn add_var(&mut self, name: &str, kind: BindingKind) {
        let declared = if self.is_exported_var() {
            self.analysis.exported.entry(name.into()).or_insert(kind)
        } else {
            let scope = self.current_record().scope;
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
        self.function.record == top_level() && (scope.kind == ScopeKind::Global || !scope.mode.is_strict())
    }

    /// Whether a `var` that is written in `scope` would be hoisted past a lexical variable of its name.
    fn lexical_blocks_var(&self, name: &str, scope: ScopeId) -> bool {
        let scopes = &self.scopes;
        let var_scope = scopes.var_scope(scope);
        let mut passed = scopes.chain(scope).take_while(|&(id, _)| id >= var_scope);
        passed.any(|(_, scope)| scope.kind_of(name).is_some_and(BindingKind::is_lexical))
    }

    pub(super) fn declare_function(&mut self, name: &BindingIdentifier<'a>, record: RecordId) {
        if self.current_scope().starts_frame() {
            self.declare_var(name, BindingKind::Function);
            if !self.is_exported_var() {
                self.note_use(name.name.as_str(), Usage::Write, name.span);
            }
            return;
        }
        self.declare_here(&name.name, BindingKind::BlockFunction);
        if !self.current_scope().mode.is_strict() {
            self.function.block_functions.push((name.name.as_str(), record, self.scope));
        }
    }

    /// Annex B: a sloppy function in a block is a `var` too, wherever that `var` would be allowed.
    fn hoist_block_function(&mut self, name: &str, record: RecordId, block: ScopeId) {
        let around = self.scopes[block].parent.expect("a block is inside something");
        let scope = self.current_scope();
        let is_parameter = matches!(scope.kind_of(name), Some(BindingKind::Parameter(_)))
            || scope.kind == ScopeKind::Function && name == ARGUMENTS;
        let is_global_lexical = scope.kind == ScopeKind::Global
            && matches!(self.analysis.exported.get(name), Some(BindingKind::Let | BindingKind::Const));
        if !is_parameter && !is_global_lexical && !self.lexical_blocks_var(name, around) {
            self.add_var(name, BindingKind::BlockFunction);
            self.analysis.records[record].copies_to_var = true;
        }
    }

    /// A direct eval may use any name, and a sloppy one may add `var`s to its function.
    pub(super) fn note_direct_eval(&mut self, span: Span) {
        self.evals.push(self.scope);
        self.current_record().uses_environment = true;
        self.note_use(THIS, Usage::Read, span);
        self.note_use(ARGUMENTS, Usage::Read, span);
        if !self.current_scope().mode.is_strict() && !self.is_exported_var() {
            self.add_var(SCOPE_OBJECT, BindingKind::ScopeObject);
        }
    }
}
