//! Every test, and the instructions that ask one: `branch`, `set` and `select`.

use patas_lir::Width::{F64, I8, I16, I32, I64, Pointer};
use patas_lir::{Condition, Inst, Operand, Predicate, Test, Width};

use super::ops::{WIDTHS, check, label, register};
use super::rig::Rig;
use super::shape::Effort::{All, Sample};
use super::shape::{Form, Input};
use crate::Checked;
use crate::edges::WORDS;

/// The first six are all that doubles take, and the last six all that narrow integers do.
const CONDITIONS: [Condition; 10] = {
    use Condition::*;
    [Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual, Below, BelowOrEqual, Above, AboveOrEqual]
};

/// A test whose operands are yet to be chosen.
struct Question {
    predicate: Predicate,
    negated: bool,
    width: Width,
    inputs: [Input; 2],
}

impl Question {
    fn all() -> Vec<Self> {
        let mut predicates = Vec::new();
        for width in WIDTHS {
            let conditions = match width {
                F64 => &CONDITIONS[..6],
                I8 | I16 => &CONDITIONS[4..],
                _ => &CONDITIONS,
            };
            let compares = conditions.iter().map(|&condition| Predicate::Compare(condition));
            let inputs = [Input::place(width), Input::operand(width)];
            predicates.extend(
                compares
                    .chain((width != F64).then_some(Predicate::AnyBits))
                    .map(|it| (it, width, inputs.clone())),
            );
        }
        let halves = WORDS.iter().map(|word| word >> 32);
        let high = [Input::place(I64).only(WORDS), Input::new(I64, &[Form::Immediate]).only(halves)];
        predicates.extend(CONDITIONS[4..].iter().map(|&it| (Predicate::CompareHigh(it), I64, high.clone())));
        let both_ways = |(predicate, width, inputs): (_, _, [Input; 2])| {
            [false, true].map(|negated| Self { predicate, negated, width, inputs: inputs.clone() })
        };
        predicates.into_iter().flat_map(both_ways).collect()
    }

    fn test(&self, with: &[Operand]) -> Test {
        Test {
            predicate: self.predicate,
            negated: self.negated,
            width: self.width,
            left: with[0],
            right: with[1],
        }
    }

    /// Whether it stands for the tests of its width, and so is asked with every register.
    fn is_typical(&self) -> bool {
        !self.negated && matches!(self.predicate, Predicate::Compare(Condition::Equal | Condition::Less))
    }
}

pub(crate) fn branches(rig: &mut Rig) -> Checked {
    Question::all().iter().try_for_each(|question| {
        let effort = if question.width != F64 && (question.negated || question.width == Pointer) {
            Sample
        } else {
            All
        };
        check(rig, effort, None, question.inputs.clone(), |_, with| Inst::Branch {
            test: question.test(with),
            target: label(),
        })
    })
}

pub(super) fn choices(rig: &mut Rig) -> Checked {
    for (question, width) in Question::all().iter().zip([I32, I64, F64, Pointer, I32].into_iter().cycle()) {
        let effort = if question.is_typical() && question.width == I32 { All } else { Sample };
        check(rig, effort, I32, question.inputs.clone(), |to, with| Inst::Set {
            to,
            test: question.test(with),
        })?;
        let arms = [WORDS[5], WORDS[6]].map(|value| Input::register(width).only([value]));
        check(rig, effort, width, [question.inputs.clone(), arms].concat(), |to, with| Inst::Select {
            width,
            to,
            test: question.test(with),
            if_true: register(with[2]),
            if_false: register(with[3]),
        })?;
    }
    Ok(())
}
