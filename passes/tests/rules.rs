//! The rule checker: every built-in rule passes it, and wrong ones do not.

use patas_passes::egg::{RULES, Ready, Rule, WrongRule};
use patas_passes::{Egg, rules};

fn refusal(rule: Rule) -> String {
    Egg::default().with_rules([rule]).expect_err(rule.name).to_string()
}

#[test]
fn each_built_in_rule_passes_its_check() {
    let refusals: Vec<_> =
        RULES.iter().filter_map(|rule| rule.check().err()).map(|it| it.to_string()).collect();
    assert!(refusals.is_empty(), "{}", refusals.join("\n"));
}

#[test]
fn built_in_rules_have_names_of_their_own() {
    for (index, rule) in RULES.iter().enumerate() {
        assert!(RULES[..index].iter().all(|other| other.name != rule.name), "{}", rule.name);
    }
}

#[test]
fn famous_mistakes_are_refused_with_a_counter_example() {
    let wrong = rules! {
        add_zero: (FAdd x 0.0) => x;
        times_zero: (FMul x 0.0) => 0.0;
        minus_itself: (FSub x x) => 0.0;
        over_itself: (FDiv x x) => 1.0;
        negation: (FSub 0.0 x) => (FNeg x);
        swapped_difference: (FNeg (FSub x y)) => (FSub y x);
        regroup_sum: (FAdd (FAdd x y) z) => (FAdd x (FAdd y z));
        regroup_product: (FMul (FMul x y) z) => (FMul x (FMul y z));
        reciprocal: (FDiv x 10.0) => (FMul x 0.1);
        half_and_back: (FMul (FMul x 0.5) 2.0) => x;
        root_of_square: (Sqrt (FMul x x)) => (FAbs x);
        halve: (Div x 2) => (Shr x 1);
        parity: (Rem x 2) => (And x 1);
        double_and_back: (Div (Mul x 2) 2) => x;
        successor: (Gt (Add x 1) x) => true;
        compare_by_difference: (Lt (Sub x y) 0) => (Lt x y);
        shl_twice(a: i64, b: i64): (Shl (Shl x a) b) => (Shl x {a + b});
        xor_rotation(a: i64): (Xor (Shl x a) (Ushr x {32 - a})) => (Rotl x a);
        widen_sum: (FAdd (Float x) (Float y)) => (Float (Add x y));
        unchecked: (Exact x) => (Truncate x);
        steered(x: Ready, y: Ready): (Sub x y) => 0 if x == y;
    };
    for rule in wrong {
        assert!(matches!(rule.check(), Err(WrongRule::Refuted { .. })), "{rule:?}");
    }
    insta::assert_snapshot!(wrong.map(refusal).join("\n"));
}

#[test]
fn values_near_the_constants_of_a_rule_are_tried() {
    let wrong = rules! {
        off_by_one: (Lt x 123_456) => (Le x 123_456);
        one_bad_bound(a: i64): (Lt x a) => (Lt x {a + i64::from(a == 777)});
        one_bad_constant(a: i64): (Add x a) => (Sub x {if a == 0x5eed_1234 { a } else { -a }});
        one_bad_double(c: f64): (FSub x c) => (FAdd x {if c == 6.25 { c } else { -c }});
    };
    assert_eq!(
        refusal(wrong[0]),
        "the rule `off_by_one` is wrong: with x = 123456, the left side gives false and the right gives true"
    );
    for rule in wrong {
        assert!(matches!(rule.check(), Err(WrongRule::Refuted { .. })), "{rule:?}");
    }
}

#[test]
fn rules_that_make_no_sense_are_refused() {
    let malformed = rules! {
        bare: x => (Add x 0);
        unbound: (Sub x x) => (Sub y y);
        undeclared(a: i64): (Sub x x) => {a - a};
        too_few: (Add x) => x;
        mixed: (FAdd x (Float x)) => x;
        wrong_result: (Float x) => x;
        wrong_literal: (FMul x 1) => x;
        wrong_declaration(c: i64): (FMul x c) => x if c == 1;
        exits: (Add x 0) => (Exact (Float x));
        never(a: i64): (Add x a) => x if a > i64::from(i32::MAX);
    };
    insta::assert_snapshot!(malformed.map(refusal).join("\n"));
}
