//! Writes a stub.

use patas_layout::function::MAX_STUB_DATA;
use patas_layout::{Kinds, Value};
use patas_mir::{Barrier, Checks, Constant, Field, Helper, IntOp, Op, Type};

use crate::{Local, Program, Step};

/// A stub's data, in the evaluator's form. A shape is kept as its address, whose low half is its name.
pub type StubData = [u64; MAX_STUB_DATA];

/// Builds a [`Program`] and its data. The data is held inline, so while the writer is a local variable a
/// conservative collector keeps the cells that it names alive and in place.
pub struct Writer {
    inputs: usize,
    steps: Vec<Step>,
    types: Vec<Option<Type>>,
    data: StubData,
    data_count: u8,
}

impl Writer {
    pub fn new(inputs: usize) -> Self {
        Self {
            inputs,
            steps: Vec::new(),
            types: vec![Some(Type::Boxed); inputs],
            data: [0; _],
            data_count: 0,
        }
    }

    pub fn input(&self, index: usize) -> Local {
        assert!(index < self.inputs, "the site has no input {index}");
        Local(index as u8)
    }

    pub fn emit(&mut self, op: Op, operands: &[Local]) -> Local {
        assert!(self.types.len() < Program::MAX_LOCALS, "the stub is too long");
        self.types.push(op.gives().resolve(|index| self.types[operands[index].index()]));
        self.steps.push(Step { op, operands: operands.into() });
        Local(self.types.len() as u8 - 1)
    }

    /// A value that is the same for every stub with this program.
    pub fn constant(&mut self, constant: Constant) -> Local {
        self.emit(Op::Const(constant), &[])
    }

    /// A value that is particular to this stub.
    pub fn data(&mut self, ty: Type, bits: u64) -> Local {
        self.data[usize::from(self.data_count)] = bits;
        self.data_count += 1;
        self.emit(Op::StubData(ty, self.data_count - 1), &[])
    }

    /// Any guest value, as data.
    pub fn value(&mut self, value: Value) -> Local {
        self.data(Type::Boxed, value.bits())
    }

    /// A slot number or other count, as data.
    pub fn index(&mut self, index: u32) -> Local {
        self.data(Type::Int32, index.into())
    }

    /// Any number unboxes to a `Float64`.
    pub fn unbox(&mut self, ty: Type, value: Local) -> Local {
        self.emit(Op::Unbox(ty), &[value])
    }

    /// Unboxes a double, and fails for an int32.
    pub fn unbox_double(&mut self, value: Local) -> Local {
        let double = self.emit(Op::GuardKinds(Kinds::DOUBLE), &[value]);
        self.unbox(Type::Float64, double)
    }

    /// The value boxed, if it is not already.
    pub fn boxed(&mut self, local: Local) -> Local {
        match self.types[local.index()].expect("the step gives a value") {
            Type::Boxed => local,
            ty => self.emit(Op::Box(ty), &[local]),
        }
    }

    /// Adds to an int32, with no check for overflow.
    pub fn plus(&mut self, int: Local, amount: i32) -> Local {
        let amount = self.constant(Constant::Int32(amount));
        self.emit(Op::Int(IntOp::Add, Checks::empty()), &[int, amount])
    }

    pub fn load(&mut self, field: &'static Field, cell: Local) -> Local {
        self.emit(Op::Load(field), &[cell])
    }

    pub fn load_at(&mut self, field: &'static Field, cell: Local, index: Local) -> Local {
        self.emit(Op::LoadAt(field), &[cell, index])
    }

    pub fn store(&mut self, field: &'static Field, cell: Local, value: Local) {
        self.emit(Op::Store(field, Barrier::Needed), &[cell, value]);
    }

    pub fn store_at(&mut self, field: &'static Field, cell: Local, index: Local, value: Local) {
        self.emit(Op::StoreAt(field, Barrier::Needed), &[cell, index, value]);
    }

    pub fn call_helper(&mut self, helper: &'static Helper, arguments: &[Local]) -> Local {
        self.emit(Op::CallHelper(helper), arguments)
    }

    /// Ends the stub with `result`, which is boxed if need be.
    pub fn finish(mut self, result: Local) -> (Program, StubData) {
        let result = self.boxed(result);
        (Program { inputs: self.inputs, steps: self.steps, result }, self.data)
    }
}
