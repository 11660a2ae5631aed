//! Finds the spill slots that hold nothing of use while an instruction runs.
//!
//! The collector takes any word of a frame for a reference. A slot that was filled on some rare path would
//! keep its cell alive for as long as the frame lasts, so the runtime is told which slots it may wipe. This
//! is no stack map: a slot that is not known to be idle is simply left to the conservative scan.

use patas_layout::frame::SlotSet;
use regalloc2::{Allocation, Block, Edit, Function, InstOrEdit, OperandKind, Output};

fn slot(allocation: Allocation) -> SlotSet {
    allocation.as_stack().map_or(SlotSet::EMPTY, |slot| SlotSet::only(slot.index()))
}

/// By instruction. It is ordinary backward liveness, over slots and the allocator's own moves.
pub(crate) fn idle_slots(function: &impl Function, output: &Output) -> Vec<SlotSet> {
    let all = SlotSet::first(output.num_spillslots);
    let mut idle = vec![SlotSet::EMPTY; function.num_insts()];
    let mut live_in = vec![SlotSet::EMPTY; function.num_blocks()];
    let (mut changed, mut steps) = (all != SlotSet::EMPTY, Vec::new());
    while std::mem::take(&mut changed) {
        for block in (0..function.num_blocks()).rev().map(Block::new) {
            let successors = function.block_succs(block).iter();
            let mut live = successors.fold(SlotSet::EMPTY, |live, next| live.with(live_in[next.index()]));
            steps.extend(output.block_insts_and_edits(function, block));
            while let Some(step) = steps.pop() {
                match step {
                    InstOrEdit::Edit(&Edit::Move { from, to }) => {
                        live = live.without(slot(to)).with(slot(from))
                    }
                    InstOrEdit::Inst(inst) => {
                        let of_kind = |kind: OperandKind| {
                            let placed = function.inst_operands(inst).iter().zip(output.inst_allocs(inst));
                            let matching = placed.filter(|(operand, _)| operand.kind() == kind);
                            matching.fold(SlotSet::EMPTY, |slots, (_, &place)| slots.with(slot(place)))
                        };
                        let written = of_kind(OperandKind::Def);
                        live = live.without(written).with(of_kind(OperandKind::Use));
                        idle[inst.index()] = all.without(live).without(written);
                    }
                }
            }
            changed |= std::mem::replace(&mut live_in[block.index()], live) != live;
        }
    }
    idle
}
