//! What is kept of a function until its first call.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use patas_bytecode::{Declaration, Position, RecordId};

use crate::{FunctionFlags, ScopeId};

/// A unit's top level, and then its functions.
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

/// What a function's code is in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    TopLevel,
    /// The parameters and the body of a function or a method.
    Function,
    Arrow,
    /// The body of a class, of which it runs the static parts or else the fields. The keys there may yield or
    /// await, if the flags of the function around them say so.
    Fields {
        around: FunctionFlags,
    },
    StaticBlock,
    /// Nothing: the class has no constructor of its own.
    DefaultConstructor,
}

pub struct Record {
    pub syntax: Syntax,
    pub name: Arc<str>,
    /// For a function without a name, the property that it is assigned to.
    pub label: Option<Arc<str>>,
    pub flags: FunctionFlags,
    /// Not counting a rest parameter.
    pub parameter_count: u16,
    /// How many of them come before the first default.
    pub length: u16,
    pub has_rest: bool,
    pub scope: ScopeId,
    /// What `toString` gives.
    pub source: Range<Position>,
    /// What must be parsed to compile it.
    pub code: Range<Position>,
    /// The body, unless it is an arrow's expression.
    pub between_braces: Option<Range<Position>>,
    pub arguments: Arguments,
    /// Whether an arguments object would alias the parameters, which are then first in the environment.
    pub maps_arguments: bool,
    /// Whether the code needs the environment that its closure captured.
    pub uses_environment: bool,
    /// Whether this is a function in a block that also assigns itself to a `var` (Annex B).
    pub copies_to_var: bool,
}

impl Record {
    pub fn new(syntax: Syntax, flags: FunctionFlags, scope: ScopeId, source: Range<Position>) -> Self {
        Self {
            syntax,
            name: Arc::default(),
            label: None,
            flags,
            parameter_count: 0,
            length: 0,
            has_rest: false,
            scope,
            code: source.clone(),
            source,
            between_braces: None,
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
