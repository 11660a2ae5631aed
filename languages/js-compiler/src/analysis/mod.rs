//! Scope analysis: all that a function's bytecode depends on outside its own text.
//!
//! One walk over the tree ([`walk`]) builds the scopes ([`declare`]) and notes each use of a name; [`function`],
//! [`class`] and [`module`] have its larger cases. A use may come before its declaration, so uses are resolved
//! afterwards ([`resolve`]), which settles what is captured and how each function provides `arguments`.

mod class;
mod declare;
mod function;
mod module;
mod resolve;
mod walk;

use std::borrow::Cow;
use std::rc::Rc;

use oxc_ast::ast::Program;
use oxc_ast_visit::Visit;
use oxc_span::Span;
use patas_bytecode::{Position, RecordId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interface::ModuleInterface;
use crate::record::{Record, Records, Syntax};
use crate::scope::{BindingKind, ByName, Scope, ScopeKind, Scopes};
use crate::{Error, ErrorKind, FunctionFlags, Mode, ScopeId};

/// What the source text is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Script,
    Module,
    Eval,
    /// One function expression, which cannot see its own name.
    DynamicFunction,
}

/// All that is kept of a source text's tree.
#[derive(Default)]
pub struct Analysis {
    pub scopes: Rc<Scopes>,
    pub records: Records,
    /// Each function but the top level, in the order of their *anchors*: places that no two of them share, such as
    /// where the parameters start.
    anchors: Vec<(Position, RecordId)>,
    /// The scope of each statement, clause, class and literal that has one, by where it starts.
    pub scope_at: FxHashMap<Position, ScopeId>,
    /// What the top level declares in its outermost scope or, for a sloppy eval, in the function that called it.
    /// Here a `BlockFunction` is the `var` that a function in a block copies itself to.
    pub exported: ByName<BindingKind>,
    pub interface: Option<Box<ModuleInterface>>,
}

impl Analysis {
    /// The functions whose anchors are at `position` or later.
    pub fn functions_from(&self, position: Position) -> &[(Position, RecordId)] {
        &self.anchors[self.anchors.partition_point(|&(anchor, _)| anchor < position)..]
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.scopes.bytes()
            + self.records.len() * size_of::<(Record, Position, RecordId)>()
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
    name: Cow<'a, str>,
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
    /// Its scopes besides its own.
    inner_scopes: Vec<ScopeId>,
    /// How often it says `yield` or `await`.
    suspensions: usize,
}

impl OpenFunction<'_> {
    fn new(record: RecordId) -> Self {
        Self {
            record,
            this_properties: FxHashSet::default(),
            block_functions: Vec::new(),
            inner_scopes: Vec::new(),
            suspensions: 0,
        }
    }
}

struct Analyzer<'a> {
    program: &'a Program<'a>,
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
    /// The scopes of classes, which keep all their private members where methods can reach them.
    classes: Vec<ScopeId>,
    /// Scopes whose variables would cost too much to save at each suspension, and so stay in environments.
    unsaved: Vec<ScopeId>,
    module: module::Declarations,
    error: Option<Error>,
}

/// Analyses a program that has no early errors. `scopes` is what a direct eval can see, and otherwise empty.
pub fn analyze<'a>(program: &'a Program<'a>, goal: Goal, mut scopes: Scopes) -> Result<Analysis, Error> {
    let (mode, flags) = match program.has_use_strict_directive() || goal == Goal::Module {
        true => (Mode::Strict, FunctionFlags::TOP_LEVEL | FunctionFlags::STRICT),
        false => (Mode::Sloppy, FunctionFlags::TOP_LEVEL),
    };
    let outermost =
        if goal == Goal::Module { ScopeKind::Module { hides_constants: false } } else { ScopeKind::Global };
    let mut scope = scopes.caller().unwrap_or_else(|| scopes.push(Scope::new(outermost, None, mode)));
    if goal == Goal::Eval {
        scope = scopes.push(Scope::new(ScopeKind::Eval, Some(scope), mode));
    }
    let mut analysis = Analysis::default();
    let record =
        Record::new(Syntax::TopLevel, flags, scope, Position(0)..Position(program.source_text.len() as u32));
    let function = OpenFunction::new(analysis.records.push(record));
    let (uses, evals) = (Vec::new(), Vec::new());
    let mut analyzer = Analyzer {
        program,
        analysis,
        scopes,
        goal,
        function,
        scope,
        scope_start: Position(0),
        uses,
        evals,
        classes: Vec::new(),
        unsaved: Vec::new(),
        module: module::Declarations::default(),
        error: None,
    };
    analyzer.visit_statements(&program.body);
    analyzer.hoist_block_functions();
    analyzer.limit_saving();
    analyzer.resolve_uses();
    analyzer.analysis.anchors.sort_unstable_by_key(|&(anchor, _)| anchor);
    if goal == Goal::Module {
        analyzer.finish_module();
    }
    analyzer.error.map_or(Ok(Analysis { scopes: Rc::new(analyzer.scopes), ..analyzer.analysis }), Err)
}

impl<'a> Analyzer<'a> {
    /// Keeps the first error. The walk goes on, which saves checking for one at every step.
    fn fail(&mut self, kind: ErrorKind, message: String, span: Span) {
        self.error.get_or_insert_with(|| Error::new(kind, message, span));
    }

    /// For the proposals and the types that the parser also reads.
    fn refuse(&mut self, what: &str, span: Span) {
        self.fail(ErrorKind::Syntax, format!("{what} is not part of JavaScript"), span);
    }

    fn note_use(&mut self, name: impl Into<Cow<'a, str>>, usage: Usage, span: Span) {
        let (name, scope, function) = (name.into(), self.scope, self.function.record);
        self.uses.push(Use { name, usage, position: Position(span.start), scope, function });
    }

    fn current_scope(&mut self) -> &mut Scope {
        &mut self.scopes[self.scope]
    }

    fn current_record(&mut self) -> &mut Record {
        &mut self.analysis.records[self.function.record]
    }
}
