//! Baseline code against the interpreter, which is the reference for both results and feedback.

mod support;

use std::fmt::Write;

use patas::Event;
use patas::baseline::Settings;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use support::{Run, eager, hooked, up_to};

/// Every function's bytecode with its feedback, and then what it knows of its own calls.
fn feedback(run: &mut Run) -> Vec<String> {
    let vm = run.vm();
    let describe = |function: patas::vm::Function| {
        let body = function.body()?;
        let parameters: Vec<_> = body.parameters.iter().map(|seen| seen.get()).collect();
        let caches = vm.describe_feedback(function);
        Some(format!("{caches}{} entries with {parameters:?}", function.entries.get()))
    };
    let mut all: Vec<_> = vm.guest_functions().into_iter().filter_map(describe).collect();
    all.sort();
    all
}

/// Gives how many functions the baseline tier compiled.
fn assert_agrees_with_the_interpreter(script: &str) -> usize {
    // Stubs run as machine code only without `verify`, and checking them must leave the same feedback.
    let mut unverified = eager(up_to("baseline"));
    unverified.options.verify = false;
    assert_agrees(&eager(up_to("baseline")), script).min(assert_agrees(&unverified, script))
}

fn assert_agrees(builder: &patas::Builder, script: &str) -> usize {
    let mut expected = Run::of(&up_to("interpreter"), script);
    let mut run = Run::of(builder, script);
    assert_eq!((&expected.report, &run.report), (&None, &None));
    for (line, expected) in run.output.lines().zip(expected.output.lines()) {
        assert_eq!(line, expected);
    }
    assert_eq!(run.output.len(), expected.output.len());

    let (learned, expected) = (feedback(&mut run), feedback(&mut expected));
    for (learned, expected) in learned.iter().zip(&expected) {
        assert!(learned == expected, "baseline code learned\n{learned}\nand the interpreter\n{expected}");
    }
    assert_eq!(learned.len(), expected.len());
    run.compiled_by("baseline")
}

const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"];
const COMPARISONS: &[&str] = &["===", "!==", "==", "<", "<=", ">", ">="];
#[rustfmt::skip]
const VALUES: [&[&str]; 3] = [
    &["0", "1", "-1", "2", "3", "-6", "8", "31", "32", "33", "65536", "2147483647", "-2147483648"],
    &["0.5", "-2.5", "-0", "NaN", "Infinity", "2147483648", "4294967297", "-1e30"],
    &["'3'", "''", "true", "null", "undefined", "object"],
];

fn value(rng: &mut SmallRng) -> &'static str {
    VALUES[*[0, 0, 0, 0, 0, 1, 1, 2].choose(rng).unwrap()].choose(rng).unwrap()
}

/// An operand that is in the frame, is constant, is fresh in the accumulator or has known kinds.
fn operand(rng: &mut SmallRng, name: &str) -> String {
    match rng.random_range(0..8) {
        0 | 1 => format!("({})", value(rng)),
        2 => format!("({name} {} ({}))", ARITHMETIC.choose(rng).unwrap(), value(rng)),
        3 => format!("((local = {}), local)", value(rng)),
        4 => "a".to_owned(),
        _ => name.to_owned(),
    }
}

/// Each function is compiled after its first few operands, so that it has the paths which those call for,
/// and then meets a few more. So few that a missing mark is seldom made by a later call.
#[test]
fn number_operations_give_and_record_the_same() {
    const FUNCTIONS: usize = 4000;
    let rng = &mut SmallRng::seed_from_u64(1);
    let mut script = "var object = { valueOf: function () { return 5; } };
        function show(name, value) { print(name, typeof value, value, 1 / value); }\n"
        .to_owned();
    for index in 0..FUNCTIONS {
        let operator = [ARITHMETIC, ARITHMETIC, COMPARISONS].choose(rng).unwrap().choose(rng).unwrap();
        let expression = format!("{} {operator} {}", operand(rng, "a"), operand(rng, "b"));
        let result = if rng.random_ratio(1, 4) { format!("{expression} ? 1 : 2") } else { expression };
        _ = writeln!(script, "function f{index}(a, b) {{ var local; return {result}; }}");
        let first = (value(rng), value(rng));
        for (a, b) in [first; 4].into_iter().chain([(); 3].map(|()| (value(rng), value(rng)))) {
            _ = write!(script, "show({index}, f{index}({a}, {b})); ");
        }
        script.push('\n');
    }
    assert!(assert_agrees_with_the_interpreter(&script) >= FUNCTIONS);
}

#[test]
fn truthiness_and_kinds_are_the_same() {
    let values = VALUES.concat().join(",");
    let mut script = "var object = {}, local;".to_owned();
    let subjects: Vec<_> = VALUES.concat().into_iter().chain(["x", "(x | 0)", "(x < 1)"]).collect();
    for (index, subject) in subjects.iter().enumerate() {
        _ = writeln!(
            script,
            "function f{index}(x) {{
                var y = {subject};
                return [!y, !!y, y ? 1 : 0, y == null, typeof y === 'number', y === undefined ? 0 : !y];
            }}
            for (var i = 0; i < 2; i++) print([{values}].map(f{index}).join(' '));"
        );
    }
    assert!(assert_agrees_with_the_interpreter(&script) >= subjects.len());
}

#[test]
fn calls_give_and_record_the_same() {
    assert!(assert_agrees_with_the_interpreter(include_str!("js/baseline/calls.js")) > 10);
}

#[test]
fn new_cells_give_and_record_the_same() {
    assert!(assert_agrees_with_the_interpreter(include_str!("js/baseline/cells.js")) > 10);
}

#[test]
fn a_function_past_the_size_limit_stays_in_the_interpreter() {
    let script = format!(
        "function huge(x) {{ if (x) {{ {} }} return currentTier(); }}
        for (var i = 0; i < 10; i++) var tier = huge(0);
        print(tier);",
        "x = x + x;".repeat(Settings::default().largest)
    );
    let run = Run::of(&hooked(eager(up_to("baseline"))), &script);
    assert_eq!(run.output, "interpreter\n");
    let is_refusal =
        |event: &Event| matches!(event, Event::CompileFailed { why, .. } if why.contains("more than 250000"));
    assert!(run.events.iter().any(is_refusal));
}

#[test]
fn a_listing_shows_the_code_under_each_instruction() {
    let mut run = Run::of(&up_to("interpreter"), "function add(a, b) { return a + b; } add(1, 2);");
    let (bytecode, listing) = (run.dump("add", "bytecode"), run.dump("add", "baseline"));
    let comments: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix("; ")).collect();
    assert!(comments[1].starts_with("test.js:1  function add(a, b)"), "{listing}");
    assert_eq!(comments[2..], bytecode.lines().skip(1).collect::<Vec<_>>());
    assert!(listing.lines().count() > 2 * comments.len(), "{listing}");
}
