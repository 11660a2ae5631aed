//! The ARMv7 backend: A32 instructions and VFPv3-D16, for the hard-float ABI.
//!
//! It uses neither NEON nor the optional divide instructions. Every call, return and indirect jump can
//! change the instruction set, so the code on the other side may be Thumb.
//!
//! The shared code has split each 64-bit integer into a pair of registers by the time it gets here. It also
//! supplies what this machine lacks: division, rounding, and truncation modulo 2³².
//!
//! [`Armv7`] is the backend, and an [`Assembler`](patas_backend::Assembler) drives it:
//!
//! ```
//! use patas_backend::{Assembler, Backend};
//! use patas_lir::{Emit, Width};
//! use patas_armv7::Armv7;
//!
//! let backend = Armv7::new("armv7-unknown-linux-gnueabihf".parse().unwrap())?;
//! let mut asm = Assembler::new(&backend);
//! asm.mov(Width::I32, backend.conventions().c.result, 42);
//! asm.ret();
//! // mov r0, #42; bx lr
//! let words = [0xE3A0_002A, 0xE12F_FF1E].map(u32::to_le_bytes);
//! assert!(asm.finish()?.bytes.starts_with(words.as_flattened()));
//! # Ok::<(), patas_backend::Error>(())
//! ```

mod control;
#[cfg(feature = "disassembler")]
mod disassemble;
mod encode;
mod float;
mod immediate;
mod integer;
mod memory;
mod registers;

use patas_backend::{Backend, CodeBuffer, Conventions, Error, Pair, Refusal};
use patas_lir::{Inst, Register};
use target_lexicon::{Architecture, ArmArchitecture, Environment, Triple};

use crate::encode::{Encoder, Flags};

/// The [`Backend`]. It makes code on any host.
#[derive(Clone, Debug)]
pub struct Armv7 {
    triple: Triple,
}

impl Armv7 {
    const NAME: &str = "armv7";

    /// Refuses any triple but little-endian ARMv7-A with `gnueabihf` or `musleabihf`.
    pub fn new(triple: Triple) -> Result<Self, Error> {
        use ArmArchitecture::{Armv7, Armv7a, Thumbv7neon};
        let supported = matches!(triple.architecture, Architecture::Arm(Armv7 | Armv7a | Thumbv7neon))
            && matches!(triple.environment, Environment::Gnueabihf | Environment::Musleabihf);
        if !supported {
            let needs = "little-endian ARMv7-A with the hard-float ABI (gnueabihf or musleabihf)";
            return Err(Error::UnsupportedTarget { backend: Self::NAME, triple: Box::new(triple), needs });
        }
        Ok(Self { triple })
    }
}

impl Backend for Armv7 {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn triple(&self) -> &Triple {
        &self.triple
    }

    fn conventions(&self) -> &Conventions {
        &registers::CONVENTIONS
    }

    fn register_name(&self, register: Register) -> String {
        registers::name(register)
    }

    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        let mut arm = Encoder::new(code, inst);
        match *inst {
            Inst::Move { width, to, from } => arm.mov(width, to, from)?,
            Inst::Store { width, address, value } => arm.store(width, address, value)?,
            Inst::AddressOf { to, address } => arm.address_of(to, address),
            Inst::AddressOfLabel { to, label } => arm.address_of_label(to, label),
            Inst::Int { op, to, left, right, .. } => arm.int(op, to, left, right)?,
            Inst::Shifted { op, shift, count, to, left, right } => {
                arm.shifted(op, to, left, right, shift, count)?
            }
            Inst::Checked { op, to, left, right, overflow } => arm.checked(op, to, left, right, overflow)?,
            Inst::MultiplyHigh { to, left, right } => arm.multiply_high(to, left, right),
            Inst::RotateLeft { count, to, from } => arm.rotate_left(to, from, count),
            Inst::Float { op, to, left, right } => arm.float(op, to, left, right)?,
            Inst::FloatUnary { op, to, from } => arm.float_unary(op, to, from)?,
            Inst::Convert { conversion, to, from } => arm.convert(conversion, to, from)?,
            Inst::FloatHalf { half, to, from } => arm.float_half(half, to, from),
            Inst::FloatFromHalves { to, low, high } => arm.float_from_halves(to, low, high),
            Inst::Branch { test, target } => arm.branch(test, target)?,
            Inst::Set { to, test } => arm.set(to, test)?,
            Inst::Select { width, to, test, if_true, if_false } => {
                arm.select(width, to, test, if_true, if_false)?
            }
            Inst::Jump { target } => arm.jump_if(Flags::Always, target),
            Inst::JumpTo { code } => arm.jump_to(code)?,
            Inst::Call { code } => arm.call(code),
            Inst::CallLabel { target } => arm.call_label(target),
            Inst::Return {} => arm.ret(),
            Inst::EnterFrame { bytes } => arm.enter_frame(bytes),
            Inst::LeaveFrame {} => arm.leave_frame(),
            Inst::Trap {} => arm.trap(),
            _ => return Err(Refusal::Instruction),
        }
        Ok(())
    }

    fn pad(&self, gap: &mut [u8]) {
        gap.as_chunks_mut().0.fill(encode::NOP.to_le_bytes());
    }

    fn has_shifted_operands(&self) -> bool {
        true
    }

    fn has_paired_accesses(&self) -> bool {
        true
    }

    fn emit_pair(&self, pair: Pair, code: &mut CodeBuffer) -> bool {
        let instruction = memory::paired(pair);
        instruction.inspect(|&instruction| code.put_word(Flags::Always.on(instruction))).is_some()
    }

    #[cfg(feature = "disassembler")]
    fn disassemble(&self, code: &[u8]) -> Option<Vec<patas_backend::Disassembled>> {
        disassemble::disassemble(code)
    }
}
