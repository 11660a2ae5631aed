//! One run of one module in the model.

use std::fmt;

use patas::bytecode::Pc;
use patas::layout::cell::CellKind;
use patas::layout::{Address, Value};
use patas::mir::eval::{self, Frame, Machine, Outcome, Stop};
use patas::mir::{
    Barrier, Constant, Convention, Exits, FunctionId, Graph, Heap, Node, Op, Reason, Resume, Storage, Type,
};

use super::Subject;
use super::inputs::{self, Inputs, Place, Request, Sort, Source};
use super::memory::{Access, Memory};
use super::wide::{WideNumbers, is_wide};
use crate::cells;
use crate::describe::{self, Describer, is_made_up_address};

/// How many nodes the original may run. The optimised code gets far more, since a pass may add some.
const FUEL: usize = 400;
const OPTIMISED_FUEL: usize = 50 * FUEL;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Original,
    Optimised,
}

/// The calls so far, then the result or the frames, and then the heap.
pub type State = Vec<String>;

#[derive(Clone, PartialEq, Eq)]
pub enum End {
    Returned(State),
    Exited(State),
    /// What the run did that the model can give no meaning.
    Undefined(String),
}

/// Where an exit would resume, and after how many calls. Two states can be equal only if these are.
#[derive(PartialEq, Eq)]
pub struct ExitSite {
    resume: Option<(FunctionId, Pc, Resume)>,
    calls: usize,
}

pub struct Run {
    pub end: End,
    /// The exits that it could have taken, in order. If it took one, that is the last.
    pub passed: Vec<ExitSite>,
}

impl End {
    /// How many lines it shares with another state.
    pub fn likeness(&self, other: &State) -> usize {
        let Self::Exited(state) = self else { return 0 };
        state.iter().filter(|line| other.contains(line)).count()
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(state) | Self::Exited(state) => {
                state.iter().try_for_each(|line| writeln!(f, "{line}"))
            }
            Self::Undefined(why) => writeln!(f, "{why}"),
        }
    }
}

pub struct World<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) inputs: &'a mut Inputs,
    pub(super) memory: Memory,
    pub(super) describer: Describer,
    /// The calls so far, each with the heap that it saw.
    pub(super) log: State,
    /// For each graph that is running: whose body it is, and its actual arguments.
    pub(super) stack: Vec<(Option<FunctionId>, Vec<u64>)>,
    /// The frames of the callees that an exit has left so far.
    pub(super) left_frames: Vec<Frame>,
    wide: WideNumbers,
    passed: Vec<ExitSite>,
    forced: Option<usize>,
    fuel: usize,
    /// The abstract heap of the field that the current node reads or writes.
    heap: Heap,
    trouble: Option<String>,
}

impl<'a> World<'a> {
    pub fn new(subject: &'a Subject<'a>, inputs: &'a mut Inputs, forced: Option<usize>) -> Self {
        Self {
            subject,
            inputs,
            memory: Memory::default(),
            describer: Describer::new(subject.module.integers),
            log: Vec::new(),
            stack: vec![(None, Vec::new())],
            left_frames: Vec::new(),
            wide: WideNumbers::default(),
            passed: Vec::new(),
            forced,
            fuel: if subject.role == Role::Original { FUEL } else { OPTIMISED_FUEL },
            heap: Heap::NONE,
            trouble: None,
        }
    }

    pub fn run(mut self) -> Run {
        let graph = &self.subject.module.graph;
        let mut arguments = Vec::new();
        for (index, &node) in graph.blocks[Graph::ENTRY].parameters.iter().enumerate() {
            let name = &|| format!("parameter {index}");
            arguments.push(self.input(Source::Argument(index), graph.ty(node), node, name));
        }
        if graph.convention == Convention::Function {
            self.stack[0].1.clone_from(&arguments);
        }
        let end = match self.enter(graph, &arguments) {
            Outcome::Returned(result) => {
                let line = format!("return {}", self.describer.word(result.bits()));
                End::Returned(self.state(vec![line]))
            }
            // The number that did not fit may be all that failed this check.
            Outcome::Exited { .. } if !self.wide.is_empty() && self.forced.is_none() => {
                End::Undefined("fails a check after a conversion".to_owned())
            }
            Outcome::Exited { frames, .. } => {
                let frames = [std::mem::take(&mut self.left_frames), frames].concat();
                let lines = frames.iter().map(|frame| self.describe_frame(frame));
                let lines = ["exit".to_owned()].into_iter().chain(lines).collect();
                End::Exited(self.state(lines))
            }
            Outcome::Stuck => {
                End::Undefined(self.trouble.unwrap_or("reaches `unreachable`, or does not end".into()))
            }
        };
        Run { end, passed: self.passed }
    }

    pub(super) fn enter(&mut self, graph: &Graph, arguments: &[u64]) -> Outcome {
        let blocks = self.fuel;
        eval::run(graph, arguments, self, blocks)
    }

    pub(super) fn input(&mut self, source: Source, ty: Type, node: Node, name: &dyn Fn() -> String) -> u64 {
        let (site, wishes) = ((self.function(), node), &self.subject.wishes);
        self.inputs.get(Request { source, sort: Sort::Value(ty), site, wishes, name })
    }

    fn function(&self) -> Option<FunctionId> {
        self.stack.last().and_then(|(function, _)| *function)
    }

    pub(super) fn undefined<T>(&mut self, why: impl ToString) -> eval::Result<T> {
        self.trouble = Some(why.to_string());
        Err(Stop::Unsupported)
    }

    fn describe_frame(&mut self, frame: &Frame) -> String {
        let mut line = format!("  {:?} {}{}:", frame.mode, frame.function, frame.pc).to_lowercase();
        for &(register, value) in &frame.registers {
            line += &format!(" {register}={}", self.describer.word(self.wide.rebox(value).bits()));
        }
        line
    }

    /// What the outside world can see of the part of the heap that it `reads`.
    pub(super) fn visible_heap(&mut self, reads: Heap) -> State {
        let changes = self.memory.changes(reads, self.subject.module.integers).into_iter();
        let mut lines: State =
            changes.map(|(name, bits)| format!("  {name} holds {}", self.describer.word(bits))).collect();
        if reads == Heap::ALL {
            lines.extend(self.describer.contents(&self.memory.cells));
        }
        lines
    }

    fn state(&mut self, ending: State) -> State {
        [std::mem::take(&mut self.log), ending, self.visible_heap(Heap::ALL)].concat()
    }

    /// Counts a node's exit as passed, and takes it if it is the one to be forced.
    fn pass_exit(&mut self, graph: &Graph, node: Node) -> eval::Result<()> {
        let point = graph.nodes[node].exit.map(|exit| &graph.resume_points[exit.resume]);
        let resume = point.map(|point| (point.function, point.pc, point.mode));
        self.passed.push(ExitSite { resume, calls: self.memory.calls.len() });
        if self.forced == Some(self.passed.len() - 1) { Err(Stop::Exit(Reason::Interrupt)) } else { Ok(()) }
    }

    /// Stops at what MIR leaves undefined.
    fn prepare(&mut self, graph: &Graph, node: Node, operands: &[u64]) -> eval::Result<()> {
        let (op, is_original) = (graph.op(node), self.subject.role == Role::Original);
        if let Some(access) = Access::of(graph, node, operands) {
            let site = (self.function(), node);
            if !self.memory.touch(&access, self.inputs, &self.subject.wishes, site) {
                return self.undefined(format_args!("runs {op} on {}, which does not exist", access.name()));
            }
            self.heap = access.place.heap;
            // A hoisted load may read anything, as long as nothing comes of it.
            if let (Op::Load(field) | Op::LoadAt(field), true) = (op, is_original) {
                let bits = self.memory.read(access.place, field.storage.size()).unwrap_or_default();
                if !holds(field.storage, bits) {
                    return self.undefined(format_args!("runs {op} on a field that holds something else"));
                }
            }
        }
        match op {
            Op::GuardBounds if is_original && (operands[1] as i32) < 0 => {
                self.undefined("has a negative length")
            }
            Op::Store(_, Barrier::Omitted) | Op::StoreAt(_, Barrier::Omitted)
                if operands.last().is_some_and(|&bits| is_made_up_address(cells::address_in(bits))) =>
            {
                self.undefined("stores a cell with no barrier")
            }
            Op::Assume(ty)
                if graph.ty(graph.operands(node)[0]) == Type::Boxed
                    && !ty.unboxes_from().admits(Value::from_bits(operands[0])) =>
            {
                self.undefined(format_args!("assumes that {} is {ty}", describe::word(operands[0])))
            }
            _ => Ok(()),
        }
    }

    fn evaluate(&mut self, graph: &Graph, node: Node, operands: &[u64]) -> eval::Result<u64> {
        let op = graph.op(node);
        if graph.operands(node).iter().zip(operands).any(|(&it, &bits)| is_wide(graph.ty(it), bits)) {
            let result = self.wide.evaluate(op, operands);
            return result.or_else(|_| self.undefined(format_args!("gives {op} a number that is no int32")));
        }
        self.prepare(graph, node, operands)?;
        let result = match op {
            Op::Const(Constant::External(ty, id)) => Ok(inputs::external(ty, id)),
            Op::GuardStack | Op::GuardInterrupt => Ok(0),
            Op::StubData(ty, index) => {
                Ok(self.input(Source::Answer(op.to_string()), ty, node, &|| format!("stub data {index}")))
            }
            _ => self.run_call(graph, node, operands).unwrap_or_else(|| eval::evaluate(op, operands, self)),
        };
        let goes_on = self.subject.role == Role::Original && graph.effects(node).exits == Exits::ToConvert;
        result.or_else(|stop| goes_on.then(|| self.wide.convert(op, operands)).flatten().ok_or(stop))
    }
}

/// Whether a field with this storage may hold these bits.
fn holds(storage: Storage, bits: u64) -> bool {
    match storage {
        Storage::Count => i32::try_from(bits).is_ok(),
        Storage::BoxedInt32 => Value::from_bits(bits).is_int32(),
        Storage::Float64 => Value::from_bits(bits).is_double(),
        _ => true,
    }
}

impl Machine for World<'_> {
    fn step(&mut self, graph: &Graph, node: Node, operands: &[u64]) -> eval::Result<u64> {
        let Some(fuel) = self.fuel.checked_sub(1) else { return self.undefined("does not end soon enough") };
        self.fuel = fuel;
        let exits = graph.op(node).effects().exits;
        if matches!(exits, Exits::ToCheck | Exits::ToConvert) {
            self.pass_exit(graph, node)?;
        }
        let result = self.evaluate(graph, node, operands)?;
        if exits == Exits::Afterwards {
            self.pass_exit(graph, node)?;
        }
        Ok(result)
    }

    fn read(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<u64> {
        self.memory.read(Place { cell, offset, heap: self.heap }, size).ok_or(Stop::Unsupported)
    }

    fn write(
        &mut self,
        cell: Address,
        offset: usize,
        size: usize,
        bits: u64,
        _: Barrier,
    ) -> eval::Result<()> {
        self.memory.write(Place { cell, offset, heap: self.heap }, size, bits).ok_or(Stop::Unsupported)
    }

    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> eval::Result<Address> {
        Ok(self.memory.cells.allocate(kind, tag, words))
    }
}
