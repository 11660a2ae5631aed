//! MIR as Rust functions, with no heap, `Vm` or language.
//!
//! ```
//! use patas::mir::{IntOp, Module, Reason, Type};
//! use patas::standalone::MirJit;
//!
//! let module = Module::standalone("square", [Type::Int32], |mir, [x]| mir.strict(IntOp::Mul, x, x));
//! let square = MirJit::standard()?.compile::<fn(i32) -> i32>(module)?;
//! assert_eq!(square.call(12), Ok(144));
//! assert_eq!(square.call(1 << 16).unwrap_err().reason, Reason::Overflow);
//! # Ok::<(), patas::standalone::Error>(())
//! ```
//!
//! The module goes through the same passes, allocator and backend as a guest function does. All of this is
//! safe, because a graph is accepted only if it touches no memory, and calls nothing but [`Import`]s.

mod admit;
mod import;
mod signature;

use std::marker::PhantomData;

use patas_backend::{Code, CodeMemory, Compiled, Triple};
use patas_bytecode::Position;
use patas_jit::{CompileError, Optimiser};
use patas_layout::Value;
use patas_mir::{Module, ParseError, Reason};

pub use self::import::{Import, Importable};
pub use self::signature::{Scalar, Signature};
use crate::Builder;

/// Why a module cannot become a [`Function`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The graph is a guest function or a stub.
    #[error("the graph is not standalone: make it with `Module::standalone`, or as a `standalone` in text")]
    Convention,
    /// The graph is malformed, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// The graph or a helper has other types than Rust's side of it.
    #[error("{what} has the signature {found}, but {wanted} is wanted")]
    Signature {
        /// Which of them.
        what: String,
        /// The signature that it has.
        found: String,
        /// The one that it must have.
        wanted: String,
    },
    /// This op needs a heap or a `Vm`.
    #[error("`{0}` needs the runtime, which standalone code does not have")]
    NeedsRuntime(String),
    /// Control could run off the end of a block.
    #[error("a block neither returns, jumps nor bails")]
    DeadEnd,
    /// The graph calls a helper that was not [imported](MirJit::import).
    #[error("there is no import `{name}`; the known ones are: [{}]", known.join(", "))]
    UnknownImport {
        /// The helper's.
        name: &'static str,
        /// Those of the imports.
        known: Vec<&'static str>,
    },
    /// For `?` on [`Module::parse`].
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// A pass or the code generator failed.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// Code memory could not be mapped, or is full.
    #[error(transparent)]
    Backend(#[from] patas_backend::Error),
    /// The builder has no target for this machine, or its pipeline breaks a rule.
    #[error(transparent)]
    Builder(#[from] crate::Error),
}

/// A call ended at a guard or a checked op, and so has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Exited {
    /// What the guard or the op checks.
    pub reason: Reason,
    /// That of the node's origin, which is the builder's to choose.
    pub position: Position,
}

/// Compiles standalone modules for this machine. Its clones share their code memory.
#[derive(Clone)]
pub struct MirJit {
    /// With `options.notes`, each function has its listings.
    pub optimiser: Optimiser,
    memory: CodeMemory,
    imports: Vec<&'static Import>,
}

impl MirJit {
    /// With the standard passes.
    pub fn standard() -> Result<Self, Error> {
        Self::new(&Builder::standard())
    }

    /// With a builder's passes, settings, allocator and targets.
    pub fn new(builder: &Builder) -> Result<Self, Error> {
        let optimiser = builder.optimiser(builder.backend_for(&Triple::host())?)?;
        Ok(Self { optimiser, memory: CodeMemory::new(CodeMemory::DEFAULT_CAPACITY)?, imports: Vec::new() })
    }

    /// Lets modules call a Rust function, as the helper of that name. It replaces any other of the name.
    pub fn import(mut self, import: &'static Import) -> Self {
        self.imports.retain(|other| other.name != import.name);
        self.imports.push(import);
        self
    }

    /// Checks, optimises and compiles a module as a function of the type `S`, such as `fn(f64, i32) -> bool`.
    pub fn compile<S: Signature>(&self, mut module: Module) -> Result<Function<S>, Error> {
        admit::admit(&mut module, S::PARAMETERS, S::RESULT, &self.imports)?;
        let mut compiled = self.optimiser.compile(|| module, |_, _| {})?.code;
        let code = self.memory.install_for_all_threads(&std::mem::take(&mut compiled.bytes))?;
        let entry = code.address(compiled.entry) as usize;
        Ok(Function { entry, compiled: Box::new(compiled), _code: code, signature: PhantomData })
    }

    /// The bytes that the code of its living functions takes.
    pub fn code_bytes(&self) -> usize {
        self.memory.used()
    }
}

/// Machine code, which is freed when this is dropped. It has a method `call` that takes the parameters of `S`.
/// It may outlive its [`MirJit`], and be called from any thread.
pub struct Function<S> {
    entry: usize,
    compiled: Box<Compiled>,
    _code: Code,
    signature: PhantomData<S>,
}

impl<S> Function<S> {
    /// Its LIR and assembly, if the optimiser was asked for them.
    pub fn listings(&self) -> Option<&patas_backend::Listings> {
        self.compiled.listings.as_ref()
    }

    #[cold]
    fn exited(&self, status: Value) -> Exited {
        let exit = self.compiled.exit_for(status).expect("code returns its own type, or else an exit");
        Exited { reason: exit.reason, position: exit.origin.position }
    }
}
