//! Makes passes of plain functions.

use patas::Pass;
use patas::mir::{Builder, Cfg, Graph, Module, Node};
use patas::passes::Context;

/// Offers each node to a rule. What the rule emits goes just before the node, and what it gives replaces it.
#[derive(Clone)]
pub struct Peephole(pub fn(&mut Builder, Node) -> Option<Node>);

impl Pass for Peephole {
    fn name(&self) -> &'static str {
        "peephole"
    }

    fn description(&self) -> &'static str {
        "Turns a multiplication by a power of two into a shift"
    }

    fn run(&self, Module { graph, .. }: &mut Module, context: &mut Context) {
        for &block in context.analysis::<Cfg>(graph).order() {
            for node in std::mem::take(&mut graph.blocks[block].nodes) {
                let (origin, exit) = (graph.nodes[node].origin, graph.nodes[node].exit);
                match self.0(&mut Builder { graph, block, origin, exit }, node) {
                    Some(better) if better != node => graph.replace(node, better),
                    _ => graph.blocks[block].nodes.push(node),
                }
            }
        }
        graph.apply_replacements();
    }
}

/// The pass `hoist`, around the function that the exercise asks for.
#[derive(Clone)]
pub struct Hoist(pub fn(&mut Graph, &mut Context));

impl Pass for Hoist {
    fn name(&self) -> &'static str {
        "hoist"
    }

    fn description(&self) -> &'static str {
        "Moves invariant nodes that cannot exit out of loops"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        self.0(&mut module.graph, context);
    }
}
