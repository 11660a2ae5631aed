//! The rule on MIR, the rule in a running program, and a rule that is refused.

use std::process::Command;

use patas_testing::optimise;

// ANCHOR: snapshot
use patas::passes::{Egg, rules};
use patas_testing::assert_mir_snapshot;

const SECONDS: &str = "function seconds(start: int32) {
    jump head(start)
head(time: int32):
    in_hour = int<rem> time, 3600
    in_minute = int<rem> in_hour, 60
    next = int<add> time, 1
    more = compare_int<not_equal> in_minute, 7
    branch more, head(next), done
done:
    result = box<int32> in_minute
    return result
}";

#[test]
fn the_inner_remainder_goes() {
    assert_mir_snapshot!(custom_rule::egg().unwrap(), SECONDS);
}
// ANCHOR_END: snapshot

#[test]
fn it_stays_without_the_rule_or_where_the_condition_fails() {
    let remainders = |egg: Egg, mir: &str| optimise(egg, mir).unwrap().matches("= int<rem>").count();
    assert_eq!(remainders(Egg::default(), SECONDS), 2);
    assert_eq!(remainders(custom_rule::egg().unwrap(), &SECONDS.replace("3600", "100")), 2);
}

#[test]
fn it_fires_in_warp() {
    // Only code that is running can bail out, so the last call shows that the calls before it ran Warp's.
    let program = concat!(include_str!("../clock.js"), "secondsShown('1');");
    let mut command = Command::new(env!("CARGO_BIN_EXE_custom-rule"));
    command.args(["eval", program, "--eager", "--verify", "--trace-opt", "--trace-deopt"]);
    let run = command.output().unwrap();
    let [output, log] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let sum_for_a_day = 24 * 60 * (0..60).sum::<i32>();
    assert_eq!(output, format!("{sum_for_a_day}\n0\n"), "{log}");
    let (_, after_rewriting) = log.split_once("rewritten by nested_remainder").expect(&log);
    assert!(after_rewriting.contains("warp compiled secondsShown"), "{log}");
    assert!(after_rewriting.contains("bailout in secondsShown"), "{log}");
}

// ANCHOR: refused
#[test]
fn a_careless_condition_is_refused() {
    let careless = rules! {
        nested_remainder(a: i64, b: i64): (Rem (Rem x a) b) => (Rem x b) if b != 0 && a % b == 0;
    };
    assert_eq!(
        Egg::default().with_rules(careless).unwrap_err().to_string(),
        "the rule `nested_remainder` is wrong: with a = 0, b = 2, x = 1, \
         the left side gives 0 and the right gives 1"
    );
}
// ANCHOR_END: refused
