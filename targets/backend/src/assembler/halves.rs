//! For 32-bit targets: 64-bit instructions on fixed registers, a half at a time.
//!
//! A register that holds an `I64` stands for one of the [pairs](crate::Conventions::pairs) of the conventions.
//! So a tier writes the same LIR on every target, as long as it keeps boxed values in the registers that the
//! conventions have for them.

use patas_lir::Width::{I32, I64};
use patas_lir::{Condition, Conversion, Emit, Inst, Label, Operand, Predicate, Register, Test};

use super::Assembler;
use crate::split::halves::{Source, halves, on_high_half, result_halves};

impl Assembler<'_> {
    /// Emits an instruction whose one boxed operand has its high half in `high`, whatever the conventions say.
    pub(crate) fn emit_with_high_half(&mut self, inst: Inst, high: Option<Register>) {
        self.high_half = high;
        self.emit(inst);
        self.high_half = None;
    }

    /// Emits the instruction if it works on 64 bits, and says whether it did.
    pub(super) fn split(&mut self, inst: &mut Inst) -> bool {
        if let Inst::Branch { test, .. } | Inst::Set { test, .. } | Inst::Select { test, .. } = inst {
            *test = on_high_half(*test, |operand| self.halves(operand)).unwrap_or(*test);
        }
        if let Some((to, sources)) = result_halves(inst, |operand| self.halves(operand)) {
            self.write_pair(to, sources);
            return true;
        }
        match *inst {
            Inst::Store { width: I64, address, value } => {
                let [low, high] = self.halves(value);
                self.store(I32, address, low);
                self.store(I32, address.plus(size_of::<u32>()), high);
            }
            Inst::Convert { conversion: Conversion::BitsToFloat, to, from } => {
                self.float_from_halves(to, from, self.partner(from));
            }
            Inst::Branch { test: test @ Test { width: I64, .. }, target } => {
                self.branch_on_halves(test, target)
            }
            Inst::Set { test: Test { width: I64, .. }, .. }
            | Inst::Select { test: Test { width: I64, .. }, .. }
            | Inst::Select { width: I64, .. } => self.expand(inst.clone()),
            Inst::Int { width: I64, .. } | Inst::SubtractOrBorrow { .. } => self.give_up(inst),
            _ => return false,
        }
        true
    }

    fn partner(&self, low: Register) -> Register {
        let high = self.high_half.or_else(|| self.conventions.high_half(low));
        high.unwrap_or_else(|| panic!("{} is not the low half of a pair", self.backend.register_name(low)))
    }

    fn halves(&self, operand: Operand) -> [Operand; 2] {
        halves(operand, |low| [low.into(), self.partner(low).into()])
    }

    /// Writes the halves in an order in which neither overwrites what the other is made from.
    fn write_pair(&mut self, low: Register, [low_source, high_source]: [Source; 2]) {
        let high = self.partner(low);
        if !high_source.mentions(low) {
            self.write_half(low, low_source);
            self.write_half(high, high_source);
        } else if !low_source.mentions(high) {
            self.write_half(high, high_source);
            self.write_half(low, low_source);
        } else {
            self.write_half(self.scratch(), low_source);
            self.write_half(high, high_source);
            self.mov(I32, low, self.scratch());
        }
    }

    fn write_half(&mut self, to: Register, source: Source) {
        if source != Source::Copy(to.into()) {
            source.emit(self, to, |_, left| match left {
                Operand::Register(left) => left,
                _ => unreachable!("both halves of a fixed register are registers"),
            });
        }
    }

    /// The high halves decide, unless they are equal.
    fn branch_on_halves(&mut self, test: Test, target: Label) {
        let ([left_low, left_high], [right_low, right_high]) =
            (self.halves(test.left), self.halves(test.right));
        let on_high = |condition| Test::compare(I32, left_high, condition, right_high);
        let done = self.new_label();
        let (if_true, if_false) = if test.negated { (done, target) } else { (target, done) };
        let on_low = match test.predicate {
            Predicate::AnyBits => {
                self.branch(Test::any_bits(I32, left_high, right_high), if_true);
                Test::any_bits(I32, left_low, right_low)
            }
            Predicate::Compare(condition) => {
                let (strictly, unsigned) = by_halves(condition);
                if condition != Condition::Equal {
                    self.branch(on_high(strictly), if_true);
                }
                if condition != Condition::NotEqual {
                    self.branch(on_high(Condition::NotEqual), if_false);
                }
                Test::compare(I32, left_low, unsigned, right_low)
            }
            _ => unreachable!("other tests have become comparisons"),
        };
        self.branch(on_low.negated_if(test.negated), target);
        self.bind(done);
    }
}

/// The conditions for the high halves if they differ, and else for the low ones, which have no sign.
fn by_halves(condition: Condition) -> (Condition, Condition) {
    use Condition::*;
    match condition {
        Equal | NotEqual | Below | Above => (condition, condition),
        BelowOrEqual => (Below, condition),
        AboveOrEqual => (Above, condition),
        Less => (Less, Below),
        LessOrEqual => (Less, BelowOrEqual),
        Greater => (Greater, Above),
        GreaterOrEqual => (Greater, AboveOrEqual),
    }
}
