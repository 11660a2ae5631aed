//! Builds MIR from bytecode and a copy of its feedback.
//!
//! The builder walks the bytecode once, in order, keeping the node that each register holds. It knows no
//! language: a site becomes a copy of its stubs, a number operation becomes whatever its feedback calls
//! for, and code that has never run becomes a bailout. Every register holds a *boxed* node, and the passes
//! remove the boxing.

mod calls;
mod cells;
mod control;
mod integers;
mod numbers;
mod stubs;
mod ticks;

use std::ops::Range;

use patas_bytecode::{Bytecode, Instruction, Liveness, Operand, Pc, Register};
use patas_jit::feedback::{Callee, Feedback, Profile};
use patas_layout::Kinds;
use patas_mir::{
    Block, Builder, Cause, Constant, Convention, Exit, Exits, FunctionId, Graph, Module, Node, Op, Origin,
    Reason, Resume, ResumeId, ResumePoint, Speculator, Terminator, Type,
};
use patas_vm::{Conventions, TierId};
use rustc_hash::FxHashMap;

use control::{Arrival, OpenLoop};

/// The function of `feedback` with its inlining candidates. With a `loop_header`, the code starts there.
pub fn build(feedback: Feedback, loop_header: Option<Pc>) -> Module {
    let mut functions = feedback.functions.clone();
    let graph_of = |function: FunctionId, loop_header, counting_tier| {
        let profile = feedback.profiles[function].as_deref()?;
        Some(FunctionBuilder::build(&feedback, function, profile, loop_header, counting_tier))
    };
    let graph = graph_of(feedback.function, loop_header, feedback.counting_tier);
    let graph = graph.expect("the compiled function has a profile");
    // A profile may have been copied for a closure that turns out never to be called.
    let mut wanted: Vec<_> = callees(&graph).chain(feedback.callbacks.iter().copied()).collect();
    while let Some(function) = wanted.pop() {
        if functions[function].body.is_none() {
            functions[function].body =
                graph_of(function, None, None).inspect(|body| wanted.extend(callees(body)));
        }
    }
    let Conventions { padding, integers, .. } = feedback.conventions;
    Module { graph, functions, externals: feedback.externals, padding, integers }
}

fn callees(graph: &Graph) -> impl Iterator<Item = FunctionId> {
    graph.nodes.values().filter_map(|node| match node.op {
        Op::CallKnown(function, _) | Op::CallSpread(_, Some((function, _))) => Some(function),
        _ => None,
    })
}

/// Control has left the instruction for good, so it has no result.
struct Left;

type Built<T = Node> = Result<T, Left>;

struct FunctionBuilder<'a> {
    feedback: &'a Feedback,
    function: FunctionId,
    profile: &'a Profile,
    code: &'a Bytecode,
    liveness: Liveness,
    loops: Vec<Range<Pc>>,
    mir: Builder<'a>,
    pc: Pc,
    /// What each register holds. A dead one may hold anything.
    registers: Vec<Option<Node>>,
    /// The resume points of the current instruction, made when first needed.
    resume_at: Option<ResumeId>,
    resume_after: Option<ResumeId>,
    arrivals: FxHashMap<Pc, Vec<Arrival>>,
    open_loops: FxHashMap<Pc, OpenLoop>,
    /// For a site's result, the closures that its stubs give.
    known_closures: FxHashMap<Node, Vec<Callee>>,
    counting_tier: Option<TierId>,
    distrusts_passes: bool,
    compiles_unreached: bool,
}

impl FunctionBuilder<'_> {
    fn build(
        feedback: &Feedback,
        function: FunctionId,
        profile: &Profile,
        loop_header: Option<Pc>,
        counting_tier: Option<TierId>,
    ) -> Graph {
        let code = &*profile.bytecode;
        let failures = |kind: fn(&&Cause) -> bool| profile.failures.values().flatten().filter(kind).count();
        let mut graph = Graph::new(Convention::Function, Some(function));
        let mut builder = FunctionBuilder {
            feedback,
            function,
            profile,
            code,
            liveness: Liveness::new(code),
            loops: code.loops(),
            mir: Builder::new(&mut graph, Graph::ENTRY),
            pc: Pc::default(),
            registers: vec![None; code.register_count],
            resume_at: None,
            resume_after: None,
            arrivals: FxHashMap::default(),
            open_loops: FxHashMap::default(),
            known_closures: FxHashMap::default(),
            counting_tier,
            distrusts_passes: failures(|cause| cause.by != Speculator::Feedback)
                >= feedback.guesses.pass_failures,
            compiles_unreached: failures(|cause| cause.reason == Reason::Unreached)
                >= feedback.guesses.unreached_failures,
        };
        let start = loop_header.unwrap_or_default();
        builder.move_to(start);
        if loop_header.is_some() {
            builder.enter_at_loop()
        } else {
            builder.enter()
        }
        builder.walk_from(start);
        graph
    }

    fn enter(&mut self) {
        let callee = self.mir.parameter(Type::Object);
        let received: Vec<_> =
            (1..self.profile.parameters.len()).map(|_| self.mir.parameter(Type::Boxed)).collect();
        let arguments = self.code.collects_arguments.then(|| self.emit(Op::ActualArguments, &[]));
        for (index, node) in [callee].into_iter().chain(received).chain(arguments).enumerate() {
            self.registers[index] = Some(self.mir.boxed(node));
        }
        self.emit(Op::GuardStack, &[]);
        let live = self.liveness.before(self.code, self.pc);
        for (register, &kinds) in
            live.iter().filter_map(|r| Some((r, self.profile.parameters.get(r.index())?)))
        {
            self.observe(register, kinds);
        }
        self.count_entry();
    }

    fn enter_at_loop(&mut self) {
        let live: Vec<_> = self.liveness.before(self.code, self.pc).iter().collect();
        live.iter()
            .for_each(|register| self.registers[register.index()] = Some(self.mir.parameter(Type::Boxed)));
        self.mir.graph.convention = Convention::Replacement(live);
        self.emit(Op::GuardStack, &[]);
    }

    fn move_to(&mut self, pc: Pc) {
        self.pc = pc;
        self.mir.origin = Origin { pc, position: self.code.positions[pc], ..Origin::default() };
        (self.resume_at, self.resume_after) = (None, None);
    }

    fn instruction(&mut self) -> Built<()> {
        let instruction = self.code.instructions[self.pc];
        let result = match instruction {
            Instruction::Move { src, .. } => self.read(src),
            Instruction::LoadConstant { constant, .. } => self.constant(self.profile.constants[constant]),

            Instruction::Arithmetic { op, left, right, site, .. } => {
                self.arithmetic(op, left, right, site)?
            }
            Instruction::Compare { op, left, right, site, .. } => self.compare(op, left, right, site)?,
            Instruction::Test { when, value, .. } => {
                let truthy = self.truthy(value);
                if when { truthy } else { self.emit(Op::Not, &[truthy]) }
            }
            Instruction::HasKind { value, kinds, .. } => self.has_kind(value, kinds),

            Instruction::Jump { target } => return self.jump(target),
            Instruction::JumpIf { when, value, target } => {
                let condition = self.truthy(value);
                return self.jump_if(condition, when, target);
            }
            Instruction::JumpIfKind { value, kinds, target } => {
                let condition = self.has_kind(value, kinds);
                return self.jump_if(condition, true, target);
            }
            Instruction::JumpIfCompare { op, when, left, right, site, target } => {
                let condition = self.compare(op, left, right, site)?;
                return self.jump_if(condition, when, target);
            }
            Instruction::Switch { value, table } => return self.switch(value, table),
            Instruction::LoopHeader {} => return self.loop_header(),

            Instruction::Site0 { site, .. }
            | Instruction::Site1 { site, .. }
            | Instruction::Site2 { site, .. }
            | Instruction::Site3 { site, .. } => {
                let inputs = self.operands();
                self.site(site, &inputs)?
            }
            Instruction::Call { call, .. } => self.call(call)?,
            Instruction::CallSpread { call, .. } => self.call_spread(call)?,
            Instruction::Return { value } => {
                let result = self.read(value);
                self.mir.terminate(Terminator::Return(result));
                return Err(Left);
            }
            // Exceptions are the interpreter's business, so nothing here ever arrives at a handler.
            Instruction::Throw { .. } | Instruction::Catch { .. } => return self.bail(Reason::Thrown),

            Instruction::NewElements { site, .. } => self.new_elements(site),
            Instruction::NewClosure { environment, child, .. } => self.new_closure(environment, child),
            Instruction::LoadEnvironment { .. } => self.load_environment(),
            Instruction::NewEnvironment { parent, fill, size, .. } => {
                self.new_environment(parent, fill, size)
            }
            Instruction::LoadCaptured { environment, depth, index, .. } => {
                self.load_captured(environment, depth, index)
            }
            Instruction::StoreCaptured { environment, depth, index, value } => {
                self.store_captured(environment, depth, index, value);
                return Ok(());
            }
        };
        self.finish(instruction, result);
        Ok(())
    }

    /// Puts an instruction's result in its register, with what the feedback says of its kinds.
    fn finish(&mut self, instruction: Instruction, result: Node) {
        let dst = instruction.dst().expect("the instruction has a result");
        let result = self.mir.boxed(result);
        self.registers[dst.index()] = Some(result);
        let kinds = match instruction {
            Instruction::NewElements { .. } => return,
            _ if self.mir.graph.kinds(result).bits().is_power_of_two() => return,
            _ => match (instruction.site(), instruction.call()) {
                (Some(site), _) => self.profile.sites[site].results,
                (_, Some(call)) => self.profile.calls[call].results,
                _ => return,
            },
        };
        if Type::holding(kinds) != Type::Boxed {
            // The effects have happened, so a check of the result resumes at the next instruction.
            self.resume_at = Some(self.resume_point(self.pc.next(), Resume::At));
            self.observe(dst, kinds);
        }
    }

    fn observe(&mut self, register: Register, kinds: Kinds) {
        if Type::holding(kinds) != Type::Boxed {
            let value = self.read(register.into());
            self.registers[register.index()] = Some(self.emit(Op::Observed(kinds), &[value]));
        }
    }

    /// Appends a node, with the exit that its op needs.
    fn emit(&mut self, op: Op, operands: &[Node]) -> Node {
        let resume = match op.effects().exits {
            Exits::Never => None,
            Exits::Afterwards => {
                self.resume_after =
                    self.resume_after.or_else(|| Some(self.resume_point(self.pc, Resume::After)));
                self.resume_after
            }
            Exits::ToCheck | Exits::ToConvert => {
                self.resume_at = self.resume_at.or_else(|| Some(self.resume_point(self.pc, Resume::At)));
                self.resume_at
            }
        };
        self.mir.exit = resume.map(|resume| Exit { resume, by: Speculator::Feedback });
        let node = self.mir.emit(op, operands);
        self.mir.graph.nodes[node].distrusted = self.is_distrusted();
        node
    }

    fn is_distrusted(&self) -> bool {
        self.distrusts_passes || self.failures().any(|cause| cause.by != Speculator::Feedback)
    }

    fn resume_point(&mut self, pc: Pc, mode: Resume) -> ResumeId {
        let live = match mode {
            Resume::At => self.liveness.before(self.code, pc),
            Resume::After => self.liveness.across(self.code, pc),
        };
        let values = live.iter().map(|register| (register, self.held_in(register))).collect();
        self.mir.graph.resume_points.push(ResumePoint {
            function: self.function,
            pc,
            mode,
            values,
            parent: None,
        })
    }

    /// The failures of earlier code at the current instruction.
    fn failures(&self) -> impl Iterator<Item = Cause> + use<'_> {
        self.profile.failures.get(&self.pc).into_iter().flatten().copied()
    }

    /// How often this builder's own guesses about the current instruction have been wrong.
    fn wrong_guesses(&self) -> usize {
        self.failures()
            .filter(|cause| cause.by == Speculator::Feedback && cause.reason != Reason::Unreached)
            .count()
    }

    fn bail<T>(&mut self, reason: Reason) -> Built<T> {
        self.emit(Op::Bail(reason), &[]);
        self.mir.terminate(Terminator::Unreachable);
        Err(Left)
    }

    /// Leaves the instruction to the interpreter because it has never run, unless that has happened too
    /// often. Then it goes on in a cold block.
    fn unreached(&mut self) -> Built<()> {
        if !self.compiles_unreached && self.failures().next().is_none() {
            return self.bail(Reason::Unreached);
        }
        self.mark_cold(self.mir.block);
        Ok(())
    }

    fn mark_cold(&mut self, block: Block) {
        self.mir.graph.blocks[block].cold = block != Graph::ENTRY;
    }

    fn held_in(&self, register: Register) -> Node {
        self.registers[register.index()].expect("verified bytecode writes a register before it reads it")
    }

    fn read(&mut self, operand: Operand) -> Node {
        match (operand.as_register(), operand.as_constant()) {
            (Some(register), _) => self.held_in(register),
            (_, constant) => self.constant(self.profile.constants[constant.expect("it is one or the other")]),
        }
    }

    /// All that the current instruction reads.
    fn operands(&mut self) -> Vec<Node> {
        let mut nodes = Vec::new();
        self.code.for_each_operand(self.pc, |operand| nodes.push(self.read(operand)));
        nodes
    }

    /// A constant, boxed.
    fn constant(&mut self, constant: Constant) -> Node {
        let node = self.mir.constant(constant);
        self.mir.boxed(node)
    }

    fn unbox(&mut self, ty: Type, value: Node) -> Node {
        self.emit(Op::Unbox(ty), &[value])
    }

    fn truthy(&mut self, value: Operand) -> Node {
        let value = self.read(value);
        self.emit(Op::Truthy(self.feedback.conventions.truthiness), &[value])
    }

    fn has_kind(&mut self, value: Operand, kinds: Kinds) -> Node {
        let value = self.read(value);
        self.emit(Op::HasKind(kinds), &[value])
    }
}
