//! For writing MIR by hand: a whole function, its arithmetic, and its `if`s and loops, with no blocks in sight.

use cranelift_entity::PrimaryMap;
use patas_bytecode::Pc;
use patas_layout::Value;

use crate::{
    Builder, Checks, Condition, Constant, Convention, Exit, External, FloatOp, FloatUnary, FunctionInfo,
    Graph, Helper, IntOp, Module, Node, Op, Reason, Resume, ResumePoint, Speculator, Terminator, Type,
};

impl Module {
    /// A [standalone](Convention::Standalone) function that returns what `body` gives.
    pub fn standalone<const N: usize>(
        name: &str,
        parameters: [Type; N],
        body: impl FnOnce(&mut Builder, [Node; N]) -> Node,
    ) -> Self {
        let (mut functions, mut externals) = (PrimaryMap::new(), PrimaryMap::new());
        let function = functions.push(FunctionInfo {
            name: name.into(),
            cell: externals.push(External { bits: 0, label: String::new() }),
            parameter_count: 0,
            reads_actual_arguments: false,
            body: None,
            source: None,
        });
        let mut graph = Graph::new(Convention::Standalone, Some(function));
        let nowhere =
            ResumePoint { function, pc: Pc::default(), mode: Resume::At, values: Vec::new(), parent: None };
        let exit = Exit { resume: graph.resume_points.push(nowhere), by: Speculator::Feedback };

        let mut mir = Builder { exit: Some(exit), ..Builder::new(&mut graph, Graph::ENTRY) };
        let parameters = parameters.map(|ty| mir.parameter(ty));
        let result = body(&mut mir, parameters);
        mir.ret(result);
        Self { functions, externals, ..Self::new(graph) }
    }
}

impl Builder<'_> {
    /// An unboxed constant. Any NaN becomes the canonical one, so that it can be boxed.
    pub fn float64(&mut self, value: f64) -> Node {
        self.constant(Constant::Float64(Value::any_double(value).bits()))
    }

    /// An unboxed constant, as a branch takes it.
    pub fn bool(&mut self, value: bool) -> Node {
        self.constant(Constant::Bool(value))
    }

    /// Wraps around, and gives zero for a division by zero.
    pub fn wrapping(&mut self, op: IntOp, left: Node, right: Node) -> Node {
        self.emit(Op::Int(op, Checks::empty()), &[left, right])
    }

    /// Exits on overflow, and for a division by zero.
    pub fn strict(&mut self, op: IntOp, left: Node, right: Node) -> Node {
        self.emit(Op::StrictInt(op), &[left, right])
    }

    /// Arithmetic on two unboxed doubles. It never exits.
    pub fn float(&mut self, op: FloatOp, left: Node, right: Node) -> Node {
        self.emit(Op::Float(op), &[left, right])
    }

    /// An operation on one unboxed double. It never exits.
    pub fn float_unary(&mut self, op: FloatUnary, value: Node) -> Node {
        self.emit(Op::FloatUnary(op), &[value])
    }

    /// Compares two int32s or two doubles.
    pub fn compare(&mut self, left: Node, condition: Condition, right: Node) -> Node {
        let op = if self.graph.ty(left) == Type::Float64 { Op::CompareFloat } else { Op::CompareInt };
        self.emit(op(condition), &[left, right])
    }

    /// Exits for `reason` unless `condition` holds.
    pub fn require(&mut self, condition: Node, reason: Reason) {
        self.emit(Op::Guard(reason), &[condition, condition]);
    }

    /// Calls a Rust function. The arguments are its [`parameters`](Helper::parameters), without the context.
    pub fn call(&mut self, helper: &'static Helper, arguments: &[Node]) -> Node {
        self.emit(Op::CallHelper(helper), arguments)
    }

    /// Ends the block by returning a value, which it boxes if need be.
    pub fn ret(&mut self, value: Node) {
        let boxed = self.boxed(value);
        self.terminate(Terminator::Return(boxed));
    }

    /// Gives the values of whichever arm runs.
    pub fn if_else<const N: usize>(
        &mut self,
        condition: Node,
        then: impl FnOnce(&mut Self) -> [Node; N],
        otherwise: impl FnOnce(&mut Self) -> [Node; N],
    ) -> [Node; N] {
        let ([if_true, if_false], join) = (self.branch(condition), self.graph.new_block());
        self.block = if_true;
        let values = then(self);
        self.jump(join, &values);
        self.block = if_false;
        let values = otherwise(self);
        self.jump(join, &values);
        self.block = join;
        self.parameters_like(values)
    }

    /// A loop whose variables start as `first`. While `condition` holds of them, `body` gives their next
    /// values. Gives their last.
    pub fn while_loop<const N: usize>(
        &mut self,
        first: [Node; N],
        condition: impl FnOnce(&mut Self, [Node; N]) -> Node,
        body: impl FnOnce(&mut Self, [Node; N]) -> [Node; N],
    ) -> [Node; N] {
        let header = self.graph.new_block();
        self.jump(header, &first);
        self.block = header;
        let variables = self.parameters_like(first);
        let goes_on = condition(self, variables);
        let [inside, after] = self.branch(goes_on);
        self.block = inside;
        let next = body(self, variables);
        self.jump(header, &next);
        self.block = after;
        variables
    }

    fn parameters_like<const N: usize>(&mut self, values: [Node; N]) -> [Node; N] {
        values.map(|value| self.parameter(self.graph.ty(value)))
    }
}
