//! Turns the toy language's instructions into MIR. Every exit captures every register.

use std::collections::BTreeMap;

use patas::bytecode::{Pc, Register};
use patas::layout::Value;
use patas::mir::{
    Barrier, Block, Builder, Convention, Edge, Exit, Frequency, FunctionId, FunctionInfo, Graph, Module, Op,
    Resume, ResumePoint, Speculator, Terminator, Type, fields,
};

use super::code::Code;
use super::program::{CLOSURE, External, Instruction, NIL, OBJECTS, PARAMETERS, Program, REGISTERS};

pub fn module(program: &Program) -> Module {
    let mut graphs = (0..).zip(&program.functions).map(|(id, code)| function(FunctionId::from_u32(id), code));
    let mut module = Module::new(graphs.next().expect("a program has a first function"));
    module.integers = program.integers;
    for (index, body) in [None].into_iter().chain(graphs.map(Some)).enumerate() {
        module.functions.push(FunctionInfo {
            name: format!("f{index}").into(),
            cell: External::NoElements.id(),
            parameter_count: PARAMETERS as u16,
            reads_actual_arguments: false,
            body,
            source: None,
        });
    }
    module
}

fn function(id: FunctionId, instructions: &[Instruction]) -> Graph {
    let mut graph = Graph::new(Convention::Function, Some(id));
    let code = Code { builder: Builder::new(&mut graph, Graph::ENTRY), registers: Vec::new() };
    let mut translator = Translator { code, id, labels: BTreeMap::new(), is_reached: true };
    translator.prologue();
    instructions.iter().enumerate().for_each(|(pc, instruction)| translator.instruction(pc, instruction));
    graph
}

struct Translator<'a> {
    code: Code<'a>,
    id: FunctionId,
    labels: BTreeMap<usize, Block>,
    is_reached: bool,
}

impl Translator<'_> {
    fn prologue(&mut self) {
        let code = &mut self.code;
        let [callee, receiver, _] =
            [Type::Object, Type::Boxed, Type::Boxed].map(|ty| code.builder.parameter(ty));
        code.registers = (0..PARAMETERS).map(|_| code.builder.parameter(Type::Boxed)).collect();
        code.registers.resize(OBJECTS.start, code.builder.value(Value::int32(0)));
        let cells = [
            receiver,
            code.external(Type::Object, External::OtherObject),
            code.external(Type::Object, External::GlobalArray),
            code.builder.emit(Op::Load(fields::CLOSURE_ENVIRONMENT), &[callee]),
            callee,
        ];
        code.registers.extend(cells.map(|cell| code.builder.boxed(cell)));
        self.resume(0, Resume::At);
        self.code.builder.emit(Op::GuardStack, &[]);
    }

    /// Has the nodes that follow exit to `pc`.
    fn resume(&mut self, pc: usize, mode: Resume) {
        let Code { builder, registers } = &mut self.code;
        let values = (0..).map_while(Register::new).zip(registers.iter().copied()).collect();
        builder.origin.pc = Pc::from_u32(pc as u32);
        let point = ResumePoint { function: self.id, pc: builder.origin.pc, mode, values, parent: None };
        builder.exit =
            Some(Exit { resume: builder.graph.resume_points.push(point), by: Speculator::Feedback });
    }

    fn edge(&mut self, pc: usize) -> Edge {
        let target = *self.labels.entry(pc).or_insert_with(|| self.code.builder.graph.new_block());
        Edge { target, arguments: self.code.registers.clone() }
    }

    fn jump(&mut self, pc: usize) {
        let edge = self.edge(pc);
        self.code.builder.terminate(Terminator::Jump(edge));
    }

    /// Enters the block for jumps to `pc`. Later jumps there get a new one.
    fn arrive(&mut self, pc: usize) -> Block {
        if self.is_reached {
            self.jump(pc);
        }
        let block = self.labels.remove(&pc).expect("something jumps here");
        self.code.builder.block = block;
        self.code.registers = (0..REGISTERS).map(|_| self.code.builder.parameter(Type::Boxed)).collect();
        self.resume(pc, Resume::At);
        self.is_reached = true;
        block
    }

    fn instruction(&mut self, pc: usize, instruction: &Instruction) {
        if self.labels.contains_key(&pc) {
            self.arrive(pc);
        }
        self.resume(pc, Resume::At);
        let code = &mut self.code;
        match instruction {
            Instruction::Assign(register, value) => code.registers[*register] = code.value(value),
            Instruction::Write(place, value) => code.write(place, value),
            Instruction::Reshape(object, shape) => {
                let operands = [code.register(Type::Object, *object), code.external(Type::Shape, *shape)];
                code.builder.emit(Op::Store(fields::SHAPE, Barrier::Needed), &operands);
            }
            Instruction::Escape(value) => {
                let (value, nil) = (code.value(value), code.builder.value(NIL));
                self.resume(pc, Resume::After);
                self.code.builder.emit(Op::Call, &[nil, nil, nil, value]);
            }
            Instruction::Call { result, function, arguments } => {
                let closure = code.register(Type::Object, CLOSURE);
                let mut operands = vec![closure, code.registers[OBJECTS.start], code.builder.value(NIL)];
                operands.extend(arguments.iter().map(|it| code.value(it)));
                self.resume(pc, Resume::After);
                let op = Op::CallKnown(FunctionId::from_u32(*function as u32), Frequency(100));
                self.code.registers[*result] = self.code.builder.emit(op, &operands);
            }
            Instruction::Return(value) => {
                let value = code.value(value);
                code.builder.terminate(Terminator::Return(value));
                self.is_reached = false;
            }
            Instruction::Jump(target) => {
                self.jump(*target);
                self.is_reached = false;
            }
            Instruction::JumpUnless(test, target) => {
                let (condition, next) = (code.test(test), code.builder.graph.new_block());
                let otherwise = self.edge(*target);
                self.code.builder.terminate(Terminator::Branch(condition, [next.into(), otherwise]));
                self.code.builder.block = next;
            }
            Instruction::LoopHeader => {
                code.builder.emit(Op::Checkpoint, &[]);
                let header = self.arrive(pc);
                self.labels.insert(pc, header);
                self.code.builder.emit(Op::GuardInterrupt, &[]);
            }
        }
    }
}
