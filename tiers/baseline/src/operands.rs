//! Reading operands and writing results, with the little that one forward pass can know about them.
//!
//! Every result is stored in the frame at once, so the frame is always right. That is why a slow path can
//! start over from its operands, and why the collector and on-stack replacement need no tables.

use std::fmt;

use patas_bytecode::{Operand, Register};
use patas_layout::{Kinds, Value};
use patas_lir::Width::I64;
use patas_lir::{self as lir, Address, Emit, Test, Width};
use patas_vm::describe_value;

use crate::compiler::Compiler;

// ANCHOR: known
/// What holds at this point of the current block.
#[derive(Default)]
pub struct Known {
    /// The register whose value is also in the accumulator.
    accumulator: Option<Register>,
    /// Each register's kinds, with the block in which they were learned. So forgetting them all is one step.
    kinds: Vec<(u32, Kinds)>,
    block: u32,
}
// ANCHOR_END: known

impl Known {
    pub fn start_block(&mut self) {
        self.block += 1;
        self.forget_accumulator();
    }

    pub fn forget_accumulator(&mut self) {
        self.accumulator = None;
    }

    pub fn narrow(&mut self, register: Register, kinds: Kinds) {
        if self.kinds.len() <= register.index() {
            self.kinds.resize(register.index() + 1, (0, Kinds::ANY));
        }
        self.kinds[register.index()] = (self.block, kinds);
    }

    fn kinds(&self, register: Register) -> Kinds {
        let learned = self.kinds.get(register.index()).filter(|&&(block, _)| block == self.block);
        learned.map_or(Kinds::ANY, |&(_, kinds)| kinds)
    }
}

/// An operand, as the instruction that reads it finds it.
#[derive(Clone, Copy)]
pub struct Input {
    /// The quickest place to read it, until the instruction overwrites the accumulator.
    pub place: lir::Operand,
    /// Its slot in the frame, or the constant.
    pub home: lir::Operand,
    pub kinds: Kinds,
}

impl Input {
    pub fn constant(self) -> Option<Value> {
        let lir::Operand::Immediate(bits) = self.home else { return None };
        Some(Value::from_bits(bits as u64))
    }

    /// The same operand, for when the accumulator no longer holds it.
    pub fn at_home(self) -> Self {
        Self { place: self.home, ..self }
    }

    /// A test that takes no code if what is known decides it.
    pub fn has_kind(self, kinds: Kinds) -> Test {
        Test::has_kind(self.place, kinds).among(self.kinds)
    }
}

impl From<Value> for Input {
    fn from(constant: Value) -> Self {
        Self { place: constant.into(), home: constant.into(), kinds: constant.kind() }
    }
}

impl Compiler<'_> {
    pub fn slot(&self, register: Register) -> Address {
        self.frames.slot(register)
    }

    pub fn constant(&self, value: Value) -> Input {
        let name = fmt::from_fn(|f| f.write_str(&describe_value(value)));
        value.as_address().map_or(value, |cell| value.with_address(self.address(cell, name))).into()
    }

    pub fn input(&self, operand: Operand) -> Input {
        let Some(register) = operand.as_register() else {
            return self.constant(self.body.constants[operand.as_constant().expect("it is not a register")]);
        };
        let home = self.slot(register).into();
        let is_at_hand = self.known.accumulator == Some(register);
        let place = if is_at_hand { self.registers.accumulator.into() } else { home };
        Input { place, home, kinds: self.known.kinds(register) }
    }

    /// The register that holds `operand`, which is loaded into `spare` unless it is in one already.
    pub fn in_register(
        &mut self,
        width: Width,
        operand: lir::Operand,
        spare: lir::Register,
    ) -> lir::Register {
        if let lir::Operand::Register(register) = operand {
            return register;
        }
        self.asm.mov(width, spare, operand);
        spare
    }

    /// Stores `values` in a row from `first` on, through `spare`. A repeated value is loaded once.
    pub fn store_all(&mut self, first: Address, values: impl Iterator<Item = Input>, spare: lir::Register) {
        let mut loaded = None;
        for (index, Input { place, .. }) in values.enumerate() {
            let register = if loaded == Some(place) { spare } else { self.in_register(I64, place, spare) };
            if register == spare {
                loaded = Some(place);
            }
            self.asm.store(I64, first.plus(index * size_of::<Value>()), register);
        }
    }

    pub fn copy(&mut self, dst: Register, from: Input) {
        self.asm.mov(I64, self.registers.accumulator, from.place);
        self.finish(dst, from.kinds);
    }

    // ANCHOR: finish
    /// Makes the accumulator, which has one of `kinds`, the instruction's result.
    pub fn finish(&mut self, dst: Register, kinds: Kinds) {
        self.asm.store(I64, self.slot(dst), self.registers.accumulator);
        self.known.accumulator = Some(dst);
        self.known.narrow(dst, kinds);
    }
    // ANCHOR_END: finish
}
