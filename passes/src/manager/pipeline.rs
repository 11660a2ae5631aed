//! The pipeline as data.

use std::fmt;

use super::{Entry, Ir, Level, Pass};
use crate::Strip;

/// One item of a [`Pipeline`]: what stands between two commas in its text.
#[derive(Clone)]
pub enum Step {
    /// Runs the pass one time.
    Once(Entry),
    /// Runs these passes in turn, round after round, until none of them changes anything. It is written
    /// `gvn+fold`, or `fold+` for one alone.
    UntilStable(Vec<Entry>),
}

impl Step {
    /// The lone pass, or the group in its order.
    pub fn passes(&self) -> &[Entry] {
        match self {
            Self::Once(pass) => std::slice::from_ref(pass),
            Self::UntilStable(passes) => passes,
        }
    }

    pub(super) fn passes_mut(&mut self) -> &mut [Entry] {
        match self {
            Self::Once(pass) => std::slice::from_mut(pass),
            Self::UntilStable(passes) => passes,
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.passes().iter().any(|pass| pass.name == name)
    }

    /// The IR that all its passes work on.
    pub fn level(&self) -> Level {
        self.passes().first().map_or(Level::Mir, Entry::level)
    }
}

/// Passes in the order that they run, and all the passes that can be named when editing that order. A pass may
/// run more than once. It prints as `--passes` reads it.
///
/// ```
/// use patas_passes::{Dce, Fold, Gvn, Pipeline, Place};
///
/// let pipeline = Pipeline::new().then(Fold).then(Dce).knowing(Gvn);
/// let pipeline = pipeline.add("gvn", Place::after("fold"))?.without("dce")?;
/// assert_eq!(pipeline.to_string(), "fold,gvn");
/// assert_eq!(pipeline.completed()?.to_string(), "fold,gvn,strip");
/// # Ok::<(), patas_passes::PipelineError>(())
/// ```
#[derive(Clone)]
pub struct Pipeline {
    pub(super) steps: Vec<Step>,
    pub(super) known: Vec<Entry>,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self { steps: Vec::new(), known: Vec::new() }.knowing(Strip)
    }
}

impl Pipeline {
    /// A pipeline that runs nothing, and knows only the required passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `pass` after all others of its level.
    pub fn then<I: Ir>(mut self, pass: impl Pass<I> + Clone + 'static) -> Self {
        self.push(Step::Once(Entry::new(pass)));
        self
    }

    /// Adds a group that repeats until it changes nothing.
    ///
    /// ```
    /// # use patas_passes::{Fold, Params, Pipeline};
    /// let pipeline = Pipeline::new().until_stable(|group| group.then(Fold).then(Params));
    /// assert_eq!(pipeline.to_string(), "fold+params");
    /// ```
    pub fn until_stable(mut self, fill: impl FnOnce(Self) -> Self) -> Self {
        let group: Vec<_> = fill(Self::new()).passes().cloned().collect();
        if !group.is_empty() {
            self.push(Step::UntilStable(group));
        }
        self
    }

    /// Lets `pass` be named, without running it yet.
    pub fn knowing<I: Ir>(mut self, pass: impl Pass<I> + Clone + 'static) -> Self {
        self.learn(Entry::new(pass));
        self
    }

    /// In the order in which they run, with groups kept together.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The passes that run, in order.
    pub fn passes(&self) -> impl Iterator<Item = &Entry> {
        self.steps.iter().flat_map(Step::passes)
    }

    /// Each pass that can be named, once: those that run, in order, and then the rest.
    pub fn known(&self) -> Vec<&Entry> {
        let mut known: Vec<_> = self.known.iter().collect();
        known.sort_by_key(|entry| {
            self.passes().position(|pass| pass.name == entry.name).unwrap_or(usize::MAX)
        });
        known
    }

    /// Whether some step has the pass. One that is only known does not run.
    pub fn runs(&self, name: &str) -> bool {
        self.steps.iter().any(|step| step.has(name))
    }

    fn push(&mut self, step: Step) {
        step.passes().iter().for_each(|pass| self.learn(pass.clone()));
        let end = self.steps.partition_point(|other| other.level() <= step.level());
        self.steps.insert(end, step);
    }

    fn learn(&mut self, pass: Entry) {
        match self.known.iter_mut().find(|known| known.name == pass.name) {
            Some(known) => *known = pass,
            None => self.known.push(pass),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.passes().iter().map(|pass| pass.name).collect();
        let is_lone_repeat = matches!(self, Self::UntilStable(_)) && names.len() == 1;
        write!(f, "{}{}", names.join("+"), if is_lone_repeat { "+" } else { "" })
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.steps.iter().map(Step::to_string).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pipeline({self})")
    }
}
