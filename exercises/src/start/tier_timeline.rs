//! Which tiers a function went through, from the engine's events.

use std::cell::RefCell;
use std::rc::Rc;

use patas::{Engine, Event};

/// Gives a list that grows as the engine runs. It starts with `"interpreter"`, and gains a tier's name when
/// that tier compiles the function called `name`, and `"interpreter"` when the code compiled for it bails out.
pub fn watch(engine: &mut Engine, name: &'static str) -> Rc<RefCell<Vec<&'static str>>> {
    let timeline = Rc::new(RefCell::new(vec!["interpreter"]));
    let tiers = timeline.clone();
    engine.listen(move |event: &Event| {
        // Your code: push to `tiers.borrow_mut()`. To see what there is, try `println!("{event}")`.
    });
    timeline
}
