//! A shorthand for writing graphs as Warp's builder would, and for running passes on them.

use std::ops::{Deref, DerefMut};

use patas_bytecode::{Pc, Register};
use patas_layout::cell::{CellKind, ElementsForm};
use patas_layout::{Immediate, Kinds, Truthiness, Value};
use patas_mir::{
    Barrier, Block, Builder, Cfg, Condition, Constant, Convention, Exit, ExternalId, FunctionId, Graph,
    IntOp, KindTest, Loops, Module, Node, Op, Resume, ResumePoint, Speculator, Terminator, Type, fields,
};
use patas_passes::{Options, Pass, Pipeline};

pub const NIL: Value = Value::immediate(Immediate::new(1));
pub const TRUTHINESS: Truthiness =
    Truthiness { false_immediates: Kinds::IMM1, zero_and_nan_are_false: true, empty_string_is_false: true };
pub const EVERYTHING: Options =
    Options { verify: true, verify_text: false, notes: true, remarks: true, limit: None };

pub struct Code<'a>(pub Builder<'a>);

impl<'a> Deref for Code<'a> {
    type Target = Builder<'a>;
    fn deref(&self) -> &Builder<'a> {
        &self.0
    }
}

impl DerefMut for Code<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A graph of `function` with entry parameters of these types. Exits capture nothing until told to.
pub fn graph<const N: usize>(
    function: u32,
    types: [Type; N],
    build: impl FnOnce(&mut Code, [Node; N]),
) -> Graph {
    let mut graph = Graph::new(Convention::Function, Some(FunctionId::from_u32(function)));
    let mut code = Code(Builder::new(&mut graph, Graph::ENTRY));
    let parameters = types.map(|ty| code.parameter(ty));
    code.resume_at(0, &[]);
    build(&mut code, parameters);
    graph
}

pub fn module<const N: usize>(types: [Type; N], build: impl FnOnce(&mut Code, [Node; N])) -> Module {
    Module::new(graph(0, types, build))
}

impl Code<'_> {
    /// Starts an instruction whose exits capture these values as registers 0, 1 and so on.
    pub fn resume_at(&mut self, pc: u32, values: &[Node]) {
        let values =
            values.iter().enumerate().map(|(index, &it)| (Register::new(index).unwrap(), it)).collect();
        self.origin.pc = Pc::from_u32(pc);
        let function = self.graph.function().unwrap();
        let point = ResumePoint { function, pc: self.origin.pc, mode: Resume::At, values, parent: None };
        self.exit = Some(Exit { resume: self.graph.resume_points.push(point), by: Speculator::Feedback });
    }

    /// Emits a call of any sort, which resumes after the current instruction.
    pub fn call(&mut self, op: Op, operands: &[Node]) -> Node {
        let (call, exit) = (self.emit(op, operands), self.exit.unwrap());
        let after = ResumePoint { mode: Resume::After, ..self.graph.resume_points[exit.resume].clone() };
        self.graph.nodes[call].exit = Some(Exit { resume: self.graph.resume_points.push(after), ..exit });
        call
    }

    /// A call that may do anything with `value`.
    pub fn escape(&mut self, value: Node) -> Node {
        let value = self.boxed(value);
        self.call(Op::Call, &[value; 3])
    }

    pub fn finish(&mut self, result: Node) {
        let result = self.boxed(result);
        self.terminate(Terminator::Return(result));
    }

    pub fn distrust(&mut self, node: Node) {
        self.graph.nodes[node].distrusted = true;
    }

    pub fn float(&mut self, value: f64) -> Node {
        self.constant(Constant::float64(value))
    }

    pub fn external(&mut self, ty: Type, id: u32) -> Node {
        self.constant(Constant::External(ty, ExternalId::from_u32(id)))
    }

    pub fn unbox(&mut self, ty: Type, value: Node) -> Node {
        self.emit(Op::Unbox(ty), &[value])
    }

    /// With all its checks.
    pub fn int(&mut self, op: IntOp, left: Node, right: Node) -> Node {
        self.emit(Op::Int(op, op.all_checks()), &[left, right])
    }

    pub fn int_by(&mut self, op: IntOp, left: Node, right: i32) -> Node {
        let right = self.int32(right);
        self.int(op, left, right)
    }

    pub fn compare(&mut self, condition: Condition, left: Node, right: Node) -> Node {
        self.emit(Op::CompareInt(condition), &[left, right])
    }

    pub fn guard_shape(&mut self, object: Node, shape: u32) -> Node {
        let shape = self.external(Type::Shape, shape);
        self.emit(Op::GuardShape, &[object, shape])
    }

    pub fn set_shape(&mut self, object: Node, shape: u32) {
        let shape = self.external(Type::Shape, shape);
        self.emit(Op::Store(fields::SHAPE, Barrier::Needed), &[object, shape]);
    }

    pub fn has_shape(&mut self, object: Node, shape: u32) -> Node {
        let operands = [self.emit(Op::Load(fields::SHAPE), &[object]), self.external(Type::Shape, shape)];
        self.emit(Op::Same, &operands)
    }

    pub fn get(&mut self, object: Node, slot: i32) -> Node {
        let slot = self.int32(slot);
        self.emit(Op::LoadAt(fields::INLINE_SLOT), &[object, slot])
    }

    pub fn set(&mut self, object: Node, slot: i32, value: Node) {
        let slot = self.int32(slot);
        self.emit(Op::StoreAt(fields::INLINE_SLOT, Barrier::Needed), &[object, slot, value]);
    }

    /// An object of this shape with these inline slots.
    pub fn allocate(&mut self, shape: u32, slots: &[Node]) -> Node {
        let (shape, null) = (self.external(Type::Shape, shape), self.constant(Constant::Null));
        self.emit(Op::Allocate(CellKind::OBJECT, Type::Object), &[&[shape, null, null], slots].concat())
    }

    /// The elements of a boxed array of this shape, and their length.
    pub fn elements(&mut self, array: Node, shape: u32, test: KindTest) -> (Node, Node) {
        let array = self.unbox(Type::Object, array);
        let array = self.guard_shape(array, shape);
        let elements = self.emit(Op::Load(fields::ELEMENTS), &[array]);
        let elements = self.emit(Op::GuardCellKind(test), &[elements]);
        (elements, self.emit(Op::Load(fields::ELEMENTS_LENGTH), &[elements]))
    }

    /// Goes on in a new block that has parameters of these types.
    pub fn start<const N: usize>(&mut self, block: Block, types: [Type; N]) -> [Node; N] {
        self.block = block;
        types.map(|ty| self.parameter(ty))
    }

    /// Branches, and joins the values that the two arms give.
    pub fn choose(&mut self, condition: Node, mut arm: impl FnMut(&mut Self, bool) -> Node) -> Node {
        let (arms, join) = (self.branch(condition), self.graph.new_block());
        let results = [(arms[0], true), (arms[1], false)].map(|(block, holds)| {
            self.block = block;
            let result = arm(self, holds);
            self.jump(join, &[result]);
            result
        });
        self.start(join, [self.graph.ty(results[0])])[0]
    }

    /// A loop that tests at the top. It gives the parameters as they are when the test fails.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Node; N],
        test: impl FnOnce(&mut Self, [Node; N]) -> Node,
        body: impl FnOnce(&mut Self, [Node; N]) -> [Node; N],
    ) -> [Node; N] {
        let header = self.graph.new_block();
        self.resume_at(1, &initial);
        self.emit(Op::Checkpoint, &[]);
        self.jump(header, &initial);
        let parameters = self.start(header, initial.map(|value| self.graph.ty(value)));
        self.resume_at(2, &parameters);
        let condition = test(self, parameters);
        let [inside, after] = self.branch(condition);
        self.block = inside;
        let next = body(self, parameters);
        self.jump(header, &next);
        self.block = after;
        self.resume_at(3, &[]);
        parameters
    }
}

pub const DENSE: KindTest = KindTest::form_without(ElementsForm::SPARSE);
pub const TAGGED: KindTest = KindTest::exactly(ElementsForm::TAGGED.kind());

/// Runs a pipeline, and gives its remarks as text.
pub fn run(pipeline: &Pipeline, module: &mut Module) -> Vec<String> {
    let remarks =
        pipeline.run(module, EVERYTHING).unwrap_or_else(|error| panic!("{error}\n{module}")).remarks;
    remarks.iter().map(ToString::to_string).collect()
}

pub fn after(pass: impl Pass + Clone + 'static, mut module: Module) -> Module {
    run(&Pipeline::new().then(pass), &mut module);
    module
}

#[track_caller]
pub fn assert_leaves_alone(pass: impl Pass + Clone + 'static, module: Module) {
    assert_eq!(module.to_string(), after(pass, module).to_string());
}

fn ops(module: &Module, only_in_loops: bool) -> Vec<String> {
    let (graph, cfg) = (&module.graph, Cfg::new(&module.graph));
    let loops = Loops::new(&cfg);
    let blocks = cfg.order().iter().filter(|&&block| !only_in_loops || loops.innermost(block).is_some());
    blocks.flat_map(|&block| &graph.blocks[block].nodes).map(|&node| graph.op(node).to_string()).collect()
}

/// How many reachable nodes have an op whose text starts like this.
pub fn count(module: &Module, op: &str) -> usize {
    ops(module, false).iter().filter(|text| text.starts_with(op)).count()
}

pub fn count_in_loops(module: &Module, op: &str) -> usize {
    ops(module, true).iter().filter(|text| text.starts_with(op)).count()
}
