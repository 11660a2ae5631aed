//! LIR on fixed registers, straight to machine code.
//!
//! The assembler offers each instruction to the backend. If that refuses an operand, the assembler loads it
//! into a scratch register; if it refuses the instruction, the assembler writes it out in simpler ones. So
//! what a tag test or a write barrier is made of is written once, here, for every tier and every target.
//!
//! ```text
//! let mut asm = Assembler::new(backend);
//! let (slow, done) = (asm.new_label(), asm.new_label());
//! asm.unbox(Type::Int32, sum, frame.at(offset), slow);
//! asm.checked(IntOp::Add, sum, sum, 1, slow);
//! asm.box_value(Type::Int32, result, sum);
//! asm.bind(done);
//! asm.out_of_line(slow, |asm| { /* … */ asm.jump(done) });
//! ```

mod arithmetic;
mod calls;
mod control;
mod foreign;
mod halves;
mod heap;
mod legalise;
mod listing;
mod pairs;
mod rounding;
mod values;

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;

use cranelift_entity::PrimaryMap;
use patas_lir::{Address, Class, Emit, FloatUnary, Inst, Label, Register, RegisterSet, SavedRegisters, Type};
use patas_mir::made_up::Symbols;

pub use self::listing::disassemble;
use self::pairs::Access;
pub(crate) use self::values::as_one_comparison;
use crate::{Backend, CodeBuffer, Conventions, Error};

/// A number of the author's choosing, which says what the calls that follow are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mark(pub u32);

/// Turns LIR on physical registers into code, through a [`Backend`].
///
/// Its instructions are the methods of [`Emit`]. They do not fail: [`finish`](Self::finish) gives the error.
/// The front page of `patas-x64` has an example.
pub struct Assembler<'a> {
    backend: &'a dyn Backend,
    conventions: &'a Conventions,
    code: CodeBuffer,
    /// The scratch registers of an instruction that waits for one of its operands.
    held: RegisterSet,
    pairs_accesses: bool,
    /// The last instruction, if the next one may yet pair with it.
    unpaired: Option<Access>,
    has_frame: bool,
    /// How far the stack pointer is below the frame pointer, while that is known.
    frame_bytes: Option<u32>,
    /// How many refusals are being dealt with, one inside the other.
    refusals: u32,
    /// Stands in for the pairs of the conventions, during one instruction of allocated code.
    high_half: Option<Register>,
    mark: Option<Mark>,
    calls: Vec<(Label, Mark)>,
    span: Option<Mark>,
    spans: Vec<(Label, Mark)>,
    comments: Vec<(Label, String)>,
    /// Only for code that is to be listed and never run.
    symbols: Option<RefCell<Symbols>>,
    error: Option<Error>,
}

/// Finished code. It is position-independent.
pub struct Assembly {
    /// The instructions, and then the constants and tables that they read.
    pub bytes: Vec<u8>,
    /// The return address of each call that was made under a mark, in ascending order.
    pub calls: Vec<(u32, Mark)>,
    /// Where each [span](Assembler::begin_span) starts, in ascending order. None is empty.
    pub spans: Vec<(u32, Mark)>,
    code_size: u32,
    islands: Vec<Range<u32>>,
    labels: PrimaryMap<Label, Option<u32>>,
    comments: Vec<(Label, String)>,
    symbols: Symbols,
}

impl<'a> Assembler<'a> {
    /// Starts with no code, and takes it that what follows [has a frame](Self::set_has_frame).
    pub fn new(backend: &'a dyn Backend) -> Self {
        Self {
            backend,
            conventions: backend.conventions(),
            code: CodeBuffer::new(),
            held: RegisterSet::EMPTY,
            pairs_accesses: backend.has_paired_accesses(),
            unpaired: None,
            has_frame: true,
            frame_bytes: None,
            refusals: 0,
            high_half: None,
            mark: None,
            calls: Vec::new(),
            span: None,
            spans: Vec::new(),
            comments: Vec::new(),
            symbols: None,
            error: None,
        }
    }

    /// The backend's. They do not borrow the assembler, so they can be held while emitting.
    pub fn conventions(&self) -> &'a Conventions {
        self.conventions
    }

    /// The address of a field of the context.
    pub fn context(&self, offset: usize) -> Address {
        self.conventions.context.at(offset)
    }

    /// A label that can be jumped to at once, and [bound](Self::bind) later.
    pub fn new_label(&mut self) -> Label {
        self.code.new_label()
    }

    /// Puts `label` at the next instruction.
    ///
    /// # Panics
    /// If it is bound already.
    pub fn bind(&mut self, label: Label) {
        self.unpaired = None;
        self.code.bind(label);
    }

    /// A new label for the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    /// Pads up to where a loop runs fastest.
    pub fn align_loop(&mut self) {
        self.keep_literals_in_reach();
        self.unpaired = None;
        self.code.align(self.conventions.loop_alignment);
    }

    /// Appends position-independent code that something else has encoded.
    pub fn embed(&mut self, code: &[u8]) {
        self.code.put(code);
    }

    /// Puts what `body` emits at `label`, after the main line. It must end in a jump or a return.
    pub fn out_of_line(&mut self, label: Label, body: impl FnOnce(&mut Self)) {
        self.begin_out_of_line(label);
        body(self);
        self.end_out_of_line();
    }

    /// The first half of [`out_of_line`](Self::out_of_line), for an author that owns the assembler. They nest.
    pub fn begin_out_of_line(&mut self, label: Label) {
        self.code.begin_out_of_line();
        self.bind(label);
        self.spans.extend(self.span.map(|mark| (label, mark)));
    }

    /// Goes back to the code that the last [`begin_out_of_line`](Self::begin_out_of_line) left.
    pub fn end_out_of_line(&mut self) {
        self.unpaired = None;
        self.code.end_out_of_line();
    }

    /// Says whether the code that follows has a standard frame, as it has by default. If not, the slow paths
    /// of `Allocate` and `WriteBarrier` make one for themselves.
    pub fn set_has_frame(&mut self, has_frame: bool) {
        self.has_frame = has_frame;
    }

    /// Sets what [`Assembly::calls`] says of the calls that follow, those inside expansions included.
    pub fn set_mark(&mut self, mark: Option<Mark>) {
        self.mark = mark;
    }

    /// Sets what [`Assembly::spans`] says of the instructions that follow, those out of line included.
    pub fn begin_span(&mut self, mark: Mark) {
        let label = self.bookmark();
        self.span = Some(mark);
        self.spans.push((label, mark));
    }

    /// Puts a line in the listing, before the next instruction.
    pub fn comment(&mut self, text: String) {
        let label = self.bookmark();
        self.comments.push((label, text));
    }

    /// Nothing jumps here, so it must not part a pair: listed code is the same as any other.
    fn bookmark(&mut self) -> Label {
        let label = self.new_label();
        self.code.bind(label);
        label
    }

    /// From here on, [symbols](Self::symbol) get made-up addresses, which the listing shows by name. So it is
    /// the same in every run, and the code must not be run.
    pub fn make_up_addresses(&mut self) {
        self.symbols = Some(RefCell::default());
    }

    /// The bits to put in the code for a real address, or for a shape if `ty` says so.
    pub fn symbol(&self, real: u64, ty: Type, name: impl Display) -> u64 {
        self.symbols.as_ref().map_or(real, |symbols| symbols.borrow_mut().stand_in(real, ty, name))
    }

    /// Stores registers into the [`SavedRegisters`] at `area`.
    pub fn save_registers(&mut self, registers: RegisterSet, area: Address) {
        for register in registers.iter() {
            let width = self.conventions.full_width(register.class());
            self.store(width, area.plus(SavedRegisters::offset(register)), register);
        }
    }

    /// Loads registers from the [`SavedRegisters`] at `area`, whose base must not be among them.
    pub fn restore_registers(&mut self, registers: RegisterSet, area: Address) {
        for register in registers.iter() {
            let width = self.conventions.full_width(register.class());
            self.mov(width, register, area.plus(SavedRegisters::offset(register)));
        }
    }

    /// Links the code, or says why an instruction could not be emitted.
    ///
    /// # Panics
    /// If a label is used but was never bound.
    pub fn finish(self) -> Result<Assembly, Error> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let linked = self.code.link(|gap| self.backend.pad(gap))?;
        let mut assembly = Assembly {
            bytes: linked.bytes,
            calls: Vec::new(),
            spans: Vec::new(),
            code_size: linked.code_size,
            islands: linked.islands,
            labels: linked.labels,
            comments: self.comments,
            symbols: self.symbols.unwrap_or_default().into_inner(),
        };
        assembly.calls = self.calls.iter().map(|&(label, mark)| (assembly.offset(label), mark)).collect();
        assembly.calls.sort_unstable_by_key(|&(offset, _)| offset);
        // Of the spans that start at one place, all but the last are empty.
        let mut spans: Vec<_> =
            self.spans.iter().map(|&(label, mark)| (assembly.offset(label), mark)).collect();
        spans.sort_by_key(|&(offset, _)| offset);
        assembly.spans =
            spans.chunk_by(|left, right| left.0 == right.0).flat_map(<[_]>::last).copied().collect();
        Ok(assembly)
    }

    /// The scratch register for expansions. They use it only in forms that need no other.
    fn scratch(&self) -> Register {
        self.conventions.routine
    }

    fn float_scratch(&self) -> Register {
        self.conventions
            .scratch
            .of_class(Class::Float)
            .last()
            .expect("a backend has a scratch register of each class")
    }

    fn expand(&mut self, inst: Inst) {
        match inst {
            Inst::Set { to, test } => self.expand_set(to, test),
            Inst::Select { width, to, test, if_true, if_false } => {
                self.expand_select(width, to, test, [if_true, if_false]);
            }
            Inst::RotateLeft { count, to, from } => self.expand_rotate_left(to, from, count),
            Inst::Shifted { op, shift, count, to, left, right } => {
                self.expand_shifted(op, shift, count, to, [left, right])
            }
            Inst::EnterFrame { bytes: bytes @ 1.. } => self.expand_large_frame(bytes),
            Inst::Increment { address } => self.expand_increment(address),
            Inst::SubtractOrBorrow { right, to, left, borrow } => {
                self.expand_subtract(to, left, right, borrow)
            }
            Inst::Int { op, to, left, right, .. } if op.divides() => {
                self.expand_int_division(op, to, left, right)
            }
            Inst::FloatUnary { op: op @ (FloatUnary::Floor | FloatUnary::Ceil), to, from } => {
                self.expand_rounding(op, to, from)
            }
            Inst::TryTruncate { to, from, gave_up } => self.expand_try_truncate(to, from, gave_up),
            Inst::FloatHalf { half, to, from } if !self.conventions.splits_words() => {
                self.expand_float_half(half, to, from)
            }
            Inst::Receive {} | Inst::Keep { .. } => {}
            Inst::Box { ty, to, from } => self.expand_box(ty, to, from),
            Inst::Unbox { ty, to, from, mismatch } => self.expand_unbox(ty, to, from, Some(mismatch)),
            Inst::Payload { ty, to, from } => self.expand_unbox(ty, to, from, None),
            Inst::Divide { op, to, left, right } => self.expand_divide(op, to, left, right),
            Inst::Truncate { to, from } => self.expand_truncate(to, from),
            Inst::ExactInt32 { to, from, inexact } => self.expand_exact_int32(to, from, inexact),
            Inst::BranchNegativeZero { result, sign, target } => {
                self.expand_negative_zero(result, sign, target)
            }
            Inst::BranchNegativeZeroProduct { left, right, target } => {
                self.expand_negative_zero_product(left, right, target)
            }
            Inst::Switch { index, cases, otherwise } => self.expand_switch(index, &cases, otherwise),
            Inst::Allocate { bytes, to } => self.expand_allocate(to, bytes),
            Inst::WriteBarrier { cell, value, entry } => self.expand_write_barrier(cell, value, entry),
            Inst::CallRoutine { routine } => self.call(self.context(routine.offset())),
            Inst::CallLeaf { function } => {
                self.expand_call_leaf(self.symbol(function, Type::Pointer, "runtime"))
            }
            Inst::CallRust { function } => {
                self.expand_call_rust(self.symbol(function, Type::Pointer, "runtime"))
            }
            Inst::CallRustWithStack { function, bytes } => self.expand_call_rust_with_stack(function, bytes),
            Inst::CallEntry { entry } => self.expand_call_entry(entry),
            Inst::CallValue { callee } => self.expand_call_value(callee),
            Inst::CallSite {} => self.expand_call_site(),
            required => self.give_up(&required),
        }
    }

    fn give_up(&mut self, inst: &Inst) {
        let text = self.text_of(inst);
        self.error.get_or_insert(Error::UnsupportedInstruction(text));
    }

    fn text_of(&self, inst: &Inst) -> String {
        inst.text(&|register| self.backend.register_name(register))
    }
}

impl Emit for Assembler<'_> {
    fn emit(&mut self, mut inst: Inst) {
        if let Inst::Branch { test, .. } | Inst::Set { test, .. } | Inst::Select { test, .. } = &mut inst {
            match (as_one_comparison(*test), *test) {
                (Some(comparison), _) => *test = comparison,
                (None, test) => match inst {
                    Inst::Branch { target, .. } => return self.branch_on_value(test, target),
                    _ => return self.expand(inst),
                },
            }
        }
        if self.conventions.splits_words() && self.split(&mut inst) {
            return;
        }
        if matches!(inst, Inst::EnterFrame { .. }) {
            self.frame_bytes = None;
        }
        self.keep_literals_in_reach();
        let pairable_from = self.pairs_accesses.then(|| self.code.plain_bytes());
        match self.backend.emit(&inst, &mut self.code) {
            Ok(()) => {
                if let Some(start) = pairable_from {
                    self.pair_with_last(&inst, start);
                }
                self.place_ripe_literals_after(&inst);
                if let (Inst::Call { .. } | Inst::CallLabel { .. }, Some(mark)) = (&inst, self.mark) {
                    let return_address = self.here();
                    self.calls.push((return_address, mark));
                }
            }
            Err(refusal) => self.answer(inst, refusal),
        }
    }
}

impl Assembly {
    /// # Panics
    /// If the label was never bound.
    pub fn offset(&self, label: Label) -> u32 {
        self.labels[label].unwrap_or_else(|| panic!("{label} was never bound"))
    }
}
