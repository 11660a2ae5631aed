//! Short ways to write a module.

use patas_bytecode::{Pc, Register};
use patas_layout::frame;
use patas_mir::{
    Block, Builder, Checks, Constant, Convention, Edge, Exit, Exits, External, FunctionId, FunctionInfo,
    Graph, IntOp, Module, Node, Op, Resume, ResumePoint, Speculator, Terminator, Type,
};

/// A module being written. Its exits all resume at the start of its one function.
#[doc(hidden)] // It supports the built-in backends' own tests.
pub struct Program {
    pub module: Module,
    pub block: Block,
    /// The entry's parameters.
    pub parameters: Vec<Node>,
    /// What the next exit captures.
    pub captured: Vec<Node>,
}

impl Program {
    pub fn new(convention: Convention, parameters: &[Type]) -> Self {
        let function = (convention != Convention::Stub).then(|| FunctionId::from_u32(0));
        let module = Module::new(Graph::new(convention, function));
        let mut this = Self { module, block: Graph::ENTRY, parameters: Vec::new(), captured: Vec::new() };
        this.declare(0, parameters.len().saturating_sub(frame::FIRST_ARGUMENT), false);
        this.parameters = parameters.iter().map(|&ty| this.builder().parameter(ty)).collect();
        this
    }

    /// A function, with its declared parameters.
    pub fn function(parameter_count: usize) -> (Self, Vec<Node>) {
        let this = Self::new(
            Convention::Function,
            &[vec![Type::Object], vec![Type::Boxed; 2 + parameter_count]].concat(),
        );
        let declared = this.parameters[frame::FIRST_ARGUMENT..].to_vec();
        (this, declared)
    }

    /// A function of one int32 that makes `count` values, and only then adds them up.
    pub fn wide(count: i32) -> Module {
        let (mut program, parameters) = Self::function(1);
        let int = program.emit(Op::Unbox(Type::Int32), &parameters);
        let constants: Vec<_> = (0..count).map(|term| program.int(term)).collect();
        let terms: Vec<_> = constants
            .iter()
            .map(|&term| program.emit(Op::Int(IntOp::Xor, Checks::empty()), &[int, term]))
            .collect();
        let sum = terms
            .into_iter()
            .reduce(|a, b| program.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &[a, b]))
            .unwrap();
        program.finish(sum)
    }

    pub fn declare(&mut self, cell: u64, parameter_count: usize, reads_actual_arguments: bool) -> FunctionId {
        let cell = self.module.externals.push(External { bits: cell, label: String::new() });
        let parameter_count = parameter_count as u16;
        self.module.functions.push(FunctionInfo {
            name: "f".into(),
            cell,
            parameter_count,
            reads_actual_arguments,
            body: None,
            source: None,
        })
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.module.graph, self.block)
    }

    pub fn emit(&mut self, op: Op, operands: &[Node]) -> Node {
        let exit = self.module.graph.function().filter(|_| op.can_exit()).map(|function| {
            let mode = if op.effects().exits == Exits::Afterwards { Resume::After } else { Resume::At };
            let values = (0..).map_while(Register::new).zip(self.captured.iter().copied()).collect();
            let point = ResumePoint { function, pc: Pc::default(), mode, values, parent: None };
            Exit { resume: self.module.graph.resume_points.push(point), by: Speculator::Feedback }
        });
        Builder { exit, ..self.builder() }.emit(op, operands)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Node {
        if ty == Type::Boxed && patas_layout::Value::from_bits(bits).is_cell() {
            let value = patas_layout::Value::from_bits(bits);
            let cell = self.constant(Type::holding(value.kind()), value.as_address().unwrap());
            return self.boxed(cell);
        }
        let external =
            || Constant::External(ty, self.module.externals.push(External { bits, label: String::new() }));
        let constant = Constant::from_bits(ty, bits).unwrap_or_else(external);
        self.builder().constant(constant)
    }

    pub fn int(&mut self, value: i32) -> Node {
        self.builder().int32(value)
    }

    pub fn boxed(&mut self, node: Node) -> Node {
        self.builder().boxed(node)
    }

    pub fn new_block(&mut self, parameters: &[Type]) -> (Block, Vec<Node>) {
        let block = self.module.graph.new_block();
        (
            block,
            parameters
                .iter()
                .map(|&ty| self.module.graph.add_parameter(block, ty, Default::default()))
                .collect(),
        )
    }

    pub fn ret(&mut self, result: Node) {
        let result = self.boxed(result);
        self.builder().terminate(Terminator::Return(result));
    }

    pub fn finish(mut self, result: Node) -> Module {
        self.ret(result);
        self.module
    }
}

pub(super) fn edge(target: Block, arguments: &[Node]) -> Edge {
    Edge { target, arguments: arguments.to_vec() }
}
