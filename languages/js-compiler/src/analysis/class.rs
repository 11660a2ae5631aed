//! Classes. One scope holds a class's own name and all that its methods share: its private members, its computed
//! keys and its prototype. Its fields are one more function, and so are its static parts.

use oxc_ast::ast::{Class, ClassElement, MethodDefinition, MethodDefinitionKind, PropertyKey, StaticBlock};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use patas_bytecode::Position;

use super::function::Header;
use super::{Analyzer, Usage};
use crate::record::Syntax;
use crate::scope::{self, BindingKind, CLASS, FIELDS, HOME, ScopeKind, THIS};
use crate::{FunctionFlags, Mode, syntax};

/// The name that a function takes from a key, if that is known before the class is made.
fn name_of(key: &PropertyKey) -> String {
    match key {
        PropertyKey::PrivateIdentifier(private) => scope::private_name(&private.name),
        _ => syntax::property_name(key).unwrap_or("").to_owned(),
    }
}

fn member_flags(is_static: bool) -> FunctionFlags {
    if is_static { FunctionFlags::METHOD | FunctionFlags::STATIC } else { FunctionFlags::METHOD }
}

impl<'a> Analyzer<'a> {
    /// Walks a class, which takes `name` unless it has its own.
    pub(super) fn class(&mut self, class: &Class<'a>, name: &str) {
        if !class.decorators.is_empty() {
            self.refuse("a decorator", class.span);
        }
        let own_name = class.id.as_ref().map(|id| id.name.as_str());
        self.in_scope(ScopeKind::Block, class.span, |this| {
            this.current_scope().mode = Mode::Strict;
            this.classes.push(this.scope);
            if let Some(own_name) = own_name {
                this.declare_lexical(own_name, BindingKind::Const, Position(class.span.end));
            }
            this.declare_members(class);
            class.heritage_expression().into_iter().for_each(|parent| this.visit_expression(parent));
            this.constructor(class, own_name.unwrap_or(name));
            for element in &class.body.body {
                element.property_key().into_iter().for_each(|key| this.visit_property_key(key));
                match element {
                    _ if element.has_decorator() => this.refuse("a decorator", element.span()),
                    ClassElement::MethodDefinition(method) => {
                        this.class_method(method, own_name.unwrap_or(name))
                    }
                    ClassElement::PropertyDefinition(_) | ClassElement::StaticBlock(_) => {}
                    _ => this.refuse("this kind of member", element.span()),
                }
            }
            [false, true].into_iter().for_each(|is_static| this.fields(class, is_static));
        });
    }

    fn declare_members(&mut self, class: &Class<'a>) {
        for name in [CLASS, HOME, FIELDS] {
            self.declare_here(name, BindingKind::Hidden);
        }
        for element in &class.body.body {
            if let ClassElement::PropertyDefinition(field) = element
                && syntax::has_kept_key(field)
            {
                self.declare_here(&scope::key_name(Position(field.span.start)), BindingKind::Hidden);
            }
            let Some(key @ PropertyKey::PrivateIdentifier(_)) = element.property_key() else { continue };
            let (name, is_static) = (name_of(key), element.r#static());
            let kind = match element.method_definition_kind() {
                None => BindingKind::PrivateField,
                Some(MethodDefinitionKind::Method) => BindingKind::PrivateMethod { is_static },
                Some(_) => {
                    self.declare_here(&scope::setter_name(&name), BindingKind::Hidden);
                    BindingKind::PrivateAccessor { is_static }
                }
            };
            self.declare_here(&name, kind);
            if kind != BindingKind::PrivateField {
                self.declare_here(scope::brand_name(is_static), BindingKind::Hidden);
            }
        }
    }

    fn constructor(&mut self, class: &Class<'a>, name: &str) {
        let fields = syntax::initialized_parts(&class.body, false).count();
        let mut flags = (FunctionFlags::CONSTRUCTOR | FunctionFlags::CLASS).with_this_property_count(fields);
        flags.set(FunctionFlags::DERIVED, class.heritage.is_some());
        flags.set(FunctionFlags::HAS_FIELDS, fields > 0);
        if let Some(function) = syntax::constructor_of(class) {
            self.method(function, name, flags, class.span);
            return;
        }
        let code = Span::empty(class.span.start);
        self.in_function(
            Header { code, ..Header::new(Syntax::DefaultConstructor, name, flags, class.span) },
            |this| {
                if class.heritage.is_some() {
                    this.current_record().has_rest = true;
                    this.note_super_call(code);
                }
            },
        );
    }

    fn class_method(&mut self, method: &MethodDefinition<'a>, class_name: &str) {
        let prefix = match method.kind {
            MethodDefinitionKind::Constructor => return,
            MethodDefinitionKind::Method => "",
            MethodDefinitionKind::Get => "get ",
            MethodDefinitionKind::Set => "set ",
        };
        let name = name_of(&method.key);
        let source = Span::new(self.start_without_static(method), method.span.end);
        let record =
            self.method(&method.value, &format!("{prefix}{name}"), member_flags(method.r#static), source);
        if !class_name.is_empty() && !name.is_empty() {
            self.analysis.records[record].label = Some(format!("{prefix}{class_name}.{name}").into());
        }
    }

    /// Where the text that `toString` gives starts.
    fn start_without_static(&self, method: &MethodDefinition) -> u32 {
        if !method.r#static {
            return method.span.start;
        }
        let mut start = method.span.start + "static".len() as u32;
        loop {
            let rest = &self.program.source_text[start as usize..];
            start += (rest.len() - rest.trim_start().len()) as u32;
            match self.program.comments.binary_search_by_key(&start, |comment| comment.span.start) {
                Ok(index) => start = self.program.comments[index].span.end,
                Err(_) => return start,
            }
        }
    }

    fn fields(&mut self, class: &Class<'a>, is_static: bool) {
        let mut parts = syntax::initialized_parts(&class.body, is_static).peekable();
        if parts.peek().is_none() {
            return;
        }
        let syntax = Syntax::Fields { around: self.current_record().flags };
        let (flags, span) = (member_flags(is_static) | FunctionFlags::INITIALIZER, class.body.span);
        let name = if is_static { "<static members>" } else { "<fields>" };
        let anchor = syntax::fields_anchor(&class.body, is_static);
        self.in_function(Header { anchor, ..Header::new(syntax, name, flags, span) }, |this| {
            this.note_use(THIS, Usage::Read, span);
            // For the private names and the computed keys.
            this.current_record().uses_environment = true;
            for part in parts {
                match part {
                    ClassElement::PropertyDefinition(field) => {
                        this.optional_value(field.value.as_ref(), &name_of(&field.key))
                    }
                    ClassElement::StaticBlock(block) => this.static_block(block, flags),
                    _ => {}
                }
            }
        });
    }

    fn static_block(&mut self, block: &StaticBlock<'a>, flags: FunctionFlags) {
        let between_braces =
            block.body.first().map(|first| Span::new(first.span().start, block.span.end - 1));
        let header = Header {
            between_braces,
            ..Header::new(Syntax::StaticBlock, "<static block>", flags, block.span)
        };
        self.in_function(header, |this| this.visit_statements(&block.body));
    }
}
