//! Warp's code for a loop, made on any host.

use custom_backend::TARGET;
use patas::{Builder, CapturedOutput, Source, Stage};

#[test]
fn a_loop_keeps_its_numbers_unboxed_in_registers() {
    let builder = Builder::standard_with([TARGET]).only_tiers(&["interpreter"]).unwrap();
    let (mut engine, output) = (builder.build(&patas::lox::Lox).unwrap(), CapturedOutput::default());
    engine.set_output(output.clone());
    engine.run(Source::new("sum.lox", include_str!("../sum.lox"))).unwrap();
    assert_eq!(output.take(), "499500\n");

    let triple = TARGET.triple.parse().unwrap();
    insta::assert_snapshot!("sum", engine.dump("sum", &Stage::Assembly, Some(&triple)).unwrap());
}
