//! From MIR to LIR on virtual registers.
//!
//! Lowering goes backward, so it meets every use of a node before the node. A use asks for its operand in
//! the form that suits it: an immediate, a memory operand, a test or a register. Only the last makes the
//! node itself emit anything, and that is all the pattern matching there is:
//!
//! ```text
//! v1 = load<length> v0
//! v2 = compare_int<less> i, v1          branch less<i32>(i, [v0]) -> L1 else L2
//! branch v2, block1, block2
//! ```
//!
//! Constants and boxes are made afresh at each use, since the allocator could only spill them.

mod arithmetic;
mod blocks;
mod calls;
mod entry;
mod guards;
mod memory;
mod operands;
mod raw;
mod shifted;
mod uses;

use cranelift_entity::SecondaryMap;
use patas_layout::Kinds;
use patas_lir::{
    Class, Conversion, Emit, Fixed, Function, Inst, Instruction, Label, MadeFor, Register, Width,
};
use patas_mir::{Block, Cfg, Edge, Exits, Graph, Loops, Module, Node, Op, Origin, Terminator, Type};

use self::blocks::{Blocks, Source};
use self::entry::Stub;
pub(crate) use self::entry::has_register_entry;
use self::memory::Reservations;
use self::uses::{Epoch, Uses};
use crate::{Backend, Conventions, Error, Options};

struct Lowering<'a> {
    module: &'a Module,
    graph: &'a Graph,
    backend: &'a dyn Backend,
    conventions: &'a Conventions,
    options: &'a Options,
    uses: Uses<'a>,
    blocks: &'a Blocks,
    makes_guest_calls: bool,
    stub: Option<Stub>,

    function: Function,
    /// The register of each node that some use has asked for.
    registers: SecondaryMap<Node, Option<Register>>,
    /// The copy in the frame of each node that some exit has asked for.
    parked: SecondaryMap<Node, Option<Register>>,

    /// The current block's instructions. Each node's are in order, until the node is done and they are reversed.
    instructions: Vec<Instruction>,
    reservations: Reservations,
    block: Block,
    epoch: Epoch,
    origin: Origin,
}

pub(crate) fn lower(module: &Module, backend: &dyn Backend, options: &Options) -> Result<Function, Error> {
    let graph = &module.graph;
    let cfg = Cfg::new(graph);
    let loops = Loops::new(&cfg);
    let blocks = Blocks::new(graph, &cfg, &loops);
    let nodes = || cfg.order().iter().flat_map(|&block| graph.blocks[block].nodes.iter().copied());

    let mut function = Function::default();
    function.blocks.extend(blocks.sources.values().map(|_| patas_lir::Block::default()));
    let mut lowering = Lowering {
        module,
        graph,
        backend,
        conventions: backend.conventions(),
        options,
        uses: Uses::new(graph, &cfg, &loops),
        blocks: &blocks,
        makes_guest_calls: nodes().any(|node| graph.op(node).effects().exits == Exits::Afterwards),
        stub: Stub::new(graph, nodes(), &mut function),
        function,
        registers: SecondaryMap::with_capacity(graph.nodes.len()),
        parked: SecondaryMap::new(),
        instructions: Vec::new(),
        reservations: Reservations::default(),
        block: Graph::ENTRY,
        epoch: Epoch::default(),
        origin: Origin::default(),
    };
    for (node, register) in lowering.stub.iter().flat_map(|stub| stub.parameters(graph)) {
        lowering.registers[node] = Some(register);
    }
    for (label, &source) in blocks.sources.iter().rev() {
        lowering.lower_block(label, source)?;
    }
    Ok(lowering.function)
}

impl Emit for Lowering<'_> {
    fn emit(&mut self, inst: Inst) {
        self.instructions.push(Instruction::new(inst, self.origin));
    }
}

impl Lowering<'_> {
    fn lower_block(&mut self, label: Label, source: Source) -> Result<(), Error> {
        let (Source::Block(block) | Source::Edge(block, _)) = source;
        let data = &self.graph.blocks[block];
        (self.block, self.epoch) = (block, self.uses.last_epoch(block));
        self.origin = data.nodes.last().map_or(self.origin, |&node| self.graph.nodes[node].origin);
        if let Source::Edge(_, index) = source {
            self.backward(MadeFor::End(block), |this| this.edge(label, &data.terminator.edges()[index]));
        } else {
            self.plan_reservations(&data.nodes);
            self.backward(MadeFor::End(block), |this| this.terminator(label, &data.terminator));
            for &node in data.nodes.iter().rev() {
                (self.epoch, self.origin) = (self.uses.epoch(node), self.graph.nodes[node].origin);
                self.backward(MadeFor::Node(node), |this| this.node(node))?;
            }
            self.backward(MadeFor::Nothing, |this| this.parameters(label, &data.parameters))?;
        }
        let lowered = &mut self.function.blocks[label];
        lowered.instructions = self.instructions.drain(..).rev().collect();
        lowered.cold = source.is_cold(self.graph);
        Ok(())
    }

    /// Puts what `emit` emits ahead of all that the block has so far.
    fn backward<T>(&mut self, made_for: MadeFor, emit: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.instructions.len();
        let result = emit(self);
        self.instructions[start..].reverse();
        self.instructions[start..].iter_mut().for_each(|instruction| instruction.made_for = made_for);
        result
    }

    fn last(&mut self) -> &mut Instruction {
        self.instructions.last_mut().expect("an instruction was just emitted")
    }

    fn parameters(&mut self, label: Label, parameters: &[Node]) -> Result<(), Error> {
        if self.block == Graph::ENTRY {
            self.entry(parameters)?;
        } else {
            self.function.blocks[label].parameters =
                parameters.iter().map(|&node| self.result(node)).collect();
        }
        parameters.iter().for_each(|&node| self.park(node));
        Ok(())
    }

    fn edge(&mut self, label: Label, edge: &Edge) {
        let target = self.blocks.label(edge.target);
        self.function.blocks[label].arguments =
            edge.arguments.iter().map(|&node| self.register(node)).collect();
        self.function.blocks[label].successors = vec![target];
        self.jump(target);
    }

    fn terminator(&mut self, label: Label, terminator: &Terminator) {
        let successors = self.blocks.successors(self.graph, self.block);
        match *terminator {
            Terminator::Jump(ref edge) => self.edge(label, edge),
            Terminator::Branch(condition, _) => {
                let test = self.test(condition);
                self.branch(test, successors[0]);
            }
            Terminator::Switch(index, _) => {
                let (index, (&otherwise, cases)) =
                    (self.register(index), successors.split_last().expect("a switch has an edge"));
                self.switch(index, cases, otherwise);
            }
            Terminator::Return(result) => {
                let result = Fixed { value: self.register(result), register: self.conventions.result };
                self.ret();
                self.last().passes.push(result);
            }
            Terminator::Unreachable => self.trap(),
        }
        self.function.blocks[label].successors = successors;
    }

    fn node(&mut self, node: Node) -> Result<(), Error> {
        let (op, operands) = (self.graph.op(node), self.graph.operands(node));
        let effects = op.effects();
        // ANCHOR: unasked
        if self.registers[node].is_none() && effects.exits == Exits::Never && effects.writes.is_empty() {
            return Ok(());
        }
        // ANCHOR_END: unasked
        match op {
            Op::Parameter(_) | Op::Const(_) | Op::Box(_) => {}
            Op::Observed(_) | Op::Checkpoint => return Err(Error::Hint(op.name())),
            Op::Virtual(..) | Op::Describe => {}
            Op::Assume(ty) => self.assume(node, ty, operands[0]),

            Op::Int32ToFloat => {
                self.unary(node, |lir, to, from| lir.convert(Conversion::Int32ToFloat, to, from))
            }
            Op::Uint32ToFloat => {
                self.unary(node, |lir, to, from| lir.convert(Conversion::Uint32ToFloat, to, from))
            }
            Op::TruncateToInt32 => self.unary(node, |lir, to, from| lir.truncate(to, from)),
            Op::FloatUnary(op) => self.unary(node, |lir, to, from| lir.float_unary(op, to, from)),
            Op::FloatToInt32(checks) => self.float_to_int32(node, checks),
            Op::Int(op, checks) => self.int_op(node, op, checks),
            Op::StrictInt(op) => self.strict_int_op(node, op),
            Op::RotateLeft => self.rotation(node),
            Op::Float(op) => self.float_op(node, op),

            Op::CompareInt(_)
            | Op::CompareFloat(_)
            | Op::Same
            | Op::HasKind(_)
            | Op::HasCellKind(_)
            | Op::Truthy(_)
            | Op::Not => {
                let (test, to) = (self.question(node), self.result(node));
                self.set(to, test);
            }
            Op::Select => {
                let (if_true, if_false) = (self.register(operands[1]), self.register(operands[2]));
                let (test, to) = (self.test(operands[0]), self.result(node));
                self.select(self.width(node), to, test, if_true, if_false);
            }

            Op::Unbox(Type::Float64) if self.graph.kinds(operands[0]) == Kinds::DOUBLE => {
                self.unary(node, |lir, to, from| lir.convert(Conversion::BitsToFloat, to, from))
            }
            Op::Unbox(ty) => {
                let (from, to) = (self.operand(operands[0]), self.result(node));
                self.guarded(node, |lir, exit| lir.unbox(ty, to, from, exit));
            }
            Op::GuardStack if !self.makes_guest_calls => {}
            Op::GuardKinds(_)
            | Op::GuardShape
            | Op::GuardCellKind(_)
            | Op::GuardSame(_)
            | Op::GuardBounds
            | Op::Guard(_)
            | Op::GuardStack
            | Op::GuardInterrupt => {
                let test = self.question(node);
                self.guarded(node, |lir, exit| lir.branch(!test, exit));
            }
            Op::Bail(_) => self.guarded(node, Self::jump),

            Op::StubData(..) | Op::Load(_) | Op::LoadAt(_) => self.load(node),
            Op::Store(field, barrier) | Op::StoreAt(field, barrier) => self.store_field(node, field, barrier),
            Op::LoadRaw(scalar) => self.load_raw(node, scalar),
            Op::StoreRaw(scalar) => self.store_raw(node, scalar),
            Op::Allocate(kind, _) => self.allocate_cell(node, kind)?,
            Op::Reserve(_) => self.reserve(node),

            Op::Call => self.call_any(node),
            Op::CallKnown(function, _) => self.call_known(node, function),
            Op::CallSite => self.run_site(node),
            Op::CallSpread(helper, _) | Op::CallHelper(helper) => self.call_helper(node, helper)?,
            Op::ActualArguments => {
                self.call_helper(node, self.options.collect_arguments.ok_or(Error::NoArgumentCollector)?)?;
            }
        }
        self.park(node);
        self.count_hit_after(Some(node));
        Ok(())
    }

    fn unary(&mut self, node: Node, emit: impl FnOnce(&mut Self, Register, Register)) {
        let (from, to) = (self.register(self.graph.operands(node)[0]), self.result(node));
        emit(self, to, from);
    }

    /// An unboxed operand keeps its bits.
    fn assume(&mut self, node: Node, ty: Type, operand: Node) {
        if self.graph.ty(operand) == Type::Boxed {
            let (from, to) = (self.operand(operand), self.result(node));
            return self.payload(ty, to, from);
        }
        self.unary(node, |lir, to, from| match (from.class(), to.class()) {
            (Class::Int, Class::Float) => lir.convert(Conversion::BitsToFloat, to, from),
            (Class::Float, Class::Int) => lir.convert(Conversion::FloatToBits, to, from),
            _ => lir.mov(Width::from(ty), to, from),
        });
    }
}
