//! Optimised code does the work of the hottest built-ins itself.

mod support;

use patas::Builder;
use support::{Run, eager};

/// Checks that `call`, once hot, has become code with `op` in it and no call of a function.
fn assert_replaced(call: &str, op: &str) {
    let script = format!(
        "function hot(i, x, list, text) {{ return {call}; }}
         var list = [];
         for (var i = 0; i < 50; i++) list[i] = i;
         for (var i = 0; i < 40; i++) hot(i, i + 0.5, list, 'the quick brown fox jumps over the lazy dog');"
    );
    let mut run = Run::of(&eager(Builder::standard()), &script);
    assert_eq!(run.report, None);
    let mir = run.dump("hot", "mir");
    assert!(mir.contains(op), "{call} lacks {op}:\n{mir}");
    assert!(!mir.contains("= call ") && !mir.contains("call_known"), "{call} is still a call:\n{mir}");
}

#[test]
fn math() {
    assert_replaced("Math.abs(i)", "select");
    assert_replaced("Math.abs(x)", "float_unary<abs>");
    assert_replaced("Math.sqrt(x)", "float_unary<sqrt>");
    assert_replaced("Math.floor(x)", "float_to_int32");
    assert_replaced("Math.round(x)", "float_unary<ceil>");
    assert_replaced("Math.min(i, 3)", "compare_int<less>");
    assert_replaced("Math.max(x, 3)", "compare_float<greater>");
    assert_replaced("Math.imul(i, i)", "int<mul>");
    assert_replaced("Math.sin(x)", "call_helper<sin>");
    assert_replaced("Math.pow(x, 2)", "call_helper<power>");
    assert_replaced("Math.random()", "call_helper<next_random>");
}

#[test]
fn arrays() {
    assert_replaced("list.push(i)", "store_at<int32_element>");
    assert_replaced("list.pop()", "store<length>");
    assert_replaced("new Array()", "allocate");
    assert_replaced("Array(i)", "call_helper<new_array>");
    assert_replaced("Array.isArray(list)", "call_helper<is_an_array>");
    assert_replaced("list.hasOwnProperty(i)", "call_helper<look_for_own>");
}

#[test]
fn strings() {
    assert_replaced("text.charCodeAt(i)", "load_at<latin1_unit>");
    assert_replaced("text.charAt(i)", "load_at<latin1_unit>");
    assert_replaced("String.fromCharCode(i)", "call_helper<from_unit>");
}
