//! Which tiers a function went through, from the engine's events.

use std::cell::RefCell;
use std::rc::Rc;

use patas::{Engine, Event};

/// Gives a list that grows as the engine runs. It starts with `"interpreter"`, and gains a tier's name when
/// that tier compiles the function called `name`, and `"interpreter"` when the code compiled for it bails out.
pub fn watch(engine: &mut Engine, name: &'static str) -> Rc<RefCell<Vec<&'static str>>> {
    let timeline = Rc::new(RefCell::new(vec!["interpreter"]));
    let tiers = timeline.clone();
    engine.listen(move |event| {
        let (function, tier) = match event {
            Event::Compiled { function, tier, .. } => (function, *tier),
            Event::Bailout { function, .. } => (function, "interpreter"),
            _ => return,
        };
        if function.name() == name {
            tiers.borrow_mut().push(tier);
        }
    });
    timeline
}
