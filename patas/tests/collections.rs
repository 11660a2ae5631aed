//! What scripts alone cannot show of JavaScript's collections: what they keep alive, and how they are compiled.

mod support;

use patas::Builder;
use support::{Run, eager, hooked, stressed, up_to};

/// Each script is a job of its own. A few dead objects may stay pinned by the native stack, so the scripts ask
/// about most of them.
#[test]
fn weak_references_die_between_jobs_and_are_cleaned_up_once() {
    let setup = "
        var COUNT = 40, map = new WeakMap(), set = new WeakSet(), references = [], cleaned = [];
        var registry = new FinalizationRegistry(index => cleaned.push(index)), kept = [], cancelled = {};
        function add(index) {
            var key = index % 3 ? Object.freeze({}) : Symbol(), value = { key, index };
            map.set(key, value);
            set.add(key);
            references.push(new WeakRef(value));
            registry.register(key, index, index % 4 == 1 ? cancelled : key);
            if (index % 4 == 0) kept.push(key);
        }
        for (var index = 0; index < COUNT; index++) add(index);
        print(registry.unregister(cancelled), registry.unregister(cancelled));

        var first = {};
        for (var index = 0, link = first; index < COUNT; index++) map.set(link, link = {});
        link = null;
        function alive() { return references.filter(reference => reference.deref()).length; }
        gc();
        print(alive());";
    let collect = "
        gc();
        print(alive() >= kept.length && alive() < COUNT / 2);
        print(kept.map(key => set.has(key) && map.get(key).index).join());
        for (var length = 0, link = first; map.has(link); link = map.get(link)) length++;
        print(length);";
    let check = "
        print(cleaned.length > COUNT / 4, cleaned.every(index => index % 4 > 1));
        print(new Set(cleaned).size == cleaned.length, registry.unregister(kept[0]));";
    for builder in [up_to("interpreter"), eager(Builder::standard()), stressed(eager(Builder::standard()))] {
        let mut run = Run::of(&hooked(builder), setup);
        assert_eq!(run.output, "true false\n40\n");
        run = run.then(collect);
        assert!(run.output.ends_with("true\n0,4,8,12,16,20,24,28,32,36\n40\n"), "{}", run.output);
        run = run.then("gc();").then(check);
        assert!(run.output.ends_with("true true\ntrue true\n"), "{}", run.output);
    }
}

#[test]
fn an_idle_iterator_keeps_nothing_alive_while_its_map_churns() {
    let alive_after = |steps: u32| {
        let script = format!(
            "var map = new Map([[-1, 0]]), idle = map.keys();
            idle.next();
            for (var key = 0; key < {steps}; key++) map.set(key, [key]).delete(key - 10);
            gc();
            print({steps} - idle.next().value);"
        );
        let run = Run::of(&hooked(Builder::standard()), &script);
        assert_eq!(run.output, "10\n");
        run.bytes_alive()
    };
    assert!(alive_after(50_000) < alive_after(10_000) + 50_000);
}

#[test]
fn warp_reaches_a_table_without_calling_its_methods() {
    let script = "
        var map = new Map();
        function work(key, values) {
            if (!map.has(key)) map.set(key, key);
            map.delete(key - 3);
            return map.get(key) + map.size + values.next().value;
        }
        for (var round = 0; round < 60; round++) var last = work.apply(null, [round, new Set([100]).values()]);
        print(tierOf(work), last);";
    let mut run = Run::of(&hooked(eager(Builder::standard())), script);
    assert_eq!(run.output, "warp 162\n");
    let mir = run.dump("work", "mir");
    for helper in ["has", "set", "delete", "get", "step"] {
        assert!(mir.contains(&format!("call_helper<collection_{helper}>")), "{mir}");
    }
    assert!(mir.contains("load<table_length>") && !mir.contains("call_known"), "{mir}");
}
