//! Chooses an engine's tiers, and the policy that moves functions between them.

use std::rc::Rc;
use std::sync::Arc;

use dyn_clone::{DynClone, clone_trait_object};
use patas_backend::{Allocator, Triple};
use patas_jit::{Jit, Optimiser};
use patas_passes::Place;
use patas_settings::{Setting, Tunable};
use patas_vm::{Policy, Tier};

use crate::builder::position;
use crate::{Builder, Error, StandardPolicy};

/// What a tier may be made from.
pub struct Toolkit<'a> {
    pub(crate) builder: &'a Builder,
    pub(crate) jit: Option<Rc<Jit>>,
}

impl Toolkit<'_> {
    /// The builder's passes and allocator, for this machine.
    pub fn optimiser(&mut self) -> Result<Optimiser, Error> {
        self.builder.optimiser(self.jit()?.backend().clone())
    }

    /// As [`optimiser`](Self::optimiser), with another allocator, and only those of `passes` that the builder runs.
    pub fn optimiser_with(
        &mut self,
        passes: &[&str],
        allocator: impl Allocator + 'static,
    ) -> Result<Optimiser, Error> {
        let passes: Vec<_> = passes.iter().filter(|name| self.builder.passes.runs(name)).collect();
        let mut builder = self.builder.clone().edit_passes(|all| all.only(&passes))?;
        builder.allocators = vec![Arc::new(allocator)];
        builder.optimiser(self.jit()?.backend().clone())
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

/// A tier that has not been made yet, with its settings.
#[derive(Clone)]
pub struct TierMaker {
    /// What `--tiers` and [`Place`] call it. Give the same as [`Tier::name`], which events use.
    pub name: &'static str,
    /// One line, for `patas list tiers`.
    pub description: &'static str,
    /// Whether engines are made without it, until [`Builder::only_tiers`] names it.
    pub is_on_request: bool,
    pub(crate) recipe: Box<dyn Recipe>,
}

impl TierMaker {
    /// Each of `settings` can be set as `name.FIELD`, and `make` gets them as they then are. A tier with none
    /// passes `()`.
    pub fn new<S: Tunable + Clone + Send + Sync + 'static, T: Tier + 'static>(
        name: &'static str,
        description: &'static str,
        settings: S,
        make: impl Fn(S, &mut Toolkit) -> Result<T, Error> + Clone + Send + Sync + 'static,
    ) -> Self {
        Self { name, description, is_on_request: false, recipe: Box::new((settings, make)) }
    }

    /// Sets [`is_on_request`](Self::is_on_request).
    pub fn on_request(self) -> Self {
        Self { is_on_request: true, ..self }
    }
}

pub(crate) trait Recipe: DynClone + Send + Sync {
    fn settings(&mut self) -> Vec<Setting<'_>>;
    fn make(&self, toolkit: &mut Toolkit) -> Result<Rc<dyn Tier>, Error>;
}
clone_trait_object!(Recipe);

impl<S, T, F> Recipe for (S, F)
where
    S: Tunable + Clone + Send + Sync,
    T: Tier + 'static,
    F: Fn(S, &mut Toolkit) -> Result<T, Error> + Clone + Send + Sync,
{
    fn settings(&mut self) -> Vec<Setting<'_>> {
        self.0.settings()
    }

    fn make(&self, toolkit: &mut Toolkit) -> Result<Rc<dyn Tier>, Error> {
        let (settings, make) = self;
        Ok(Rc::new(make(settings.clone(), toolkit)?))
    }
}

/// A policy of which each engine gets a copy.
pub trait PolicyTemplate: Policy + DynClone + Send + Sync {}
clone_trait_object!(PolicyTemplate);

impl<P: Policy + Clone + Send + Sync> PolicyTemplate for P {}

impl Default for Box<dyn PolicyTemplate> {
    fn default() -> Self {
        Box::new(StandardPolicy::default())
    }
}

impl Builder {
    /// Adds a tier above those so far.
    pub fn tier(mut self, tier: TierMaker) -> Self {
        self.tiers.push(tier);
        self
    }

    /// Adds a tier next to another. `Before` is below it.
    ///
    /// This one shows the protocol and compiles nothing. For one that does, see [`FrameWriter`](patas_jit::FrameWriter).
    ///
    /// ```
    /// use patas::vm::{Request, Vm};
    /// use patas::{Builder, Event, Place, Source, Tier, TierMaker};
    ///
    /// struct Shy;
    ///
    /// impl Tier for Shy {
    ///     fn name(&self) -> &'static str {
    ///         "shy"
    ///     }
    ///
    ///     fn compile(&self, vm: &mut Vm, request: Request) {
    ///         vm.give_up(request, "it would rather not");
    ///     }
    /// }
    ///
    /// let shy = TierMaker::new("shy", "Declines every function", (), |(), _toolkit| Ok(Shy));
    /// let builder = Builder::standard().add_tier(shy, Place::after("interpreter"))?;
    /// let mut engine = builder.build(&patas::js::JavaScript)?;
    /// let (sender, failures) = std::sync::mpsc::channel();
    /// engine.listen(move |event| {
    ///     if let Event::CompileFailed { tier, .. } = event {
    ///         _ = sender.send(*tier);
    ///     }
    /// });
    /// engine.run(Source::new("loop.js", "for (var i = 0; i < 1000; i++);"))?;
    /// assert_eq!(failures.try_recv()?, "shy");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_tier(mut self, tier: TierMaker, place: Place) -> Result<Self, Error> {
        let index = match place {
            Place::Before(name) => self.tier_index(&name)?,
            Place::After(name) => self.tier_index(&name)? + 1,
            Place::Last => self.tiers.len(),
        };
        self.tiers.insert(index, tier);
        Ok(self)
    }

    /// Keeps only these tiers, in the order that they have, whether or not they were [on request](TierMaker::on_request).
    pub fn only_tiers(mut self, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        names.iter().try_for_each(|name| self.tier_index(name.as_ref()).map(drop))?;
        self.tiers.retain(|tier| names.iter().any(|name| name.as_ref() == tier.name));
        self.tiers.iter_mut().for_each(|tier| tier.is_on_request = false);
        Ok(self)
    }

    /// Puts `policy` in the place of the [`StandardPolicy`].
    ///
    /// ```
    /// use patas::bytecode::Pc;
    /// use patas::vm::{AfterDiscard, Promotion, Situation, TierId};
    /// use patas::{Builder, Policy, Source};
    ///
    /// /// Goes one tier up from the interpreter at the first chance, and no further.
    /// #[derive(Clone)]
    /// struct OneStep;
    ///
    /// impl Policy for OneStep {
    ///     fn promote(&self, situation: &mut Situation, _loop_header: Option<Pc>) -> Option<Promotion> {
    ///         situation.tiers_above(TierId::INTERPRETER).next().map(Promotion::AtEntry)
    ///     }
    ///
    ///     fn budget(&self, _: &mut Situation) -> u16 {
    ///         100
    ///     }
    ///
    ///     fn after_discard(&self, _: &mut Situation, _: TierId) -> AfterDiscard {
    ///         AfterDiscard::GiveUp
    ///     }
    /// }
    ///
    /// let mut engine = Builder::standard().policy(OneStep).build(&patas::js::JavaScript)?;
    /// engine.run(Source::new("hot.js", "function f() {} for (var i = 0; i < 5000; i++) f();"))?;
    /// let f = engine.functions().into_iter().find(|function| function.location.name() == "f").unwrap();
    /// assert_eq!(f.tier, "baseline");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn policy(self, policy: impl Policy + Clone + Send + Sync + 'static) -> Self {
        Self { policy: Box::new(policy), ..self }
    }

    fn tier_index(&self, name: &str) -> Result<usize, Error> {
        position("tier", name, self.tiers.iter().map(|tier| tier.name))
    }
}
