//! Number operations, in the narrowest form that their feedback allows.

use patas_bytecode::{Arithmetic, Comparison, Operand, SiteId};
use patas_layout::{Integers, Kinds};
use patas_mir::{Block, Checks, Effects, FloatOp, IntOp, Node, Op, Reason, Type};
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
        let integers = self.feedback.conventions.integers;
        let on_numbers = |this: &mut Self, operands, seen, to_site| match integers {
            Integers::OwnType => this.own_type_arithmetic(op, operands, seen, to_site),
            Integers::FormOfDouble => {
                let result = this.number_arithmetic(op, operands, seen);
                Ok(this.mir.boxed(result))
            }
        };
        self.numbers_or_site([left, right], op.takes(integers), site, on_numbers, |_, result| result)
    }

    /// Gives a `Bool`.
    pub(super) fn compare(&mut self, op: Comparison, left: Operand, right: Operand, site: SiteId) -> Built {
        let on_numbers = |this: &mut Self, operands, seen: NumbersSeen, _| {
            let operands = this.unbox_numbers(operands, seen);
            if seen.is_empty() {
                return Ok(this.emit(Op::CompareInt(op.into()), &operands));
            }
            let operands = operands.map(|operand| this.widen(operand));
            Ok(this.emit(Op::CompareFloat(op.into()), &operands))
        };
        // The site must give a boolean, so there is nothing to check.
        self.numbers_or_site([left, right], Kinds::NUMBER, site, on_numbers, |this, result| {
            this.emit(Op::Assume(Type::Bool), &[result])
        })
    }

    /// `on_numbers` gets operands of the `taken` kinds, and the block that runs the site if that has ever run.
    fn numbers_or_site(
        &mut self,
        operands: [Operand; 2],
        taken: Kinds,
        site: SiteId,
        on_numbers: impl FnOnce(&mut Self, [Node; 2], NumbersSeen, Option<Block>) -> Built,
        after_site: impl FnOnce(&mut Self, Node) -> Node,
    ) -> Built {
        let operands = operands.map(|operand| self.read(operand));
        let profile = &self.profile.sites[site];
        if !profile.is_reached {
            return on_numbers(self, operands, profile.numbers, None);
        }

        let mut join = Join::default();
        let to_site = self.mir.graph.new_block();
        self.continue_if_both(taken, operands, to_site);
        // Two int32s may leave no mark, and then only a failure shows that they come here as well.
        let has_seen_numbers = !profile.numbers.is_empty() || self.failures().next().is_some();
        let result = if has_seen_numbers {
            on_numbers(self, operands, profile.numbers, Some(to_site))
        } else {
            self.bail(Reason::Kind)
        };
        self.add_to(&mut join, result);

        self.mir.block = to_site;
        let result = self.site(site, &operands).map(|result| after_site(self, result));
        self.add_to(&mut join, result);
        self.join(join)
    }

    pub(super) fn continue_if_both(&mut self, kinds: Kinds, operands: [Node; 2], otherwise: Block) {
        for operand in operands {
            let has_kind = self.emit(Op::HasKind(kinds), &[operand]);
            self.continue_if(has_kind, otherwise);
        }
    }

    // ANCHOR: number_arithmetic
    fn number_arithmetic(&mut self, op: Arithmetic, operands: [Node; 2], seen: NumbersSeen) -> Node {
        let (int_op, operands) = (IntOp::from(op), self.unbox_numbers(operands, seen));
        match op {
            _ if seen.is_empty() => self.emit(Op::Int(int_op, int_op.all_checks()), &operands),
            _ if op.is_bitwise() => self.bit_operation(int_op, operands, seen),
            _ => self.on_doubles(int_op, operands),
        }
    }
    // ANCHOR_END: number_arithmetic

    /// Does what is not a bit operation on two unboxed numbers, as doubles.
    pub(super) fn on_doubles(&mut self, op: IntOp, operands: [Node; 2]) -> Node {
        let op = match op {
            IntOp::Add => Op::Float(FloatOp::Add),
            IntOp::Sub => Op::Float(FloatOp::Sub),
            IntOp::Mul => Op::Float(FloatOp::Mul),
            IntOp::Div => Op::Float(FloatOp::Div),
            IntOp::Rem => Op::CallHelper(&REMAINDER),
            _ => unreachable!("doubles have no bit operations"),
        };
        let operands = operands.map(|operand| self.widen(operand));
        self.emit(op, &operands)
    }

    fn bit_operation(&mut self, op: IntOp, operands: [Node; 2], seen: NumbersSeen) -> Node {
        let operands = operands.map(|operand| self.convert(operand, Type::Float64, Op::TruncateToInt32));
        if !seen.contains(NumbersSeen::OVERFLOW) {
            return self.emit(Op::Int(op, op.all_checks()), &operands);
        }
        let unsigned = self.emit(Op::Int(op, Checks::empty()), &operands);
        self.emit(Op::Uint32ToFloat, &[unsigned])
    }

    pub(super) fn unbox_numbers(&mut self, [left, right]: [Node; 2], seen: NumbersSeen) -> [Node; 2] {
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
