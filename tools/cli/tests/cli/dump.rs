use crate::support::{assert_contains, script};

#[test]
fn the_program_runs_for_feedback_with_its_output_muted() {
    let folder = script(
        "function get(o) { return o.x; }\nfor (var i = 0; i < 9; i++) print('noise', get({ x: 0.5 }));",
    );
    let dump = |stage| folder.patas(&format!("dump main.js --function get --stage {stage}")).result();
    let (bytecode, cache) = (dump("bytecode"), dump("cache"));
    assert_contains(&bytecode, "GetProperty \"x\"");
    assert_contains(&cache, "double");
    assert!(!bytecode.contains("noise") && !cache.contains("noise"));
}

#[test]
fn a_line_chooses_among_functions_of_one_name() {
    let folder =
        script("var a = function f(o) { return o.first; };\nvar b = function f(o) { return o.second; };");
    assert_contains(&folder.patas("dump main.js --function f --stage bytecode").stderr_at(2), "f:1, f:2");
    assert_contains(&folder.patas("dump main.js --function f:2 --stage bytecode").result(), "second");
}

#[test]
fn a_program_that_fails_gives_its_error_and_no_dump() {
    let outcome = script("function f() {}\nthrow 7").patas("dump main.js --function f --stage bytecode");
    assert_eq!(outcome.stderr_at(1), "uncaught exception: 7\n    at <anonymous> (main.js:2:1)\n");
}
