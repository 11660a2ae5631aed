//! A stub's ops, and the things that can be done with them.

use std::fmt;

use patas_layout::Value;
use patas_mir::eval::{self, Machine};
use patas_mir::{Builder, Convention, Exits, Gives, Graph, Op, Terminator, Type};
use pretty::RcDoc;
use smallvec::SmallVec;

/// An input of a stub, or the result of one of its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(pub(crate) u8);

impl Local {
    /// Inputs are numbered first, and then the steps.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for Local {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c{}", self.0)
    }
}

/// One op of a stub. Its result is the next [`Local`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// If it exits, the stub fails and the site tries its next one.
    pub op: Op,
    /// Inputs, or the results of earlier steps.
    pub operands: SmallVec<[Local; 8]>,
}

/// A stub without its data. A [`Writer`](crate::Writer) makes it, and equal programs share machine code.
///
/// ```
/// use patas_cache::Writer;
/// use patas_layout::Value;
/// use patas_mir::eval::{NoMachine, Stop};
/// use patas_mir::{Reason, Type};
///
/// let mut writer = Writer::new(1);
/// let int = writer.unbox(Type::Int32, writer.input(0));
/// let next = writer.plus(int, 1);
/// let (program, _) = writer.finish(next);
///
/// assert_eq!(program.evaluate(&[Value::int32(41)], &mut NoMachine), Ok(Value::int32(42)));
/// assert_eq!(program.evaluate(&[Value::TRUE], &mut NoMachine), Err(Stop::Exit(Reason::Kind)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// How many boxed inputs it takes.
    pub inputs: usize,
    /// Run in order, with no branches.
    pub steps: Vec<Step>,
    /// A boxed value.
    pub result: Local,
}

/// Why [`Program::verify`] refused a stub.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad stub: {0}")]
pub struct VerifyError(String);

impl Program {
    /// The most inputs and steps that a program may have together.
    pub const MAX_LOCALS: usize = 64;

    /// The type of each word of data that the program reads, with its index.
    pub fn data_types(&self) -> impl Iterator<Item = (usize, Type)> + '_ {
        self.steps.iter().filter_map(|step| match step.op {
            Op::StubData(ty, index) => Some((index.into(), ty)),
            _ => None,
        })
    }

    /// The op that first gave a local's value, before any guard handed it on. An input has none.
    pub fn source(&self, mut local: Local) -> Option<Op> {
        loop {
            let step = &self.steps[local.index().checked_sub(self.inputs)?];
            if step.op.gives() != Gives::Checked {
                return Some(step.op);
            }
            local = step.operands[0];
        }
    }

    /// Runs the program with the reference evaluator. Its locals stay on the native stack, where a
    /// conservative collector finds them.
    #[inline]
    pub fn evaluate(&self, inputs: &[Value], machine: &mut impl Machine) -> eval::Result<Value> {
        let mut locals = [0; Self::MAX_LOCALS];
        locals.iter_mut().zip(inputs).for_each(|(local, input)| *local = input.bits());
        for (index, step) in (self.inputs..).zip(&self.steps) {
            let local = |operand: &Local| locals[operand.index()];
            locals[index] = match &step.operands[..] {
                [] => eval::evaluate(step.op, &[], machine),
                [a] => eval::evaluate(step.op, &[local(a)], machine),
                [a, b] => eval::evaluate(step.op, &[local(a), local(b)], machine),
                many => {
                    eval::evaluate(step.op, &many.iter().map(local).collect::<SmallVec<[_; 16]>>(), machine)
                }
            }?;
        }
        Ok(Value::from_bits(locals[self.result.index()]))
    }

    /// The program as a graph, ready for a backend.
    pub fn to_graph(&self) -> Graph {
        let mut graph = Graph::new(Convention::Stub, None);
        let mut builder = Builder::new(&mut graph, Graph::ENTRY);
        let mut nodes: Vec<_> = (0..self.inputs).map(|_| builder.parameter(Type::Boxed)).collect();
        for step in &self.steps {
            let operands: Vec<_> = step.operands.iter().map(|operand| nodes[operand.index()]).collect();
            nodes.push(builder.emit(step.op, &operands));
        }
        builder.terminate(Terminator::Return(nodes[self.result.index()]));
        graph
    }

    /// Checks types, and that a stub which fails has changed nothing: no guard follows a write, and
    /// nothing that may run guest code is followed by anything, since its result must be the stub's.
    pub fn verify(&self) -> Result<(), VerifyError> {
        self.to_graph().verify().map_err(|error| VerifyError(error.to_string()))?;
        let mut has_written = false;
        for (index, Step { op, .. }) in (self.inputs..).zip(&self.steps) {
            let effects = op.effects();
            let is_result = index == self.result.index() && index + 1 == self.inputs + self.steps.len();
            match effects.exits {
                Exits::Afterwards if !is_result => {
                    return Err(VerifyError(format!("{op} must give the result")));
                }
                Exits::ToCheck | Exits::ToConvert if has_written => {
                    return Err(VerifyError(format!("{op} can fail after a write")));
                }
                _ => has_written |= !effects.writes.is_empty(),
            }
        }
        Ok(())
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = (self.inputs..).zip(&self.steps).map(|(index, step)| {
            let operands = RcDoc::intersperse(step.operands.iter().map(RcDoc::as_string), ", ");
            let gap = if step.operands.is_empty() { "" } else { " " };
            RcDoc::<()>::text(format!("c{index} = {}{gap}", step.op)).append(operands)
        });
        let lines = steps.chain([RcDoc::text(format!("return {}", self.result))]);
        RcDoc::intersperse(lines, RcDoc::hardline()).render_fmt(usize::MAX, f)
    }
}
