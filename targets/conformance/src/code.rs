//! Assembling and listing code, and the pieces of LIR that both rigs use.

use patas_backend::{Assembler, Assembly, Backend};
use patas_lir::Width::Pointer;
use patas_lir::{Address, Emit, RegisterSet, SavedRegisters};

use crate::edges::RUBBISH;
use crate::kit::catch_panic;

/// A backend that panics or refuses a required instruction gives an error.
pub fn assemble(backend: &dyn Backend, write: impl FnOnce(&mut Assembler)) -> Result<Assembly, String> {
    catch_panic(|| {
        let mut asm = Assembler::new(backend);
        write(&mut asm);
        asm.finish().map_err(|error| error.to_string())
    })
}

/// Makes a frame whose lowest part is a save area with these registers in it, and gives the area.
pub fn frame_with_area(asm: &mut Assembler, registers: RegisterSet) -> Address {
    let bytes = size_of::<SavedRegisters>();
    let area = Address::new(asm.conventions().frame_pointer, -(bytes as i32));
    asm.enter_frame(bytes as u32);
    asm.save_registers(registers, area);
    area
}

/// Wraps `body` in a C function that takes the context, so that it may use every register.
pub fn as_c_function(asm: &mut Assembler, body: impl FnOnce(&mut Assembler)) {
    let conventions = asm.conventions();
    let area = frame_with_area(asm, conventions.c.preserved);
    asm.mov(Pointer, conventions.context, conventions.c.arguments[0]);
    body(asm);
    asm.restore_registers(conventions.c.preserved, area);
    leave(asm);
}

pub fn leave(asm: &mut Assembler) {
    asm.leave_frame();
    asm.ret();
}

pub fn spoil(asm: &mut Assembler, registers: RegisterSet) {
    for register in registers.iter() {
        asm.mov(asm.conventions().full_width(register.class()), register, RUBBISH);
    }
}

/// Cuts the middle out of a listing that is too long to read.
pub fn abridged(listing: &str) -> String {
    const KEPT: usize = 150;
    let lines: Vec<_> = listing.lines().collect();
    if lines.len() <= 2 * KEPT {
        return listing.to_owned();
    }
    let gap = format!("… {} more lines …", lines.len() - 2 * KEPT);
    [&lines[..KEPT], &[&gap], &lines[lines.len() - KEPT..]].concat().join("\n")
}
