//! What each LIR instruction means. Whatever MIR has an op for is left to MIR's reference evaluator.

use std::cmp::Ordering;

use patas_layout::Value;
use patas_lir::Width::{F64, I32, I64, Pointer};
use patas_lir::{Class, Condition, Conversion, Half, Inst, IntOp, Label, Predicate, Register, Test, Width};
use patas_mir::eval::{NoMachine, evaluate};
use patas_mir::{Checks, Op};

use super::state::{Leeway, State, TAKEN};

/// Gives nothing where the op exits.
fn mir(op: Op, operands: &[u64]) -> Option<u64> {
    evaluate(op, operands, &mut NoMachine).ok()
}

impl State<'_> {
    /// Runs instructions until one goes to a label. Gives nothing if LIR leaves the outcome undefined.
    pub fn run(&mut self, insts: &[Inst]) -> Option<()> {
        for inst in insts {
            self.step(inst)?;
            if self.words[TAKEN] != 0 {
                break;
            }
        }
        Some(())
    }

    fn step(&mut self, inst: &Inst) -> Option<()> {
        match *inst {
            Inst::Move { width, to, from } => self.set(width, to, self.read(width, from)?),
            Inst::Store { width, address, value } => self.store(width, address, self.read(width, value)?)?,
            Inst::AddressOf { to, address } => self.set(Pointer, to, self.address(address)),
            Inst::Increment { address } => self.store(I32, address, self.read(I32, address.into())? + 1)?,
            Inst::Int { op, width, to, left, right } => {
                let (left, right) = (self.register(width, left), self.read(width, right)?);
                if op.divides() && matches!(right as i32, 0 | -1) {
                    return None;
                }
                self.set(width, to, self.int(op, width, left, right)?);
            }
            Inst::Divide { op, to, left, right } => {
                self.set(I32, to, self.int(op, I32, self.register(I32, left), self.register(I32, right))?);
            }
            Inst::Checked { op, to, left, right, overflow } => {
                let (left, right) = (self.register(I32, left), self.read(I32, right)?);
                self.set(I32, to, self.int(op, I32, left, right)?);
                self.go_if(mir(Op::Int(op, Checks::OVERFLOW), &[left, right]).is_none(), overflow);
            }
            Inst::RotateLeft { count, to, from } => {
                self.set(I32, to, mir(Op::RotateLeft, &[self.register(I32, from), count.into()])?);
            }
            Inst::Shifted { op, shift, count, to, left, right } => {
                let right = self.int(shift, I32, self.register(I32, right), count.into())?;
                self.set(I32, to, self.int(op, I32, self.register(I32, left), right)?);
            }
            Inst::MultiplyHigh { to, left, right } => {
                let [left, right] = [left, right].map(|factor| self.signed(I32, self.register(I32, factor)));
                self.set(I32, to, (left * right) as u64 >> 32);
            }
            Inst::FloatHalf { half, to, from } => {
                self.set(I32, to, self.register(F64, from) >> if half == Half::High { 32 } else { 0 });
            }
            Inst::FloatFromHalves { to, low, high } => {
                self.set(F64, to, self.register(I32, high) << 32 | self.register(I32, low));
            }
            Inst::SubtractOrBorrow { right, to, left, borrow } => {
                self.set_or_go(I64, to, self.read(I64, left)?.checked_sub(right), borrow);
            }
            Inst::Float { op, to, left, right } => {
                self.set_double(to, mir(Op::Float(op), &[self.register(F64, left), self.read(F64, right)?])?);
            }
            Inst::FloatUnary { op, to, from } => {
                self.set_double(to, mir(Op::FloatUnary(op), &[self.register(F64, from)])?);
            }
            Inst::Convert { conversion, to, from } => self.convert(conversion, to, from)?,
            Inst::Truncate { to, from } | Inst::TryTruncate { to, from, .. } => {
                let double = self.register(F64, from);
                let is_small = f64::from_bits(double).abs() < (1u64 << 52) as f64;
                self.may_give_up = (matches!(inst, Inst::TryTruncate { .. }) && !is_small).then_some(to);
                self.set(I32, to, mir(Op::TruncateToInt32, &[double])?);
            }
            Inst::ExactInt32 { to, from, inexact } => {
                let exact = mir(Op::FloatToInt32(Checks::empty()), &[self.register(F64, from)]);
                self.set_or_go(I32, to, exact, inexact);
            }
            Inst::Branch { test, target } => self.go_if(self.holds(test)?, target),
            Inst::Set { to, test } => self.set(I32, to, self.holds(test)?.into()),
            Inst::Select { width, to, test, if_true, if_false } => {
                let chosen = if self.holds(test)? { if_true } else { if_false };
                self.set(width, to, self.register(width, chosen));
            }
            Inst::BranchNegativeZero { result, sign, target } => {
                let width = if sign.class() == Class::Int { I32 } else { F64 };
                let is_negative = self.signed(width, self.register(width, sign)) < 0;
                self.go_if(self.register(I32, result) == 0 && is_negative, target);
            }
            Inst::BranchNegativeZeroProduct { left, right, target } => {
                let factors = [left, right].map(|factor| self.register(I32, factor));
                self.go_if(mir(Op::Int(IntOp::Mul, Checks::NEGATIVE_ZERO), &factors).is_none(), target);
            }
            Inst::Switch { index, ref cases, otherwise } => {
                self.go_if(true, *cases.get(self.register(I32, index) as usize).unwrap_or(&otherwise));
            }
            Inst::Box { ty, to, from } => {
                self.set(I64, to, mir(Op::Box(ty), &[self.register(ty.into(), from)])?);
            }
            Inst::Unbox { ty, to, from, mismatch } => {
                self.set_or_go(ty.into(), to, mir(Op::Unbox(ty), &[self.read(I64, from)?]), mismatch);
            }
            Inst::Payload { ty, to, from } => {
                self.set(ty.into(), to, mir(Op::Unbox(ty), &[self.read(I64, from)?])?)
            }
            _ => unreachable!("no step evaluates {inst:?}"),
        }
        Some(())
    }

    fn go_if(&mut self, jumps: bool, label: Label) {
        if jumps {
            self.words[TAKEN] = u64::from(label.as_u32()) + 1;
        }
    }

    fn set_or_go(&mut self, width: Width, to: Register, result: Option<u64>, label: Label) {
        match result {
            Some(result) => self.set(width, to, result),
            None => self.allow(width, to, Leeway::Anything),
        }
        self.go_if(result.is_none(), label);
    }

    fn set_double(&mut self, to: Register, bits: u64) {
        self.set(F64, to, bits);
        if f64::from_bits(bits).is_nan() {
            self.allow(F64, to, Leeway::Nan);
        }
    }

    fn int(&self, op: IntOp, width: Width, left: u64, right: u64) -> Option<u64> {
        Some(match op {
            _ if self.bits(width) == 32 => mir(Op::Int(op, Checks::empty()), &[left, right])?,
            IntOp::Add => left.wrapping_add(right),
            IntOp::Sub => left.wrapping_sub(right),
            IntOp::Mul => left.wrapping_mul(right),
            IntOp::Div | IntOp::Rem => return None,
            IntOp::And => left & right,
            IntOp::Or => left | right,
            IntOp::Xor => left ^ right,
            IntOp::ShiftLeft => left.wrapping_shl(right as u32),
            IntOp::ShiftRight => (left as i64).wrapping_shr(right as u32) as u64,
            IntOp::ShiftRightUnsigned => left.wrapping_shr(right as u32),
        })
    }

    fn convert(&mut self, conversion: Conversion, to: Register, from: Register) -> Option<()> {
        let int = self.register(I32, from);
        match conversion {
            Conversion::SignExtend => self.set(I64, to, self.signed(I32, int) as u64),
            Conversion::Int32ToFloat => self.set(F64, to, mir(Op::Int32ToFloat, &[int])?),
            Conversion::Uint32ToFloat => self.set(F64, to, mir(Op::Uint32ToFloat, &[int])?),
            Conversion::FloatToBits => self.set(I64, to, self.register(F64, from)),
            Conversion::BitsToFloat => self.set(F64, to, self.register(I64, from)),
            Conversion::FloatToSingle => match f64::from_bits(self.register(F64, from)) as f32 {
                single if single.is_nan() => self.allow(I32, to, Leeway::Anything),
                single => self.set(I32, to, single.to_bits().into()),
            },
            Conversion::SingleToFloat => match f64::from(f32::from_bits(int as u32)) {
                float if float.is_nan() => self.allow(F64, to, Leeway::Anything),
                float => self.set(F64, to, float.to_bits()),
            },
            Conversion::FloatToInt32 => {
                let whole = f64::from_bits(self.register(F64, from)).trunc().to_bits();
                match mir(Op::FloatToInt32(Checks::empty()), &[whole]) {
                    Some(int) => self.set(I32, to, int),
                    None => self.allow(I32, to, Leeway::Anything),
                }
            }
        }
        Some(())
    }

    fn holds(&self, Test { predicate, negated, width, left, right }: Test) -> Option<bool> {
        let (left, right) = (self.read(width, left)?, self.read(width, right)?);
        let holds = match predicate {
            Predicate::Compare(condition) => self.compare(width, left, condition, right),
            Predicate::CompareHigh(condition) => self.compare(I32, left >> 32, condition, right),
            Predicate::AnyBits => left & right != 0,
            Predicate::HasKind { kinds, .. } => kinds.admits(Value::from_bits(left)),
            Predicate::Truthy { rules, .. } => mir(Op::Truthy(rules), &[left])? != 0,
        };
        Some(holds != negated)
    }

    fn compare(&self, width: Width, left: u64, condition: Condition, right: u64) -> bool {
        let signed = match width {
            F64 => f64::from_bits(left).partial_cmp(&f64::from_bits(right)),
            _ => Some(self.signed(width, left).cmp(&self.signed(width, right))),
        };
        match condition {
            Condition::Equal => signed.is_some_and(Ordering::is_eq),
            Condition::NotEqual => signed.is_none_or(Ordering::is_ne),
            Condition::Less => signed.is_some_and(Ordering::is_lt),
            Condition::LessOrEqual => signed.is_some_and(Ordering::is_le),
            Condition::Greater => signed.is_some_and(Ordering::is_gt),
            Condition::GreaterOrEqual => signed.is_some_and(Ordering::is_ge),
            Condition::Below => left < right,
            Condition::BelowOrEqual => left <= right,
            Condition::Above => left > right,
            Condition::AboveOrEqual => left >= right,
        }
    }
}
