//! Runs a whole graph, one op at a time.

use cranelift_entity::SecondaryMap;
use patas_bytecode::{Pc, Register};
use patas_layout::{Value, WORD};

use super::{Machine, Result, Stop};
use crate::{Barrier, Blank, FunctionId, Graph, Node, Reason, Recipe, Resume, Terminator, Type};

/// An interpreter frame, as an exit would rebuild it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Whose bytecode it runs.
    pub function: FunctionId,
    /// The instruction where the interpreter takes over.
    pub pc: Pc,
    /// Whether that instruction is still to run, or is in the middle of its call.
    pub mode: Resume,
    /// The live ones only, boxed.
    pub registers: Vec<(Register, Value)>,
}

/// How a [`run`] ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It reached a `Return`.
    Returned(Value),
    /// The frames are innermost first; a stub has none.
    Exited {
        /// Why the node failed.
        reason: Reason,
        /// What the interpreter would go on with.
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
                    let frames = frames(graph, node, &values, machine);
                    return frames.map_or(Outcome::Stuck, |frames| Outcome::Exited { reason, frames });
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

/// The frames of a node's exit. The cells that it describes are made in the machine.
fn frames(
    graph: &Graph,
    node: Node,
    values: &SecondaryMap<Node, u64>,
    machine: &mut impl Machine,
) -> Result<Vec<Frame>> {
    let Some(exit) = graph.nodes[node].exit else { return Ok(Vec::new()) };
    let inputs: Vec<_> = graph.exit_inputs(node).map(|input| (values[input], graph.ty(input))).collect();
    let boxed = match Recipe::of(graph, exit.resume) {
        Some(recipe) => follow(&recipe, &inputs, machine)?,
        None => inputs.iter().map(|&(bits, ty)| ty.box_bits(bits)).collect(),
    };
    let mut boxed = boxed.into_iter();
    let frames = graph.resume_chain(exit.resume).map(|point| Frame {
        function: point.function,
        pc: point.pc,
        mode: point.mode,
        registers: point.values.iter().map(|&(register, _)| register).zip(&mut boxed).collect(),
    });
    Ok(frames.collect())
}

fn follow(recipe: &Recipe, inputs: &[(u64, Type)], machine: &mut impl Machine) -> Result<Vec<Value>> {
    let input = |index: usize| inputs[index];
    let allocate = |blank: Blank| machine.allocate(blank.kind, blank.tag, &vec![0; blank.words - 1]);
    let addresses = recipe.blanks(input).into_iter().map(allocate).collect::<Result<Vec<_>>>()?;
    let mut written = Ok(());
    let values = recipe.fill(&addresses, input, |cell, offset, bits| {
        written = written.and(machine.write(cell, offset, WORD, bits, Barrier::Needed));
    });
    written.map(|()| values)
}
