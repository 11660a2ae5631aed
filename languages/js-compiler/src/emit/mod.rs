//! Turns the tree of one function into bytecode, in one walk.
//!
//! Every tier pays for each instruction, so values are not moved without need. An expression gives an
//! [`Operand`], which for a local variable or a constant costs nothing, and is told its [`Destination`], so
//! that `a = b + c` is one instruction. Temporaries are a stack above the variables.
//!
//! Two rules keep that right. An operand that is a variable is copied if the rest of its expression assigns to
//! that variable, as in `a + (a = 1)`. And an expression writes to a variable that is its destination only
//! once nothing more can throw or read it.

mod arguments;
mod assignment;
mod call;
mod chain;
mod class;
mod condition;
mod control;
mod coroutine;
mod declaration;
mod destructure;
mod dispose;
mod expression;
mod function;
mod iterate;
mod literal;
mod loops;
mod member;
mod object;
mod operator;
mod place;
mod statement;
mod storage;
mod switch;
mod variable;
mod walk;

use oxc_ast::ast::Program;
use patas_bytecode::{Assembler, Bytecode, Label, Operand, Position, RecordId, Register, TooLarge};
use patas_layout::{Kinds, Value};
use rustc_hash::FxHashMap;

pub use self::call::call_offset;
use self::control::Control;
use self::storage::OpenScope;
use crate::analysis::Analysis;
use crate::excerpt::Excerpt;
use crate::record::{Arguments, Record};
use crate::scope::{Binding, Scopes};
use crate::source::Source;
use crate::{Error, ErrorKind, FunctionFlags, Misuse, Mode, Site};

/// Where the value of an expression is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Anywhere,
    Nowhere,
    /// Here, if that saves a move. The expression may still give another operand.
    Prefer(Register),
}

struct Emitter<'a> {
    analysis: &'a Analysis,
    scopes: &'a Scopes,
    source: &'a Source,
    excerpt: &'a Excerpt,
    record: &'a Record,
    code: Assembler,
    /// The scopes of this function that the walk is in, from the outermost.
    open_scopes: Vec<OpenScope>,
    /// The registers of those scopes' variables.
    variables: FxHashMap<Register, &'a Binding>,
    /// The environment that the closure captured, if the function uses it.
    outer_environment: Option<Register>,
    controls: Vec<Control<'a>>,
    /// At the top level, the value of the last statement that had one.
    completion: Option<Register>,
    /// Where `return` goes and leaves its value, if there is more to do than return it.
    epilogue: Option<(Label, Register)>,
    /// Where `?.` goes to cut short the innermost optional chain.
    chain_end: Option<Label>,
    /// What the innermost block with a `using` must dispose of.
    resources: Option<Register>,
}

/// Compiles a function from the tree of its excerpt.
pub fn function(
    analysis: &Analysis,
    source: &Source,
    excerpt: &Excerpt,
    id: RecordId,
    program: &Program,
) -> Result<Bytecode, Error> {
    let record = &analysis.records[id];
    let too_large = |limit: TooLarge| Error {
        kind: ErrorKind::Limit,
        message: limit.to_string(),
        span: record.source.clone(),
    };
    let mut emitter = Emitter {
        analysis,
        scopes: &analysis.scopes,
        source,
        excerpt,
        record,
        code: Assembler::new(
            record.parameter_count,
            record.arguments != Arguments::Unused || record.has_rest,
            Value::immediate(crate::immediates::UNDEFINED),
        )
        .map_err(too_large)?,
        open_scopes: Vec::new(),
        variables: FxHashMap::default(),
        outer_environment: None,
        controls: Vec::new(),
        completion: None,
        epilogue: None,
        chain_end: None,
        resources: None,
    };
    let vars = emitter.whole_function(program);
    emitter.code.finish(&vars).map_err(too_large)
}

impl<'a> Emitter<'a> {
    fn undefined(&self) -> Operand {
        self.code.padding()
    }

    fn hole(&mut self) -> Operand {
        self.code.scalar(Value::HOLE)
    }

    fn set_scalar(&mut self, register: Register, value: Value) {
        let value = self.code.scalar(value);
        self.code.copy(register, value);
    }

    /// The code of a class is strict even inside a function that is not.
    fn mode(&self) -> Mode {
        self.scopes[self.scope()].mode
    }

    fn is(&self, flags: FunctionFlags) -> bool {
        self.record.flags.contains(flags)
    }

    fn throw_misuse(&mut self, misuse: Misuse, culprit: Operand) {
        self.code.perform(Site::ThrowMisuse.with_data(misuse as u32), &[culprit]);
    }

    /// Throws unless `value` has one of the kinds.
    fn require(&mut self, value: Operand, kinds: Kinds, otherwise: Misuse) {
        let holds = self.code.label();
        self.code.jump_if_kind(value, kinds, holds);
        self.throw_misuse(otherwise, value);
        self.code.bind(holds);
    }

    /// Where an offset in the tree is in the source.
    fn position(&self, offset: u32) -> Position {
        self.excerpt.position(offset)
    }

    /// Gives the instructions that follow the position of an offset in the tree.
    fn at(&mut self, offset: u32) {
        self.code.set_position(self.position(offset));
    }

    /// Gives the instructions that follow the position of the operator after an operand that ends at `end`.
    fn at_operator_after(&mut self, end: u32) {
        let rest = &self.excerpt.text[end as usize..];
        self.at(end + (rest.len() - rest.trim_start().len()) as u32);
    }
}
