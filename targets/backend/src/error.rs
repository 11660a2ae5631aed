//! Why there is no code.

use patas_layout::cell::MAX_INLINE_WORDS;
use target_lexicon::Triple;

use crate::MAX_FRAME_BYTES;

/// Why a backend cannot be made, or code cannot be made or installed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A backend or a generator does not make code for this machine.
    #[error("the {backend} backend does not support {triple}; it needs {needs}")]
    UnsupportedTarget {
        /// Its name.
        backend: &'static str,
        /// The one that it refuses.
        triple: Box<Triple>,
        /// Completes the sentence "It needs ...".
        needs: &'static str,
    },
    /// The backend refused an instruction that has no expansion, and so is required.
    #[error("the backend cannot emit `{0}`")]
    UnsupportedInstruction(String),
    /// Doing as the backend's [refusals](crate::Refusal) say never led to an instruction that it takes.
    #[error("the backend goes on refusing `{0}`, whatever the assembler makes of it")]
    EndlessRefusals(String),
    /// This op should have been removed by a required pass.
    #[error("`{0}` is a hint for passes, and must be stripped before lowering")]
    Hint(&'static str),
    /// The helper of this name would need a double on the stack.
    #[error("helper {0} takes more doubles than the target's C convention has registers for")]
    TooManyArguments(&'static str),
    /// A standalone function would need a double on the stack.
    #[error("the function takes more doubles than the target's C convention has registers for")]
    TooManyParameters,
    /// The graph needs [`Options::collect_arguments`](crate::Options::collect_arguments).
    #[error("the code reads its actual arguments, but the options name no helper to collect them")]
    NoArgumentCollector,
    /// An inline allocation asks for this many words, which is too many.
    #[error("a cell of {0} words is too large to allocate inline; the limit is {MAX_INLINE_WORDS}")]
    CellTooLarge(usize),
    /// The frame would take this many bytes, more than [`MAX_FRAME_BYTES`].
    #[error("the code needs a frame of {0} bytes; the limit is {MAX_FRAME_BYTES}")]
    FrameTooLarge(usize),
    /// The verifier refused the LIR.
    #[error(transparent)]
    BadLir(#[from] patas_lir::VerifyError),
    /// The allocator gave up, or its answer was wrong.
    #[error("the register allocator `{allocator}` failed: {why}")]
    Allocation {
        /// Its name.
        allocator: &'static str,
        /// Its own message, or that of the check.
        why: String,
    },
    /// Even the long form of a reference does not span this distance in bytes.
    #[error("the code is too large: a branch cannot reach {0} bytes")]
    OutOfReach(i64),
    /// A bug in a pass over LIR, or in a [`CodeGenerator`](crate::CodeGenerator).
    #[error("{0}")]
    Fault(String),
    /// No free range of the region is large enough.
    #[error("code memory is full: {wanted} more bytes do not fit in its {capacity}")]
    CodeMemoryFull {
        /// In bytes.
        wanted: usize,
        /// Of the whole region, in bytes.
        capacity: usize,
    },
    /// The operating system refused.
    #[error("cannot map code memory: {0}")]
    Mapping(#[from] std::io::Error),
}
