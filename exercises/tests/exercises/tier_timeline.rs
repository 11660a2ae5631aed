use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Result, ensure};
use patas::Engine;

use crate::support::{evaluate, javascript};

type Watch = fn(&mut Engine, &'static str) -> Rc<RefCell<Vec<&'static str>>>;

const FUNCTIONS: &str = "function twice(x) { return x + x; }
function outer(x) { return inner(x); }
function inner(x) { return x * 3; }";

/// A call, and how many times it is made.
type Calls = &'static [(&'static str, usize)];

const CASES: &[(&str, Calls, &[&str])] = &[
    ("twice", &[("twice(1)", 100)], &["interpreter", "baseline"]),
    ("twice", &[("twice(1)", 3000)], &["interpreter", "baseline", "warp"]),
    ("twice", &[("twice(1)", 2), ("outer(1)", 3000), ("outer(0.5)", 1)], &["interpreter"]),
    (
        "twice",
        &[("twice(1)", 3000), ("twice(0.5)", 5000)],
        &["interpreter", "baseline", "warp", "interpreter", "warp"],
    ),
    ("outer", &[("outer(1)", 3000), ("outer(0.5)", 1)], &["interpreter", "baseline", "warp", "interpreter"]),
];

pub fn check(watch: Watch) -> Result<()> {
    for &(name, calls, expected) in CASES {
        let mut engine = javascript()?;
        let timeline = watch(&mut engine, name);
        evaluate(&mut engine, "functions.js", FUNCTIONS)?;
        // A script for each call, since a hot loop would inline the function.
        for &(call, times) in calls {
            (0..times).try_for_each(|_| evaluate(&mut engine, "call.js", call).map(drop))?;
        }
        let calls: Vec<_> = calls.iter().map(|(call, times)| format!("{times} × {call}")).collect();
        let (calls, timeline) = (calls.join(", then "), timeline.borrow());
        ensure!(
            *timeline == expected,
            "{FUNCTIONS}\n\nAfter {calls}, the timeline of `{name}` is wrong.\nexpected {expected:?}\nyours    {timeline:?}"
        );
    }
    Ok(())
}
