//! From MIR to machine code, through every stage that can be replaced.
//!
//! ```text
//! passes over MIR ─▶ lower ─▶ passes over LIR ─▶ allocator ─▶ emit
//!                    └──────── the `Native` code generator ───────┘
//! ```

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use cranelift_entity::{EntitySet, PrimaryMap};
use patas_backend::{Allocator, Backend, CodeGenerator, Compiled, Job, Stages};
use patas_mir::made_up::Symbols;
use patas_mir::{Convention, Effects, InlineFrame, InlineId, Module, Op, ResumeId, ResumePoint};
use patas_passes::{Failure, Ir, Options, Pipeline, PipelineError, Remark, catch_panic};
use patas_vm::{Elements, Needs, Vm};

use crate::Input;
use crate::listing::name_in_columns;

patas_vm::helper! {
    static ACTUAL_ARGUMENTS: Effects::ALLOCATES => fn actual_arguments(vm) -> Elements {
        vm.copy_arguments().expect("there is no memory for a call's arguments")
    }
}

/// The passes, a code generator, an allocator and a backend. It can go to another thread, and its copies share
/// one count of pass runs, so that [`Options::limit`] spans all their compiles.
#[derive(Clone)]
pub struct Optimiser {
    passes: Arc<Pipeline>,
    generator: Arc<dyn CodeGenerator>,
    allocator: Arc<dyn Allocator>,
    backend: Arc<dyn Backend>,
    /// With `notes`, the code comes with listings.
    pub options: Options,
    needs: Needs,
    optional_runs: Arc<AtomicUsize>,
}

/// Why an [`Optimiser`] made no code.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// A pass over MIR panicked, or left a graph that fails a check.
    #[error(transparent)]
    Passes(#[from] Failure),
    /// The code generator, the allocator or a pass over LIR failed, or the function is past a limit.
    #[error(transparent)]
    Backend(#[from] patas_backend::Error),
    /// A stage that is no pass panicked.
    #[error("the stage `{stage}` panicked: {message}")]
    Panicked {
        /// Such as `build` or `lower`.
        stage: &'static str,
        /// That of the panic.
        message: String,
    },
}

impl CompileError {
    /// Whether this shows a bug in a stage, and not just a function that is past some limit.
    pub fn is_fault(&self) -> bool {
        use patas_backend::Error::{Allocation, BadLir, Fault, Hint};
        match self {
            Self::Backend(error) => matches!(error, BadLir(_) | Allocation { .. } | Hint(_) | Fault(_)),
            Self::Passes(_) | Self::Panicked { .. } => true,
        }
    }
}

/// One run of a pass, or of another stage of a compile.
#[derive(Clone, Copy, Debug)]
pub struct StageRun {
    /// The pass's, or one such as `build`, `lower` or `emit`.
    pub name: &'static str,
    /// For an optional pass, how many such runs the optimiser has made, this one included.
    pub number: Option<usize>,
    /// By the wall clock.
    pub time: Duration,
}

/// Machine code that is not installed yet, with what is left of its graph.
pub struct Optimised {
    /// The bytes, with their tables of calls and exits.
    pub code: Compiled,
    /// The decisions that passes explained, if [`Options::remarks`] asks for them.
    pub remarks: Vec<Remark>,
    /// In the order in which they ran.
    pub stages: Vec<StageRun>,
    /// An op that needs an address which is made up, so that the code is only good for its listings.
    pub(crate) made_up_use: Option<Op>,
    pub(crate) convention: Convention,
    pub(crate) resume_points: PrimaryMap<ResumeId, ResumePoint>,
    pub(crate) frames: PrimaryMap<InlineId, InlineFrame>,
    pub(crate) time: Duration,
    pub(crate) input: Option<Box<Input>>,
}

impl Optimiser {
    /// Puts in the required passes, and checks the order.
    pub fn new(
        passes: Pipeline,
        generator: Arc<dyn CodeGenerator>,
        allocator: Arc<dyn Allocator>,
        backend: Arc<dyn Backend>,
        options: Options,
    ) -> Result<Self, PipelineError> {
        Ok(Self {
            passes: Arc::new(passes.completed()?),
            generator,
            allocator,
            backend,
            options,
            needs: Needs::empty(),
            optional_runs: Arc::default(),
        })
    }

    /// A copy for one compile, which keeps what the runtime's listeners and observers want of it.
    pub fn for_runtime(&self, vm: &Vm) -> Self {
        Self {
            options: Options { remarks: vm.has_listeners(), ..self.options },
            needs: vm.needs(),
            ..self.clone()
        }
    }

    /// A copy that would do the next compile as this would, whatever this does meanwhile.
    fn frozen(&self) -> Self {
        let optional_runs = Arc::new(self.optional_runs.load(Ordering::Relaxed).into());
        Self { optional_runs, needs: Needs::empty(), ..self.clone() }
    }

    /// The pipeline, with the required passes put in.
    pub fn passes(&self) -> &Pipeline {
        &self.passes
    }

    /// Optimises and compiles the module that `build` makes. `observe` sees it after each pass, by that pass's
    /// name. A stage that panics fails this compile alone.
    pub fn compile(
        &self,
        build: impl FnOnce() -> Module,
        observe: impl FnMut(&'static str, &Module),
    ) -> Result<Optimised, CompileError> {
        let started = Instant::now();
        let Options { verify, notes: listings, .. } = self.options;
        let mut log = Log { optimiser: self, remarks: Vec::new(), stages: Vec::new(), running: None };
        log.begin("build");
        let mut module = log.contain("build", |_| build())?;
        let collector = if module.is_made_up() { ACTUAL_ARGUMENTS.made_up() } else { &ACTUAL_ARGUMENTS };
        let input = self
            .needs
            .contains(Needs::INPUTS)
            .then(|| Input { module: module.clone(), optimiser: self.frozen() });
        let profiled = self.needs.contains(Needs::PLACES);
        let options =
            patas_backend::Options { verify, listings, profiled, collect_arguments: Some(collector) };
        log.run_passes(&mut module, observe)?;
        let job = Job { module: &module, backend: &*self.backend, allocator: &*self.allocator, options };
        let mut code = log.contain(self.generator.name(), |log| self.generator.generate(job, log))??;
        if let Some(listings) = &mut code.listings {
            let mut symbols = Symbols::of(&module);
            symbols.add_helper(collector);
            for listing in [&mut listings.lir, &mut listings.allocated, &mut listings.assembly] {
                *listing = name_in_columns(&symbols, listing);
            }
        }

        let made_up_use = module.made_up_use();
        let (graph, Log { remarks, stages, .. }) = (module.graph, log);
        let resume_points = keep_used(graph.resume_points, &code);
        let (convention, frames, time) = (graph.convention, graph.frames, started.elapsed());
        Ok(Optimised {
            code,
            remarks,
            stages,
            made_up_use,
            convention,
            resume_points,
            frames,
            time,
            input: input.map(Box::new),
        })
    }
}

/// What one compile has done so far.
struct Log<'a> {
    optimiser: &'a Optimiser,
    remarks: Vec<Remark>,
    stages: Vec<StageRun>,
    running: Option<(&'static str, Instant)>,
}

impl Log<'_> {
    fn run_passes<I: Ir>(
        &mut self,
        ir: &mut I,
        observe: impl FnMut(&'static str, &I),
    ) -> Result<(), Failure> {
        let Optimiser { passes, options, optional_runs, .. } = self.optimiser;
        let so_far = optional_runs.load(Ordering::Relaxed);
        let limit = options.limit.map(|limit| limit.saturating_sub(so_far));
        let report = passes.run_observed(ir, Options { limit, ..*options }, observe)?;
        self.remarks.extend(report.remarks);
        self.stages.extend(report.runs.iter().map(|run| {
            let number = run.is_optional.then(|| optional_runs.fetch_add(1, Ordering::Relaxed) + 1);
            StageRun { name: run.pass, number, time: run.time }
        }));
        Ok(())
    }

    /// Does `work`, and ends its last stage. A panic is blamed on the stage that it ends, or else on `name`.
    fn contain<T>(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, CompileError> {
        let result = catch_panic(|| work(self));
        let stage = self.end().unwrap_or(name);
        result.map_err(|message| CompileError::Panicked { stage, message })
    }

    /// Ends the stage that is running, and gives its name.
    fn end(&mut self) -> Option<&'static str> {
        let (name, started) = self.running.take()?;
        self.stages.push(StageRun { name, number: None, time: started.elapsed() });
        Some(name)
    }
}

impl Stages for Log<'_> {
    fn begin(&mut self, name: &'static str) {
        self.end();
        self.running = Some((name, Instant::now()));
    }

    fn optimise(&mut self, lir: &mut patas_lir::Function) -> Result<(), patas_backend::Error> {
        self.end();
        self.run_passes(lir, |_, _| {}).map_err(|failure| patas_backend::Error::Fault(failure.to_string()))
    }
}

/// Empties the resume points that no exit needs, since the rest live as long as the code.
fn keep_used(
    mut points: PrimaryMap<ResumeId, ResumePoint>,
    code: &Compiled,
) -> PrimaryMap<ResumeId, ResumePoint> {
    let mut used = EntitySet::new();
    for exit in code.exits.values() {
        used.extend(std::iter::successors(Some(exit.exit.resume), |&inner| points[inner].parent));
    }
    points.iter_mut().filter(|(id, _)| !used.contains(*id)).for_each(|(_, point)| point.values = Vec::new());
    points
}
