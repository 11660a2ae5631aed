//! The walk over the tree: which syntax opens a scope, declares a name or uses one.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use patas_bytecode::Position;

use super::declare::Binds;
use super::{Analyzer, Usage};
use crate::pattern::Pattern;
use crate::scope::{self, ARGUMENTS, BindingKind, HOME, NEW_TARGET, SCOPE_OBJECT, ScopeKind, THIS};
use crate::{ErrorKind, FunctionFlags, syntax};

fn declares_lexically(statement: &Statement) -> bool {
    matches!(statement, Statement::VariableDeclaration(declaration) if !declaration.kind.is_var())
        || matches!(statement, Statement::ClassDeclaration(_))
        || syntax::declared_function(statement).is_some()
}

/// What a declaration does with names that have their values from `end` on.
fn binds(kind: VariableDeclarationKind, end: u32) -> Binds {
    match kind {
        VariableDeclarationKind::Var => Binds::Var,
        VariableDeclarationKind::Let => Binds::Lexical(BindingKind::Let, Position(end)),
        _ => Binds::Lexical(BindingKind::Const, Position(end)),
    }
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

    /// Only a module's top level can await without having said so.
    fn note_await(&mut self) {
        self.current_record().flags |= FunctionFlags::ASYNC;
        self.function.suspensions += 1;
    }

    /// Walks a `for`-`in` or a `for`-`of`.
    fn for_each(
        &mut self,
        span: Span,
        left: &ForStatementLeft<'a>,
        right: &Expression<'a>,
        body: &Statement<'a>,
    ) {
        let declares = matches!(left, ForStatementLeft::VariableDeclaration(it) if !it.kind.is_var());
        self.in_block_if(declares, span, |this| {
            match left {
                ForStatementLeft::VariableDeclaration(declaration) => {
                    this.declaration(declaration, Some(right.span().end))
                }
                _ => this.pattern(&Pattern::of_loop(left), Binds::Assignment),
            }
            this.visit_expression(right);
            this.visit_statement(body);
        });
    }

    /// In a loop's head, the variables get their values only after the subject, which ends at `subject_end`.
    fn declaration(&mut self, declaration: &VariableDeclaration<'a>, subject_end: Option<u32>) {
        if declaration.kind == VariableDeclarationKind::AwaitUsing {
            self.note_await();
        }
        for declarator in &declaration.declarations {
            let pattern = Pattern::of_binding(&declarator.id);
            match pattern.name() {
                Some(name)
                    if declaration.kind.is_var() && declarator.init.is_none() && subject_end.is_none() =>
                {
                    self.declare_var(name, pattern.span, BindingKind::Var)
                }
                _ => self
                    .pattern(&pattern, binds(declaration.kind, subject_end.unwrap_or(declarator.span.end))),
            }
            self.optional_value(declarator.init.as_ref(), pattern.name().unwrap_or(""));
        }
    }

    /// Walks an expression, which takes `name` if it is a function or a class without one.
    pub(super) fn named_expression(&mut self, expression: &Expression<'a>, name: &str) {
        match expression.without_parentheses() {
            Expression::FunctionExpression(function) => _ = self.function(function, name),
            Expression::ClassExpression(class) => self.class(class, name),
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
    fn visit_declaration(&mut self, declaration: &Declaration<'a>) {
        match declaration {
            Declaration::VariableDeclaration(declaration) => self.declaration(declaration, None),
            Declaration::FunctionDeclaration(function) => {
                let (name, record) = (syntax::declared_name(function), self.function(function, ""));
                self.declare_function(name.name.as_str(), name.span, record);
            }
            Declaration::ClassDeclaration(class) => {
                let name =
                    class.id.as_ref().expect("a class declaration that is no default export has a name");
                self.declare_lexical(&name.name, BindingKind::Let, Position(class.span.end));
                self.class(class, "");
            }
            _ => self.refuse("this kind of declaration", declaration.span()),
        }
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        self.declaration(declaration, None);
    }

    fn visit_module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        self.module_declaration(declaration);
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
        let declares =
            matches!(&statement.init, Some(ForStatementInit::VariableDeclaration(it)) if !it.kind.is_var());
        self.in_block_if(declares, statement.span, |this| walk::walk_for_statement(this, statement));
    }

    fn visit_for_in_statement(&mut self, statement: &ForInStatement<'a>) {
        self.for_each(statement.span, &statement.left, &statement.right, &statement.body);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        if statement.r#await {
            self.note_await();
        }
        self.for_each(statement.span, &statement.left, &statement.right, &statement.body);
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
                let pattern = Pattern::of_binding(&parameter.pattern);
                match pattern.name() {
                    Some(name) => _ = this.declare_here(name, BindingKind::CatchParameter),
                    None => {
                        this.pattern(&pattern, Binds::Lexical(BindingKind::Let, Position(parameter.span.end)))
                    }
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
            Expression::FunctionExpression(_)
            | Expression::ArrowFunctionExpression(_)
            | Expression::ClassExpression(_) => self.named_expression(expression, ""),
            Expression::RegExpLiteral(literal) => {
                let pattern: Vec<u16> = literal.regex.pattern.text.encode_utf16().collect();
                let flags = literal.regex.flags.to_string().parse();
                if let Err(error) = flags.and_then(|flags| patas_regex::Regex::check(&pattern, flags)) {
                    self.fail(
                        ErrorKind::Syntax,
                        format!("in this regular expression: {error}"),
                        literal.span,
                    );
                }
            }
            Expression::NewTarget(it) => {
                self.require_within(FunctionFlags::empty(), "new.target", it.span);
                self.note_use(NEW_TARGET, Usage::Read, it.span);
            }
            Expression::Super(it) => {
                self.require_within(FunctionFlags::METHOD, "super", it.span);
                self.note_use(THIS, Usage::Read, it.span);
                self.note_use(self.scopes.home_name(self.scope), Usage::Read, it.span);
            }
            Expression::AwaitExpression(it) => {
                self.note_await();
                self.visit_expression(&it.argument);
            }
            Expression::YieldExpression(it) => {
                self.function.suspensions += 1;
                self.optional_value(it.argument.as_ref(), "");
            }
            Expression::TaggedTemplateExpression(tagged) => {
                self.reference(&tagged.tag);
                self.visit_template_literal(&tagged.quasi);
            }
            Expression::PrivateInExpression(it) => {
                self.note_use(scope::private_name(&it.left.name), Usage::Read, it.left.span);
                self.visit_expression(&it.right);
            }
            Expression::ImportExpression(it) if it.phase.is_some() => self.refuse("an import phase", it.span),
            _ if expression.is_typescript_syntax() => self.refuse("a type", expression.span()),
            Expression::UnaryExpression(unary) if unary.operator.is_delete() => {
                self.reference(&unary.argument)
            }
            _ => walk::walk_expression(self, expression),
        }
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if call.callee.is_super() {
            self.note_super_call(call.span);
        } else {
            self.reference(&call.callee);
        }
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
        self.pattern(&Pattern::of_target(&assignment.left), Binds::Assignment);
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
            && assignment.right.without_parentheses().is_function()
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
            (_, None) => self.refuse("a type", target.span()),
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
                self.method(function, &format!("{prefix}{name}"), FunctionFlags::empty(), property.span);
            }
            _ => self.named_expression(&property.value, name),
        }
    }

    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        let mut properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
        let has_methods = properties.any(|property| property.method || property.kind != PropertyKind::Init);
        self.in_block_if(has_methods, object.span, |this| {
            if has_methods {
                this.declare_here(HOME, BindingKind::Hidden);
            }
            walk::walk_object_expression(this, object);
        });
    }

    fn visit_private_field_expression(&mut self, member: &PrivateFieldExpression<'a>) {
        self.visit_expression(&member.object);
        self.note_use(scope::private_name(&member.field.name), Usage::Read, member.field.span);
    }
}
