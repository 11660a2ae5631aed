//! Expressions. Each gives the operand that holds its value: a constant, a local's own register, or a temporary
//! that stays taken until the caller releases it. A *hint* is a register that the caller would like the value
//! in. Only an expression's last instruction writes to it, so `a = b + a` needs no move.

use patas_bytecode::{Arithmetic, Comparison, Instruction, Mark, Operand, Register};
use patas_layout::Value;

use super::Compiler;
use crate::runtime::Sites;
use crate::syntax::tree::{Class, Expression, ExpressionId, FunctionId, Variable};
use crate::{NIL, descend};

pub fn comparison_site(op: Comparison) -> Sites {
    if op == Comparison::Equal { Sites::Equal } else { Sites::NotNumbers }
}

impl Compiler<'_> {
    pub(super) fn value(&mut self, id: ExpressionId, hint: Option<Register>) -> Operand {
        let mark = self.code.mark();
        self.locate(id);
        descend(|| match self.program.expressions[id].0 {
            Expression::Scalar(value) => self.code.scalar(value),
            Expression::String(ref text) => self.code.text(text),
            Expression::Variable(variable) => self.load(variable, hint),
            Expression::Assign(variable, expression) => {
                let value = self.value(expression, self.register_of(variable));
                self.locate(id);
                match variable {
                    Variable::Global(name) => self.code.perform(Sites::SetGlobal.named(name), &[value]),
                    Variable::Local(local) => self.store(local, value),
                }
                value
            }
            Expression::Not(operand) => {
                let (value, dst) = (self.value(operand, None), self.result(mark, hint));
                self.code.emit(Instruction::Test { when: false, dst, value });
                dst.into()
            }
            Expression::Negate(operand) => {
                let ([value], minus_one) = (self.operands([operand], id), self.code.scalar(Value::int32(-1)));
                let dst = self.result(mark, hint);
                self.code.arithmetic(dst, Arithmetic::Mul, Sites::NotNumber, [value, minus_one])
            }
            // ANCHOR: arithmetic
            Expression::Arithmetic(op, operands) => {
                let (operands, dst) = (self.operands(operands, id), self.result(mark, hint));
                let site = if op == Arithmetic::Add { Sites::Add } else { Sites::NotNumbers };
                self.code.arithmetic(dst, op, site, operands)
            }
            // ANCHOR_END: arithmetic
            _ if let Some(operand) = self.compared_with_nil(id) => {
                let (value, dst) = (self.value(operand, None), self.result(mark, hint));
                self.code.emit(Instruction::HasKind { dst, value, kinds: NIL.kind() });
                dst.into()
            }
            Expression::Compare(op, operands) => {
                let (operands, dst) = (self.operands(operands, id), self.result(mark, hint));
                self.code.compare(dst, op, comparison_site(op), operands)
            }
            Expression::Logical { stops_at, operands } => self.logical(stops_at, operands),
            Expression::Call { callee, ref arguments } => self.call(id, callee, arguments, hint),
            Expression::Get { object, name } => {
                let (inputs, dst) = (self.operands([object], id), self.result(mark, hint));
                self.code.site(dst, Sites::GetProperty.named(name), &inputs)
            }
            Expression::Set { object, name, value } => {
                let (inputs, dst) = (self.operands([object, value], id), self.result(mark, hint));
                self.code.site(dst, Sites::SetField.named(name), &inputs)
            }
            Expression::Super { methods, this, name } => {
                let inputs = [methods, this].map(|local| self.load(Variable::Local(local), None));
                let dst = self.result(mark, hint);
                self.code.site(dst, Sites::BindSuper.named(name), &inputs)
            }
            Expression::Closure(function) => self.closure(function, hint),
            Expression::Class(ref class) => self.class(class),
        })
    }

    fn logical(&mut self, stops_at: bool, [left, right]: [ExpressionId; 2]) -> Operand {
        let (mark, done) = (self.code.mark(), self.code.label());
        let (first, dst) = (self.value(left, None), self.result(mark, None));
        self.code.copy(dst, first);
        self.code.jump_if(stops_at, dst.into(), done);
        let second = self.value(right, Some(dst));
        self.code.copy(dst, second);
        self.code.bind(done);
        self.result(mark, None).into()
    }

    // ANCHOR: call
    /// A method that is called at once is never bound: its object travels as the receiver.
    fn call(
        &mut self,
        id: ExpressionId,
        callee: ExpressionId,
        arguments: &[ExpressionId],
        hint: Option<Register>,
    ) -> Operand {
        let mark = self.code.mark();
        let (function, receiver) = match self.program.expressions[callee].0 {
            Expression::Get { object, name } => {
                let object = self.operand(object, id);
                (self.method(object, name, callee), object)
            }
            Expression::Super { methods, this, name } => {
                let [methods, this] = [methods, this].map(|local| self.load(Variable::Local(local), None));
                (self.method(methods, name, callee), this)
            }
            _ => (self.operand(callee, id), self.code.padding()),
        };
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.operand(argument, id)).collect();
        let (count, dst) = (self.code.scalar(Value::int32(arguments.len() as i32)), self.result(mark, hint));
        self.locate(id);
        self.code.call(dst, function, receiver, count, &arguments);
        dst.into()
    }
    // ANCHOR_END: call

    fn method(&mut self, object: Operand, name: &str, at: ExpressionId) -> Operand {
        let dst = self.code.temporary();
        self.locate(at);
        self.code.site(dst, Sites::GetMethod.named(name), &[object])
    }

    fn closure(&mut self, function: FunctionId, hint: Option<Register>) -> Operand {
        let (dst, child) = (self.destination(hint), self.code.child(self.declarations[function].clone()));
        self.code.emit(Instruction::NewClosure { dst, environment: self.storage.innermost, child });
        dst.into()
    }

    fn class(&mut self, class: &Class) -> Operand {
        let dst = self.code.temporary();
        self.in_scope(class.scope, |this| {
            let mut inherited = this.code.padding();
            if let Some((local, superclass)) = class.superclass {
                let superclass = this.value(superclass, None);
                inherited = this.code.site(dst, Sites::MethodsOf, &[superclass]);
                this.store(local, inherited);
            }
            let methods = this.code.site(dst, Sites::NewMethods.named(class.name), &[inherited]);
            let scratch = this.code.temporary();
            for &function in &class.methods {
                let method = this.closure(function, Some(scratch));
                this.code.perform(
                    Sites::AddMethod.named(this.program.functions[function].name),
                    &[methods, method],
                );
            }
        });
        self.code.site(dst, Sites::NewClass, &[dst.into()])
    }

    /// The `x` of `x == nil`, which needs no site.
    pub(super) fn compared_with_nil(&self, id: ExpressionId) -> Option<ExpressionId> {
        let Expression::Compare(Comparison::Equal, [left, right]) = self.program.expressions[id].0 else {
            return None;
        };
        matches!(self.program.expressions[right].0, Expression::Scalar(NIL)).then_some(left)
    }

    /// Evaluates the operands of `user`, and makes the next instruction that one's.
    pub(super) fn operands<const N: usize>(
        &mut self,
        ids: [ExpressionId; N],
        user: ExpressionId,
    ) -> [Operand; N] {
        let operands = ids.map(|id| self.operand(id, user));
        self.locate(user);
        operands
    }

    /// A value that stays as it is until `user` runs. In `a + (a = 1)`, the first `a` needs a copy.
    fn operand(&mut self, id: ExpressionId, user: ExpressionId) -> Operand {
        let mark = self.code.mark();
        let (value, assignments) = (self.value(id, None), &self.program.assignments);
        let next_assignment = assignments.get(assignments.partition_point(|&assignment| assignment <= id));
        if self.code.is_older(value, mark) && next_assignment.is_some_and(|&assignment| assignment < user) {
            let copy = self.code.temporary();
            self.code.copy(copy, value);
            return copy.into();
        }
        value
    }

    /// Frees the temporaries since `mark`, and gives a register for the instruction that consumes them.
    fn result(&mut self, mark: Mark, hint: Option<Register>) -> Register {
        self.code.release(mark);
        self.destination(hint)
    }

    pub(super) fn destination(&mut self, hint: Option<Register>) -> Register {
        hint.unwrap_or_else(|| self.code.temporary())
    }

    /// Makes errors in the next instructions those of this expression.
    pub(super) fn locate(&mut self, id: ExpressionId) {
        self.code.set_position(self.program.expressions[id].1);
    }
}
