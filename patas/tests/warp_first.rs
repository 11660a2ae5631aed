//! With `Builder::warp_first`, code that runs once runs in Warp, and only an exception takes it out.

mod support;

use patas::mir::Reason;
use patas::{Builder, Event};
use support::{Run, hooked, up_to};

fn warp_first() -> Builder {
    let mut builder = hooked(Builder::standard().warp_first().unwrap());
    builder.options.verify = true;
    builder
}

fn bailouts(run: &Run) -> Vec<Reason> {
    let reason =
        |event: &Event| if let Event::Bailout { cause, .. } = event { Some(cause.reason) } else { None };
    run.events.iter().filter_map(reason).collect()
}

#[test]
fn each_operation_takes_any_operands_at_its_first_run() {
    let script = "
        function operate(a, b) {
            return [a + b, a - b, a * b, a / b, a % b, a | b, a << b, a >> b, a >>> b, a < b, a === b, -a];
        }
        var values = [0, -1, 2147483647, 0.5, NaN, '7', null, undefined, { valueOf: function () { return 3; } }];
        for (var i = 0; i < values.length; i++) {
            for (var j = 0; j < values.length; j++) print(operate(values[i], values[j]), 1 / (values[i] * 0));
        }
        print(currentTier());";
    let (run, expected) = (Run::of(&warp_first(), script), Run::of(&hooked(up_to("interpreter")), script));
    assert_eq!(run.output, expected.output.replace("interpreter", "warp"));
    assert!(run.output.ends_with("\nwarp\n"));
    assert_eq!((bailouts(&run), run.compiled_by("warp"), run.compiled_by("baseline")), (vec![], 3, 0));
}

#[test]
fn every_way_through_finally_stays_in_warp() {
    let script = "
        function leave(how) {
            for (var i = 0; i < 1; i++) {
                try {
                    if (how === 'return') return currentTier();
                    if (how === 'break') break;
                    if (how === 'continue') continue;
                } finally {
                    print(how, currentTier());
                }
            }
            return currentTier();
        }
        print(leave('return'), leave('break'), leave('continue'), leave('end'));";
    let run = Run::of(&warp_first(), script);
    assert_eq!(run.output, "return warp\nbreak warp\ncontinue warp\nend warp\nwarp warp warp warp\n");
    assert_eq!(bailouts(&run), []);
}

#[test]
fn a_frame_that_catches_comes_back_at_its_next_loop() {
    let script = "
        function recover() {
            try { null.field; } catch (error) { print(currentTier()); }
            for (var i = 0; i < 1; i++) print(currentTier());
        }
        recover();
        print(currentTier());";
    let run = Run::of(&warp_first(), script);
    assert_eq!(run.output, "interpreter\nwarp\nwarp\n");
    assert_eq!(bailouts(&run), [Reason::Thrown]);
}

#[test]
fn a_function_that_warp_refuses_goes_to_the_tier_below() {
    let builder = warp_first().set("warp.largest", 0).unwrap();
    let run = Run::of(&builder, "function tier() { return currentTier(); } print(tier(), tier());");
    assert_eq!(run.output, "interpreter baseline\n");
}

#[test]
fn the_mode_knows_no_language() {
    let script = "class A { twice(x) { return x + x; } } print A().twice(0.25); print A().twice(\"ab\");";
    let run = Run::in_language(&warp_first(), &patas::lox::Lox, script);
    assert_eq!((run.output.as_str(), bailouts(&run), run.compiled_by("warp")), ("0.5\nabab\n", vec![], 3));
}
