//! Reads the lines of one graph. A value or block that is used ahead of its definition gets a stand-in, which
//! [`finish`](super::finish) does away with.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tables::Scope;
use super::{Heading, Reader};
use crate::text::constant::is_constant;
use crate::text::tokens::Token;
use crate::text::{NOTE, Parsed, Payload};
use crate::{
    Block, Constant, Convention, Edge, Gives, Graph, InlineId, Node, NodeData, Op, Origin, ResumeId,
    ResumePoint, Takes, Terminator, Type,
};

/// The words that may follow an instruction's operands, and so cannot name a value.
const AFTER_OPERANDS: [&str; 3] = ["distrusted", "relied_on", "exit"];
/// What a call passes ahead of the parameters in a function's heading. A value may take these names over.
pub(super) const IMPLICIT: [(&str, Type); 3] =
    [("callee", Type::Object), ("receiver", Type::Boxed), ("extra", Type::Boxed)];
pub(super) const STAND_IN: Op = Op::Const(Constant::Int32(0));

/// Where and how a node was written.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    /// Its name, or else its op or literal.
    pub token: Token<'a>,
    pub ty: Option<Type>,
}

/// A constant that stands for an edge's argument, whose type is known once the target has been read.
pub(super) struct Literal {
    pub node: Node,
    pub target: Block,
    pub index: usize,
}

/// Things by name, with the first use of each.
type Mentioned<'a, T> = IndexMap<&'a str, (Token<'a>, T), FxBuildHasher>;

pub(super) struct GraphReader<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub graph: Graph,
    pub values: Scope<'a, Node>,
    pub stand_ins: Mentioned<'a, Node>,
    pub labels: Scope<'a, Block>,
    pub targets: Mentioned<'a, Block>,
    pub written: SecondaryMap<Node, Option<Written<'a>>>,
    pub terminators: SecondaryMap<Block, Option<Token<'a>>>,
    pub literals: Vec<Literal>,
    pub notes: Vec<(Node, &'a str)>,
    pub frames: Scope<'a, InlineId>,
    /// Equal resume points are shared, as the builder and the inliner would have shared them.
    pub resume_ids: FxHashMap<ResumePoint, ResumeId>,
    /// The block that has yet to get its terminator.
    open: Option<Block>,
    pub origin: Origin,
}

impl<'r, 'a> GraphReader<'r, 'a> {
    pub fn read(reader: &'r mut Reader<'a>, heading: &Heading<'a>) -> Parsed<Graph> {
        let mut this = Self {
            reader,
            graph: Graph::new(heading.convention.clone(), heading.function),
            values: Scope::new("value"),
            stand_ins: Mentioned::default(),
            labels: Scope::new("block"),
            targets: Mentioned::default(),
            written: SecondaryMap::new(),
            terminators: SecondaryMap::new(),
            literals: Vec::new(),
            notes: Vec::new(),
            frames: Scope::new("frame"),
            resume_ids: FxHashMap::default(),
            open: Some(Graph::ENTRY),
            origin: Origin::default(),
        };
        let mut implicit = Vec::new();
        if let Some(parameters) = heading.parameters {
            if heading.convention == Convention::Function {
                implicit
                    .extend(IMPLICIT.map(|(_, ty)| this.graph.add_parameter(Graph::ENTRY, ty, this.origin)));
            }
            this.reader.tokens = parameters;
            this.parameters(Graph::ENTRY)?;
        }
        this.reader.tokens = heading.body;
        if this.reader.tokens.at_end_of_line() {
            this.reader.tokens.end_line()?;
        }
        while this.reader.tokens.at("inlined") && this.reader.tokens.ahead(1).is_word() {
            this.inlined_frame()?;
        }
        if this.at_label() && heading.parameters.is_none() {
            this.label(Some(Graph::ENTRY))?;
        }
        while !this.reader.tokens.at("}") {
            if this.at_label() {
                this.close_block()?;
                this.label(None)?;
            } else {
                this.instruction()?;
            }
        }
        this.close_block()?;
        this.finish(heading.keyword, &implicit)
    }

    fn at_label(&self) -> bool {
        let mut tokens = self.reader.tokens;
        let [first, second, third, fourth] = [(); 4].map(|()| tokens.take());
        let is_definition = third.is_word() && fourth.is("=");
        (first.is("cold") && second.is_word()) || second.is("(") || (second.is(":") && !is_definition)
    }

    fn label(&mut self, entry: Option<Block>) -> Parsed {
        let tokens = &mut self.reader.tokens;
        let cold = tokens.ahead(1).is_word() && tokens.eat("cold");
        let name = tokens.word("a block's name")?;
        let block = entry.unwrap_or_else(|| self.block_named(name));
        self.labels.define(name, block)?;
        (self.graph.blocks[block].cold, self.open) = (cold, Some(block));
        if self.reader.tokens.eat("(") {
            self.parameters(block)?;
        }
        self.reader.tokens.expect(":")?;
        if self.reader.tokens.at_end_of_line() {
            let notes = notes_in(self.reader.tokens.end_line()?).filter_map(|note| note.split_once(' '));
            self.notes.extend(notes.filter_map(|(name, note)| Some((self.values.find(name)?, note))));
        }
        Ok(())
    }

    fn block_named(&mut self, name: Token<'a>) -> Block {
        let mention = || (name, self.graph.new_block());
        self.labels.find(name.text).unwrap_or_else(|| self.targets.entry(name.text).or_insert_with(mention).1)
    }

    /// Only a block that ends in a bailout may go without a terminator.
    fn close_block(&mut self) -> Parsed {
        let Some(block) = self.open.take() else { return Ok(()) };
        match self.graph.blocks[block].nodes.last().map(|&last| self.graph.op(last)) {
            Some(Op::Bail(_)) => Ok(()),
            _ => Err(self.reader.tokens.peek().instead_of("jump, branch, switch, return or unreachable")),
        }
    }

    fn parameters(&mut self, block: Block) -> Parsed {
        let mut is_first = true;
        while self.reader.tokens.continues_list(")", std::mem::take(&mut is_first))? {
            self.update_origin()?;
            let written = self.definition()?;
            let node = self.graph.add_parameter(block, written.ty.unwrap_or(Type::Boxed), self.origin);
            self.define(written, node)?;
            self.flags(node);
        }
        Ok(())
    }

    fn definition(&mut self) -> Parsed<Written<'a>> {
        let token = self.reader.tokens.word("a value's name")?;
        if is_constant(token.text) || AFTER_OPERANDS.contains(&token.text) {
            return Err(
                token.mistake(format_args!("{token} has a meaning of its own, so it cannot name a value"))
            );
        }
        let ty = self.reader.tokens.eat(":").then(|| Type::read(self.reader)).transpose()?;
        Ok(Written { token, ty })
    }

    fn define(&mut self, written: Written<'a>, node: Node) -> Parsed {
        self.written[node] = Some(written);
        self.values.define(written.token, node)
    }

    fn flags(&mut self, node: Node) {
        let NodeData { distrusted, relied_on, .. } = &mut self.graph.nodes[node];
        loop {
            match self.reader.tokens.peek().text {
                "distrusted" => *distrusted = true,
                "relied_on" => *relied_on = true,
                _ => return,
            }
            self.reader.tokens.take();
        }
    }

    fn instruction(&mut self) -> Parsed {
        self.update_origin()?;
        let first = self.reader.tokens.peek();
        let block = self.open.ok_or_else(|| first.instead_of("a label, since the block has ended"))?;
        let is_named = matches!(self.reader.tokens.ahead(1).text, ":" | "=");
        if !is_named && let Some(terminator) = self.terminator()? {
            (self.graph.blocks[block].terminator, self.terminators[block]) = (terminator, Some(first));
            self.open = None;
            return self.reader.tokens.end_line().map(drop);
        }

        let definition = is_named.then(|| self.definition()).transpose()?;
        if is_named {
            self.reader.tokens.expect("=")?;
        }
        self.reader.result_type = definition.and_then(|written| written.ty);
        let op = self.reader.op()?;
        let operands = self.operands(op)?;
        // The node gets its op and type once its operands have theirs.
        let node = self.graph.new_node(STAND_IN, &[], self.origin, None);
        self.flags(node);
        let exit = self.exit(op)?;
        let data = &mut self.graph.nodes[node];
        (data.op, data.ty, data.operands, data.exit) = (op, None, operands.into(), exit);
        self.graph.blocks[block].nodes.push(node);

        self.written[node] = Some(Written { token: first, ty: None });
        if let Some(written) = definition {
            if op.gives() == Gives::Nothing {
                return Err(first.mistake(format_args!("`{}` gives no value to name", op.name())));
            }
            self.define(written, node)?;
        }
        self.notes.extend(notes_in(self.reader.tokens.end_line()?).map(|note| (node, note)));
        Ok(())
    }

    fn operands(&mut self, op: Op) -> Parsed<Vec<Node>> {
        let (signature, mut operands) = (op.signature(), Vec::new());
        let tokens = &self.reader.tokens;
        let mut has_more = !tokens.at_end_of_line() && !AFTER_OPERANDS.contains(&tokens.peek().text);
        while has_more {
            let wanted = match signature.operands.get(operands.len()).copied().or(signature.rest) {
                Some(Takes::Exactly(ty)) => Some(ty),
                _ => None,
            };
            operands.push(self.operand(wanted)?);
            has_more = self.reader.tokens.eat(",");
        }
        Ok(operands)
    }

    /// A value's name, or a constant, which becomes a node ahead of the current line.
    pub(super) fn operand(&mut self, wanted: Option<Type>) -> Parsed<Node> {
        let token = self.reader.tokens.word("a value")?;
        if is_constant(token.text) {
            let constant = self.reader.constant(token, wanted)?;
            return Ok(self.literal(token, Op::Const(constant)));
        }
        let mention = || (token, self.graph.new_node(STAND_IN, &[], Origin::default(), None));
        let stand_in = || self.stand_ins.entry(token.text).or_insert_with(mention).1;
        Ok(self.values.find(token.text).unwrap_or_else(stand_in))
    }

    fn literal(&mut self, token: Token<'a>, op: Op) -> Node {
        let node = self.graph.new_node(op, &[], self.origin, None);
        self.written[node] = Some(Written { token, ty: None });
        let nodes = &mut self.graph.blocks[self.open.expect("only an open block has lines")].nodes;
        let checkpoint = nodes.pop_if(|last| self.graph.nodes[*last].op == Op::Checkpoint);
        nodes.extend([node].into_iter().chain(checkpoint));
        node
    }

    fn terminator(&mut self) -> Parsed<Option<Terminator>> {
        Ok(Some(if self.reader.tokens.eat("jump") {
            Terminator::Jump(self.edge()?)
        } else if self.reader.tokens.eat("branch") {
            Terminator::Branch(self.operand(Some(Type::Bool))?, [self.next_edge()?, self.next_edge()?])
        } else if self.reader.tokens.eat("switch") {
            let (index, mut edges) = (self.operand(Some(Type::Int32))?, vec![self.next_edge()?]);
            while self.reader.tokens.at(",") {
                edges.push(self.next_edge()?);
            }
            Terminator::Switch(index, edges)
        } else if self.reader.tokens.eat("return") {
            Terminator::Return(self.operand(Some(Type::Boxed))?)
        } else if self.reader.tokens.eat("unreachable") {
            Terminator::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn next_edge(&mut self) -> Parsed<Edge> {
        self.reader.tokens.expect(",")?;
        self.edge()
    }

    fn edge(&mut self) -> Parsed<Edge> {
        let name = self.reader.tokens.word("a block")?;
        let (target, mut arguments) = (self.block_named(name), Vec::new());
        let has_arguments = self.reader.tokens.eat("(");
        while has_arguments && self.reader.tokens.continues_list(")", arguments.is_empty())? {
            if is_constant(self.reader.tokens.peek().text) {
                let token = self.reader.tokens.take();
                let node = self.literal(token, STAND_IN);
                self.literals.push(Literal { node, target, index: arguments.len() });
                arguments.push(node);
            } else {
                arguments.push(self.operand(None)?);
            }
        }
        Ok(Edge { target, arguments })
    }
}

fn notes_in(comment: &str) -> impl Iterator<Item = &str> {
    comment.split(NOTE).skip(1).map(|note| note.trim().trim_end_matches(';'))
}
