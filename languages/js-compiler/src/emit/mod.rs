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
mod condition;
mod control;
mod declaration;
mod expression;
mod literal;
mod loops;
mod operator;
mod place;
mod statement;
mod storage;
mod switch;
mod variable;

use oxc_ast::ast::{ArrowFunctionBody, Expression, Program, Statement};
use patas_bytecode::{Assembler, Bytecode, Instruction, Operand, Position, RecordId, Register, TooLarge};
use patas_layout::Value;
use rustc_hash::FxHashMap;

pub use self::call::call_offset;
use self::control::Control;
use self::storage::OpenScope;
use crate::analysis::Analysis;
use crate::excerpt::Excerpt;
use crate::record::{Arguments, Record};
use crate::scope::{Binding, Scopes};
use crate::source::Source;
use crate::{Error, ErrorKind, FunctionFlags, Mode, syntax};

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
    mode: Mode,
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
        mode: analysis.scopes[record.scope].mode,
        code: Assembler::new(
            record.parameter_count,
            record.arguments != Arguments::Unused,
            Value::immediate(crate::immediates::UNDEFINED),
        )
        .map_err(too_large)?,
        open_scopes: Vec::new(),
        variables: FxHashMap::default(),
        outer_environment: None,
        controls: Vec::new(),
        completion: None,
    };
    let vars = emitter.prologue();
    if record.flags.contains(FunctionFlags::TOP_LEVEL) {
        emitter.top_level(program);
    } else {
        emitter.function_body(program);
    }
    emitter.code.finish(&vars).map_err(too_large)
}

impl<'a> Emitter<'a> {
    fn undefined(&self) -> Operand {
        self.code.padding()
    }

    fn top_level(&mut self, program: &'a Program<'a>) {
        let completion = self.code.temporary();
        self.completion = Some(completion);
        let value = match program.directives.last().map(|directive| &directive.expression) {
            Some(text) => self.code.string(syntax::utf16(&text.value, text.lone_surrogates)),
            None => self.undefined(),
        };
        self.code.copy(completion, value);
        self.declare_top_level(&program.body);
        self.statements(&program.body);
        self.code.emit(Instruction::Return { value: completion.into() });
    }

    fn function_body(&mut self, excerpt: &'a Program<'a>) {
        let [Statement::ExpressionStatement(statement)] = excerpt.body.as_slice() else {
            unreachable!("a function's excerpt is one expression")
        };
        let body = match statement.expression.without_parentheses() {
            Expression::FunctionExpression(function) => {
                function.body.as_ref().expect("a function has a body")
            }
            Expression::ArrowFunctionExpression(arrow) => match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => body,
                value => return self.return_value(value.as_expression()),
            },
            _ => unreachable!("a function's excerpt is a function"),
        };
        self.hoist_functions(&body.statements);
        self.statements(&body.statements);
        self.at(body.span.end - 1);
        self.return_value(None);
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
