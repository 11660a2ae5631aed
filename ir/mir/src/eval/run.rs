//! Runs a whole graph, one op at a time.

use cranelift_entity::SecondaryMap;
use patas_bytecode::{Pc, Register};
use patas_layout::Value;

use super::{Machine, Stop};
use crate::{FunctionId, Graph, Node, Reason, Resume, Terminator};

/// An interpreter frame, as an exit would rebuild it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    pub pc: Pc,
    pub mode: Resume,
    pub registers: Vec<(Register, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Returned(Value),
    /// The frames are innermost first; a stub has none.
    Exited {
        reason: Reason,
        frames: Vec<Frame>,
    },
    /// The machine could not run a node, the graph reached `Unreachable`, or the steps ran out.
    Stuck,
}

/// Runs `graph` on a value for each entry parameter, through at most `steps` blocks.
pub fn run(graph: &Graph, arguments: &[u64], machine: &mut impl Machine, steps: usize) -> Outcome {
    let mut values: SecondaryMap<Node, u64> = SecondaryMap::new();
    let (mut block, mut arguments) = (Graph::ENTRY, arguments.to_vec());
    for _ in 0..steps {
        let data = &graph.blocks[block];
        data.parameters.iter().zip(&arguments).for_each(|(&parameter, &bits)| values[parameter] = bits);
        for &node in &data.nodes {
            let operands: Vec<_> = graph.operands(node).iter().map(|&operand| values[operand]).collect();
            match machine.step(graph, node, &operands) {
                Ok(bits) => values[node] = bits,
                Err(Stop::Exit(reason)) => {
                    return Outcome::Exited { reason, frames: frames(graph, node, &values) };
                }
                Err(Stop::Unsupported) => return Outcome::Stuck,
            }
        }
        let edge = match &data.terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch(condition, edges) => &edges[usize::from(values[*condition] == 0)],
            Terminator::Switch(index, edges) => &edges[(values[*index] as usize).min(edges.len() - 1)],
            Terminator::Return(result) => return Outcome::Returned(Value::from_bits(values[*result])),
            Terminator::Unreachable => break,
        };
        (block, arguments) = (edge.target, edge.arguments.iter().map(|&node| values[node]).collect());
    }
    Outcome::Stuck
}

fn frames(graph: &Graph, node: Node, values: &SecondaryMap<Node, u64>) -> Vec<Frame> {
    let points = graph.nodes[node].exit.into_iter().flat_map(|exit| graph.resume_chain(exit.resume));
    let boxed = |&(register, node): &(Register, Node)| (register, graph.ty(node).box_bits(values[node]));
    points
        .map(|point| Frame {
            function: point.function,
            pc: point.pc,
            mode: point.mode,
            registers: point.values.iter().map(boxed).collect(),
        })
        .collect()
}
