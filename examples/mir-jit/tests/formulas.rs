//! Compiled formulas give the right values and errors.

use std::f64::consts::PI;
use std::process::Command;

use mir_jit::Formula;
use patas::standalone::MirJit;

fn compile(text: &str) -> Formula {
    Formula::compile(&MirJit::standard().unwrap(), text).unwrap()
}

#[test]
fn a_formula_gives_what_rust_does() {
    type Reference = fn(f64) -> f64;
    let cases: [(&str, Reference); 6] = [
        ("x", |x| x),
        ("1 - 2 - x * 3 / 4", |x| 1.0 - 2.0 - x * 3.0 / 4.0),
        ("-(x + .5) * (x + 0.5)", |x| -(x + 0.5) * (x + 0.5)),
        ("sqrt(abs(x)) + sin(x) * exp(-x)", |x| x.abs().sqrt() + x.sin() * (-x).exp()),
        ("-1.5 ^ x ^ 3", |x| -(1.5f64.powf(x.powf(3.0)))),
        ("1 / (x * 0)", |x| 1.0 / (x * 0.0)),
    ];
    for (text, reference) in cases {
        let formula = compile(text);
        for x in [0.0, -0.0, 1.0, -2.5, 1e-300, 7.25] {
            assert_eq!(formula.value.call(x).unwrap().to_bits(), reference(x).to_bits(), "{text} at {x}");
        }
    }
}

#[test]
fn the_loop_integrates() {
    let area = |text, from, to| compile(text).integral.call(from, to, 100_000).unwrap();
    assert!((area("4 * sqrt(1 - x * x)", 0.0, 1.0) - PI).abs() < 1e-6);
    assert!((area("sin(x)", 0.0, PI) - 2.0).abs() < 1e-9);
}

#[test]
fn a_failed_guard_names_its_place_and_only_fails_if_it_is_reached() {
    let formula = compile("sqrt(x) + sqrt(x - 1)");
    let offset_at = |x| formula.value.call(x).map_err(|exited| exited.position.0);
    assert_eq!([-1.0, 0.5, 1.0].map(offset_at), [Err(0), Err(10), Ok(1.0)]);

    let never = compile("sqrt(-1)").integral;
    assert!(never.call(0.0, 1.0, 1).is_err() && never.call(0.0, 1.0, 0).is_ok());
}

#[test]
fn the_optimiser_shares_equal_calls() {
    let mut jit = MirJit::standard().unwrap();
    jit.optimiser.options.notes = true;
    let formula = Formula::compile(&jit, "sin(x) * sin(x) + sin(x)").unwrap();
    assert_eq!(formula.value.listings().unwrap().lir.matches("call_leaf").count(), 1);
}

#[test]
fn the_command_prints_a_result_or_a_clear_error() {
    let run = |arguments: &[&str]| {
        let done = Command::new(env!("CARGO_BIN_EXE_mir-jit")).args(arguments).output().unwrap();
        String::from_utf8(if done.status.success() { done.stdout } else { done.stderr }).unwrap()
    };
    assert_eq!(run(&["x * x + 1", "3"]), "10\n");
    assert!(run(&["4 * sqrt(1 - x * x)", "0", "1"]).starts_with("3.14159265"));
    assert_eq!(
        run(&["1 + sqrt(x)", "-1"]),
        "error: the square root at column 5 was given a negative number or NaN\n"
    );
    assert_eq!(run(&["(x + 1", "0"]), "error: expected `)` at column 7\n");
    assert_eq!(run(&["x y", "0"]), "error: expected an operator at column 3\n");
    assert_eq!(run(&["x", "é"]), "error: `é` is not a number\n");
    assert!(run(&[&"(".repeat(5000), "0"]).contains("nest 100 deep"));
}
