//! The profilers, through an engine. Programs run by the clock, so that any machine takes enough samples.

use std::collections::HashMap;
use std::time::Duration;

use patas::js::JavaScript;
use patas::profile::{CpuProfile, Fate, Pace, Sample, Stacks, State};
use patas::{Builder, Engine, Options, Source};
use serde_json::Value;

/// `repeat(f)` calls `f` for a while after it has got hot.
const REPEAT: &str = "function repeat(f) {
    for (let i = 0; i < 3000; i++) f(3);
    for (const end = Date.now() + 400; Date.now() < end; ) f(20000);
}";

fn engine(builder: Builder) -> Engine {
    let options = Options { main_thread: true, test_hooks: true, ..builder.options };
    let mut engine = builder.options(options).build(&JavaScript).unwrap();
    engine.run(Source::new("repeat.js", REPEAT)).unwrap();
    engine
}

fn run(engine: &mut Engine, program: &str) {
    engine.run(Source::new("main.js", program)).unwrap();
}

fn sample(builder: Builder, pace: Pace, program: &str) -> CpuProfile {
    let mut engine = engine(builder);
    let profiler = engine.profile_cpu(pace).unwrap();
    run(&mut engine, program);
    engine.finish_cpu_profile(profiler)
}

/// Outermost first, with `+` before an inlined call.
fn path(profile: &CpuProfile, sample: &Sample) -> String {
    let calls: Vec<_> = profile.stacks.walk(sample.stack).collect();
    let name = |call: &&patas::profile::Call| {
        format!("{}{}", if call.is_inlined { '+' } else { '/' }, profile.stacks[call.function].name)
    };
    calls.iter().rev().map(name).collect()
}

/// A tenth of the samples must have this state, and a path that `fits`.
#[track_caller]
fn assert_common(builder: Builder, program: &str, state: State, fits: impl Fn(&str) -> bool) {
    let (profile, mut counts) =
        (sample(builder, Pace::even(Duration::from_millis(1)), program), HashMap::<_, usize>::new());
    profile.samples.iter().for_each(|it| *counts.entry((path(&profile, it), it.state)).or_default() += 1);
    let fitting = counts.iter().filter(|((path, own), _)| *own == state && fits(path));
    assert!(10 * fitting.map(|(_, count)| count).sum::<usize>() > profile.samples.len(), "{counts:?}");
}

fn tier(index: u32) -> State {
    State::Tier(patas::vm::TierId::from_u32(index))
}

/// An emulator gives signals only where a block starts, so `inner` has blocks of its own.
const NESTED: &str =
    "function inner(x) { for (let i = 0; i < 6; i++) x = (x / 3 + 1) / 7 / (x + 2); return x; }
    function outer(n) { let x = 0.5; for (let i = 0; i < n; i++) x = inner(x); return x; }
    repeat(outer);";

#[test]
fn a_sample_sees_through_inlining() {
    assert_common(Builder::standard(), NESTED, tier(2), |path| path.ends_with("outer+inner"));
}

#[test]
fn each_lower_tier_gives_the_whole_stack() {
    for (index, tiers) in [&["interpreter"][..], &["interpreter", "baseline"]].into_iter().enumerate() {
        let builder = Builder::standard().only_tiers(tiers).unwrap();
        assert_common(builder, NESTED, tier(index as u32), |path| path == "//repeat/outer/inner");
    }
}

#[test]
fn a_leaf_helper_is_charged_to_the_inlined_function_that_called_it() {
    let program = "function raise(x) { return x ** 0.37; }
        function outer(n) { let x = 0; for (let i = 0; i < n; i++) x += raise(i + 0.5); return x; }
        repeat(outer);";
    assert_common(Builder::standard(), program, State::Runtime, |path| path.ends_with("outer+raise"));
}

#[test]
fn built_ins_are_on_the_stack_also_when_they_call_back() {
    let program = "const text = JSON.stringify(Array.from({ length: 20 }, (_, i) => ({ i, name: 'x' + i })));
        function parse(n) { for (let i = 0; i < n / 100; i++) JSON.parse(text); }
        function visit(n) { return 'a'.replace(/a/, () => parse(n)); }
        repeat(visit);";
    let fits = |path: &str| path.replace('+', "/").ends_with("visit/replace//parse/parse");
    assert_common(Builder::standard(), program, State::Runtime, fits);
}

#[test]
fn a_deep_stack_keeps_its_innermost_frames() {
    let program = format!("function down(n) {{ return n ? down(n - 1) + 1 : eval(`{NESTED}`); }} down(600)");
    let fits = |path: &str| {
        let is_as_deep = path.matches('/').count() == Stacks::MAX_DEPTH;
        is_as_deep && path.starts_with("/(outer calls)/down/") && path.ends_with("/outer/inner")
    };
    assert_common(Builder::standard().only_tiers(&["interpreter"]).unwrap(), &program, tier(0), fits);
}

/// Functions and code die, frames are invalidated, and cells move, all between signals that come very often.
#[test]
fn sampling_is_safe_while_everything_changes() {
    let mut builder = Builder::standard();
    (builder.options.eager, builder.options.heap.stress) = (true, true);
    let program = "class A { m() { return 1; } }
        for (let n = 0, end = Date.now() + 700; Date.now() < end; n++) {
            const made = eval(`(function made(o, k) { let s = 0; for (let i = 0; i < 30; i++) s += o.m() + k(i); return [s]; })`);
            for (let j = 0; j < 9; j++) made(new A, i => { if (j == 8 && i == 9) A.prototype.m = () => n; return [i].map(x => x / 2)[0]; });
        }";
    let profile = sample(builder, Pace::even(Duration::from_micros(200)), program);
    let in_collector = profile.samples.iter().filter(|it| it.state == State::Collector);
    assert!(in_collector.map(|it| path(&profile, it)).any(|path| path.contains("made")));
}

#[test]
fn a_long_run_takes_fewer_samples_and_its_file_still_counts_milliseconds() {
    let program = "for (const end = Date.now() + 1000; Date.now() < end; );";
    let profile = sample(Builder::standard(), Pace::EASING, program);
    let millis = profile.samples.last().unwrap().at.as_millis() as usize;
    let spaced =
        profile.samples.windows(2).filter(|pair| pair[1].at - pair[0].at > Duration::from_micros(1500));
    assert!(spaced.count() > 0 && profile.samples.len() < millis, "{} in {millis} ms", profile.samples.len());

    let mut file = Vec::new();
    profile.write(&mut file).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&file).unwrap();
    let written = file["samples"].as_array().unwrap().len();
    assert!(written.abs_diff(millis) < millis / 4, "{written} in {millis} ms");
}

#[test]
fn short_tasks_between_waits_get_their_own_time() {
    let mut engine = engine(Builder::standard().only_tiers(&["interpreter"]).unwrap());
    run(&mut engine, "function work() { let sum = 0; for (let i = 0; i < 30000; i++) sum += i; }");
    let profiler = engine.profile_cpu(Pace::even(Duration::from_millis(5))).unwrap();
    for round in 0..200 {
        run(&mut engine, "work()");
        std::thread::sleep(Duration::from_micros(3000 + round * 37 % 2000));
    }
    let profile = engine.finish_cpu_profile(profiler);
    let time = |is_host| {
        let samples = profile.samples.iter().filter(|it| (it.state == State::Host) == is_host);
        samples.map(|it| it.busy).sum::<Duration>()
    };
    assert!(time(false) > 3 * time(true), "{:?} in the program, {:?} in the host", time(false), time(true));
}

#[test]
fn a_thread_has_one_sampler_at_a_time_and_dropping_the_engine_ends_it() {
    let (mut first, mut second) = (engine(Builder::standard()), engine(Builder::standard()));
    let _unfinished = first.profile_cpu(Pace::EASING).unwrap();
    assert!(second.profile_cpu(Pace::EASING).is_err());
    drop(first);
    assert!(second.profile_cpu(Pace::even(Duration::ZERO)).is_err());
    assert!(second.profile_cpu(Pace { last: Duration::ZERO, ..Pace::EASING }).is_err());
    let profiler = second.profile_cpu(Pace::EASING).unwrap();
    run(&mut second, NESTED);
    assert!(!second.finish_cpu_profile(profiler).samples.is_empty());
}

#[test]
fn sampled_allocations_add_up_to_what_was_allocated_and_what_survived() {
    let mut engine = engine(Builder::standard());
    let profiler = engine.profile_allocations().unwrap();
    run(
        &mut engine,
        "function junk() { return new Array(126).fill(0); }
         function keep() { return new Array(126).fill(1); }
         var last, kept = new Array(25000);
         for (let i = 0; i < 100000; i++) if (i % 4) last = junk(); else kept[i / 4] = keep();",
    );
    let profile = engine.finish_allocation_profile(profiler);
    let megabytes = |name: &str, survived: bool| {
        let is_by =
            |stack| profile.stacks.walk(stack).any(|call| &*profile.stacks[call.function].name == name);
        let all = profile
            .allocations
            .iter()
            .filter(|it| is_by(it.stack) && (it.fate == Fate::Survived) == survived);
        all.map(|it| it.bytes).sum::<u64>() as f64 / 1e6
    };
    // Each array is 1,048 bytes.
    assert!((68.0..89.0).contains(&megabytes("junk", false)), "{}", megabytes("junk", false));
    assert!((20.0..32.0).contains(&megabytes("keep", true)), "{}", megabytes("keep", true));
    assert!(megabytes("junk", true) < 1.0 && megabytes("keep", false) < 1.0);
}

/// The ids of the objects of a class.
fn snapshot(engine: &mut Engine, class: &str) -> Vec<u64> {
    let mut json = Vec::new();
    engine.write_heap_snapshot(&mut json).unwrap();
    let snapshot: Value = serde_json::from_slice(&json).unwrap();
    let nodes = snapshot["nodes"].as_array().unwrap().chunks(7);
    let objects =
        nodes.filter(|node| node[0] == 3 && snapshot["strings"][node[1].as_u64().unwrap() as usize] == class);
    objects.map(|node| node[2].as_u64().unwrap()).collect()
}

#[test]
fn an_object_keeps_its_id_while_it_moves() {
    let mut builder = Builder::standard();
    builder.options.heap.stress = true;
    let mut engine = engine(builder);
    run(&mut engine, "class Mark {} var marks = [new Mark, new Mark];");
    let before = snapshot(&mut engine, "Mark");
    run(&mut engine, "gc(); marks.push(new Mark);");
    let after = snapshot(&mut engine, "Mark");
    assert!(
        before.len() == 2 && after.len() == 3 && before.iter().all(|id| after.contains(id)),
        "{before:?} {after:?}"
    );
}

#[test]
fn a_watched_array_may_lose_its_front() {
    let mut engine = engine(Builder::standard());
    let profiler = engine.profile_allocations().unwrap();
    run(
        &mut engine,
        "var queue = new Array(300000).fill('x'); for (let i = 0; i < 100000; i++) queue.shift();",
    );
    snapshot(&mut engine, "Array");
    run(
        &mut engine,
        "for (let i = 0; i < 100000; i++) queue.shift(); var other = new Array(50000).fill(0); gc();",
    );
    let profile = engine.finish_allocation_profile(profiler);
    assert!(profile.allocations.iter().any(|it| it.bytes > 1_500_000 && it.fate == Fate::Survived));
}
