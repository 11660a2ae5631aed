//! Prints the blocks of one graph. It copes with a broken graph, since that is when a listing is most wanted.

use cranelift_entity::SecondaryMap;
use patas_bytecode::Pc;

use super::Names;
use super::names::Numbering;
use crate::text::{NOTE, replace_words};
use crate::{
    Block, Cfg, Constant, Edge, Exit, Graph, InlineId, Loops, Module, Node, NodeData, Op, Origin, Speculator,
    Terminator, VerifyError, snake_case,
};

const WIDTH: usize = 120;
const INDENT: usize = 4;
/// The indent of a graph that has origins to show in the margin.
const MARGIN: usize = 14;
/// From the indent to where exits and comments start.
const CODE_WIDTH: usize = 52;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// No origins.
    Brief,
    Whole,
}

pub(super) struct Printer<'a> {
    module: &'a Module,
    graph: &'a Graph,
    names: &'a mut Names,
    loops: Loops,
    blocks: Numbering<Block>,
    values: SecondaryMap<Node, Option<usize>>,
    frames: Numbering<InlineId>,
    /// The origin that the lines so far have set, if origins are shown.
    origin: Option<(InlineId, Pc)>,
}

/// `text` and then `items` between commas, wrapped if they are many.
fn list(mut text: String, items: Vec<String>, tail: &str) -> String {
    let mut line_start = 0;
    for (index, item) in items.iter().enumerate() {
        let end = if index + 1 == items.len() { tail } else { "," };
        if index > 0 && text.len() - line_start + 1 + item.len() + end.len() > WIDTH {
            line_start = text.len() + 1;
            text += "
        ";
        } else if index > 0 {
            text += " ";
        }
        text.extend([item, end]);
    }
    text.trim_end().to_owned()
}

/// Keeps text to its line, and from passing for a note.
fn comment(text: &str) -> String {
    text.replace(char::is_control, " ").replace(NOTE, "note ").trim().to_owned()
}

fn flags(data: &NodeData) -> impl Iterator<Item = String> + use<> {
    let flags = [(data.distrusted, "distrusted"), (data.relied_on, "relied_on")];
    flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, name)| name.to_owned())
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, graph: &'a Graph, names: &'a mut Names, detail: Detail) -> Self {
        let cfg = Cfg::new(graph);
        let loops = Loops::new(&cfg);
        // The contiguous order can miss blocks of an irreducible graph.
        let order = loops.contiguous_order(&cfg).into_iter().chain(cfg.order().iter().copied());
        let blocks: Numbering<_> = [Graph::ENTRY].into_iter().chain(order).collect();
        let data = blocks.iter().map(|&block| &graph.blocks[block]);
        let nodes = data.flat_map(|data| data.parameters.iter().chain(&data.nodes)).copied();

        let mut values = SecondaryMap::new();
        let with_value = nodes.clone().filter(|&node| graph.nodes[node].ty.is_some());
        with_value.enumerate().for_each(|(number, node)| values[node] = Some(number));
        let start = (InlineId::OUTERMOST, Pc::default());
        let has_origins = nodes.map(|node| graph.nodes[node].origin).any(|it| (it.frame, it.pc) != start);
        let origin = (detail == Detail::Whole && has_origins).then_some(start);

        let frames = [InlineId::OUTERMOST].into_iter().collect();
        Self { module, graph, names, loops, blocks, values, frames, origin }
    }

    /// All that stands between the graph's braces.
    pub fn body(&mut self) -> String {
        let code: String = self.blocks.clone().into_iter().map(|block| self.block(block)).collect();
        self.inlined_frames() + &code
    }

    pub fn fault(mut self, error: &VerifyError) -> String {
        // Names are handed out in order of appearance.
        self.body();
        let line = match error.node {
            Some(node) => self.node(node),
            None => self.terminator(&self.graph.blocks[error.block].terminator),
        };
        let id = |word: &str, prefix| word.strip_prefix(prefix)?.parse::<u32>().ok();
        let problem = replace_words(&error.problem, |word| {
            let block = id(word, "block").map(Block::from_u32).filter(|block| self.blocks.contains(block));
            block.map(|block| self.label(block)).or_else(|| Some(self.value(Node::from_u32(id(word, "v")?))))
        });
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("in {}, at `{line}`: {problem}", self.label(error.block))
    }

    fn indent(&self) -> usize {
        if self.origin.is_some() { MARGIN } else { INDENT }
    }

    /// `code`, then `extras` and `comments` in a column of their own.
    fn line(&self, mut code: String, extras: &[String], comments: &[String]) -> String {
        let column = self.indent() + CODE_WIDTH;
        if !extras.is_empty() {
            code = format!("{code:column$} {}", extras.join(" "));
        }
        if !comments.is_empty() {
            code = format!("{code:column$} ; {}", comments.join("; "));
        }
        code + "\n"
    }

    fn inlined_frames(&mut self) -> String {
        let mut text = String::new();
        for number in 1..self.frames.len() {
            let Some(frame) = self.graph.frames.get(self.frames[number]) else { continue };
            let (function, call) = (self.names.function(frame.function), frame.caller.unwrap_or_default());
            let code = format!("inlined frame{number} = {function} at {}", self.origin_text(call));
            let name = self.module.functions.get(frame.function).map(|function| comment(&function.name));
            text += &self.line(code, &[], name.filter(|name| !name.is_empty()).as_slice());
        }
        text
    }

    fn origin_text(&mut self, origin: Origin) -> String {
        // A caller is numbered first, so that it is declared first.
        let stack = self.graph.inlining_stack(origin).map(|origin| origin.frame);
        let stack = stack.take(self.graph.frames.len() + 1);
        let unnumbered: Vec<_> = stack.take_while(|frame| !self.frames.contains(frame)).collect();
        self.frames.extend(unnumbered.into_iter().rev());
        match self.frames.insert_full(origin.frame).0 {
            0 => origin.pc.to_string(),
            number => format!("frame{number}{}", origin.pc),
        }
    }

    /// The node's origin, unless it is that of the node before.
    fn new_origin(&mut self, node: Node) -> Option<String> {
        let origin = self.graph.nodes[node].origin;
        let previous = std::mem::replace(self.origin.as_mut()?, (origin.frame, origin.pc));
        (Some(previous) != self.origin).then(|| self.origin_text(origin))
    }

    fn block(&mut self, block: Block) -> String {
        let data = &self.graph.blocks[block];
        let name = format!("{}{}", if data.cold { "cold " } else { "" }, self.label(block));
        let head = match &data.parameters[..] {
            [] => format!("{name}:"),
            all => list(format!("{name}("), all.iter().map(|&node| self.parameter(node)).collect(), "):"),
        };
        let role = self.loops.innermost(block).map(|id| match self.loops.all[id].header {
            header if header == block => "loop header".to_owned(),
            header => format!("in loop {}", self.label(header)),
        });
        let note = |&node: &Node| Some(format!("{NOTE}{} {}", self.value(node), self.note(node)?));
        let comments: Vec<_> = role.into_iter().chain(data.parameters.iter().filter_map(note)).collect();

        let mut text = self.line(head, &[], &comments);
        text.extend(data.nodes.iter().map(|&node| self.node(node)));
        text + &self.terminator(&data.terminator)
    }

    fn parameter(&mut self, node: Node) -> String {
        let words = self.new_origin(node).into_iter().chain(self.definition(node));
        words.chain(flags(&self.graph.nodes[node])).collect::<Vec<_>>().join(" ")
    }

    fn node(&mut self, node: Node) -> String {
        let data = &self.graph.nodes[node];
        let origin = self.new_origin(node).map_or(String::new(), |origin| origin + "  ");
        let result = self.definition(node).map_or(String::new(), |definition| definition + " = ");
        let (indent, op) = (self.indent(), self.names.op(data.op));
        let operands = data.operands.iter().map(|&operand| self.value(operand)).collect();
        let code = list(format!("{origin:>indent$}{result}{op} "), operands, "");

        let extras: Vec<_> = flags(data).chain(data.exit.map(|exit| self.exit(exit))).collect();
        let label = match data.op {
            Op::Const(Constant::External(_, id)) => self.module.externals.get(id).map(|it| &*it.label),
            Op::CallKnown(id, _) => self.module.functions.get(id).map(|function| &*function.name),
            _ => None,
        };
        let label = label.map(comment).filter(|label| !label.is_empty());
        let note = self.note(node).map(|note| format!("{NOTE}{note}"));
        self.line(code, &extras, &label.into_iter().chain(note).collect::<Vec<_>>())
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let name = terminator.name();
        let operand = terminator.operand().map(|node| self.value(node));
        let items = operand.into_iter().chain(terminator.edges().iter().map(|edge| self.edge(edge)));
        list(format!("{}{name} ", " ".repeat(self.indent())), items.collect(), "") + "\n"
    }

    /// A pass's note, in which `{v7}` stands for a node by its number in the arena.
    fn note(&self, node: Node) -> Option<String> {
        let mut pieces = self.graph.notes.get(&node)?.split("{v");
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once('}')?;
            let number = number.parse().ok().filter(|&number| number < u32::MAX)?;
            text +=
                &self.values[Node::from_u32(number)].map_or("<removed>".to_owned(), |it| format!("v{it}"));
            text += rest;
        }
        Some(comment(&text)).filter(|text| !text.is_empty())
    }

    fn exit(&mut self, exit: Exit) -> String {
        let mut text = match exit.by {
            Speculator::Feedback => "exit".to_owned(),
            by => format!("exit<{}>", snake_case(&by)),
        };
        for point in self.graph.resume_chain(exit.resume) {
            let (mode, function) = (snake_case(&point.mode), self.names.function(point.function));
            let values =
                point.values.iter().map(|&(register, node)| format!("{register}={}", self.value(node)));
            text += &format!(" {mode} {function}{}({})", point.pc, values.collect::<Vec<_>>().join(" "));
        }
        text
    }

    fn edge(&self, edge: &Edge) -> String {
        let name = self.label(edge.target);
        let arguments: Vec<_> = edge.arguments.iter().map(|&node| self.value(node)).collect();
        if arguments.is_empty() { name } else { format!("{name}({})", arguments.join(", ")) }
    }

    fn label(&self, block: Block) -> String {
        format!("block{}", self.blocks.get_index_of(&block).expect("the block is reachable"))
    }

    fn definition(&self, node: Node) -> Option<String> {
        self.graph.nodes[node].ty.map(|ty| format!("{}: {ty}", self.value(node)))
    }

    fn value(&self, node: Node) -> String {
        self.values[node].map_or_else(|| format!("<removed {node}>"), |number| format!("v{number}"))
    }
}
