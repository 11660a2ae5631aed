//! What makes standalone code a C function. It keeps the registers that C expects it to, and having no
//! interpreter to go to, an exit returns a value that says which exit it is.

use cranelift_entity::EntityRef;
use patas_layout::{Tag, Value, WORD};
use patas_lir::Width::I32;
use patas_lir::{Address, Emit, Function, Register, RegisterSet};

use crate::{Assembler, Compiled, Conventions, ExitId, ExitRecord};

/// The smallest guard page that a stack may have.
const PAGE: usize = 4096;

/// What exit number `index` returns. Code without a heap has no result of that tag.
pub fn exit_status(index: usize) -> Value {
    Value::tagged(Tag::Cell, index as u64)
}

impl Compiled {
    /// The exit that standalone code took, if what it returned is no result.
    pub fn exit_for(&self, status: Value) -> Option<&ExitRecord> {
        let index = status.as_address().filter(|_| status.has_tag(Tag::Cell))?;
        self.exits.get(ExitId::new(index as usize))
    }
}

pub(crate) struct CFrame {
    /// The caller's registers that the code uses, each with its place below the spill slots.
    kept: Vec<(Register, Address)>,
    bytes: usize,
}

impl CFrame {
    /// Makes room in the frame of an allocated function.
    pub fn add_to(function: &mut Function, conventions: &Conventions) -> Self {
        let mut used = conventions.scratch;
        for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
            instruction.registers(|register| used = used | RegisterSet::of(&[*register]));
        }
        let mut bytes = function.frame_bytes as usize;
        let kept =
            conventions.c.preserved.iter().filter(|&register| used.contains(register)).map(|register| {
                bytes += WORD;
                (register, Address::new(conventions.frame_pointer, -(bytes as i32)))
            });
        let kept = kept.collect();
        function.frame_bytes = bytes as u32;
        Self { kept, bytes }
    }

    /// Follows the making of the frame.
    pub fn save(&self, asm: &mut Assembler) {
        let conventions = asm.conventions();
        // Nothing has checked the stack, so a large frame must not step over its guard page.
        for depth in (PAGE..=self.bytes).step_by(PAGE) {
            asm.store(I32, Address::new(conventions.frame_pointer, -(depth as i32)), 0);
        }
        for &(register, place) in &self.kept {
            asm.store(conventions.full_width(register.class()), place, register);
        }
    }

    pub fn restore(&self, asm: &mut Assembler) {
        for &(register, place) in &self.kept {
            asm.mov(asm.conventions().full_width(register.class()), register, place);
        }
    }
}
