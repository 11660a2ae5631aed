//! Scope analysis: all that a function's bytecode depends on outside its own text.
//!
//! One walk over the tree ([`walk`]) builds the scopes ([`declare`]), notes each use of a name and refuses
//! syntax that is [not supported](supported). A use may come before its declaration, so uses are resolved
//! afterwards ([`resolve`]), which settles what is captured and how each function provides `arguments`.

mod declare;
mod resolve;
mod supported;
mod walk;

use std::rc::Rc;

use oxc_ast::ast::Program;
use oxc_ast_visit::Visit;
use oxc_span::Span;
use patas_bytecode::{Position, RecordId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::record::{Record, Records};
use crate::scope::{BindingKind, ByName, Scope, ScopeKind, Scopes};
use crate::{Error, ErrorKind, FunctionFlags, Mode, ScopeId};

/// What the source text is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Script,
    Eval,
    /// One function expression, which cannot see its own name.
    DynamicFunction,
}

/// All that is kept of a source text's tree.
#[derive(Default)]
pub struct Analysis {
    pub scopes: Rc<Scopes>,
    pub records: Records,
    /// The scope of each block, loop, `switch`, `catch` and `with` that has one, by where it starts.
    pub scope_at: FxHashMap<Position, ScopeId>,
    /// What the top level declares in the global scope or, for a sloppy eval, in the function that called it.
    /// Here a `BlockFunction` is the `var` that a function in a block copies itself to.
    pub exported: ByName<BindingKind>,
}

impl Analysis {
    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.scopes.bytes()
            + self.records.len() * size_of::<Record>()
            + self.scope_at.capacity() * size_of::<(Position, ScopeId)>()
            + self.exported.capacity() * size_of::<(Box<str>, BindingKind, [usize; 3])>()
    }
}

pub fn top_level() -> RecordId {
    RecordId::from_u32(0)
}

/// How a name is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    Read,
    Write,
    /// `arguments.length` or `arguments[key]`.
    Inspect,
    /// `f.apply(receiver, arguments)`.
    Apply,
}

struct Use<'a> {
    name: &'a str,
    usage: Usage,
    position: Position,
    scope: ScopeId,
    function: RecordId,
}

/// The function that the walk is in.
struct OpenFunction<'a> {
    record: RecordId,
    this_properties: FxHashSet<&'a str>,
    /// Its sloppy functions in blocks, each with its name and its block.
    block_functions: Vec<(&'a str, RecordId, ScopeId)>,
}

impl OpenFunction<'_> {
    fn new(record: RecordId) -> Self {
        Self { record, this_properties: FxHashSet::default(), block_functions: Vec::new() }
    }
}

struct Analyzer<'a> {
    analysis: Analysis,
    /// They join the analysis once they are complete.
    scopes: Scopes,
    goal: Goal,
    function: OpenFunction<'a>,
    scope: ScopeId,
    /// Where the current scope starts, which is where the functions that it declares are made.
    scope_start: Position,
    uses: Vec<Use<'a>>,
    /// The scopes that have a direct eval.
    evals: Vec<ScopeId>,
    error: Option<Error>,
}

/// Analyses a program that has no early errors. `scopes` is what a direct eval can see, and otherwise empty.
pub fn analyze(program: &Program, goal: Goal, mut scopes: Scopes) -> Result<Analysis, Error> {
    let (mode, flags) = match program.has_use_strict_directive() {
        true => (Mode::Strict, FunctionFlags::TOP_LEVEL | FunctionFlags::STRICT),
        false => (Mode::Sloppy, FunctionFlags::TOP_LEVEL),
    };
    let caller = scopes.caller();
    let mut scope = caller.unwrap_or_else(|| scopes.push(Scope::new(ScopeKind::Global, None, mode)));
    if goal == Goal::Eval {
        scope = scopes.push(Scope::new(ScopeKind::Eval, Some(scope), mode));
    }
    let mut analysis = Analysis::default();
    let record = Record::new(flags, scope, Position(0)..Position(program.source_text.len() as u32));
    let function = OpenFunction::new(analysis.records.push(record));
    let (uses, evals) = (Vec::new(), Vec::new());
    let mut analyzer = Analyzer {
        analysis,
        scopes,
        goal,
        function,
        scope,
        scope_start: Position(0),
        uses,
        evals,
        error: None,
    };
    analyzer.visit_statements(&program.body);
    analyzer.close_function();
    analyzer.resolve_uses();
    analyzer.error.map_or(Ok(Analysis { scopes: Rc::new(analyzer.scopes), ..analyzer.analysis }), Err)
}

impl<'a> Analyzer<'a> {
    /// Keeps the first error. The walk goes on, which saves checking for one at every step.
    fn fail(&mut self, kind: ErrorKind, message: String, span: Span) {
        self.error.get_or_insert_with(|| Error::new(kind, message, span));
    }

    fn refuse(&mut self, what: &str, span: Span) {
        self.fail(ErrorKind::Unsupported, format!("{what} is not supported yet"), span);
    }

    fn note_use(&mut self, name: &'a str, usage: Usage, span: Span) {
        let (scope, function) = (self.scope, self.function.record);
        self.uses.push(Use { name, usage, position: Position(span.start), scope, function });
    }

    fn current_scope(&mut self) -> &mut Scope {
        &mut self.scopes[self.scope]
    }

    fn current_record(&mut self) -> &mut Record {
        &mut self.analysis.records[self.function.record]
    }
}
