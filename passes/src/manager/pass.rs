//! What a pass is, and what it is given besides its IR.

use std::fmt;
use std::rc::Rc;

use patas_mir::{Graph, Module, Origin};
use patas_settings::Setting;

use super::{Analyses, Analysis, Options, Order};

/// One transformation of a MIR [`Module`], or of a LIR [`Function`](patas_lir::Function) before register
/// allocation. It takes IR that verifies and must leave IR that does. Its fields are its settings; it keeps
/// nothing between runs, so compiles on several threads can share it.
///
/// ```
/// use patas_mir::{Cfg, Module, Op, Type};
/// use patas_passes::{Context, Options, Pass, Pipeline};
///
/// #[derive(Clone)]
/// struct NotNot;
///
/// impl Pass for NotNot {
///     fn name(&self) -> &'static str {
///         "not-not"
///     }
///
///     fn description(&self) -> &'static str {
///         "Cancels double negations"
///     }
///
///     fn run(&self, module: &mut Module, context: &mut Context) {
///         let graph = &mut module.graph;
///         for &block in context.analysis::<Cfg>(graph).order() {
///             for node in graph.blocks[block].nodes.clone() {
///                 let negated = |node| (graph.op(node) == Op::Not).then(|| graph.operands(node)[0]);
///                 if let Some(plain) = negated(node).and_then(negated) {
///                     graph.replace(node, plain);
///                 }
///             }
///         }
///         graph.apply_replacements();
///     }
/// }
///
/// let mut module = Module::standalone("f", [Type::Bool], |mir, [x]| {
///     let once = mir.emit(Op::Not, &[x]);
///     mir.emit(Op::Not, &[once])
/// });
/// let pipeline = Pipeline::new().then(NotNot).then(patas_passes::Dce);
/// pipeline.run(&mut module, Options { verify: true, ..Options::default() })?;
/// assert!(!module.to_string().contains("not"));
/// # Ok::<(), patas_passes::Failure>(())
/// ```
pub trait Pass<Ir = Module>: Send + Sync {
    /// The short name that it goes by, such as `gvn`.
    fn name(&self) -> &'static str;

    /// One line on what it does.
    fn description(&self) -> &'static str;

    /// Edits `ir` in place, perhaps on a helper thread. A panic becomes a [`Failure`](super::Failure).
    fn run(&self, ir: &mut Ir, context: &mut Context);

    /// The fields that can be set by name. A struct made by `settings!` answers `Tunable::settings(self)`.
    fn settings(&mut self) -> Vec<Setting<'_>> {
        Vec::new()
    }

    /// Whether no code can be made without it. It can then be replaced, but not left out.
    fn is_required(&self) -> bool {
        false
    }

    /// Where it must stand among the other passes.
    fn order(&self) -> &'static [Order] {
        &[]
    }
}

/// A decision that a pass explains, such as why a call was not inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The name of the pass that made it.
    pub pass: &'static str,
    /// The instruction that it is about, in a frame of the module's graph.
    pub origin: Origin,
    /// The explanation, without the pass's name.
    pub text: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.pass, self.text)
    }
}

/// Where a pass finds analyses, and explains itself. Explaining costs nothing unless somebody asked for it.
pub struct Context {
    pub(super) pass: &'static str,
    pub(super) options: Options,
    pub(super) remarks: Vec<Remark>,
    analyses: Analyses,
}

impl Context {
    pub(super) fn new(options: Options) -> Self {
        Self { pass: "", options, remarks: Vec::new(), analyses: Analyses::default() }
    }

    /// An analysis of the graph as it is now, such as its `Cfg` or `Loops`. It is computed again only if what
    /// it depends on has changed, so ask again after an edit, and declare nothing.
    pub fn analysis<A: Analysis>(&mut self, graph: &Graph) -> Rc<A> {
        self.analyses.get(graph)
    }

    /// Whether the pass should write what it finds out into the graph's `notes`.
    pub fn wants_notes(&self) -> bool {
        self.options.notes
    }

    /// Pass `format_args!` as `text`, and it is formatted only if remarks are wanted.
    pub fn remark(&mut self, origin: Origin, text: impl fmt::Display) {
        if self.options.remarks {
            self.remarks.push(Remark { pass: self.pass, origin, text: text.to_string() });
        }
    }
}
