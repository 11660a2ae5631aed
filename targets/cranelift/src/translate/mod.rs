//! From LIR on virtual registers to Cranelift's IR.
//!
//! LIR is in SSA form, so a virtual register is simply a value. Only an [expansion](crate::expand) writes a
//! register twice, and so only its result and the machine's own registers are Cranelift *variables*. A guard
//! ends its block, since Cranelift has no branch out of the middle of one.

mod calls;
mod exits;
mod instructions;
mod operands;

use cranelift_codegen::ir::{
    Block, BlockArg, FuncRef, InstBuilder, SigRef, Signature, StackSlot, Type, Value,
};
use cranelift_codegen::ir::{StackSlotData, StackSlotKind, TrapCode};
use cranelift_entity::{EntityRef, SecondaryMap};
use cranelift_frontend::{FunctionBuilder, Variable};
use patas_backend::{Backend, Conventions, Error};
use patas_layout::WORD;
use patas_lir::{Function, Inst, Instruction, Label, Part, Register, RegisterSet};
use patas_mir::{Convention, Origin};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::exits::Exit;
use self::operands::type_of;
use crate::expand::{Expander, Expansion, is_primitive};
use crate::thunks::Thunk;

/// No trap is ever reached, so nothing tells them apart.
const UNREACHABLE: TrapCode = TrapCode::unwrap_user(1);

/// What a call instruction is for.
#[derive(Clone, Copy)]
pub(crate) enum Site {
    Call {
        origin: Origin,
        if_thrown: Option<Label>,
    },
    /// That of the guard with this label.
    Exit(Label),
}

/// What the linker must know of the function.
pub(crate) struct Tables<'a> {
    /// By the source location of the call.
    pub sites: Vec<Site>,
    pub exits: FxHashMap<Label, Exit<'a>>,
    /// In standalone code, an exit returns its index here.
    pub exit_order: Vec<Label>,
    /// Where all exits store their values.
    pub exit_area: StackSlot,
    /// By the index of the external name that the function calls it by.
    pub thunks: Vec<Thunk>,
}

struct Translator<'a, 'b, 'f> {
    builder: &'b mut FunctionBuilder<'f>,
    lir: &'a Function,
    conventions: &'b Conventions,
    is_standalone: bool,
    /// Whether leaf helpers are called by way of a thunk.
    shows_leaves: bool,
    tables: Tables<'a>,

    blocks: SecondaryMap<Label, Option<Block>>,
    /// By the number of the virtual register.
    values: Vec<Option<Value>>,
    /// For each physical register, and for the results of each type.
    variables: FxHashMap<(Option<Register>, Type), Variable>,
    signatures: FxHashMap<Signature, SigRef>,
    thunks: FxHashMap<(Thunk, SigRef), FuncRef>,

    /// What is being translated, perhaps by way of its expansion.
    current: &'a Instruction,
    /// The physical registers that it has written.
    written: RegisterSet,
    /// Its result, while its expansion is translated.
    result: Option<Register>,
    /// By label, while its expansion is translated.
    local_blocks: SmallVec<[Option<Block>; 16]>,
    /// For the next call.
    stack_arguments: Vec<Value>,
    is_cold: bool,
    /// Whether the current block still lacks its terminator.
    is_open: bool,
}

pub(crate) fn translate<'a>(
    lir: &'a Function,
    convention: &Convention,
    profiled: bool,
    expander: &Expander<'_>,
    builder: &mut FunctionBuilder<'_>,
) -> Result<Tables<'a>, Error> {
    let exit_area = StackSlotData::new(StackSlotKind::ExplicitSlot, 0, WORD.ilog2() as u8);
    let tables = Tables {
        sites: Vec::new(),
        exits: FxHashMap::default(),
        exit_order: Vec::new(),
        exit_area: builder.create_sized_stack_slot(exit_area),
        thunks: Vec::new(),
    };
    let mut translator = Translator {
        builder,
        lir,
        conventions: expander.conventions(),
        is_standalone: *convention == Convention::Standalone,
        shows_leaves: profiled && *convention != Convention::Standalone,
        tables,
        blocks: SecondaryMap::new(),
        values: vec![None; lir.registers.len()],
        variables: FxHashMap::default(),
        signatures: FxHashMap::default(),
        thunks: FxHashMap::default(),
        current: lir.instructions().next().expect("a block ends in an instruction"),
        written: RegisterSet::EMPTY,
        result: None,
        local_blocks: SmallVec::new(),
        stack_arguments: Vec::new(),
        is_cold: false,
        is_open: false,
    };
    translator.declare_blocks();
    lir.blocks.keys().try_for_each(|label| translator.block(label, expander))?;
    translator.fill_exits();
    translator.builder.seal_all_blocks();
    Ok(translator.tables)
}

impl Translator<'_, '_, '_> {
    fn declare_blocks(&mut self) {
        for (label, source) in self.lir.blocks.iter() {
            let block = self.new_block(source.cold);
            self.blocks[label] = Some(block);
            for &parameter in &source.parameters {
                let value = self.builder.append_block_param(block, self.type_in(parameter));
                self.values[parameter.number()] = Some(value);
            }
        }
    }

    fn block(&mut self, label: Label, expander: &Expander<'_>) -> Result<(), Error> {
        let (source, block) = (&self.lir.blocks[label], self.target(label));
        self.is_cold = source.cold;
        self.enter(block);
        if label.index() == 0 {
            self.receive_parameters(block);
        }
        for instruction in &source.instructions {
            (self.current, self.written) = (instruction, RegisterSet::EMPTY);
            match instruction.inst {
                Inst::Jump { target } if instruction.guard.is_none() => {
                    let arguments: SmallVec<[BlockArg; 8]> =
                        source.arguments.iter().map(|&argument| self.whole(argument).into()).collect();
                    let target = self.target(target);
                    self.ins().jump(target, &arguments);
                    self.is_open = false;
                }
                Inst::Branch { test, target }
                    if instruction.guard.is_none() && is_primitive(&instruction.inst) =>
                {
                    let holds = self.test(test);
                    let [target, otherwise] = [target, source.successors[1]].map(|label| self.target(label));
                    self.ins().brif(holds, target, &[], otherwise, &[]);
                    self.is_open = false;
                }
                _ => self.instruction(expander)?,
            }
        }
        if self.is_open {
            let otherwise = self.target(source.successors[1]);
            self.jump(otherwise);
        }
        Ok(())
    }

    fn instruction(&mut self, expander: &Expander<'_>) -> Result<(), Error> {
        let Instruction { inst, passes, .. } = self.current;
        for fixed in passes {
            let value = self.whole(fixed.value);
            self.write(fixed.register, value);
        }
        if is_primitive(inst) {
            self.primitive(inst);
            return Ok(());
        }
        let (mut inst, mut label, mut result) = (inst.clone(), None, None);
        inst.parts(|part| match part {
            Part::Label(own) => label = Some(*own),
            Part::Result(own) => result = Some(*own),
            _ => {}
        });
        let (expansion, outside) = (expander.expand(inst)?, label.map(|label| self.target(label)));
        self.result = result;
        self.expansion(expansion, outside);
        if let Some(result) = result {
            self.values[result.number()] = Some(self.whole(result));
        }
        self.result = None;
        Ok(())
    }

    fn expansion(&mut self, Expansion { mut steps, end }: Expansion, outside: Option<Block>) {
        let (was_cold, count) = (self.is_cold, steps.len());
        let mut is_target: SmallVec<[bool; 16]> = SmallVec::from_elem(false, count + 1);
        steps.iter_mut().for_each(|step| step.labels(|label| is_target[label.index()] = true));
        is_target[end] |= end + 1 < count;
        self.local_blocks =
            (0..count).map(|at| is_target[at].then(|| self.new_block(was_cold || at > end))).collect();
        self.local_blocks.push(outside);

        for (at, step) in steps.iter().enumerate() {
            self.is_cold = was_cold || at > end;
            if let (Some(block), true) = (self.local_blocks[at], self.is_open) {
                self.jump(block);
            }
            if at != end {
                self.local_blocks[at].into_iter().for_each(|block| self.enter(block));
                self.primitive(step);
            }
        }
        self.is_cold = was_cold;
        let blocks = std::mem::take(&mut self.local_blocks);
        blocks[..count].iter().flatten().for_each(|&block| self.builder.seal_block(block));
        blocks[end].into_iter().for_each(|after| self.enter(after));
    }

    fn new_block(&mut self, is_cold: bool) -> Block {
        let block = self.builder.create_block();
        if is_cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.is_open = true;
    }

    /// Goes on in a block that has all of its predecessors.
    fn go_on_in(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.enter(block);
    }

    /// What follows a guard that always fails goes into a block that nothing leads to.
    fn open(&mut self) {
        if !self.is_open {
            let unreachable = self.new_block(true);
            self.go_on_in(unreachable);
        }
    }

    fn ins(&mut self) -> impl InstBuilder<'_> {
        self.open();
        self.builder.ins()
    }

    /// The block that a label of the current instruction or step stands for.
    fn target(&mut self, label: Label) -> Block {
        if !self.local_blocks.is_empty() {
            return self.local_blocks[label.index()].expect("each label of an expansion has a block");
        }
        self.blocks[label].unwrap_or_else(|| self.exit())
    }

    fn jump(&mut self, target: Block) {
        self.ins().jump(target, &[]);
        self.is_open = false;
    }

    fn branch(&mut self, condition: Value, target: Block) {
        let next = self.new_block(self.is_cold);
        self.ins().brif(condition, target, &[], next, &[]);
        self.go_on_in(next);
    }

    fn trap(&mut self) {
        self.ins().trap(UNREACHABLE);
        self.is_open = false;
    }

    /// The type that holds all of a register.
    fn type_in(&self, register: Register) -> Type {
        type_of(match register.is_virtual() {
            true => self.lir.registers[register.number()].width,
            false => self.conventions.full_width(register.class()),
        })
    }
}
