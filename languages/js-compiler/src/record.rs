//! What is kept of a function until its first call.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use patas_bytecode::{Declaration, Position, RecordId};

use crate::{FunctionFlags, ScopeId};

/// A unit's top level, and then its functions in the order of their parameter lists.
pub type Records = PrimaryMap<RecordId, Record>;

/// How a function provides `arguments`, from the cheapest way to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arguments {
    Unused,
    /// It is used only as `arguments.length` and `arguments[i]`, which read the list of actual arguments.
    List,
    /// It is also passed to `apply`. The object replaces the list if that is ever not the built-in `apply`.
    ListUntilNeeded,
    Object,
}

pub struct Record {
    pub name: Arc<str>,
    /// For a function without a name, the property that it is assigned to.
    pub label: Option<Arc<str>>,
    pub flags: FunctionFlags,
    pub parameter_count: u16,
    pub scope: ScopeId,
    pub source: Range<Position>,
    pub parameters_start: Position,
    /// The body, unless it is an arrow's expression.
    pub between_braces: Option<Range<Position>>,
    /// The index of the first later record that is not inside this one.
    pub descendants_end: usize,
    pub arguments: Arguments,
    /// Whether an arguments object would alias the parameters, which are then first in the environment.
    pub maps_arguments: bool,
    /// Whether the code needs the environment that its closure captured.
    pub uses_environment: bool,
    /// Whether this is a function in a block that also assigns itself to a `var` (Annex B).
    pub copies_to_var: bool,
}

impl Record {
    pub fn new(flags: FunctionFlags, scope: ScopeId, source: Range<Position>) -> Self {
        Self {
            name: Arc::default(),
            label: None,
            flags,
            parameter_count: 0,
            scope,
            parameters_start: source.start,
            source,
            between_braces: None,
            descendants_end: 0,
            arguments: Arguments::Unused,
            maps_arguments: false,
            uses_environment: false,
            copies_to_var: false,
        }
    }

    pub fn declaration(&self, record: RecordId) -> Declaration {
        Declaration {
            name: self.name.clone(),
            label: self.label.as_ref().unwrap_or(&self.name).clone(),
            source: self.source.clone(),
            parameter_count: self.parameter_count,
            record,
            flags: self.flags.bits(),
        }
    }
}
