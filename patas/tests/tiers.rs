//! How functions move between tiers, and what must look the same in all of them.

mod support;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use patas::{Builder, Event, Pass, Pipeline};
use support::{Run, TIERS, eager, hooked, up_to};

#[test]
fn a_hot_function_climbs_every_tier_with_the_helper_thread() {
    let script = "
        var seen = [];
        function work() { return currentTier(); }
        function note(tier) { if (seen[seen.length - 1] !== tier) seen.push(tier); }
        while (seen.length < 3) note(work.apply(null, []));
        print(seen);";
    assert_eq!(Run::of(&hooked(Builder::standard()), script).output, "interpreter,baseline,warp\n");
}

#[test]
fn a_running_loop_is_replaced_by_each_tier() {
    for top in TIERS {
        let script = format!(
            "function spin() {{
                var count = 0, half = 0;
                while (count < 50 || currentTier() !== '{top}') {{ count++; half += 0.5; }}
                return count === 2 * half;
            }}
            print(spin());"
        );
        assert_eq!(Run::of(&hooked(up_to(top)), &script).output, "true\n");
    }
}

#[test]
fn a_stack_trace_is_the_same_from_every_tier() {
    let script = "function inner(object) {
  return object.field.length;
}
var holder = { get middle() { return inner(this.target) + 1; } };
function outer(target) { holder.target = target; return 2 * holder.middle; }
function drive(target) { return [target].flatMap(outer)[0]; }
for (var i = 0; i < 50; i++) drive({ field: 'text' });
print(tierOf(outer));
drive({ field: null });";
    for top in TIERS {
        let run = Run::of(&hooked(eager(up_to(top))), script);
        assert_eq!(run.output, format!("{top}\n"));
        let stack: Vec<_> = run.report.unwrap().stack.iter().map(ToString::to_string).collect();
        let expected = [
            "inner (test.js:2:23)",
            "get middle (test.js:4:38)",
            "outer (test.js:5:68)",
            "drive (test.js:6:42)",
            "<anonymous> (test.js:9:1)",
        ];
        assert_eq!(stack, expected, "from {top}");
    }
}

#[test]
fn an_error_made_under_inlined_frames_lists_them() {
    let script = "
        function make() { return new Error('made').stack; }
        function middle() { return make(); }
        function outer() { return middle(); }
        var stacks = [];
        for (var i = 0; i < 50; i++) stacks.push(outer.apply(null, []));
        print(tierOf(outer), stacks[0] === stacks[49], /make[^]*middle[^]*outer/.test(stacks[49]));";
    assert_eq!(Run::of(&hooked(eager(Builder::standard())), script).output, "warp true true\n");
}

#[test]
fn endless_recursion_is_a_range_error_in_every_tier() {
    let script = "
        function direct(n) { return direct(n + 1) + 1; }
        function variadic() { return variadic.apply(null, arguments) + 1; }
        function native() { return [1].flatMap(native); }
        var getter = { get loop() { return this.loop; } };
        [direct, variadic, native, function () { return getter.loop; }].forEach(function (endless) {
            try { endless(0); } catch (error) { print(error instanceof RangeError); }
        });
        print(tierOf(direct));";
    for top in TIERS {
        assert_eq!(
            Run::of(&hooked(eager(up_to(top))), script).output,
            format!("{}{top}\n", "true\n".repeat(4))
        );
    }
}

#[test]
fn repeated_bailouts_from_a_loop_do_not_grow_the_stack() {
    let script = "
        function fail(n) { throw n; }
        function spin() {
            var sum = 0;
            for (var i = 0; i < 100000; i++) { try { fail(1); } catch (thrown) { sum += thrown; } }
            return sum;
        }
        print(spin());";
    let run = Run::of(&eager(Builder::standard()), script);
    assert_eq!(run.output, "100000\n");
    assert!(run.events.iter().filter(|event| matches!(event, Event::Bailout { .. })).count() > 90_000);
}

#[test]
fn a_function_that_keeps_being_invalidated_stays_in_baseline() {
    let script = "
        var source = '(function (n) { switch (n) {';
        for (var i = 0; i < 60; i++) { this['g' + i] = i; source += 'case ' + i + ': return g' + i + ';'; }
        var read = (0, eval)(source + '} })'), sum = 0;
        for (var round = 0; round < 60; round++) {
            for (var i = 0; i < 600; i++) sum += read.apply(null, [i % 60]);
            this['g' + round] = 0.5;
        }
        print(tierOf(read), sum);";
    let run = Run::of(&hooked(eager(Builder::standard())), script);
    assert_eq!(run.output, "baseline 728650\n");
    assert!(run.events.iter().any(|event| matches!(event, Event::CompileFailed { tier: "warp", .. })));
}

#[test]
fn a_function_with_very_many_live_values_stays_in_baseline() {
    let script = "
        [100, 3000].forEach(function (count) {
            var terms = [];
            for (var i = 0; i < count; i++) terms.push('x + ' + i);
            var greatest = new Function('x', 'return Math.max(' + terms + ')'), sum = 0;
            for (var i = 0; i < 20; i++) sum += greatest.apply(null, [i]);
            print(tierOf(greatest), sum);
        });";
    let run = Run::of(&hooked(eager(Builder::standard())), script);
    assert_eq!(run.output, "warp 2170\nbaseline 60170\n");
    let refuses = |event: &_| matches!(event, Event::CompileFailed { why, .. } if why.contains("registers"));
    assert!(run.events.iter().any(refuses));
}

#[test]
fn dead_functions_are_collected_with_their_code() {
    let script = "
        for (var i = 0; i < 300; i++) {
            var made = new Function('point', 'return point.x + ' + i);
            for (var j = 0; j < 10; j++) made.apply(null, [{ x: j }]);
        }
        print(tierOf(made));
        gc();";
    let mut run = Run::of(&hooked(eager(Builder::standard())), script);
    assert_eq!(run.output, "warp\n");
    let alive = run.engine.functions().len();
    assert!(alive < 30, "{alive} functions are alive");
}

/// Holds the helper thread until its sender is dropped.
#[derive(Clone)]
struct Stall(Arc<Mutex<Receiver<()>>>);

impl Pass for Stall {
    fn name(&self) -> &'static str {
        "stall"
    }

    fn description(&self) -> &'static str {
        "Waits"
    }

    fn run(&self, _: &mut patas::mir::Module, _: &mut patas::passes::Context) {
        _ = self.0.lock().unwrap().recv();
    }
}

fn stalled() -> (Sender<()>, Builder) {
    let (release, held) = channel();
    (release, hooked(Builder::standard().passes(Pipeline::new().then(Stall(Arc::new(Mutex::new(held)))))))
}

#[test]
fn code_whose_assumptions_died_while_it_was_compiled_is_not_installed() {
    let (release, builder) = stalled();
    let (mut release, reasons) = (Some(release), Rc::new(RefCell::new(Vec::new())));
    let (mut engine, sink) = (builder.build(&patas::js::JavaScript).unwrap(), reasons.clone());
    engine.listen(move |event| match event {
        Event::Site { why: Some(_), site, .. } if site == "GetGlobal factor" => drop(release.take()),
        Event::Discarded { function, why, .. } if function.name() == "read" => {
            sink.borrow_mut().push(why.clone())
        }
        _ => {}
    });
    let script = "
        var factor = 1;
        function read() { return factor; }
        for (var i = 0; i < 5000; i++) read.apply(null, []);
        factor = 2;
        while (tierOf(read) !== 'warp') read.apply(null, []);
        read()";
    assert_eq!(engine.evaluate(patas::Source::new("test.js", script)).unwrap(), "2");
    assert_eq!(*reasons.borrow(), ["property `factor` was overwritten while it was being compiled"]);
}

#[test]
fn a_large_function_with_a_loop_is_inlined_only_for_a_constant() {
    let script = format!(
        "function work(n) {{ var sum = 0; for (var i = 0; i < 2; i++) {{ {} }} return sum; }}
        function constant() {{ return work(3); }}
        function variable(n) {{ return work(n); }}
        for (var i = 0; i < 5; i++) constant(), variable(i);",
        "sum = (sum ^ n) + i;".repeat(40)
    );
    let mut run = Run::of(&up_to("interpreter"), &script);
    assert!(!run.dump("constant", "mir:inline").contains("call_known"));
    assert!(run.dump("variable", "mir:inline").contains("call_known"));
}

#[test]
fn a_slow_helper_thread_keeps_few_functions_alive() {
    let (_release, builder) = stalled();
    let script = "
        for (var i = 0; i < 500; i++) new Function('for (var n = 0; n < 3000; n++);')();
        gc();";
    let mut run = Run::of(&builder, script);
    assert_eq!((run.compiled_by("baseline"), run.compiled_by("warp")), (501, 0));
    let alive = run.engine.functions().len();
    assert!(alive < 100, "{alive} functions are alive");
}

#[test]
fn a_helper_thread_may_finish_after_its_engine_is_dropped() {
    let (release, held) = channel();
    let stall = Arc::new(Mutex::new(held));
    let passes =
        patas::passes::standard().knowing(Stall(stall.clone())).add("stall", patas::Place::before("inline"));
    let builder = Builder::standard().passes(passes.unwrap());
    let run = Run::of(&builder, "var o = { s: 'a' }; for (var i = 0; i < 5000; i++) o.n = o.s.length + i;");
    assert_eq!((run.compiled_by("baseline"), run.compiled_by("warp")), (1, 0));
    drop((run, builder));

    // The compile holds the pass, and goes on to read all that it was given while the heap is unmapped.
    assert!(Arc::strong_count(&stall) > 1);
    drop(release);
    while Arc::strong_count(&stall) > 1 {
        std::thread::yield_now();
    }
}

#[test]
fn any_thrown_value_is_reported_with_where_it_was_thrown() {
    let script = "function Custom() {}
function fail(now) { if (now) throw new Custom(); }
function guarded(now) { try { fail(now); } finally { now = 0; } }
for (var i = 0; i < 50; i++) try { guarded.apply(null, [i % 2]); } catch (ignored) {}
guarded(true);";
    for top in TIERS {
        let report = Run::of(&eager(up_to(top)), script).report.unwrap();
        let stack: Vec<_> = report.stack.iter().map(ToString::to_string).collect();
        assert_eq!(
            stack,
            ["fail (test.js:2:31)", "guarded (test.js:3:31)", "<anonymous> (test.js:5:1)"],
            "from {top}"
        );
    }
}

/// The lines of the blocks that a MIR listing marks as being in a loop.
fn loop_lines(listing: &str) -> Vec<&str> {
    let mut in_loop = false;
    let keep = |line: &&str| {
        if !line.starts_with(' ') {
            in_loop = line.contains("loop header") || line.contains("in loop");
        }
        in_loop
    };
    listing.lines().take_while(|&line| line != "}").filter(keep).collect()
}

#[test]
fn summing_an_array_leaves_no_checks_on_the_array_or_the_index_in_the_loop() {
    let script = "
        function sum(a) { var s = 0; for (var i = 0; i < a.length; i++) s += a[i]; return s; }
        for (var n = 0; n < 20; n++) var total = sum([1, 2, 3, n]);
        print(total);";
    let mut run = Run::of(&eager(Builder::standard()), script);
    assert_eq!(run.output, "25\n");

    let count = |lines: &[&str], op: &str| lines.iter().filter(|line| line.contains(op)).count();
    let checks = ["guard_shape", "guard_cell_kind", "load<length>", "guard_bounds", "unbox<"];
    let built = run.dump("sum", "mir");
    assert!(checks.iter().all(|check| count(&loop_lines(&built), check) > 0), "{built}");

    let optimised = run.dump("sum", "mir:dce");
    let lines = loop_lines(&optimised);
    assert!(checks.iter().all(|check| count(&lines, check) == 0), "{optimised}");
    // The sum may overflow, and the index cannot.
    assert_eq!((count(&lines, "int<add, overflow>"), count(&lines, "int<add>")), (1, 1), "{optimised}");
    assert!(
        count(&lines, "in bounds: ") == 1 && count(&lines, "in [1, max]; no overflow") == 1,
        "{optimised}"
    );
}

#[test]
fn closures_of_one_wrapper_each_inline_what_they_wrap() {
    let script = "
        function wrap(f) { return function () { return f.apply(this, arguments); }; }
        var double = wrap(function (n) { return n + n; }), negate = wrap(function (n) { return 1 - n; });
        function both(n) { return double(n) + negate(n); }
        for (var i = 0; i < 300; i++) var last = both.apply(null, [i]);
        print(last);";
    let mut run = Run::of(&up_to("baseline"), script);
    assert_eq!(run.output, "300\n");
    let listing = run.dump("both", "mir:dce");
    assert!(!listing.contains("= call"), "{listing}");
}
