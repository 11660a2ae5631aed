//! Gives variables their first values: on entry to a script or a block, and at a declaration.

use oxc_ast::ast::{
    Class, Declaration, ExportDefaultDeclarationKind, Function, Statement, VariableDeclaration,
};
use patas_bytecode::Operand;
use rustc_hash::FxHashSet;

use super::destructure::Binds;
use super::{Destination, Emitter};
use crate::pattern::Pattern;
use crate::scope::{BindingKind, DEFAULT_EXPORT, SCOPE_OBJECT, ScopeKind, Variable};
use crate::{Site, syntax};

impl<'a> Emitter<'a> {
    /// Makes the functions that `statements` declare in the current scope.
    pub(super) fn hoist_functions(&mut self, statements: impl IntoIterator<Item = &'a Statement<'a>>) {
        for function in statements.into_iter().filter_map(syntax::declared_function) {
            self.initialize(&syntax::declared_name(function).name, |this, destination| {
                this.closure(function.params.span.start, destination)
            });
        }
    }

    /// Gives a variable of the current scope its first value.
    pub(super) fn initialize(&mut self, name: &str, value: impl FnOnce(&mut Self, Destination) -> Operand) {
        let mark = self.code.mark();
        if let Some(variable) = self.scopes.variable(self.scope(), name) {
            let value = value(self, self.destination_of(variable));
            self.write(variable, value);
        } else {
            let value = value(self, Destination::Anywhere);
            self.code.perform(Site::InitializeGlobalLexical.named(name), &[value]);
        }
        self.code.release(mark);
    }

    pub(super) fn declaration(&mut self, declaration: &'a Declaration<'a>) {
        match declaration {
            Declaration::VariableDeclaration(declaration) => self.variable_declaration(declaration),
            Declaration::FunctionDeclaration(function) => self.function_declaration(function),
            Declaration::ClassDeclaration(class) => self.class_declaration(class),
            _ => unreachable!("analysis refuses other declarations"),
        }
    }

    pub(super) fn export_default(&mut self, declaration: &'a ExportDefaultDeclarationKind<'a>) {
        match declaration {
            // Linking has made it.
            ExportDefaultDeclarationKind::FunctionDeclaration(_) => {}
            ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class_declaration(class),
            value => self.initialize(DEFAULT_EXPORT, |this, to| this.expression(value.to_expression(), to)),
        }
    }

    fn class_declaration(&mut self, class: &'a Class<'a>) {
        let name = class.id.as_ref().map_or(DEFAULT_EXPORT, |id| id.name.as_str());
        self.initialize(name, |this, destination| this.class(class, None, destination));
    }

    pub(super) fn variable_declaration(&mut self, declaration: &'a VariableDeclaration<'a>) {
        let binds = Binds::of(declaration);
        for declarator in &declaration.declarations {
            let (pattern, mark) = (Pattern::of_binding(&declarator.id), self.code.mark());
            self.at(pattern.span.start);
            match (pattern.name(), &declarator.init, binds) {
                (Some(name), None, Binds::Initialization) => {
                    self.initialize(name, |this, _| this.undefined())
                }
                (_, None, _) => {}
                (Some(name), Some(value), Binds::Assignment) => {
                    let name = self.name(name, pattern.span.start);
                    let value = self.expression(value, self.destination_of_name(&name));
                    self.store_name(&name, value);
                }
                (Some(name), Some(value), Binds::Initialization) => {
                    self.initialize(name, |this, destination| {
                        let value = this.expression(value, destination);
                        this.add_resource(declaration, value);
                        value
                    })
                }
                (None, Some(value), _) => {
                    let source = self.code.temporary();
                    self.expression_into(value, source);
                    self.destructure(&pattern, binds, source.into());
                }
            }
            self.code.release(mark);
        }
    }

    /// GlobalDeclarationInstantiation and EvalDeclarationInstantiation.
    pub(super) fn declare_top_level(&mut self, statements: &'a [Statement<'a>]) {
        let var_scope = self.scopes.var_scope(self.scope());
        match self.scopes[var_scope].kind {
            ScopeKind::Global => self.declare_globals(statements),
            ScopeKind::Eval => self.hoist_functions(statements),
            _ => {
                for name in self.analysis.exported.keys() {
                    if self.declared_var(name).is_some() {
                        continue;
                    }
                    let mark = self.code.mark();
                    let object = self.variables_object();
                    self.code.perform(Site::DeclareVariable.named(name), &[object]);
                    self.code.release(mark);
                }
                for function in statements.iter().filter_map(syntax::declared_function) {
                    let mark = self.code.mark();
                    let closure = self.closure(function.params.span.start, Destination::Anywhere);
                    self.store_var(&syntax::declared_name(function).name, closure);
                    self.code.release(mark);
                }
            }
        }
    }

    fn declare_globals(&mut self, statements: &'a [Statement<'a>]) {
        let exported = &self.analysis.exported;
        let configurable = u32::from(self.scopes[self.scope()].kind == ScopeKind::Eval);
        for (name, kind) in exported {
            let check = match kind {
                BindingKind::Let | BindingKind::Const => Site::CheckGlobalLexical,
                BindingKind::Function => Site::CheckGlobalFunction,
                BindingKind::Var => Site::CheckGlobalVar,
                _ => continue,
            };
            self.code.perform(check.named(name), &[]);
        }
        // Of several functions with one name, only the last is made.
        let mut seen = FxHashSet::default();
        let functions = statements.iter().rev().filter_map(syntax::declared_function);
        let functions: Vec<_> = functions
            .filter(|&function| seen.insert(syntax::declared_name(function).name.as_str()))
            .collect();
        for function in functions.into_iter().rev() {
            let dst = self.code.scratch();
            let closure = self.closure(function.params.span.start, Destination::Prefer(dst));
            let site = Site::DeclareGlobalFunction.named(&syntax::declared_name(function).name);
            self.code.perform(site.with_data(configurable), &[closure]);
        }
        for (name, kind) in exported {
            let site = match kind {
                BindingKind::Function => continue,
                BindingKind::Let => Site::DeclareGlobalLet.named(name),
                BindingKind::Const => Site::DeclareGlobalConst.named(name),
                _ => Site::DeclareGlobalVar.named(name).with_data(configurable),
            };
            self.code.perform(site, &[]);
        }
    }

    /// What a function's declaration does when it is reached, which is nothing but for Annex B.
    fn function_declaration(&mut self, function: &Function) {
        if self.analysis.records[self.record_at(function.params.span.start)].copies_to_var {
            let name = &syntax::declared_name(function).name;
            let variable = self.scopes.variable(self.scope(), name).expect("the block declares the function");
            let value = self.read(variable, Destination::Anywhere);
            self.store_var(name, value);
        }
    }

    /// The `var` of this name that the nearest function has in its own text.
    fn declared_var(&self, name: &str) -> Option<Variable> {
        let variable = self.scopes.variable(self.scopes.var_scope(self.scope()), name)?;
        (self.scopes.binding(variable).kind != BindingKind::OwnName).then_some(variable)
    }

    fn variables_object(&mut self) -> Operand {
        let variable = self.declared_var(SCOPE_OBJECT).expect("a function with a sloppy eval has the object");
        self.read(variable, Destination::Anywhere)
    }

    /// Assigns to a `var`, past any scopes in between.
    fn store_var(&mut self, name: &str, value: Operand) {
        if let Some(variable) = self.declared_var(name) {
            self.write(variable, value);
        } else if self.scopes[self.scopes.var_scope(self.scope())].kind == ScopeKind::Global {
            self.code.perform(Site::SetGlobalBlockFunction.named(name), &[value]);
        } else {
            let object = self.variables_object();
            self.code.perform(Site::SetBinding.named(name), &[object, value]);
        }
    }
}
