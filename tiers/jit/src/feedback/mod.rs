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
use patas_vm::{Conventions, Function, GuessThresholds, NumbersSeen, RootedVec, Watchpoint};
use rustc_hash::FxHashMap;

pub use copy::copy;

pub struct Feedback {
    /// The function to compile.
    pub function: FunctionId,
    pub functions: PrimaryMap<FunctionId, FunctionInfo>,
    /// For that function and for those that may be inlined.
    pub profiles: SecondaryMap<FunctionId, Option<Arc<Profile>>>,
    /// The candidates that no call names, but that a call with many targets may turn out to be given.
    pub callbacks: Vec<FunctionId>,
    pub externals: PrimaryMap<ExternalId, External>,
    pub empty_elements: ExternalId,
    pub conventions: Conventions,
    pub guesses: GuessThresholds,
}

/// The half of a copy that belongs to the main thread.
pub struct Assumptions {
    pub functions: PrimaryMap<FunctionId, Function>,
    /// Every cell that the copy names. They are pinned, and this keeps them alive.
    pub cells: RootedVec<patas_heap::Cell>,
    pub watchpoints: Vec<Watchpoint>,
}

/// One function's bytecode and what it has seen.
pub struct Profile {
    pub bytecode: Arc<Bytecode>,
    /// A string is an external that is yet to be boxed.
    pub constants: PrimaryMap<ConstantId, Constant>,
    pub sites: PrimaryMap<SiteId, SiteProfile>,
    pub calls: PrimaryMap<CallId, CallProfile>,
    pub children: PrimaryMap<ChildId, Child>,
    /// By register.
    pub parameters: Vec<Kinds>,
    pub failures: FxHashMap<Pc, Vec<Cause>>,
}

pub struct SiteProfile {
    /// The address of its link.
    pub site: ExternalId,
    /// Most used first.
    pub stubs: Vec<StubProfile>,
    pub is_reached: bool,
    /// Whether it has lately had inputs that no stub covers.
    pub has_unhandled: bool,
    pub results: Kinds,
    pub numbers: NumbersSeen,
}

pub struct StubProfile {
    pub program: Arc<Program>,
    /// By index. A boxed cell is an external that is yet to be boxed.
    pub data: Vec<Option<Constant>>,
    pub hits: u32,
    /// The one closure among its data that it calls or gives.
    pub closure: Option<Callee>,
}

/// A known closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callee {
    pub closure: ExternalId,
    pub function: FunctionId,
    pub frequency: Frequency,
}

pub struct CallProfile {
    pub target: Target,
    pub intrinsics: Vec<StubProfile>,
    pub results: Kinds,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Unreached,
    Closure(Callee),
    Function(FunctionId, Frequency),
    Many,
}

/// What it takes to make a closure.
#[derive(Clone, Copy)]
pub struct Child {
    pub function: ExternalId,
    pub shape: ExternalId,
}
