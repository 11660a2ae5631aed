//! Policies other than the standard one, and the table of thresholds.

mod support;

use patas::{Builder, Event};
use support::{Run, hooked, up_to};

// ANCHOR: leap
use patas::Policy;
use patas::bytecode::Pc;
use patas::settings::{Setting, Tunable, settings};
use patas::vm::{AfterDiscard, Promotion, Situation, TierId};

settings! {
    /// Goes straight to the top tier, and gives each function one chance there.
    struct Leap {
        /// How many calls and loop iterations are interpreted first.
        after: u16 = 10,
    }
}

impl Policy for Leap {
    fn promote(&self, situation: &mut Situation, loop_header: Option<Pc>) -> Option<Promotion> {
        let footing = situation.footing(loop_header);
        let top = situation.tiers_above(footing.tier).last()?;
        (footing.heat >= self.after.into()).then_some(Promotion::AtLoop(top))
    }

    fn budget(&self, _: &mut Situation) -> u16 {
        self.after
    }

    fn after_discard(&self, _: &mut Situation, _: TierId) -> AfterDiscard {
        AfterDiscard::GiveUp
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }
}
// ANCHOR_END: leap

fn standard() -> Builder {
    let mut builder = hooked(Builder::standard());
    builder.options.main_thread = true;
    builder
}

/// Prints each tier that `work` runs in, with the first call that does.
const CLIMB: &str = "
    function work() { return currentTier(); }
    function drive() {
        for (var call = 0, last; call < 200; call++) {
            var tier = work();
            if (tier !== last) print(last = tier, call);
        }
    }
    limitTier(drive, 'interpreter');
    drive();";

#[test]
fn a_policy_can_skip_a_tier_and_has_settings_of_its_own() {
    let leap = standard().policy(Leap::default());
    assert_eq!(Run::of(&leap, CLIMB).output, "interpreter 0\nwarp 10\n");
    assert!(leap.clone().set("policy.max_discards", 3).is_err());
    assert_eq!(Run::of(&leap.set("policy.after", 70).unwrap(), CLIMB).output, "interpreter 0\nwarp 70\n");
}

#[test]
fn a_policy_decides_what_follows_a_discard() {
    let script = "
        function twice(x) { return x + x; }
        function drive(x) { for (var i = 0; i < 50; i++) twice(x); print(tierOf(twice)); }
        limitTier(drive, 'interpreter');
        drive(1);
        drive('a');";
    let run = Run::of(&standard().policy(Leap::default()), script);
    assert_eq!(run.output, "warp\nbaseline\n");
    assert!(run.events.iter().any(|event| matches!(event, Event::CompileFailed { tier: "warp", .. })));
}

/// Asks for one tier every time, whether or not that makes sense.
#[derive(Clone)]
struct Insist(TierId);

impl Policy for Insist {
    fn promote(&self, _: &mut Situation, _: Option<Pc>) -> Option<Promotion> {
        Some(Promotion::AtLoop(self.0))
    }

    fn budget(&self, _: &mut Situation) -> u16 {
        0
    }

    fn after_discard(&self, _: &mut Situation, _: TierId) -> AfterDiscard {
        AfterDiscard::TryAgain
    }
}

/// Has something for each threshold to act on: many shapes, wrappers, intrinsics and wrong guesses.
const MIXED: &str = "
    function wrap(f) { return function (x) { return f(x); }; }
    var wrapped = [wrap(Math.abs), wrap(function (x) { return x + 1; }), wrap(Math.floor)], shapes = [];
    for (var i = 0; i < 10; i++) {
        var shape = Object.create({ get: i % 2 ? function () { return 1; } : function () { return 2; } });
        shape['key' + i] = shape.x = i;
        shapes.push(shape);
    }
    function step(i) {
        var shape = shapes[i % (i < 40 ? 2 : 10)];
        return Math.max(shape.x, shape.get()) + wrapped[i % 3](i < 60 ? i : i + 0.5);
    }
    for (var sum = 0, i = 0; i < 90; i++) sum += step(i);
    print(sum);";

#[test]
fn a_promotion_that_makes_no_sense_is_passed_over() {
    let expected = Run::of(&up_to("interpreter"), MIXED).output;
    let compiles = [0, 1, 2, 3].map(|tier| {
        let run = Run::of(&standard().policy(Insist(TierId::from_u32(tier))), MIXED);
        assert_eq!(run.output, expected);
        (run.compiled_by("baseline"), run.compiled_by("warp") > 0)
    });
    assert!(matches!(compiles, [(0, false), (1..=12, false), (0, true), (0, false)]), "{compiles:?}");
}

#[test]
fn thresholds_are_set_by_name() {
    let builder = standard().set("baseline.threshold", 5).unwrap().set("warp.threshold", 100).unwrap();
    assert_eq!(Run::of(&builder, CLIMB).output, "interpreter 0\nbaseline 5\nwarp 106\n");

    let script = "function get(it) { return it.x; } [{ x: 1 }, { a: 1, x: 1 }, { b: 1, x: 1 }].forEach(get);";
    let cache = |builder: Builder| Run::of(&builder, script).dump("get", "cache");
    assert!(cache(standard()).contains("polymorphic (3 stubs)"));
    assert!(cache(standard().set("sites.max_stubs", 2).unwrap()).contains("megamorphic"));
}

#[test]
fn a_function_that_one_tier_refuses_goes_on_to_the_next() {
    let builder = standard().set("baseline.largest", 0).unwrap().set("warp.threshold", 100).unwrap();
    assert_eq!(Run::of(&builder, CLIMB).output, "interpreter 0\nwarp 100\n");
}

/// The paths of all numeric settings but those of passes.
fn thresholds() -> Vec<String> {
    let rows = Builder::standard().passes(patas::Pipeline::new()).settings();
    rows.into_iter().filter(|row| row.value.parse::<u64>().is_ok()).map(|row| row.path).collect()
}

fn with_largest(builder: &Builder, path: &str) -> Builder {
    let maxima = [u64::MAX, u32::MAX.into(), u16::MAX.into(), u8::MAX.into()];
    maxima.iter().find_map(|value| builder.clone().set(path, value).ok()).expect("it is a number")
}

#[test]
fn no_value_of_a_threshold_changes_a_result() {
    let expected = Run::of(&up_to("interpreter"), MIXED).output;
    let quick = standard().set("baseline.threshold", 5).unwrap().set("warp.threshold", 20).unwrap();
    assert!(Run::of(&quick, MIXED).compiled_by("warp") > 2);

    let (mut all_zero, mut all_largest) = (quick.clone(), quick.clone());
    for path in thresholds() {
        for builder in [quick.clone().set(&path, 0).unwrap(), with_largest(&quick, &path)] {
            assert_eq!(Run::of(&builder, MIXED).output, expected, "{path}");
        }
        // Together too, but not so that nothing is compiled.
        let is_tier_limit = path.starts_with("warp.") || path.starts_with("baseline.");
        if !is_tier_limit {
            all_zero = all_zero.set(&path, 0).unwrap();
            all_largest = with_largest(&all_largest, &path);
        }
    }
    for builder in [all_zero, all_largest] {
        let builder = builder.set("warp.threshold", 0).unwrap().set("policy.waiting_budget", 1).unwrap();
        let run = Run::of(&builder, MIXED);
        assert_eq!(run.output, expected);
        assert!(run.compiled_by("warp") > 0);
    }
}
