//! Arithmetic and comparisons.
//!
//! ```text
//! main line     int32 operands with an int32 result, which leave no mark
//! out of line   doubles, if the site has seen some, and so has their marks already
//!               a call of the operation's thunk, which does and records any case at all
//! ```
//!
//! A site that has met something other than a number tries its stubs first, and has all that out of line.
//! Arithmetic on integers of their own type differs as `integers` says.

use patas_backend::Assembler;
use patas_bytecode::{Arithmetic, Comparison, Operand, Register, SiteId};
use patas_jit::Registers;
use patas_layout::{Integers, Kinds, Value};
use patas_lir::Width::{F64, I32};
use patas_lir::{self as lir, Condition, Conversion, Emit, FloatOp, IntOp, Label, Test, Type, Width};
use patas_vm::{NumbersSeen, Site};

use crate::compiler::{Compiler, box_test};
use crate::integers;
use crate::operands::Input;
use crate::thunks::Thunk;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Arithmetic where an int32 is a form of double.
    Arithmetic(Arithmetic),
    /// Arithmetic where it is a type of its own.
    OwnTypes(Arithmetic),
    Compare(Comparison),
}

impl Operation {
    pub fn arithmetic(integers: Integers, op: Arithmetic) -> Self {
        match integers {
            Integers::FormOfDouble => Self::Arithmetic(op),
            Integers::OwnType => Self::OwnTypes(op),
        }
    }

    /// The kinds of operand that do not go straight to the site.
    pub fn takes(self) -> Kinds {
        if let Self::OwnTypes(op) = self { op.takes(Integers::OwnType) } else { Kinds::NUMBER }
    }
}

/// What becomes of an operation's result.
#[derive(Clone, Copy)]
pub enum Destination {
    Register(Register),
    Jump { when: bool, target: Label },
}

/// One instruction's operation, and what it works on.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    operation: Operation,
    inputs: [Input; 2],
    pub site: &'a Site,
    pub seen: NumbersSeen,
    destination: Destination,
}

/// Where the int32 path goes when it cannot finish.
#[derive(Clone, Copy)]
struct Exits {
    /// The exact result is too large, or not whole.
    overflow: Label,
    thunk: Label,
}

const DOUBLE_MARKS: [NumbersSeen; 2] = [NumbersSeen::LEFT_DOUBLE, NumbersSeen::RIGHT_DOUBLE];

impl Compiler<'_> {
    pub fn number_operation(
        &mut self,
        operation: Operation,
        operands: [Operand; 2],
        site: SiteId,
        destination: Destination,
    ) {
        let (inputs, site) = (operands.map(|operand| self.input(operand)), &self.body.sites[site]);
        let work = Work { operation, inputs, site, seen: site.numbers.get(), destination };
        let taken = operation.takes();
        let doubtful = inputs.into_iter().find(|input| !taken.contains(input.kinds));
        match doubtful {
            _ if inputs.iter().any(|input| !input.kinds.intersects(taken)) => self.run_stubs(work),
            Some(doubtful) if site.misses() > 0 => {
                let numbers = self.asm.new_label();
                self.asm.branch(doubtful.has_kind(taken), numbers);
                self.run_stubs(work);
                let done = self.asm.here();
                self.out_of_line(numbers, |this| {
                    this.numbers_first(work);
                    this.asm.jump(done);
                });
            }
            _ => self.numbers_first(work),
        }
        if let Destination::Register(dst) = destination {
            let kinds = match operation {
                Operation::Compare(_) => Kinds::BOOL,
                _ if doubtful.is_some() => Kinds::ANY,
                Operation::OwnTypes(op) => integers::result_kinds(op, inputs),
                Operation::Arithmetic(op) if op.is_bitwise() && op != Arithmetic::ShiftRightUnsigned => {
                    Kinds::INT32
                }
                Operation::Arithmetic(_) => Kinds::NUMBER,
            };
            self.finish(dst, kinds);
        }
    }

    fn run_stubs(&mut self, work: Work) {
        self.load_site(work.site, &work.inputs);
        self.asm.call_site();
        self.take_result(work.destination);
    }

    fn numbers_first(&mut self, work: Work) {
        let [thunk, done] = [(); 2].map(|()| self.asm.new_label());
        let from_frame = Work { inputs: work.inputs.map(Input::at_home), ..work };
        let overflows = work.seen.contains(NumbersSeen::OVERFLOW)
            && matches!(work.operation, Operation::Arithmetic(op) if float_op(op).is_some());
        let has_seen_doubles = work.seen.intersects(NumbersSeen::DOUBLES);

        if work.inputs.iter().any(|input| !input.kinds.contains(Kinds::INT32)) {
            self.double_path(work, thunk);
        } else if has_seen_doubles || overflows {
            let doubles = self.asm.new_label();
            self.int32_path(
                work,
                doubles,
                Exits { overflow: if overflows { doubles } else { thunk }, thunk },
            );
            self.out_of_line(doubles, |this| {
                this.double_path(from_frame, thunk);
                this.asm.jump(done);
            });
        } else {
            self.int32_path(work, thunk, Exits { overflow: thunk, thunk });
        }
        self.asm.bind(done);

        self.out_of_line(thunk, |this| {
            let code = this.thunk(Thunk::Numbers(work.operation));
            this.load_site(work.site, &from_frame.inputs);
            this.asm.call(code);
            this.take_result(work.destination);
            this.asm.jump(done);
        });
    }

    /// Follows a call that gives the operation's boxed result.
    fn take_result(&mut self, destination: Destination) {
        self.recover();
        self.check_status();
        if let Destination::Jump { .. } = destination {
            self.decide(Test::any_bits(I32, self.registers.accumulator, 1), destination);
        }
    }

    fn decide(&mut self, test: Test, destination: Destination) {
        match destination {
            Destination::Register(_) => box_test(&mut self.asm, self.registers.accumulator, test),
            Destination::Jump { when, target } => self.asm.branch(test.negated_if(!when), target),
        }
    }

    fn int32_path(&mut self, work: Work, not_int32: Label, exits: Exits) {
        let [left, right] = work.inputs;
        self.asm.branch(!left.has_kind(Kinds::INT32), not_int32);
        if right.home != left.home {
            self.asm.branch(!right.has_kind(Kinds::INT32), not_int32);
        }
        let (result, spare) = (self.registers.accumulator, self.registers.temporaries[0]);
        let constant = right.constant().and_then(Value::as_int32);
        let right = constant.map_or(right.place, lir::Operand::from);
        let left = self.in_register(I32, left.place, if right.mentions(result) { spare } else { result });
        match work.operation {
            Operation::Compare(op) => self.decide(comparison(I32, op, left, right), work.destination),
            Operation::OwnTypes(op) => self.integer_operation(work, op, left, right, exits.thunk),
            Operation::Arithmetic(op) if op.is_bitwise() => {
                self.bitwise(op, left, right, work.seen, exits.thunk)
            }
            Operation::Arithmetic(op) => {
                match op {
                    Arithmetic::Mul if constant.is_none_or(|factor| factor <= 0) => {
                        self.multiply(left, right, exits)
                    }
                    Arithmetic::Div => self.divide(left, right, exits),
                    Arithmetic::Rem => self.remainder(left, right, exits),
                    _ => self.asm.checked(op.into(), result, left, right, exits.overflow),
                }
                self.asm.box_value(Type::Int32, result, result);
            }
        }
    }

    /// A product that may be negative zero.
    fn multiply(&mut self, left: lir::Register, right: lir::Operand, exits: Exits) {
        let right = self.in_register(I32, right, self.registers.temporaries[1]);
        self.asm.branch_negative_zero_product(left, right, exits.thunk);
        self.asm.checked(IntOp::Mul, self.registers.accumulator, left, right, exits.overflow);
    }

    /// Dividing as doubles is as quick as dividing as integers, and leaves one test for all that is inexact.
    fn divide(&mut self, left: lir::Register, right: lir::Operand, exits: Exits) {
        let ([quotient, divisor], result) = (self.registers.floats, self.registers.accumulator);
        let right = self.in_register(I32, right, self.registers.temporaries[1]);
        self.asm.convert(Conversion::Int32ToFloat, quotient, left);
        self.asm.convert(Conversion::Int32ToFloat, divisor, right);
        self.asm.float(FloatOp::Div, quotient, quotient, divisor);
        self.asm.exact_int32(result, quotient, exits.overflow);
        self.asm.branch_negative_zero(result, quotient, exits.thunk);
    }

    /// Negative operands are rare, and left to the thunk.
    fn remainder(&mut self, left: lir::Register, right: lir::Operand, exits: Exits) {
        let result = self.registers.accumulator;
        self.asm.branch(Test::compare(I32, left, Condition::Less, 0), exits.thunk);
        match right {
            lir::Operand::Immediate(divisor @ 1..) if divisor.count_ones() == 1 => {
                self.asm.int(IntOp::And, I32, result, left, divisor as i32 - 1);
            }
            _ => {
                let right = self.in_register(I32, right, self.registers.temporaries[1]);
                self.asm.branch(Test::compare(I32, right, Condition::LessOrEqual, 0), exits.thunk);
                self.asm.int(IntOp::Rem, I32, result, left, right);
            }
        }
    }

    /// Leaves the boxed result in the accumulator.
    fn bitwise(
        &mut self,
        op: Arithmetic,
        left: lir::Register,
        right: lir::Operand,
        seen: NumbersSeen,
        thunk: Label,
    ) {
        let (result, float) = (self.registers.accumulator, self.registers.floats[0]);
        self.asm.int(op.into(), I32, result, left, right);
        let clears_sign = matches!(right, lir::Operand::Immediate(count) if count % 32 != 0);
        if op != Arithmetic::ShiftRightUnsigned || clears_sign {
            return self.asm.box_value(Type::Int32, result, result);
        }
        let too_large = if seen.contains(NumbersSeen::OVERFLOW) { self.asm.new_label() } else { thunk };
        self.asm.branch(Test::compare(I32, result, Condition::Less, 0), too_large);
        self.asm.box_value(Type::Int32, result, result);
        if too_large != thunk {
            let done = self.asm.here();
            self.asm.out_of_line(too_large, |asm| {
                asm.convert(Conversion::Uint32ToFloat, float, result);
                asm.box_value(Type::Float64, result, float);
                asm.jump(done);
            });
        }
    }

    /// Takes a double only on a side that is marked as having had one.
    fn double_path(&mut self, work: Work, thunk: Label) {
        match work.operation {
            Operation::Arithmetic(Arithmetic::Rem) | Operation::OwnTypes(Arithmetic::Rem) => {
                return self.asm.jump(thunk);
            }
            // An int32 that meets a double needs a mark too.
            Operation::OwnTypes(_) if !work.seen.contains(NumbersSeen::MIXED) => {
                work.inputs.iter().for_each(|input| self.asm.branch(!input.has_kind(Kinds::DOUBLE), thunk));
            }
            _ => {}
        }
        let Registers { floats, temporaries: [first, second, _], .. } = self.registers;
        for ((input, float), mark) in work.inputs.into_iter().zip(floats).zip(DOUBLE_MARKS) {
            self.load_double(float, input, work.seen.contains(mark), thunk);
        }
        match work.operation {
            Operation::Compare(op) => {
                self.decide(comparison(F64, op, floats[0], floats[1].into()), work.destination)
            }
            Operation::Arithmetic(op) | Operation::OwnTypes(op) => match float_op(op) {
                Some(op) => box_float_result(&mut self.asm, self.registers, op),
                None => {
                    self.asm.truncate(first, floats[0]);
                    self.asm.truncate(second, floats[1]);
                    self.bitwise(op, first, second.into(), work.seen, thunk);
                }
            },
        }
    }

    fn load_double(&mut self, to: lir::Register, input: Input, may_be_double: bool, otherwise: Label) {
        if !may_be_double {
            self.asm.branch(!input.has_kind(Kinds::INT32), otherwise);
        }
        match input.constant().and_then(Value::as_number) {
            Some(number) => self.asm.mov(F64, to, number),
            None if may_be_double => self.asm.unbox(Type::Float64, to, input.place, otherwise),
            None => {
                let int = self.in_register(I32, input.place, self.registers.temporaries[0]);
                self.asm.convert(Conversion::Int32ToFloat, to, int);
            }
        }
    }
}

/// Applies `op` to the two float registers, and leaves the boxed result in the accumulator.
pub fn box_float_result(asm: &mut Assembler, registers: Registers, op: FloatOp) {
    let [left, right] = registers.floats;
    asm.float(op, left, left, right);
    asm.box_value(Type::Float64, registers.accumulator, left);
}

pub fn float_op(op: Arithmetic) -> Option<FloatOp> {
    match op {
        Arithmetic::Add => Some(FloatOp::Add),
        Arithmetic::Sub => Some(FloatOp::Sub),
        Arithmetic::Mul => Some(FloatOp::Mul),
        Arithmetic::Div => Some(FloatOp::Div),
        _ => None,
    }
}

pub fn comparison(width: Width, op: Comparison, left: lir::Register, right: lir::Operand) -> Test {
    Test::compare(width, left, patas_mir::Condition::from(op).into(), right)
}
