//! All of a linear-scan register allocator but the scan.
//!
//! Each value has one *home* for its whole life: the register that the scan gives it, or else a slot. An
//! instruction that needs an operand elsewhere, or that overwrites somebody's home, gets moves around it. So
//! the scan need know nothing of calls and constraints.

mod liveness;
mod moves;
mod place;

use patas::Allocator;
use patas::backend::Problem;
use patas::backend::regalloc2::{
    Allocation, Function, MachineEnv, Output, PReg, ProgPoint, RegClass, SpillSlot, VReg,
};

use self::liveness::Liveness;
use self::moves::Move;

/// The instructions from the first at which a value is live to the last, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveInterval {
    /// The index of the first.
    pub start: usize,
    /// The index of the last.
    pub end: usize,
}

/// It is called once for each class of register.
pub type Scan = fn(&[LiveInterval], &[PReg]) -> Vec<Option<PReg>>;

/// A whole register allocator around a [`Scan`].
pub struct LinearScan {
    /// What `--regalloc` calls it.
    pub name: &'static str,
    /// The part that the exercise asks for.
    pub scan: Scan,
}

impl Allocator for LinearScan {
    fn name(&self) -> &'static str {
        self.name
    }

    fn description(&self) -> &'static str {
        "Goes forward once, and gives each value one place for its whole life"
    }

    fn allocate(&self, problem: &Problem, machine: &MachineEnv, _: bool) -> Result<Output, String> {
        let liveness = Liveness::new(problem);
        let mut layout =
            Layout { machine, homes: vec![None; problem.num_vregs()], slots: 0, parking: Vec::new() };
        for class in [RegClass::Int, RegClass::Float] {
            let (values, intervals) = liveness.intervals(class);
            let registers = layout.registers(class);
            let homes = (self.scan)(&intervals, &registers);
            check_scan(&intervals, &registers, &homes)?;
            for (value, home) in values.into_iter().zip(homes) {
                layout.homes[value.vreg()] = home.map(Allocation::reg);
            }
        }
        layout.answer(problem, &liveness)
    }
}

/// Says what is wrong with a scan's answer, in the scan's own terms.
pub fn check_scan(
    intervals: &[LiveInterval],
    registers: &[PReg],
    homes: &[Option<PReg>],
) -> Result<(), String> {
    if homes.len() != intervals.len() {
        return Err(format!("the scan gave {} answers for {} intervals", homes.len(), intervals.len()));
    }
    let mut holders = vec![None::<LiveInterval>; registers.len()];
    for (&interval, &home) in intervals.iter().zip(homes) {
        let Some(home) = home else { continue };
        let index = registers.iter().position(|&register| register == home);
        let index = index.ok_or_else(|| format!("the scan gave {home}, which it was not offered"))?;
        if let Some(other) = holders[index].replace(interval).filter(|other| other.end >= interval.start) {
            return Err(format!("the scan gave {home} to both {other:?} and {interval:?}, which overlap"));
        }
    }
    Ok(())
}

/// Where everything is kept. Slots are handed out when they are first asked for.
struct Layout<'a> {
    machine: &'a MachineEnv,
    /// By virtual register.
    homes: Vec<Option<Allocation>>,
    slots: usize,
    parking: Vec<(PReg, Allocation)>,
}

impl Layout<'_> {
    fn registers(&self, class: RegClass) -> Vec<PReg> {
        let sets = [&self.machine.preferred_regs_by_class, &self.machine.non_preferred_regs_by_class];
        sets.into_iter().flat_map(|by_class| by_class[class as usize]).collect()
    }

    fn new_slot(&mut self) -> Allocation {
        self.slots += 1;
        Allocation::stack(SpillSlot::new(self.slots - 1))
    }

    fn home(&mut self, value: VReg) -> Allocation {
        let home = self.homes[value.vreg()].unwrap_or_else(|| self.new_slot());
        *self.homes[value.vreg()].insert(home)
    }

    /// Where a register's value waits while the register is used for something else.
    fn parking(&mut self, register: PReg) -> Allocation {
        if let Some(&(_, slot)) = self.parking.iter().find(|(owner, _)| *owner == register) {
            return slot;
        }
        let slot = self.new_slot();
        self.parking.push((register, slot));
        slot
    }

    fn answer(mut self, problem: &Problem, liveness: &Liveness) -> Result<Output, String> {
        let mut output = Output::default();
        // Nothing can follow a branch, so its moves open the blocks that it leads to, and go first there.
        let mut openings = Vec::new();
        for block in liveness::blocks(problem) {
            for inst in problem.block_insns(block).iter() {
                let placed = self.place(problem, inst, &liveness.after[inst.index()])?;
                output.inst_alloc_offsets.push(output.allocs.len() as u32);
                output.allocs.extend(placed.operands);
                output.edits.extend(self.in_sequence(ProgPoint::before(inst), &placed.before));
                if inst != problem.block_insns(block).last() {
                    output.edits.extend(self.in_sequence(ProgPoint::after(inst), &placed.after));
                    continue;
                }
                for (index, &next) in problem.block_succs(block).iter().enumerate() {
                    let opening = ProgPoint::before(problem.block_insns(next).first());
                    openings.extend(self.in_sequence(opening, &placed.after));
                    let passed =
                        problem.branch_blockparams(block, inst, index).iter().zip(problem.block_params(next));
                    let moves: Vec<_> = passed
                        .map(|(&from, &to)| Move {
                            class: to.class(),
                            from: self.home(from),
                            to: self.home(to),
                        })
                        .collect();
                    output.edits.extend(self.in_sequence(ProgPoint::before(inst), &moves));
                }
            }
        }
        output.edits.splice(..0, openings);
        output.edits.sort_by_key(|&(point, _)| point);
        Ok(Output { num_spillslots: self.slots, ..output })
    }
}
