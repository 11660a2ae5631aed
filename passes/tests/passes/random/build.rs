//! Turns a toy program into MIR as naively as Warp's builder does: all registers boxed, all checks in place.

use std::collections::BTreeMap;

use patas_layout::{Kinds, Value};
use patas_mir::{
    Barrier, Block, Edge, ExternalId, FloatOp, Frequency, FunctionId, FunctionInfo, Graph, IntOp, Module,
    Node, Op, Terminator, Type, fields,
};

use super::program::{
    ARRAY, ARRAY_SHAPE, Expression, FIRST_OBJECT, Instruction, OBJECTS, PARAMETERS, Program, REGISTERS,
    SHAPES, slot,
};
use crate::support::{self, Code, DENSE, NIL, TAGGED, TRUTHINESS};

pub fn module(program: &Program) -> Module {
    let mut module = Module::new(function(0, &program[0]));
    for (index, instructions) in (0..).zip(program) {
        module.functions.push(FunctionInfo {
            name: format!("f{index}").into(),
            cell: ExternalId::from_u32(0),
            parameter_count: PARAMETERS as u16,
            reads_actual_arguments: false,
            body: (index > 0).then(|| function(index, instructions)),
        });
    }
    module
}

fn function(id: u32, instructions: &[Instruction]) -> Graph {
    let mut types = [Type::Boxed; 3 + PARAMETERS];
    types[0] = Type::Object;
    support::graph(id, types, |code, parameters| {
        let mut registers = parameters[3..].to_vec();
        registers.resize(OBJECTS.start, code.value(Value::int32(0)));
        for external in (FIRST_OBJECT..).take(OBJECTS.len()) {
            let object = code.external(Type::Object, external);
            registers.push(code.boxed(object));
        }
        code.resume_at(0, &registers);
        code.emit(Op::GuardStack, &[]);
        let mut translator = Translator { code, registers, labels: BTreeMap::new(), is_reached: true };
        instructions.iter().enumerate().for_each(|(pc, instruction)| translator.instruction(pc, instruction));
    })
}

struct Translator<'a, 'b> {
    code: &'a mut Code<'b>,
    registers: Vec<Node>,
    labels: BTreeMap<usize, Block>,
    is_reached: bool,
}

impl Translator<'_, '_> {
    fn edge(&mut self, pc: usize) -> Edge {
        let target = *self.labels.entry(pc).or_insert_with(|| self.code.graph.new_block());
        Edge { target, arguments: self.registers.clone() }
    }

    fn jump(&mut self, pc: usize) {
        let edge = self.edge(pc);
        self.code.terminate(Terminator::Jump(edge));
    }

    /// Enters the block for jumps to `pc`. Later jumps there get a new one.
    fn arrive(&mut self, pc: usize) -> Block {
        if self.is_reached {
            self.jump(pc);
        }
        let block = self.labels.remove(&pc).unwrap();
        self.registers = self.code.start(block, [Type::Boxed; REGISTERS]).to_vec();
        self.code.resume_at(pc as u32, &self.registers);
        self.is_reached = true;
        block
    }

    fn instruction(&mut self, pc: usize, instruction: &Instruction) {
        if self.labels.contains_key(&pc) {
            self.arrive(pc);
        }
        self.code.resume_at(pc as u32, &self.registers);
        match instruction {
            Instruction::Assign(register, value) => self.registers[*register] = self.value(value),
            Instruction::SetField { object, field, shape, value } => {
                let (value, object) = (self.value(value), self.object(*object));
                let object = self.code.guard_shape(object, *shape);
                self.code.set(object, slot(*shape, *field), value);
            }
            Instruction::SetElement(index, value) => {
                let (value, [elements, index]) = (self.value(value), self.element(index));
                self.code.emit(Op::StoreAt(fields::ELEMENT, Barrier::Needed), &[elements, index, value]);
            }
            Instruction::Reshape(object, shape) => {
                let object = self.object(*object);
                self.code.set_shape(object, *shape);
            }
            Instruction::New(register, shape, slots) => {
                let slots = slots.each_ref().map(|slot| self.value(slot));
                let object = self.code.allocate(*shape, &slots);
                self.registers[*register] = self.code.boxed(object);
            }
            Instruction::Escape(value) => {
                let value = self.value(value);
                self.code.escape(value);
            }
            Instruction::Call(register, callee, arguments) => {
                let (closure, nil) = (self.code.external(Type::Object, ARRAY), self.code.value(NIL));
                let operands: Vec<_> = [closure, nil, nil]
                    .into_iter()
                    .chain(arguments.iter().map(|it| self.value(it)))
                    .collect();
                let op = Op::CallKnown(FunctionId::from_u32(*callee as u32), Frequency(100));
                self.registers[*register] = self.code.call(op, &operands);
            }
            Instruction::Return(value) => {
                let value = self.value(value);
                self.code.finish(value);
                self.is_reached = false;
            }
            Instruction::Jump(target) => {
                self.jump(*target);
                self.is_reached = false;
            }
            Instruction::JumpUnless(test, target) => {
                let (condition, next, otherwise) =
                    (self.test(test), self.code.graph.new_block(), self.edge(*target));
                self.code.terminate(Terminator::Branch(condition, [next.into(), otherwise]));
                self.code.block = next;
            }
            Instruction::LoopHeader => {
                self.code.emit(Op::Checkpoint, &[]);
                let header = self.arrive(pc);
                self.labels.insert(pc, header);
                self.code.emit(Op::GuardInterrupt, &[]);
            }
        }
    }

    fn object(&mut self, register: usize) -> Node {
        self.code.unbox(Type::Object, self.registers[register])
    }

    fn unboxed(&mut self, ty: Type, expression: &Expression) -> Node {
        let value = self.value(expression);
        self.code.unbox(ty, value)
    }

    fn test(&mut self, expression: &Expression) -> Node {
        let value = self.value(expression);
        self.code.emit(Op::Truthy(TRUTHINESS), &[value])
    }

    fn array(&mut self) -> Node {
        let array = self.code.external(Type::Object, ARRAY);
        self.code.boxed(array)
    }

    fn element(&mut self, index: &Expression) -> [Node; 2] {
        let (index, array) = (self.unboxed(Type::Int32, index), self.array());
        let (elements, length) = self.code.elements(array, ARRAY_SHAPE, TAGGED);
        [elements, self.code.emit(Op::GuardBounds, &[index, length])]
    }

    fn value(&mut self, expression: &Expression) -> Node {
        let value = match expression {
            Expression::Constant(value) => self.code.value(*value),
            Expression::Register(index) => self.registers[*index],
            Expression::Arithmetic(op, ty, operands) => {
                let operands = operands.each_ref().map(|it| self.unboxed(*ty, it));
                self.arithmetic(*op, *ty, operands)
            }
            Expression::Compare(condition, ty, operands) => {
                let operands = operands.each_ref().map(|it| self.unboxed(*ty, it));
                let op = if *ty == Type::Int32 { Op::CompareInt } else { Op::CompareFloat };
                self.code.emit(op(*condition), &operands)
            }
            Expression::IsNumber(value) => {
                let value = self.value(value);
                self.code.emit(Op::HasKind(Kinds::NUMBER), &[value])
            }
            Expression::Choose(parts) => {
                let condition = self.test(&parts[0]);
                self.code.choose(condition, |code, holds| {
                    let registers = self.registers.clone();
                    let mut arm = Translator { code, registers, labels: BTreeMap::new(), is_reached: true };
                    arm.value(&parts[if holds { 1 } else { 2 }])
                })
            }
            Expression::Field { object, field, shape } => self.field(*object, *field, *shape),
            Expression::Length => {
                let array = self.array();
                self.code.elements(array, ARRAY_SHAPE, DENSE).1
            }
            Expression::Element(index) => {
                let operands = self.element(index);
                let value = self.code.emit(Op::LoadAt(fields::ELEMENT), &operands);
                self.code.emit(Op::GuardKinds(Kinds::HOLE.complement()), &[value])
            }
            Expression::Observed(kinds, value) => {
                let value = self.value(value);
                self.code.emit(Op::Observed(*kinds), &[value])
            }
        };
        self.code.boxed(value)
    }

    fn field(&mut self, object: usize, field: u32, shape: Option<u32>) -> Node {
        let object = self.object(object);
        if let Some(shape) = shape {
            let object = self.code.guard_shape(object, shape);
            return self.code.get(object, slot(shape, field));
        }
        let is_first = self.code.has_shape(object, SHAPES[0]);
        self.code.choose(is_first, |code, holds| {
            let object = code.emit(Op::Assume(Type::Object), &[object]);
            let object = if holds { object } else { code.guard_shape(object, SHAPES[1]) };
            code.get(object, slot(SHAPES[usize::from(!holds)], field))
        })
    }

    fn arithmetic(&mut self, op: IntOp, ty: Type, operands: [Node; 2]) -> Node {
        let float_op = match op {
            _ if ty == Type::Int32 => return self.code.int(op, operands[0], operands[1]),
            IntOp::Add => FloatOp::Add,
            IntOp::Sub => FloatOp::Sub,
            IntOp::Mul => FloatOp::Mul,
            IntOp::Div => FloatOp::Div,
            _ => {
                let ints = operands.map(|it| self.code.emit(Op::TruncateToInt32, &[it]));
                let result = self.code.emit(Op::Int(op, patas_mir::Checks::empty()), &ints);
                let is_unsigned = op == IntOp::ShiftRightUnsigned;
                return if is_unsigned { self.code.emit(Op::Uint32ToFloat, &[result]) } else { result };
            }
        };
        self.code.emit(Op::Float(float_op), &operands)
    }
}
