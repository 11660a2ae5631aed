//! A parsed program. Its parts lie in flat tables and name each other by id, and each part is added after those
//! within it. So expressions are numbered in the order in which they finish running.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use patas_bytecode::{Arithmetic, Comparison, Position};
use patas_layout::Value;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}

ids!(ExpressionId, StatementId, FunctionId, ScopeId, LocalId);

#[derive(Default)]
pub struct Program<'s> {
    /// Each with the place where an error in it is said to be.
    pub expressions: PrimaryMap<ExpressionId, (Expression<'s>, Position)>,
    pub statements: PrimaryMap<StatementId, Statement<'s>>,
    /// The last is the script itself.
    pub functions: PrimaryMap<FunctionId, Function<'s>>,
    pub scopes: PrimaryMap<ScopeId, Scope>,
    pub locals: PrimaryMap<LocalId, Local>,
    /// The expressions that assign to a local, in order.
    pub assignments: Vec<ExpressionId>,
}

pub enum Expression<'s> {
    /// A number, a boolean or nil.
    Scalar(Value),
    String(String),
    Variable(Variable<'s>),
    Assign(Variable<'s>, ExpressionId),
    Not(ExpressionId),
    Negate(ExpressionId),
    Arithmetic(Arithmetic, [ExpressionId; 2]),
    Compare(Comparison, [ExpressionId; 2]),
    /// `and` stops at a first operand that is false, and `or` at one that is true.
    Logical {
        stops_at: bool,
        operands: [ExpressionId; 2],
    },
    Call {
        callee: ExpressionId,
        arguments: Vec<ExpressionId>,
    },
    Get {
        object: ExpressionId,
        name: &'s str,
    },
    Set {
        object: ExpressionId,
        name: &'s str,
        value: ExpressionId,
    },
    Super {
        methods: LocalId,
        this: LocalId,
        name: &'s str,
    },
    /// What a `fun` declaration defines its variable as.
    Closure(FunctionId),
    /// What a `class` declaration defines its variable as.
    Class(Class<'s>),
}

pub enum Statement<'s> {
    Expression(ExpressionId),
    Print(ExpressionId),
    Define(Variable<'s>, ExpressionId),
    Block(ScopeId, Vec<StatementId>),
    If { condition: ExpressionId, then: StatementId, otherwise: Option<StatementId> },
    Loop { condition: ExpressionId, body: StatementId, step: Option<ExpressionId> },
    Return(Option<ExpressionId>),
}

#[derive(Clone, Copy)]
pub enum Variable<'s> {
    Global(&'s str),
    Local(LocalId),
}

pub struct Class<'s> {
    pub name: &'s str,
    /// The scope around the methods, in which `super` is a local.
    pub scope: ScopeId,
    /// That local, and the expression that names the superclass.
    pub superclass: Option<(LocalId, ExpressionId)>,
    pub methods: Vec<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FunctionKind {
    Script,
    Function,
    Method,
    Initializer,
}

pub struct Function<'s> {
    pub kind: FunctionKind,
    pub name: &'s str,
    /// Its name, after its class's if it has one.
    pub label: String,
    pub source: Range<Position>,
    pub scope: ScopeId,
    pub this: Option<LocalId>,
    pub parameters: Vec<LocalId>,
    pub body: Vec<StatementId>,
    /// Whether it uses a local of a function around it, or makes a closure that might.
    pub needs_environment: bool,
}

pub struct Scope {
    pub parent: Option<ScopeId>,
    pub locals: Vec<LocalId>,
    /// How many of its locals closures capture.
    pub captured_count: usize,
}

pub struct Local {
    pub scope: ScopeId,
    /// Its place among the captured locals of its scope, if it is one.
    pub captured_index: Option<usize>,
}
