//! The frame around a function's statements: what comes before them, and what becomes of their result.

use oxc_ast::ast::{
    ArrowFunctionBody, Class, ClassElement, Expression, FormalParameters, Program, Statement,
};
use oxc_ast_visit::Visit;
use patas_bytecode::{Instruction, Operand, Register};
use patas_layout::Kinds;

use super::destructure::Binds;
use super::{Destination, Emitter};
use crate::pattern::{Element, Pattern};
use crate::record::{Arguments, Syntax};
use crate::scope::{BindingKind, ScopeKind, Variable};
use crate::{FunctionFlags as Flags, Misuse, Site, immediates, syntax};

/// The outermost class of an excerpt.
fn class_of<'a>(excerpt: &'a Program<'a>) -> &'a Class<'a> {
    struct Search<'a>(Option<&'a Class<'a>>);

    impl<'a> Visit<'a> for Search<'a> {
        fn visit_class(&mut self, class: &Class<'a>) {
            self.0 = Some(self.alloc(class));
        }
    }

    let mut search = Search(None);
    search.visit_program(excerpt);
    search.0.expect("the excerpt has a class")
}

impl<'a> Emitter<'a> {
    /// Emits all of the function, and gives the registers of its `var`s.
    pub(super) fn whole_function(&mut self, excerpt: &'a Program<'a>) -> Vec<Register> {
        self.code.set_position(self.record.source.start);
        if self.is(Flags::CLASS) {
            let constructs = self.code.label();
            self.code.jump_if_kind(Register::EXTRA.into(), Kinds::OBJECT, constructs);
            self.throw_misuse(Misuse::ClassCall, Register::CALLEE.into());
            self.code.bind(constructs);
        }
        if self.record.flags.is_coroutine() || self.is(Flags::DERIVED) {
            self.epilogue = Some((self.code.label(), self.code.temporary()));
        }
        let rest = self.rest_parameter();
        let vars = self.prologue();
        if self.is(Flags::ASYNC) && !self.is(Flags::GENERATOR) {
            self.start_async();
            self.coroutine_body(|this| this.run(excerpt, rest));
        } else {
            self.run(excerpt, rest);
        }
        if let Some((epilogue, result)) = self.epilogue {
            self.code.bind(epilogue);
            self.code.set_position(patas_bytecode::Position(self.record.source.end.0.saturating_sub(1)));
            let value = match self.is(Flags::DERIVED) {
                true => self.result_of_derived(result),
                false => self.result_of_coroutine(result),
            };
            self.code.emit(Instruction::Return { value });
        }
        vars
    }

    /// It is made first, while the list of arguments is still in its register.
    fn rest_parameter(&mut self) -> Option<Operand> {
        (self.record.has_rest && self.record.syntax != Syntax::DefaultConstructor).then(|| {
            let (dst, site) =
                (self.code.temporary(), Site::RestParameter.with_data(self.record.parameter_count.into()));
            self.code.site(dst, site, &[self.arguments_register().into()])
        })
    }

    /// Sets up the function's own scope, and gives the registers of its `var`s.
    fn prologue(&mut self) -> Vec<Register> {
        if self.record.uses_environment {
            let dst = self.code.temporary();
            self.code.emit(Instruction::LoadEnvironment { dst });
            self.outer_environment = Some(dst);
        }
        let scope = self.record.scope;
        self.open_scope(scope);
        if self.record.maps_arguments {
            self.store_mapped_parameters();
        }
        let mut vars = Vec::new();
        for (index, binding) in self.scopes[scope].bindings.values().enumerate() {
            let variable = Variable { scope, index };
            match binding.kind {
                BindingKind::Parameter(_) if self.record.maps_arguments => continue,
                BindingKind::BoundParameter(_) => continue,
                BindingKind::Var => vars.extend(self.register_of(variable)),
                BindingKind::This if !self.mode().is_strict() => self.coerce_this(),
                BindingKind::NewTarget if self.record.flags.is_coroutine() => {
                    self.write(variable, self.undefined())
                }
                BindingKind::Arguments if self.record.arguments == Arguments::Object => {
                    self.make_arguments_object()
                }
                BindingKind::ScopeObject => self.make_variables_object(variable),
                _ => {}
            }
            if let Some(register) = self.incoming_register(binding) {
                self.write(variable, register.into());
            }
        }
        vars
    }

    fn coerce_this(&mut self) {
        let done = self.code.label();
        self.code.jump_if_kind(Register::RECEIVER.into(), Kinds::OBJECT, done);
        self.code.site(Register::RECEIVER, Site::CoerceThis, &[Register::RECEIVER.into()]);
        self.code.bind(done);
    }

    fn make_variables_object(&mut self, variable: Variable) {
        let dst = self.code.scratch();
        let object = self.code.site(dst, Site::NewVariables, &[]);
        self.write(variable, object);
    }

    fn run(&mut self, excerpt: &'a Program<'a>, rest: Option<Operand>) {
        if self.is(Flags::HAS_FIELDS) && !self.is(Flags::DERIVED) {
            self.initialize_instance(Register::RECEIVER.into());
        }
        match (self.record.syntax, excerpt.body.as_slice()) {
            (Syntax::TopLevel, _) => return self.top_level(excerpt),
            (Syntax::DefaultConstructor, _) => return self.default_constructor(),
            (Syntax::Fields { .. }, _) => self.fields(&class_of(excerpt).body),
            (Syntax::StaticBlock, _) => match &class_of(excerpt).body.body[0] {
                ClassElement::StaticBlock(block) => self.statement_list(&block.body),
                _ => unreachable!("the excerpt is a static block"),
            },
            (_, [Statement::ExpressionStatement(it)]) => return self.written_function(&it.expression, rest),
            _ => unreachable!("a function's excerpt is one expression"),
        }
        self.return_value(None);
    }

    fn top_level(&mut self, program: &'a Program<'a>) {
        if matches!(self.scopes[self.record.scope].kind, ScopeKind::Module { .. }) {
            self.disposing_of(&program.body, |this| this.statements(&program.body));
            return self.return_value(None);
        }
        let completion = self.code.temporary();
        self.completion = Some(completion);
        let value = match program.directives.last().map(|directive| &directive.expression) {
            Some(text) => self.code.string(syntax::utf16(&text.value, text.lone_surrogates)),
            None => self.undefined(),
        };
        self.code.copy(completion, value);
        self.declare_top_level(&program.body);
        self.statements(&program.body);
        self.code.emit(Instruction::Return { value: completion.into() });
    }

    fn written_function(&mut self, function: &'a Expression<'a>, rest: Option<Operand>) {
        let (parameters, block, value) = match function.without_parentheses() {
            Expression::FunctionExpression(function) => (&function.params, function.body.as_deref(), None),
            Expression::ArrowFunctionExpression(arrow) => match &arrow.body {
                ArrowFunctionBody::FunctionBody(block) => (&arrow.params, Some(&**block), None),
                value => (&arrow.params, None, value.as_expression()),
            },
            _ => unreachable!("a function's excerpt is a function"),
        };
        if self.is(Flags::BOUND_PARAMETERS) {
            self.bind_parameters(parameters, rest);
        }
        let body = |this: &mut Self| {
            this.in_scope_at(syntax::body_anchor(parameters), |this| {
                if this.is(Flags::BOUND_PARAMETERS) {
                    this.start_body_variables();
                }
                if let Some(block) = block {
                    this.statement_list(&block.statements);
                    this.at(block.span.end - 1);
                }
                this.return_value(value);
            });
        };
        if !self.is(Flags::GENERATOR) {
            return body(self);
        }
        self.start_generator();
        self.coroutine_body(body);
    }

    fn bind_parameters(&mut self, parameters: &'a FormalParameters<'a>, rest: Option<Operand>) {
        for (index, parameter) in (0..).zip(&parameters.items) {
            let (element, value) = (Element::of_parameter(parameter), Register::parameter(index));
            self.apply_default(&element, value);
            self.destructure(&element.target, Binds::Initialization, value.into());
        }
        if let Some((parameter, value)) = parameters.rest.as_ref().zip(rest) {
            self.destructure(&Pattern::of_binding(&parameter.rest.argument), Binds::Initialization, value);
        }
    }

    /// A `var` of the body starts with the value of the parameter that it hides.
    fn start_body_variables(&mut self) {
        let scope = self.scope();
        for (index, (name, binding)) in self.scopes[scope].bindings.iter().enumerate() {
            let (variable, mark) = (Variable { scope, index }, self.code.mark());
            let hidden = self.scopes.variable(self.record.scope, name);
            match (binding.kind, hidden.filter(|&it| self.scopes.binding(it).kind != BindingKind::OwnName)) {
                (BindingKind::ScopeObject, _) => self.make_variables_object(variable),
                (BindingKind::Var, Some(hidden)) => {
                    let value = self.read(hidden, Destination::Anywhere);
                    self.write(variable, value);
                }
                (BindingKind::Var, None) => self.write(variable, self.undefined()),
                _ => {}
            }
            self.code.release(mark);
        }
    }

    /// The object that it has returned, or else its `this`.
    fn result_of_derived(&mut self, result: Register) -> Operand {
        let other = self.code.label();
        self.code.jump_if_kind(result.into(), !Kinds::OBJECT, other);
        self.code.emit(Instruction::Return { value: result.into() });
        self.code.bind(other);
        self.require(result.into(), Kinds::immediate(immediates::UNDEFINED), Misuse::DerivedResult);
        self.this_at(self.record.code.end, Destination::Anywhere)
    }
}
