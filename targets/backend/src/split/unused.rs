//! Removes the halves that nothing reads: their loads and moves, their block parameters, and their places
//! among what a call or the entry receives.

use patas_lir::{Function, Inst, Instruction, Register, RegisterSet};
use smallvec::SmallVec;

/// The result of an instruction that does nothing else, among those that splitting makes.
fn only_result(instruction: &Instruction) -> Option<Register> {
    match instruction.inst {
        Inst::Move { to, .. }
        | Inst::AddressOf { to, .. }
        | Inst::Int { to, .. }
        | Inst::Select { to, .. }
        | Inst::FloatHalf { to, .. } => Some(to),
        _ => None,
    }
}

/// By number, whether each register has a part in something that has an effect.
fn find_used(function: &mut Function) -> Vec<bool> {
    let mut made_from: Vec<SmallVec<[Register; 4]>> = vec![SmallVec::new(); function.registers.len()];
    let mut pending = Vec::new();
    for block in function.blocks.values_mut() {
        for instruction in &mut block.instructions {
            match only_result(instruction) {
                Some(result) => instruction.registers(|&mut input| made_from[result.number()].push(input)),
                None => {
                    let receives = std::mem::take(&mut instruction.receives);
                    instruction.registers(|&mut input| pending.push(input));
                    instruction.receives = receives;
                }
            }
        }
    }
    for block in function.blocks.values().filter(|block| !block.arguments.is_empty()) {
        let parameters = &function.blocks[block.successors[0]].parameters;
        for (parameter, &argument) in parameters.iter().zip(&block.arguments) {
            made_from[parameter.number()].push(argument);
        }
    }

    let mut used = vec![false; function.registers.len()];
    while let Some(register) = pending.pop() {
        if register.is_virtual() && !std::mem::replace(&mut used[register.number()], true) {
            pending.extend(&made_from[register.number()]);
        }
    }
    used
}

pub(super) fn remove(function: &mut Function) {
    let used = find_used(function);
    let is_used = |register: Register| used[register.number()];
    for label in function.blocks.keys() {
        let block = &function.blocks[label];
        if let Some(&target) = block.successors.first() {
            let carried = function.blocks[target].parameters.iter().zip(&block.arguments);
            let kept = carried.filter(|&(&parameter, _)| is_used(parameter)).map(|(_, &argument)| argument);
            function.blocks[label].arguments = kept.collect();
        }
    }
    for block in function.blocks.values_mut() {
        block.parameters.retain(|&parameter| is_used(parameter));
        block.instructions.retain(|instruction| only_result(instruction).is_none_or(is_used));
        for instruction in &mut block.instructions {
            let dropped = instruction.receives.extract_if(.., |fixed| !is_used(fixed.value));
            let dropped: RegisterSet = dropped.map(|fixed| fixed.register).collect();
            if instruction.is_call() {
                instruction.clobbers = instruction.clobbers | dropped;
            }
        }
    }
}
