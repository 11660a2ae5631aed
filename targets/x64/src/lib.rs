//! The x86-64 backend, for the System V ABI.
//!
//! It needs SSE4.1. With AVX and BMI2 it uses their three-operand forms. Most instructions can read memory,
//! so a constant that does not fit an immediate is read from the pool, and few operands are ever refused.
//!
//! [`X64`] is the backend, and an [`Assembler`](patas_backend::Assembler) drives it:
//!
//! ```
//! use patas_backend::{Assembler, Backend};
//! use patas_lir::{Emit, Width};
//! use patas_x64::{Features, X64};
//!
//! let backend = X64::new("x86_64-unknown-linux-gnu".parse().unwrap(), Features::default())?;
//! let mut asm = Assembler::new(&backend);
//! asm.mov(Width::I32, backend.conventions().c.result, 42);
//! asm.ret();
//! // mov eax, 42; ret
//! assert!(asm.finish()?.bytes.starts_with(&[0xB8, 42, 0, 0, 0, 0xC3]));
//! # Ok::<(), patas_backend::Error>(())
//! ```

mod control;
mod encode;
mod float;
mod integer;
mod registers;

use patas_backend::{Backend, CodeBuffer, Conventions, Error, Refusal};
use patas_lir::{Inst, IntOp, Operand, Register, Width};
use target_lexicon::{Architecture, CallingConvention, PointerWidth, Triple};

use crate::encode::Encoder;

/// The extensions that code may use. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Three-operand forms of arithmetic on doubles.
    pub avx: bool,
    /// Three-operand forms of shifts and rotations.
    pub bmi2: bool,
}

impl Features {
    /// Every extension that the backend can use.
    pub const ALL: Self = Self { avx: true, bmi2: true };

    /// Those of the processor that this runs on. One of another architecture has none.
    pub fn host() -> Self {
        cfg_select! {
            target_arch = "x86_64" => {
                Self { avx: is_x86_feature_detected!("avx"), bmi2: is_x86_feature_detected!("bmi2") }
            }
            _ => Self::default(),
        }
    }
}

/// The [`Backend`]. It makes code on any host.
#[derive(Clone, Debug)]
pub struct X64 {
    triple: Triple,
    features: Features,
}

impl X64 {
    const NAME: &str = "x64";

    /// Refuses a triple that is not x86-64 with 64-bit pointers and the System V ABI. Nothing checks that the
    /// processor has the `features`.
    pub fn new(triple: Triple, features: Features) -> Result<Self, Error> {
        let supported = triple.architecture == Architecture::X86_64
            && triple.pointer_width() == Ok(PointerWidth::U64)
            && triple.default_calling_convention() == Ok(CallingConvention::SystemV);
        if !supported {
            let needs = "x86_64 with 64-bit pointers and the System V calling convention";
            return Err(Error::UnsupportedTarget { backend: Self::NAME, triple: Box::new(triple), needs });
        }
        Ok(Self { triple, features })
    }

    /// The backend for the machine that this runs on.
    #[cfg(target_arch = "x86_64")]
    pub fn host() -> Result<Self, Error> {
        Self::new(Triple::host(), Features::host())
    }
}

impl Backend for X64 {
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
        let mut x64 = Encoder { code, features: self.features };
        match *inst {
            Inst::Move { width, to, from } => x64.mov(width, to, from),
            Inst::Store { width, address, value } => x64.store(width, address, value)?,
            Inst::AddressOf { to, address } => x64.lea(Width::Pointer, to, address.into()),
            Inst::AddressOfLabel { to, label } => x64.lea(Width::Pointer, to, label.into()),
            Inst::Int { op, width, to, left, right } => x64.int(op, width, to, left, right)?,
            Inst::Checked { op, to, left, right, overflow } => x64.checked(op, to, left, right, overflow)?,
            Inst::RotateLeft { count, to, from } => x64.rotate_left(to, from, count as u8),
            Inst::Increment { address } => x64.increment(address),
            Inst::SubtractOrBorrow { right, to, left, borrow } => {
                x64.subtract_or_borrow(to, left, right, borrow)
            }
            Inst::Float { op, to, left, right } => x64.float(op, to, left, right)?,
            Inst::FloatUnary { op, to, from } => x64.float_unary(op, to, from),
            Inst::Convert { conversion, to, from } => x64.convert(conversion, to, from),
            Inst::TryTruncate { to, from, gave_up } => x64.try_truncate(to, from, gave_up),
            Inst::Branch { test, target } => x64.branch(test, target)?,
            Inst::Set { to, test } => x64.set(to, test)?,
            Inst::Select { width, to, test, if_true, if_false } => {
                x64.select(width, to, test, if_true, if_false)?
            }
            Inst::Jump { target } => x64.jump(target),
            Inst::JumpTo { code } => x64.jump_to(code),
            Inst::Call { code } => x64.call(code),
            Inst::CallLabel { target } => x64.call_label(target),
            Inst::Return {} => x64.ret(),
            Inst::EnterFrame { bytes } => x64.enter_frame(bytes),
            Inst::LeaveFrame {} => x64.leave_frame(),
            Inst::Trap {} => x64.trap(),
            _ => return Err(Refusal::Instruction),
        }
        Ok(())
    }

    fn pad(&self, gap: &mut [u8]) {
        encode::fill_with_nops(gap);
    }

    fn has_memory_operands(&self) -> bool {
        true
    }

    fn prefers_in_place(&self, inst: &Inst) -> bool {
        use IntOp::{Add, Div, Mul, Rem, ShiftLeft, ShiftRight, ShiftRightUnsigned, Sub};
        match *inst {
            Inst::Int { op, right, .. } => match (op, right) {
                (Add, Operand::Memory(_)) => true,
                (Add | Div | Rem, _) | (Sub | Mul, Operand::Immediate(_)) => false,
                (ShiftLeft | ShiftRight | ShiftRightUnsigned, _) => matches!(right, Operand::Immediate(_)),
                _ => true,
            },
            Inst::Checked { op, right, .. } => !matches!((op, right), (Mul, Operand::Immediate(_))),
            Inst::RotateLeft { .. } => !self.features.bmi2,
            Inst::Float { .. } => !self.features.avx,
            _ => false,
        }
    }

    #[cfg(feature = "disassembler")]
    fn disassemble(&self, code: &[u8]) -> Option<Vec<patas_backend::Disassembled>> {
        use patas_backend::capstone::arch::x86::ArchMode;
        use patas_backend::capstone::prelude::{BuildsCapstone, Capstone};
        patas_backend::Disassembled::all(&Capstone::new().x86().mode(ArchMode::Mode64).build().ok()?, code)
    }
}
