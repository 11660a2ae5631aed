//! Why there is no code.

use patas_layout::cell::MAX_INLINE_WORDS;
use target_lexicon::Triple;

use crate::MAX_FRAME_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {backend} backend does not support {triple}; it needs {needs}")]
    UnsupportedTarget { backend: &'static str, triple: Box<Triple>, needs: &'static str },
    #[error("the backend cannot emit `{0}`")]
    UnsupportedInstruction(String),
    #[error("the backend goes on refusing `{0}`, whatever the assembler makes of it")]
    EndlessRefusals(String),
    #[error("`{0}` is a hint for passes, and must be stripped before lowering")]
    Hint(&'static str),
    #[error("helper {0} takes more doubles than the target's C convention has registers for")]
    TooManyArguments(&'static str),
    #[error("the function takes more doubles than the target's C convention has registers for")]
    TooManyParameters,
    #[error("the code reads its actual arguments, but the options name no helper to collect them")]
    NoArgumentCollector,
    #[error("a cell of {0} words is too large to allocate inline; the limit is {MAX_INLINE_WORDS}")]
    CellTooLarge(usize),
    #[error("the code needs a frame of {0} bytes; the limit is {MAX_FRAME_BYTES}")]
    FrameTooLarge(usize),
    #[error(transparent)]
    BadLir(#[from] patas_lir::VerifyError),
    #[error("the register allocator `{allocator}` failed: {why}")]
    Allocation { allocator: &'static str, why: String },
    #[error("the code is too large: a branch cannot reach {0} bytes")]
    OutOfReach(i64),
    /// A bug in a pass over LIR, or in a [`CodeGenerator`](crate::CodeGenerator).
    #[error("{0}")]
    Fault(String),
    #[error("code memory is full: {wanted} more bytes do not fit in its {capacity}")]
    CodeMemoryFull { wanted: usize, capacity: usize },
    #[error("cannot map code memory: {0}")]
    Mapping(#[from] std::io::Error),
}
