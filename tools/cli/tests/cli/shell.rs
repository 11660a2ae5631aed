//! What the command gives to JavaScript programs, and the REPL.

use crate::support::{Folder, assert_contains, script};

fn output(code: &str) -> String {
    script(code).patas("run main.js").result()
}

#[test]
fn the_console_prints_values_readably() {
    let folder = script(include_str!("../programs/console.js"));
    for options in ["", "--gc-stress"] {
        assert_eq!(
            folder.patas(&format!("run main.js {options}")).result(),
            include_str!("../programs/console.out")
        );
    }
}

#[test]
fn warnings_go_to_standard_error() {
    let outcome = script("console.warn('a'); console.error({}); console.assert(1); console.assert(0, '%d', 2); console.info(3)")
        .patas("run main.js");
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (Some(0), "3\n", "a\n{}\nAssertion failed: 2\n")
    );
}

#[test]
fn a_clock_shows_milliseconds() {
    let line = output("console.time('t'); console.timeEnd('t')");
    assert!(
        line.strip_prefix("t: ")
            .and_then(|it| it.strip_suffix("ms\n"))
            .is_some_and(|it| it.parse::<f64>().is_ok())
    );
}

#[test]
fn jobs_run_before_timers_and_timers_in_the_order_of_their_times() {
    let code = "setTimeout(() => { print('first'); queueMicrotask(() => print('its job')) });
        clearTimeout(setTimeout(print, 0, 'never'));
        setTimeout(print, 1, 'second', 2);
        let left = 3;
        const interval = setInterval(() => { print(left); if (--left == 0) clearInterval(interval) }, 2);
        queueMicrotask(() => print('job')); print('script')";
    assert_eq!(output(code), "script\njob\nfirst\nits job\nsecond 2\n3\n2\n1\n");
}

#[test]
fn an_exception_in_a_timer_ends_the_run() {
    let error = script("setInterval(() => null.x)").patas("run main.js").stderr_at(1);
    assert!(error.starts_with("TypeError"), "{error}");
}

#[test]
fn an_unhandled_rejection_fails_the_run_unless_it_is_allowed() {
    let folder = script("Promise.reject(new RangeError('no')); setTimeout(print, 0, 'on')");
    assert!(
        folder.patas("run main.js").stderr_at(1).starts_with("unhandled rejection: RangeError: no\n    at ")
    );
    assert_eq!(folder.patas("run main.js --allow-unhandled-rejections").result(), "on\n");
    assert_eq!(
        script("Promise.reject({ a: 1 })").patas("run main.js").stderr_at(1),
        "unhandled rejection: { a: 1 }\n"
    );
    assert_eq!(output("const p = Promise.reject(1); queueMicrotask(() => p.catch(print))"), "1\n");
}

#[test]
fn a_script_gets_its_arguments_and_reads_files() {
    let folder = script("print(scriptArgs.length, scriptArgs[0], JSON.stringify(read(scriptArgs[1])))")
        .file("good.txt", "\u{feff}é\r\n")
        .file("bad.txt", b"\xe9");
    assert_eq!(folder.patas("run main.js -- --eager good.txt").result(), "2 --eager \"é\\r\\n\"\n");
    assert_contains(
        &folder.patas("run main.js -- x bad.txt").stderr_at(1),
        "bad.txt: the bytes at line 1, column 1",
    );
    assert_contains(
        &folder.patas("run main.js -- x none.txt").stderr_at(1),
        "cannot read none.txt: No such file",
    );
}

#[test]
fn a_stack_can_be_captured_and_limited() {
    let code =
        "function inner(target, outside) { Error.captureStackTrace(target, outside); return target.stack }
function outer(outside) { return inner({ name: 'N', message: 'm' }, outside) }
Error.stackTraceLimit = 1;
print(outer()); print(outer(inner));
Error.stackTraceLimit = 0;
print(new Error('e').stack)";
    assert_eq!(
        output(code),
        "N: m\n    at inner (main.js:1:41)\nN: m\n    at outer (main.js:2:34)\nError: e\n"
    );
}

#[test]
fn the_repl_prints_values_joins_lines_and_survives_errors() {
    let input = "let a = 'x'\n\nfunction f() {\n  return [a,\n`1\n2`]\n}\nf()\n{ a,\n b: 1,\n c: 2 }\nmissing\n'open\n1 1\n\
                 /* a\ncomment */ a\r\nvoid setTimeout(print, 1, 'late')\n(";
    let outcome = Folder::new().fed("", input);
    assert_eq!(
        outcome.stdout,
        "undefined\nundefined\n[ 'x', '1\\n2' ]\n{ a: 'x', b: 1, c: 2 }\n'x'\nundefined\nlate\n"
    );
    assert_contains(&outcome.stderr, "ReferenceError: missing is not defined");
    assert_eq!((outcome.status, outcome.stderr.matches("SyntaxError").count()), (Some(0), 3));
}
