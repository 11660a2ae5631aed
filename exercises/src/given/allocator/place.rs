//! Meets one instruction's constraints, and puts every value back in its home afterwards.

use std::collections::BTreeSet;

use patas::backend::Problem;
use patas::backend::regalloc2::OperandConstraint::{Any, FixedReg, Reg, Reuse};
use patas::backend::regalloc2::OperandKind::{Def, Use};
use patas::backend::regalloc2::{Allocation, Function, Inst, Operand, PReg, PRegSet, VReg};

use super::Layout;
use super::moves::Move;

pub(super) struct Placed {
    pub operands: Vec<Allocation>,
    pub before: Vec<Move>,
    pub after: Vec<Move>,
}

impl Layout<'_> {
    pub(super) fn place(
        &mut self,
        problem: &Problem,
        inst: Inst,
        live: &BTreeSet<VReg>,
    ) -> Result<Placed, String> {
        let operands = problem.inst_operands(inst);
        let (registers, overwritten) = self.choose_registers(operands, problem.inst_clobbers(inst), live)?;
        let mut placed = Placed { operands: Vec::new(), before: Vec::new(), after: Vec::new() };
        let refuge = |this: &mut Self, home: Allocation| match home.as_reg() {
            Some(register) if overwritten.contains(register) => this.parking(register),
            _ => home,
        };

        for (operand, register) in operands.iter().zip(registers) {
            let (class, home) = (operand.class(), self.home(operand.vreg()));
            let place = register.map_or_else(|| refuge(self, home), Allocation::reg);
            placed.operands.push(place);
            match operand.kind() {
                Use => add(&mut placed.before, Move { class, from: home, to: place }),
                Def => add(&mut placed.after, Move { class, from: place, to: home }),
            }
        }
        let is_result =
            |value| operands.iter().any(|operand| operand.kind() == Def && operand.vreg() == value);
        for &value in live.iter().filter(|&&value| !is_result(value)) {
            let (class, home) = (value.class(), self.home(value));
            let refuge = refuge(self, home);
            add(&mut placed.before, Move { class, from: home, to: refuge });
            add(&mut placed.after, Move { class, from: refuge, to: home });
        }
        Ok(placed)
    }

    /// A register for each operand that needs one, and the registers in which no other value can stay.
    fn choose_registers(
        &mut self,
        operands: &[Operand],
        clobbers: PRegSet,
        live: &BTreeSet<VReg>,
    ) -> Result<(Vec<Option<PReg>>, PRegSet), String> {
        let fixed_register = |operand: &Operand| match operand.constraint() {
            FixedReg(register) => Some(register),
            _ => None,
        };
        let mut chosen: Vec<_> = operands.iter().map(fixed_register).collect();
        let fixed: PRegSet = chosen.iter().flatten().copied().collect();
        let is_reused = |index| operands.iter().any(|operand| operand.constraint() == Reuse(index));
        let needing: Vec<_> = (0..operands.len())
            .filter(|&index| matches!(operands[index].constraint(), Reg | Reuse(_)) && !is_reused(index))
            .collect();
        let suits = |operand: Operand, register| {
            !fixed.contains(register) && (operand.kind() == Use || !clobbers.contains(register))
        };
        for &index in &needing {
            let operand = operands[index];
            chosen[index] = self.home(operand.vreg()).as_reg().filter(|&home| suits(operand, home));
        }

        // The rest borrow a register, if possible one that is nobody's home just now.
        let readable =
            operands.iter().filter(|operand| operand.constraint() == Any).map(|operand| operand.vreg());
        let inhabited: PRegSet =
            live.iter().copied().chain(readable).filter_map(|value| self.home(value).as_reg()).collect();
        let mut overwritten = fixed | clobbers;
        for index in needing {
            let operand = operands[index];
            if chosen[index].is_none() {
                let candidates = self.registers(operand.class()).into_iter();
                let borrowed = candidates
                    .filter(|&register| suits(operand, register) && !chosen.contains(&Some(register)))
                    .min_by_key(|&register| inhabited.contains(register))
                    .ok_or_else(|| format!("there is no register left for {operand}"))?;
                overwritten.add(borrowed);
                chosen[index] = Some(borrowed);
            }
            if let Reuse(input) = operand.constraint() {
                chosen[input] = chosen[index];
            }
        }
        Ok((chosen, overwritten))
    }
}

fn add(moves: &mut Vec<Move>, new: Move) {
    if new.from != new.to && !moves.contains(&new) {
        moves.push(new);
    }
}
