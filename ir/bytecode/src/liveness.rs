//! Which registers hold a value that may still be read. Resume points keep only those.

use cranelift_entity::SecondaryMap;

use crate::{Bytecode, Pc, Register};

/// A set of one function's registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegisterSet(Box<[u64]>);

impl RegisterSet {
    /// An empty set with room for the registers of `code`. Any other register may panic.
    pub fn new(code: &Bytecode) -> Self {
        Self(vec![0; code.register_count.div_ceil(64)].into())
    }

    /// Takes constant time.
    pub fn contains(&self, register: Register) -> bool {
        self.0[register.index() / 64] & 1 << (register.index() % 64) != 0
    }

    /// Does nothing if it is there already.
    pub fn insert(&mut self, register: Register) {
        self.0[register.index() / 64] |= 1 << (register.index() % 64);
    }

    /// Does nothing if it is not there.
    pub fn remove(&mut self, register: Register) {
        self.0[register.index() / 64] &= !(1 << (register.index() % 64));
    }

    /// The registers in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = Register> + '_ {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let remaining = |word: u64| (word != 0).then_some(word);
            std::iter::successors(remaining(word), move |word| remaining(word & (word - 1)))
                .filter_map(move |word| Register::new(index * 64 + word.trailing_zeros() as usize))
        })
    }

    fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

/// The live registers at every instruction. The callee is always live, since it identifies the frame.
///
/// Sets are stored only at checkpoints (jump targets, and every few instructions between them), and a
/// query walks back from the next one. That keeps memory small for huge functions.
pub struct Liveness {
    checkpoints: SecondaryMap<Pc, Option<RegisterSet>>,
    handlers: SecondaryMap<Pc, Option<Pc>>,
}

impl Liveness {
    const CHECKPOINT_SPACING: usize = 8;

    /// Analyses `code`, which every query must be given again.
    pub fn new(code: &Bytecode) -> Self {
        let mut this = Self { checkpoints: SecondaryMap::new(), handlers: code.handler_table() };
        let mut add_checkpoint = |pc: Pc| this.checkpoints[pc] = Some(RegisterSet::new(code));
        code.instructions.keys().step_by(Self::CHECKPOINT_SPACING).for_each(&mut add_checkpoint);
        code.instructions.keys().for_each(|pc| code.for_each_target(pc, &mut add_checkpoint));
        code.handlers.iter().for_each(|handler| add_checkpoint(handler.target));
        while this.sweep(code) {}
        this
    }

    /// One backward pass. Says whether it changed anything.
    fn sweep(&mut self, code: &Bytecode) -> bool {
        let mut changed = false;
        let mut live = RegisterSet::new(code);
        for pc in code.instructions.keys().rev() {
            self.step_over_result(code, pc, &mut live);
            Self::add_reads(code, pc, &mut live);
            if self.checkpoints[pc].as_ref().is_some_and(|stored| *stored != live) {
                self.checkpoints[pc] = Some(live.clone());
                changed = true;
            }
        }
        changed
    }

    /// Turns what is live before the next instruction into what must outlast the one at `pc`.
    fn step_over_result(&self, code: &Bytecode, pc: Pc, live: &mut RegisterSet) {
        let instruction = &code.instructions[pc];
        if !instruction.falls_through() {
            live.0.fill(0);
        }
        if let Some(dst) = instruction.dst() {
            live.remove(dst);
        }
        let mut join = |target: Pc| self.checkpoints[target].iter().for_each(|there| live.add_all(there));
        code.for_each_target(pc, &mut join);
        self.handlers[pc].into_iter().filter(|_| instruction.can_throw()).for_each(join);
        live.insert(Register::CALLEE);
    }

    fn add_reads(code: &Bytecode, pc: Pc, live: &mut RegisterSet) {
        code.for_each_operand(pc, |operand| operand.as_register().into_iter().for_each(|r| live.insert(r)));
    }

    /// What is needed to run the instruction at `pc` and all that follows.
    pub fn before(&self, code: &Bytecode, pc: Pc) -> RegisterSet {
        if let Some(stored) = &self.checkpoints[pc] {
            return stored.clone();
        }
        let mut live = self.across(code, pc);
        Self::add_reads(code, pc, &mut live);
        live
    }

    /// What is needed to go on once the instruction at `pc` has its result or has thrown.
    pub fn across(&self, code: &Bytecode, pc: Pc) -> RegisterSet {
        let mut live = if code.instructions.is_valid(pc.next()) {
            self.before(code, pc.next())
        } else {
            RegisterSet::new(code)
        };
        self.step_over_result(code, pc, &mut live);
        live
    }
}
