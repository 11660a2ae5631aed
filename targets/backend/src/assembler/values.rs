//! Testing, boxing and unboxing values.
//!
//! As unsigned numbers, the values of each kind form one range, and the ranges are in a known order. So a
//! set of kinds is a few *runs* of neighbours, and testing for it takes one comparison for each boundary
//! between runs. Kinds that the value is known not to have join whichever run is beside them.

use patas_layout::{Immediate, Kinds, Tag, Truthiness, Value, cell};
use patas_lir::Width::{F64, I32, I64};
use patas_lir::{
    Condition, Conversion, Emit, FloatUnary, IntOp, Label, Operand, Predicate, Register, Test, Type,
};
use smallvec::SmallVec;

use super::Assembler;

/// Neighbouring kinds that all pass a test, or all fail it.
#[derive(Clone, Copy)]
struct Run {
    lowest: Value,
    kinds: Kinds,
    passes: bool,
}

fn runs(passing: Kinds, among: Kinds) -> SmallVec<[Run; 4]> {
    let untagged = |tag: Tag| Value::from_bits(tag.bits());
    let immediates = (0..Immediate::COUNT).map(|index| Value::immediate(Immediate::new(index)));
    let lowest_of_each_kind = [Value::double(0.0), Value::int32(0), Value::FALSE]
        .into_iter()
        .chain(immediates)
        .chain([Tag::Cell, Tag::String, Tag::Object].map(untagged));

    let mut runs: SmallVec<[Run; 4]> = SmallVec::new();
    for lowest in lowest_of_each_kind.filter(|&lowest| among.admits(lowest)) {
        let (kinds, passes) = (lowest.kind(), passing.admits(lowest));
        match runs.last_mut() {
            Some(run) if run.passes == passes => run.kinds |= kinds,
            _ => runs.push(Run { lowest, kinds, passes }),
        }
    }
    runs
}

impl Run {
    fn high_half(self) -> u32 {
        (self.lowest.bits() >> 32) as u32
    }

    fn is_above(self, value: Operand) -> Test {
        match self.lowest.bits() as u32 {
            0 => Test::compare_high(value, Condition::Below, self.high_half()),
            _ => Test::compare(I64, value, Condition::Below, self.lowest),
        }
    }

    /// A test for being in this run, if one equality can tell.
    fn holds(self, value: Operand) -> Option<Test> {
        match self.kinds {
            Kinds::INT32 | Kinds::BOOL | Kinds::IMMEDIATES => {
                Some(Test::compare_high(value, Condition::Equal, self.high_half()))
            }
            kinds if kinds == self.lowest.kind() && Kinds::IMMEDIATES.contains(kinds) => {
                Some(Test::equal(I64, value, self.lowest))
            }
            _ => None,
        }
    }
}

/// The test in a form that a backend knows, if it has one.
pub(crate) fn as_one_comparison(test: Test) -> Option<Test> {
    let comparison = match test.predicate {
        Predicate::Truthy { .. } => None,
        Predicate::HasKind { kinds, among } => match runs(kinds, among)[..] {
            [low, high] => Some(high.is_above(test.left).negated_if(!low.passes)),
            [_, middle, _] => middle.holds(test.left).map(|holds| holds.negated_if(!middle.passes)),
            _ => None,
        },
        _ => return Some(test),
    };
    comparison.map(|comparison| comparison.negated_if(test.negated))
}

impl Assembler<'_> {
    /// Branches on a test that takes more or less than one comparison.
    pub(super) fn branch_on_value(&mut self, test: Test, target: Label) {
        match test.predicate {
            Predicate::HasKind { kinds, among } => {
                let kinds = if test.negated { kinds.complement() } else { kinds };
                self.branch_on_runs(test.left, &runs(kinds, among), target);
            }
            Predicate::Truthy { rules, among } => {
                self.branch_on_truth(test.left, rules, among, !test.negated, target)
            }
            _ => unreachable!("other tests are one comparison"),
        }
    }

    fn branch_on_runs(&mut self, value: Operand, mut runs: &[Run], target: Label) {
        let done = self.new_label();
        loop {
            match *runs {
                [] | [Run { passes: false, .. }] => break,
                [Run { passes: true, .. }] => break self.jump(target),
                [low, high] => break self.branch(high.is_above(value).negated_if(!low.passes), target),
                [low, next, ..] => self.branch(next.is_above(value), if low.passes { target } else { done }),
            }
            runs = &runs[1..];
        }
        self.bind(done);
    }

    /// Objects, booleans and immediates are decided in line; numbers and strings, out of it.
    fn branch_on_truth(
        &mut self,
        value: Operand,
        rules: Truthiness,
        mut among: Kinds,
        when: bool,
        target: Label,
    ) {
        let done = self.new_label();
        let (if_true, if_false) = if when { (target, done) } else { (done, target) };
        let is = |kinds, among| Test::has_kind(value, kinds).among(among);

        self.branch(is(Kinds::OBJECT, among), if_true);
        among -= Kinds::OBJECT;
        if among.contains(Kinds::BOOL) {
            self.branch(Test::equal(I64, value, Value::TRUE), if_true);
        }
        let mut by_content = Kinds::empty();
        by_content.set(Kinds::NUMBER, rules.zero_and_nan_are_false);
        by_content.set(Kinds::STRING, rules.empty_string_is_false);
        for kinds in [Kinds::NUMBER, Kinds::STRING].map(|kinds| kinds & by_content & among) {
            if !kinds.is_empty() {
                let look_inside = self.new_label();
                self.branch(is(kinds, among), look_inside);
                self.out_of_line(look_inside, |asm| asm.branch_on_content(value, kinds, if_true, if_false));
                among -= kinds;
            }
        }
        self.branch(is(Kinds::BOOL | rules.false_immediates, among).negated_if(when), target);
        self.bind(done);
    }

    /// Tells whether a string is empty, or a number is zero or NaN.
    fn branch_on_content(&mut self, value: Operand, kinds: Kinds, if_true: Label, if_false: Label) {
        if kinds == Kinds::STRING {
            let string = self.scratch();
            self.payload(Type::String, string, value);
            self.branch(Test::equal(I32, string.at(cell::TAG_OFFSET), 0), if_false);
            return self.jump(if_true);
        }
        let (double, magnitude) = (self.new_label(), self.float_scratch());
        self.branch(Test::has_kind(value, Kinds::DOUBLE).among(kinds), double);
        self.branch(Test::equal(I32, value, 0), if_false);
        self.jump(if_true);
        self.bind(double);
        self.unbox_double(magnitude, value);
        self.float_unary(FloatUnary::Abs, magnitude, magnitude);
        self.branch(Test::compare(F64, magnitude, Condition::Greater, 0.0), if_true);
        self.jump(if_false);
    }

    pub(super) fn expand_box(&mut self, ty: Type, to: Register, from: Register) {
        match ty.tag() {
            Some(tag) => self.int(IntOp::Or, I64, to, from, tag.bits()),
            None if ty == Type::Float64 => self.convert(Conversion::FloatToBits, to, from),
            None => self.mov(I64, to, from),
        }
    }

    /// With no label to go to, the value is trusted.
    pub(super) fn expand_unbox(&mut self, ty: Type, to: Register, from: Operand, mismatch: Option<Label>) {
        match (ty, mismatch) {
            (Type::Float64, _) => return self.unbox_number(to, from, mismatch),
            // No tag is higher, so taking it away both checks it and leaves the address.
            (Type::Object, Some(mismatch)) if !self.conventions.splits_words() => {
                return self.subtract_or_borrow(Tag::Object.bits(), to, from, mismatch);
            }
            (_, Some(mismatch)) => self.branch(!Test::has_kind(from, ty.kinds()), mismatch),
            (_, None) => {}
        }
        match (ty.tag(), from) {
            _ if ty != Type::Boxed && self.conventions.splits_words() => self.mov(I32, to, from),
            (None, _) => self.mov(I64, to, from),
            (Some(Tag::Int32 | Tag::Bool), _) => self.mov(I32, to, from),
            (Some(tag), Operand::Register(from)) => self.int(IntOp::Xor, I64, to, from, tag.bits()),
            (Some(tag), _) => {
                self.mov(I64, to, from);
                self.int(IntOp::Xor, I64, to, to, tag.bits());
            }
        }
    }

    fn unbox_number(&mut self, to: Register, from: Operand, mismatch: Option<Label>) {
        let not_double = self.new_label();
        self.branch(!Test::has_kind(from, Kinds::DOUBLE), not_double);
        self.unbox_double(to, from);
        let done = self.here();
        self.out_of_line(not_double, |asm| {
            if let Some(mismatch) = mismatch {
                asm.branch(!Test::has_kind(from, Kinds::INT32).among(Kinds::DOUBLE.complement()), mismatch);
            }
            asm.mov(I32, asm.scratch(), from);
            asm.convert(Conversion::Int32ToFloat, to, asm.scratch());
            asm.jump(done);
        });
    }

    fn unbox_double(&mut self, to: Register, from: Operand) {
        match from {
            Operand::Register(from) => self.convert(Conversion::BitsToFloat, to, from),
            _ => self.mov(F64, to, from),
        }
    }
}
