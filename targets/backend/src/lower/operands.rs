//! The forms in which a use can ask for a value, from the cheapest up.

use patas_layout::cell;
use patas_layout::context::Context;
use patas_lir::Width::{F64, I8, I32, Pointer};
use patas_lir::{Condition, Emit, IntOp, Operand, Register, Test, Width};
use patas_mir::{Constant, KindTest, Node, Op};

use super::Lowering;

impl Lowering<'_> {
    pub(super) fn width(&self, node: Node) -> Width {
        self.graph.ty(node).into()
    }

    pub(super) fn temporary(&mut self, width: Width) -> Register {
        self.function.new_register(width, false)
    }

    /// A new register with the operand in it.
    pub(super) fn copy(&mut self, width: Width, from: impl Into<Operand>) -> Register {
        let to = self.temporary(width);
        self.mov(width, to, from);
        to
    }

    /// A new register with the result of an integer operation.
    pub(super) fn compute(
        &mut self,
        op: IntOp,
        width: Width,
        left: Register,
        right: impl Into<Operand>,
    ) -> Register {
        let to = self.temporary(width);
        self.int(op, width, to, left, right);
        to
    }

    /// The node's own register. Asking for it makes sure that the node is lowered.
    pub(super) fn result(&mut self, node: Node) -> Register {
        let width = self.width(node);
        *self.registers[node].get_or_insert_with(|| self.function.new_register(width, false))
    }

    /// The value's bits, if they are known.
    pub(super) fn constant(&self, node: Node) -> Option<u64> {
        let content = self.uses.content(node);
        let bits = match self.graph.constant(content)? {
            Constant::External(_, id) => self.module.externals[id].bits,
            constant => constant.bits()?,
        };
        let is_box = content != self.uses.source(node);
        Some(if is_box { self.graph.ty(content).box_bits(bits).bits() } else { bits })
    }

    pub(super) fn register(&mut self, node: Node) -> Register {
        let node = self.uses.source(node);
        if let Some(bits) = self.constant(node) {
            return self.copy(self.width(node), bits);
        }
        let content = self.uses.content(node);
        if content == node { self.result(node) } else { self.boxed(content) }
    }

    /// An immediate or a register.
    pub(super) fn value(&mut self, node: Node) -> Operand {
        self.constant(node).map_or_else(|| self.register(node).into(), Operand::from)
    }

    // ANCHOR: operand
    /// An immediate, a memory operand or a register. It must be read before anything is written.
    pub(super) fn operand(&mut self, node: Node) -> Operand {
        let node = self.uses.source(node);
        if self.can_fold(node) { self.place(node).into() } else { self.value(node) }
    }

    /// Whether the node is a load that its one use can do for itself.
    pub(super) fn can_fold(&self, node: Node) -> bool {
        self.access_width(node).is_some_and(|width| width == self.width(node))
            && self.uses.is_used_once(node)
            && self.uses.epoch(node) == self.epoch
            && self.backend.has_memory_operands()
    }
    // ANCHOR_END: operand

    /// A test for a `Bool`. If it can, it asks the `Bool`'s own question again.
    pub(super) fn test(&mut self, node: Node) -> Test {
        let (mut node, mut negated) = (self.uses.source(node), false);
        while self.graph.op(node) == Op::Not && self.uses.is_used_once(node) {
            (node, negated) = (self.uses.source(self.graph.operands(node)[0]), !negated);
        }
        let fuses = match self.graph.op(node) {
            Op::CompareInt(_) | Op::CompareFloat(_) | Op::Same | Op::HasKind(_) | Op::Truthy(_) => {
                self.uses.can_sink(node, self.block)
            }
            Op::HasCellKind(_) => self.uses.epoch(node) == self.epoch,
            _ => false,
        };
        let test = if fuses { self.question(node) } else { !Test::equal(I32, self.operand(node), 0) };
        test.negated_if(negated)
    }

    /// What a comparison asks, or what a guard requires.
    pub(super) fn question(&mut self, node: Node) -> Test {
        let (graph, operands) = (self.graph, self.graph.operands(node));
        if let Some(test) = self.bit_test(node) {
            return test;
        }
        let mut compare = |width, condition| {
            let (left, right) = (self.operand(operands[0]), self.operand(operands[1]));
            Test::compare(width, left, condition, right)
        };
        match graph.op(node) {
            Op::CompareInt(condition) => compare(I32, condition.into()),
            Op::CompareFloat(condition) => compare(F64, condition.into()),
            Op::GuardBounds => compare(I32, Condition::Below),
            Op::Same | Op::GuardSame(_) => compare(graph.ty(operands[0]).into(), Condition::Equal),
            Op::HasKind(kinds) | Op::GuardKinds(kinds) => {
                Test::has_kind(self.operand(operands[0]), kinds).among(self.graph.kinds(operands[0]))
            }
            Op::Truthy(rules) => {
                Test::truthy(self.register(operands[0]), rules).among(self.graph.kinds(operands[0]))
            }
            Op::HasCellKind(test) | Op::GuardCellKind(test) => self.cell_kind_test(operands[0], test),
            Op::GuardShape => {
                Test::equal(I32, self.register(operands[0]).at(cell::TAG_OFFSET), self.operand(operands[1]))
            }
            Op::Not => !self.test(operands[0]),
            Op::Guard(_) => self.test(operands[1]),
            Op::GuardStack | Op::GuardInterrupt => {
                let limit = self.conventions.context.at(Context::STACK_LIMIT_OFFSET);
                Test::compare(Pointer, self.conventions.stack_pointer, Condition::AboveOrEqual, limit)
            }
            op => unreachable!("{op} asks no question"),
        }
    }

    /// Matches a comparison of `a & b` with zero.
    fn bit_test(&mut self, node: Node) -> Option<Test> {
        use patas_mir::Condition::{Equal, NotEqual};
        let Op::CompareInt(condition @ (Equal | NotEqual)) = self.graph.op(node) else { return None };
        let [masked, zero] = [0, 1].map(|index| self.uses.source(self.graph.operands(node)[index]));
        let fuses = matches!(self.graph.op(masked), Op::Int(IntOp::And, _))
            && self.constant(zero) == Some(0)
            && self.uses.is_used_once(masked)
            && self.uses.can_sink(masked, self.block);
        fuses.then(|| {
            let [bits, mask] = self.ordered(masked, true);
            Test::any_bits(I32, self.operand(bits), self.operand(mask)).negated_if(condition == Equal)
        })
    }

    fn cell_kind_test(&mut self, cell: Node, KindTest { mask, expected }: KindTest) -> Test {
        let kind = self.register(cell).at(cell::KIND_OFFSET);
        let any_set = Test::any_bits(I8, kind, u32::from(mask));
        match mask {
            u8::MAX => Test::equal(I8, kind, u32::from(expected)),
            _ if expected == 0 => !any_set,
            _ if expected == mask && mask.is_power_of_two() => any_set,
            _ => {
                let kind = self.copy(I8, kind);
                Test::equal(I32, self.compute(IntOp::And, I32, kind, u32::from(mask)), u32::from(expected))
            }
        }
    }
}
