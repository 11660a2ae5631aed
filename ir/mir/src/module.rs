//! One compile's whole input. Nothing in it points into the heap, so it can go to another thread.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use patas_bytecode::Quotable;
use patas_layout::{Immediate, Integers, Value};

use crate::Graph;

/// Indexes [`Module::functions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "fn");

/// Indexes [`Module::externals`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExternalId(u32);
entity_impl!(ExternalId, "#");

/// Something outside the code that the code names: a cell, a shape or a site. It will not move.
#[derive(Clone, Debug)]
pub struct External {
    /// Its address, or a shape's name. Only lowering and the evaluator read it.
    pub bits: u64,
    /// What it is, for listings. May be empty.
    pub label: String,
}

/// A function that the code is, calls or may inline.
#[derive(Clone, Debug)]
pub struct FunctionInfo {
    /// For listings and remarks. It need not be unique.
    pub name: Arc<str>,
    /// Its cell, where its entry pointers are.
    pub cell: ExternalId,
    /// Declared parameters only: not the receiver or the extra value.
    pub parameter_count: u16,
    /// Whether it can tell how many arguments it was given. If so, it has no register entry.
    pub reads_actual_arguments: bool,
    /// Its own graph, if it may be inlined.
    pub body: Option<Graph>,
    /// What its positions are in, for listings.
    pub source: Option<Arc<dyn Quotable>>,
}

/// One compile's whole input, and what a pass works on. It can go to another thread. `Display` prints it as
/// text, which [`parse`](Self::parse) reads.
#[derive(Clone, Debug)]
pub struct Module {
    /// The graph that is being compiled.
    pub graph: Graph,
    /// The graph's own function, and all that it names.
    pub functions: PrimaryMap<FunctionId, FunctionInfo>,
    /// What [`Constant::External`](crate::Constant::External) names.
    pub externals: PrimaryMap<ExternalId, External>,
    /// What stands in for the arguments that a caller leaves out.
    pub padding: Value,
    /// Whether a pass may box a whole number as the other kind of number. No op's meaning depends on this.
    pub integers: Integers,
}

impl Module {
    pub(crate) const DEFAULT_PADDING: Value = Value::immediate(Immediate::new(1));

    /// A module with empty tables.
    pub fn new(graph: Graph) -> Self {
        Self {
            graph,
            functions: PrimaryMap::new(),
            externals: PrimaryMap::new(),
            padding: Self::DEFAULT_PADDING,
            integers: Integers::default(),
        }
    }
}
