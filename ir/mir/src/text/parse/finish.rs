//! Makes a graph of the lines that were read: ties uses to definitions, works out types, and verifies. What is
//! wrong is told in the text's own names.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::graph::{GraphReader, IMPLICIT, Literal, STAND_IN};
use super::tables::is_numbered;
use crate::text::error::Mistake;
use crate::text::tokens::Token;
use crate::text::{Parsed, replace_words};
use crate::{BlockData, Cfg, Convention, Graph, Node, Op, Signature, Takes, VerifyError};

/// The analysis of loops takes time and memory for each block times the loops around it.
const MAX_BLOCKS: usize = 1 << 16;
const MAX_LOOPS: usize = 1 << 11;

impl<'a> GraphReader<'_, 'a> {
    /// `implicit` has the parameters that a heading's list left unnamed.
    pub(super) fn finish(mut self, keyword: Token<'a>, implicit: &[Node]) -> Parsed<Graph> {
        for (&(name, _), &node) in IMPLICIT.iter().zip(implicit) {
            self.values.defined.entry(name).or_insert(node);
        }
        self.link()?;
        let cfg = self.checked_size(keyword)?;
        self.drop_unreachable(&cfg);
        for &block in cfg.order() {
            self.graph.blocks[block].nodes.clone().into_iter().try_for_each(|node| self.infer_type(node))?;
        }
        self.graph.verify().map_err(|error| self.in_own_names(&error, keyword))?;
        if self.graph.convention != Convention::Function && !self.graph.follows_its_convention() {
            return Err(keyword.mistake(format_args!("a {} does not get these parameters", keyword.text)));
        }
        for &(node, note) in &self.notes {
            let mention = |word: &str| self.values.find(word).filter(|_| is_numbered(word, "v"));
            let note = replace_words(note, |word| mention(word).map(|node| format!("{{{node}}}")));
            self.graph.notes.insert(node, note);
        }
        Ok(self.graph)
    }

    fn link(&mut self) -> Parsed {
        for &(name, _) in self.targets.values() {
            self.labels.get(name)?;
        }
        for &(name, stand_in) in self.stand_ins.values() {
            self.graph.replace(stand_in, self.values.get(name)?);
        }
        self.graph.apply_replacements();
        for &Literal { node, target, index } in &self.literals {
            let wanted = self.graph.blocks[target].parameters.get(index).map(|&it| self.graph.ty(it));
            let token = self.written[node].expect("a literal was written").token;
            self.graph.rewrite(node, Op::Const(self.reader.constant(token, wanted)?), &[]);
        }
        Ok(())
    }

    fn checked_size(&self, keyword: Token<'_>) -> Parsed<Cfg> {
        let too_many =
            |limit, things| keyword.mistake(format_args!("a graph may have at most {limit} {things}"));
        if self.graph.blocks.len() > MAX_BLOCKS {
            return Err(too_many(MAX_BLOCKS, "blocks"));
        }
        let cfg = Cfg::new(&self.graph);
        let is_header =
            |&&block: &_| cfg.predecessors(block).iter().any(|&from| cfg.is_back_edge(from, block));
        if cfg.order().iter().filter(is_header).count() > MAX_LOOPS {
            return Err(too_many(MAX_LOOPS, "loops"));
        }
        Ok(cfg)
    }

    /// The verifier does not look at such blocks, but a pass that sweeps an arena would.
    fn drop_unreachable(&mut self, cfg: &Cfg) {
        let mut dropped = EntitySet::new();
        for (_, data) in self.graph.blocks.iter_mut().filter(|&(block, _)| !cfg.is_reachable(block)) {
            let BlockData { parameters, nodes, .. } = std::mem::take(data);
            dropped.extend(parameters.into_iter().chain(nodes));
        }
        dropped.iter().for_each(|node| self.graph.rewrite(node, STAND_IN, &[]));
    }

    /// Leaves alone a node with an operand that has no type yet, since the verifier will refuse that use.
    fn infer_type(&mut self, node: Node) -> Parsed {
        let (op, written) = (self.graph.op(node), self.written[node].expect("a listed node was written"));
        let types = self.graph.operands(node).iter().map(|&operand| self.graph.nodes[operand].ty);
        let Some(types) = types.collect::<Option<Vec<_>>>() else { return Ok(()) };
        if !op.signature().accepts(&types) {
            let given: Vec<_> = types.iter().map(ToString::to_string).collect();
            let (name, takes, given) = (op.name(), describe(&op.signature()), given.join(", "));
            return Err(written.token.mistake(format_args!("`{name}` takes ({takes}), not ({given})")));
        }
        let ty = op.gives().resolve(|index| Some(types[index]));
        self.graph.nodes[node].ty = ty;
        match written.ty.zip(ty) {
            Some((stated, ty)) if stated != ty => {
                Err(written.token.mistake(format_args!("`{}` gives {ty}, not {stated}", op.name())))
            }
            _ => Ok(()),
        }
    }

    fn in_own_names(&self, error: &VerifyError, keyword: Token<'_>) -> Mistake {
        let values = self.written.iter().filter_map(|(node, it)| Some((node.to_string(), (*it)?.token.text)));
        let blocks = self.labels.defined.iter().map(|(&name, block)| (block.to_string(), name));
        let names: FxHashMap<_, _> = values.chain(blocks).collect();
        let problem = replace_words(&error.problem, |word| names.get(word).map(|name| format!("`{name}`")));
        let place = match error.node {
            Some(node) => self.written[node].map(|written| written.token),
            None => self.terminators[error.block],
        };
        place.unwrap_or(keyword).mistake(problem)
    }
}

fn describe(signature: &Signature) -> String {
    let describe = |takes: &Takes| match takes {
        Takes::Exactly(ty) => ty.to_string(),
        Takes::AnyCell => "any cell".to_owned(),
        Takes::Anything => "anything".to_owned(),
        Takes::Like(_) => "the same".to_owned(),
    };
    let rest = signature.rest.iter().map(|rest| describe(rest) + "...");
    signature.operands.iter().map(describe).chain(rest).collect::<Vec<_>>().join(", ")
}
