//! What a frame has finished with must not be kept alive, however long the frame lasts.

mod support;

use patas::Builder;
use support::{Run, eager, hooked, up_to};

#[test]
fn a_variable_that_will_not_be_read_again_keeps_nothing_alive() {
    let alive_at_collection = |afterwards: &str| {
        let script = format!(
            "function large() {{ return new Array(50000); }}
            function outer() {{ var a = large(), b = large(), c = large(), d = large(); gc(); {afterwards} }}
            outer();"
        );
        Run::of(&hooked(up_to("interpreter")), &script).bytes_alive()
    };
    // The scan of the native stack is conservative, and may still find the one that was made last.
    assert!(alive_at_collection("return [a, b, c, d];") > alive_at_collection("") + 3 * 8 * 49_000);
}

#[test]
fn a_node_that_optimised_code_once_spilled_does_not_keep_a_whole_queue_alive() {
    let script = "
        var head = { next: null, seen: false }, tail = head;
        function churn(count) {
            for (var i = 0; i < count; i++) {
                // Only here is a node held across a call, and so spilled.
                if (i < 50) { var node = head; Date.now(); node.seen = true; }
                tail = tail.next = { next: null, seen: false };
                head = head.next;
                if (i % 20000 === 0) Date.now();
            }
            gc();
            return currentTier();
        }
        for (var round = 0; round < 20; round++) churn.apply(null, [60]);
        print(churn.apply(null, [200000]));";
    let run = Run::of(&hooked(eager(Builder::standard())), script);
    assert_eq!(run.output, "warp\n");
    assert!(run.bytes_alive() < 1 << 20, "{} bytes are alive", run.bytes_alive());
}

#[test]
fn a_buffer_counts_at_its_greatest_length_and_only_once() {
    let collections = |script: &str| {
        let mut engine = up_to("interpreter").build(&patas::js::JavaScript).unwrap();
        let (sender, events) = std::sync::mpsc::channel();
        engine.listen(move |event| _ = sender.send(matches!(event, patas::Event::Collected(_))));
        engine.run(patas::Source::new("test.js", script)).unwrap();
        events.try_iter().filter(|&is_collection| is_collection).count()
    };
    assert!(collections("for (let i = 0; i < 500; i++) new ArrayBuffer(0, { maxByteLength: 1 << 20 });") > 2);
    assert!(
        collections("let b = new ArrayBuffer(1 << 24); for (let i = 0; i < 200; i++) b = b.transfer();") < 3
    );
}
