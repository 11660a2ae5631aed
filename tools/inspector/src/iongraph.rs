//! The graphs of a report in version 1 of the format of Mozilla's iongraph.
//!
//! Its layout wants each loop to have just one block that jumps back and does nothing else, so each gets one here.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::Report;
use crate::log::Ordered;
use crate::report::{Block, Detail, Node, Pass};

/// A `ptr` names one thing in every pass. Ids of different sorts get numbers that stay apart, and none gets zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thing {
    /// A node or a block.
    Own(u32),
    /// The end of that block, or the block that jumps back to it.
    Added(u32),
    /// The end of that added block.
    AddedEnd(u32),
}

impl Thing {
    fn ptr(self) -> u64 {
        match self {
            Self::Own(id) => 3 * u64::from(id) + 1,
            Self::Added(id) => 3 * u64::from(id) + 2,
            Self::AddedEnd(id) => 3 * u64::from(id) + 3,
        }
    }
}

impl Report {
    /// Writes the compiles that have graphs. A pass that changed nothing is left out.
    pub fn write_iongraph(&self, mut output: impl Write) -> io::Result<()> {
        write!(output, r#"{{"version":1,"functions":["#)?;
        let compiles = self.details.iter().map(|(&id, detail)| (&self.compiles[id], detail));
        for (index, (compile, detail)) in compiles.filter(|(_, detail)| !detail.passes.is_empty()).enumerate()
        {
            let function = &self.functions[compile.function];
            let place = compile.loop_header.or(function.extent.map(|[start, _]| start));
            let name =
                format!("{} {}", function.name, place.map(|it| self.file_and_line(it)).unwrap_or_default());
            let changes =
                detail.passes.chunk_by(|before, after| before.blocks == after.blocks).map(|same| &same[0]);
            let last = detail.passes.last().map(|last| pass(detail, last, true));
            let passes: Vec<_> = changes.map(|it| pass(detail, it, false)).chain(last).collect();
            write!(
                output,
                "{}{}",
                if index == 0 { "" } else { "," },
                json!({ "name": name, "passes": passes })
            )?;
        }
        writeln!(output, "]}}")
    }
}

/// The blocks in order, with those that jump back, each with its successors.
fn layout<'a>(blocks: &[&'a Block]) -> Ordered<Thing, (&'a Block, Vec<Thing>)> {
    let mut all = Ordered::default();
    for (index, &block) in blocks.iter().enumerate() {
        let target = |to| if block.loops.contains(&to) { Thing::Added(to) } else { Thing::Own(to) };
        all.insert(Thing::Own(block.id), (block, block.edges.iter().map(|edge| target(edge.to)).collect()));
        let next = blocks.get(index + 1).map_or(&[][..], |next| &next.loops);
        for &header in block.loops.iter().filter(|header| !next.contains(header)) {
            let data = all[&Thing::Own(header)].0;
            all.insert(Thing::Added(header), (data, vec![Thing::Own(header)]));
        }
    }
    all
}

fn pass(detail: &Detail, pass: &Pass, has_lir: bool) -> Value {
    let blocks: Vec<_> = pass.blocks.iter().map(|&index| &detail.blocks[index]).collect();
    let nodes_of = |block: &Block| {
        block.parameters.iter().chain(&block.nodes).map(|&it| &detail.nodes[it]).collect::<Vec<_>>()
    };
    let all = layout(&blocks);
    let id_of = |thing: &Thing| all.get_index_of(thing).expect("an edge leads to a block");
    let (mut predecessors, mut users) = (vec![Vec::new(); all.len()], FxHashMap::<u32, Vec<u32>>::default());
    all.values()
        .enumerate()
        .for_each(|(id, (_, next))| next.iter().for_each(|to| predecessors[id_of(to)].push(id)));
    for node in blocks.iter().flat_map(|block| nodes_of(block)) {
        node.operands.iter().for_each(|&operand| users.entry(operand).or_default().push(node.id));
    }

    // The ends of blocks are numbered after all nodes.
    let first_end = detail.nodes.iter().map(|node| node.id + 1).max().unwrap_or(0) as usize;
    let instruction = |thing: Thing, id: usize, op: String, inputs: &[u32], node: Option<&Node>| {
        let operands: String = inputs.iter().map(|input| format!(" v#{input}")).collect();
        json!({
            "ptr": thing.ptr(),
            "id": id,
            "opcode": if inputs.is_empty() { op } else { format!("{op} <-{operands}") },
            "attributes": Vec::from_iter(node.and_then(|node| node.exit.as_ref()).map(|_| "Guard")),
            "inputs": inputs,
            "uses": node.and_then(|node| users.get(&node.id)).map_or(&[][..], Vec::as_slice),
            "memInputs": [],
            "type": node.and_then(|node| node.ty.as_deref()).unwrap_or("None"),
        })
    };
    let block = |(id, (&thing, (block, successors))): (usize, (&Thing, &(&Block, Vec<Thing>)))| {
        let (attribute, instructions) = if thing == Thing::Own(block.id) {
            let nodes = nodes_of(block).into_iter();
            let nodes = nodes.map(|it| {
                instruction(Thing::Own(it.id), it.id as usize, it.op.clone(), &it.operands, Some(it))
            });
            let inputs: Vec<_> = block
                .operand
                .into_iter()
                .chain(block.edges.iter().flat_map(|it| it.arguments.clone()))
                .collect();
            let end =
                instruction(Thing::Added(block.id), first_end + id, block.end.to_owned(), &inputs, None);
            ((block.loops.first() == Some(&block.id)).then_some("loopheader"), nodes.chain([end]).collect())
        } else {
            (
                Some("backedge"),
                vec![instruction(Thing::AddedEnd(block.id), first_end + id, "jump".to_owned(), &[], None)],
            )
        };
        json!({
            "ptr": thing.ptr(),
            "id": id,
            "loopDepth": block.loops.len(),
            "attributes": Vec::from_iter(attribute),
            "predecessors": predecessors[id],
            "successors": successors.iter().map(id_of).collect::<Vec<_>>(),
            "instructions": instructions,
        })
    };
    let mir: Vec<_> = all.iter().enumerate().map(block).collect();
    let (name, lir) =
        if has_lir { ("allocated LIR", lir_blocks(detail, &all)) } else { (pass.name, Vec::new()) };
    json!({ "name": name, "mir": { "blocks": mir }, "lir": { "blocks": lir } })
}

/// For each block of MIR, the lines that came from it.
fn lir_blocks(detail: &Detail, all: &Ordered<Thing, (&Block, Vec<Thing>)>) -> Vec<Value> {
    let nodes =
        all.values().flat_map(|(block, _)| block.nodes.iter().map(|&it| (detail.nodes[it].id, block.id)));
    let (homes, mut lines): (FxHashMap<_, _>, _) = (nodes.collect(), vec![Vec::new(); all.len()]);
    for (index, line) in detail.allocated.iter().enumerate() {
        let home = line.node.and_then(|node| homes.get(&node).copied()).or(line.block);
        let Some(id) = home.and_then(|home| all.get_index_of(&Thing::Own(home))) else { continue };
        let source = line.node.map(Thing::Own).or(line.block.map(Thing::Added)).map(Thing::ptr);
        lines[id].push(json!({ "ptr": index + 1, "id": index, "mirPtr": source, "opcode": line.text.trim(), "defs": [] }));
    }
    let block = |(id, (thing, lines)): (usize, (&Thing, _))| json!({ "ptr": thing.ptr(), "id": id, "instructions": lines });
    all.keys().zip(lines).enumerate().map(block).collect()
}
