//! A function's bytecode and the tables that go with it.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use patas_layout::{Value, frame};

use crate::instruction::Part;
use crate::{ChildId, ConstantId, Instruction, ListId, Operand, Pc, Register, SiteId, TableId};

/// A byte offset into the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position(pub u32);

/// A source that listings can quote.
pub trait Quotable: std::fmt::Debug + Send + Sync {
    /// The line that has this position, with its file and number.
    fn quote_line(&self, position: Position) -> String;
}

/// Which of its language's sites a site is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SiteKind(pub u16);

/// Names what the language kept about a function, so that it can compile it at its first call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

/// A literal, in a form that needs no heap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A number, a boolean or an immediate.
    Scalar(Value),
    /// UTF-16 text, which becomes an interned string.
    String(Box<[u16]>),
}

/// What the compiler fixed about one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteDeclaration {
    /// Selects the generic function and the stub generator.
    pub kind: SiteKind,
    /// A constant that never varies at this site, such as the name of a property.
    pub key: Option<ConstantId>,
    /// Anything else that the language wants to tell its generic function.
    pub data: u32,
}

/// Sends exceptions from the instructions in `covers` to the `Catch` at `target`, which lies after them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The instructions whose exceptions it takes.
    pub covers: Range<Pc>,
    /// A `Catch`.
    pub target: Pc,
}

/// What is known of a function before it has bytecode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// Empty for a function without a name.
    pub name: Arc<str>,
    /// What traces and tools call it: its name, or else what the language can tell from where it stands.
    pub label: Arc<str>,
    /// The extent of its text.
    pub source: Range<Position>,
    /// Declared parameters only: not the receiver or the extra value.
    pub parameter_count: u16,
    /// Handed back to the language when the function must be compiled.
    pub record: RecordId,
    /// The language's own, for what it must know without compiling the function.
    pub flags: u32,
}

impl Declaration {
    /// A function whose label is its name, with no flags. `record` is the number of its [`RecordId`].
    pub fn new(name: &str, source: Range<Position>, parameter_count: u16, record: usize) -> Self {
        let (name, record) = (Arc::<str>::from(name), RecordId::new(record));
        Self { label: name.clone(), name, source, parameter_count, record, flags: 0 }
    }
}

/// The code of one function. Make it with a [`Builder`](crate::Builder).
#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    /// Execution starts at the first.
    pub instructions: PrimaryMap<Pc, Instruction>,
    /// One for each instruction.
    pub positions: PrimaryMap<Pc, Position>,
    /// No two are equal.
    pub constants: PrimaryMap<ConstantId, Constant>,
    /// Each belongs to exactly one instruction.
    pub sites: PrimaryMap<SiteId, SiteDeclaration>,
    /// The functions that `NewClosure` can make.
    pub children: PrimaryMap<ChildId, Declaration>,
    /// The targets of each `Switch`.
    pub tables: PrimaryMap<TableId, Box<[Pc]>>,
    /// Inner handlers come before the ones around them.
    pub handlers: Vec<Handler>,
    /// The operands of all `Call`s and `NewElements`, end to end. Read them with [`list`](Self::list).
    pub lists: Vec<Operand>,
    /// Every [`CallId`](crate::CallId) in the code is below this.
    pub call_count: usize,
    /// All of the frame's registers, from the callee to the last temporary.
    pub register_count: usize,
    /// Arguments that the caller left out are padded with the language's value for that.
    pub parameter_count: u16,
    /// Whether the register after the parameters starts as a tagged elements cell of all actual arguments.
    /// The language must never modify that cell.
    pub collects_arguments: bool,
}

impl Bytecode {
    /// The operands that an instruction's `operands` and `count` name.
    pub fn list(&self, start: ListId, count: u16) -> &[Operand] {
        &self.lists[start.index()..][..usize::from(count)]
    }

    /// The register that holds the actual arguments, if the function collects them.
    pub fn arguments_register(&self) -> Option<Register> {
        self.collects_arguments.then(|| Register::parameter(self.parameter_count))
    }

    /// How many registers hold a value on entry. The others must be written before they are read.
    pub fn entry_register_count(&self) -> usize {
        frame::FIRST_ARGUMENT + usize::from(self.parameter_count) + usize::from(self.collects_arguments)
    }

    /// The size of a frame in bytes, header included.
    #[inline]
    pub fn frame_size(&self) -> usize {
        frame::register_offset(self.register_count)
    }

    /// About how much memory it takes.
    pub fn rough_bytes(&self) -> usize {
        const PER_INSTRUCTION: usize = 24;
        size_of::<Self>()
            + self.instructions.len() * PER_INSTRUCTION
            + self.children.len() * size_of::<Declaration>()
    }

    /// Where an exception at `pc` goes, unless it leaves the function.
    pub fn handler_at(&self, pc: Pc) -> Option<Pc> {
        self.handlers.iter().find(|handler| handler.covers.contains(&pc)).map(|handler| handler.target)
    }

    /// [`handler_at`](Self::handler_at) for every instruction at once.
    pub fn handler_table(&self) -> SecondaryMap<Pc, Option<Pc>> {
        let mut table = SecondaryMap::new();
        for handler in self.handlers.iter().rev() {
            for index in handler.covers.start.index()..handler.covers.end.index() {
                table[Pc::new(index)] = Some(handler.target);
            }
        }
        table
    }

    /// Visits the operands that the instruction at `pc` reads, in order.
    pub fn for_each_operand(&self, pc: Pc, mut visit: impl FnMut(Operand)) {
        let mut list = ListId::default();
        self.instructions[pc].for_each_part(|part| match part {
            Part::Read(operand) => visit(operand),
            Part::List(start) => list = start,
            Part::Count(count) => self.list(list, count).iter().copied().for_each(&mut visit),
            _ => {}
        });
    }

    /// Visits where the instruction at `pc` may jump, leaving out the next instruction and handlers.
    pub fn for_each_target(&self, pc: Pc, mut visit: impl FnMut(Pc)) {
        self.instructions[pc].for_each_part(|part| match part {
            Part::Target(target) => visit(target),
            Part::Table(table) => self.tables[table].iter().copied().for_each(&mut visit),
            _ => {}
        });
    }

    /// Each loop, from its header to just past its last jump back, ordered by header.
    pub fn loops(&self) -> Vec<Range<Pc>> {
        let mut loops: Vec<Range<Pc>> = Vec::new();
        for (pc, instruction) in &self.instructions {
            match *instruction {
                Instruction::LoopHeader {} => loops.push(pc..pc.next()),
                Instruction::Jump { target } if target <= pc => {
                    if let Ok(index) = loops.binary_search_by_key(&target, |extent| extent.start) {
                        loops[index].end = pc.next();
                    }
                }
                _ => {}
            }
        }
        loops
    }
}
