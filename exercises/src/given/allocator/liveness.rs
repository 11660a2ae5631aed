//! Which values are live where.

use std::collections::{BTreeMap, BTreeSet};

use patas::backend::Problem;
use patas::backend::regalloc2::{Block, Function, OperandConstraint, OperandKind, RegClass, VReg};

use super::LiveInterval;

pub(super) fn blocks(problem: &Problem) -> impl DoubleEndedIterator<Item = Block> {
    (0..problem.num_blocks()).map(Block::new)
}

pub(super) struct Liveness {
    /// By instruction: the values that something after it may read.
    pub after: Vec<BTreeSet<VReg>>,
    /// A value that must be in the frame has none.
    intervals: BTreeMap<VReg, LiveInterval>,
}

impl Liveness {
    pub fn new(problem: &Problem) -> Self {
        let after = live_after(problem);
        let (mut intervals, mut in_frame) = (BTreeMap::new(), BTreeSet::new());
        for block in blocks(problem) {
            let mut parameters = problem.block_params(block);
            for inst in problem.block_insns(block).iter() {
                let (at, operands) = (inst.index(), problem.inst_operands(inst));
                let live = std::mem::take(&mut parameters).iter().chain(&after[at]).copied();
                for value in live.chain(operands.iter().map(|operand| operand.vreg())) {
                    intervals.entry(value).or_insert(LiveInterval { start: at, end: at }).end = at;
                }
                let parked =
                    operands.iter().filter(|operand| operand.constraint() == OperandConstraint::Stack);
                in_frame.extend(parked.map(|operand| operand.vreg()));
            }
        }
        intervals.retain(|value, _| !in_frame.contains(value));
        Self { after, intervals }
    }

    /// The values of a class and their intervals, in order of their starts.
    pub fn intervals(&self, class: RegClass) -> (Vec<VReg>, Vec<LiveInterval>) {
        let mut own: Vec<_> = self.intervals.iter().filter(|(value, _)| value.class() == class).collect();
        own.sort_by_key(|(_, interval)| interval.start);
        own.into_iter().map(|(&value, &interval)| (value, interval)).unzip()
    }
}

/// Walks backward until nothing changes. A jump's arguments count as live after it.
fn live_after(problem: &Problem) -> Vec<BTreeSet<VReg>> {
    let mut after = vec![BTreeSet::new(); problem.num_insts()];
    let mut on_entry = vec![BTreeSet::new(); problem.num_blocks()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in blocks(problem).rev() {
            let (insts, mut live) = (problem.block_insns(block), BTreeSet::<VReg>::new());
            for (index, next) in problem.block_succs(block).iter().enumerate() {
                live.extend(&on_entry[next.index()]);
                live.extend(problem.branch_blockparams(block, insts.last(), index));
            }
            for inst in insts.iter().rev() {
                after[inst.index()].clone_from(&live);
                for operand in problem.inst_operands(inst) {
                    match operand.kind() {
                        OperandKind::Def => live.remove(&operand.vreg()),
                        OperandKind::Use => live.insert(operand.vreg()),
                    };
                }
            }
            live.retain(|value| !problem.block_params(block).contains(value));
            changed |= live != on_entry[block.index()];
            on_entry[block.index()] = live;
        }
    }
    after
}
