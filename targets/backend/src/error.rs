//! Why there is no code.

use target_lexicon::Triple;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {backend} backend does not support {triple}; it needs {needs}")]
    UnsupportedTarget { backend: &'static str, triple: Box<Triple>, needs: &'static str },
    #[error("the backend cannot emit `{0}`")]
    UnsupportedInstruction(String),
    #[error("the code is too large: a branch cannot reach {0} bytes")]
    OutOfReach(i64),
    #[error("code memory is full: {wanted} more bytes do not fit in its {capacity}")]
    CodeMemoryFull { wanted: usize, capacity: usize },
    #[error("cannot map code memory: {0}")]
    Mapping(#[from] std::io::Error),
}
