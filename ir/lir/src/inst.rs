//! The table of instructions. Each row reads `Name method {constants} [result] (inputs) -> label;`.
//!
//! The enum, the [`Emit`] methods, the text form and the walk over registers all come from it. A method
//! takes its arguments in the order of its row.
//!
//! A result may be in the same register as any input. If an instruction goes to its label, its result
//! register may already have been overwritten.

use patas_layout::Synopsis;
use patas_layout::context::Routine;
use patas_mir::{FloatOp, FloatUnary, IntOp, Type};

use crate::text::{RegisterNames, Text, instruction};
use crate::{Address, Label, Operand, Register, Test, Width};

/// What [`Inst::Convert`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// From `I32` to `I64`.
    SignExtend,
    /// From a signed `I32` to `F64`, exactly.
    Int32ToFloat,
    /// From an unsigned `I32` to `F64`, exactly.
    Uint32ToFloat,
    /// Rounds toward zero. Gives any `I32` at all if the result does not fit.
    FloatToInt32,
    /// From `F64` to `I64`, with every bit kept.
    FloatToBits,
    /// From `I64` to `F64`, with every bit kept.
    BitsToFloat,
    /// From `F64` to an `I32` with the bits of the nearest single. A NaN gives some NaN.
    FloatToSingle,
    /// From an `I32` with the bits of a single to `F64`, exactly. A NaN gives some NaN, which may look like a tag.
    SingleToFloat,
}

/// Thirty-two of a double's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// Bits 0 to 31.
    Low,
    /// Bits 32 to 63, which have the sign and the exponent.
    High,
}

/// A piece of an instruction that can be renamed.
pub enum Part<'a> {
    /// The register that is written.
    Result(&'a mut Register),
    /// An input that must be in a register.
    Input(&'a mut Register),
    /// An input that may be anywhere.
    Operand(&'a mut Operand),
    /// Memory that is written or only named. Its registers are read.
    Address(&'a mut Address),
    /// A place that the instruction jumps to, calls or takes the address of.
    Label(&'a mut Label),
}

trait Parts {
    fn parts(&mut self, visit: &mut impl FnMut(Part<'_>));
}

macro_rules! parts {
    ($($type:ty => |$this:ident, $visit:ident| $body:expr;)*) => {$(
        impl Parts for $type {
            fn parts(&mut self, $visit: &mut impl FnMut(Part<'_>)) {
                let $this = self;
                $body
            }
        }
    )*};
}

parts! {
    Register => |this, visit| visit(Part::Input(this));
    Operand => |this, visit| visit(Part::Operand(this));
    Address => |this, visit| visit(Part::Address(this));
    Test => |this, visit| [&mut this.left, &mut this.right].into_iter().for_each(|side| side.parts(visit));
    Option<Operand> => |this, visit| this.iter_mut().for_each(|operand| operand.parts(visit));
    Option<Address> => |this, visit| this.iter_mut().for_each(|address| address.parts(visit));
    Vec<Label> => |this, visit| this.iter_mut().for_each(|label| visit(Part::Label(label)));
}

macro_rules! instructions {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident $method:ident {$($constant:ident: $constant_type:ty),*} [$($result:ident)?]
            ($($input:ident: $input_type:ty),*) $(-> $label:ident)?;
    )*) => {
        /// One instruction.
        #[derive(Clone, Debug, PartialEq)]
        #[expect(missing_docs, reason = "each row explains its own fields")]
        pub enum Inst {$(
            $(#[doc = $doc])+
            $name {
                $($constant: $constant_type,)* $($result: Register,)? $($input: $input_type,)* $($label: Label,)?
            },
        )*}

        /// Something that instructions can be appended to.
        ///
        /// Implement [`emit`](Self::emit), and there is a method for each instruction. It takes its constants, its
        /// result, its inputs and its label, in that order.
        ///
        /// ```
        /// use patas_lir::{Class, Emit, Inst, IntOp, Register, Width};
        ///
        /// struct Listing(Vec<String>);
        ///
        /// impl Emit for Listing {
        ///     fn emit(&mut self, inst: Inst) {
        ///         self.0.push(inst.text(&|register| format!("r{}", register.number())));
        ///     }
        /// }
        ///
        /// let [sum, cell] = [0, 1].map(|number| Register::physical(Class::Int, number));
        /// let mut code = Listing(Vec::new());
        /// code.int(IntOp::Add, Width::I32, sum, sum, cell.at(8));
        /// code.ret();
        /// assert_eq!(code.0, ["r0 = int<add, i32> r0, [r1 + 8]", "ret"]);
        /// ```
        pub trait Emit {
            /// Appends one instruction. Every other method comes here.
            fn emit(&mut self, inst: Inst);

            $(
                $(#[doc = $doc])+
                fn $method(
                    &mut self,
                    $($constant: $constant_type,)*
                    $($result: Register,)?
                    $($input: impl Into<$input_type>,)*
                    $($label: Label,)?
                ) {
                    self.emit(Inst::$name { $($constant,)* $($result,)? $($input: $input.into(),)* $($label,)? });
                }
            )*
        }

        impl Inst {
            /// Every instruction, in the order of the table.
            pub const SYNOPSES: &[Synopsis] = &[$(Synopsis {
                name: stringify!($method),
                form: concat!(
                    $("<", stringify!($constant), "> ",)*
                    stringify!(($($input),*)),
                    $(" gives ", stringify!($result),)?
                    $(" -> ", stringify!($label),)?
                ),
                meaning: concat!($($doc),+),
            }),*];

            /// Visits the inputs in order, then the result, then the label.
            pub fn parts(&mut self, mut visit: impl FnMut(Part<'_>)) {
                match self {$(
                    Self::$name { $($result,)? $($input,)* $($label,)? .. } => {
                        $($input.parts(&mut visit);)*
                        $(visit(Part::Result($result));)?
                        $(visit(Part::Label($label));)?
                    }
                )*}
            }

            /// One line of a listing: `result = name<constants> inputs -> label`.
            pub fn text(&self, names: RegisterNames<'_>) -> String {
                match self {$(
                    Self::$name { $($constant,)* $($result,)? $($input,)* $($label,)? } => instruction(
                        stringify!($method),
                        &[$($constant.text(names)),*],
                        &[$($result.text(names))?],
                        &[$($input.text(names)),*],
                        &[$($label.text(names))?],
                    ),
                )*}
            }
        }
    };
}

instructions! {
    // Every backend emits these.

    /// Copies a register, makes a constant or loads from memory.
    Move mov {width: Width} [to] (from: Operand);
    /// Writes to memory.
    Store store {width: Width} [] (address: Address, value: Operand);
    /// Computes an address, and reads nothing.
    AddressOf address_of {} [to] (address: Address);
    /// Gives the address of a place in this code.
    AddressOfLabel address_of_label {} [to] () -> label;
    /// Wraps. A shift count is taken modulo the width. Division is signed and only on `I32`, and its
    /// divisor must be neither 0 nor -1: see `Divide`. A backend may leave division to its expansion.
    Int int {op: IntOp, width: Width} [to] (left: Register, right: Operand);
    /// Adds, subtracts or multiplies signed `I32`s. On overflow, leaves the wrapped result and jumps.
    Checked checked {op: IntOp} [to] (left: Register, right: Operand) -> overflow;
    /// Arithmetic on doubles.
    Float float {op: FloatOp} [to] (left: Register, right: Operand);
    /// A backend may leave `Floor` and `Ceil` to their expansions.
    FloatUnary float_unary {op: FloatUnary} [to] (from: Register);
    /// Changes a value's width or class.
    Convert convert {conversion: Conversion} [to] (from: Register);
    /// Jumps if the test holds.
    Branch branch {} [] (test: Test) -> target;
    /// Jumps to a label.
    Jump jump {} [] () -> target;
    /// Jumps to the address that the operand gives.
    JumpTo jump_to {} [] (code: Operand);
    /// Calls the address that the operand gives. The caller has a frame.
    Call call {} [] (code: Operand);
    /// Calls a place in this code.
    CallLabel call_label {} [] () -> target;
    /// Returns from code that has left its frame, or never made one.
    Return ret {} [] ();
    /// Makes a standard frame: the frame pointer points at its old value, with the return address in the
    /// next pointer up, and `bytes` of room below. The stack is then aligned for calls, and if `bytes` is a
    /// multiple of 16, the stack pointer is exactly that far below the frame pointer.
    EnterFrame enter_frame {bytes: u32} [] ();
    /// Pops the frame that the frame pointer names, and all below it. `Return` then goes to its return address.
    LeaveFrame leave_frame {} [] ();
    /// Stops the process.
    Trap trap {} [] ();

    // A 32-bit backend also emits these, and never sees an `I64` or a conversion to or from one.

    /// Gives half of a double's bits.
    FloatHalf float_half {half: Half} [to] (from: Register);
    /// Makes a double of its two halves.
    FloatFromHalves float_from_halves {} [to] (low: Register, high: Register);
    /// The upper 32 bits of the product of two signed `I32`s.
    MultiplyHigh multiply_high {} [to] (left: Register, right: Register);

    // A backend may emit these, if it can do better than their shared expansions.

    /// Like `Truncate`, but may jump instead for NaN or a magnitude of 2⁵² or more.
    TryTruncate try_truncate {} [to] (from: Register) -> gave_up;
    /// Gives 1 if the test holds, and 0 if not.
    Set set {} [to] (test: Test);
    /// Gives one of two registers, by the test.
    Select select {width: Width} [to] (test: Test, if_true: Register, if_false: Register);
    /// Rotates an `I32` by 1 to 31 bits.
    RotateLeft rotate_left {count: u32} [to] (from: Register);
    /// `Div` or `Rem` on any two `I32`s. It wraps, and gives 0 for a divisor of 0.
    Divide divide {op: IntOp} [to] (left: Register, right: Register);
    /// `Add`, `Sub`, `And`, `Or` or `Xor` on `I32`s, of which the right is first shifted by 1 to 31 bits.
    Shifted shifted {op: IntOp, shift: IntOp, count: u32} [to] (left: Register, right: Register);
    /// Adds one to an `I32` in memory.
    Increment increment {} [] (address: Address);
    /// Subtracts unsigned `I64`s, and jumps if the left is below the right.
    SubtractOrBorrow subtract_or_borrow {right: u64} [to] (left: Operand) -> borrow;

    // These have only their shared expansions, which know the layout of values, cells and the context.

    /// Emits nothing. It marks where values arrive in registers.
    Receive receive {} [] ();
    /// Emits nothing. It keeps a cell where the collector sees it, up to here.
    Keep keep {} [] (cell: Operand);
    /// Makes a boxed value of one of type `ty`.
    Box box_value {ty: Type} [to] (from: Register);
    /// Jumps unless the value is one that `ty` unboxes from. An int32 unboxes to a double too.
    Unbox unbox {ty: Type} [to] (from: Operand) -> mismatch;
    /// Unboxes a value that is known to be one that `ty` unboxes from.
    Payload payload {ty: Type} [to] (from: Operand);
    /// Rounds a double toward zero and reduces it modulo 2³².
    Truncate truncate {} [to] (from: Register);
    /// Jumps unless the double equals an int32. Negative zero gives 0.
    ExactInt32 exact_int32 {} [to] (from: Register) -> inexact;
    /// Jumps if `result` is 0 and `sign`, an `I32` or a double, has its sign bit set.
    BranchNegativeZero branch_negative_zero {} [] (result: Register, sign: Register) -> target;
    /// Jumps if one `I32` is 0 and the other is negative.
    BranchNegativeZeroProduct branch_negative_zero_product {} [] (left: Register, right: Register) -> target;
    /// Goes to the case that the `I32` indexes, or to the label if there is no such.
    Switch switch {} [] (index: Register, cases: Vec<Label>) -> otherwise;
    /// Gives young memory, all of which must be written before anything else can collect. Keeps every
    /// other register.
    Allocate allocate {bytes: u32} [to] ();
    /// Follows a store into `cell`. `value` is what was stored if that is boxed, and so perhaps no cell.
    /// `entry` is where, if the cell may be a large array. Keeps every register.
    WriteBarrier write_barrier {} [] (cell: Register, value: Option<Operand>, entry: Option<Address>);
    /// Calls one of the runtime's shared routines.
    CallRoutine call_routine {routine: Routine} [] ();
    /// Calls a C function that neither collects nor throws. It puts the context in the first C argument.
    CallLeaf call_leaf {function: u64} [] ();
    /// Calls a C function through `Routine::CallRust`. It puts the context in the first C argument.
    CallRust call_rust {function: u64} [] ();
    /// As `CallRust`, for a function that also has `bytes` of arguments at the stack pointer.
    CallRustWithStack call_rust_with_stack {function: u64, bytes: u32} [] ();
    /// Calls the code whose address is stored at this fixed address.
    CallEntry call_entry {entry: u64} [] ();
    /// Makes a guest call to a boxed value, whose frame has been written at the top of the register stack.
    CallValue call_value {} [] (callee: Operand);
    /// Runs the stubs of the site whose link is in the link register, on the stub input registers.
    CallSite call_site {} [] ();
}

impl Inst {
    /// Visits every register that is read or written.
    pub fn registers(&mut self, mut visit: impl FnMut(&mut Register)) {
        self.parts(|part| match part {
            Part::Result(register) | Part::Input(register) | Part::Operand(Operand::Register(register)) => {
                visit(register);
            }
            Part::Address(address) | Part::Operand(Operand::Memory(address)) => {
                visit(&mut address.base);
                address.index.iter_mut().for_each(&mut visit);
            }
            Part::Operand(Operand::Immediate(_)) | Part::Label(_) => {}
        });
    }

    /// Visits every label that it names, the cases of a switch first.
    pub fn labels(&mut self, mut visit: impl FnMut(&mut Label)) {
        self.parts(|part| {
            if let Part::Label(label) = part {
                visit(label);
            }
        });
    }

    /// Whether it reads or writes `register`, in an address too.
    pub fn mentions(&self, register: Register) -> bool {
        let mut found = false;
        self.clone().registers(|own| found |= *own == register);
        found
    }
}
