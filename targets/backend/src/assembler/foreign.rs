//! Calls of C functions that may collect or walk the stack, with their arguments wherever the target's C
//! convention wants them.
//!
//! Such a call goes through an *exit frame*, at which a walk of compiled frames starts. `Routine::CallRust`
//! makes it for calls whose arguments all fit in registers. Arguments on the stack must lie below that frame,
//! so a call that has some makes the frame in a few instructions of its own, out of line.

use patas_layout::WORD;
use patas_layout::context::Context;
use patas_lir::Width::Pointer;
use patas_lir::{Address, Class, Emit, Operand, Width};

use super::Assembler;
use crate::{CArguments, CPlace, Error};

impl Assembler<'_> {
    /// Calls a C function on the context and `arguments`, none of which may name a C argument register, the
    /// stack pointer or the frame pointer.
    pub fn call_rust_with(&mut self, function: u64, arguments: &[(Width, Operand)]) {
        let Some(c) = self.places_of(arguments) else { return };
        if c.stack_bytes > 0 {
            return self.call_out_of_line(|asm| asm.forward_to_rust(function, arguments));
        }
        for (&(width, from), &place) in arguments.iter().zip(&c.places) {
            self.pass(width, place, from);
        }
        self.call_rust(function);
    }

    /// Ends code that has no frame by calling a C function on the context and `arguments`, and returning its
    /// result. An argument may be in any register, but an address must not name a C argument register.
    pub fn forward_to_rust(&mut self, function: u64, arguments: &[(Width, Operand)]) {
        let Some(c) = self.places_of(arguments) else { return };
        let placed = || arguments.iter().zip(&c.places).map(|(&(width, from), &place)| (width, from, place));
        // Passing through memory is right however the two sets of registers overlap. Backends avoid it by
        // choosing them to be the same.
        let must_wait = |from, place| match (from, place) {
            (Operand::Register(from), CPlace::Register(to)) => from != to,
            _ => false,
        };
        let waiting = || placed().filter(|&(_, from, place)| must_wait(from, place)).enumerate();
        let room = waiting().count() * WORD;
        self.enter_exit_frame(room + c.stack_bytes);
        let area = Address::new(self.conventions.frame_pointer, -(room as i32));

        for (index, (width, from, _)) in waiting() {
            self.store(width, area.plus(index * WORD), from);
        }
        let is_on_stack = |place| matches!(place, CPlace::Stack(_));
        for (width, from, place) in placed().filter(|&(.., place)| is_on_stack(place)) {
            self.pass(width, place, from);
        }
        for (index, (width, _, place)) in waiting() {
            self.pass(width, place, area.plus(index * WORD).into());
        }
        for (width, from, place) in placed().filter(|&(.., place)| !is_on_stack(place)) {
            if !matches!(from, Operand::Register(_)) {
                self.pass(width, place, from);
            }
        }
        self.call_and_return(function);
    }

    /// Makes a standard frame with `bytes` of room, at which a walk of compiled frames starts.
    pub fn enter_exit_frame(&mut self, bytes: usize) {
        self.enter_frame(bytes as u32);
        self.store(Pointer, self.context(Context::EXIT_FRAME_OFFSET), self.conventions.frame_pointer);
    }

    /// Compiled code keeps nothing in them across a call, but Rust would save whatever is there in its frame.
    /// If it then runs guest code for long, the collector would take that for a reference all the while.
    pub fn clear_preserved_registers(&mut self) {
        let (allocatable, preserved) = (self.conventions.allocatable, self.conventions.c.preserved);
        for register in allocatable.of_class(Class::Int).filter(|&register| preserved.contains(register)) {
            self.mov(Pointer, register, 0usize);
        }
    }

    /// Ends code that has no frame by calling a C function on that code's own arguments, of which `bytes` are
    /// on the stack, and returning its result.
    pub fn forward_with_stack(&mut self, function: u64, bytes: u32) {
        let (to, from) = (self.conventions.stack_pointer.at(0), self.conventions.callers_stack());
        self.enter_exit_frame(bytes as usize);
        for offset in (0..bytes as usize).step_by(self.conventions.pointer_bytes) {
            self.store(Pointer, to.plus(offset), from.plus(offset));
        }
        self.call_and_return(function);
    }

    pub(super) fn expand_call_rust_with_stack(&mut self, function: u64, bytes: u32) {
        self.call_out_of_line(|asm| asm.forward_with_stack(function, bytes));
    }

    /// Only this call has the current mark, since the stack walker never sees those that `body` makes.
    fn call_out_of_line(&mut self, body: impl FnOnce(&mut Self)) {
        let start = self.new_label();
        self.call_label(start);
        let outer = (self.mark.take(), self.frame_bytes.take());
        self.out_of_line(start, body);
        (self.mark, self.frame_bytes) = outer;
    }

    fn call_and_return(&mut self, function: u64) {
        self.clear_preserved_registers();
        self.call_leaf(function);
        self.leave_frame();
        self.ret();
    }

    fn places_of(&mut self, arguments: &[(Width, Operand)]) -> Option<CArguments> {
        let places = self.conventions.helper_arguments(arguments.iter().map(|&(width, _)| width));
        if places.is_none() {
            self.error.get_or_insert(Error::TooManyParameters);
        }
        places
    }

    fn pass(&mut self, width: Width, place: CPlace, from: Operand) {
        match place {
            CPlace::Register(to) => self.mov(width, to, from),
            CPlace::Stack(offset) => self.store(width, self.conventions.stack_pointer.at(offset), from),
        }
    }
}
