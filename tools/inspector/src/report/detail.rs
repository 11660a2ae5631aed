//! One compile at every stage. Its parts refer to each other by indices into the lists of its [`Detail`].

use serde::Serialize;

use super::{FunctionId, Milliseconds, PlaceId};

/// From bytecode to assembly. Code that was made straight from bytecode has no MIR or LIR.
#[derive(Default, Serialize)]
pub struct Detail {
    /// The function, and then each call that was inlined.
    pub frames: Vec<Frame>,
    /// That of each function among the frames.
    pub bytecode: Vec<Bytecode>,
    /// What the passes said of their decisions.
    pub remarks: Vec<Remark>,
    /// Each step of the compile, passes and others, with its duration.
    pub stages: Vec<(&'static str, Milliseconds)>,
    /// The graph as it was built, and then after each run of a pass.
    pub passes: Vec<Pass>,
    /// Every form that any block has had.
    pub blocks: Vec<Block>,
    /// Every form that any node has had.
    pub nodes: Vec<Node>,
    /// As the register allocator got it. Another code generator gives its own IR, with no links.
    pub lir: Vec<Line>,
    /// As the allocator left it.
    pub allocated: Vec<Line>,
    /// The code that really ran.
    pub assembly: Vec<Line>,
}

/// One instruction of one frame's bytecode.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Origin {
    /// Among [`Detail::frames`].
    pub frame: u32,
    /// Among the instructions of that frame's bytecode.
    pub pc: u32,
}

/// The compiled function, or one inlined call.
#[derive(Serialize)]
pub struct Frame {
    /// Among [`Detail::bytecode`].
    pub bytecode: usize,
    /// The call that was inlined.
    pub caller: Option<Origin>,
}

/// One function's instructions.
#[derive(Serialize)]
pub struct Bytecode {
    /// Whose they are.
    pub function: FunctionId,
    /// By pc.
    pub instructions: Vec<Instruction>,
}

/// One instruction of bytecode.
#[derive(Serialize)]
pub struct Instruction {
    /// Without its pc.
    pub text: String,
    /// What it was compiled from.
    pub place: PlaceId,
    /// What it had seen by the end of the run on the first line, and then its stubs.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub feedback: String,
}

/// A pass explains a decision.
#[derive(Serialize)]
pub struct Remark {
    /// Its name.
    pub pass: &'static str,
    /// What it is about.
    pub place: PlaceId,
    /// One line.
    pub text: String,
}

/// The graph at one stage.
#[derive(Serialize)]
pub struct Pass {
    /// `build` for the first.
    pub name: &'static str,
    /// Among [`Detail::blocks`]. The entry is first, each loop is together, and only back edges go backward.
    pub blocks: Vec<usize>,
    /// The ids of nodes that this pass took out, each with that of a node which took over a use of it.
    pub replaced: Vec<(u32, u32)>,
}

/// A basic block. Blocks and nodes keep their ids from pass to pass.
#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    /// As in `block7`.
    pub id: u32,
    /// Among [`Detail::nodes`].
    pub parameters: Vec<usize>,
    /// Among [`Detail::nodes`], in order.
    pub nodes: Vec<usize>,
    /// `jump`, `branch`, `switch`, `return` or `unreachable`.
    pub end: &'static str,
    /// The id of the node that it tests or returns.
    pub operand: Option<u32>,
    /// A branch takes the first if its operand is true.
    pub edges: Vec<Edge>,
    /// The ids of the headers of the loops that it is in, innermost first. A header is in its own loop.
    pub loops: Vec<u32>,
    /// Whether it is expected to run seldom.
    pub is_cold: bool,
}

/// A way out of a block.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Edge {
    /// A block's id.
    pub to: u32,
    /// The ids of the values for that block's parameters.
    pub arguments: Vec<u32>,
}

/// An instruction of MIR, or a parameter of a block.
#[derive(Serialize)]
pub struct Node {
    /// As in `v7`.
    pub id: u32,
    /// As MIR text has it.
    pub op: String,
    /// That of its value, if it gives one.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// Ids.
    pub operands: Vec<u32>,
    /// What it was made for.
    pub origin: Origin,
    /// If it can bail out, the ids of the values that the interpreter then needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<Vec<u32>>,
    /// The abstract locations that it may read, from the first up to the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reads: Option<[u32; 2]>,
    /// Those that it may write. A read depends on the writes before it whose ranges overlap its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writes: Option<[u32; 2]>,
    /// What its constant or callee is, and what passes have found out about it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

/// One line of LIR or assembly.
#[derive(Default, Serialize)]
pub struct Line {
    /// With its indentation.
    pub text: String,
    /// What it was made for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// The id of the node that it came from, in the last pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<u32>,
    /// Or that of the block whose end it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<u32>,
    /// In assembly, from the start of the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// In assembly, of the samples here. A call has those of its stubs and helpers. A sample that a slow instruction
    /// has earned usually lands on the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Milliseconds>,
}
