//! The walk over the tree: which syntax opens a scope, declares a name or uses one.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use patas_bytecode::{Position, RecordId};

use super::declare::Header;
use super::{Analyzer, Goal, Usage, supported, top_level};
use crate::scope::{ARGUMENTS, BindingKind, SCOPE_OBJECT, ScopeKind, THIS};
use crate::{FunctionFlags, syntax};

fn declares_lexically(statement: &Statement) -> bool {
    matches!(statement, Statement::VariableDeclaration(declaration) if !declaration.kind.is_var())
        || syntax::declared_function(statement).is_some()
}

impl<'a> Analyzer<'a> {
    fn in_block_if(&mut self, declares: bool, span: Span, walk: impl FnOnce(&mut Self)) {
        if declares { self.in_scope(ScopeKind::Block, span, walk) } else { walk(self) }
    }

    /// Makes the variables of the current scope count as uninitialised up to `position`.
    fn postpone_initialization(&mut self, position: Position) {
        let bindings = self.current_scope().bindings.values_mut();
        bindings
            .filter(|binding| binding.kind != BindingKind::BlockFunction)
            .for_each(|binding| binding.initialized_at = position);
    }

    /// Walks a function that is not an arrow. `method` is the property that it is the method or accessor of.
    fn function(&mut self, function: &Function<'a>, name: &str, method: Option<Span>) -> RecordId {
        if function.r#async || function.generator {
            self.refuse(if function.r#async { "an async function" } else { "a generator" }, function.span);
        }
        let body = function.body.as_ref();
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::CONSTRUCTOR, method.is_none());
        flags.set(FunctionFlags::STRICT, function.has_use_strict_directive());
        let is_dynamic = self.goal == Goal::DynamicFunction && self.function.record == top_level();
        let header = Header {
            name: function.id.as_ref().map_or(name, |id| id.name.as_str()),
            flags,
            source: method.unwrap_or(function.span),
            parameters: &function.params,
            parameters_start: function.params.span.start,
            braces: body.map(|body| body.span),
            created_at: if function.is_expression() {
                Position(function.span.start)
            } else {
                self.scope_start
            },
            sees_own_name: function.is_expression() && function.id.is_some() && !is_dynamic,
        };
        self.in_function(header, |this| {
            body.into_iter().for_each(|body| this.visit_statements(&body.statements))
        })
    }

    fn arrow(&mut self, arrow: &ArrowFunctionExpression<'a>, name: &str) {
        if arrow.r#async {
            self.refuse("an async function", arrow.span);
        }
        let block = match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Some(body),
            _ => None,
        };
        let mut flags = FunctionFlags::ARROW;
        flags.set(FunctionFlags::STRICT, block.is_some_and(|body| body.has_use_strict_directive()));
        let header = Header {
            name,
            flags,
            source: arrow.span,
            parameters: &arrow.params,
            parameters_start: arrow.span.start,
            braces: block.map(|body| body.span),
            created_at: Position(arrow.span.start),
            sees_own_name: false,
        };
        self.in_function(header, |this| this.visit_arrow_function_body(&arrow.body));
    }

    /// Walks an expression, which takes `name` if it is a function without one.
    fn named_expression(&mut self, expression: &Expression<'a>, name: &str) {
        match expression.without_parentheses() {
            Expression::FunctionExpression(function) => _ = self.function(function, name, None),
            Expression::ArrowFunctionExpression(arrow) => self.arrow(arrow, name),
            other => self.visit_expression(other),
        }
    }

    /// Walks a callee or the operand of `delete`, where the base of a member is needed as a real object.
    fn reference(&mut self, expression: &Expression<'a>) {
        match expression.without_parentheses().as_member_expression() {
            Some(member) => self.visit_member_expression(member),
            None => self.visit_expression(expression),
        }
    }

    /// A function that is all of one branch of an `if` acts as if it were in a block (Annex B).
    fn branch(&mut self, statement: &Statement<'a>) {
        self.in_block_if(declares_lexically(statement), statement.span(), |this| {
            this.visit_statement(statement)
        });
    }
}

impl<'a> Visit<'a> for Analyzer<'a> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if let Some(what) = supported::refused_statement(statement) {
            self.refuse(what, statement.span());
        } else if let Statement::FunctionDeclaration(function) = statement {
            let record = self.function(function, "", None);
            self.declare_function(syntax::declared_name(function), record);
        } else {
            walk::walk_statement(self, statement);
        }
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        if let Some(what) = supported::refused_declaration(declaration.kind) {
            return self.refuse(what, declaration.span);
        }
        for declarator in &declaration.declarations {
            let Some(name) = declarator.id.get_binding_identifier() else {
                return self.refuse(supported::DESTRUCTURING, declarator.id.span());
            };
            if declaration.kind.is_var() {
                self.declare_var(name, BindingKind::Var);
            } else {
                let kind = if declaration.kind.is_const() { BindingKind::Const } else { BindingKind::Let };
                self.declare_lexical(&name.name, kind, Position(declarator.span.end));
            }
            if let Some(value) = &declarator.init {
                if declaration.kind.is_var() {
                    self.note_use(name.name.as_str(), Usage::Write, name.span);
                }
                self.named_expression(value, &name.name);
            }
        }
    }

    fn visit_block_statement(&mut self, block: &BlockStatement<'a>) {
        self.in_block_if(block.body.iter().any(declares_lexically), block.span, |this| {
            this.visit_statements(&block.body)
        });
    }

    fn visit_if_statement(&mut self, statement: &IfStatement<'a>) {
        self.visit_expression(&statement.test);
        self.branch(&statement.consequent);
        if let Some(alternate) = &statement.alternate {
            self.branch(alternate);
        }
    }

    fn visit_for_statement(&mut self, statement: &ForStatement<'a>) {
        let declares = statement.init.as_ref().is_some_and(ForStatementInit::is_lexical_declaration);
        self.in_block_if(declares, statement.span, |this| walk::walk_for_statement(this, statement));
    }

    fn visit_for_in_statement(&mut self, statement: &ForInStatement<'a>) {
        let declares = statement.left.is_lexical_declaration();
        self.in_block_if(declares, statement.span, |this| {
            this.visit_for_statement_left(&statement.left);
            if declares {
                this.postpone_initialization(Position(statement.right.span().end));
            } else if let ForStatementLeft::VariableDeclaration(declaration) = &statement.left {
                let names = declaration
                    .declarations
                    .iter()
                    .filter_map(|declarator| declarator.id.get_binding_identifier());
                names.for_each(|name| this.note_use(name.name.as_str(), Usage::Write, name.span));
            }
            this.visit_expression(&statement.right);
            this.visit_statement(&statement.body);
        });
    }

    fn visit_switch_statement(&mut self, statement: &SwitchStatement<'a>) {
        self.visit_expression(&statement.discriminant);
        let declares = statement.cases.iter().flat_map(|case| &case.consequent).any(declares_lexically);
        self.in_block_if(declares, statement.span, |this| {
            this.visit_switch_cases(&statement.cases);
            // A jump to a case can skip any declaration.
            if declares {
                this.postpone_initialization(Position(statement.span.end));
            }
        });
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause<'a>) {
        self.in_block_if(clause.param.is_some(), clause.span, |this| {
            if let Some(parameter) = &clause.param {
                match parameter.pattern.get_binding_identifier() {
                    Some(name) => _ = this.declare_here(&name.name, BindingKind::CatchParameter),
                    None => this.refuse(supported::DESTRUCTURING, parameter.span),
                }
            }
            this.visit_block_statement(&clause.body);
        });
    }

    fn visit_with_statement(&mut self, statement: &WithStatement<'a>) {
        self.visit_expression(&statement.object);
        self.in_scope(ScopeKind::With, statement.span, |this| {
            this.declare_here(SCOPE_OBJECT, BindingKind::ScopeObject);
            this.visit_statement(&statement.body);
        });
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        if let Some(what) = supported::refused_expression(expression) {
            return self.refuse(what, expression.span());
        }
        if let Some(arguments) = expression.as_member_expression().and_then(syntax::inspected_arguments) {
            self.note_use(ARGUMENTS, Usage::Inspect, arguments.span);
            if let Expression::ComputedMemberExpression(member) = expression {
                self.visit_expression(&member.expression);
            }
            return;
        }
        match expression {
            Expression::Identifier(name) => self.note_use(name.name.as_str(), Usage::Read, name.span),
            Expression::ThisExpression(this) => self.note_use(THIS, Usage::Read, this.span),
            Expression::FunctionExpression(_) | Expression::ArrowFunctionExpression(_) => {
                self.named_expression(expression, "")
            }
            Expression::UnaryExpression(unary) if unary.operator.is_delete() => {
                self.reference(&unary.argument)
            }
            _ => walk::walk_expression(self, expression),
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.reference(&call.callee);
        if syntax::is_direct_eval(call) {
            self.note_direct_eval(call.span);
        }
        if let Some(arguments) = syntax::applied_arguments(call) {
            self.visit_argument(&call.arguments[0]);
            self.note_use(ARGUMENTS, Usage::Apply, arguments.span);
        } else {
            self.visit_arguments(&call.arguments);
        }
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        self.visit_assignment_target(&assignment.left);
        let gives_name = assignment.operator.is_assign() || assignment.operator.is_logical();
        let name = match &assignment.left {
            // A name in parentheses starts after the assignment does, and names nothing.
            AssignmentTarget::AssignmentTargetIdentifier(name)
                if gives_name && name.span.start == assignment.span.start =>
            {
                name.name.as_str()
            }
            AssignmentTarget::StaticMemberExpression(member)
                if matches!(member.object, Expression::ThisExpression(_)) =>
            {
                self.function.this_properties.insert(member.property.name.as_str());
                ""
            }
            _ => "",
        };
        let record = self.analysis.records.next_key();
        self.named_expression(&assignment.right, name);
        if let AssignmentTarget::StaticMemberExpression(member) = &assignment.left
            && assignment.right.is_anonymous_function_definition()
            && let Some(record) = self.analysis.records.get_mut(record)
        {
            record.label = Some(syntax::method_label(member).into());
        }
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        match (target, target.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), _) => {
                self.note_use(name.name.as_str(), Usage::Write, name.span)
            }
            (_, Some(member)) => self.visit_member_expression(member),
            (_, None) => self.refuse(supported::OTHER, target.span()),
        }
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        self.visit_property_key(&property.key);
        let name =
            syntax::property_name(&property.key).filter(|_| !syntax::sets_prototype(property)).unwrap_or("");
        let prefix = match property.kind {
            PropertyKind::Init => property.method.then_some(""),
            PropertyKind::Get => Some("get "),
            PropertyKind::Set => Some("set "),
        };
        match (prefix, &property.value) {
            (Some(prefix), Expression::FunctionExpression(function)) => {
                self.function(function, &format!("{prefix}{name}"), Some(property.span));
            }
            _ => self.named_expression(&property.value, name),
        }
    }

    fn visit_assignment_target_pattern(&mut self, pattern: &AssignmentTargetPattern<'a>) {
        self.refuse(supported::DESTRUCTURING, pattern.span());
    }

    fn visit_spread_element(&mut self, spread: &SpreadElement<'a>) {
        self.refuse("spreading", spread.span);
    }

    fn visit_private_identifier(&mut self, name: &PrivateIdentifier<'a>) {
        self.refuse("a private name", name.span);
    }
}
