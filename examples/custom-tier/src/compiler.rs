//! One pass over the bytecode, straight into the assembler.

use patas::backend::{Assembler, Backend, Error};
use patas::bytecode::{Arithmetic, Comparison, Instruction, Operand};
use patas::jit::{FrameCode, FrameWriter};
use patas::lir::Width::{I32, I64};
use patas::lir::{Condition, Emit, IntOp, Register, Test, Type};
use patas::vm::{Function, Vm};

pub fn compile(backend: &dyn Backend, vm: &Vm, function: &Function) -> Result<FrameCode, Error> {
    let mut asm = Assembler::new(backend);
    let mut frames = FrameWriter::new(&mut asm, vm, function);
    frames.enter(&mut asm);
    for (pc, &instruction) in &frames.body.bytecode.instructions {
        frames.begin(&mut asm, pc);
        translate(&mut asm, &mut frames, instruction);
    }
    frames.finish(asm)
}

fn translate(asm: &mut Assembler, frames: &mut FrameWriter, instruction: Instruction) {
    match instruction {
        Instruction::Move { dst, src } => asm.store(I64, frames.slot(dst), frames.operand(src)),
        Instruction::Arithmetic { op, dst, left, right, .. } if let Some(op) = checked_op(op) => {
            let [left, right] = int32s(asm, frames, [left, right]);
            let no_int32 = frames.hand_back(asm);
            if op == IntOp::Mul {
                asm.branch_negative_zero_product(left, right, no_int32);
            }
            asm.checked(op, left, left, right, no_int32);
            asm.box_value(Type::Int32, left, left);
            asm.store(I64, frames.slot(dst), left);
        }
        Instruction::JumpIfCompare { op, when, left, right, target, .. } => {
            let [left, right] = int32s(asm, frames, [left, right]);
            let target = frames.label(asm, target);
            asm.branch(Test::compare(I32, left, condition(op), right).negated_if(!when), target);
        }
        Instruction::Jump { target } => {
            let target = frames.label(asm, target);
            asm.jump(target);
        }
        Instruction::LoopHeader {} => frames.loop_header(asm),
        Instruction::Return { value } => frames.ret(asm, frames.operand(value)),
        _ => {
            let interpreter = frames.hand_back(asm);
            asm.jump(interpreter);
        }
    }
}

/// Unboxes two operands, or hands back.
fn int32s(asm: &mut Assembler, frames: &mut FrameWriter, [left, right]: [Operand; 2]) -> [Register; 2] {
    let ([first, second, _], other_kind) = (frames.registers.temporaries, frames.hand_back(asm));
    asm.unbox(Type::Int32, first, frames.operand(left), other_kind);
    asm.unbox(Type::Int32, second, frames.operand(right), other_kind);
    [first, second]
}

fn checked_op(op: Arithmetic) -> Option<IntOp> {
    match op {
        Arithmetic::Add => Some(IntOp::Add),
        Arithmetic::Sub => Some(IntOp::Sub),
        Arithmetic::Mul => Some(IntOp::Mul),
        _ => None,
    }
}

fn condition(op: Comparison) -> Condition {
    match op {
        Comparison::Equal => Condition::Equal,
        Comparison::Less => Condition::Less,
        Comparison::LessOrEqual => Condition::LessOrEqual,
        Comparison::Greater => Condition::Greater,
        Comparison::GreaterOrEqual => Condition::GreaterOrEqual,
    }
}
