use crate::support::{Folder, assert_contains, script};

fn error_of(source: &str) -> String {
    script(source).patas("run main.js").stderr_at(1)
}

#[test]
fn a_syntax_error_shows_its_line_and_a_caret_and_nothing_runs() {
    let expected = "\
SyntaxError: Unexpected token
 --> main.js:2:9
  |
2 | var a = );
  |         ^
";
    for ending in ["\n", "\r\n", "\r"] {
        assert_eq!(error_of(&["print(1);", "var a = );", "print(2);"].join(ending)), expected);
    }
}

#[test]
fn columns_count_characters_and_the_caret_allows_for_their_widths() {
    let place = " --> main.js:1:12\n  |\n1 |     é = '日本' +* 2\n  |                 ^\n";
    assert_contains(&error_of("\u{feff}\té = '日本' +* 2"), place);
}

#[test]
fn a_syntax_error_may_be_at_the_very_end() {
    assert_contains(&error_of("f("), " --> main.js:1:3\n  |\n1 | f(\n  |   ^\n");
    assert_contains(&error_of("f(\r\n"), " --> main.js:2:1\n");
}

#[test]
fn a_very_long_line_is_cut_down_to_the_place() {
    let filler = "a = 1;".repeat(50_000);
    let error = error_of(&format!("{filler}b = );{filler}"));
    assert_contains(&error, "main.js:1:300005\n");
    let lines: Vec<_> = error.lines().collect();
    assert!(error.len() < 400 && lines[3].find(')') == lines[4].find('^'), "{error}");
}

#[test]
fn an_uncaught_error_shows_its_stack_after_the_output_and_stops_later_files() {
    let folder =
        script("function inner() {\n  throw new RangeError('too far');\n}\nprint('before');\ninner();")
            .file("later.js", "print('after')");
    let error = "RangeError: too far\n    at inner (main.js:2:9)\n    at <anonymous> (main.js:5:1)\n";
    assert_eq!(folder.transcript("run main.js later.js"), format!("before\n{error}"));
    let outcome = folder.patas("run main.js later.js");
    assert_eq!((outcome.status, &*outcome.stderr), (Some(1), error));
}

#[test]
fn endless_recursion_is_a_short_error() {
    let error = error_of("function f() { f(); }\nf();");
    assert!(error.starts_with("RangeError: too much recursion\n    at f (main.js:1:"), "{error}");
    assert!(error.lines().count() < 100);
}

#[test]
fn a_file_that_cannot_be_read_is_one_line_and_nothing_runs() {
    let folder = script("print(1)").file("latin1.js", b"'caf\xe9'");
    for (name, why) in [("missing.js", "No such file"), (".", "Is a directory"), ("latin1.js", "UTF-8")] {
        let error = folder.patas(&format!("run main.js {name}")).stderr_at(2);
        assert!(error.starts_with(&format!("error: cannot read {name}: ")), "{error}");
        assert_contains(&error, why);
        assert_eq!(error.lines().count(), 1);
    }
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let folder = script("function known() {}\nknown()").file("notes.txt", "");
    for (arguments, unknown, known) in [
        ("run notes.txt", "no language handles `.txt`", ": .js"),
        ("run main.js --tiers interpreter,turbo", "turbo", "interpreter"),
        ("list things", "things", "passes, pipeline, settings"),
        ("dump main.js --function other --stage bytecode", "other", "known:1"),
        ("dump main.js --function known --stage ast", "ast", "bytecode, cache, "),
        ("dump main.js --function known --stage asm --target s390x-unknown-linux-gnu", "s390x", "x86_64"),
        ("dump main.js --function known --stage asm --target toaster", "toaster", "armv7 (armv7-unknown"),
        ("opt main.js --stage asm --target armv7-unknown-linux-gnueabi", "does not support", "hard-float"),
        ("opt main.js --stage asm --target toaster", "toaster", "aarch64 (aarch64-unknown"),
    ] {
        let error = folder.patas(arguments).stderr_at(2);
        assert_contains(&error, unknown);
        assert_contains(&error, known);
    }
}

#[test]
fn a_wrong_call_shows_the_usage() {
    for arguments in ["run", "fly", "run main.js --fast", "dump main.js"] {
        assert_contains(&Folder::new().patas(arguments).stderr_at(2), "Usage: patas");
    }
}

#[test]
fn bytes_that_are_not_text_are_refused_with_their_place() {
    for (bytes, why) in [
        (&b"1;\r\n'\xc3\xa9\xe9'"[..], "line 2, column 3 are not UTF-8"),
        (b"\xff\xfe1\0\0\xd8;\0", "line 1, column 2 are not UTF-16LE"),
    ] {
        let error = script(bytes).patas("run main.js").stderr_at(2);
        assert_eq!(error, format!("error: cannot read main.js: the bytes at {why}\n"));
    }
}

#[test]
fn a_byte_order_mark_chooses_the_encoding_even_before_a_hashbang() {
    let text = "\u{feff}#!/usr/bin/env patas\r\nprint('é😀')\r\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(script(bytes).patas("run main.js").result(), "é😀\n");
    }
}
