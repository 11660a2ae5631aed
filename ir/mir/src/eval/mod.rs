//! The reference evaluator: the one place that says what each op means.
//!
//! Constant folding, the interpreter's stubs, and the tests of passes and backends all run it. A value is
//! 64 bits: an `Int32`, `Bool` or `Shape` zero-extended, a `Float64`'s own bits, or an address.

mod arithmetic;
mod run;

use patas_layout::cell::{self, CellKind};
use patas_layout::{Address, Tag, Value, WORD, number};

pub use arithmetic::{checked_int, compare_int, strict_int};
pub use run::{Frame, Outcome, run};

use crate::{Barrier, Checks, Constant, ExternalId, Field, Graph, Node, Op, Reason, Storage, Type};

/// Why an op gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A check failed, or a call threw.
    Exit(Reason),
    /// The machine cannot do what the op needs.
    Unsupported,
}

/// What running an op gives.
pub type Result<T> = std::result::Result<T, Stop>;

/// The world outside the operands. By default there is none, which suits constant folding.
#[allow(unused_variables)]
pub trait Machine {
    /// The address, or a shape's name, that the module's table has for `id`.
    fn external(&mut self, id: ExternalId) -> Result<u64> {
        Err(Stop::Unsupported)
    }

    /// A word of the running stub's data.
    fn stub_data(&mut self, index: u8) -> Result<u64> {
        Err(Stop::Unsupported)
    }

    /// Reads `size` bytes of a cell, zero-extended.
    fn read(&mut self, cell: Address, offset: usize, size: usize) -> Result<u64> {
        Err(Stop::Unsupported)
    }

    /// Writes the low `size` bytes of `bits`. The barrier is `Needed` or `Omitted`.
    fn write(
        &mut self,
        cell: Address,
        offset: usize,
        size: usize,
        bits: u64,
        barrier: Barrier,
    ) -> Result<()> {
        Err(Stop::Unsupported)
    }

    /// As [`read`](Self::read), for an array outside the heap.
    fn read_raw(&mut self, array: Address, offset: usize, size: usize) -> Result<u64> {
        self.read(array, offset, size)
    }

    /// As [`write`](Self::write), for an array outside the heap.
    fn write_raw(&mut self, array: Address, offset: usize, size: usize, bits: u64) -> Result<()> {
        self.write(array, offset, size, bits, Barrier::Omitted)
    }

    /// Makes a cell whose words after the header are `words`.
    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> Result<Address> {
        Err(Stop::Unsupported)
    }

    /// Runs one of the call ops, `ActualArguments`, or a check of the stack or for interrupts.
    fn call(&mut self, op: Op, operands: &[u64]) -> Result<u64> {
        Err(Stop::Unsupported)
    }

    /// Runs one node for [`run`]. A machine that overrides it can watch a run, or have a node take its exit.
    fn step(&mut self, graph: &Graph, node: Node, operands: &[u64]) -> Result<u64>
    where
        Self: Sized,
    {
        evaluate(graph.op(node), operands, self)
    }
}

/// A machine with no memory and nothing to call.
pub struct NoMachine;

impl Machine for NoMachine {}

/// Runs one op. One that gives nothing gives zero.
///
/// ```
/// use patas_mir::eval::{NoMachine, Stop, evaluate};
/// use patas_mir::{Checks, IntOp, Op, Reason};
///
/// let add = Op::Int(IntOp::Add, Checks::OVERFLOW);
/// assert_eq!(evaluate(add, &[40, 2], &mut NoMachine), Ok(42));
/// assert_eq!(evaluate(add, &[i32::MAX as u64, 1], &mut NoMachine), Err(Stop::Exit(Reason::Overflow)));
/// ```
#[inline]
pub fn evaluate(op: Op, operands: &[u64], machine: &mut impl Machine) -> Result<u64> {
    let int = |index: usize| operands[index] as i32;
    let float = |index: usize| f64::from_bits(operands[index]);
    let value = || Value::from_bits(operands[0]);
    let from_int = |int: i32| u64::from(int as u32);
    let fail = || Stop::Exit(op.reason().unwrap_or(Reason::Identity));
    let guard = |holds: bool| if holds { Ok(operands[0]) } else { Err(fail()) };
    let entry = |field: &Field| field.offset + int(1) as usize * field.storage.size();

    Ok(match op {
        Op::Parameter(_) => return Err(Stop::Unsupported),
        Op::Const(Constant::External(_, id)) => machine.external(id)?,
        Op::Const(constant) => constant.bits().ok_or(Stop::Unsupported)?,
        Op::StubData(Type::Shape, index) => u64::from(machine.stub_data(index)? as u32),
        Op::StubData(_, index) => machine.stub_data(index)?,

        Op::Box(ty) => ty.box_bits(operands[0]).bits(),
        Op::Unbox(ty) => unbox(ty, value()).ok_or_else(fail)?,
        // An operand that is already a `ty` has no tag, so it either fails to unbox or unboxes to itself.
        Op::Assume(ty) => unbox(ty, value()).unwrap_or(operands[0]),
        Op::Observed(_) => operands[0],
        Op::Int32ToFloat => f64::from(int(0)).to_bits(),
        Op::Uint32ToFloat => f64::from(int(0) as u32).to_bits(),
        Op::FloatToInt32(checks) => from_int(float_to_int32(float(0), checks).map_err(Stop::Exit)?),
        Op::TruncateToInt32 => from_int(number::truncate_to_int32(float(0))),

        Op::Int(op, checks) => from_int(checked_int(op, checks, int(0), int(1)).map_err(Stop::Exit)?),
        Op::StrictInt(op) => from_int(strict_int(op, int(0), int(1)).map_err(Stop::Exit)?),
        Op::RotateLeft => from_int(int(0).rotate_left(int(1) as u32)),
        Op::Float(op) => arithmetic::float(op, float(0), float(1)).to_bits(),
        Op::FloatUnary(op) => arithmetic::float_unary(op, float(0)).to_bits(),

        Op::CompareInt(condition) => arithmetic::compare_int(condition, int(0), int(1)).into(),
        Op::CompareFloat(condition) => arithmetic::compare(condition, float(0), float(1)).into(),
        Op::Same => (operands[0] == operands[1]).into(),
        Op::HasKind(kinds) => kinds.admits(value()).into(),
        Op::HasCellKind(test) => test.accepts(cell_kind(machine, operands[0])?).into(),
        Op::Truthy(rules) => {
            let string = value().as_address().filter(|_| value().is_string());
            let length = string.map(|string| machine.read(string, cell::TAG_OFFSET, 4)).transpose()?;
            rules.holds(value(), || length.unwrap_or(0) as u32).into()
        }
        Op::Not => operands[0] ^ 1,
        Op::Select => operands[if operands[0] != 0 { 1 } else { 2 }],

        Op::GuardKinds(kinds) => guard(kinds.admits(value()))?,
        Op::GuardShape => guard(machine.read(operands[0], cell::TAG_OFFSET, 4)? == operands[1])?,
        Op::GuardCellKind(test) => guard(test.accepts(cell_kind(machine, operands[0])?))?,
        Op::GuardSame(_) => guard(operands[0] == operands[1])?,
        Op::GuardBounds => guard((int(0) as u32) < int(1) as u32)?,
        Op::Guard(_) => guard(operands[1] != 0)?,
        Op::Bail(reason) => return Err(Stop::Exit(reason)),
        Op::Checkpoint | Op::Reserve(_) | Op::Virtual(..) | Op::Describe => 0,

        Op::Load(field) => load(machine, operands[0], field.offset, field.storage)?,
        Op::LoadAt(field) => load(machine, operands[0], entry(field), field.storage)?,
        Op::Store(field, barrier) => {
            store(machine, operands[0], field.offset, field.storage, operands[1], barrier)?
        }
        Op::StoreAt(field, barrier) => {
            store(machine, operands[0], entry(field), field.storage, operands[2], barrier)?
        }
        Op::LoadRaw(scalar) => {
            scalar.decode(machine.read_raw(operands[1], int(2) as usize * scalar.size(), scalar.size())?)
        }
        Op::StoreRaw(scalar) => {
            let (offset, bits) = (int(2) as usize * scalar.size(), scalar.encode(operands[3]));
            machine.write_raw(operands[1], offset, scalar.size(), bits).map(|()| 0)?
        }
        Op::Allocate(kind, _) => machine.allocate(kind, operands[0] as u32, &operands[1..])?,

        Op::ActualArguments
        | Op::GuardStack
        | Op::GuardInterrupt
        | Op::Call
        | Op::CallKnown(..)
        | Op::CallSpread(..)
        | Op::CallSite
        | Op::CallHelper(_) => machine.call(op, operands)?,
    })
}

fn unbox(ty: Type, value: Value) -> Option<u64> {
    match ty.tag() {
        Some(tag) => value.has_tag(tag).then_some(value.bits() & Value::PAYLOAD_MASK),
        None => value.as_number().filter(|_| ty == Type::Float64).map(f64::to_bits),
    }
}

fn float_to_int32(value: f64, checks: Checks) -> std::result::Result<i32, Reason> {
    match number::exact_int32(value) {
        Some(int) => Ok(int),
        None if value != 0.0 => Err(Reason::Inexact),
        None if checks.contains(Checks::NEGATIVE_ZERO) => Err(Reason::NegativeZero),
        None => Ok(0),
    }
}

fn cell_kind(machine: &mut impl Machine, cell: Address) -> Result<CellKind> {
    Ok(CellKind(machine.read(cell, cell::KIND_OFFSET, 1)? as u8))
}

fn load(machine: &mut impl Machine, cell: Address, offset: usize, storage: Storage) -> Result<u64> {
    let bits = machine.read(cell, offset, storage.size())?;
    Ok(if storage == Storage::BoxedInt32 { u64::from(bits as u32) } else { bits })
}

fn store(
    machine: &mut impl Machine,
    cell: Address,
    offset: usize,
    storage: Storage,
    bits: u64,
    barrier: Barrier,
) -> Result<u64> {
    let (bits, holds_cell) = match storage {
        Storage::BoxedInt32 => (Tag::Int32.bits() | bits, false),
        Storage::Boxed => (bits, Value::from_bits(bits).is_cell()),
        _ => (bits, storage.size() == WORD && storage.ty().is_cell()),
    };
    let runs = barrier == Barrier::Forced || (barrier == Barrier::Needed && holds_cell);
    machine.write(
        cell,
        offset,
        storage.size(),
        bits,
        if runs { Barrier::Needed } else { Barrier::Omitted },
    )?;
    Ok(0)
}
