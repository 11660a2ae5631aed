//! Chooses the parts of an engine.

use std::rc::Rc;
use std::sync::Arc;

use patas_backend::{Allocator, Backend, CodeGenerator, Ion, Native, Shadowed, Triple};
use patas_jit::Optimiser;
use patas_passes::{Ir, Pass, Pipeline, PipelineError, Place};
use patas_vm::{Bridge, Language, Options, Parts, Vm};

use crate::{Engine, Error, PolicyTemplate, TierMaker, Toolkit};

/// A machine that code can be made for.
#[derive(Clone)]
pub struct Target {
    /// What `--target` takes in place of a triple, such as `x64`.
    pub name: &'static str,
    /// The triple to show as an example.
    pub triple: &'static str,
    /// The extensions that [`Processor::Stated`] has, for the head of a listing.
    pub stated_features: &'static str,
    /// Makes a backend for a triple, or refuses it.
    pub make: fn(Triple, Processor) -> Result<Arc<dyn Backend>, patas_backend::Error>,
}

/// Which extensions of an instruction set code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// Those of the processor that this runs on.
    Host,
    /// The target's [fixed set](Target::stated_features), so that the code is the same on every host.
    Stated,
}

/// The parts of an engine, as plain data. The default has none: start from [`Builder::standard`].
///
/// ```
/// use patas::{Builder, Source};
///
/// let builder = Builder::standard().only_tiers(&["interpreter"])?;
/// let mut engine = builder.build(builder.language_for("js")?)?;
/// assert_eq!(engine.evaluate(Source::new("sum.js", "1 + 2"))?, "3");
/// assert!(builder.only_tiers(&["warp"]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Builder {
    /// Those that tools choose among, [by file extension](Self::language_for). The first is their default.
    pub languages: Vec<&'static dyn Language>,
    /// Slowest first. The first must be an interpreter.
    pub tiers: Vec<TierMaker>,
    /// Decides when a function moves between tiers. The default is the [`StandardPolicy`](crate::StandardPolicy).
    pub policy: Box<dyn PolicyTemplate>,
    /// The passes over MIR and LIR, in order. Required ones that it lacks are put in.
    pub passes: Pipeline,
    /// After this many runs of optional passes, counted over all compiles, only the required ones run. It has
    /// compiles done on the main thread, so that the count is the same in every run.
    pub pass_limit: Option<usize>,
    /// See [`patas_passes::Options::verify_text`]. It has compiles done on the main thread, so that none is
    /// still unchecked when the program ends.
    pub verify_text: bool,
    /// The first is the one in use. With none, that is [`Ion`].
    pub allocators: Vec<Arc<dyn Allocator>>,
    /// What turns optimised MIR into code. The first is the one in use. With none, that is [`Native`].
    pub generators: Vec<Arc<dyn CodeGenerator>>,
    /// The first that takes a triple supplies its backend.
    pub targets: Vec<Target>,
    /// The runtime's own: the heap, thresholds, threads and checks.
    pub options: Options,
}

impl Builder {
    /// Adds a language to those that [`language_for`](Self::language_for) finds.
    pub fn language(mut self, language: &'static dyn Language) -> Self {
        self.languages.push(language);
        self
    }

    /// Replaces the whole pipeline.
    pub fn passes(self, passes: Pipeline) -> Self {
        Self { passes, ..self }
    }

    /// Changes the pipeline by name.
    ///
    /// ```
    /// let builder = patas::Builder::standard().edit_passes(|passes| passes.without("licm"))?;
    /// assert!(!builder.passes.runs("licm"));
    /// # Ok::<(), patas::Error>(())
    /// ```
    pub fn edit_passes(
        mut self,
        edit: impl FnOnce(Pipeline) -> Result<Pipeline, PipelineError>,
    ) -> Result<Self, Error> {
        self.passes = edit(self.passes)?;
        Ok(self)
    }

    /// Adds a pass of your own to the pipeline.
    ///
    /// ```
    /// use patas::mir::Module;
    /// use patas::passes::Context;
    /// use patas::{Builder, Pass, Place};
    /// use patas::mir::Type;
    /// use patas::standalone::MirJit;
    /// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    ///
    /// static BLOCKS: AtomicUsize = AtomicUsize::new(0);
    ///
    /// #[derive(Clone)]
    /// struct Census;
    ///
    /// impl Pass for Census {
    ///     fn name(&self) -> &'static str {
    ///         "census"
    ///     }
    ///
    ///     fn description(&self) -> &'static str {
    ///         "Counts blocks"
    ///     }
    ///
    ///     fn run(&self, module: &mut Module, _: &mut Context) {
    ///         BLOCKS.fetch_add(module.graph.blocks.len(), Relaxed);
    ///     }
    /// }
    ///
    /// let builder = Builder::standard().add_pass(Census, Place::after("gvn"))?;
    /// let same = Module::standalone("same", [Type::Int32], |_, [x]| x);
    /// MirJit::new(&builder)?.compile::<fn(i32) -> i32>(same)?;
    /// assert_eq!(BLOCKS.load(Relaxed), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_pass<I: Ir>(self, pass: impl Pass<I> + Clone + 'static, place: Place) -> Result<Self, Error> {
        let name = pass.name();
        self.edit_passes(|passes| passes.knowing(pass).add(name, place))
    }

    /// Runs a pass of your own wherever the one called `old` ran. They may have the same name.
    pub fn replace_pass<I: Ir>(self, old: &str, pass: impl Pass<I> + Clone + 'static) -> Result<Self, Error> {
        let name = pass.name();
        self.edit_passes(|passes| passes.knowing(pass).replace(old, name))
    }

    /// Adds a register allocator to those that can be [chosen](Self::use_allocator).
    ///
    /// ```
    /// use patas::backend::Problem;
    /// use patas::backend::regalloc2::{MachineEnv, Output};
    /// use patas::mir::{Module, Type};
    /// use patas::standalone::MirJit;
    /// use patas::{Allocator, Builder};
    ///
    /// struct Unfinished;
    ///
    /// impl Allocator for Unfinished {
    ///     fn name(&self) -> &'static str {
    ///         "unfinished"
    ///     }
    ///
    ///     fn description(&self) -> &'static str {
    ///         "Gives up"
    ///     }
    ///
    ///     fn allocate(&self, _: &Problem, _: &MachineEnv, _verify: bool) -> Result<Output, String> {
    ///         Err("it cannot spill yet".to_owned())
    ///     }
    /// }
    ///
    /// let builder = Builder::standard().allocator(Unfinished).use_allocator("unfinished")?;
    /// let same = Module::standalone("same", [Type::Int32], |_, [x]| x);
    /// let error = MirJit::new(&builder)?.compile::<fn(i32) -> i32>(same).err().unwrap();
    /// assert_eq!(error.to_string(), "the register allocator `unfinished` failed: it cannot spill yet");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn allocator(mut self, allocator: impl Allocator + 'static) -> Self {
        self.allocators.push(Arc::new(allocator));
        self
    }

    /// Has the allocator of this name, such as `ion` or `fastalloc`, place the values of optimised code.
    pub fn use_allocator(mut self, name: &str) -> Result<Self, Error> {
        let index = position("register allocator", name, self.allocators.iter().map(|it| it.name()))?;
        self.allocators[..=index].rotate_right(1);
        Ok(self)
    }

    /// The one that was last [chosen](Self::use_allocator), or else the first that was added.
    pub fn allocator_in_use(&self) -> Arc<dyn Allocator> {
        self.allocators.first().cloned().unwrap_or_else(|| Arc::new(Ion))
    }

    /// Adds a code generator to those that can be [chosen](Self::use_backend).
    pub fn generator(mut self, generator: impl CodeGenerator + 'static) -> Self {
        self.generators.push(Arc::new(generator));
        self
    }

    /// Has the code generator of this name make the optimised code.
    pub fn use_backend(mut self, name: &str) -> Result<Self, Error> {
        let index = self.generator_index(name)?;
        self.generators[..=index].rotate_right(1);
        Ok(self)
    }

    /// Has the code generator of this name compile all that the one in use does, only to time its stages.
    pub fn time_backend(mut self, name: &str) -> Result<Self, Error> {
        let shadow = self.generators[self.generator_index(name)?].clone();
        self.generators[0] = Arc::new(Shadowed { used: self.generator_in_use(), shadow });
        Ok(self)
    }

    /// The one that was last [chosen](Self::use_backend), or else the first that was added.
    pub fn generator_in_use(&self) -> Arc<dyn CodeGenerator> {
        self.generators.first().cloned().unwrap_or_else(|| Arc::new(Native))
    }

    fn generator_index(&self, name: &str) -> Result<usize, Error> {
        position("backend", name, self.generators.iter().map(|generator| generator.name()))
    }

    /// Adds a target after those so far. It adds no tiers: for the host's, see [`standard_with`](Self::standard_with).
    pub fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    /// Replaces all of the runtime's options, and so any of its thresholds that were [set](Self::set) before.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The language whose programs have this file extension.
    pub fn language_for(&self, extension: &str) -> Result<&'static dyn Language, Error> {
        let found = self.languages.iter().find(|language| language.extensions().contains(&extension));
        let known = self.languages.iter().flat_map(|language| language.extensions());
        found.copied().ok_or_else(|| Error::unknown("file extension", extension, known))
    }

    /// The triple that `text` spells or that a target of this name has, if some target takes it.
    pub fn triple_named(&self, text: &str) -> Result<Triple, Error> {
        let named = self.targets.iter().find(|target| target.name == text);
        let triple =
            named.map_or(text, |target| target.triple).parse().map_err(|_| self.unknown_target(text))?;
        self.backend_for(&triple).map(|_| triple)
    }

    fn unknown_target(&self, name: impl ToString) -> Error {
        Error::unknown("target", name, self.targets.iter().map(|it| format!("{} ({})", it.name, it.triple)))
    }

    /// A backend for `triple`, from the first target that takes it.
    pub fn backend_for(&self, triple: &Triple) -> Result<Arc<dyn Backend>, Error> {
        let processor = if *triple == Triple::host() { Processor::Host } else { Processor::Stated };
        Ok(self.target_for(triple, processor)?.1)
    }

    pub(crate) fn target_for(
        &self,
        triple: &Triple,
        processor: Processor,
    ) -> Result<(&Target, Arc<dyn Backend>), Error> {
        let found = self.targets.iter().find_map(|it| Some((it, (it.make)(triple.clone(), processor).ok()?)));
        found.ok_or_else(|| {
            // A target for the same architecture can say what else is wrong.
            let is_close = |it: &&Target| {
                it.triple.parse().is_ok_and(|own: Triple| own.architecture == triple.architecture)
            };
            let refusal =
                self.targets.iter().find(is_close).and_then(|it| (it.make)(triple.clone(), processor).err());
            refusal.map_or_else(|| self.unknown_target(triple), Error::from)
        })
    }

    /// The passes, the code generator and the allocator, put together with a backend.
    pub fn optimiser(&self, backend: Arc<dyn Backend>) -> Result<Optimiser, Error> {
        let (generator, allocator) = (self.generator_in_use(), self.allocator_in_use());
        generator.check(&*backend)?;
        Ok(Optimiser::new(self.passes.clone(), generator, allocator, backend, self.pass_options())?)
    }

    /// The checks and the limit that this builder asks of a run of its passes.
    pub fn pass_options(&self) -> patas_passes::Options {
        let (verify, verify_text, limit) = (self.options.verify, self.verify_text, self.pass_limit);
        patas_passes::Options { verify, verify_text, limit, ..Default::default() }
    }

    /// Makes an engine for one language, which need not be among [`languages`](Self::languages).
    ///
    /// # Errors
    /// If the pipeline breaks a rule of order, the first tier is no interpreter, or a tier cannot be made.
    pub fn build(&self, language: &'static dyn Language) -> Result<Engine, Error> {
        self.passes.check()?;
        let mut toolkit = Toolkit { builder: self, jit: None };
        let wanted = self.tiers.iter().filter(|tier| !tier.is_on_request);
        let tiers = wanted.map(|tier| tier.recipe.make(&mut toolkit)).collect::<Result<_, _>>()?;
        let bridge = toolkit.jit.map(|jit| jit as Rc<dyn Bridge>);
        let mut options = self.options;
        options.main_thread |= self.pass_limit.is_some() || self.verify_text;
        let vm = Vm::new(Parts { language, tiers, policy: self.policy.clone(), bridge, options })?;
        Ok(Engine { vm, builder: self.clone() })
    }

    /// A runtime with the [standard](Self::standard) parts, for [`Options::new_runtime`].
    pub fn standard_runtime(language: &'static dyn Language, options: Options) -> Result<Box<Vm>, String> {
        let engine = Self { options, ..Self::standard() }.build(language);
        engine.map(|engine| engine.vm).map_err(|why| why.to_string())
    }
}

/// Where `name` is among the names of some parts, each of which is a `what`.
pub(crate) fn position<'a>(
    what: &'static str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Error> {
    names.clone().position(|known| known == name).ok_or_else(|| Error::unknown(what, name, names))
}
