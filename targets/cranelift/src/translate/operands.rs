//! Registers, addresses and tests, as Cranelift's values.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::immediates::Ieee64;
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::Variable;
use patas_backend::Conventions;
use patas_layout::context::Context;
use patas_lir::{Address, Condition, Operand, Predicate, Register, RegisterSet, Test, Width};

use super::Translator;

/// Every access is aligned and in bounds. Cranelift moves no such load above the guard that makes it so.
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(super) fn type_of(width: Width) -> Type {
    match width {
        Width::I8 => I8,
        Width::I16 => I16,
        Width::I32 => I32,
        Width::I64 | Width::Pointer => I64,
        Width::F64 => F64,
    }
}

fn int_condition(condition: Condition) -> IntCC {
    match condition {
        Condition::Equal => IntCC::Equal,
        Condition::NotEqual => IntCC::NotEqual,
        Condition::Less => IntCC::SignedLessThan,
        Condition::LessOrEqual => IntCC::SignedLessThanOrEqual,
        Condition::Greater => IntCC::SignedGreaterThan,
        Condition::GreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
        Condition::Below => IntCC::UnsignedLessThan,
        Condition::BelowOrEqual => IntCC::UnsignedLessThanOrEqual,
        Condition::Above => IntCC::UnsignedGreaterThan,
        Condition::AboveOrEqual => IntCC::UnsignedGreaterThanOrEqual,
    }
}

fn float_condition(condition: Condition) -> FloatCC {
    match condition {
        Condition::Equal => FloatCC::Equal,
        Condition::NotEqual => FloatCC::NotEqual,
        Condition::Less | Condition::Below => FloatCC::LessThan,
        Condition::LessOrEqual | Condition::BelowOrEqual => FloatCC::LessThanOrEqual,
        Condition::Greater | Condition::Above => FloatCC::GreaterThan,
        Condition::GreaterOrEqual | Condition::AboveOrEqual => FloatCC::GreaterThanOrEqual,
    }
}

fn negated_if<C: CondCode>(condition: C, negated: bool) -> C {
    if negated { condition.complement() } else { condition }
}

impl Translator<'_, '_, '_> {
    /// All that a register holds.
    pub(super) fn whole(&mut self, register: Register) -> Value {
        self.open();
        match self.variable(register) {
            Some(variable) => self.builder.use_var(variable),
            None if register == self.conventions.context => self.ins().get_pinned_reg(I64),
            None if register == self.conventions.stack_pointer => self.ins().get_stack_pointer(I64),
            None if register == self.conventions.frame_pointer => self.ins().get_frame_pointer(I64),
            None => self.values[register.number()].expect("a register is written before it is read"),
        }
    }

    pub(super) fn write(&mut self, register: Register, value: Value) {
        self.open();
        let value = self.resize(value, self.type_in(register));
        match self.variable(register) {
            Some(variable) => self.builder.def_var(variable, value),
            None => self.values[register.number()] = Some(value),
        }
        if !register.is_virtual() {
            self.written = self.written | RegisterSet::of(&[register]);
        }
    }

    /// What stands for a register that may be written twice.
    fn variable(&mut self, register: Register) -> Option<Variable> {
        let &Conventions { context, stack_pointer, frame_pointer, .. } = self.conventions;
        let owner = match register.is_virtual() {
            true if self.result == Some(register) => None,
            false if ![context, stack_pointer, frame_pointer].contains(&register) => Some(register),
            _ => return None,
        };
        let ty = self.type_in(register);
        Some(*self.variables.entry((owner, ty)).or_insert_with(|| self.builder.declare_var(ty)))
    }

    /// LIR ignores the rest of what it reads, and zeroes the rest of what it writes.
    fn resize(&mut self, value: Value, ty: Type) -> Value {
        match self.builder.func.dfg.value_type(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.ins().uextend(ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.ins().ireduce(ty, value),
        }
    }

    pub(super) fn read(&mut self, ty: Type, operand: impl Into<Operand>) -> Value {
        match operand.into() {
            Operand::Immediate(bits) if ty == F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            Operand::Immediate(bits) => self.ins().iconst(ty, bits),
            Operand::Register(register) => {
                let value = self.whole(register);
                self.resize(value, ty)
            }
            // Another thread raises it to interrupt a loop, so an earlier load will not do.
            Operand::Memory(address)
                if address == self.conventions.context.at(Context::STACK_LIMIT_OFFSET) =>
            {
                let address = self.address(address);
                self.ins().atomic_load(ty, TRUSTED, address)
            }
            Operand::Memory(address) => {
                let base = self.indexed(address);
                self.ins().load(ty, TRUSTED, base, address.offset)
            }
        }
    }

    pub(super) fn store(&mut self, address: Address, value: Value) {
        let base = self.indexed(address);
        self.ins().store(TRUSTED, value, base, address.offset);
    }

    /// The start of the free slots of the register stack.
    pub(super) fn top(&mut self) -> Value {
        self.read(I64, self.conventions.context.at(Context::TOP_OFFSET))
    }

    pub(super) fn load_slot(&mut self, top: Value, offset: usize) -> Value {
        self.ins().load(I64, TRUSTED, top, offset as i32)
    }

    pub(super) fn store_slot(&mut self, top: Value, offset: usize, value: Value) {
        self.ins().store(TRUSTED, value, top, offset as i32);
    }

    pub(super) fn address(&mut self, address: Address) -> Value {
        let base = self.indexed(address);
        self.ins().iadd_imm_s(base, i64::from(address.offset))
    }

    /// An address without its offset. If Cranelift keeps only this across a call, it still lies in the cell.
    fn indexed(&mut self, address: Address) -> Value {
        let base = self.read(I64, address.base);
        let Some(index) = address.index else { return base };
        let index = self.read(I64, index);
        let scaled = self.ins().ishl_imm_u(index, i64::from(address.shift));
        self.ins().iadd(base, scaled)
    }

    /// Gives 1 if the test holds, and 0 if not.
    pub(super) fn test(&mut self, Test { predicate, negated, width, left, right }: Test) -> Value {
        let ty = type_of(width);
        let left = self.read(ty, left);
        let (condition, left, right) = match predicate {
            Predicate::Compare(condition) if ty == F64 => {
                let right = self.read(ty, right);
                return self.ins().fcmp(negated_if(float_condition(condition), negated), left, right);
            }
            Predicate::Compare(condition) => (condition, left, self.read(ty, right)),
            Predicate::CompareHigh(condition) => {
                let high = self.ins().ushr_imm_u(left, i64::from(u32::BITS));
                (condition, self.resize(high, I32), self.read(I32, right))
            }
            Predicate::AnyBits => {
                let right = self.read(ty, right);
                let common = self.ins().band(left, right);
                (Condition::NotEqual, common, self.read(ty, 0))
            }
            Predicate::HasKind { .. } | Predicate::Truthy { .. } => unreachable!("such a test is expanded"),
        };
        self.ins().icmp(negated_if(int_condition(condition), negated), left, right)
    }
}
