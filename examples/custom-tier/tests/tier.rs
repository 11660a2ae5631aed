//! Runs programs with the command that this crate builds.

use std::fs;
use std::path::Path;
use std::process::Command;

use custom_tier::tier;
use patas::{Builder, Place};

/// Nothing above the tier, so that functions stay in it.
const ALONE: &str = "--tiers interpreter,integer";

struct Run {
    output: String,
    /// Standard error.
    log: String,
}

impl Run {
    fn of(arguments: &[&str], options: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_custom-tier"));
        let done = command.args(arguments).args(options.split_whitespace()).output().unwrap();
        let [output, log] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(done.status.success(), "{arguments:?} {options}: {}\n{log}", done.status);
        Self { output, log }
    }

    fn traced(script: &str, options: &str) -> Self {
        Self::of(&["eval", script, "--trace-opt", "--trace-deopt", "--test-hooks"], options)
    }

    fn count(&self, text: &str) -> usize {
        self.log.matches(text).count()
    }

    fn hand_backs_in(&self, function: &str) -> usize {
        self.count(&format!("integer handed back to the interpreter in {function} "))
    }
}

/// Runs a script in the tier, with and without stress on the collector, and gives the run without.
fn agreeing_run(script: &str) -> Run {
    let expected = Run::traced(script, "--tiers interpreter").output;
    assert_eq!(Run::traced(script, &format!("{ALONE} --gc-stress")).output, expected);
    let run = Run::traced(script, ALONE);
    assert_eq!(run.output, expected);
    run
}

#[test]
fn the_command_lists_the_tier_and_its_setting() {
    let tiers = Run::of(&["list", "tiers"], "").output;
    let names: Vec<_> = tiers.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(names, ["interpreter", "integer", "baseline", "quick", "warp"]);
    assert!(Run::of(&["list", "settings"], "").output.contains("integer.threshold"));

    let script = "function f() { return 1; } for (var i = 0; i < 20; i++) f(); tierOf(f)";
    assert_eq!(Run::traced(script, "").output, "integer\n");
    assert_eq!(Run::traced(script, "--set integer.threshold=30").output, "interpreter\n");
}

#[test]
fn a_running_loop_moves_into_its_code_and_hands_back_where_it_overflows() {
    let script = "function sum(n) {
        var total = 0;
        for (var i = 0; i < n; i++) total = total + i * i;
        return total;
    }";
    let small = agreeing_run(&format!("{script} sum(1000)"));
    assert_eq!(small.output, "332833500\n");
    assert_eq!((small.count("integer compiled sum"), small.hand_backs_in("sum")), (1, 0));

    // Only the compiled code can hand back, and only in the 1,862nd iteration does it have cause to.
    assert_eq!(agreeing_run(&format!("{script} sum(1861)")).hand_backs_in("sum"), 0);
    let large = agreeing_run(&format!("{script} sum(1862)"));
    assert_eq!((large.output.as_str(), large.hand_backs_in("sum")), ("2150145431\n", 1));
}

#[test]
fn every_operation_agrees_with_the_interpreter_on_edge_values() {
    let run = agreeing_run(
        "var values = [0, -0, 1, -1, 7, 0.5, 46341, 2147483647, -2147483648, NaN, '2', null];
        var operators = ['+', '-', '*', '<', '<=', '>', '>=', '==='];
        operators.forEach(function (operator, index) {
            var body = index < 3 ? 'return a ? b' : 'if (a ? b) return 1; return 0';
            var f = Function('a', 'b', body.replace('?', operator)), line = [];
            values.forEach(function (a) {
                values.forEach(function (b) { var it = f(a, b); line.push(it === 0 ? 1 / it : it); });
            });
            print(line);
        });",
    );
    // Of the 8 × 144 calls, about a third have only int32s, and most of those finish in the tier.
    assert!((750..850).contains(&run.hand_backs_in("anonymous")), "{}", run.hand_backs_in("anonymous"));
}

#[test]
fn an_exception_after_a_hand_back_has_the_same_handler_and_stack() {
    let run = agreeing_run(
        "function inner(n, it) { var m = n * 2; return it.field + m; }
        function outer(n, it) { try { return inner(n + 1, it); } catch (error) { return error.stack; } }
        for (var i = 0; i < 20; i++) print(outer(i, i % 7 == 6 ? null : { field: [i] }));",
    );
    assert!(run.output.contains("TypeError") && run.output.contains("inner"), "{}", run.output);
    assert_eq!((run.hand_backs_in("inner"), run.hand_backs_in("outer")), (15, 15));
}

#[test]
fn endless_recursion_through_it_is_an_error_that_can_be_caught() {
    let run = agreeing_run(
        "function down(n) { return down(n + 1) + 1; }
        for (var i = 0; i < 2; i++) try { down(0); } catch (error) { print(error.name); }",
    );
    assert!(run.output.starts_with("RangeError\nRangeError\n"));
    assert!(run.hand_backs_in("down") > 100);
}

#[test]
fn going_to_and_fro_in_one_call_does_not_grow_the_stack() {
    let script = "function half(n) { for (var i = 0, total = 0; i < n; i++) total += i / 2; return total; }
        half(50000)";
    let run = Run::traced(script, &format!("{ALONE} --set policy.longest_budget=0"));
    assert_eq!(run.output, "624987500\n");
    assert!(run.hand_backs_in("half") > 49_000);
}

#[test]
fn a_running_loop_leaves_it_for_the_tiers_above() {
    let script = "function count(n) { for (var i = 0; i < n; i++); return i + currentTier(); } count(500)";
    let run = Run::traced(script, "");
    assert_eq!((run.output.as_str(), run.count("integer compiled count")), ("500baseline\n", 1));
    assert_eq!(run.hand_backs_in("count"), 0);
}

#[test]
fn it_can_stand_above_baseline() {
    let builder = Builder::standard().add_tier(tier(), Place::before("warp")).unwrap();
    let mut engine = builder.build(builder.language_for("js").unwrap()).unwrap();
    let script =
        "function mix(n) { for (var i = 0, x = 0; i < n; i++) x += i < 300 ? 1 : 0.5; return x; } mix(500)";
    assert_eq!(engine.evaluate(patas::Source::new("mix.js", script)).unwrap(), "400");
    let mix = engine.functions().into_iter().find(|function| function.location.name() == "mix");
    assert_eq!(mix.unwrap().tier, "integer");

    let error = Builder::standard().add_tier(tier(), Place::after("slow")).err().unwrap();
    assert_eq!(
        error.to_string(),
        "there is no tier `slow`; the known ones are: interpreter, baseline, quick, warp"
    );
}

/// Runs a folder of the engine's own scripts.
fn check_scripts(folder: &str, options: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../patas/tests/js").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "js")).collect();
    assert!(!scripts.is_empty());
    for script in scripts {
        let run = Run::of(&["run", script.to_str().unwrap(), "--eager", "--trace-opt"], options);
        assert_eq!(run.output, fs::read_to_string(script.with_extension("out")).unwrap(), "{script:?}");
        assert!(run.count("integer compiled") > 0, "{script:?}");
    }
}

#[test]
fn the_engines_own_scripts_print_the_same() {
    check_scripts("language", ALONE);
    for folder in ["language", "baseline", "bailouts"] {
        check_scripts(folder, "--verify");
    }
}
