//! For 32-bit targets: turns each `I64` virtual register into two, between lowering and allocation.
//!
//! ```text
//! v1 = mov<i64> [v0 + 24]                  v1 = mov<i32> [v0 + 24]
//!                                          v5 = mov<i32> [v0 + 28]
//! v2 = unbox<int32> v1 -> L1               branch !equal<i32>(v5, tag) -> L1
//! v3 = checked<add> v2, 1 -> L2            v3 = checked<add> v1, 1 -> L2
//! v4 = box_value<int32> v3                 store<i32> [v0 + 24], v3
//! store<i64> [v0 + 24], v4                 store<i32> [v0 + 28], tag
//! ```
//!
//! A half is a register or a constant, so boxing and unboxing are mostly renaming, and a half that nothing
//! reads is dropped afterwards. The high half of any narrower register is zero.
//!
//! A few instructions branch within their expansion and need all of a value, as a test of truth does. They
//! stay as they are, with the low half as their operand and the other in [`Instruction::high_half`], and the
//! assembler splits them as it does any instruction on a pair of fixed registers.

pub(crate) mod halves;
mod unused;

use patas_lir::Width::{I32, I64, Pointer};
use patas_lir::{
    Address, Condition, Conversion, Emit, Fixed, Function, Guard, Inst, Instruction, IntOp, Label, Location,
    Operand, Predicate, Register, RegisterSet, Test, Type,
};
use patas_mir::Origin;

use self::halves::{Source, ZERO, halves, on_high_half, result_halves};
use crate::Conventions;
use crate::assembler::as_one_comparison;

struct Splitter<'a> {
    conventions: &'a Conventions,
    function: &'a mut Function,
    /// By number, the halves of each register that is no longer just itself.
    known: Vec<Option<[Operand; 2]>>,
    /// What the current block has become so far.
    instructions: Vec<Instruction>,
    origin: Origin,
}

pub(crate) fn split(function: &mut Function, conventions: &Conventions) {
    let (known, labels) = (vec![None; function.registers.len()], function.blocks.keys());
    let mut splitter =
        Splitter { conventions, function, known, instructions: Vec::new(), origin: Origin::default() };
    // Only the edges that close loops go backward, so this meets each definition before its uses.
    labels.for_each(|label| splitter.block(label));
    for register in function.registers.iter_mut().filter(|register| matches!(register.width, I64 | Pointer)) {
        register.width = I32;
    }
    unused::remove(function);
}

impl Emit for Splitter<'_> {
    fn emit(&mut self, inst: Inst) {
        self.instructions.push(Instruction::new(inst, self.origin));
    }
}

impl Splitter<'_> {
    fn block(&mut self, label: Label) {
        let mut block = std::mem::take(&mut self.function.blocks[label]);
        for parameter in std::mem::take(&mut block.parameters) {
            block.parameters.push(parameter);
            block.parameters.extend(self.add_high_half(parameter));
        }
        for instruction in block.instructions.drain(..) {
            let (start, made_for) = (self.instructions.len(), instruction.made_for);
            self.instruction(instruction);
            self.instructions.iter_mut().skip(start).for_each(|half| half.made_for = made_for);
        }

        // The constants among the arguments are made before the jump.
        let last = self.instructions.pop();
        for argument in std::mem::take(&mut block.arguments) {
            block.arguments.push(self.low_register(argument));
            block.arguments.extend(self.high_register(argument));
        }
        self.instructions.extend(last);
        block.instructions.append(&mut self.instructions);
        self.function.blocks[label] = block;
    }

    fn instruction(&mut self, mut instruction: Instruction) {
        self.origin = instruction.origin;
        if let Inst::Move { width: I64, from: Operand::Memory(address), .. }
        | Inst::Store { width: I64, address, .. } = &mut instruction.inst
        {
            *address = self.without_index(*address);
        }
        if let Some((to, sources)) = result_halves(&instruction.inst, |operand| self.halves(operand)) {
            return self.define(to, sources);
        }
        match instruction.inst {
            Inst::Store { width: I64, address, value } => {
                for (offset, half) in [0, size_of::<u32>()].into_iter().zip(self.halves(value)) {
                    self.store(I32, address.plus(offset), half);
                    self.narrow_last();
                }
            }
            Inst::Convert { conversion: Conversion::BitsToFloat, to, from } => {
                let [low, high] = self.halves(from.into()).map(|half| self.in_register(half));
                self.float_from_halves(to, low, high);
            }
            Inst::Select { width: I64, to, test, if_true, if_false } => {
                let [if_true, if_false] = [if_true, if_false].map(|side| self.halves(side.into()));
                let halves = [0, 1].map(|half| self.select_half(test, if_true[half], if_false[half]));
                self.known[to.number()] = Some(halves);
            }
            Inst::Payload { ty, to, from } if ty != Type::Float64 => self.define_payload(to, from),
            Inst::Unbox { ty, to, from, mismatch } if ty != Type::Float64 => {
                instruction.inst = Inst::Branch { test: !Test::has_kind(from, ty.kinds()), target: mismatch };
                self.keep(instruction);
                self.define_payload(to, from);
            }
            _ => self.keep(instruction),
        }
    }

    /// Adds the index to the base once, for both halves.
    fn without_index(&mut self, address: Address) -> Address {
        if address.index.is_none() {
            return address;
        }
        let base = self.function.new_register(Pointer, false);
        self.address_of(base, Address { offset: 0, ..address });
        self.narrow_last();
        Address::new(base, address.offset)
    }

    fn halves(&self, operand: Operand) -> [Operand; 2] {
        halves(operand, |register| {
            let known = self.known.get(register.number()).filter(|_| register.is_virtual());
            known.copied().flatten().unwrap_or([register.into(), ZERO])
        })
    }

    fn is_wide(&self, register: Register) -> bool {
        register.is_virtual() && self.function.registers[register.number()].width == I64
    }

    /// Gives a second register to a value that arrives from elsewhere, if it needs one.
    fn add_high_half(&mut self, register: Register) -> Option<Register> {
        let high = self.is_wide(register).then(|| self.function.new_register(I32, false))?;
        self.known[register.number()] = Some([register.into(), high.into()]);
        Some(high)
    }

    fn define(&mut self, to: Register, sources: [Source; 2]) {
        let parked = self.function.registers[to.number()].parked;
        self.known[to.number()] = Some(sources.map(|source| self.make(source, parked)));
    }

    fn define_payload(&mut self, to: Register, boxed: Operand) {
        let [low, _] = self.halves(boxed);
        self.define(to, [Source::Copy(low), Source::Copy(ZERO)]);
    }

    /// A constant or a register. Only a load, an operation or a parked copy takes an instruction.
    fn make(&mut self, source: Source, parked: bool) -> Operand {
        match source {
            Source::Copy(constant @ Operand::Immediate(_)) => constant,
            Source::Copy(register @ Operand::Register(_)) if !parked => self.halves(register)[0],
            _ => {
                let to = self.function.new_register(I32, parked);
                source.emit(self, to, Self::in_register);
                self.narrow_last();
                to.into()
            }
        }
    }

    fn select_half(&mut self, test: Test, if_true: Operand, if_false: Operand) -> Operand {
        if if_true == if_false {
            return if_true;
        }
        let [if_true, if_false] = [if_true, if_false].map(|side| self.in_register(side));
        let to = self.function.new_register(I32, false);
        self.keep(Instruction::new(Inst::Select { width: I32, to, test, if_true, if_false }, self.origin));
        to.into()
    }

    fn in_register(&mut self, half: Operand) -> Register {
        if let Operand::Register(register) = half { register } else { self.copy(half) }
    }

    fn copy(&mut self, half: Operand) -> Register {
        let to = self.function.new_register(I32, false);
        self.mov(I32, to, half);
        self.narrow_last();
        to
    }

    fn low_register(&mut self, register: Register) -> Register {
        self.in_register(self.halves(register.into())[0])
    }

    fn high_register(&mut self, register: Register) -> Option<Register> {
        self.is_wide(register).then(|| self.in_register(self.halves(register.into())[1]))
    }

    /// Makes the instruction just emitted name low halves, in its addresses above all.
    fn narrow_last(&mut self) {
        let mut last = self.instructions.pop().expect("an instruction was just emitted");
        last.inst.registers(|register| *register = self.low_register(*register));
        self.instructions.push(last);
    }

    /// Passes on an instruction that stays one, with halves for all that it reads, hands on and receives.
    fn keep(&mut self, mut instruction: Instruction) {
        let whole = match &mut instruction.inst {
            Inst::Branch { test, .. } | Inst::Set { test, .. } | Inst::Select { test, .. } => {
                *test = self.test(*test);
                let is_whole = test.width == I64;
                assert!(
                    !is_whole || !matches!(test.right, Operand::Register(_)),
                    "two `I64` registers can only be tested for equality"
                );
                is_whole.then_some(test.left)
            }
            Inst::Unbox { from, .. } | Inst::Payload { from, .. } | Inst::CallValue { callee: from } => {
                Some(*from)
            }
            Inst::WriteBarrier { value, .. } => *value,
            _ => None,
        };
        if let Some(boxed @ Operand::Register(_)) = whole {
            instruction.high_half = Some(self.in_register(self.halves(boxed)[1]));
        }
        instruction.inst.registers(|register| *register = self.low_register(*register));
        if let Some(guard) = &mut instruction.guard {
            self.capture_halves(guard);
        }
        self.pass_halves(&mut instruction);
        self.receive_halves(&mut instruction);
        self.instructions.push(instruction);
    }

    /// A test on `I32`s if one will do, or else the same test.
    fn test(&mut self, test: Test) -> Test {
        let Some(comparison) = as_one_comparison(test).filter(|comparison| comparison.width == I64) else {
            return test;
        };
        let Predicate::Compare(condition @ (Condition::Equal | Condition::NotEqual)) = comparison.predicate
        else {
            return on_high_half(comparison, |operand| self.halves(operand)).unwrap_or(test);
        };
        let (left, right) = (self.halves(comparison.left), self.halves(comparison.right));
        let [low, high] =
            [0, 1].map(|half| self.make(Source::int(IntOp::Xor, left[half], right[half]), false));
        let differences = self.make(Source::int(IntOp::Or, low, high), false);
        Test::compare(I32, differences, condition, 0).negated_if(comparison.negated)
    }

    fn capture_halves(&mut self, guard: &mut Guard) {
        for (location, ty) in std::mem::take(&mut guard.values) {
            let Location::Register(register) = location else {
                guard.values.push((location, ty));
                continue;
            };
            match (self.halves(register.into()), ty) {
                ([Operand::Immediate(low), Operand::Immediate(high)], _) => {
                    guard
                        .values
                        .push((Location::Constant((high as u64) << u32::BITS | u64::from(low as u32)), ty));
                }
                ([low, high], Type::Boxed) => {
                    let low = Location::Register(self.in_register(low));
                    let high = match high {
                        Operand::Immediate(tag) => Location::Constant((tag as u32).into()),
                        _ => Location::Register(self.in_register(high)),
                    };
                    guard.values.extend([(low, ty), (high, Type::Int32)]);
                }
                ([low, _], _) => guard.values.push((Location::Register(self.in_register(low)), ty)),
            }
        }
    }

    fn pass_halves(&mut self, instruction: &mut Instruction) {
        for Fixed { value, register } in std::mem::take(&mut instruction.passes) {
            instruction.passes.push(Fixed { value: self.low_register(value), register });
            let high = self.high_register(value);
            instruction.passes.extend(high.map(|value| Fixed { value, register: self.partner(register) }));
        }
        // Renaming has undone the copies that lowering made, and may have made more of them necessary.
        if instruction.is_call() {
            instruction.copy_captured_passes(|value| {
                let to = self.function.new_register(self.function.registers[value.number()].width, false);
                self.mov(self.conventions.full_width(value.class()), to, value);
                to
            });
        }
    }

    fn receive_halves(&mut self, instruction: &mut Instruction) {
        for index in 0..instruction.receives.len() {
            let Fixed { value, register } = instruction.receives[index];
            if let Some(value) = self.add_high_half(value) {
                let register = self.partner(register);
                instruction.receives.push(Fixed { value, register });
                instruction.clobbers = instruction.clobbers - RegisterSet::of(&[register]);
            }
        }
    }

    fn partner(&self, low: Register) -> Register {
        self.conventions.high_half(low).expect("conventions pass boxed values in pairs")
    }
}
