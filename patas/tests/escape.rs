//! What escape analysis is for: hot loops that allocate nothing. And its hardest case: a collection in the middle
//! of a bailout that is making cells.

mod support;

use patas::{Builder, Event};
use support::{Run, eager, hooked, stressed};

/// Runs a script, and warms up its `work(count)`.
fn warmed_up(builder: Builder, script: &str) -> Run {
    let script = format!("{script}; for (var round = 0; round < 40; round++) work.apply(null, [20]); gc();");
    let run = Run::of(&hooked(builder), &script);
    assert_eq!(run.report, None);
    run
}

fn work(run: Run, count: u32) -> Run {
    run.then(&format!("print(tierOf(work), work.apply(null, [{count}]));"))
}

fn collections(run: &Run) -> usize {
    run.events.iter().filter(|event| matches!(event, Event::Collected(_))).count()
}

/// The loop makes enough to fill the nursery several times, so with the pass it must make next to nothing.
fn assert_allocates_nothing(script: &str) {
    let without = Builder::standard().edit_passes(|passes| passes.without("escape")).unwrap();
    let plain = work(warmed_up(eager(without), script), 300_000);
    let run = work(warmed_up(eager(Builder::standard()), script), 300_000);
    assert!(run.output.starts_with("warp "), "{}", run.output);
    assert_eq!(run.output, plain.output);
    assert!(collections(&plain) > 0);
    assert_eq!(collections(&run), 0);
}

/// The loop is entered with real objects, so its first turn must be peeled for the later ones to need none.
#[test]
fn a_loop_that_is_entered_while_it_runs() {
    let script = "
        function Vector(x, y, z) { this.x = x; this.y = y; this.z = z; }
        function plus(a, b) { return new Vector(a.x + b.x, a.y + b.y, a.z + b.z); }
        function work(count) {
            var place = new Vector(0.5, 0.5, 0.5), step = new Vector(0.25, 0.5, 1.5);
            for (var i = 0; i < count; i++) place = plus(place, step);
            return place.x;
        }
        print(work(300000));";
    let run = Run::of(&eager(Builder::standard()), script);
    assert_eq!(run.output, "75000.5\n");
    assert_eq!(collections(&run), 0);
}

#[test]
fn vectors_with_temporaries() {
    assert_allocates_nothing(
        "function Vector(x, y) { this.x = x; this.y = y; }
        Vector.prototype.plus = function (other) { return new Vector(this.x + other.x, this.y + other.y); };
        Vector.prototype.times = function (k) { return new Vector(this.x * k, this.y * k); };
        function work(count) {
            var place = new Vector(0.5, 0.25), speed = new Vector(1.5, 2.5);
            for (var i = 0; i < count; i++) place = place.plus(speed.times(0.125));
            return place.x + place.y;
        }",
    );
}

#[test]
fn results_in_pairs_and_lists_of_arguments() {
    assert_allocates_nothing(
        "function halves(n) { return [n >> 1, n & 1]; }
        function ordered(a, b) { return a < b ? { low: a, high: b } : { low: b, high: a }; }
        function last() { return arguments[arguments.length - 1]; }
        function work(count) {
            for (var i = 0, sum = 0; i < count; i++) {
                var parts = halves(i & 7), range = ordered(parts[0], parts[1]);
                sum += last(i, range.high - range.low);
            }
            return sum;
        }",
    );
}

#[test]
fn callbacks_of_a_shared_function() {
    assert_allocates_nothing(
        "function twice(action) { action(1); action(2); }
        twice(function () {});
        twice(function (n) { return n; });
        function tally(start) { var sum = start; twice(function (n) { sum += n; }); return sum; }
        function work(count) {
            for (var i = 0, sum = 0; i < count; i++) sum = tally(sum);
            return sum;
        }",
    );
}

#[test]
fn an_iterator_made_of_closures() {
    assert_allocates_nothing(
        "function upTo(end) {
            var i = 0;
            return { next: function () { return i < end ? { value: i++, done: false } : { value: 0, done: true }; } };
        }
        function work(count) {
            for (var i = 0, sum = 0; i < count; i++) {
                for (var numbers = upTo(3), step = numbers.next(); !step.done; step = numbers.next()) sum += step.value;
            }
            return sum;
        }",
    );
}

#[test]
fn an_object_that_escapes_on_a_rare_path() {
    assert_allocates_nothing(
        "var found;
        function work(count) {
            for (var i = 0, sum = 0; i < count; i++) {
                var entry = { index: i, parts: [i & 3, 1] };
                sum += entry.parts[0];
                if (i % 1000 === 7) found = entry;
            }
            return sum + found.index + found.parts[0];
        }",
    );
}

/// A throw discards no code, so every call of `attempt` bails out and makes the whole ring. Nothing else is
/// allocated but `young`, which the ring holds and which must not be lost or moved meanwhile.
#[test]
fn collections_while_a_bailout_makes_cells() {
    let script = "
        function attempt(young, n) {
            var count = n, first = { next: null, young: young };
            var second = { next: first, list: [n + 0.5, n], read: function () { return count++; } };
            first.next = { next: second, list: [first, young, second] };
            try { throw 1; } catch (thrown) {
                var third = first.next, isRing = third.next === second && second.next === first;
                var isKept = first.young === young && third.list[1].n === n && third.list[2] === second;
                return isRing && isKept && second.read() + second.read() === 2 * second.list[0] ? 1 : 0;
            }
        }
        limitTier(work, 'baseline');
        function work(count) {
            for (var i = 0, right = 0; i < count; i++) right += attempt({ n: i }, i);
            return right;
        }";
    let mut checked = stressed(eager(Builder::standard()));
    checked.options.heap.verify = true;
    let run = warmed_up(checked, script);
    let is_removal =
        |event: &&Event| matches!(event, Event::Remark { text, .. } if text == "allocation removed");
    assert!(run.events.iter().filter(is_removal).count() >= 9);
    let run = work(run, 3000);
    assert_eq!(run.output, "baseline 3000\n");
    assert_eq!(run.events.iter().filter(|event| matches!(event, Event::Bailout { .. })).count(), 3000);
    assert!(collections(&run) > 10);
}
