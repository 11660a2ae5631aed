//! Statements: which code handles each, and the simple ones.

use oxc_ast::ast::{BlockStatement, IfStatement, Statement, WithStatement};
use oxc_span::GetSpan;
use patas_bytecode::Instruction;

use super::Emitter;
use crate::Site;
use crate::scope::SCOPE_OBJECT;

impl<'a> Emitter<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'a Statement<'a>) {
        use Statement as S;
        let mark = self.code.mark();
        self.at(statement.span().start);
        if statement.is_iteration_statement()
            || matches!(
                statement,
                S::IfStatement(_) | S::SwitchStatement(_) | S::TryStatement(_) | S::WithStatement(_)
            )
        {
            self.reset_completion();
        }
        match statement {
            S::EmptyStatement(_) | S::DebuggerStatement(_) => {}
            S::ExpressionStatement(statement) => match self.completion {
                Some(completion) => self.expression_into(&statement.expression, completion),
                None => self.discard(&statement.expression),
            },
            _ if let Some(declaration) = statement.as_declaration() => self.declaration(declaration),
            S::ExportDeclaration(export) => self.declaration(&export.declaration),
            S::ExportDefaultDeclaration(export) => self.export_default(&export.declaration),
            S::BlockStatement(block) => self.block(block),
            S::IfStatement(statement) => self.if_statement(statement),
            S::WithStatement(statement) => self.with_statement(statement),
            S::SwitchStatement(statement) => self.switch_statement(statement),
            S::WhileStatement(statement) => self.while_statement(statement),
            S::DoWhileStatement(statement) => self.do_while_statement(statement),
            S::ForStatement(statement) => self.for_statement(statement),
            S::ForInStatement(statement) => self.for_in_statement(statement),
            S::ForOfStatement(statement) => self.for_of_statement(statement),
            S::LabeledStatement(statement) => self.labeled_statement(statement),
            S::BreakStatement(statement) => self.break_statement(statement.label.as_ref()),
            S::ContinueStatement(statement) => self.continue_statement(statement.label.as_ref()),
            S::ReturnStatement(statement) => self.return_value(statement.argument.as_ref()),
            S::TryStatement(statement) => self.try_statement(statement),
            S::ThrowStatement(statement) => {
                let value = self.operand(&statement.argument);
                self.at(statement.span.start);
                self.code.emit(Instruction::Throw { value });
            }
            // The other imports and exports only link.
            _ => {}
        }
        self.code.release(mark);
    }

    /// Starts a statement whose value is undefined unless a statement inside it gives one.
    pub(super) fn reset_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.code.copy(completion, self.undefined());
        }
    }

    pub(super) fn block(&mut self, block: &'a BlockStatement<'a>) {
        self.scoped_statements(block.span.start, &block.body);
    }

    fn scoped_statements(&mut self, offset: u32, statements: &'a [Statement<'a>]) {
        self.in_scope_at(offset, |this| this.statement_list(statements));
    }

    /// Runs all the statements of the current scope.
    pub(super) fn statement_list(&mut self, statements: &'a [Statement<'a>]) {
        self.hoist_functions(statements);
        self.disposing_of(statements, |this| this.statements(statements));
    }

    fn if_statement(&mut self, statement: &'a IfStatement<'a>) {
        let arm = |this: &mut Self, arm: &'a Statement<'a>| match arm {
            Statement::FunctionDeclaration(function) => {
                this.scoped_statements(function.span.start, std::slice::from_ref(arm))
            }
            _ => this.statement(arm),
        };
        let (otherwise, done) = (self.code.label(), self.code.label());
        self.branch(&statement.test, false, otherwise);
        arm(self, &statement.consequent);
        if statement.alternate.is_some() {
            self.code.jump(done);
        }
        self.code.bind(otherwise);
        if let Some(alternate) = &statement.alternate {
            arm(self, alternate);
        }
        self.code.bind(done);
    }

    fn with_statement(&mut self, statement: &'a WithStatement<'a>) {
        let value = self.operand(&statement.object);
        self.at(statement.span.start);
        self.in_scope_at(statement.span.start, |this| {
            this.initialize(SCOPE_OBJECT, |this, destination| {
                let dst = this.register_for(destination);
                this.code.site(dst, Site::ToObject, &[value])
            });
            this.statement(&statement.body);
        });
    }
}
