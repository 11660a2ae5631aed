//! Making an instruction fit the machine: operands that it cannot encode, offsets and frames too large for
//! its immediates, and literals that would drift out of reach.

use patas_lir::Width::Pointer;
use patas_lir::{Address, Class, Emit, Inst, IntOp, Operand, Part, Register, RegisterSet};

use super::Assembler;
use crate::{Error, Refusal};

/// Enough for the calls of every ABI that a backend could have.
const STACK_ALIGNMENT: u32 = 16;

/// Far more than any instruction needs. Past it, the backend is refusing what it has asked for.
const MAX_NESTED_REFUSALS: u32 = 32;

/// A frame up to this size is within reach of the frame pointer on every machine.
const NEAR_FRAME_BYTES: u32 = 256;

impl Assembler<'_> {
    /// Enters a frame that lasts until another is entered, with the stack pointer at its end throughout. A slot
    /// that is too far from the frame pointer can then be reached from there.
    pub(crate) fn enter_fixed_frame(&mut self, bytes: u32) {
        let is_far = bytes > NEAR_FRAME_BYTES;
        let bytes = if is_far { bytes.next_multiple_of(STACK_ALIGNMENT) } else { bytes };
        self.enter_frame(bytes);
        self.frame_bytes = is_far.then_some(bytes);
    }

    pub(super) fn answer(&mut self, inst: Inst, refusal: Refusal) {
        if self.refusals == MAX_NESTED_REFUSALS {
            self.error = Some(Error::EndlessRefusals(self.text_of(&inst)));
        }
        if self.error.is_none() {
            self.refusals += 1;
            self.legalise(inst, refusal);
            self.refusals -= 1;
        }
    }

    /// Expands the instruction, or offers it again with what the backend refused in a scratch register.
    fn legalise(&mut self, inst: Inst, refusal: Refusal) {
        match (refusal, &inst) {
            (Refusal::Instruction, _) => self.expand(inst),
            (Refusal::Address(_), &Inst::AddressOf { to, address }) if address.offset != 0 => {
                self.add_up(to, address);
            }
            (Refusal::Address(_) | Refusal::Base { .. }, Inst::AddressOf { .. }) => self.give_up(&inst),
            (Refusal::Address(address), _) => self.rebase(inst, address, 0),
            (Refusal::Base { address, kept }, _) => self.rebase(inst, address, kept),
            (Refusal::Operand(width, refused), _) => {
                let Some(spare) = self.spare(&inst, width.class()) else { return self.give_up(&inst) };
                self.prepare(
                    inst,
                    |asm| asm.mov(width, spare, refused),
                    |part| match part {
                        Part::Operand(own) if *own == refused => *own = spare.into(),
                        _ => {}
                    },
                );
            }
        }
    }

    fn rebase(&mut self, inst: Inst, refused: Address, kept: i32) {
        if let Some(bytes) = self.frame_bytes
            && refused.base == self.conventions.frame_pointer
        {
            let (base, offset) = (self.conventions.stack_pointer, refused.offset + bytes as i32);
            return self.prepare(inst, |_| {}, replacing(refused, Address { base, offset, ..refused }));
        }
        let base = match inst {
            // A load has a register to spare in its own result.
            Inst::Move { to, from, .. }
                if to.class() == Class::Int && to != self.conventions.stack_pointer && !from.mentions(to) =>
            {
                Some(to)
            }
            _ => self.spare(&inst, Class::Int),
        };
        let Some(base) = base else { return self.give_up(&inst) };
        let rest = Address { offset: refused.offset - kept, ..refused };
        self.prepare(inst, |asm| asm.address_of(base, rest), replacing(refused, Address::new(base, kept)));
    }

    /// Emits what `before` does, sparing the scratch registers of `inst`, and then `inst` with new parts.
    fn prepare(&mut self, mut inst: Inst, before: impl FnOnce(&mut Self), replace: impl FnMut(Part<'_>)) {
        let outer = self.held;
        inst.registers(|register| self.held = self.held | RegisterSet::of(&[*register]));
        before(self);
        self.held = outer;
        inst.parts(replace);
        self.emit(inst);
    }

    /// The routine register comes last, since it may be holding something.
    fn spare(&self, inst: &Inst, class: Class) -> Option<Register> {
        let free = (self.conventions.scratch - self.held).of_class(class);
        free.filter(|&register| !inst.mentions(register))
            .min_by_key(|&register| register == self.conventions.routine)
    }

    /// Computes an address whose offset is no immediate. If it can, it uses no register but the result.
    fn add_up(&mut self, to: Register, address: Address) {
        if Operand::from(address).mentions(to) || to == self.conventions.stack_pointer {
            self.address_of(to, Address { offset: 0, ..address });
            return self.int(IntOp::Add, Pointer, to, to, address.offset);
        }
        self.mov(Pointer, to, address.offset);
        self.int(IntOp::Add, Pointer, to, address.base, to);
        if address.index.is_some() {
            self.address_of(to, Address { base: to, offset: 0, ..address });
        }
    }

    pub(super) fn expand_large_frame(&mut self, bytes: u32) {
        let stack_pointer = self.conventions.stack_pointer;
        self.enter_frame(0);
        self.int(IntOp::Sub, Pointer, stack_pointer, stack_pointer, bytes.next_multiple_of(STACK_ALIGNMENT));
    }

    /// Comes before each instruction. Labels that are already bound stay ahead of the island, and so a
    /// return address is where its label says.
    #[inline]
    pub(super) fn keep_literals_in_reach(&mut self) {
        if self.code.island_is_due() {
            self.jump_around_island();
        }
    }

    #[cold]
    fn jump_around_island(&mut self) {
        let over = self.new_label();
        let jump = Inst::Jump { target: over };
        if self.backend.emit(&jump, &mut self.code).is_err() {
            self.give_up(&jump);
        }
        self.code.island();
        self.bind(over);
    }

    #[inline]
    pub(super) fn place_ripe_literals_after(&mut self, inst: &Inst) {
        if self.code.island_is_ripe()
            && matches!(inst, Inst::Jump { .. } | Inst::JumpTo { .. } | Inst::Return {})
        {
            self.code.island();
        }
    }
}

fn replacing(old: Address, new: Address) -> impl FnMut(Part<'_>) {
    move |part| match part {
        Part::Address(own) | Part::Operand(Operand::Memory(own)) if *own == old => *own = new,
        _ => {}
    }
}
