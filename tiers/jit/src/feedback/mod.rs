//! A copy of all that an optimising compile needs to know, made on the main thread.
//!
//! The copy is plain data, so the compile can run on another thread while the program goes on changing
//! the feedback itself. Cells appear only as entries of a table. What must still hold when the code is
//! installed stays behind, as [`Assumptions`].

mod copy;

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use patas_bytecode::{Bytecode, CallId, ChildId, ConstantId, Pc, SiteId};
use patas_cache::Program;
use patas_layout::Kinds;
use patas_mir::{Cause, Constant, External, ExternalId, Frequency, FunctionId, FunctionInfo};
use patas_vm::{Conventions, Function, GuessThresholds, NumbersSeen, RootedVec, TierId, Watchpoint};
use rustc_hash::FxHashMap;

pub use copy::{Limits, copy, copy_within};

/// All that an optimising compile knows of the program. [`copy()`] makes it, and it can go to another thread.
pub struct Feedback {
    /// The function to compile.
    pub function: FunctionId,
    /// Every function that the copy names, whether or not it has a profile.
    pub functions: PrimaryMap<FunctionId, FunctionInfo>,
    /// For that function and for those that may be inlined.
    pub profiles: SecondaryMap<FunctionId, Option<Arc<Profile>>>,
    /// The candidates that no call names, but that a call with many targets may turn out to be given.
    pub callbacks: Vec<FunctionId>,
    /// The addresses and shapes that the code may hold.
    pub externals: PrimaryMap<ExternalId, External>,
    /// The elements that objects without any share.
    pub empty_elements: ExternalId,
    /// The language's padding, truthiness and integers.
    pub conventions: Conventions,
    /// The runtime's thresholds for what is worth speculating on.
    pub guesses: GuessThresholds,
    /// The tier that the code is for, if it must count its calls and loop iterations because a better one is above.
    pub counting_tier: Option<TierId>,
}

/// The half of a copy that belongs to the main thread.
pub struct Assumptions {
    /// The real function for each of [`Feedback::functions`].
    pub functions: PrimaryMap<FunctionId, Function>,
    /// Every cell that the copy names. They are pinned, and this keeps them alive.
    pub cells: RootedVec<patas_heap::Cell>,
    /// Those of the copied stubs. If one has fired by then, the code is not installed.
    pub watchpoints: Vec<Watchpoint>,
}

/// One function's bytecode and what it has seen.
pub struct Profile {
    /// Shared with the function, since it never changes.
    pub bytecode: Arc<Bytecode>,
    /// A string is an external that is yet to be boxed.
    pub constants: PrimaryMap<ConstantId, Constant>,
    /// One for each site of the bytecode.
    pub sites: PrimaryMap<SiteId, SiteProfile>,
    /// One for each of its calls.
    pub calls: PrimaryMap<CallId, CallProfile>,
    /// One for each function that it makes closures of.
    pub children: PrimaryMap<ChildId, Child>,
    /// By register.
    pub parameters: Vec<Kinds>,
    /// The speculations that have bailed out at each instruction, and are not to be made again.
    pub failures: FxHashMap<Pc, Vec<Cause>>,
}

/// What one inline cache has seen.
pub struct SiteProfile {
    /// The address of its link.
    pub site: ExternalId,
    /// Most used first.
    pub stubs: Vec<StubProfile>,
    /// Whether it has ever run.
    pub is_reached: bool,
    /// Whether it has lately had inputs that no stub covers.
    pub has_unhandled: bool,
    /// The kinds of value that it has given.
    pub results: Kinds,
    /// For a number operation, what its inline path has met.
    pub numbers: NumbersSeen,
}

/// One case of a site, or an intrinsic of a call.
pub struct StubProfile {
    /// Its ops, which read `data`.
    pub program: Arc<Program>,
    /// By index. A boxed cell is an external that is yet to be boxed.
    pub data: Vec<Option<Constant>>,
    /// How often it has been the one that applied.
    pub hits: u32,
    /// The one closure among its data that it calls or gives.
    pub closure: Option<Callee>,
}

/// A known closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callee {
    /// The object itself, to compare a callee with.
    pub closure: ExternalId,
    /// The code that it runs.
    pub function: FunctionId,
    /// How often the function that was copied comes to it.
    pub frequency: Frequency,
}

/// What one call instruction has seen.
pub struct CallProfile {
    /// Whom it has called.
    pub target: Target,
    /// Stubs that do the work of built-in callees, and can take the call's place.
    pub intrinsics: Vec<StubProfile>,
    /// The kinds of value that it has given.
    pub results: Kinds,
}

/// The callees of one call so far.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// It has never run.
    Unreached,
    /// Always this closure.
    Closure(Callee),
    /// Several closures, all of this function.
    Function(FunctionId, Frequency),
    /// Nothing that they have in common is known.
    Many,
}

/// What it takes to make a closure.
#[derive(Clone, Copy)]
pub struct Child {
    /// The cell of its code.
    pub function: ExternalId,
    /// That of a new closure.
    pub shape: ExternalId,
}
