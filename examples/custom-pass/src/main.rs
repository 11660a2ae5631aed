//! A branch whose arms only choose a value becomes a `select`, which the processor cannot mispredict.
//! The arms are empty, so both values exist before the branch, and nothing runs that did not run before.

use patas::mir::{self, Cfg, Edge, Graph, Module, Op, Terminator};
use patas::{Builder, Pass, Place, passes::Context};

#[derive(Clone)]
struct Choose;

impl Pass for Choose {
    fn name(&self) -> &'static str {
        "choose"
    }

    fn description(&self) -> &'static str {
        "Turns a branch that only chooses a value into a select"
    }

    fn run(&self, Module { graph, .. }: &mut Module, context: &mut Context) {
        for &block in context.analysis::<Cfg>(graph).order() {
            let Terminator::Branch(condition, edges) = &graph.blocks[block].terminator else { continue };
            let (condition, [yes, no]) = (*condition, edges.each_ref().map(|edge| skip_empty(graph, edge)));
            if yes.target != no.target {
                continue;
            }
            let origin = graph.nodes[condition].origin;
            let mut code = mir::Builder { graph, block, origin, exit: None };
            let pick = |(a, b)| if a == b { a } else { code.emit(Op::Select, &[condition, a, b]) };
            let chosen: Vec<_> = yes.arguments.into_iter().zip(no.arguments).map(pick).collect();
            code.jump(yes.target, &chosen);
            context.remark(origin, "a branch became a select");
        }
    }
}

/// Where an edge really leads, if its target does nothing but jump on.
fn skip_empty(graph: &Graph, edge: &Edge) -> Edge {
    let arm = &graph.blocks[edge.target];
    match &arm.terminator {
        Terminator::Jump(onward) if arm.nodes.is_empty() && arm.parameters.is_empty() => onward.clone(),
        _ => edge.clone(),
    }
}

fn main() -> Result<std::process::ExitCode, patas::Error> {
    Ok(patas_cli::main(Builder::standard().add_pass(Choose, Place::before("sink"))?))
}

#[test]
fn only_a_branch_with_empty_arms_becomes_a_select() {
    patas_testing::assert_mir_snapshot!(Choose, include_str!("../branches.mir"));
}
