//! Changes to a pipeline, by name. Its rules of order are checked when it is done with, not at each change.

use std::str::FromStr;

use patas_settings::Setting;

use super::{Entry, Pipeline, Step};

/// Where a pass is put.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// Just before the first run of this pass.
    Before(String),
    /// Just after the last run of this pass.
    After(String),
    /// As late as the rules allow.
    Last,
}

impl Place {
    /// Just before the first run of the pass `name`.
    pub fn before(name: &str) -> Self {
        Self::Before(name.to_owned())
    }

    /// Just after the last run of the pass `name`.
    pub fn after(name: &str) -> Self {
        Self::After(name.to_owned())
    }
}

impl FromStr for Place {
    type Err = PipelineError;

    fn from_str(text: &str) -> Result<Self, PipelineError> {
        match text.split_once('=') {
            Some(("before", name)) => Ok(Self::before(name)),
            Some(("after", name)) => Ok(Self::after(name)),
            _ => Err(PipelineError::BadPlace(text.to_owned())),
        }
    }
}

/// Why a pipeline cannot be edited as asked, or cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PipelineError {
    /// No pass has this `name`. `known` lists those that there are.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("there is no pass `{name}`; the known ones are: {}", known.join(", "))]
    Unknown { name: String, known: Vec<String> },
    /// An edit needs a run of this pass, and the pipeline, given as text, has none.
    #[error("the pass `{0}` is not in the pipeline, which is: {1}")]
    NotRun(&'static str, String),
    /// An edit would leave out this pass, without which no code can be made.
    #[error("the pass `{0}` is required; it can be replaced, but not left out")]
    Required(&'static str),
    /// `first` runs after `second`, against an [`Order`](super::Order) whose reason is `why`.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("the pass `{first}` must come before `{second}`, because {why}")]
    OutOfOrder { first: &'static str, second: &'static str, why: &'static str },
    /// This text does not parse as a [`Place`].
    #[error("`{0}` is no place; write `before=PASS` or `after=PASS`")]
    BadPlace(String),
    /// [`Pipeline::set`] was given an unknown path or a bad value.
    #[error(transparent)]
    Setting(#[from] patas_settings::Error),
}

type Edited = Result<Pipeline, PipelineError>;

impl Pipeline {
    /// The known pass with this name.
    pub fn named(&self, name: &str) -> Result<&Entry, PipelineError> {
        self.known.iter().find(|pass| pass.name == name).ok_or_else(|| PipelineError::Unknown {
            name: name.to_owned(),
            known: self.known().iter().map(|pass| pass.name.to_owned()).collect(),
        })
    }

    /// Runs just these steps, in this order. Each is a name, or a group such as `gvn+fold`.
    pub fn only(mut self, steps: &[impl AsRef<str>]) -> Edited {
        let texts = steps.iter().map(|text| text.as_ref().trim()).filter(|text| !text.is_empty());
        self.steps = texts.map(|text| self.step(text)).collect::<Result<_, _>>()?;
        Ok(self)
    }

    /// Leaves out every run of a pass.
    pub fn without(self, name: &str) -> Edited {
        match *self.named(name)? {
            Entry { name, is_required: true, .. } => Err(PipelineError::Required(name)),
            _ => Ok(self.taking_out(name)),
        }
    }

    /// Ends with the last run of a pass.
    pub fn up_to(mut self, name: &str) -> Edited {
        self.steps.truncate(self.places_of(name)?[1]);
        Ok(self)
    }

    /// Adds a run of a known pass, or a group such as `gvn+fold`.
    pub fn add(mut self, step: &str, place: Place) -> Edited {
        let step = self.step(step)?;
        let index = match place {
            Place::Before(other) => self.places_of(&other)?[0],
            Place::After(other) => self.places_of(&other)?[1],
            Place::Last => self.last_place_for(&step),
        };
        self.steps.insert(index, step);
        Ok(self)
    }

    /// Takes out every run of a pass, and adds one.
    pub fn move_to(self, name: &str, place: Place) -> Edited {
        self.named(name)?;
        self.taking_out(name).add(name, place)
    }

    /// Runs the known pass `new` wherever `old` ran. If `old` was required, `new` is now instead.
    pub fn replace(mut self, old: &str, new: &str) -> Edited {
        let (was_required, mut new) = (self.named(old)?.is_required, self.named(new)?.clone());
        if !was_required {
            self.places_of(old)?;
        }
        new.is_required |= was_required;
        for known in &mut self.known {
            known.is_required =
                if known.name == new.name { new.is_required } else { known.is_required && known.name != old };
        }
        let passes = self.steps.iter_mut().flat_map(Step::passes_mut);
        passes.filter(|pass| pass.name == old).for_each(|pass| *pass = new.clone());
        Ok(self)
    }

    /// Changes a setting, such as `inline.budget`, for every run of its pass.
    pub fn set(mut self, path: &str, value: &str) -> Edited {
        patas_settings::set(path, value, |visit| self.for_each_setting(visit))?;
        Ok(self)
    }

    /// Shows `visit` the settings of each run of a pass, and of each known pass, with that pass's name.
    pub fn for_each_setting(&mut self, mut visit: impl FnMut(&str, Setting)) {
        for pass in self.steps.iter_mut().flat_map(Step::passes_mut).chain(&mut self.known) {
            let name = pass.name;
            pass.settings().into_iter().for_each(|setting| visit(name, setting));
        }
    }

    /// Puts in each required pass that is missing, as late as it may go, and checks the rules. Whatever makes
    /// code does this first.
    pub fn completed(mut self) -> Edited {
        for pass in self.known.clone().into_iter().filter(|pass| pass.is_required) {
            if !self.runs(pass.name) {
                self = self.add(pass.name, Place::Last)?;
            }
        }
        self.check()?;
        Ok(self)
    }

    fn step(&self, text: &str) -> Result<Step, PipelineError> {
        if !text.contains('+') {
            return Ok(Step::Once(self.named(text)?.clone()));
        }
        let names = text.strip_suffix('+').unwrap_or(text).split('+');
        names.map(|name| self.named(name).cloned()).collect::<Result<_, _>>().map(Step::UntilStable)
    }

    /// The index of the first step that runs a pass, and the index after the last.
    fn places_of(&self, name: &str) -> Result<[usize; 2], PipelineError> {
        let name = self.named(name)?.name;
        let first = self.steps.iter().position(|step| step.has(name));
        match first.zip(self.steps.iter().rposition(|step| step.has(name))) {
            Some((first, last)) => Ok([first, last + 1]),
            None => Err(PipelineError::NotRun(name, self.to_string())),
        }
    }

    fn taking_out(mut self, name: &str) -> Self {
        self.steps.retain_mut(|step| match step {
            Step::Once(pass) => pass.name != name,
            Step::UntilStable(passes) => {
                passes.retain(|pass| pass.name != name);
                !passes.is_empty()
            }
        });
        self
    }
}
