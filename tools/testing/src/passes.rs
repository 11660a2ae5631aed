//! The ways to say which passes a test is about, and a run of them that keeps every step.

use patas::mir::Module;
use patas::passes::{Options, Remark};
use patas::{Builder, Pass, Pipeline};

use crate::{Difference, Error, Mismatch};

/// Some passes: names of standard ones such as `"fold,dce"`, one [`Pass`], a [`Pipeline`], or the pipeline
/// of a [`Builder`]. `Sort` is inferred; it only keeps these apart.
pub trait Passes<Sort> {
    /// An engine's parts with these passes. The parts that were not given are the standard ones.
    fn into_builder(self) -> Result<Builder, Error>;
}

impl Passes<Builder> for Builder {
    fn into_builder(self) -> Result<Builder, Error> {
        Ok(self)
    }
}

impl Passes<Pipeline> for Pipeline {
    fn into_builder(self) -> Result<Builder, Error> {
        Ok(Builder::standard().passes(self))
    }
}

impl Passes<String> for &str {
    fn into_builder(self) -> Result<Builder, Error> {
        let names: Vec<_> = self.split(',').collect();
        Ok(Builder::standard().edit_passes(|passes| passes.only(&names))?)
    }
}

impl<P: Pass + Clone + 'static> Passes<Module> for P {
    fn into_builder(self) -> Result<Builder, Error> {
        Pipeline::new().then(self).into_builder()
    }
}

/// A module as it was given, and as each run of a pass left it.
pub(crate) struct Trail {
    pub original: Module,
    pub steps: Vec<(&'static str, Module)>,
    pub remarks: Vec<Remark>,
    options: Options,
}

impl Trail {
    pub fn new(original: Module) -> Self {
        let options = Options { verify: true, notes: true, remarks: true, ..Options::default() };
        Self { original, steps: Vec::new(), remarks: Vec::new(), options }
    }

    /// Starts from text. Each pass must then also leave MIR that reads back, and must not depend on arena numbers.
    pub fn parse(mir: &str) -> Result<Self, Error> {
        let mut trail = Self::new(Module::parse(mir)?);
        trail.options.verify_text = true;
        Ok(trail)
    }

    /// Runs more passes, verifying after each.
    pub fn then(mut self, pipeline: &Pipeline) -> Result<Self, Error> {
        let mut module = self.result().clone();
        let report = pipeline.run_observed(&mut module, self.options, |pass, module| {
            self.steps.push((pass, module.clone()))
        })?;
        self.remarks.extend(report.remarks);
        Ok(self)
    }

    pub fn result(&self) -> &Module {
        self.before(self.steps.len())
    }

    /// The module that the step with this index was given.
    pub fn before(&self, step: usize) -> &Module {
        self.steps[..step].last().map_or(&self.original, |(_, module)| module)
    }

    /// The result has failed a test with this `difference`. Finds the first pass after which the test fails.
    pub fn blame(
        &self,
        seed: u64,
        difference: Difference,
        test: impl Fn(&Module) -> Option<Difference>,
    ) -> Error {
        let mut steps = self.steps.iter().enumerate();
        let first = steps.find_map(|(step, (pass, after))| Some((step, *pass, after, test(after)?)));
        let (step, pass, after, difference) = first.unwrap_or((0, "no pass", &self.original, difference));
        let (before, after) = (self.before(step).to_string(), after.to_string());
        Error::Mismatch(Box::new(Mismatch { pass, seed, difference, before, after }))
    }
}

/// The graph's listing without the notes and marks that passes leave, which are no change to the code.
pub(crate) fn code_of(module: &Module) -> String {
    let mut graph = module.graph.clone();
    graph.notes.clear();
    graph.nodes.values_mut().for_each(|node| node.relied_on = false);
    module.listing(&graph)
}
