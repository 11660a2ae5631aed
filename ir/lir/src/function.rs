//! A whole function, before or after register allocation.
//!
//! Before, it is in SSA form over virtual registers, with block parameters and no critical edges. After,
//! every register is physical, and moves have taken the place of parameters.

use cranelift_entity::PrimaryMap;
use patas_layout::frame::SlotSet;
use patas_mir::{Exit, Node, Origin, Reason, Type};

use crate::{Inst, Label, Register, RegisterSet, Width};

/// Where an exit finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// Virtual before allocation, and physical after it.
    Register(Register),
    /// The word at this distance in bytes from the frame pointer.
    Slot(i32),
    /// These bits, in the evaluator's form.
    Constant(u64),
}

/// A way out of the function from the middle of a block.
#[derive(Clone, Debug)]
pub struct Guard {
    /// What the instruction calls it. No block has this label.
    pub label: Label,
    /// What the bailout will report.
    pub reason: Reason,
    /// None in a stub, which goes on to its next link.
    pub exit: Option<Exit>,
    /// One for each of the node's resume values, which may be an unboxed form of it. After splitting for a
    /// 32-bit target, a boxed one that is not a constant has its low half there, and its high half in the next.
    pub values: Vec<(Location, Type)>,
}

/// A value, and the physical register that a convention puts it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixed {
    /// Virtual before allocation.
    pub value: Register,
    /// Always physical.
    pub register: Register,
}

/// The part of a MIR graph that an instruction was made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MadeFor {
    /// None in particular, as for the function's entry.
    #[default]
    Nothing,
    /// That node, and any operands that were folded into it.
    Node(Node),
    /// That block's terminator.
    End(patas_mir::Block),
}

/// An instruction, with all that register allocation must know of it.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// What it does.
    pub inst: Inst,
    /// That of the MIR node that it was lowered from.
    pub origin: Origin,
    /// Only tools read it.
    pub made_for: MadeFor,
    /// After splitting for a 32-bit target, the rest of the one boxed register that the instruction still reads.
    pub high_half: Option<Register>,
    /// What a call, a return or a stub's guard hands on.
    pub passes: Vec<Fixed>,
    /// What a call gives, or what arrives at the function's entry.
    pub receives: Vec<Fixed>,
    /// What a call overwrites, besides what it receives.
    pub clobbers: RegisterSet,
    /// A call takes its guard if it gives `Value::THROWN`. Anything else names the guard's label.
    pub guard: Option<Box<Guard>>,
    /// After allocation, the spill slots that hold nothing of use while it runs.
    pub idle_slots: SlotSet,
}

impl Instruction {
    /// One that has no guard, and passes, receives and clobbers nothing.
    pub fn new(inst: Inst, origin: Origin) -> Self {
        Self {
            inst,
            origin,
            made_for: MadeFor::Nothing,
            high_half: None,
            passes: Vec::new(),
            receives: Vec::new(),
            clobbers: RegisterSet::EMPTY,
            guard: None,
            idle_slots: SlotSet::EMPTY,
        }
    }

    /// Whether it clobbers any register, which is all that makes a call to the allocator.
    pub fn is_call(&self) -> bool {
        self.clobbers != RegisterSet::EMPTY
    }

    /// Visits every register that is read or written, by the instruction or its exit.
    pub fn registers(&mut self, mut visit: impl FnMut(&mut Register)) {
        self.inst.registers(&mut visit);
        self.high_half.iter_mut().for_each(&mut visit);
        self.passes.iter_mut().chain(&mut self.receives).for_each(|fixed| visit(&mut fixed.value));
        for (location, _) in self.guard.iter_mut().flat_map(|guard| &mut guard.values) {
            if let Location::Register(register) = location {
                visit(register);
            }
        }
    }

    /// Makes a call pass a `copy` of each value that its exit reads too. The allocator gives a value one place
    /// during an instruction, and what the exit reads must be in the frame.
    pub fn copy_captured_passes(&mut self, mut copy: impl FnMut(Register) -> Register) {
        let Some(guard) = &self.guard else { return };
        for Fixed { value, .. } in &mut self.passes {
            if guard.values.iter().any(|&(place, _)| place == Location::Register(*value)) {
                *value = copy(*value);
            }
        }
    }
}

/// A straight run of instructions, which only guards leave early.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Written by each `Jump` that leads here. Empty after allocation.
    pub parameters: Vec<Register>,
    /// The last is a `Jump`, `Branch`, `Switch`, `Return` or `Trap`.
    pub instructions: Vec<Instruction>,
    /// In the order in which the last instruction names them; and then where a `Branch` goes if not taken.
    pub successors: Vec<Label>,
    /// For the parameters of a `Jump`'s target.
    pub arguments: Vec<Register>,
    /// Seldom run, so emitted out of line.
    pub cold: bool,
}

/// What a [`Function`] knows of one of its virtual registers.
#[derive(Clone, Copy, Debug)]
pub struct VirtualRegister {
    /// Decides its class, and whether a 32-bit target splits it in two.
    pub width: Width,
    /// It is a copy that only exits read, and so it stays in the frame.
    pub parked: bool,
}

/// Optimised code between lowering and emission. Before register allocation it is in SSA form, with block
/// parameters and no critical edges. After it, every register is physical.
///
/// ```
/// use patas_lir::{Block, Function, Inst, Instruction, Width};
///
/// let mut function = Function::default();
/// let to = function.new_register(Width::I32, false);
/// let insts = [Inst::Move { width: Width::I32, to, from: 7.into() }, Inst::Trap {}];
/// let instructions = insts.map(|inst| Instruction::new(inst, Default::default())).into();
/// function.blocks.push(Block { instructions, ..Block::default() });
///
/// assert_eq!(function.verify(), Ok(()));
/// let text = function.text(&|register| format!("r{}", register.number()));
/// assert_eq!(text, "L0:\n    v0 = mov<i32> 7\n    trap\n");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The entry is first, each loop is together, and only an edge that closes a loop goes backward.
    pub blocks: PrimaryMap<Label, Block>,
    /// The labels after those of the blocks belong to guards.
    pub guard_count: usize,
    /// By number. Empty after allocation.
    pub registers: Vec<VirtualRegister>,
    /// The room that spilled values take below the frame pointer.
    pub frame_bytes: u32,
    /// The room that the arguments of C calls take, from the stack pointer up.
    pub outgoing_bytes: u32,
}

impl Function {
    /// Makes a virtual register, to be written exactly once. See [`VirtualRegister::parked`].
    pub fn new_register(&mut self, width: Width, parked: bool) -> Register {
        self.registers.push(VirtualRegister { width, parked });
        Register::new_virtual(width.class(), self.registers.len() - 1)
    }

    /// Call it only once all blocks exist.
    pub fn new_guard_label(&mut self) -> Label {
        self.guard_count += 1;
        Label::from_u32((self.blocks.len() + self.guard_count - 1) as u32)
    }

    /// Rewrites every register that the instructions and blocks read or write.
    pub fn rename(&mut self, mut map: impl FnMut(Register) -> Register) {
        let mut rename = |register: &mut Register| *register = map(*register);
        for block in self.blocks.values_mut() {
            block.parameters.iter_mut().chain(&mut block.arguments).for_each(&mut rename);
            block.instructions.iter_mut().for_each(|instruction| instruction.registers(&mut rename));
        }
    }

    /// The parameters that arrive in registers.
    pub fn arrivals(&self) -> &[Fixed] {
        self.instructions().next().map_or(&[], |first| &first.receives)
    }

    /// Those of all blocks, in the blocks' order.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }
}
