//! Programs are stopped in every tier, cannot resist, and leave the engine fit for more.

mod support;

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use patas::js::JavaScript;
use patas::{Builder, Engine, Interrupter, Source};
use support::{Run, TIERS, hooked, up_to};

/// Has another thread interrupt the program soon after it has printed something.
struct Tripwire(Interrupter, patas::CapturedOutput);

impl Write for Tripwire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let interrupter = self.0.clone();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(20));
            interrupter.interrupt();
        });
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What a script printed before it was interrupted, and the engine after that.
fn interrupted(mut builder: Builder, script: &str) -> (String, Engine) {
    builder.options.main_thread = true;
    let (mut engine, output) =
        (hooked(builder).build(&JavaScript).unwrap(), patas::CapturedOutput::default());
    engine.set_output(Tripwire(engine.interrupter(), output.clone()));
    let report = engine.run(Source::new("endless.js", script)).unwrap_err();
    assert_eq!(report.message, "the program was interrupted", "in {script}");
    assert_eq!(value(&mut engine, "[1, 2].map(x => x * 2).join()"), "2,4", "after {script}");
    (output.take(), engine)
}

fn value(engine: &mut Engine, code: &str) -> String {
    engine.evaluate(Source::new("after.js", code)).unwrap()
}

#[test]
fn a_loop_is_stopped_in_each_tier_and_no_handler_runs() {
    let script = "
        var caught = 0;
        function spin(turns) { for (var i = 0; i != turns; i = i + 1 & 0xffff); }
        function resist(turns) { try { try { spin(turns); } finally { if (turns < 0) caught++; } } catch { caught++; } }
        for (var n = 0; n < 2000; n++) resist.apply(null, [3]);
        print(tierOf(resist));
        for (;;) resist(-1);";
    for top in TIERS {
        let (output, mut engine) = interrupted(up_to(top), script);
        assert_eq!((output.trim_end(), &*value(&mut engine, "caught")), (top, "0"));
    }
}

#[test]
fn whatever_may_go_on_for_ever_is_stopped() {
    for endless in [
        "(function f(n) { return n && f(n - 1) + f(n - 1); })(200)",
        "(function f() { try { f(); } finally { f(); } })()",
        "/(a+)+$/.test('a'.repeat(1e5) + '!')",
        "Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1)",
        "JSON.stringify(new Array(2 ** 32 - 1))",
        "(function again() { Promise.resolve().then(again); })()",
        "(async () => { for (;;) try { await 0; } catch {} })()",
        "new Promise(() => { for (;;); }); for (;;) globalThis.wentOn = true;",
        "for (var x of { [Symbol.iterator]: () => ({ next: Object, return() { for (;;); } }) });",
        "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
        "var p = new Proxy({}, { getPrototypeOf: () => p }); p instanceof Array",
    ] {
        let (_, mut engine) = interrupted(Builder::standard(), &format!("print(); {endless}"));
        assert_eq!(value(&mut engine, "globalThis.wentOn"), "undefined");
    }
}

#[test]
fn no_promise_is_rejected_with_an_interrupt() {
    for endless in [
        "Promise.resolve().then(() => { for (;;); })",
        "(async function* () { for (;;); })().next()",
        "new Promise(resolve => resolve({ then() { for (;;); } }))",
    ] {
        let script = format!("var caught = 0, promise = new Promise(Object); print(); promise = {endless};");
        let (_, mut engine) = interrupted(Builder::standard(), &script);
        value(&mut engine, "promise.catch(() => caught++), 0");
        assert_eq!(value(&mut engine, "caught"), "0", "after {endless}");
    }
}

#[test]
fn what_built_ins_hold_at_once_counts_towards_the_limit() {
    let mut builder = Builder::standard();
    builder.options.heap.limit = Some(8 << 20);
    for recursion in [
        "var list = new Uint8Array(1e5); (function f() { depth++; list.sort(f); })()",
        "var list = new Array(1e5).fill(1); (function f() { depth++; list.sort(f); })()",
        "var text = 'x'.repeat(1e6), o = { toString: () => (depth++, [text, o].join()) }; '' + o",
    ] {
        let mut run = Run::of(&builder, &format!("var depth = 0; {recursion}"));
        assert!(run.report.unwrap().message.contains("out of memory"), "for {recursion}");
        assert_eq!(value(&mut run.engine, "depth > 2 && depth < 12"), "true", "for {recursion}");
    }
}

#[test]
fn an_interrupt_between_runs_stops_the_next_one_alone() {
    let mut engine = Builder::standard().build(&JavaScript).unwrap();
    engine.interrupter().interrupt();
    assert!(engine.run(Source::new("first.js", "var ran = true")).is_err());
    assert_eq!(value(&mut engine, "typeof ran"), "undefined");
}

#[test]
fn a_timer_that_is_dropped_stops_nothing_even_if_its_time_was_up() {
    let mut engine = Builder::standard().build(&JavaScript).unwrap();
    let timer = engine.interrupter().after(Duration::ZERO).unwrap();
    // SAFETY: no value is used.
    while !unsafe { engine.vm() }.is_interrupted() {
        thread::yield_now();
    }
    drop(timer);
    assert_eq!(value(&mut engine, "1 + 1"), "2");
}

#[test]
fn an_interrupter_may_outlive_its_engine() {
    let interrupter = Builder::standard().build(&JavaScript).unwrap().interrupter();
    let mut other = Builder::standard().build(&JavaScript).unwrap();
    interrupter.interrupt();
    assert_eq!(value(&mut other, "1 + 1"), "2");
}

#[test]
fn the_heap_limit_counts_buffers_strings_and_code_and_cannot_be_caught() {
    let mut builder = Builder::standard();
    builder.options.heap.limit = Some(8 << 20);
    for (piece, most) in [
        ("{ n }", 600_000),
        ("new ArrayBuffer(100_000)", 100),
        ("('x'.repeat(100_000) + n).toUpperCase()", 100),
        ("(f => (f(), f))(Function(`for (let i = 0; i < 50; i++) { ${'Math.abs(i);'.repeat(100)} }`))", 500),
    ] {
        let script = format!(
            "var kept = null, n = 0; for (;; n++) try {{ kept = [kept, {piece}]; }} catch (e) {{ if (n > {most}) break; }}"
        );
        let mut run = Run::of(&builder, &script);
        let message = run.report.as_ref().map(|report| &*report.message);
        assert_eq!(message, Some("out of memory: the heap is past its limit of 8 MiB"), "for {piece}");
        assert_eq!(value(&mut run.engine, &format!("kept = null; n < {most}")), "true", "for {piece}");
        assert_eq!(value(&mut run.engine, "for (var i = 0; i < 1e6; i++) kept = [i]; kept[0]"), "999999");
    }
}

#[test]
fn recursion_is_an_error_on_a_thread_with_a_small_stack() {
    let script = "
        const attempt = action => { try { action(); } catch (error) { print(error.name); } };
        attempt(function plain() { plain(); });
        attempt(function mapping() { [0].flatMap(mapping); });
        attempt(function evaluating() { eval('evaluating()'); });
        attempt(() => ({ get x() { return this.x; } }).x);
        attempt(() => { const p = new Proxy({}, { get: (_, key) => p[key] }); p.x; });
        attempt(() => JSON.parse('['.repeat(1e5)));
        print(eval('('.repeat(4000) + 1 + ')'.repeat(4000)));";
    for is_eager in [false, true] {
        let run = move || {
            let mut builder = Builder::standard();
            builder.options.eager = is_eager;
            Run::of(&builder, script).output
        };
        let output = thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
        assert_eq!(output, "RangeError\n".repeat(6) + "1\n");
    }
}
