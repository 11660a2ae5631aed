//! `--timeout` and `--max-heap`. `cargo xtask limits` has many more programs.

use crate::support::{Folder, assert_contains, script};

#[test]
fn a_timeout_ends_the_run_with_an_error_that_says_where() {
    let error =
        script("function spin() { for (;;); }\nspin();").patas("run --timeout 100ms main.js").stderr_at(1);
    assert_contains(&error, "timed out: the program has run for its limit of 100ms\n    at spin (main.js:1:");
    let lox = Folder::new().file("main.lox", "while (true) {}");
    assert_contains(&lox.patas("run --timeout 50ms main.lox").stderr_at(1), "timed out");
}

#[test]
fn a_timeout_covers_waiting_and_does_not_hold_up_a_program_that_ends() {
    assert_contains(
        &script("setTimeout(print, 1e8)").patas("run --timeout 50ms main.js").stderr_at(1),
        "timed out",
    );
    assert_eq!(script("print(1)").patas("run --timeout 10h main.js").result(), "1\n");
}

#[test]
fn the_heap_limit_is_named_in_its_error() {
    let error = script("for (var list;;) list = { list };").patas("run --max-heap 8M main.js").stderr_at(1);
    assert_contains(&error, "out of memory: the heap is past its limit of 8 MiB");
}

#[test]
fn a_heap_limit_that_is_far_too_small_is_an_error_like_any_other() {
    let folder =
        script("function f() { return arguments; } for (var a = [];;) a.push(f(...new Array(60000)));");
    for limit in ["0", "1K", "600K"] {
        assert_contains(
            &folder.patas(&format!("run --eager --max-heap {limit} main.js")).stderr_at(1),
            "out of memory",
        );
    }
}

#[test]
fn the_repl_goes_on_after_each_limit() {
    let entries = "var kept = 7\nfor (;;);\n{ let list; for (;;) list = { list }; }\nkept * 6\n";
    let outcome = Folder::new().fed("repl --timeout 2s --max-heap 8M", entries);
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), "undefined\n42\n"));
    assert_contains(&outcome.stderr, "timed out");
    assert_contains(&outcome.stderr, "out of memory");
}

#[test]
fn a_limit_that_makes_no_sense_is_a_wrong_call() {
    assert_contains(&script("").patas("run --timeout soon main.js").stderr_at(2), "--timeout");
    assert_contains(&script("").patas("run --max-heap lots main.js").stderr_at(2), "--max-heap");
}

#[test]
fn a_heap_limit_changes_neither_a_long_symbol_nor_the_error_for_an_overlong_pattern() {
    let folder = script(
        "console.log(Symbol('x'.repeat(200)));
        try { new RegExp('a'.repeat(2 ** 22 + 1)); } catch (error) { print(error.name); }",
    );
    let expected = format!("Symbol({})\nSyntaxError\n", "x".repeat(200));
    assert_eq!(folder.patas("run --max-heap 64M main.js").result(), expected);
}
