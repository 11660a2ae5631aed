//! Matches uses with declarations, and so decides where each variable lives.

use oxc_span::Span;
use patas_bytecode::{Position, RecordId};
use rustc_hash::FxHashSet;

use super::{Analyzer, Usage, Use, top_level};
use crate::record::Arguments;
use crate::scope::{
    ARGUMENTS, Binding, BindingKind, CLASS, FIELDS, HOME, NEW_TARGET, ScopeKind, THIS, Variable,
};
use crate::{ErrorKind, FunctionFlags};

impl Analyzer<'_> {
    pub(super) fn resolve_uses(&mut self) {
        for name_use in std::mem::take(&mut self.uses) {
            self.declare_implicitly(&name_use);
            self.resolve(&name_use);
        }
        self.expose_to_evals();
        self.expose_members();
        for scope in std::mem::take(&mut self.unsaved) {
            for index in 0..self.scopes[scope].bindings.len() {
                if self.scopes[scope].bindings[index].kind != BindingKind::Arguments {
                    self.capture(Variable { scope, index });
                }
            }
        }
        self.analysis.records.keys().for_each(|record| self.settle_arguments(record));
    }

    /// A use of one private member may need others, such as a brand or a setter. So all are captured.
    fn expose_members(&mut self) {
        for scope in std::mem::take(&mut self.classes) {
            for index in 0..self.scopes[scope].bindings.len() {
                let (name, binding) = self.scopes[scope].bindings.get_index(index).expect("it is in range");
                if binding.kind != BindingKind::Const && ![CLASS, HOME, FIELDS].contains(&&**name) {
                    self.capture(Variable { scope, index });
                }
            }
        }
    }

    /// A function has a `this`, a `new.target` or an `arguments` only if something mentions it.
    fn declare_implicitly(&mut self, name_use: &Use) {
        let kind = match &*name_use.name {
            THIS => BindingKind::This,
            NEW_TARGET => BindingKind::NewTarget,
            ARGUMENTS => BindingKind::Arguments,
            _ => return,
        };
        let Some(function) = self.scopes.this_scope(name_use.scope) else { return };
        let flags = self.scopes[function].flags;
        if kind == BindingKind::Arguments && flags.contains(FunctionFlags::INITIALIZER) {
            let message = "arguments is not allowed in a field or a static block".to_owned();
            return self.fail(ErrorKind::Syntax, message, Span::empty(name_use.position.0));
        }
        if !self.scopes.owns(function) {
            return;
        }
        let bindings = &mut self.scopes[function].bindings;
        if !bindings.contains_key(&*name_use.name) {
            bindings.insert((*name_use.name).into(), Binding::new(kind));
        }
        let binding = &mut bindings[&*name_use.name];
        if binding.kind == BindingKind::Var {
            binding.kind = kind;
        }
        if kind == BindingKind::This && flags.contains(FunctionFlags::DERIVED) {
            binding.initialized_at = Position(u32::MAX);
        }
    }

    fn resolve(&mut self, name_use: &Use) {
        let resolution = self.scopes.resolve(name_use.scope, &name_use.name, name_use.position);
        if resolution.variable.is_none() && name_use.name.starts_with('#') {
            let message = format!("no class around here declares {}", name_use.name);
            self.fail(ErrorKind::Syntax, message, Span::empty(name_use.position.0));
        }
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
            let later = binding.assignments.partition_point(|&earlier| earlier <= name_use.position);
            binding.assignments.insert(later, name_use.position);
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
        let aliases = !scope.mode.is_strict()
            && !record.flags.contains(FunctionFlags::BOUND_PARAMETERS)
            && record.parameter_count > 0;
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
