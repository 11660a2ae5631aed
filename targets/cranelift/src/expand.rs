//! Borrows the assembler's expansions, which know the layout of values, cells and the context.
//!
//! To the assembler, the [`Expander`] is one more backend. It takes the instructions that have a counterpart in
//! Cranelift and refuses the rest, so the assembler writes those out. Its "encoding" of an instruction is that
//! instruction's index in a list, and so the finished bytes say in what order they go.

use std::sync::{Mutex, MutexGuard};

use cranelift_entity::EntityRef;
use patas_backend::{Assembler, Backend, CodeBuffer, Conventions, Error, Refusal, Triple};
use patas_lir::{Emit, Inst, Label, Predicate, Register};

const INDEX_BYTES: usize = size_of::<usize>();

/// Whether the instruction is translated as it is.
pub(crate) fn is_primitive(inst: &Inst) -> bool {
    match inst {
        Inst::Branch { test, .. } | Inst::Set { test, .. } | Inst::Select { test, .. } => {
            !matches!(test.predicate, Predicate::HasKind { .. } | Predicate::Truthy { .. })
        }
        Inst::Move { .. }
        | Inst::Store { .. }
        | Inst::AddressOf { .. }
        | Inst::Int { .. }
        | Inst::Checked { .. }
        | Inst::RotateLeft { .. }
        | Inst::SubtractOrBorrow { .. }
        | Inst::Float { .. }
        | Inst::FloatUnary { .. }
        | Inst::Convert { .. }
        | Inst::TryTruncate { .. }
        | Inst::Jump { .. }
        | Inst::Switch { .. }
        | Inst::Receive {}
        | Inst::Keep { .. }
        | Inst::Call { .. }
        | Inst::CallRoutine { .. }
        | Inst::CallRust { .. }
        | Inst::CallRustWithStack { .. }
        | Inst::CallEntry { .. }
        | Inst::Return {}
        | Inst::Trap {} => true,
        _ => false,
    }
}

/// Primitive instructions that do the work of one other. They may write its result, and the machine's own
/// registers, more than once.
pub(crate) struct Expansion {
    /// The main line, a placeholder for what follows it, and then the slow paths. A label is an index here,
    /// and the one past the end stands for the label of the original.
    pub steps: Vec<Inst>,
    /// The index of the placeholder.
    pub end: usize,
}

pub(crate) struct Expander<'a> {
    backend: &'a dyn Backend,
    taken: Mutex<Vec<Inst>>,
}

impl<'a> Expander<'a> {
    pub fn new(backend: &'a dyn Backend) -> Self {
        Self { backend, taken: Mutex::default() }
    }

    /// `inst` has at most one label.
    pub fn expand(&self, mut inst: Inst) -> Result<Expansion, Error> {
        let mut asm = Assembler::new(self);
        let outside = asm.new_label();
        inst.labels(|label| *label = outside);
        asm.emit(inst);
        // The placeholder tells a label at the end of the main line from one on the first slow path.
        let end = asm.here();
        asm.trap();
        let assembly = asm.finish()?;

        let mut taken = self.taken();
        let position = |label| assembly.offset(label) as usize / INDEX_BYTES;
        let step = |&index| {
            let mut step = taken[usize::from_ne_bytes(index)].clone();
            step.labels(|it| *it = Label::new(if *it == outside { taken.len() } else { position(*it) }));
            step
        };
        let steps = assembly.bytes.as_chunks().0[..taken.len()].iter().map(step).collect();
        taken.clear();
        Ok(Expansion { steps, end: position(end) })
    }

    fn taken(&self) -> MutexGuard<'_, Vec<Inst>> {
        self.taken.lock().expect("a panic ends the compile")
    }
}

impl Backend for Expander<'_> {
    fn name(&self) -> &'static str {
        "cranelift"
    }

    fn triple(&self) -> &Triple {
        self.backend.triple()
    }

    fn conventions(&self) -> &Conventions {
        self.backend.conventions()
    }

    fn register_name(&self, register: Register) -> String {
        self.backend.register_name(register)
    }

    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        if !is_primitive(inst) {
            return Err(Refusal::Instruction);
        }
        let mut taken = self.taken();
        code.put(&taken.len().to_ne_bytes());
        taken.push(inst.clone());
        Ok(())
    }

    fn pad(&self, _gap: &mut [u8]) {}
}
