use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Folder, Outcome, assert_contains, script};

#[test]
fn files_run_in_order_and_share_their_globals() {
    let folder = script("print(x + 1, 'b'); console.log('c')").file("first.js", "var x = 41; print('a')");
    assert_eq!(folder.patas("run first.js main.js").result(), "a\n42 b\nc\n");
}

#[test]
fn a_file_may_be_empty_lack_an_extension_or_start_with_a_hashbang_or_a_byte_order_mark() {
    let folder =
        script("").file("tool", "#!/usr/bin/env patas\nprint(1)").file("B.JS", "\u{feff}print(2)\r\n");
    assert_eq!(folder.patas("run main.js tool B.JS").result(), "1\n2\n");
}

#[test]
fn eval_prints_the_value_even_of_code_that_looks_like_a_flag() {
    assert_eq!(Folder::new().patas("eval 6*7").result(), "42\n");
    assert_eq!(Folder::new().patas("eval --verify -1-2").result(), "-3\n");
}

#[test]
fn eval_takes_its_language_by_extension() {
    for extension in ["lox", ".lox", "LOX"] {
        let output = Folder::new().patas(&format!("eval --language {extension} print!nil;")).result();
        assert_eq!(output.lines().next(), Some("true"));
    }
    assert_eq!(Folder::new().patas("eval --language js typeof(nil)").result(), "undefined\n");
    let error = Folder::new().patas("eval --language py 1").stderr_at(2);
    for part in ["`.py`", ".js", ".lox"] {
        assert_contains(&error, part);
    }
}

#[test]
fn test_hooks_exist_only_when_asked_for() {
    assert_eq!(Folder::new().patas("eval typeof(tierOf)").result(), "undefined\n");
    assert_eq!(Folder::new().patas("eval --test-hooks typeof(tierOf)").result(), "function\n");
}

#[test]
fn lists_have_one_name_at_the_start_of_each_line() {
    let names = |parts| -> Vec<String> {
        let list = Folder::new().patas(&format!("list {parts}")).result();
        list.lines().map(|line| line.split_once("  ").unwrap().0.to_owned()).collect()
    };
    assert_eq!(names("tiers")[0], "interpreter");
    assert!(names("targets").contains(&"x64".to_owned()));
    for (table, instruction) in [("bytecode", "LoopHeader"), ("mir", "guard_shape"), ("lir", "enter_frame")] {
        assert!(names(table).contains(&instruction.to_owned()));
    }
    for pass in patas::passes::standard().passes() {
        assert_eq!(names("passes").iter().filter(|&name| name == pass.name).count(), 1);
    }
}

#[test]
fn an_endless_program_ends_quietly_when_its_reader_has_gone() {
    let folder = script("for (;;) print('y')");
    let mut child =
        folder.command("run main.js").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "y");
    assert_eq!(child.wait_with_output().unwrap().stderr, b"");
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    for arguments in ["run main.js", "eval 1", "list tiers"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let outcome = Outcome::of(script("print(1)").command(arguments).stdout(full));
        assert_contains(&outcome.stderr_at(1), "cannot write output: No space left on device");
    }
}
