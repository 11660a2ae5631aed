//! Removes block parameters that can only ever have one value.
//!
//! ```text
//!     jump block1(v0)                     jump block1
//! block1(v1):                         block1:
//!     v2 = unbox<object> v1       ─▶      v2 = unbox<object> v0
//!     branch v3, block1(v1), block2       branch v3, block1, block2
//! ```
//!
//! A parameter whose arguments are all one value, or the parameter itself, is that value; and the value
//! dominates the block, since it is there on every way in. Each removal may expose others, so the parameters
//! that a removed one fed are looked at again. In a reducible graph that is enough for nested loops too.
//!
//! Arguments that are equal but are different nodes are left for `fold` and `gvn` to unite.

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_mir::{Cfg, Graph, Module, Node, Op};
use smallvec::SmallVec;

use crate::{Context, Pass, edit};

/// The pass `params`: removes block parameters that can only ever have one value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Params;

impl Pass for Params {
    fn name(&self) -> &'static str {
        "params"
    }

    fn description(&self) -> &'static str {
        "Removes block parameters that always have the same value"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let mut arguments: SecondaryMap<Node, SmallVec<[Node; 2]>> = SecondaryMap::new();
        let mut fed: SecondaryMap<Node, SmallVec<[Node; 2]>> = SecondaryMap::new();
        for edge in cfg.order().iter().flat_map(|&block| graph.blocks[block].terminator.edges()) {
            for (&parameter, &argument) in graph.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                arguments[parameter].push(argument);
                fed[argument].push(parameter);
            }
        }

        let blocks = cfg.order()[1..].iter().rev();
        let mut pending: Vec<_> =
            blocks.flat_map(|&block| &graph.blocks[block].parameters).copied().collect();
        let mut removed = EntitySet::new();
        while let Some(parameter) = pending.pop() {
            let Some(value) = only_value(graph, parameter, &arguments[parameter]) else { continue };
            if removed.insert(parameter) {
                graph.replace(parameter, value);
                let users = std::mem::take(&mut fed[parameter]);
                pending.extend(&users);
                if let Op::Parameter(_) = graph.op(value) {
                    fed[value].extend(users);
                }
            }
        }
        if !removed.is_empty() {
            edit::retain_parameters(graph, &cfg, |parameter| !removed.contains(parameter));
            graph.apply_replacements();
        }
    }
}

// ANCHOR: only_value
fn only_value(graph: &Graph, parameter: Node, arguments: &[Node]) -> Option<Node> {
    let mut values = arguments.iter().map(|&node| graph.resolve(node)).filter(|&node| node != parameter);
    values.next().filter(|&first| values.all(|value| value == first))
}
// ANCHOR_END: only_value
