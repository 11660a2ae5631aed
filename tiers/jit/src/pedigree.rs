//! What installed code keeps for an [`Observer`](patas_vm::Observer) that wants to show where it came from.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use patas_backend::{Backend, Provenance};
use patas_mir::{FunctionId, InlineFrame, InlineId, Module};
use patas_vm::{Code, Function};

use crate::Optimiser;
use crate::bailout::Exits;
use crate::frames::FrameMemory;

/// How one piece of code was made. It keeps nothing in the heap alive.
pub struct Pedigree {
    /// The one that can disassemble it.
    pub backend: Arc<dyn Backend>,
    /// The parts of the code that are [not instructions](patas_backend::Assembly::data).
    pub data: Vec<Range<u32>>,
    /// What the instructions from each offset up to the next are for. A generator may leave this empty.
    pub spans: Vec<(u32, Provenance)>,
    /// What the origins of the spans refer to.
    pub frames: PrimaryMap<InlineId, InlineFrame>,
    /// What the frames refer to. They live as long as the code.
    pub functions: PrimaryMap<FunctionId, Function>,
    /// Only for optimised code.
    pub input: Option<Input>,
}

/// All that it takes to do an optimising compile again, and watch.
pub struct Input {
    /// As it was built.
    pub module: Module,
    /// As it stood then.
    pub optimiser: Optimiser,
}

/// Where code keeps its pedigree until that is taken.
pub(crate) type Kept = Cell<Option<Box<Pedigree>>>;

impl Pedigree {
    /// That of code which a [`Jit`](crate::Jit) installed under [`Needs::INPUTS`](patas_vm::Needs::INPUTS). Only
    /// the first to ask gets it.
    pub fn take(code: Code) -> Option<Self> {
        let optimised = code.extra.downcast_ref::<Exits>().map(|exits| &exits.pedigree);
        let kept = optimised.or_else(|| Some(&code.extra.downcast_ref::<FrameMemory>()?.pedigree))?;
        kept.take().map(|pedigree| *pedigree)
    }
}
