//! The verifier accepts a `covered` store only where no collection can have made its barrier needed.

use patas_mir::Module;

const NEW: &str = "scope = allocate<environment, cell> 1, null, x";
const ANOTHER: &str = "allocate<environment, cell> 1, null, x";
const OLD: &str = "scope = unbox<cell> y  exit";
const FORCED: &str = "store_at<captured, forced_barrier> scope, 0, x";

/// Whether a covered store to `field` of `scope` may follow these lines.
fn may_follow(field: &str, lines: &[&str]) -> bool {
    let lines = lines.join("\n");
    let store = format!("store_at<{field}, covered> scope, 0, x");
    let text = format!("function f(x, y, which: bool) {{\n{lines}\n{store}\nreturn x\n}}");
    let Err(error) = text.parse::<Module>() else { return true };
    assert!(error.to_string().contains("it needs a barrier"), "{error}");
    false
}

#[test]
fn a_cell_is_young_until_something_may_collect() {
    assert!(may_follow("element", &[NEW, "guard_interrupt  exit"]));
    assert!(!may_follow("element", &[OLD]));
    assert!(!may_follow("element", &[NEW, ANOTHER]));
    assert!(!may_follow(
        "element",
        &[NEW, "branch which, calls, done", "calls:", "call y, x, x  exit", "jump done", "done:"]
    ));
}

#[test]
fn reserved_room_ends_when_it_is_full_and_at_an_exit() {
    assert!(may_follow("captured", &["reserve<6>", NEW, ANOTHER]));
    assert!(!may_follow("captured", &["reserve<5>", NEW, ANOTHER]));
    assert!(!may_follow("captured", &["reserve<6>", NEW, "guard_interrupt  exit", ANOTHER]));
    assert!(!may_follow("captured", &[NEW, "reserve<6>"]));
}

#[test]
fn only_a_forced_barrier_on_every_path_covers_and_never_for_cards() {
    assert!(may_follow("captured", &[OLD, FORCED]));
    assert!(!may_follow("element", &[OLD, FORCED]));
    assert!(!may_follow("captured", &[OLD, "store_at<captured> scope, 0, x"]));
    assert!(!may_follow("captured", &[OLD, FORCED, ANOTHER]));
    assert!(!may_follow("captured", &[OLD, "branch which, arm, done", "arm:", FORCED, "jump done", "done:"]));
}
