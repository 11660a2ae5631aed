//! Arithmetic where integers are a type of their own.
//!
//! Two int32s give an int32, and any other two numbers a double, so neither path can stand in for the other.
//! An instruction gets the paths that it has taken so far, and checks that its operands belong there:
//!
//! ```text
//! two int32s                 strict_int, which bails out if there is no int32 result
//!   ... that have had none   a test for that, and a branch to the site's stubs
//! doubles                    a check that they are not int32s, and the operation on doubles
//! both                       a branch between the two paths
//! ```

use patas_bytecode::Arithmetic;
use patas_layout::Kinds;
use patas_mir::{Block, Checks, Condition, IntOp, Node, Op, Reason, Type};
use patas_vm::NumbersSeen;

use super::control::Join;
use super::{Built, FunctionBuilder};

impl FunctionBuilder<'_> {
    /// Gives the boxed result.
    pub(super) fn own_type_arithmetic(
        &mut self,
        op: Arithmetic,
        operands: [Node; 2],
        seen: NumbersSeen,
        to_site: Option<Block>,
    ) -> Built {
        if !seen.intersects(NumbersSeen::DOUBLES) {
            return Ok(self.on_integers(op, operands, seen, to_site));
        }
        let has_seen_integers = seen.contains(NumbersSeen::INTEGERS);
        let either_may_be_int32 = seen.contains(NumbersSeen::DOUBLES | NumbersSeen::MIXED);
        if !has_seen_integers && !either_may_be_int32 {
            let operands = self.guard_doubles(operands, seen);
            return Ok(self.on_other_numbers(op, operands, seen));
        }

        let (mut join, not_integers) = (Join::default(), self.mir.graph.new_block());
        self.continue_if_both(Kinds::INT32, operands, not_integers);
        let result = match has_seen_integers {
            true => Ok(self.on_integers(op, operands, seen, to_site)),
            false => self.bail(Reason::Kind),
        };
        self.add_to(&mut join, result);

        self.mir.block = not_integers;
        let result = self.on_other_numbers(op, operands, seen);
        self.add_to(&mut join, Ok(result));
        self.join(join)
    }

    fn on_integers(
        &mut self,
        op: Arithmetic,
        operands: [Node; 2],
        seen: NumbersSeen,
        to_site: Option<Block>,
    ) -> Node {
        let operands = operands.map(|operand| self.unbox(Type::Int32, operand));
        let result = match to_site.filter(|_| seen.contains(NumbersSeen::OVERFLOW)) {
            _ if op.is_bitwise() => self.emit(Op::Int(op.into(), Checks::empty()), &operands),
            Some(to_site) => self.strict_int_or(to_site, op.into(), operands),
            None => self.emit(Op::StrictInt(op.into()), &operands),
        };
        self.mir.boxed(result)
    }

    /// The operands must be known not to be two int32s.
    fn on_other_numbers(&mut self, op: Arithmetic, operands: [Node; 2], seen: NumbersSeen) -> Node {
        let operands = self.unbox_numbers(operands, seen);
        let result = self.on_doubles(op.into(), operands);
        self.mir.boxed(result)
    }

    /// Checks that each side that has had a double has one now.
    fn guard_doubles(&mut self, [left, right]: [Node; 2], seen: NumbersSeen) -> [Node; 2] {
        [(left, NumbersSeen::LEFT_DOUBLE), (right, NumbersSeen::RIGHT_DOUBLE)].map(|(operand, double)| {
            if seen.contains(double) { self.emit(Op::GuardKinds(Kinds::DOUBLE), &[operand]) } else { operand }
        })
    }

    /// Does what `StrictInt` does, but goes to `otherwise` where that would exit.
    pub(super) fn strict_int_or(&mut self, otherwise: Block, op: IntOp, operands: [Node; 2]) -> Node {
        let zero = self.mir.int32(0);
        if op.divides() {
            let can_divide = self.emit(Op::CompareInt(Condition::NotEqual), &[operands[1], zero]);
            self.continue_if(can_divide, otherwise);
        }
        let wrapped = self.emit(Op::Int(op, Checks::empty()), &operands);
        let fits = match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul => {
                // A double may round a large product, but never back into the range of an int32.
                let (exact, widened) =
                    (self.on_doubles(op, operands), self.emit(Op::Int32ToFloat, &[wrapped]));
                self.emit(Op::CompareFloat(Condition::Equal), &[exact, widened])
            }
            IntOp::Div => {
                // The quotient of two negative numbers is negative only when it has wrapped.
                let both = self.emit(Op::Int(IntOp::And, Checks::empty()), &operands);
                let all = self.emit(Op::Int(IntOp::And, Checks::empty()), &[both, wrapped]);
                self.emit(Op::CompareInt(Condition::GreaterOrEqual), &[all, zero])
            }
            IntOp::ShiftRightUnsigned => {
                self.emit(Op::CompareInt(Condition::GreaterOrEqual), &[wrapped, zero])
            }
            _ => return wrapped,
        };
        self.continue_if(fits, otherwise);
        wrapped
    }
}
