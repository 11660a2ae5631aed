//! Checks a function before allocation:
//!
//! - each block ends in a terminator that names its successors, and no edge is critical;
//! - any other label is that of the instruction's own guard;
//! - a jump carries the widths of its target's parameters;
//! - each virtual register is written once, and no physical one is;
//! - every register is of the class that its instruction needs.
//!
//! That definitions dominate their uses is left to the allocator's own check of SSA form.

use cranelift_entity::SecondaryMap;

use crate::{Block, Class, Conversion, Function, Inst, Instruction, Label, Operand, Part, Register, Width};

/// The first fault that [`Function::verify`] found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad LIR in {block}: {problem}")]
pub struct VerifyError {
    /// The block that has the fault.
    pub block: Label,
    /// What is wrong there, in words.
    pub problem: String,
}

type Checked = Result<(), String>;

fn require(holds: bool, problem: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(problem()) }
}

impl Function {
    /// Checks a function before allocation: its edges and labels, that each virtual register is written once,
    /// and that each is of the right class. It does not check that definitions dominate their uses.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let mut predecessors: SecondaryMap<Label, u32> = SecondaryMap::new();
        self.blocks.values().flat_map(|block| &block.successors).for_each(|&label| predecessors[label] += 1);
        let mut written = vec![false; self.registers.len()];
        self.blocks.iter().try_for_each(|(label, block)| {
            let mut write = |register: Register| {
                let is_new =
                    register.is_virtual() && !std::mem::replace(&mut written[register.number()], true);
                require(is_new, || format!("{register:?} is physical, or written twice"))
            };
            (block.definitions().into_iter().try_for_each(&mut write))
                .and_then(|()| block.instructions.iter().try_for_each(check_classes))
                .and_then(|()| self.check_edges(block, &predecessors))
                .map_err(|problem| VerifyError { block: label, problem })
        })
    }

    fn check_edges(&self, block: &Block, predecessors: &SecondaryMap<Label, u32>) -> Checked {
        let (last, body) = block.instructions.split_last().ok_or("it is empty")?;
        for instruction in body {
            let own = instruction.guard.iter().filter(|_| !instruction.is_call()).map(|guard| guard.label);
            require(own.eq(labels(instruction)), || {
                format!("`{}` should name just its guard", text(instruction))
            })?;
        }
        let named = match last.inst {
            Inst::Branch { .. } if block.successors.len() == 2 => &block.successors[..1],
            Inst::Jump { .. } | Inst::Switch { .. } | Inst::Return {} | Inst::Trap {} => &block.successors,
            _ => return Err(format!("it cannot end in `{}`", text(last))),
        };
        require(named == labels(last), || "its successors are not those that it names".into())?;

        let widths = |registers: &[Register]| -> Vec<_> {
            registers.iter().map(|register| self.registers[register.number()].width).collect()
        };
        block.successors.iter().try_for_each(|&label| {
            let target = self.blocks.get(label).ok_or_else(|| format!("there is no block {label}"))?;
            let is_jump = matches!(last.inst, Inst::Jump { .. });
            require(is_jump || predecessors[label] == 1, || format!("its edge to {label} is critical"))?;
            require(widths(&target.parameters) == widths(&block.arguments), || {
                format!("{label} takes other widths")
            })
        })
    }
}

fn text(instruction: &Instruction) -> String {
    instruction.inst.text(&|register| format!("r{}", register.number()))
}

fn labels(instruction: &Instruction) -> Vec<Label> {
    let mut labels = Vec::new();
    instruction.inst.clone().labels(|label| labels.push(*label));
    labels
}

/// The class that the input with this index must have, if it matters; and that of the result.
fn classes(inst: &Inst, index: usize) -> (Option<Class>, Class) {
    use Class::{Float, Int};
    let (input, result) = match *inst {
        Inst::Move { width, .. } | Inst::Store { width, .. } => (width.class(), width.class()),
        Inst::Select { width, .. } if index >= 2 => (width.class(), width.class()),
        Inst::Select { test, .. } | Inst::Branch { test, .. } | Inst::Set { test, .. } => {
            (test.width.class(), Int)
        }
        Inst::Float { .. } | Inst::FloatUnary { .. } => (Float, Float),
        Inst::Convert { conversion: Conversion::SignExtend, .. } => (Int, Int),
        Inst::Convert {
            conversion: Conversion::FloatToInt32 | Conversion::FloatToBits | Conversion::FloatToSingle,
            ..
        }
        | Inst::FloatHalf { .. }
        | Inst::TryTruncate { .. }
        | Inst::Truncate { .. }
        | Inst::ExactInt32 { .. } => (Float, Int),
        Inst::Convert { .. } | Inst::FloatFromHalves { .. } => (Int, Float),
        Inst::Box { ty, .. } => (Width::from(ty).class(), Int),
        Inst::Unbox { ty, .. } | Inst::Payload { ty, .. } => (Int, Width::from(ty).class()),
        Inst::BranchNegativeZero { .. } if index > 0 => return (None, Int),
        _ => (Int, Int),
    };
    (Some(input), result)
}

fn check_classes(instruction: &Instruction) -> Checked {
    let mut fixed = instruction.passes.iter().chain(&instruction.receives);
    let (mut fits, mut index) = (fixed.all(|fixed| fixed.value.class() == fixed.register.class()), 0);
    instruction.inst.clone().parts(|part| {
        let (input, result) = classes(&instruction.inst, index);
        fits &= match part {
            Part::Result(register) => register.class() == result,
            Part::Input(register) | Part::Operand(Operand::Register(register)) => {
                input.is_none_or(|class| class == register.class())
            }
            Part::Address(address) | Part::Operand(Operand::Memory(address)) => {
                address.index.iter().chain([&address.base]).all(|register| register.class() == Class::Int)
            }
            Part::Operand(Operand::Immediate(_)) | Part::Label(_) => true,
        };
        index += 1;
    });
    require(fits, || format!("`{}` has a register of the wrong class", text(instruction)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOAT: Register = Register::new_virtual(Class::Float, 0);

    fn problem(insts: impl IntoIterator<Item = Inst>, successors: &[Label]) -> Option<String> {
        let instructions = insts.into_iter().map(|inst| Instruction::new(inst, Default::default())).collect();
        let mut function = Function::default();
        function.new_register(Width::F64, false);
        function.blocks.push(Block { instructions, successors: successors.to_vec(), ..Block::default() });
        function.verify().err().map(|error| error.problem)
    }

    #[test]
    fn each_kind_of_fault_is_named() {
        let zero = |width| Inst::Move { width, to: FLOAT, from: 0.into() };
        let (end, nowhere) = (Inst::Trap {}, Label::from_u32(7));
        assert_eq!(problem([zero(Width::F64), end.clone()], &[]), None);
        for (found, wanted) in [
            (problem([zero(Width::F64)], &[]), "cannot end in"),
            (problem([zero(Width::I32), end.clone()], &[]), "wrong class"),
            (problem([zero(Width::F64), zero(Width::F64), end.clone()], &[]), "written twice"),
            (problem([Inst::Jump { target: nowhere }, end], &[]), "just its guard"),
            (problem([Inst::Jump { target: nowhere }], &[]), "successors"),
            (problem([Inst::Jump { target: nowhere }], &[nowhere]), "no block L7"),
        ] {
            assert!(
                found.as_ref().is_some_and(|found| found.contains(wanted)),
                "{found:?} should say {wanted}"
            );
        }
    }
}
