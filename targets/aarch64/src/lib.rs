//! The AArch64 backend: little-endian ARMv8.0, with the procedure call standard of Linux.
//!
//! Only loads and stores touch memory, and immediates are narrow, so this backend refuses many operands and
//! leaves them to the assembler. What it must hold for a moment inside one instruction goes in a register
//! that nobody else knows of.
//!
//! [`Aarch64`] is the backend, and an [`Assembler`](patas_backend::Assembler) drives it:
//!
//! ```
//! use patas_backend::{Assembler, Backend};
//! use patas_lir::{Emit, Width};
//! use patas_aarch64::Aarch64;
//!
//! let backend = Aarch64::new("aarch64-unknown-linux-gnu".parse().unwrap())?;
//! let mut asm = Assembler::new(&backend);
//! asm.mov(Width::I32, backend.conventions().c.result, 42);
//! asm.ret();
//! // mov w0, #42; ret
//! let words = [0x5280_0540, 0xD65F_03C0].map(u32::to_le_bytes);
//! assert!(asm.finish()?.bytes.starts_with(words.as_flattened()));
//! # Ok::<(), patas_backend::Error>(())
//! ```

mod branches;
mod conditions;
#[cfg(feature = "disassembler")]
mod disassemble;
mod encode;
mod float;
mod immediates;
mod integer;
mod memory;
mod registers;

use patas_backend::{Backend, CodeBuffer, Conventions, Error, Pair, Refusal};
use patas_lir::{Inst, Register};
use target_lexicon::{Aarch64Architecture, Architecture, CallingConvention, PointerWidth, Triple};

use crate::encode::Encoder;

/// The [`Backend`]. It makes code on any host.
#[derive(Clone, Debug)]
pub struct Aarch64 {
    triple: Triple,
}

impl Aarch64 {
    const NAME: &str = "aarch64";

    /// Refuses a triple that is big-endian, has 32-bit pointers or has another calling convention, as Apple's has.
    pub fn new(triple: Triple) -> Result<Self, Error> {
        let is_little_endian = triple.architecture == Architecture::Aarch64(Aarch64Architecture::Aarch64);
        let abi = (triple.pointer_width(), triple.default_calling_convention());
        if is_little_endian && abi == (Ok(PointerWidth::U64), Ok(CallingConvention::SystemV)) {
            return Ok(Self { triple });
        }
        let needs = "little-endian aarch64 with 64-bit pointers and the standard calling convention";
        Err(Error::UnsupportedTarget { backend: Self::NAME, triple: Box::new(triple), needs })
    }
}

impl Backend for Aarch64 {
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
        let mut a64 = Encoder { code };
        match *inst {
            Inst::Move { width, to, from } => a64.mov(width, to, from)?,
            Inst::Store { width, address, value } => a64.store(width, address, value)?,
            Inst::AddressOf { to, address } => a64.address_of(to, address)?,
            Inst::EnterFrame { bytes } => a64.enter_frame(bytes)?,
            Inst::LeaveFrame {} => a64.leave_frame(),

            Inst::Int { op, width, to, left, right } => a64.int(op, width, to, left, right)?,
            Inst::Shifted { op, shift, count, to, left, right } => {
                a64.shifted(op, to, left, right, shift, count)
            }
            Inst::Checked { op, to, left, right, overflow } => a64.checked(op, to, left, right, overflow)?,
            Inst::Divide { op, to, left, right } => a64.divide(op, to, left, right),
            Inst::RotateLeft { count, to, from } => a64.rotate_left(to, from, count),
            Inst::SubtractOrBorrow { right, to, left, borrow } => {
                a64.subtract_or_borrow(to, left, right, borrow)?
            }

            Inst::Float { op, to, left, right } => a64.float(op, to, left, right)?,
            Inst::FloatUnary { op, to, from } => a64.float_unary(op, to, from),
            Inst::Convert { conversion, to, from } => a64.convert(conversion, to, from),
            Inst::TryTruncate { to, from, gave_up } => a64.try_truncate(to, from, gave_up),

            Inst::Branch { test, target } => a64.branch(test, target)?,
            Inst::Set { to, test } => a64.set(to, test)?,
            Inst::Select { width, to, test, if_true, if_false } => {
                a64.select(width, to, test, [if_true, if_false])?
            }

            Inst::AddressOfLabel { to, label } => a64.address_of_label(to, label),
            Inst::Jump { target } => a64.go_to_label(branches::B, target),
            Inst::CallLabel { target } => a64.go_to_label(branches::BL, target),
            Inst::JumpTo { code } => a64.go_to_address(branches::BR, code)?,
            Inst::Call { code } => a64.go_to_address(branches::BLR, code)?,
            Inst::Return {} => a64.code.put_word(branches::RET),
            Inst::Trap {} => a64.code.put_word(branches::UDF),
            _ => return Err(Refusal::Instruction),
        }
        Ok(())
    }

    fn pad(&self, gap: &mut [u8]) {
        gap.as_chunks_mut().0.fill(branches::NOP.to_le_bytes());
    }

    fn has_shifted_operands(&self) -> bool {
        true
    }

    fn has_paired_accesses(&self) -> bool {
        true
    }

    fn emit_pair(&self, pair: Pair, code: &mut CodeBuffer) -> bool {
        memory::paired(pair).map(|word| code.put_word(word)).is_some()
    }

    #[cfg(feature = "disassembler")]
    fn disassemble(&self, code: &[u8]) -> Option<Vec<patas_backend::Disassembled>> {
        disassemble::disassemble(code)
    }
}
