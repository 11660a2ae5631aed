//! The format itself: flat lists of numbers, in which each node's edges follow those of the node before.

use std::io::{self, Write};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};
use serde_json::json;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeIndex(pub u32);

/// In the order of [`NODE_TYPES`], which is V8's, since some readers assume it.
#[derive(Clone, Copy)]
pub enum NodeType {
    Hidden,
    Array,
    String,
    Object,
    Code,
    Closure,
    Native = 8,
    Synthetic,
    Rope,
    Shape = 14,
}

#[rustfmt::skip]
const NODE_TYPES: [&str; 15] = [
    "hidden", "array", "string", "object", "code", "closure", "regexp", "number", "native", "synthetic",
    "concatenated string", "sliced string", "symbol", "bigint", "object shape",
];

/// In the order of [`EDGE_TYPES`]. Elements and hidden edges have an index, and the others a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EdgeType {
    Variable,
    Element,
    Property,
    Internal,
    Hidden,
    Shortcut,
    Weak,
}

const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];
const NODE_FIELDS: [&str; 7] =
    ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"];

struct Node {
    ty: NodeType,
    name: u32,
    id: u32,
    bytes: u32,
    first_edge: usize,
}

struct Edge {
    ty: EdgeType,
    name_or_index: u32,
    to: NodeIndex,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    strings: IndexSet<Box<str>, FxBuildHasher>,
}

/// A JSON array that is made as it is written.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

impl Graph {
    fn intern(&mut self, text: &str) -> u32 {
        self.strings.get_index_of(text).unwrap_or_else(|| self.strings.insert_full(text.into()).0) as u32
    }

    /// The edges that are added next are its own.
    pub fn add_node(&mut self, ty: NodeType, name: &str, id: u32, bytes: usize) {
        let (name, bytes) = (self.intern(name), bytes.try_into().unwrap_or(u32::MAX));
        self.nodes.push(Node { ty, name, id, bytes, first_edge: self.edges.len() });
    }

    pub fn add_edge(&mut self, ty: EdgeType, name: &str, to: NodeIndex) {
        let name_or_index = self.intern(name);
        self.edges.push(Edge { ty, name_or_index, to });
    }

    pub fn add_indexed_edge(&mut self, ty: EdgeType, index: u32, to: NodeIndex) {
        self.edges.push(Edge { ty, name_or_index: index, to });
    }

    pub fn add_elements(&mut self, targets: impl IntoIterator<Item = NodeIndex>) {
        (1..).zip(targets).for_each(|(index, to)| self.add_indexed_edge(EdgeType::Element, index, to));
    }

    fn edges_of(&self, index: usize) -> &[Edge] {
        let end = self.nodes.get(index + 1).map_or(self.edges.len(), |next| next.first_edge);
        &self.edges[self.nodes[index].first_edge..end]
    }

    /// Some nodes from which all those can be reached that the root cannot reach.
    pub fn sources_of_the_unreachable(&self) -> Vec<NodeIndex> {
        let strong = |index| {
            self.edges_of(index).iter().filter(|it| it.ty != EdgeType::Weak).map(|it| it.to.0 as usize)
        };
        let all = 0..self.nodes.len();
        let mut has_holder = vec![false; all.len() + 1];
        all.clone().flat_map(strong).for_each(|index| has_holder[index] = true);
        let (mut is_reached, mut sources) = (vec![false; all.len()], Vec::new());
        // The root is first. What is left after those that nothing holds is in cycles.
        for source in all.clone().filter(|&index| !has_holder[index]).chain(all) {
            sources.extend((source > 0 && !is_reached[source]).then_some(NodeIndex(source as u32)));
            let mut pending = vec![source];
            while let Some(index) = pending.pop() {
                if is_reached.get_mut(index).is_some_and(|it| !std::mem::replace(it, true)) {
                    pending.extend(strong(index));
                }
            }
        }
        sources
    }

    /// Readers stream the file, and so expect its parts in this order, each on a line of its own.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        let meta = json!({
            "node_fields": NODE_FIELDS,
            "node_types": [NODE_TYPES, "string", "number", "number", "number", "number", "number"],
            "edge_fields": ["type", "name_or_index", "to_node"],
            "edge_types": [EDGE_TYPES, "string_or_number", "node"],
            "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
            "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
            "sample_fields": ["timestamp_us", "last_assigned_id"],
            "location_fields": ["object_index", "script_id", "line", "column"],
        });
        let (node_count, edge_count) = (self.nodes.len(), self.edges.len());
        let head = json!({ "meta": meta, "node_count": node_count, "edge_count": edge_count, "trace_function_count": 0 });
        let node = |(index, it): (_, &Node)| {
            [it.ty as u32, it.name, it.id, it.bytes, self.edges_of(index).len() as u32, 0, 0]
        };
        let edge = |it: &Edge| {
            [it.ty as u64, it.name_or_index.into(), u64::from(it.to.0) * NODE_FIELDS.len() as u64]
        };

        write!(output, "{{\"snapshot\":{head},\n\"nodes\":")?;
        serde_json::to_writer(&mut output, &Streamed(|| self.nodes.iter().enumerate().flat_map(node)))?;
        write!(output, ",\n\"edges\":")?;
        serde_json::to_writer(&mut output, &Streamed(|| self.edges.iter().flat_map(edge)))?;
        for empty in ["trace_function_infos", "trace_tree", "samples", "locations"] {
            write!(output, ",\n\"{empty}\":[]")?;
        }
        write!(output, ",\n\"strings\":")?;
        serde_json::to_writer(&mut output, &Streamed(|| self.strings.iter()))?;
        writeln!(output, "}}")
    }
}
