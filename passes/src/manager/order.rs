//! Rules on the order of passes, each with its reason.

use super::{Entry, Pipeline, PipelineError, Step};

/// A rule that a pass states about itself and one other pass. It holds for every run of the two, and says
/// nothing if the other does not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The other pass's name, and the reason.
    Before(&'static str, &'static str),
    /// The name of a pass that this one must follow, and the reason.
    After(&'static str, &'static str),
}

/// Why `first` may not run after `second`, if that is so.
fn reason(first: &Entry, second: &Entry) -> Option<&'static str> {
    if first.level() != second.level() {
        return (first.level() < second.level()).then_some("MIR is lowered to LIR between them");
    }
    let before = first.order.iter().find_map(|rule| match *rule {
        Order::Before(other, why) if other == second.name => Some(why),
        _ => None,
    });
    let after = second.order.iter().find_map(|rule| match *rule {
        Order::After(other, why) if other == first.name => Some(why),
        _ => None,
    });
    before.or(after)
}

/// Checks that `later` may run after `earlier`.
fn check_pair(earlier: &Step, later: &Step) -> Result<(), PipelineError> {
    for first in later.passes() {
        for second in earlier.passes() {
            if let Some(why) = reason(first, second) {
                return Err(PipelineError::OutOfOrder { first: first.name, second: second.name, why });
            }
        }
    }
    Ok(())
}

impl Pipeline {
    /// Checks every pass's rules. A pipeline that breaks one refuses to run.
    pub fn check(&self) -> Result<(), PipelineError> {
        self.steps.iter().enumerate().try_for_each(|(index, step)| {
            // In a group that repeats, each pass runs both before and after the others.
            let end = index + usize::from(matches!(step, Step::UntilStable(_)));
            self.steps[..end].iter().try_for_each(|earlier| check_pair(earlier, step))
        })
    }

    /// The last place where `step` can go: just before the first step that has to follow it.
    pub(super) fn last_place_for(&self, step: &Step) -> usize {
        self.steps.iter().take_while(|earlier| check_pair(earlier, step).is_ok()).count()
    }

    /// The same steps in a legal order. `choose` picks which of so many steps that may come next does, so
    /// random picks give a random order.
    pub fn shuffled(mut self, mut choose: impl FnMut(usize) -> usize) -> Self {
        let mut rest = std::mem::take(&mut self.steps);
        while !rest.is_empty() {
            let may_lead = |&index: &usize| rest.iter().all(|later| check_pair(&rest[index], later).is_ok());
            let ready: Vec<_> = (0..rest.len()).filter(may_lead).collect();
            // Rules that contradict each other are left for `check` to report.
            let next = if ready.is_empty() { 0 } else { ready[choose(ready.len())] };
            self.steps.push(rest.remove(next));
        }
        self
    }
}
