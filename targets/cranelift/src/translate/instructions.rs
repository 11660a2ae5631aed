//! The counterpart in Cranelift of each [primitive](crate::expand::is_primitive) instruction.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{
    InstBuilder, JumpTableData, MemFlagsData, StackSlotData, StackSlotKind, Type, Value,
};
use patas_lir::{Conversion, FloatOp, FloatUnary, Inst, IntOp, Label, Operand, Register};

use super::operands::type_of;
use super::{Translator, UNREACHABLE};
use crate::thunks::Thunk;

impl Translator<'_, '_, '_> {
    pub(super) fn primitive(&mut self, inst: &Inst) {
        match *inst {
            Inst::Store { width, address, value } if address.base == self.conventions.stack_pointer => {
                let value = self.read(type_of(width), value);
                self.pass_on_stack(address.offset, value);
            }
            Inst::Store { width, address, value } => {
                let value = self.read(type_of(width), value);
                self.store(address, value);
            }
            Inst::Checked { op, to, left, right, overflow } => {
                let (left, right) = (self.read(I32, left), self.read(I32, right));
                let outcome = match op {
                    IntOp::Add => self.ins().sadd_overflow(left, right),
                    IntOp::Sub => self.ins().ssub_overflow(left, right),
                    _ => self.ins().smul_overflow(left, right),
                };
                self.write_or_leave(to, outcome, overflow);
            }
            Inst::SubtractOrBorrow { right, to, left, borrow } => {
                let (left, right) = (self.read(I64, left), self.read(I64, right));
                let outcome = self.ins().usub_overflow(left, right);
                self.write_or_leave(to, outcome, borrow);
            }
            Inst::TryTruncate { to, from, gave_up } => {
                let outcome = self.try_truncate(from);
                self.write_or_leave(to, outcome, gave_up);
            }
            Inst::Branch { test, target } => {
                let (holds, target) = (self.test(test), self.target(target));
                self.branch(holds, target);
            }
            Inst::Jump { target } => {
                let target = self.target(target);
                self.jump(target);
            }
            Inst::Switch { index, ref cases, otherwise } => self.switch(index, cases, otherwise),
            Inst::Receive {} => {}
            Inst::Keep { cell } => self.keep_alive(cell),
            Inst::Call { code } => self.call_address(code),
            Inst::CallEntry { entry } => self.call_entry(entry),
            Inst::CallRust { function } => self.call_rust(Thunk::Rust { function }),
            Inst::CallRustWithStack { function, bytes } => {
                self.call_rust(Thunk::RustWithStack { function, bytes })
            }
            Inst::CallRoutine { routine } => self.call_keeping(routine),
            Inst::Return {} => {
                let result = self.whole(self.conventions.result);
                self.ret(result);
            }
            Inst::Trap {} => self.trap(),
            _ => {
                let (to, value) = self.compute(inst);
                self.write(to, value);
            }
        }
    }

    /// For an instruction that only gives a result.
    fn compute(&mut self, inst: &Inst) -> (Register, Value) {
        match *inst {
            Inst::Move { width, to, from } => (to, self.read(type_of(width), from)),
            // This is a cell of its own, in the room of a `reserve`. Cranelift would work a plain sum out anew at
            // each use, and keep only the first cell's address where the collector can see it.
            Inst::AddressOf { to, address } if to.is_virtual() => {
                let (room, offset) = (self.read(I64, address.base), self.read(I64, address.offset));
                assert!(address.index.is_none() && address.offset >= 0, "a cell lies in its room");
                (to, self.ins().uadd_overflow_trap(room, offset, UNREACHABLE))
            }
            Inst::AddressOf { to, address } => (to, self.address(address)),
            Inst::Int { op, width, to, left, right } => (to, self.int(op, type_of(width), left, right)),
            Inst::RotateLeft { count, to, from } => {
                let from = self.read(I32, from);
                (to, self.ins().rotl_imm_u(from, i64::from(count)))
            }
            Inst::Float { op, to, left, right } => (to, self.float(op, left, right)),
            Inst::FloatUnary { op, to, from } => (to, self.float_unary(op, from)),
            Inst::Convert { conversion, to, from } => (to, self.convert(conversion, from)),
            Inst::Set { to, test } => (to, self.test(test)),
            Inst::Select { width, to, test, if_true, if_false } => {
                let [if_true, if_false] = [if_true, if_false].map(|it| self.read(type_of(width), it));
                let holds = self.test(test);
                (to, self.ins().select(holds, if_true, if_false))
            }
            _ => unreachable!("{inst:?} is not primitive"),
        }
    }

    fn write_or_leave(&mut self, to: Register, (result, failed): (Value, Value), label: Label) {
        self.write(to, result);
        let target = self.target(label);
        self.branch(failed, target);
    }

    fn int(&mut self, op: IntOp, ty: Type, left: Register, right: Operand) -> Value {
        let (left, right) = (self.read(ty, left), self.read(ty, right));
        match op {
            IntOp::Add => self.ins().iadd(left, right),
            IntOp::Sub => self.ins().isub(left, right),
            IntOp::Mul => self.ins().imul(left, right),
            IntOp::Div => self.ins().sdiv(left, right),
            IntOp::Rem => self.ins().srem(left, right),
            IntOp::And => self.ins().band(left, right),
            IntOp::Or => self.ins().bor(left, right),
            IntOp::Xor => self.ins().bxor(left, right),
            IntOp::ShiftLeft => self.ins().ishl(left, right),
            IntOp::ShiftRight => self.ins().sshr(left, right),
            IntOp::ShiftRightUnsigned => self.ins().ushr(left, right),
        }
    }

    fn float(&mut self, op: FloatOp, left: Register, right: Operand) -> Value {
        let (left, right) = (self.read(F64, left), self.read(F64, right));
        match op {
            FloatOp::Add => self.ins().fadd(left, right),
            FloatOp::Sub => self.ins().fsub(left, right),
            FloatOp::Mul => self.ins().fmul(left, right),
            FloatOp::Div => self.ins().fdiv(left, right),
        }
    }

    fn float_unary(&mut self, op: FloatUnary, from: Register) -> Value {
        let from = self.read(F64, from);
        match op {
            FloatUnary::Negate => self.ins().fneg(from),
            FloatUnary::Abs => self.ins().fabs(from),
            FloatUnary::Sqrt => self.ins().sqrt(from),
            FloatUnary::Floor => self.ins().floor(from),
            FloatUnary::Ceil => self.ins().ceil(from),
        }
    }

    fn convert(&mut self, conversion: Conversion, from: Register) -> Value {
        let ty = match conversion {
            Conversion::SignExtend
            | Conversion::Int32ToFloat
            | Conversion::Uint32ToFloat
            | Conversion::SingleToFloat => I32,
            Conversion::FloatToInt32 | Conversion::FloatToBits | Conversion::FloatToSingle => F64,
            Conversion::BitsToFloat => I64,
        };
        let from = self.read(ty, from);
        match conversion {
            Conversion::SignExtend => self.ins().sextend(I64, from),
            Conversion::Int32ToFloat => self.ins().fcvt_from_sint(F64, from),
            Conversion::Uint32ToFloat => self.ins().fcvt_from_uint(F64, from),
            Conversion::FloatToInt32 => self.ins().fcvt_to_sint_sat(I32, from),
            Conversion::FloatToBits => self.ins().bitcast(I64, MemFlagsData::new(), from),
            Conversion::BitsToFloat => self.ins().bitcast(F64, MemFlagsData::new(), from),
            Conversion::FloatToSingle => {
                let single = self.ins().fdemote(F32, from);
                self.ins().bitcast(I32, MemFlagsData::new(), single)
            }
            Conversion::SingleToFloat => {
                let single = self.ins().bitcast(F32, MemFlagsData::new(), from);
                self.ins().fpromote(F64, single)
            }
        }
    }

    /// Cranelift has no use of a value that emits nothing, so this stores it in a slot of its own.
    fn keep_alive(&mut self, cell: Operand) {
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, I64.bytes(), I64.bytes().ilog2() as u8);
        let (cell, slot) = (self.read(I64, cell), self.builder.create_sized_stack_slot(slot));
        let address = self.ins().stack_addr(I64, slot, 0);
        self.ins().store(MemFlagsData::trusted(), cell, address, 0);
    }

    /// Gives the low half of the whole part, and whether the conversion may have saturated. NaN gives 0.
    fn try_truncate(&mut self, from: Register) -> (Value, Value) {
        let from = self.read(F64, from);
        let whole = self.ins().fcvt_to_sint_sat(I64, from);
        let doubled = self.ins().iadd(whole, whole);
        let changed = self.ins().bxor(whole, doubled);
        let is_huge = self.ins().icmp_imm_s(IntCC::SignedLessThan, changed, 0);
        (self.ins().ireduce(I32, whole), is_huge)
    }

    fn switch(&mut self, index: Register, cases: &[Label], otherwise: Label) {
        let index = self.read(I32, index);
        let mut edge = |label| {
            let block = self.target(label);
            self.builder.func.dfg.block_call(block, &[])
        };
        let cases: Vec<_> = cases.iter().copied().map(&mut edge).collect();
        let table = JumpTableData::new(edge(otherwise), &cases);
        let table = self.builder.create_jump_table(table);
        self.ins().br_table(index, table);
        self.is_open = false;
    }

    pub(super) fn ret(&mut self, result: Value) {
        self.ins().return_(&[result]);
        self.is_open = false;
    }
}
