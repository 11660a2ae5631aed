//! MIR as text. Blocks and values are numbered afresh in the order printed, so that a listing depends only
//! on what the graph means, and not on the edits that made it.

use std::fmt;

use cranelift_entity::SecondaryMap;
use pretty::RcDoc;

use crate::payload::snake_case;
use crate::{
    Block, Cfg, Constant, Convention, Edge, Exit, Graph, Loops, Module, Node, Op, Speculator, Terminator,
};

const WIDTH: usize = 120;
const COMMENT_COLUMN: usize = 56;

struct Printer<'a> {
    module: &'a Module,
    graph: &'a Graph,
    order: Vec<Block>,
    loops: Loops,
    blocks: SecondaryMap<Block, usize>,
    values: SecondaryMap<Node, Option<usize>>,
}

impl Module {
    /// One of the module's graphs as text. The module's own `Display` gives them all.
    pub fn listing(&self, graph: &Graph) -> String {
        fmt::from_fn(|f| Printer::new(self, graph).graph(f)).to_string()
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::new(self, &self.graph).graph(f)?;
        let mut candidates = self.functions.values().filter_map(|function| function.body.as_ref());
        candidates.try_for_each(|body| writeln!(f).and_then(|()| Printer::new(self, body).graph(f)))
    }
}

/// `head` and then `items` between commas, wrapped if they are many.
fn list(head: String, items: impl IntoIterator<Item = String>, tail: &str) -> String {
    let items = RcDoc::<()>::intersperse(items, RcDoc::text(",").append(RcDoc::softline())).nest(8);
    RcDoc::text(head).append(items).append(tail).pretty(WIDTH).to_string().trim_end().to_owned()
}

fn commented(text: &str, comments: &[String]) -> String {
    if comments.is_empty() {
        text.to_owned()
    } else {
        format!("{text:COMMENT_COLUMN$} ; {}", comments.join("; "))
    }
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, graph: &'a Graph) -> Self {
        let cfg = Cfg::new(graph);
        let loops = Loops::new(&cfg);
        let order = loops.contiguous_order(&cfg);
        let (mut blocks, mut values) = (SecondaryMap::new(), SecondaryMap::new());
        order.iter().enumerate().for_each(|(number, &block)| blocks[block] = number);
        let nodes = order
            .iter()
            .flat_map(|&block| graph.blocks[block].parameters.iter().chain(&graph.blocks[block].nodes));
        let with_value = nodes.filter(|&&node| graph.nodes[node].ty.is_some());
        with_value.enumerate().for_each(|(number, &node)| values[node] = Some(number));
        Self { module, graph, order, loops, blocks, values }
    }

    fn graph(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.graph.function().map_or(String::new(), |id| {
            let name = self.module.functions.get(id).map_or("", |function| &function.name);
            format!(" {id} {name:?}")
        });
        match &self.graph.convention {
            Convention::Function => writeln!(f, "function{name} {{")?,
            Convention::Replacement(registers) => writeln!(f, "replacement{name} {registers:?} {{")?,
            Convention::Stub => writeln!(f, "stub {{")?,
        }
        self.order.iter().try_for_each(|&block| self.block(f, block))?;
        writeln!(f, "}}")
    }

    fn block(&self, f: &mut fmt::Formatter<'_>, block: Block) -> fmt::Result {
        let data = &self.graph.blocks[block];
        let name = format!("{}block{}", if data.cold { "cold " } else { "" }, self.blocks[block]);
        let head = match &data.parameters[..] {
            [] => format!("{name}:"),
            parameters => {
                list(format!("{name}("), parameters.iter().map(|&node| self.definition(node)), "):")
            }
        };
        let role = self.loops.innermost(block).map(|id| match self.loops.all[id].header {
            header if header == block => "loop header".to_owned(),
            header => format!("in loop block{}", self.blocks[header]),
        });
        let notes = data
            .parameters
            .iter()
            .filter_map(|node| Some(format!("{} {}", self.value(*node), self.note(*node)?)));
        writeln!(f, "{}", commented(&head, &role.into_iter().chain(notes).collect::<Vec<_>>()))?;
        data.nodes.iter().try_for_each(|&node| writeln!(f, "{}", self.node(node)))?;

        let edges = data.terminator.edges().iter().map(|edge| self.edge(edge));
        let name = match data.terminator {
            Terminator::Jump(_) => "jump",
            Terminator::Branch(..) => "branch",
            Terminator::Switch(..) => "switch",
            Terminator::Return(_) => "return",
            Terminator::Unreachable => "unreachable",
        };
        let operand = data.terminator.operand().map(|node| self.value(node));
        writeln!(f, "{}", list(format!("    {name} "), operand.into_iter().chain(edges), ""))
    }

    fn node(&self, node: Node) -> String {
        let data = &self.graph.nodes[node];
        let result = data.ty.map_or(String::new(), |_| format!("{} = ", self.definition(node)));
        let mut text =
            list(format!("    {result}{} ", data.op), data.operands.iter().map(|&v| self.value(v)), "");
        if let Some(exit) = data.exit {
            text = format!("{text:COMMENT_COLUMN$} {}", self.exit(exit));
        }
        let label = match data.op {
            Op::Const(Constant::External(_, id)) => self.module.externals.get(id).map(|it| it.label.clone()),
            Op::CallKnown(id, _) => self.module.functions.get(id).map(|function| function.name.to_string()),
            _ => None,
        };
        let comments = label.into_iter().filter(|label| !label.is_empty()).chain(self.note(node));
        commented(&text, &comments.collect::<Vec<_>>())
    }

    /// A pass's note, in which `{v7}` stands for a node by its number in the arena.
    fn note(&self, node: Node) -> Option<String> {
        let mut pieces = self.graph.notes.get(&node)?.split("{v");
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once('}')?;
            text += &(self.value(Node::from_u32(number.parse().ok()?)) + rest);
        }
        Some(text)
    }

    fn exit(&self, exit: Exit) -> String {
        let frames = self.graph.resume_chain(exit.resume).map(|point| {
            let values: Vec<_> =
                point.values.iter().map(|&(r, value)| format!("{r}={}", self.value(value))).collect();
            format!("{} {}{}({})", snake_case(&point.mode), point.function, point.pc, values.join(" "))
        });
        let by = if exit.by == Speculator::Feedback {
            String::new()
        } else {
            format!("<{}>", snake_case(&exit.by))
        };
        format!("exit{by} {}", frames.collect::<Vec<_>>().join(" "))
    }

    fn edge(&self, edge: &Edge) -> String {
        let name = format!("block{}", self.blocks[edge.target]);
        let arguments: Vec<_> = edge.arguments.iter().map(|&node| self.value(node)).collect();
        if arguments.is_empty() { name } else { format!("{name}({})", arguments.join(", ")) }
    }

    fn definition(&self, node: Node) -> String {
        format!("{}: {}", self.value(node), self.graph.ty(node))
    }

    fn value(&self, node: Node) -> String {
        self.values[node].map_or_else(|| format!("<removed {node}>"), |number| format!("v{number}"))
    }
}
