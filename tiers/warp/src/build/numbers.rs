//! Number operations, in the narrowest form that their feedback allows.

use patas_bytecode::{Arithmetic, Comparison, Operand, SiteId};
use patas_layout::Kinds;
use patas_mir::{Checks, Effects, FloatOp, IntOp, Node, Op, Reason, Type};
use patas_vm::NumbersSeen;

use super::control::Join;
use super::{Built, FunctionBuilder};

patas_vm::helper! {
    static REMAINDER: Effects::PURE => fn remainder(_vm, dividend: f64, divisor: f64) -> f64 {
        patas_layout::number::remainder(dividend, divisor)
    }
}

impl FunctionBuilder<'_> {
    /// Gives the boxed result.
    pub(super) fn arithmetic(
        &mut self,
        op: Arithmetic,
        left: Operand,
        right: Operand,
        site: SiteId,
    ) -> Built {
        let on_numbers = |this: &mut Self, operands, seen| {
            let result = this.number_arithmetic(op, operands, seen);
            this.mir.boxed(result)
        };
        self.numbers_or_site([left, right], site, on_numbers, |_, result| result)
    }

    /// Gives a `Bool`.
    pub(super) fn compare(&mut self, op: Comparison, left: Operand, right: Operand, site: SiteId) -> Built {
        let on_numbers = |this: &mut Self, operands, seen: NumbersSeen| {
            let operands = this.unbox_numbers(operands, seen);
            if seen.is_empty() {
                return this.emit(Op::CompareInt(op.into()), &operands);
            }
            let operands = operands.map(|operand| this.widen(operand));
            this.emit(Op::CompareFloat(op.into()), &operands)
        };
        // The site must give a boolean, so there is nothing to check.
        self.numbers_or_site([left, right], site, on_numbers, |this, result| {
            this.emit(Op::Assume(Type::Bool), &[result])
        })
    }

    fn numbers_or_site(
        &mut self,
        operands: [Operand; 2],
        site: SiteId,
        on_numbers: impl FnOnce(&mut Self, [Node; 2], NumbersSeen) -> Node,
        after_site: impl FnOnce(&mut Self, Node) -> Node,
    ) -> Built {
        let operands = operands.map(|operand| self.read(operand));
        let profile = &self.profile.sites[site];
        if !profile.is_reached {
            return Ok(on_numbers(self, operands, profile.numbers));
        }

        let mut join = Join::default();
        let other = self.mir.graph.new_block();
        for operand in operands {
            let is_number = self.emit(Op::HasKind(Kinds::NUMBER), &[operand]);
            self.continue_if(is_number, other);
        }
        // Two int32s leave no mark, so only a failure shows that they come here as well.
        let has_seen_numbers = !profile.numbers.is_empty() || self.failures().next().is_some();
        let result = if has_seen_numbers {
            Ok(on_numbers(self, operands, profile.numbers))
        } else {
            self.bail(Reason::Kind)
        };
        self.add_to(&mut join, result);

        self.mir.block = other;
        let result = self.site(site, &operands).map(|result| after_site(self, result));
        self.add_to(&mut join, result);
        self.join(join)
    }

    fn number_arithmetic(&mut self, op: Arithmetic, operands: [Node; 2], seen: NumbersSeen) -> Node {
        let (int_op, operands) = (IntOp::from(op), self.unbox_numbers(operands, seen));
        let on_doubles = match op {
            _ if seen.is_empty() => return self.emit(Op::Int(int_op, int_op.all_checks()), &operands),
            Arithmetic::Add => Op::Float(FloatOp::Add),
            Arithmetic::Sub => Op::Float(FloatOp::Sub),
            Arithmetic::Mul => Op::Float(FloatOp::Mul),
            Arithmetic::Div => Op::Float(FloatOp::Div),
            Arithmetic::Rem => Op::CallHelper(&REMAINDER),
            _ => return self.bit_operation(int_op, operands, seen),
        };
        let operands = operands.map(|operand| self.widen(operand));
        self.emit(on_doubles, &operands)
    }

    fn bit_operation(&mut self, op: IntOp, operands: [Node; 2], seen: NumbersSeen) -> Node {
        let operands = operands.map(|operand| self.convert(operand, Type::Float64, Op::TruncateToInt32));
        if !seen.contains(NumbersSeen::OVERFLOW) {
            return self.emit(Op::Int(op, op.all_checks()), &operands);
        }
        let unsigned = self.emit(Op::Int(op, Checks::empty()), &operands);
        self.emit(Op::Uint32ToFloat, &[unsigned])
    }

    fn unbox_numbers(&mut self, [left, right]: [Node; 2], seen: NumbersSeen) -> [Node; 2] {
        [(left, NumbersSeen::LEFT_DOUBLE), (right, NumbersSeen::RIGHT_DOUBLE)].map(|(operand, double)| {
            self.unbox(if seen.contains(double) { Type::Float64 } else { Type::Int32 }, operand)
        })
    }

    fn widen(&mut self, number: Node) -> Node {
        self.convert(number, Type::Int32, Op::Int32ToFloat)
    }

    fn convert(&mut self, number: Node, from: Type, conversion: Op) -> Node {
        if self.mir.graph.ty(number) == from { self.emit(conversion, &[number]) } else { number }
    }
}
