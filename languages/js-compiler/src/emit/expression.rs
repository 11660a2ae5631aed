//! Expressions: which code handles each, and the choice of registers for their values.

use oxc_ast::ast::{ConditionalExpression, Expression, LogicalExpression};
use oxc_span::GetSpan;
use oxc_syntax::operator::LogicalOperator;
use patas_bytecode::{Label, Mark, Operand, Register};

use super::{Destination, Emitter};
use crate::scope::NEW_TARGET;
use crate::{Site, immediates, syntax};

impl<'a> Emitter<'a> {
    /// Evaluates an expression. A temporary that holds the value stays taken until the caller releases it.
    pub(super) fn expression(&mut self, expression: &'a Expression<'a>, destination: Destination) -> Operand {
        let expression = expression.without_parentheses();
        if let Some(value) = self.scalar(expression) {
            return self.code.scalar(value);
        }
        match expression {
            Expression::StringLiteral(text) => {
                self.code.string(syntax::utf16(&text.value, text.lone_surrogates))
            }
            Expression::TemplateLiteral(template) => self.template(template, destination),
            Expression::RegExpLiteral(literal) => self.regular_expression(literal, destination),
            Expression::ArrayExpression(array) => self.array(array, destination),
            Expression::ObjectExpression(object) => self.object(object, destination),
            Expression::FunctionExpression(function) => self.closure(function.params.span.start, destination),
            Expression::ArrowFunctionExpression(arrow) => self.closure(arrow.span.start, destination),
            Expression::ThisExpression(this) => self.this(this.span.start, destination),
            Expression::Identifier(name) => {
                let name = self.name(name.name.as_str(), name.span.start);
                self.load_name(&name, Site::GetGlobal, destination)
            }
            _ if let Some(member) = expression.as_member_expression() => self.member(member, destination),
            Expression::ChainExpression(chain) => self.chain(&chain.expression, destination),
            Expression::ClassExpression(class) => self.class(class, None, destination),
            Expression::TaggedTemplateExpression(tagged) => self.tagged_template(tagged, destination),
            Expression::PrivateInExpression(test) => self.has_private(test, destination),
            Expression::YieldExpression(it) => self.yield_expression(it, destination),
            Expression::AwaitExpression(it) => {
                self.await_expression(&it.argument, it.span.start, destination)
            }
            Expression::NewTarget(_) => self.read(self.hidden_variable(NEW_TARGET), destination),
            Expression::BigIntLiteral(literal) => {
                let dst = self.register_for(destination);
                self.code.site(dst, Site::BigInt.named(&literal.value), &[])
            }
            Expression::ImportMeta(_) => {
                let dst = self.register_for(destination);
                self.code.site(dst, Site::ImportMeta, &[])
            }
            Expression::ImportExpression(import) => {
                let mark = self.code.mark();
                let specifier = self.operand_until(&import.source, import.span.end);
                let options =
                    import.options.as_ref().map_or(self.undefined(), |options| self.operand(options));
                let dst = self.result_register(mark, destination);
                self.at(import.span.start);
                self.code.site(dst, Site::Import, &[specifier, options])
            }
            Expression::CallExpression(call) => self.call(call, destination),
            Expression::NewExpression(new) => self.construct(new, destination),
            Expression::AssignmentExpression(assignment) => self.assignment(assignment, destination),
            Expression::UpdateExpression(update) => self.update(update, destination),
            Expression::UnaryExpression(unary) => self.unary(unary, destination),
            Expression::BinaryExpression(binary) => self.binary(binary, destination),
            Expression::LogicalExpression(logical) => self.logical(logical, destination),
            Expression::ConditionalExpression(conditional) => self.conditional(conditional, destination),
            Expression::SequenceExpression(sequence) => {
                let last = self.all_but_last(&sequence.expressions);
                self.expression(last, destination)
            }
            _ => unreachable!("analysis refuses other expressions"),
        }
    }

    pub(super) fn operand(&mut self, expression: &'a Expression<'a>) -> Operand {
        self.expression(expression, Destination::Anywhere)
    }

    /// Evaluates an expression whose value must outlast the code from there up to the offset `end`.
    pub(super) fn operand_until(&mut self, expression: &'a Expression<'a>, end: u32) -> Operand {
        let value = self.operand(expression);
        self.preserve(value, expression.span().end, end)
    }

    /// Copies `value` if it is a variable that the code between two offsets assigns to.
    pub(super) fn preserve(&mut self, value: Operand, start: u32, end: u32) -> Operand {
        let Some(binding) = value.as_register().and_then(|register| self.variables.get(&register)) else {
            return value;
        };
        let start = self.position(start);
        let next = binding.assignments.get(binding.assignments.partition_point(|&position| position < start));
        if next.is_none_or(|&position| position >= self.position(end)) {
            return value;
        }
        let copy = self.code.temporary();
        self.code.copy(copy, value);
        copy.into()
    }

    pub(super) fn expression_into(&mut self, expression: &'a Expression<'a>, dst: Register) {
        let mark = self.code.mark();
        let value = self.expression(expression, Destination::Prefer(dst));
        self.code.copy(dst, value);
        self.code.release(mark);
    }

    pub(super) fn discard(&mut self, expression: &'a Expression<'a>) {
        let mark = self.code.mark();
        self.expression(expression, Destination::Nowhere);
        self.code.release(mark);
    }

    /// Evaluates all of a sequence but its last expression, and gives that.
    pub(super) fn all_but_last(&mut self, sequence: &'a [Expression<'a>]) -> &'a Expression<'a> {
        let (last, others) = sequence.split_last().expect("a sequence is not empty");
        others.iter().for_each(|expression| self.discard(expression));
        last
    }

    /// A register for a value that is written last of all.
    pub(super) fn register_for(&mut self, destination: Destination) -> Register {
        match destination {
            Destination::Prefer(register) => register,
            _ => self.code.temporary(),
        }
    }

    /// A register for the result of one instruction, which is the last to read the temporaries since `mark`.
    pub(super) fn result_register(&mut self, mark: Mark, destination: Destination) -> Register {
        self.code.release(mark);
        self.register_for(destination)
    }

    /// A register for a value that is written while more of the expression is still to run.
    pub(super) fn working_register(&mut self, destination: Destination) -> Register {
        match destination {
            Destination::Prefer(register) if !self.variables.contains_key(&register) => register,
            _ => self.code.temporary(),
        }
    }

    /// Jumps if `left` is the value of the whole of a logical expression.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, left: Operand, done: Label) {
        match operator {
            LogicalOperator::Coalesce => self.code.jump_if_kind(left, !immediates::NULLISH, done),
            _ => self.code.jump_if(operator == LogicalOperator::Or, left, done),
        }
    }

    fn logical(&mut self, logical: &'a LogicalExpression<'a>, destination: Destination) -> Operand {
        let done = self.code.label();
        let value = if destination == Destination::Nowhere && logical.operator != LogicalOperator::Coalesce {
            self.branch(&logical.left, logical.operator == LogicalOperator::Or, done);
            self.discard(&logical.right);
            self.undefined()
        } else {
            let dst = self.working_register(destination);
            self.expression_into(&logical.left, dst);
            self.short_circuit(logical.operator, dst.into(), done);
            self.expression_into(&logical.right, dst);
            dst.into()
        };
        self.code.bind(done);
        value
    }

    fn conditional(
        &mut self,
        conditional: &'a ConditionalExpression<'a>,
        destination: Destination,
    ) -> Operand {
        let dst = (destination != Destination::Nowhere).then(|| self.register_for(destination));
        let arm = |this: &mut Self, value| match dst {
            Some(dst) => this.expression_into(value, dst),
            None => this.discard(value),
        };
        let (otherwise, done) = (self.code.label(), self.code.label());
        self.branch(&conditional.test, false, otherwise);
        arm(self, &conditional.consequent);
        self.code.jump(done);
        self.code.bind(otherwise);
        arm(self, &conditional.alternate);
        self.code.bind(done);
        dst.map_or(self.undefined(), Operand::from)
    }
}
