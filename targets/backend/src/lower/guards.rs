//! Exits, and the values that they keep alive.
//!
//! The allocator weighs a use by an exit almost like a real one, so a value that a loop only carries for its
//! exits would take a register from one that it computes with. Such a value is *parked*: it is stored in the
//! frame once, where it is made, and the loop's exits read that copy.

use patas_lir::{Emit, Guard, Label, Location, Test, Type};
use patas_mir::{Node, Reason};

use super::Lowering;

impl Lowering<'_> {
    /// Emits an instruction that can take the exit of a node which has one reason to.
    pub(super) fn guarded(&mut self, node: Node, emit: impl FnOnce(&mut Self, Label)) {
        self.checking(node, self.graph.op(node).reason().expect("the op has one reason to exit"), emit);
    }

    pub(super) fn checking(&mut self, node: Node, reason: Reason, emit: impl FnOnce(&mut Self, Label)) {
        let guard = self.guard(node, reason);
        emit(self, guard.label);
        self.last().passes = self.stub.as_ref().map_or(Vec::new(), |stub| stub.arrivals(self.conventions));
        self.last().guard = Some(guard);
    }

    pub(super) fn exit_if(&mut self, node: Node, reason: Reason, test: Test) {
        self.checking(node, reason, |lir, exit| lir.branch(test, exit));
    }

    pub(super) fn guard(&mut self, node: Node, reason: Reason) -> Box<Guard> {
        let values =
            self.graph.exit_inputs(node).map(|value| self.locate(self.uses.captured(value, node))).collect();
        Box::new(Guard {
            label: self.function.new_guard_label(),
            reason,
            exit: self.graph.nodes[node].exit,
            values,
        })
    }

    fn locate(&mut self, value: Node) -> (Location, Type) {
        let ty = self.graph.ty(value);
        if let Some(bits) = self.constant(value) {
            return (Location::Constant(bits), ty);
        }
        let mut register = self.result(value);
        if self.uses.is_idle_in(value, self.block) {
            register = *self.parked[value].get_or_insert_with(|| self.function.new_register(ty.into(), true));
        }
        (Location::Register(register), ty)
    }

    /// Follows a node's definition.
    pub(super) fn park(&mut self, node: Node) {
        if let Some(copy) = self.parked[node] {
            let original = self.result(node);
            self.mov(self.width(node), copy, original);
        }
    }
}
