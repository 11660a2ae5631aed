//! Assembles a function's bytecode: registers, labels and the side tables.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use patas_layout::frame;
use rustc_hash::FxHashMap;

use crate::{
    Bytecode, CallId, ChildId, Constant, ConstantId, Declaration, Handler, Instruction, ListId, Liveness,
    Operand, Pc, Position, Register, SiteDeclaration, SiteId, TableId,
};

/// A place in the code that may not have been reached yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);
entity_impl!(Label, "label");

impl Label {
    /// What to write in a jump's `target`. [`Builder::finish`] puts the real place there.
    pub fn target(self) -> Pc {
        Pc::from_u32(self.0)
    }

    /// The label that stands for an old instruction while a function is [rewritten](Builder::rewriting).
    pub(crate) fn of(pc: Pc) -> Self {
        Self(pc.as_u32())
    }
}

/// A function is past one of the bytecode's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    /// More than [`Register::LIMIT`] were in use at once.
    #[error("a function may have at most {} variables and temporaries at once", Register::LIMIT)]
    Registers,
    /// One call or list had too many operands.
    #[error("a call may have at most {} arguments", frame::MAX_ARGUMENTS)]
    Arguments,
    /// For a language to report, when a `depth` does not fit in an instruction.
    #[error("a variable may be at most {} environments away", u16::MAX)]
    EnvironmentDepth,
    /// For a language to report, when a `size` does not fit in an instruction.
    #[error("closures may capture at most {} variables of one scope", u16::MAX)]
    EnvironmentSize,
}

/// Builds one [`Bytecode`]. Registers are handed out like a stack: see [`Builder::release_to`].
///
/// It emits exactly what it is given. A compiler will find the [`Assembler`](crate::Assembler) handier.
///
/// ```
/// use patas_bytecode::{Builder, Instruction, Register};
///
/// let mut builder = Builder::new(1, false)?;
/// let unwritten = builder.new_register()?;
/// builder.emit(Instruction::Return { value: unwritten.into() });
/// assert!(builder.finish().verify().is_err());
///
/// let mut builder = Builder::new(1, false)?;
/// builder.emit(Instruction::Return { value: Register::parameter(0).into() });
/// assert_eq!(builder.finish().verify(), Ok(()));
/// # Ok::<(), patas_bytecode::TooLarge>(())
/// ```
pub struct Builder {
    code: Bytecode,
    labels: PrimaryMap<Label, Option<Pc>>,
    constant_ids: FxHashMap<Constant, ConstantId>,
    registers_in_use: usize,
    position: Position,
}

impl Builder {
    /// Starts an empty function, or fails if its parameters alone take too many registers. See
    /// [`Bytecode::collects_arguments`] for the flag.
    pub fn new(parameter_count: u16, collects_arguments: bool) -> Result<Self, TooLarge> {
        let mut code = Bytecode { parameter_count, collects_arguments, ..Bytecode::default() };
        code.register_count = code.entry_register_count();
        Register::new(code.register_count).ok_or(TooLarge::Registers)?;
        Ok(Self {
            registers_in_use: code.register_count,
            code,
            labels: PrimaryMap::new(),
            constant_ids: FxHashMap::default(),
            position: Position::default(),
        })
    }

    /// Starts a function with the tables of `old`, whose instructions can then be emitted again as they are. Each
    /// must have its [label](Label::of) bound.
    pub(crate) fn rewriting(old: &Bytecode) -> Self {
        Self {
            code: Bytecode { instructions: PrimaryMap::new(), positions: PrimaryMap::new(), ..old.clone() },
            labels: old.instructions.values().map(|_| None).collect(),
            constant_ids: old.constants.iter().map(|(id, constant)| (constant.clone(), id)).collect(),
            registers_in_use: old.register_count,
            position: Position::default(),
        }
    }

    /// Makes the handlers of `old` cover what their instructions have become, and resolves the labels.
    pub(crate) fn finish_rewriting(mut self, old: &Bytecode) -> Bytecode {
        let moved = |pc: Pc| self.labels[Label::of(pc)].expect("every old instruction has its label");
        for (new, old) in self.code.handlers.iter_mut().zip(&old.handlers) {
            new.covers = moved(old.covers.start)..moved(old.covers.end);
        }
        self.finish()
    }

    /// Gives this source position to the instructions that follow.
    pub fn set_position(&mut self, position: Position) {
        self.position = position;
    }

    /// Appends an instruction. A jump's target is a [`Label::target`].
    pub fn emit(&mut self, instruction: Instruction) -> Pc {
        self.code.positions.push(self.position);
        self.code.instructions.push(instruction)
    }

    /// Where the next instruction will go.
    pub fn pc(&self) -> Pc {
        self.code.instructions.next_key()
    }

    /// Takes the lowest free register, which holds nothing until it is written.
    pub fn new_register(&mut self) -> Result<Register, TooLarge> {
        let register = Register::new(self.registers_in_use).ok_or(TooLarge::Registers)?;
        self.registers_in_use += 1;
        self.code.register_count = self.code.register_count.max(self.registers_in_use);
        Ok(register)
    }

    /// Counts those that hold a value on entry too.
    pub fn registers_in_use(&self) -> usize {
        self.registers_in_use
    }

    /// Frees every register made since [`registers_in_use`](Self::registers_in_use) gave `count`.
    pub fn release_to(&mut self, count: usize) {
        self.registers_in_use = count;
    }

    /// A label that must be [bound](Self::bind) if anything uses it.
    pub fn new_label(&mut self) -> Label {
        self.labels.push(None)
    }

    /// Makes `label` stand for the next instruction.
    pub fn bind(&mut self, label: Label) {
        self.labels[label] = Some(self.pc());
    }

    /// Adds a constant, or finds an equal one.
    pub fn constant(&mut self, constant: Constant) -> ConstantId {
        *self
            .constant_ids
            .entry(constant)
            .or_insert_with_key(|constant| self.code.constants.push(constant.clone()))
    }

    /// An operand for `constant`, through a new register if the function has too many to name directly.
    pub fn constant_operand(&mut self, constant: Constant) -> Result<Operand, TooLarge> {
        let constant = self.constant(constant);
        if let Some(operand) = Operand::constant(constant) {
            return Ok(operand);
        }
        let dst = self.new_register()?;
        self.emit(Instruction::LoadConstant { dst, constant });
        Ok(dst.into())
    }

    /// Adds a site, for just one instruction to use.
    pub fn site(&mut self, declaration: SiteDeclaration) -> SiteId {
        self.code.sites.push(declaration)
    }

    /// Reserves the feedback of one call instruction.
    pub fn new_call(&mut self) -> CallId {
        self.code.call_count += 1;
        CallId::new(self.code.call_count - 1)
    }

    /// Adds a function for `NewClosure` to name.
    pub fn child(&mut self, declaration: Declaration) -> ChildId {
        self.code.children.push(declaration)
    }

    /// Adds a run of operands, and gives its start and count.
    pub fn list(&mut self, operands: &[Operand]) -> Result<(ListId, u16), TooLarge> {
        let count = u16::try_from(operands.len()).map_err(|_| TooLarge::Arguments)?;
        let start = ListId::new(self.code.lists.len());
        self.code.lists.extend(operands);
        Ok((start, count))
    }

    /// Adds the targets of a `Switch`, in the order of their indices.
    pub fn table(&mut self, targets: &[Label]) -> TableId {
        self.code.tables.push(targets.iter().map(|label| label.target()).collect())
    }

    /// Sends exceptions from `start` up to the next instruction to `handler`. Add inner handlers first.
    pub fn cover_from(&mut self, start: Pc, handler: Label) {
        self.code.handlers.push(Handler { covers: start..self.pc(), target: handler.target() });
    }

    /// Resolves the labels.
    ///
    /// # Panics
    /// If a label was used but never bound.
    pub fn finish(mut self) -> Bytecode {
        retarget(&mut self.code, |target| {
            self.labels[Label(target.as_u32())].expect("a label is used but never bound")
        });
        self.code
    }

    /// As [`finish`](Self::finish), but first moves the constant `default` into each of `variables` that may
    /// be read before it is written. The rest cost nothing.
    pub fn finish_with_default(self, variables: &[Register], default: Operand) -> Bytecode {
        let mut code = self.finish();
        if variables.is_empty() {
            return code;
        }
        let entry = Pc::new(0);
        let live = Liveness::new(&code).before(&code, entry);
        let unset = variables.iter().filter(|&&variable| live.contains(variable));
        let moves: Vec<_> = unset.map(|&dst| Instruction::Move { dst, src: default }).collect();
        let shift = |pc: Pc| Pc::new(pc.index() + moves.len());
        retarget(&mut code, shift);
        for handler in &mut code.handlers {
            handler.covers = shift(handler.covers.start)..shift(handler.covers.end);
        }
        let positions = std::iter::repeat_n(code.positions[entry], moves.len());
        code.positions = positions.chain(code.positions.values().copied()).collect();
        code.instructions = moves.iter().chain(code.instructions.values()).copied().collect();
        code
    }
}

/// Replaces every place that a jump, a switch or a handler leads to.
fn retarget(code: &mut Bytecode, replace: impl Fn(Pc) -> Pc) {
    let jumps = code.instructions.values_mut().filter_map(Instruction::target_mut);
    let cases = code.tables.values_mut().flat_map(|table| table.iter_mut());
    let handlers = code.handlers.iter_mut().map(|handler| &mut handler.target);
    for target in jumps.chain(cases).chain(handlers) {
        *target = replace(*target);
    }
}
