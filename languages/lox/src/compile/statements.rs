//! Statements, and the expressions that only decide where to go next.

use patas_bytecode::{Instruction, Label};

use super::Compiler;
use super::expressions::comparison_site;
use crate::runtime::Sites;
use crate::syntax::tree::{Expression, ExpressionId, FunctionKind, Statement, StatementId, Variable};
use crate::{NIL, descend};

impl Compiler<'_> {
    pub(super) fn statement(&mut self, id: StatementId) {
        let mark = self.code.mark();
        descend(|| match self.program.statements[id] {
            Statement::Expression(expression) => _ = self.value(expression, None),
            Statement::Print(expression) => {
                let value = self.value(expression, None);
                self.code.perform(Sites::Print, &[value]);
            }
            Statement::Define(variable, expression) => {
                let value = self.value(expression, self.register_of(variable));
                match variable {
                    Variable::Global(name) => self.code.perform(Sites::DefineGlobal.named(name), &[value]),
                    Variable::Local(local) => self.store(local, value),
                }
            }
            Statement::Block(scope, ref statements) => {
                self.in_scope(scope, |this| statements.iter().for_each(|&inner| this.statement(inner)));
            }
            Statement::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise),
            Statement::Loop { condition, body, step } => self.loop_statement(condition, body, step),
            Statement::Return(None) => self.return_nothing(),
            Statement::Return(Some(expression)) => {
                let value = self.value(expression, None);
                self.code.emit(Instruction::Return { value });
            }
        });
        self.code.release(mark);
    }

    fn if_statement(&mut self, condition: ExpressionId, then: StatementId, otherwise: Option<StatementId>) {
        let (is_false, done) = (self.code.label(), self.code.label());
        self.jump_if(false, condition, is_false);
        self.statement(then);
        if otherwise.is_some() {
            self.code.jump(done);
        }
        self.code.bind(is_false);
        otherwise.into_iter().for_each(|statement| self.statement(statement));
        self.code.bind(done);
    }

    // ANCHOR: loop
    fn loop_statement(&mut self, condition: ExpressionId, body: StatementId, step: Option<ExpressionId>) {
        self.locate(condition);
        let (header, done) = (self.code.start_loop(), self.code.label());
        self.jump_if(false, condition, done);
        self.statement(body);
        if let Some(step) = step {
            self.value(step, None);
        }
        self.code.jump(header);
        self.code.bind(done);
    }
    // ANCHOR_END: loop

    /// Returns nil or, from an initializer, `this`.
    pub(super) fn return_nothing(&mut self) {
        let value = match (self.function.kind, self.function.this) {
            (FunctionKind::Initializer, Some(this)) => self.load(Variable::Local(this), None),
            _ => self.code.padding(),
        };
        self.code.emit(Instruction::Return { value });
    }

    /// Jumps if the truthiness of `condition` is `when`, without making a boolean where it need not.
    fn jump_if(&mut self, when: bool, condition: ExpressionId, target: Label) {
        let mark = self.code.mark();
        descend(|| match self.program.expressions[condition].0 {
            Expression::Not(operand) => self.jump_if(!when, operand, target),
            Expression::Logical { stops_at, operands: [left, right] } => {
                let past = self.code.label();
                self.jump_if(stops_at, left, if stops_at == when { target } else { past });
                self.jump_if(when, right, target);
                self.code.bind(past);
            }
            _ if let Some(operand) = self.compared_with_nil(condition) => {
                let value = self.value(operand, None);
                self.code.jump_if_kind(
                    value,
                    if when { NIL.kind() } else { NIL.kind().complement() },
                    target,
                );
            }
            Expression::Compare(op, operands) => {
                let operands = self.operands(operands, condition);
                self.code.jump_if_compare(when, op, comparison_site(op), operands, target);
            }
            _ => {
                let value = self.value(condition, None);
                self.code.jump_if(when, value, target);
            }
        });
        self.code.release(mark);
    }
}
