//! Writes a stub.

use patas_layout::function::MAX_STUB_DATA;
use patas_layout::{Kinds, Value};
use patas_mir::{Barrier, Checks, Constant, Field, Helper, IntOp, Op, Type};

use crate::{Local, Program, Step};

/// A stub's data, in the evaluator's form. A shape is kept as its address, whose low half is its name.
pub type StubData = [u64; MAX_STUB_DATA];

/// Builds a [`Program`] and its data. The data is held inline, so while the writer is a local variable a
/// conservative collector keeps the cells that it names alive and in place.
///
/// ```
/// use patas_cache::Writer;
/// use patas_mir::{Op, Type, fields};
///
/// let own_property = |shape: u64, slot: u32| {
///     let mut writer = Writer::new(1);
///     let object = writer.unbox(Type::Object, writer.input(0));
///     let shape = writer.data(Type::Shape, shape);
///     let checked = writer.emit(Op::GuardShape, &[object, shape]);
///     let slot = writer.index(slot);
///     let value = writer.load_at(fields::INLINE_SLOT, checked, slot);
///     writer.finish(value)
/// };
/// let ((program, data), (other, _)) = (own_property(0x1000, 2), own_property(0x2000, 0));
/// assert_eq!(program.verify(), Ok(()));
/// assert_eq!(program, other);
/// assert_eq!(data[..2], [0x1000, 2]);
/// ```
pub struct Writer {
    inputs: usize,
    steps: Vec<Step>,
    types: Vec<Option<Type>>,
    data: StubData,
    data_count: u8,
}

impl Writer {
    /// Starts a stub for a site that has this many inputs.
    pub fn new(inputs: usize) -> Self {
        Self {
            inputs,
            steps: Vec::new(),
            types: vec![Some(Type::Boxed); inputs],
            data: [0; _],
            data_count: 0,
        }
    }

    /// One of the site's boxed inputs, counted from 0. Panics if there is no such.
    pub fn input(&self, index: usize) -> Local {
        assert!(index < self.inputs, "the site has no input {index}");
        Local(index as u8)
    }

    /// Appends any op, and gives its result.
    ///
    /// # Panics
    /// If the stub would have more than [`Program::MAX_LOCALS`] inputs and steps.
    pub fn emit(&mut self, op: Op, operands: &[Local]) -> Local {
        const MOST: usize = Program::MAX_LOCALS;
        assert!(self.types.len() < MOST, "the stub is too long: it has more than {MOST} inputs and steps");
        self.types.push(op.gives().resolve(|index| self.types[operands[index].index()]));
        self.steps.push(Step { op, operands: operands.into() });
        Local(self.types.len() as u8 - 1)
    }

    /// A value that is the same for every stub with this program.
    pub fn constant(&mut self, constant: Constant) -> Local {
        self.emit(Op::Const(constant), &[])
    }

    /// A value that is particular to this stub.
    ///
    /// # Panics
    /// If the stub would have more than [`MAX_STUB_DATA`] words of data.
    pub fn data(&mut self, ty: Type, bits: u64) -> Local {
        let index = usize::from(self.data_count);
        assert!(index < MAX_STUB_DATA, "the stub has more than {MAX_STUB_DATA} words of data");
        self.data[index] = bits;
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

    /// Reads a field of an unboxed cell, which earlier guards must have shown to have it.
    pub fn load(&mut self, field: &'static Field, cell: Local) -> Local {
        self.emit(Op::Load(field), &[cell])
    }

    /// Reads an entry of an array. Nothing checks the int32 `index`: guard it first.
    pub fn load_at(&mut self, field: &'static Field, cell: Local, index: Local) -> Local {
        self.emit(Op::LoadAt(field), &[cell, index])
    }

    /// Writes a field, with a write barrier. No guard may follow.
    pub fn store(&mut self, field: &'static Field, cell: Local, value: Local) {
        self.emit(Op::Store(field, Barrier::Needed), &[cell, value]);
    }

    /// Writes an entry of an array, with a write barrier and no check of `index`. No guard may follow.
    pub fn store_at(&mut self, field: &'static Field, cell: Local, index: Local, value: Local) {
        self.emit(Op::StoreAt(field, Barrier::Needed), &[cell, index, value]);
    }

    /// Calls a Rust function. One that can throw must be the last step, and give the stub's result.
    pub fn call_helper(&mut self, helper: &'static Helper, arguments: &[Local]) -> Local {
        self.emit(Op::CallHelper(helper), arguments)
    }

    /// Ends the stub with `result`, which is boxed if need be.
    pub fn finish(mut self, result: Local) -> (Program, StubData) {
        let result = self.boxed(result);
        (Program { inputs: self.inputs, steps: self.steps, result }, self.data)
    }
}
