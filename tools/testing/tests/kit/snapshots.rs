//! A pass from outside, tested as the book shows.

use patas::{Builder, Pipeline, Place};
use patas_testing::{optimise, run_case};

// ANCHOR: pass
use patas::mir::{Cfg, IntOp, Module, Op};
use patas::passes::{Context, Pass};
use patas_testing::{Error, assert_mir_snapshot, check_mir, check_programs};

/// `x & x` and `x | x` are `x`.
#[derive(Clone)]
struct Idempotent;

impl Pass for Idempotent {
    fn name(&self) -> &'static str {
        "idempotent"
    }

    fn description(&self) -> &'static str {
        "Drops a bitwise op of a value with itself"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        for &block in context.analysis::<Cfg>(graph).order() {
            for node in graph.blocks[block].nodes.clone() {
                if let (Op::Int(IntOp::And | IntOp::Or, _), &[left, right]) =
                    (graph.op(node), graph.operands(node))
                    && left == right
                {
                    context.remark(graph.nodes[node].origin, "dropped one");
                    graph.replace(node, left);
                }
            }
        }
        graph.apply_replacements();
    }
}
// ANCHOR_END: pass

// ANCHOR: snapshot
const MIR: &str = "
function f(x: int32) {
    same = int<and> x, x
    result = box<int32> same
    return result
}";

#[test]
fn an_and_with_itself_goes() {
    assert_mir_snapshot!(Idempotent, MIR);
}
// ANCHOR_END: snapshot

// ANCHOR: inline
#[test]
fn a_snapshot_may_be_inline() {
    assert_mir_snapshot!(Idempotent, MIR, @r#"
    function fn0 "f" {
    block0(v0: object, v1: boxed, v2: boxed, v3: int32):
        v4: boxed = box<int32> v3
        return v4
    }
    ; idempotent: dropped one
    "#);
}
// ANCHOR_END: inline

// ANCHOR: check
#[test]
fn the_pass_is_right() -> Result<(), Error> {
    check_mir(Idempotent, MIR)?;
    let coverage = check_programs(Idempotent)?;
    assert!(coverage.changed > 0, "no program gave the pass anything to do");
    Ok(())
}
// ANCHOR_END: check

#[test]
fn passes_may_be_given_in_any_way() -> Result<(), Error> {
    let expected = optimise(Idempotent, MIR)?;
    assert_eq!(optimise(Pipeline::new().then(Idempotent), MIR)?, expected);
    assert_eq!(optimise(Builder::default().passes(Pipeline::new().then(Idempotent)), MIR)?, expected);

    let builder = Builder::standard().add_pass(Idempotent, Place::after("gvn"))?;
    assert_eq!(run_case(&builder, "case.mir", &format!("; fires: idempotent{MIR}"))?, expected);
    assert_eq!(optimise("fold, dce", MIR)?, optimise(builder.passes.only(&["fold", "dce"])?, MIR)?);
    Ok(())
}
