//! Imports and exports, which become the module's [interface](ModuleInterface).

use oxc_ast::ast::{
    Declaration, ExportDefaultDeclarationKind, ImportDeclaration, ImportDeclarationSpecifier,
    ModuleDeclaration, StringLiteral, WithClause, WithClauseKeyword,
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use patas_bytecode::{Position, RecordId};
use rustc_hash::FxHashMap;

use super::Analyzer;
use crate::interface::{Export, Import, ModuleInterface, Request, RequestId, Variable};
use crate::scope::{BindingKind, DEFAULT_EXPORT, ScopeKind};

const DEFAULT: &str = "default";

/// What the walk has found at a module's top level.
#[derive(Default)]
pub struct Declarations {
    interface: ModuleInterface,
    functions: FxHashMap<Box<str>, RecordId>,
}

impl Declarations {
    pub fn note_function(&mut self, name: &str, record: RecordId) {
        self.functions.insert(name.into(), record);
    }
}

fn import(request: RequestId, name: Option<&str>, span: Span) -> Import {
    Import { request, name: name.map(Box::from), span: Position(span.start)..Position(span.end) }
}

impl<'a> Analyzer<'a> {
    pub(super) fn module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        match declaration {
            ModuleDeclaration::ImportDeclaration(import) => self.import_declaration(import),
            ModuleDeclaration::ExportDeclaration(export) => self.export_declaration(&export.declaration),
            ModuleDeclaration::ExportDefaultDeclaration(export) => self.export_default(&export.declaration),
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                for it in &export.specifiers {
                    self.export(&it.exported.name(), Export::Local(it.local.name().as_str().into()));
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let request = self.request(&export.source, export.with_clause.as_deref());
                for it in &export.specifiers {
                    self.export(
                        &it.exported.name(),
                        Export::Indirect(import(request, Some(&it.local.name()), it.span)),
                    );
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let request = self.request(&export.source, export.with_clause.as_deref());
                match &export.exported {
                    Some(name) => {
                        self.export(&name.name(), Export::Indirect(import(request, None, export.span)))
                    }
                    None => self.module.interface.star_exports.push(request),
                }
            }
            _ => self.refuse("this kind of export", declaration.span()),
        }
    }

    fn request(&mut self, specifier: &StringLiteral, clause: Option<&WithClause>) -> RequestId {
        if let Some(clause) = clause.filter(|clause| clause.keyword == WithClauseKeyword::Assert) {
            self.refuse("`assert` in place of `with`", clause.span);
        }
        let entries = clause.into_iter().flat_map(|clause| &clause.with_entries);
        self.module.interface.requests.push(Request {
            specifier: specifier.value.as_str().into(),
            attributes: entries
                .map(|it| (it.key.as_arena_str().as_str().into(), it.value.value.as_str().into()))
                .collect(),
            span: Position(specifier.span.start)..Position(specifier.span.end),
        })
    }

    fn import_declaration(&mut self, declaration: &ImportDeclaration<'a>) {
        if declaration.phase.is_some() {
            self.refuse("an import phase", declaration.span);
        }
        let request = self.request(&declaration.source, declaration.with_clause.as_deref());
        for specifier in declaration.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().as_str()),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some(DEFAULT),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let local = specifier.local().name.as_str().into();
            self.module.interface.imports.push((local, import(request, name, specifier.span())));
        }
    }

    fn export(&mut self, name: &str, export: Export) {
        self.module.interface.exports.push((name.into(), export));
    }

    fn export_declaration(&mut self, declaration: &Declaration<'a>) {
        self.visit_declaration(declaration);
        let names = match declaration {
            Declaration::VariableDeclaration(variables) => {
                variables.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()).collect()
            }
            _ => Vec::from_iter(declaration.id()),
        };
        names.into_iter().for_each(|id| self.export(&id.name, Export::Local(id.name.as_str().into())));
    }

    fn export_default(&mut self, declaration: &ExportDefaultDeclarationKind<'a>) {
        let (span, end) = (declaration.span(), Position(declaration.span().end));
        let local = match declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                let local = function.id.as_ref().map_or(DEFAULT_EXPORT, |id| id.name.as_str());
                let record = self.function(function, DEFAULT);
                self.declare_function(local, span, record);
                local
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                let local = class.id.as_ref().map_or(DEFAULT_EXPORT, |id| id.name.as_str());
                self.class(class, DEFAULT);
                self.declare_lexical(local, BindingKind::Let, end);
                local
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(_) => {
                return self.refuse("an interface", span);
            }
            value => {
                self.named_expression(value.to_expression(), DEFAULT);
                self.declare_lexical(DEFAULT_EXPORT, BindingKind::Const, end);
                DEFAULT_EXPORT
            }
        };
        self.export(DEFAULT, Export::Local(local.into()));
    }

    pub(super) fn finish_module(&mut self) {
        let Declarations { mut interface, functions } = std::mem::take(&mut self.module);
        for (name, kind) in &self.analysis.exported {
            let variable = match kind {
                BindingKind::Let => Variable::Let,
                BindingKind::Const => Variable::Const,
                BindingKind::Function => {
                    Variable::Function(self.analysis.records[functions[name]].declaration(functions[name]))
                }
                _ => Variable::Var,
            };
            interface.variables.push((name.clone(), variable));
        }
        let imports: FxHashMap<_, _> =
            interface.imports.iter().map(|(local, import)| (local, import)).collect();
        for (_, export) in &mut interface.exports {
            if let Export::Local(local) = export
                && let Some(&import) = imports.get(&*local)
            {
                *export = Export::Indirect(import.clone());
            }
        }
        let is_declared = |name: &&str| {
            self.analysis.exported.contains_key(*name) || imports.contains_key(&Box::from(*name))
        };
        let hides_constants = ["undefined", "NaN", "Infinity"].iter().any(is_declared);
        self.current_scope().kind = ScopeKind::Module { hides_constants };
        self.analysis.interface = Some(interface.into());
    }
}
