//! What scripts alone cannot show of JavaScript's coroutines: how they are compiled, and what they keep alive.

mod support;

use patas::Builder;
use support::{Run, eager, hooked};

#[test]
fn warp_inlines_a_generator_and_still_sees_every_state() {
    let script = "
        function* numbers(action) { for (let i = 1; i <= 3; i++) yield action ? action() : i; }
        function step(generator) { return generator.next().value; }
        for (var round = 0, total = 0; round < 200; round++) {
            var generator = numbers();
            for (var i = 0; i < 4; i++) total += step.apply(null, [generator]) ?? 0;
        }
        print(tierOf(step), total);";
    let mut run = Run::of(&hooked(eager(Builder::standard())), script);
    assert_eq!(run.output, "warp 1200\n");
    let mir = run.dump("step", "mir:dce");
    assert!(mir.contains("store_at<captured") && !mir.contains("call_known"), "{mir}");
    run = run.then(
        "var running = numbers(() => step(running));
        try { step(running); } catch (error) { print(error.name, step(running), step(generator)); }",
    );
    assert!(run.output.ends_with("TypeError undefined undefined\n"), "{}", run.output);
}

#[test]
fn an_ended_generator_keeps_none_of_its_variables() {
    let alive_with = |length: u32| {
        let script = format!(
            "function* hold(fails) {{ let big = Array({length}).fill(0); yield; if (fails) throw big.length; }}
            var ended = Array.from({{ length: 40 }}, (_, index) => hold(index % 2));
            for (var generator of ended) try {{ [...generator]; }} catch {{}}
            gc();"
        );
        Run::of(&hooked(Builder::standard()), &script).bytes_alive()
    };
    // A few may stay pinned by the native stack.
    assert!(alive_with(10_000) < alive_with(1) + 10 * 80_000);
}
