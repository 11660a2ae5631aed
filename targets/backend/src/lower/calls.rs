//! Calls to guest code, sites and helpers.

use patas_layout::context::Context;
use patas_layout::frame;
use patas_layout::function::FunctionHead;
use patas_lir::Width::{I8, I32, I64, Pointer};
use patas_lir::{Class, Emit, Fixed, Inst, Location, Operand, Register, RegisterSet, Type, Width};
use patas_mir::{Exits, FunctionId, Helper, HelperKind, Node, Reason};

use super::Lowering;
use crate::Error;

/// How a call uses registers.
struct Linkage {
    passes: Vec<Fixed>,
    result: Option<Fixed>,
    preserved: RegisterSet,
}

impl Lowering<'_> {
    pub(super) fn call_any(&mut self, node: Node) {
        let callee = self.value(self.graph.operands(node)[0]);
        self.write_frame(node, callee);
        self.guest_call(node, Inst::CallValue { callee }, Vec::new());
    }

    pub(super) fn call_known(&mut self, node: Node, function: FunctionId) {
        let (info, operands) = (&self.module.functions[function], self.graph.operands(node));
        let through =
            |offset: usize| Inst::CallEntry { entry: self.module.externals[info.cell].bits + offset as u64 };
        if !self.conventions.has_register_entry(info.parameter_count, info.reads_actual_arguments) {
            let (call, callee) = (through(FunctionHead::ENTRY_OFFSET), self.boxed(operands[0]));
            self.write_frame(node, callee.into());
            return self.guest_call(node, call, Vec::new());
        }
        let call = through(FunctionHead::REGISTER_ENTRY_OFFSET);
        let registers =
            &self.conventions.arguments[..frame::FIRST_ARGUMENT + usize::from(info.parameter_count)];
        let mut passes = self.pass(operands, registers);
        for &register in &registers[passes.len()..] {
            passes.push(Fixed { value: self.copy(I64, self.module.padding), register });
        }
        self.guest_call(node, call, passes);
    }

    pub(super) fn run_site(&mut self, node: Node) {
        let passes = self.pass(self.graph.operands(node), &self.conventions.stub_registers());
        self.guest_call(node, Inst::CallSite {}, passes);
    }

    pub(super) fn call_helper(&mut self, node: Node, helper: &'static Helper) -> Result<(), Error> {
        let (c, operands, function) = (&self.conventions.c, self.graph.operands(node), helper.entry());
        let widths = [Pointer].into_iter().chain(operands.iter().map(|&operand| self.width(operand)));
        let registers = c.assign(widths).ok_or(Error::TooManyArguments(helper.name))?;
        let passes = self.pass(operands, &registers[1..]);

        // C leaves the rest of the register undefined.
        let narrow = helper
            .result
            .filter(|&ty| Width::from(ty) == I32)
            .map(|ty| if ty == Type::Bool { I8 } else { I32 });
        let raw = self.registers[node].map(|own| if narrow.is_some() { self.temporary(I64) } else { own });
        let result = raw.map(|value| Fixed {
            value,
            register: if value.class() == Class::Int { c.result } else { c.float_result },
        });
        let (call, preserved) = match helper.kind() {
            HelperKind::Leaf => (Inst::CallLeaf { function }, c.preserved),
            // The collector must find every pointer, and C might hide a register's from it.
            HelperKind::Collecting | HelperKind::Throwing => {
                (Inst::CallRust { function }, RegisterSet::EMPTY)
            }
        };
        self.finish_call(node, call, Linkage { passes, result, preserved });
        if let (Some(width), Some(raw)) = (narrow, raw) {
            let to = self.result(node);
            self.mov(width, to, raw);
        }
        Ok(())
    }

    fn pass(&mut self, values: &[Node], registers: &[Register]) -> Vec<Fixed> {
        values
            .iter()
            .zip(registers)
            .map(|(&value, &register)| Fixed { value: self.register(value), register })
            .collect()
    }

    fn write_frame(&mut self, node: Node, callee: Operand) {
        let operands = self.graph.operands(node);
        let top = self.copy(Pointer, self.conventions.context.at(Context::TOP_OFFSET));
        self.store(I64, top.at(frame::ARGUMENT_COUNT_OFFSET), operands.len() - frame::FIRST_ARGUMENT);
        self.store(I64, top.at(frame::register_offset(frame::CALLEE)), callee);
        self.store_words(top.at(frame::register_offset(frame::RECEIVER)), &operands[frame::RECEIVER..]);
    }

    fn guest_call(&mut self, node: Node, call: Inst, passes: Vec<Fixed>) {
        let result = self.registers[node].map(|value| Fixed { value, register: self.conventions.result });
        self.finish_call(node, call, Linkage { passes, result, preserved: RegisterSet::EMPTY });
    }

    fn finish_call(&mut self, node: Node, call: Inst, Linkage { mut passes, result, preserved }: Linkage) {
        // A stub returns whatever its call gives, thrown or not.
        let exits = self.graph.op(node).effects().exits == Exits::Afterwards && self.stub.is_none();
        let guard = exits.then(|| self.guard(node, Reason::Thrown));
        // The allocator gives a value one place during an instruction, and what the exit reads must be in the frame.
        for Fixed { value, .. } in &mut passes {
            if guard
                .iter()
                .flat_map(|guard| &guard.values)
                .any(|&(place, _)| place == Location::Register(*value))
            {
                *value = self.copy(self.function.registers[value.number()].width, *value);
            }
        }
        let clobbers =
            self.conventions.allocatable - preserved - result.iter().map(|result| result.register).collect();
        self.emit(call);
        let call = self.last();
        (call.passes, call.receives, call.clobbers, call.guard) =
            (passes, Vec::from_iter(result), clobbers, guard);
    }
}
