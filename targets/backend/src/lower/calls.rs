//! Calls to guest code, sites and helpers.

use patas_layout::context::Context;
use patas_layout::frame;
use patas_layout::function::FunctionHead;
use patas_lir::Width::{I8, I32, I64, Pointer};
use patas_lir::{
    Address, Class, Emit, Fixed, Inst, Instruction, Operand, Register, RegisterSet, Type, Width,
};
use patas_mir::{Exits, FunctionId, Helper, HelperKind, Node, Reason};

use super::Lowering;
use crate::{CPlace, Error};

/// How a call uses registers.
struct Linkage {
    passes: Vec<Fixed>,
    result: Option<Fixed>,
    preserved: RegisterSet,
}

impl Lowering<'_> {
    pub(super) fn call_any(&mut self, node: Node) {
        let callee = self.value(self.graph.operands(node)[0]);
        let in_frame = self.write_frame(node, callee);
        // The call's exit may read the callee too, and so the call cannot ask to have it in a register.
        let callee = if self.backend.has_memory_operands() { callee } else { in_frame.into() };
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
        let arguments =
            self.conventions.helper_arguments(operands.iter().map(|&operand| self.width(operand)));
        let arguments = arguments.ok_or(Error::TooManyArguments(helper.name))?;
        let (mut passes, bytes) = (Vec::new(), arguments.stack_bytes as u32);
        for (&operand, place) in operands.iter().zip(arguments.places) {
            match place {
                CPlace::Register(register) => passes.push(Fixed { value: self.register(operand), register }),
                CPlace::Stack(offset) => {
                    let value = self.value(operand);
                    self.store(self.width(operand), self.conventions.stack_pointer.at(offset), value);
                }
            }
        }
        self.function.outgoing_bytes = self.function.outgoing_bytes.max(bytes);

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
            _ if bytes == 0 => (Inst::CallRust { function }, RegisterSet::EMPTY),
            _ => (Inst::CallRustWithStack { function, bytes }, RegisterSet::EMPTY),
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

    /// Gives the callee's slot.
    fn write_frame(&mut self, node: Node, callee: Operand) -> Address {
        let operands = self.graph.operands(node);
        let top = self.copy(Pointer, self.conventions.context.at(Context::TOP_OFFSET));
        self.store(I64, top.at(frame::ARGUMENT_COUNT_OFFSET), operands.len() - frame::FIRST_ARGUMENT);
        self.store(I64, top.at(frame::register_offset(frame::CALLEE)), callee);
        self.store_words(top.at(frame::register_offset(frame::RECEIVER)), &operands[frame::RECEIVER..]);
        top.at(frame::register_offset(frame::CALLEE))
    }

    fn guest_call(&mut self, node: Node, call: Inst, passes: Vec<Fixed>) {
        let result = self.registers[node].map(|value| Fixed { value, register: self.conventions.result });
        self.finish_call(node, call, Linkage { passes, result, preserved: RegisterSet::EMPTY });
    }

    fn finish_call(&mut self, node: Node, call: Inst, Linkage { passes, result, preserved }: Linkage) {
        // A stub returns whatever its call gives, thrown or not.
        let exits = self.graph.op(node).effects().exits == Exits::Afterwards && self.stub.is_none();
        let guard = exits.then(|| self.guard(node, Reason::Thrown));
        let clobbers =
            self.conventions.allocatable - preserved - result.iter().map(|result| result.register).collect();
        let receives = Vec::from_iter(result);
        let mut call =
            Instruction { passes, receives, clobbers, guard, ..Instruction::new(call, self.origin) };
        call.copy_captured_passes(|value| self.copy(self.function.registers[value.number()].width, value));
        self.instructions.push(call);
    }
}
