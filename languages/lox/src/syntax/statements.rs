//! The grammar of declarations and statements. Each method starts after its keyword.

use patas_layout::Value;

use super::parser::{Parsed, Parser};
use super::scanner::Token;
use super::scopes::OpenFunction;
use super::tree::{
    Class, Expression, ExpressionId, Function, FunctionId, FunctionKind, LocalId, Statement, StatementId,
    Variable,
};
use crate::NIL;

impl<'s> Parser<'s> {
    pub fn script(&mut self) -> Parsed<FunctionId> {
        let name = Token { text: "script", start: 0, ..self.next };
        self.in_function(FunctionKind::Script, name, name.text.to_owned(), |this| {
            Ok((Vec::new(), this.declarations_until(Self::is_at_end)))
        })
    }

    fn declarations_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Vec<StatementId> {
        let mut statements = Vec::new();
        while !is_done(self) {
            match self.declaration() {
                Ok(statement) => statements.push(statement),
                Err(_) => self.recover(),
            }
        }
        statements
    }

    fn declaration(&mut self) -> Parsed<StatementId> {
        let (variable, value) = match () {
            () if self.accept("var") => self.variable_declaration()?,
            () if self.accept("fun") => self.nested(Self::function_declaration)?,
            () if self.accept("class") => self.nested(Self::class_declaration)?,
            () => return self.statement(),
        };
        Ok(self.program.statements.push(Statement::Define(variable, value)))
    }

    fn variable_declaration(&mut self) -> Parsed<(Variable<'s>, ExpressionId)> {
        let name = self.expect_name("variable name")?;
        let variable = self.declare(name);
        if let Variable::Local(local) = variable {
            self.being_defined = Some(local);
        }
        let value = if self.accept("=") {
            self.expression()
        } else {
            Ok(self.add(Expression::Scalar(NIL), name.position()))
        };
        self.being_defined = None;
        let value = value?;
        self.expect(";", "after variable declaration")?;
        Ok((variable, value))
    }

    fn function_declaration(&mut self) -> Parsed<(Variable<'s>, ExpressionId)> {
        let name = self.expect_name("function name")?;
        let variable = self.declare(name);
        let function = self.function(FunctionKind::Function, name, name.text.to_owned())?;
        Ok((variable, self.add(Expression::Closure(function), name.position())))
    }

    fn class_declaration(&mut self) -> Parsed<(Variable<'s>, ExpressionId)> {
        let name = self.expect_name("class name")?;
        let variable = self.declare(name);
        let superclass = if self.accept("<") { Some(self.superclass(name)?) } else { None };
        self.expect("{", "before class body")?;
        let class = self.in_scope(|this, scope| {
            let superclass = superclass.map(|expression| (this.bind("super"), expression));
            this.open_classes.push(superclass.is_some());
            let methods = this.methods(name.text);
            this.open_classes.pop();
            Ok(Class { name: name.text, scope, superclass, methods: methods? })
        })?;
        Ok((variable, self.add(Expression::Class(class), name.position())))
    }

    fn superclass(&mut self, class: Token) -> Parsed<ExpressionId> {
        let name = self.expect_name("superclass name")?;
        if name.text == class.text {
            self.complain(name, "A class can't inherit from itself.");
        }
        Ok(self.variable(name))
    }

    fn methods(&mut self, class: &str) -> Parsed<Vec<FunctionId>> {
        let mut methods = Vec::new();
        while !self.is_at_closing_brace() {
            let name = self.expect_name("method name")?;
            let kind = if name.text == "init" { FunctionKind::Initializer } else { FunctionKind::Method };
            methods.push(self.function(kind, name, format!("{class}.{}", name.text))?);
        }
        self.expect("}", "after class body")?;
        Ok(methods)
    }

    /// Parses what follows the name of a function or a method.
    fn function(&mut self, kind: FunctionKind, name: Token<'s>, label: String) -> Parsed<FunctionId> {
        let what = if kind == FunctionKind::Function { "function" } else { "method" };
        self.current_function().needs_environment = true;
        self.in_function(kind, name, label, |this| {
            this.expect("(", &format!("after {what} name"))?;
            let parameters = this.list("parameters", |this| {
                let name = this.expect_name("parameter name")?;
                Ok(this.declare_local(name))
            })?;
            this.expect("{", &format!("before {what} body"))?;
            Ok((parameters, this.block_contents()?))
        })
    }

    /// Adds the function whose parameters and body `parse` gives.
    fn in_function(
        &mut self,
        kind: FunctionKind,
        name: Token<'s>,
        label: String,
        parse: impl FnOnce(&mut Self) -> Parsed<(Vec<LocalId>, Vec<StatementId>)>,
    ) -> Parsed<FunctionId> {
        self.open_functions.push(OpenFunction { kind, needs_environment: false });
        let is_method = matches!(kind, FunctionKind::Method | FunctionKind::Initializer);
        let (scope, this, parsed) =
            self.in_scope(|parser, scope| (scope, is_method.then(|| parser.bind("this")), parse(parser)));
        let needs_environment = self.open_functions.pop().is_some_and(|open| open.needs_environment);
        let (parameters, body) = parsed?;
        let (source, name) = (name.position()..self.previous.position(), name.text);
        let function =
            Function { kind, name, label, source, scope, this, parameters, body, needs_environment };
        Ok(self.program.functions.push(function))
    }

    fn block_contents(&mut self) -> Parsed<Vec<StatementId>> {
        let statements = self.declarations_until(Self::is_at_closing_brace);
        self.expect("}", "after block")?;
        Ok(statements)
    }

    fn is_at_closing_brace(&self) -> bool {
        self.next.is("}") || self.is_at_end()
    }

    fn statement(&mut self) -> Parsed<StatementId> {
        let statement = self.nested(|this| match () {
            () if this.accept("{") => {
                this.in_scope(|this, scope| Ok(Statement::Block(scope, this.block_contents()?)))
            }
            () if this.accept("if") => this.if_statement(),
            () if this.accept("while") => this.while_statement(),
            () if this.accept("for") => this.for_statement(),
            () if this.accept("return") => this.return_statement(),
            () if this.accept("print") => this.expression_then(";", "after value").map(Statement::Print),
            () => this.expression_then(";", "after expression").map(Statement::Expression),
        })?;
        Ok(self.program.statements.push(statement))
    }

    fn if_statement(&mut self) -> Parsed<Statement<'s>> {
        self.expect("(", "after 'if'")?;
        let (condition, then) = (self.expression_then(")", "after if condition")?, self.statement()?);
        let otherwise = if !self.accept("else") {
            None
        } else if self.accept("if") {
            // To a reader `else if` is no deeper, so it does not count as nesting.
            let statement = crate::descend(|| self.if_statement())?;
            Some(self.program.statements.push(statement))
        } else {
            Some(self.statement()?)
        };
        Ok(Statement::If { condition, then, otherwise })
    }

    fn while_statement(&mut self) -> Parsed<Statement<'s>> {
        self.expect("(", "after 'while'")?;
        let condition = self.expression_then(")", "after condition")?;
        Ok(Statement::Loop { condition, body: self.statement()?, step: None })
    }

    /// A `for` is a block that holds its first clause and a loop.
    fn for_statement(&mut self) -> Parsed<Statement<'s>> {
        self.expect("(", "after 'for'")?;
        self.in_scope(|this, scope| {
            let start = if this.accept("var") {
                let (variable, value) = this.variable_declaration()?;
                Some(Statement::Define(variable, value))
            } else {
                this.optional_expression_then(";", "after expression")?.map(Statement::Expression)
            };
            let condition = this.optional_expression_then(";", "after loop condition")?;
            let condition = condition
                .unwrap_or_else(|| this.add(Expression::Scalar(Value::TRUE), this.previous.position()));
            let step = this.optional_expression_then(")", "after for clauses")?;
            let statements =
                start.into_iter().chain([Statement::Loop { condition, body: this.statement()?, step }]);
            Ok(Statement::Block(
                scope,
                statements.map(|statement| this.program.statements.push(statement)).collect(),
            ))
        })
    }

    fn return_statement(&mut self) -> Parsed<Statement<'s>> {
        let (keyword, has_value) = (self.previous, !self.next.is(";"));
        match self.current_function().kind {
            FunctionKind::Script => self.complain(keyword, "Can't return from top-level code."),
            FunctionKind::Initializer if has_value => {
                self.complain(keyword, "Can't return a value from an initializer.")
            }
            _ => {}
        }
        self.optional_expression_then(";", "after return value").map(Statement::Return)
    }

    fn optional_expression_then(&mut self, symbol: &str, place: &str) -> Parsed<Option<ExpressionId>> {
        if self.accept(symbol) { Ok(None) } else { self.expression_then(symbol, place).map(Some) }
    }
}
