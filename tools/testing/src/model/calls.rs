//! Calls in the model.
//!
//! A function whose body is in the module runs that body, so inlining it changes nothing. A helper with no
//! effects gives a made-up answer that depends only on what it is asked. Any other call goes into the log with
//! the heap that it may read, changes some of what it may write, and gives a made-up result.

use patas::layout::cell::{self, CellKind, ElementsForm};
use patas::layout::frame::FIRST_ARGUMENT;
use patas::layout::{Tag, Value, WORD};
use patas::mir::eval::{self, Outcome, Stop};
use patas::mir::{Effects, FunctionId, Graph, Helper, Node, Op, Type};

use super::inputs::{Source, external};
use super::memory::is_elements;
use super::world::World;
use crate::{cells, describe};

const MAX_DEPTH: usize = 32;

impl World<'_> {
    /// Runs a node, if it has to do with calls.
    pub(super) fn run_call(
        &mut self,
        graph: &Graph,
        node: Node,
        operands: &[u64],
    ) -> Option<eval::Result<u64>> {
        Some(match graph.op(node) {
            Op::ActualArguments => Ok(self.actual_arguments()),
            Op::Call => self.call_function(self.function_of(operands[0]), operands.to_vec(), graph, node),
            Op::CallKnown(function, _) => {
                let callee = Value::tagged(Tag::Object, operands[0]).bits();
                self.call_function(Some(function), [&[callee], &operands[1..]].concat(), graph, node)
            }
            Op::CallSpread(helper, known) => match self.spread(operands[FIRST_ARGUMENT]) {
                Some(arguments) => {
                    let operands = [&operands[..FIRST_ARGUMENT], arguments].concat();
                    self.call_function(known.map(|(function, _)| function), operands, graph, node)
                }
                None => Ok(self.call_outside(helper.name, operands, graph, node)),
            },
            Op::CallSite => Ok(self.call_outside("site", operands, graph, node)),
            Op::CallHelper(helper) if helper.effects.is_removable() || helper.effects.is_movable() => {
                Ok(self.ask(helper, operands, node))
            }
            Op::CallHelper(helper) => Ok(self.call_outside(helper.name, operands, graph, node)),
            _ => return None,
        })
    }

    fn actual_arguments(&mut self) -> u64 {
        let arguments = self.stack.last().and_then(|(_, all)| all.get(FIRST_ARGUMENT..)).unwrap_or_default();
        let words = [&[arguments.len() as u64], arguments].concat();
        self.memory.cells.allocate(ElementsForm::TAGGED.kind(), arguments.len() as u32, &words)
    }

    /// The values of an elements cell, if the run made it.
    fn spread(&self, list: u64) -> Option<&[u64]> {
        let words = self.memory.cells.words(list).filter(|words| is_elements(cells::kind_of(words)))?;
        words.get(cell::elements::VALUES_OFFSET / WORD..)?.get(..words[0] as u32 as usize)
    }

    /// The function of a closure that the run made, if the module lists it.
    fn function_of(&self, callee: u64) -> Option<FunctionId> {
        let closure = Value::from_bits(callee).is_object().then(|| cells::address_in(callee))?;
        let words =
            self.memory.cells.words(closure).filter(|words| cells::kind_of(words) == CellKind::CLOSURE)?;
        let code = *words.get(cell::closure::FUNCTION_OFFSET / WORD)?;
        let mut functions = self.subject.module.functions.iter();
        functions.find_map(|(id, function)| (external(Type::Cell, function.cell) == code).then_some(id))
    }

    /// The `operands` are all boxed.
    fn call_function(
        &mut self,
        function: Option<FunctionId>,
        operands: Vec<u64>,
        graph: &Graph,
        node: Node,
    ) -> eval::Result<u64> {
        let module = self.subject.module;
        let Some(body) = function.and_then(|id| module.functions.get(id)?.body.as_ref()) else {
            return Ok(self.call_outside("function", &operands, graph, node));
        };
        if self.stack.len() > MAX_DEPTH {
            return self.undefined("recurses too deeply");
        }
        let mut arguments = operands.clone();
        arguments[0] = cells::address_in(operands[0]);
        arguments.resize(body.blocks[Graph::ENTRY].parameters.len(), module.padding.bits());

        self.stack.push((function, operands));
        let outcome = self.enter(body, &arguments);
        self.stack.pop();
        match outcome {
            Outcome::Returned(result) => Ok(result.bits()),
            // The call's own exit adds the caller's frames, just as if the callee had been inlined.
            Outcome::Exited { reason, frames } => {
                self.left_frames.extend(frames);
                Err(Stop::Exit(reason))
            }
            Outcome::Stuck => Err(Stop::Unsupported),
        }
    }

    fn call_outside(&mut self, callee: &str, operands: &[u64], graph: &Graph, node: Node) -> u64 {
        let (Effects { reads, writes, .. }, call) = (graph.op(node).effects(), self.memory.calls.len());
        let line = format!("call {call}: {callee}({})", self.describer.list(operands));
        let heap = self.visible_heap(reads);
        self.log.extend([line].into_iter().chain(heap));
        self.memory.suffer_call(writes, &self.describer.met, self.inputs);
        let name = &|| format!("the result of call {call}");
        graph.nodes[node].ty.map_or(0, |ty| self.input(Source::CallResult(call), ty, node, name))
    }

    fn ask(&mut self, helper: &Helper, operands: &[u64], node: Node) -> u64 {
        let (reads, integers) = (helper.effects.reads, self.subject.module.integers);
        let word = |bits| describe::word(describe::canonical(bits, integers));
        let arguments =
            operands.iter().zip(helper.parameters).map(|(&bits, ty)| word(ty.box_bits(bits).bits()));
        let question = format!("{helper}({})", arguments.collect::<Vec<_>>().join(", "));

        let writers = self.memory.calls.iter().filter(|writes| writes.overlaps(reads)).count();
        let changes = self.memory.changes(reads, integers).into_iter();
        let changes: Vec<_> = changes.map(|(name, bits)| (name, word(bits))).collect();
        let source = Source::Answer(format!("{question} {writers} {changes:?}"));
        helper.result.map_or(0, |ty| self.input(source, ty, node, &|| question.clone()))
    }
}
