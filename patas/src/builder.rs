//! Chooses the parts of an engine.

use std::rc::Rc;
use std::sync::Arc;

use patas_backend::{Backend, Triple};
use patas_jit::Jit;
use patas_passes::Pipeline;
use patas_vm::{Bridge, Language, Options, Parts, Tier, Vm};

use crate::{Engine, Error};

/// What a tier may be made from.
pub struct Toolkit<'a> {
    builder: &'a Builder,
    jit: Option<Rc<Jit>>,
}

impl Toolkit<'_> {
    pub fn passes(&self) -> Pipeline {
        self.builder.passes.clone()
    }

    /// This machine's backend with executable memory, which all tiers share. An engine whose tiers never ask
    /// for it has none.
    pub fn jit(&mut self) -> Result<Rc<Jit>, Error> {
        let jit = match self.jit.take() {
            Some(jit) => jit,
            None => Jit::new(self.builder.backend_for(&Triple::host())?)?,
        };
        Ok(self.jit.insert(jit).clone())
    }
}

/// A tier that has not been made yet.
#[derive(Clone)]
pub struct TierMaker {
    pub name: &'static str,
    pub description: &'static str,
    make: Arc<MakeTier>,
}

type MakeTier = dyn Fn(&mut Toolkit) -> Result<Rc<dyn Tier>, Error> + Send + Sync;

/// A machine that code can be made for.
#[derive(Clone)]
pub struct Target {
    pub name: &'static str,
    /// The triple to show as an example.
    pub triple: &'static str,
    /// Makes a backend for a triple, or refuses it. For the host's, it may use all that this processor has.
    pub make: fn(Triple) -> Result<Arc<dyn Backend>, patas_backend::Error>,
}

/// The parts of an engine, as plain data. The default has none: start from [`Builder::standard`].
#[derive(Clone, Default)]
pub struct Builder {
    pub languages: Vec<&'static dyn Language>,
    /// Slowest first. The first must be an interpreter.
    pub tiers: Vec<TierMaker>,
    pub passes: Pipeline,
    pub targets: Vec<Target>,
    pub options: Options,
}

impl Builder {
    pub fn language(mut self, language: &'static dyn Language) -> Self {
        self.languages.push(language);
        self
    }

    /// Adds a tier above those so far.
    pub fn tier<T: Tier + 'static>(
        mut self,
        name: &'static str,
        description: &'static str,
        make: impl Fn(&mut Toolkit) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Self {
        self.tiers.push(TierMaker {
            name,
            description,
            make: Arc::new(move |toolkit| Ok(Rc::new(make(toolkit)?))),
        });
        self
    }

    pub fn passes(self, passes: Pipeline) -> Self {
        Self { passes, ..self }
    }

    pub fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Keeps only these tiers, in the order that they were added.
    pub fn only_tiers(mut self, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let known = || self.tiers.iter().map(|tier| tier.name);
        if let Some(name) = names.iter().map(AsRef::as_ref).find(|&name| !known().any(|tier| tier == name)) {
            return Err(Error::unknown("tier", name, known()));
        }
        self.tiers.retain(|tier| names.iter().any(|name| name.as_ref() == tier.name));
        Ok(self)
    }

    /// Leaves out every run of a pass.
    pub fn without_pass(mut self, name: &str) -> Result<Self, Error> {
        let passes = &mut self.passes.passes;
        if !passes.iter().any(|pass| pass.name() == name) {
            return Err(Error::unknown("pass", name, passes.iter().map(|pass| pass.name())));
        }
        passes.retain(|pass| pass.name() != name);
        Ok(self)
    }

    /// The language whose programs have this file extension.
    pub fn language_for(&self, extension: &str) -> Result<&'static dyn Language, Error> {
        let found = self.languages.iter().find(|language| language.extensions().contains(&extension));
        let known = self.languages.iter().flat_map(|language| language.extensions());
        found.copied().ok_or_else(|| Error::unknown("file extension", extension, known))
    }

    /// A backend for `triple`, from the first target that takes it.
    pub fn backend_for(&self, triple: &Triple) -> Result<Arc<dyn Backend>, Error> {
        let found = self.targets.iter().find_map(|target| (target.make)(triple.clone()).ok());
        found.ok_or_else(|| Error::unknown("target", triple, self.targets.iter().map(|target| target.triple)))
    }

    /// Makes an engine for one language.
    pub fn build(&self, language: &'static dyn Language) -> Result<Engine, Error> {
        let mut toolkit = Toolkit { builder: self, jit: None };
        let tiers = self.tiers.iter().map(|tier| (tier.make)(&mut toolkit)).collect::<Result<_, _>>()?;
        let bridge = toolkit.jit.map(|jit| jit as Rc<dyn Bridge>);
        let vm = Vm::new(Parts { language, tiers, bridge, options: self.options })?;
        Ok(Engine { vm, builder: self.clone() })
    }
}
