//! MIR: the SSA form that passes optimise and backends lower.
//!
//! A [`Graph`] is a reducible control-flow graph with one entry and with block parameters. Every
//! instruction and parameter is a [`Node`], and a node is also the value that it gives. What a node does is
//! its [`Op`], and each op is declared once, in one table, with its operands, result and effects. Its meaning
//! is its case in the [evaluator](eval).
//!
//! Two rules keep speculation sound under code motion. A guard *yields* the value that it checked, and
//! whatever relies on the check uses that result, so nothing can move above its guard. And a node that can
//! fail carries a [`ResumePoint`], from which the interpreter's frames are rebuilt.
//!
//! A [`Module`] prints as text with `Display`, and [`Module::parse`] reads that text.
//!
//! To make MIR, start with [`Module::standalone`] and the [`Builder`]. To change it, read [`Graph`] and
//! [`Effects`], with [`Cfg`] and [`Loops`] for its control flow. A language declares its own [`Field`]s and
//! [`Helper`]s.

mod builder;
mod cfg;
pub mod collection;
mod effects;
pub mod eval;
mod exit;
pub mod fields;
mod graph;
mod helper;
mod loops;
pub mod made_up;
mod module;
mod op;
mod payload;
mod recipe;
mod scalar;
mod structured;
mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use cfg::{Cfg, dominator_preorder};
/// Side tables that are keyed by a [`Node`] or a [`Block`].
pub use cranelift_entity as entity;
pub use effects::{Effects, Exits, Heap};
pub use exit::{
    Cause, Exit, InlineFrame, InlineId, Origin, Reason, Resume, ResumeId, ResumePoint, Speculator,
};
pub use fields::{Field, Storage};
pub use graph::{Block, BlockData, Convention, Edge, Graph, Node, NodeData, Terminator};
pub use helper::{Helper, HelperKind};
pub use loops::{Loop, LoopId, Loops};
pub use module::{External, ExternalId, FunctionId, FunctionInfo, Module};
pub use op::Op;
pub use payload::{Barrier, Checks, Condition, FloatOp, FloatUnary, Frequency, IntOp, KindTest, snake_case};
pub use recipe::{Blank, Recipe};
pub use scalar::Scalar;
pub use text::ParseError;
pub use types::{Constant, Gives, Signature, Takes, Type};
pub use verify::VerifyError;
