//! Register allocation: states a function's constraints to an [`Allocator`], and writes its answer back.
//!
//! What an exit reads may be anywhere, and is read *late*, so that the instruction's result cannot take its
//! place. There is one exception. A checked addition in place may overwrite its left operand, since the exit
//! can subtract again; that spares a loop's counters two moves in each iteration.

use cranelift_entity::EntityRef;
use patas_layout::WORD;
use patas_lir::{
    Address, Class, Function, Inst, Instruction, IntOp, Label, Location, Operand, Part, Register, RegisterSet,
};
use regalloc2::OperandConstraint::{Any, FixedReg, Reg, Reuse, Stack};
use regalloc2::OperandKind::{Def, Use};
use regalloc2::OperandPos::{Early, Late};
use regalloc2::checker::Checker;
use regalloc2::{Allocation, Edit, InstOrEdit, InstRange, MachineEnv, PReg, PRegSet, RegClass, VReg};

use crate::idle::idle_slots;
use crate::{Allocator, Backend, Conventions, Error};

/// The most that a frame may take. Code checks the stack only once its frame is made, and leaves never do.
pub const MAX_FRAME_BYTES: usize = 64 << 10;

/// Replaces virtual registers with physical ones and frame slots. With `check`, proves the result right.
pub(crate) fn allocate(
    function: &mut Function,
    backend: &dyn Backend,
    allocator: &dyn Allocator,
    check: bool,
) -> Result<(), Error> {
    let conventions = backend.conventions();
    let (problem, machine) = (Problem::new(function, backend), machine(conventions));
    let failure = |why| Error::Allocation { allocator: allocator.name(), why };
    let output = allocator.allocate(&problem, &machine, check).map_err(failure)?;
    if check {
        let mut checker = Checker::new(&problem, &machine);
        checker.prepare(&output);
        checker.run().map_err(|errors| failure(format!("its answer is wrong: {errors:?}")))?;
    }
    let frame_bytes = output.num_spillslots * WORD;
    if frame_bytes > MAX_FRAME_BYTES {
        return Err(Error::FrameTooLarge(frame_bytes));
    }

    let idle = idle_slots(&problem, &output);
    for (label, block) in function.blocks.iter_mut() {
        let mut originals = std::mem::take(&mut block.instructions).into_iter().peekable();
        let (mut origin, mut made_for) = Default::default();
        for step in output.block_insts_and_edits(&problem, block_of(label)) {
            (origin, made_for) =
                originals.peek().map_or((origin, made_for), |next| (next.origin, next.made_for));
            block.instructions.extend(match step {
                InstOrEdit::Inst(index) => originals.next().map(|next| Instruction {
                    idle_slots: idle[index.index()],
                    ..rewrite(next, output.inst_allocs(index), conventions)
                }),
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    Some(Instruction { made_for, ..Instruction::new(shift(from, to, conventions), origin) })
                }
            });
        }
        (block.parameters, block.arguments) = Default::default();
    }
    (function.registers, function.frame_bytes) = (Vec::new(), frame_bytes as u32);
    Ok(())
}

/// The instruction that restores the left operand of a checked one, if there can be such.
pub(crate) fn undo(inst: &Inst) -> Option<Inst> {
    let &Inst::Checked { op, to, left, right, .. } = inst else { return None };
    let op = match op {
        IntOp::Add => IntOp::Sub,
        IntOp::Sub => IntOp::Add,
        _ => return None,
    };
    (!right.mentions(left)).then_some(Inst::Int { op, width: patas_lir::Width::I32, to, left: to, right })
}

fn class_of(class: Class) -> RegClass {
    match class {
        Class::Int => RegClass::Int,
        Class::Float => RegClass::Float,
    }
}

fn preg(register: Register) -> PReg {
    PReg::new(register.number(), class_of(register.class()))
}

fn pregs(registers: impl Iterator<Item = Register>) -> PRegSet {
    registers.map(preg).collect()
}

fn vreg(register: Register) -> VReg {
    VReg::new(register.number(), class_of(register.class()))
}

fn block_of(label: Label) -> regalloc2::Block {
    regalloc2::Block::new(label.index())
}

fn machine(conventions: &Conventions) -> MachineEnv {
    let by_class = |set: RegisterSet| {
        [pregs(set.of_class(Class::Int)), pregs(set.of_class(Class::Float)), PRegSet::empty()]
    };
    // It holds a value across loads and stores, and a far slot takes another scratch register.
    let int_scratch = preg(conventions.routine);
    let float_scratch = conventions.scratch.of_class(Class::Float).next().map(preg);
    // Those that a leaf helper keeps are left for the values that live across one.
    let volatile = conventions.allocatable - conventions.c.preserved;
    MachineEnv {
        preferred_regs_by_class: by_class(volatile),
        non_preferred_regs_by_class: by_class(conventions.allocatable - volatile),
        scratch_by_class: [Some(int_scratch), float_scratch, None],
        fixed_stack_slots: Vec::new(),
    }
}

/// How an instruction names a virtual register.
#[derive(Clone, Copy)]
enum Role {
    Result,
    Input,
    Operand,
    Passed(Register),
    Received(Register),
    Captured,
}

/// Visits the virtual registers, always in the same order, and puts each where `place` says. Only an operand
/// or a captured value can be put in a slot.
fn replace(
    instruction: &mut Instruction,
    frame_pointer: Register,
    mut place: impl FnMut(Register, Role) -> Location,
) {
    let mut place = |register: Register, role| {
        if register.is_virtual() { place(register, role) } else { Location::Register(register) }
    };
    let assign = |register: &mut Register, location| {
        if let Location::Register(new) = location {
            *register = new;
        }
    };
    instruction.inst.parts(|part| match part {
        Part::Result(register) => assign(register, place(*register, Role::Result)),
        Part::Input(register) => assign(register, place(*register, Role::Input)),
        Part::Address(address) | Part::Operand(Operand::Memory(address)) => {
            for register in [&mut address.base].into_iter().chain(&mut address.index) {
                assign(register, place(*register, Role::Input));
            }
        }
        Part::Operand(operand) => {
            if let Operand::Register(register) = *operand {
                *operand = operand_at(place(register, Role::Operand), frame_pointer);
            }
        }
        Part::Label(_) => {}
    });
    if let Some(high) = &mut instruction.high_half {
        assign(high, place(*high, Role::Input));
    }
    for fixed in &mut instruction.passes {
        let location = place(fixed.value, Role::Passed(fixed.register));
        assign(&mut fixed.value, location);
    }
    for fixed in &mut instruction.receives {
        let location = place(fixed.value, Role::Received(fixed.register));
        assign(&mut fixed.value, location);
    }
    for (location, _) in instruction.guard.iter_mut().flat_map(|guard| &mut guard.values) {
        if let Location::Register(register) = *location {
            *location = place(register, Role::Captured);
        }
    }
}

fn operand_at(location: Location, frame_pointer: Register) -> Operand {
    match location {
        Location::Register(register) => register.into(),
        Location::Slot(offset) => Address::new(frame_pointer, offset).into(),
        Location::Constant(bits) => bits.into(),
    }
}

fn location(allocation: Allocation) -> Location {
    match allocation.as_reg() {
        Some(register) => {
            let class = if register.class() == RegClass::Int { Class::Int } else { Class::Float };
            Location::Register(Register::physical(class, register.hw_enc() as u8))
        }
        None => Location::Slot(-(((allocation.index() + 1) * WORD) as i32)),
    }
}

/// One of the allocator's own moves. Given scratch registers, it makes none from slot to slot.
fn shift(from: Allocation, to: Allocation, conventions: &Conventions) -> Inst {
    let [from, to] = [from, to].map(|allocation| operand_at(location(allocation), conventions.frame_pointer));
    match (from, to) {
        (_, Operand::Register(to)) => Inst::Move { width: conventions.full_width(to.class()), to, from },
        (Operand::Register(register), Operand::Memory(address)) => {
            Inst::Store { width: conventions.full_width(register.class()), address, value: from }
        }
        _ => unreachable!("a move has a register at one end"),
    }
}

fn rewrite(
    mut instruction: Instruction,
    allocations: &[Allocation],
    conventions: &Conventions,
) -> Instruction {
    let mut locations = allocations.iter().copied().map(location);
    replace(&mut instruction, conventions.frame_pointer, |_, _| {
        locations.next().expect("each operand was allocated")
    });
    // A result that is still virtual is a parked copy, and went to a slot.
    if let Inst::Move { width, to, from } = instruction.inst
        && to.is_virtual()
        && let Some(Location::Slot(offset)) = allocations.last().copied().map(location)
    {
        instruction.inst =
            Inst::Store { width, address: Address::new(conventions.frame_pointer, offset), value: from };
    }
    instruction
}

#[derive(Clone)]
struct ProblemBlock {
    instructions: InstRange,
    successors: Vec<regalloc2::Block>,
    predecessors: Vec<regalloc2::Block>,
    parameters: Vec<VReg>,
    arguments: Vec<VReg>,
    cold: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Onward,
    Branches,
    Leaves,
}

#[derive(Clone)]
struct ProblemInstruction {
    operands: std::ops::Range<usize>,
    clobbers: RegisterSet,
    flow: Flow,
}

/// A function as an [`Allocator`] sees it: through [`regalloc2::Function`].
#[derive(Clone)]
pub struct Problem {
    blocks: Vec<ProblemBlock>,
    instructions: Vec<ProblemInstruction>,
    operands: Vec<regalloc2::Operand>,
    register_count: usize,
}

impl Problem {
    /// A stricter problem, in which what exits read must be in the frame. Any answer to it answers this one too.
    pub fn with_exits_reading_the_frame(&self) -> Self {
        let mut stricter = self.clone();
        let is_captured =
            |operand: &&mut regalloc2::Operand| (operand.constraint(), operand.pos()) == (Any, Late);
        for operand in stricter.operands.iter_mut().filter(is_captured) {
            *operand = regalloc2::Operand::new(operand.vreg(), Stack, Use, Late);
        }
        stricter
    }

    fn new(function: &mut Function, backend: &dyn Backend) -> Self {
        let Function { blocks, registers, .. } = function;
        let mut this = Self {
            blocks: Vec::new(),
            instructions: Vec::new(),
            operands: Vec::new(),
            register_count: registers.len(),
        };
        for block in blocks.values_mut() {
            let first = regalloc2::Inst::new(this.instructions.len());
            for instruction in &mut block.instructions {
                this.add(instruction, backend, |register| registers[register.number()].parked);
            }
            if let Some(last) = this.instructions.last_mut() {
                last.flow = if block.successors.is_empty() { Flow::Leaves } else { Flow::Branches };
            }
            this.blocks.push(ProblemBlock {
                instructions: InstRange::new(first, regalloc2::Inst::new(this.instructions.len())),
                successors: block.successors.iter().copied().map(block_of).collect(),
                predecessors: Vec::new(),
                parameters: block.parameters.iter().copied().map(vreg).collect(),
                arguments: block.arguments.iter().copied().map(vreg).collect(),
                cold: block.cold,
            });
        }
        for (label, block) in blocks.iter() {
            block.successors.iter().for_each(|to| this.blocks[to.index()].predecessors.push(block_of(label)));
        }
        this
    }

    fn add(
        &mut self,
        instruction: &mut Instruction,
        backend: &dyn Backend,
        is_parked: impl Fn(Register) -> bool,
    ) {
        let in_place = backend.prefers_in_place(&instruction.inst);
        let restorable = match instruction.inst {
            Inst::Checked { left, .. } if in_place && undo(&instruction.inst).is_some() => Some(left),
            _ => None,
        };
        let anywhere =
            if backend.has_memory_operands() && instruction.high_half.is_none() { Any } else { Reg };
        let handed_on = if instruction.guard.is_some() && !instruction.is_call() { Late } else { Early };

        let start = self.operands.len();
        replace(instruction, backend.conventions().frame_pointer, |register, role| {
            // ANCHOR: constraints
            let (constraint, kind, position) = match role {
                Role::Result if is_parked(register) => (Stack, Def, Late),
                Role::Result => (if in_place { Reuse(0) } else { Reg }, Def, Late),
                Role::Input => (Reg, Use, Early),
                Role::Operand => (anywhere, Use, Early),
                Role::Passed(fixed) => (FixedReg(preg(fixed)), Use, handed_on),
                Role::Received(fixed) => (FixedReg(preg(fixed)), Def, Late),
                Role::Captured => (Any, Use, if restorable == Some(register) { Early } else { Late }),
            };
            // ANCHOR_END: constraints
            self.operands.push(regalloc2::Operand::new(vreg(register), constraint, kind, position));
            Location::Register(register)
        });
        let operands = start..self.operands.len();
        self.instructions.push(ProblemInstruction {
            operands,
            clobbers: instruction.clobbers,
            flow: Flow::Onward,
        });
    }
}

impl regalloc2::Function for Problem {
    fn num_insts(&self) -> usize {
        self.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn num_vregs(&self) -> usize {
        self.register_count
    }

    fn entry_block(&self) -> regalloc2::Block {
        regalloc2::Block::new(0)
    }

    fn block_insns(&self, block: regalloc2::Block) -> InstRange {
        self.blocks[block.index()].instructions
    }

    fn block_succs(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: regalloc2::Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn branch_blockparams(&self, block: regalloc2::Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn is_block_cold(&self, block: regalloc2::Block) -> bool {
        self.blocks[block.index()].cold
    }

    fn is_ret(&self, inst: regalloc2::Inst) -> bool {
        self.instructions[inst.index()].flow == Flow::Leaves
    }

    fn is_branch(&self, inst: regalloc2::Inst) -> bool {
        self.instructions[inst.index()].flow == Flow::Branches
    }

    fn inst_operands(&self, inst: regalloc2::Inst) -> &[regalloc2::Operand] {
        &self.operands[self.instructions[inst.index()].operands.clone()]
    }

    fn inst_clobbers(&self, inst: regalloc2::Inst) -> PRegSet {
        pregs(self.instructions[inst.index()].clobbers.iter())
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
