//! Matches uses with declarations, and so decides where each variable lives.

use oxc_span::Span;
use patas_bytecode::{Position, RecordId};
use rustc_hash::FxHashSet;

use super::{Analyzer, Usage, Use, top_level};
use crate::ErrorKind;
use crate::record::Arguments;
use crate::scope::{ARGUMENTS, Binding, BindingKind, ScopeKind, THIS, Variable};

impl Analyzer<'_> {
    pub(super) fn resolve_uses(&mut self) {
        for name_use in std::mem::take(&mut self.uses) {
            self.declare_implicitly(&name_use);
            self.resolve(&name_use);
        }
        self.expose_to_evals();
        self.analysis.records.keys().for_each(|record| self.settle_arguments(record));
    }

    /// A function has a `this` or an `arguments` only if something mentions it.
    fn declare_implicitly(&mut self, name_use: &Use) {
        let kind = match name_use.name {
            THIS => BindingKind::This,
            ARGUMENTS => BindingKind::Arguments,
            _ => return,
        };
        let scopes = &mut self.scopes;
        let function = scopes
            .chain(name_use.scope)
            .take_while(|&(id, _)| scopes.owns(id))
            .find(|(_, scope)| scope.kind == ScopeKind::Function);
        let Some((function, _)) = function else { return };
        let binding = scopes[function].bindings.entry(name_use.name.into()).or_insert(Binding::new(kind));
        if binding.kind == BindingKind::Var {
            binding.kind = kind;
        }
    }

    fn resolve(&mut self, name_use: &Use) {
        let resolution = self.scopes.resolve(name_use.scope, name_use.name, name_use.position);
        let frame = self.analysis.records[name_use.function].scope;
        for &variable in resolution.objects.iter().chain(&resolution.variable) {
            if variable.scope < frame {
                self.analysis.records[name_use.function].uses_environment = true;
                if self.scopes.owns(variable.scope) {
                    self.capture(variable);
                }
            }
        }
        let Some(variable) = resolution.variable.filter(|it| self.scopes.owns(it.scope)) else { return };
        let binding = self.scopes.binding_mut(variable);
        binding.starts_as_hole |= resolution.may_be_uninitialized;
        if name_use.usage == Usage::Write {
            binding.assignments.push(name_use.position);
        }
        if binding.kind == BindingKind::Arguments && variable.scope == frame {
            let needed = match name_use.usage {
                Usage::Inspect if resolution.objects.is_empty() => Arguments::List,
                Usage::Apply if resolution.objects.is_empty() => Arguments::ListUntilNeeded,
                _ => Arguments::Object,
            };
            let arguments = &mut self.analysis.records[name_use.function].arguments;
            *arguments = needed.max(*arguments);
        }
    }

    /// Gives a variable a slot in its scope's environment.
    fn capture(&mut self, variable: Variable) {
        let scope = &mut self.scopes[variable.scope];
        let binding = &mut scope.bindings[variable.index];
        if binding.slot.is_some() {
            return;
        }
        binding.slot = Some(scope.environment_size);
        if let Some(size) = scope.environment_size.checked_add(1) {
            scope.environment_size = size;
        } else {
            let span = Span::empty(scope.created_at.0);
            self.fail(
                ErrorKind::Limit,
                format!("a scope may have at most {} captured variables", u16::MAX),
                span,
            );
        }
    }

    fn expose_to_evals(&mut self) {
        // The caller's scopes were exposed when the caller was analysed.
        let first_own = self.analysis.records[top_level()].scope;
        self.analysis.records[top_level()].uses_environment |= self.scopes[first_own].kind == ScopeKind::Eval;
        let mut exposed = FxHashSet::default();
        for innermost in std::mem::take(&mut self.evals) {
            let chain = self.scopes.chain(innermost).map(|(id, _)| id);
            let scopes: Vec<_> = chain.take_while(|&id| id >= first_own && exposed.insert(id)).collect();
            for scope in scopes {
                for index in 0..self.scopes[scope].bindings.len() {
                    self.capture(Variable { scope, index });
                    let binding = self.scopes.binding_mut(Variable { scope, index });
                    binding.starts_as_hole = binding.initialized_at > Position(0);
                }
            }
        }
    }

    fn settle_arguments(&mut self, id: RecordId) {
        let record = &mut self.analysis.records[id];
        let scope = &mut self.scopes[record.scope];
        let Some(arguments) = scope.bindings.get(ARGUMENTS).filter(|it| it.kind == BindingKind::Arguments)
        else {
            return;
        };
        // In sloppy code an assignment to a parameter shows through the object, but would not through the
        // list. An eval may make one, and has captured `arguments`.
        let aliases = !scope.mode.is_strict() && record.parameter_count > 0;
        let is_assigned_parameter =
            |it: &Binding| matches!(it.kind, BindingKind::Parameter(_)) && !it.assignments.is_empty();
        if arguments.slot.is_some() || aliases && scope.bindings.values().any(is_assigned_parameter) {
            record.arguments = Arguments::Object;
        }
        if !aliases || record.arguments < Arguments::ListUntilNeeded {
            return;
        }
        (record.maps_arguments, record.uses_environment) = (true, true);
        scope.environment_size = record.parameter_count;
        let mut others = Vec::new();
        for (index, binding) in scope.bindings.values_mut().enumerate() {
            if let BindingKind::Parameter(parameter) = binding.kind {
                binding.slot = Some(parameter);
            } else if binding.slot.take().is_some() {
                others.push(Variable { scope: record.scope, index });
            }
        }
        others.into_iter().for_each(|variable| self.capture(variable));
    }
}
