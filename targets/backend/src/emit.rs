//! From an allocated function to machine code: entries, frame, blocks, exits and their tables.
//!
//! An exit is one call to `Routine::Bailout`, which tells exits apart by their return addresses. In
//! [standalone](crate::standalone) code it is a return.

use cranelift_entity::SecondaryMap;
use patas_layout::context::{Context, Routine};
use patas_layout::frame::SlotSet;
use patas_layout::{Value, frame};
use patas_lir::Width::{I64, Pointer};
use patas_lir::{Emit, Function, Inst, Instruction, Label, Location, Test, Type};
use patas_mir::{Convention, Graph, Module, Origin};

use crate::allocate::undo;
use crate::layout::Layout;
use crate::lower::has_register_entry;
use crate::standalone::{CFrame, exit_status};
use crate::{Assembler, Backend, CallRecord, Compiled, Error, ExitId, ExitRecord, Mark, Options, Provenance};

struct Emitter<'a> {
    asm: Assembler<'a>,
    module: &'a Module,
    layout: Layout,
    has_frame: bool,
    /// Only in standalone code.
    c_frame: Option<CFrame>,
    annotates: bool,
    /// By mark, what each span is for. `None` unless the code is to be profiled.
    spans: Option<Vec<Provenance>>,
    /// Whether calls of leaf helpers are noted for a sampler.
    shows_leaves: bool,
    /// By mark: the origin of each instruction that may call, its idle slots, and its guard's label if it is a call.
    marks: Vec<(Origin, SlotSet, Option<Label>)>,
    annotated: Option<Origin>,
    quoted: Option<String>,
}

/// Gives the code, and its listing if the options ask for one.
pub(crate) fn emit(
    mut function: Function,
    module: &Module,
    backend: &dyn Backend,
    Options { listings: annotates, profiled, .. }: Options,
) -> Result<(Compiled, Option<String>), Error> {
    let is_stub = module.graph.convention == Convention::Stub;
    let is_standalone = module.graph.convention == Convention::Standalone;
    let c_frame = is_standalone.then(|| CFrame::add_to(&mut function, backend.conventions()));
    let exits_call = !is_stub && !is_standalone;
    let needs_frame =
        |instruction: &Instruction| instruction.is_call() || (instruction.guard.is_some() && exits_call);
    let reads_callers_stack = is_standalone
        && function.instructions().any(|it| it.inst.mentions(backend.conventions().frame_pointer));
    // Without a frame, a function would hide its caller from `perf`.
    let has_frame = (profiled && exits_call)
        || function.frame_bytes > 0
        || reads_callers_stack
        || function.instructions().any(needs_frame);

    let mut asm = Assembler::new(backend);
    asm.set_has_frame(has_frame);
    // The function's labels become the assembler's first.
    (0..function.blocks.len() + function.guard_count).for_each(|_| _ = asm.new_label());
    let layout = Layout::new(&function);
    let mut emitter = Emitter {
        asm,
        module,
        layout,
        has_frame,
        c_frame,
        annotates,
        spans: profiled.then(Vec::new),
        shows_leaves: profiled && !is_standalone,
        marks: Vec::new(),
        annotated: None,
        quoted: None,
    };

    let register_entry = emitter.entry(&function);
    emitter.blocks(&function);
    emitter.asm.set_mark(None);
    let guarded = function.blocks.values_mut().flat_map(|block| block.instructions.drain(..));
    let guarded = guarded.filter(|instruction| instruction.guard.is_some());
    let exits = if is_stub { emitter.next_link(guarded) } else { emitter.exits(guarded) };

    let assembly = emitter.asm.finish()?;
    let mut exit_ids: SecondaryMap<Label, Option<ExitId>> = SecondaryMap::new();
    let mut compiled = Compiled {
        register_entry: register_entry.map(|label| assembly.offset(label)),
        ..Compiled::default()
    };
    for ([stub, after], record) in exits {
        let return_offset = assembly.offset(after);
        exit_ids[stub] = Some(compiled.exits.push(ExitRecord { return_offset, ..record }));
    }
    compiled.calls.extend(assembly.calls.iter().map(|&(return_offset, Mark(mark))| {
        let (origin, idle_slots, guard) = emitter.marks[mark as usize];
        CallRecord { return_offset, origin, idle_slots, exit: guard.and_then(|label| exit_ids[label]) }
    }));
    if let Some(spans) = emitter.spans {
        compiled
            .spans
            .extend(assembly.spans.iter().map(|&(offset, Mark(mark))| (offset, spans[mark as usize])));
        compiled.data = assembly.data();
    }
    let listing = annotates.then(|| assembly.listing(backend));
    Ok((Compiled { bytes: assembly.bytes, ..compiled }, listing))
}

impl Assembler<'_> {
    /// Emits the entry of a module's code, as far as its register entry, and gives that if there is one.
    pub fn enter_from_register_stack(&mut self, module: &Module, function: &Function) -> Option<Label> {
        let (conventions, graph) = (self.conventions(), &module.graph);
        // The callee is loaded last, so its register can hold the frame's address until then.
        let top = conventions.arguments[frame::CALLEE];
        if graph.convention == Convention::Function {
            self.mov(Pointer, top, self.context(Context::TOP_OFFSET));
            let parameter_count = graph.blocks[Graph::ENTRY].parameters.len() - frame::FIRST_ARGUMENT;
            self.pad_arguments(top, parameter_count, module.padding);
        }
        if !has_register_entry(module, conventions) {
            return None;
        }
        for (index, &register) in conventions.arguments.iter().enumerate().rev() {
            let parts = conventions.holding_word(register);
            if function.arrivals().iter().any(|arrival| parts.contains(arrival.register)) {
                let ty = if index == frame::CALLEE { Type::Object } else { Type::Boxed };
                self.payload(ty, register, top.at(frame::register_offset(index)));
            }
        }
        Some(self.here())
    }
}

impl Emitter<'_> {
    /// Emits all that comes before the first block, and gives the register entry if there is one.
    fn entry(&mut self, function: &Function) -> Option<Label> {
        let register_entry = self.asm.enter_from_register_stack(self.module, function);
        if register_entry.is_some() {
            self.annotate(|_| "register entry".to_owned());
        }
        if self.has_frame {
            self.asm.enter_fixed_frame(function.frame_bytes + function.outgoing_bytes);
        }
        if let Some(frame) = &self.c_frame {
            frame.save(&mut self.asm);
        }
        register_entry
    }

    fn blocks(&mut self, function: &Function) {
        for position in 0..self.layout.order.len() {
            let (label, next) = (self.layout.order[position], self.layout.order.get(position + 1).copied());
            if self.layout.loop_tops.contains(label) {
                self.asm.align_loop();
            }
            self.asm.bind(label);
            self.annotate(|_| format!("{label}:"));
            let block = &function.blocks[label];
            for instruction in &block.instructions {
                self.annotate_origin(instruction.origin);
                self.begin_span(instruction.into());
                let mut inst = instruction.inst.clone();
                inst.labels(|label| *label = self.layout.destination(*label));
                match inst {
                    Inst::Jump { target } => {
                        self.go_to(target, next);
                        // A bail leaves the rest of its block unreachable.
                        break;
                    }
                    Inst::Branch { test, target } if instruction.guard.is_none() => {
                        let otherwise = self.layout.destination(block.successors[1]);
                        let is_rare = |label| function.blocks.get(label).is_none_or(|block| block.cold);
                        // The second jump is paid for only if the first is not taken.
                        let swap = Some(otherwise) != next
                            && (Some(target) == next
                                || (is_rare(otherwise), otherwise) < (is_rare(target), target));
                        let (test, taken) = (test.negated_if(swap), if swap { otherwise } else { target });
                        self.asm
                            .emit_with_high_half(Inst::Branch { test, target: taken }, instruction.high_half);
                        self.go_to(if swap { target } else { otherwise }, next);
                    }
                    Inst::Return {} => {
                        self.leave();
                        self.asm.ret();
                    }
                    inst => self.instruction(inst, instruction),
                }
            }
        }
    }

    fn instruction(&mut self, inst: Inst, instruction: &Instruction) {
        let if_thrown = instruction.guard.as_ref().filter(|_| instruction.is_call()).map(|guard| guard.label);
        if instruction.is_call() || matches!(inst, Inst::Allocate { .. } | Inst::WriteBarrier { .. }) {
            self.asm.set_mark(Some(Mark(self.marks.len() as u32)));
            self.marks.push((instruction.origin, instruction.idle_slots, if_thrown));
        }
        match inst {
            Inst::CallLeaf { function } if self.shows_leaves => self.asm.call_leaf_in_view(function),
            _ => self.asm.emit_with_high_half(inst, instruction.high_half),
        }
        if let Some(exit) = if_thrown {
            self.asm.branch(Test::equal(I64, self.asm.conventions().result, Value::THROWN), exit);
        }
    }

    fn begin_span(&mut self, provenance: Provenance) {
        if let Some(spans) = self.spans.as_mut().filter(|spans| spans.last() != Some(&provenance)) {
            self.asm.begin_span(Mark(spans.len() as u32));
            spans.push(provenance);
        }
    }

    fn go_to(&mut self, target: Label, next: Option<Label>) {
        if Some(target) != next {
            self.asm.jump(target);
        }
    }

    fn leave(&mut self) {
        if let Some(frame) = &self.c_frame {
            frame.restore(&mut self.asm);
        }
        if self.has_frame {
            self.asm.leave_frame();
        }
    }

    /// All of a stub's guards share one way out, and it needs no records.
    fn next_link(&mut self, guarded: impl Iterator<Item = Instruction>) -> Vec<([Label; 2], ExitRecord)> {
        let labels: Vec<_> =
            guarded.filter_map(|instruction| instruction.guard).map(|guard| guard.label).collect();
        if !labels.is_empty() {
            labels.into_iter().for_each(|label| self.asm.bind(label));
            self.annotate(|_| "on to the next link".to_owned());
            self.leave();
            self.asm.jump_to_next_stub();
        }
        Vec::new()
    }

    /// Gives each exit's record, with the labels of its start and of its return address.
    fn exits(&mut self, guarded: impl Iterator<Item = Instruction>) -> Vec<([Label; 2], ExitRecord)> {
        let mut exits = Vec::new();
        for Instruction { inst, origin, made_for, guard, .. } in guarded {
            let guard = guard.expect("the instruction is guarded");
            self.asm.bind(guard.label);
            self.begin_span(Provenance { origin, made_for });
            self.quote_source(origin);
            self.annotate(|this| format!("exit from {}: {}", this.describe(origin), guard.reason));
            if let Some(undo @ Inst::Int { to, .. }) = undo(&inst)
                && guard.values.iter().any(|&(location, _)| location == Location::Register(to))
            {
                self.asm.emit(undo);
            }
            if self.c_frame.is_some() {
                self.asm.mov(I64, self.asm.conventions().result, exit_status(exits.len()));
                self.leave();
                self.asm.ret();
            } else {
                self.asm.call_routine(Routine::Bailout);
            }
            let labels = [guard.label, self.asm.here()];
            exits.push((labels, ExitRecord::new(&self.module.graph, self.asm.conventions(), *guard, origin)));
        }
        if !exits.is_empty() {
            // This keeps the last return address inside the code.
            self.asm.trap();
        }
        exits
    }

    fn annotate(&mut self, text: impl FnOnce(&Self) -> String) {
        if self.annotates {
            let text = text(self);
            self.asm.comment(text);
        }
    }

    fn annotate_origin(&mut self, origin: Origin) {
        if self.annotates
            && self.module.graph.function().is_some()
            && self.annotated.replace(origin) != Some(origin)
        {
            self.quote_source(origin);
            self.annotate(|this| format!("  {}", this.describe(origin)));
        }
    }

    /// Quotes the origin's line of source, unless that was the last one quoted.
    fn quote_source(&mut self, origin: Origin) {
        let function = &self.module.functions[self.module.graph.frames[origin.frame].function];
        let source = function.source.as_ref().filter(|_| self.annotates);
        if let Some(line) = source.map(|source| source.quote_line(origin.position))
            && self.quoted.as_ref() != Some(&line)
        {
            self.quoted = Some(line.clone());
            self.asm.comment(line);
        }
    }

    fn describe(&self, origin: Origin) -> String {
        let graph = &self.module.graph;
        let place = |origin: Origin| {
            format!("{}{}", self.module.functions[graph.frames[origin.frame].function].name, origin.pc)
        };
        graph.inlining_stack(origin).map(place).collect::<Vec<_>>().join(" in ")
    }
}
