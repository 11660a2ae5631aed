//! For tiers that translate bytecode one instruction at a time, and keep its registers in the interpreter's
//! frame.
//!
//! A [`FrameWriter`] emits all that such tiers have in common: entering and leaving a call, stack checks,
//! counting for the policy, and moving a running frame to or from another tier. The tier emits the rest.
//!
//! ```text
//! frames.enter(asm);
//! for (pc, instruction) in instructions {
//!     frames.begin(asm, pc);
//!     …                            // with `operand`, `slot`, `label`, `loop_header`, `ret` and `hand_back`
//! }
//! jit.install_frame_code(vm, request, frames.finish(asm));
//! ```
//!
//! Between instructions, the frame must hold every register's value, and [`Registers::top`] the top.

mod doors;
mod registers;

use std::time::{Duration, Instant};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use patas_backend::{Assembler, Assembly, Error, Mark, Provenance};
use patas_bytecode::{Instruction, Operand, Pc, Register};
use patas_layout::context::Context;
use patas_layout::{Value, frame};
use patas_lir::Width::{I64, Pointer};
use patas_lir::{self as lir, Address, Emit, Label, MadeFor, Test, Width};
use patas_mir::{InlineFrame, Origin};
use patas_vm::{Body, CallTable, CodeEntries, Function, LoopEntry, Needs, Request, Vm};

pub use self::registers::Registers;
use crate::pedigree::Kept;
use crate::{Jit, Pedigree};

/// Emits what all tiers that keep the interpreter's frames have in common: entering and leaving a call, stack
/// checks, counting for the policy, and moving a running frame to or from another tier.
///
/// Call [`enter`](Self::enter), then [`begin`](Self::begin) before the code of each instruction, and give the
/// result of [`finish`](Self::finish) to [`Jit::install_frame_code`]. Between instructions, the frame must hold
/// every register's value, and [`Registers::top`] the top. `examples/custom-tier` is a small tier written so.
pub struct FrameWriter<'a> {
    /// The machine registers that the tier's own code has to work with.
    pub registers: Registers,
    /// The bytecode, constants and feedback of the function that is being compiled.
    pub body: &'a Body,
    function: Function,
    padding: Value,
    /// The instruction that is being compiled.
    pc: Pc,
    labels: SecondaryMap<Pc, Option<Label>>,
    handlers: SecondaryMap<Pc, Option<Pc>>,
    /// Pops the frame and returns what is in the accumulator.
    unwind: Label,
    /// Where the current instruction hands back, once it has asked.
    hand_back: Option<Label>,
    entries: Entries,
    keeps_spans: bool,
    started: Instant,
}

#[derive(Default)]
struct Entries {
    call: Option<Label>,
    registers: Option<Label>,
    loops: Vec<(Pc, Label)>,
}

/// Code that is not installed yet.
pub struct FrameCode {
    /// The mark of each call and span is the pc of its instruction.
    pub assembly: Assembly,
    entries: Entries,
    time: Duration,
}

/// What such code keeps once it is installed.
pub(crate) struct FrameMemory {
    _memory: patas_backend::Code,
    pub pedigree: Kept,
}

impl<'a> FrameWriter<'a> {
    /// Emits nothing yet.
    ///
    /// # Panics
    /// If the function has no body.
    pub fn new(asm: &mut Assembler, vm: &Vm, function: &'a Function) -> Self {
        let body = function.body().expect("only a function with a body is compiled");
        Self {
            started: Instant::now(),
            registers: Registers::new(asm.conventions()),
            body,
            function: *function,
            padding: vm.conventions.padding,
            pc: Pc::default(),
            labels: SecondaryMap::new(),
            handlers: body.bytecode.handler_table(),
            unwind: asm.new_label(),
            hand_back: None,
            entries: Entries::default(),
            keeps_spans: vm.needs().contains(Needs::PLACES),
        }
    }

    /// Starts an instruction, and says whether something may jump to it. Call it for each, in order.
    pub fn begin(&mut self, asm: &mut Assembler, pc: Pc) -> bool {
        (self.pc, self.hand_back) = (pc, None);
        // Only jumps to a loop header go backward, so every other target has its label by now.
        let is_header = matches!(self.body.bytecode.instructions[pc], Instruction::LoopHeader {});
        let is_target = is_header || self.labels[pc].is_some();
        if is_target {
            let label = self.label(asm, pc);
            asm.bind(label);
        }
        asm.set_mark(Some(Mark(pc.as_u32())));
        if self.keeps_spans {
            asm.begin_span(Mark(pc.as_u32()));
        }
        is_target
    }

    /// Where the code of an instruction starts.
    pub fn label(&mut self, asm: &mut Assembler, pc: Pc) -> Label {
        *self.labels[pc].get_or_insert_with(|| asm.new_label())
    }

    /// Where this instruction goes when it throws, with `Value::THROWN` in the accumulator.
    pub fn handler(&mut self, asm: &mut Assembler) -> Label {
        self.handlers[self.pc].map_or(self.unwind, |handler| self.label(asm, handler))
    }

    /// Goes to the handler if the call just made has thrown.
    pub fn check_status(&mut self, asm: &mut Assembler) {
        let handler = self.handler(asm);
        asm.branch(self.has_thrown(), handler);
    }

    fn has_thrown(&self) -> Test {
        Test::equal(I64, self.registers.accumulator, Value::THROWN)
    }

    /// The start of the running frame.
    fn frame(&self) -> Address {
        Address::new(self.registers.top, -(self.body.bytecode.frame_size() as i32))
    }

    /// Where a bytecode register is in the running frame. It holds a boxed value.
    pub fn slot(&self, register: Register) -> Address {
        self.frame().plus(frame::register_offset(register.index()))
    }

    /// Where a boxed operand is: in its slot, or an immediate.
    pub fn operand(&self, operand: Operand) -> lir::Operand {
        match operand.as_constant() {
            Some(constant) => self.body.constants[constant].into(),
            None => self.slot(operand.as_register().expect("it is not a constant")).into(),
        }
    }

    /// Calls a C function that takes the `Vm` first, and may collect. No argument may be in a machine register.
    /// The result is in the accumulator.
    pub fn call_helper(&self, asm: &mut Assembler, function: u64, arguments: &[(Width, lir::Operand)]) {
        asm.call_rust_with(function, arguments);
        self.recover(asm);
    }

    /// Follows any other call, since no machine register survives one.
    pub fn recover(&self, asm: &mut Assembler) {
        asm.mov(Pointer, self.registers.top, asm.context(Context::TOP_OFFSET));
    }

    /// Follows the last instruction. It adds the way out for an exception that has no handler, and links the code.
    pub fn finish(self, mut asm: Assembler) -> Result<FrameCode, Error> {
        asm.bind(self.unwind);
        self.epilogue(&mut asm);
        Ok(FrameCode { assembly: asm.finish()?, entries: self.entries, time: self.started.elapsed() })
    }
}

impl Jit {
    /// Answers a request with code, or gives up on it for the reason that there is none.
    ///
    /// # Safety
    /// The code must have been written for the request's function with this JIT's backend, and must do what
    /// that function's bytecode says. Any cell that it names must be one of the function's constants, or
    /// else never move and live as long as the function.
    pub unsafe fn install_frame_code(&self, vm: &mut Vm, request: Request, code: Result<FrameCode, Error>) {
        let published = code.and_then(|code| Ok((self.publish(&code.assembly.bytes)?, code)));
        let (memory, FrameCode { assembly, entries, time }) = match published {
            Ok(published) => published,
            Err(error) => return vm.give_up(request, &error.to_string()),
        };
        let address = |label| memory.address(assembly.offset(label));
        let loop_entry = |(pc, label)| (pc, LoopEntry { address: address(label), keeps_frame: true });
        let entries = CodeEntries {
            entry: entries.call.map(address),
            register_entry: entries.registers.map(address),
            loops: entries.loops.into_iter().map(loop_entry).collect(),
        };
        let function = request.function;
        let positions = &function.body().expect("the function was compiled").bytecode.positions;
        let mut calls = CallTable::default();
        for &(return_offset, Mark(pc)) in &assembly.calls {
            calls.add(return_offset, function, positions[Pc::from_u32(pc)]);
        }
        let spans = assembly.spans.iter().map(|&(offset, Mark(pc))| {
            let origin =
                Origin { pc: Pc::from_u32(pc), position: positions[Pc::from_u32(pc)], ..Origin::default() };
            (offset, Provenance { origin, made_for: MadeFor::Nothing })
        });
        spans.clone().for_each(|(offset, span)| calls.add_span(offset, function, span.origin.position));
        let pedigree = vm.needs().contains(Needs::INPUTS).then(|| {
            let functions = PrimaryMap::from_iter([function]);
            let frames = functions.keys().map(|function| InlineFrame { function, caller: None }).collect();
            let (backend, data) = (self.backend().clone(), assembly.data());
            Box::new(Pedigree { backend, data, spans: spans.collect(), frames, functions, input: None })
        });
        let range = memory.address(0)..memory.address(assembly.bytes.len() as u32);
        let memory = FrameMemory { _memory: memory, pedigree: pedigree.into() };
        // SAFETY: the writer's entries follow the guest convention, the code lives as long as `memory`, and
        // the caller answers for the rest.
        let code = unsafe { vm.new_code(request, range, entries, calls, Vec::new(), Box::new(memory)) };
        vm.install(request, code, time);
    }
}
