//! What must come next in the input, for the rest of a match to have a chance.
//!
//! This is what spares most of the backtracking. In `\d+px` the run never has to give a digit back, since what follows
//! it cannot start with one. In `cat|dog` there is no choice to remember, since the first unit decides.

use cranelift_entity::SecondaryMap;

use crate::Regex;
use crate::program::{Assertion, Direction, Inst, Label, Width};
use crate::set::{self, CharSet};

/// It may allow too much, and never too little.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Outlook {
    latin1: [u64; 4],
    /// Stands for all other units.
    wide: bool,
    /// The end of the input.
    pub end: bool,
}

impl Outlook {
    const END: Self = Self { latin1: [0; 4], wide: false, end: true };

    pub fn of(set: &CharSet, width: Width) -> Self {
        let wide = width == Width::Utf16 && set.overlaps(0x100..=*set::ALL.end());
        Self { latin1: set.latin1(), wide, end: false }
    }

    pub fn anything(width: Width) -> Self {
        Self { latin1: [u64::MAX; 4], wide: width == Width::Utf16, end: true }
    }

    fn or(self, other: Self) -> Self {
        let latin1 = std::array::from_fn(|index| self.latin1[index] | other.latin1[index]);
        Self { latin1, wide: self.wide || other.wide, end: self.end || other.end }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let shares_latin1 = self.latin1.iter().zip(other.latin1).any(|(own, other)| own & other != 0);
        shares_latin1 || (self.wide && other.wide) || (self.end && other.end)
    }

    pub fn units(self) -> CharSet {
        let latin1 = (0..0x100).filter(|&unit| self.latin1[unit as usize / 64] >> (unit % 64) & 1 != 0);
        latin1.map(|unit| unit..=unit).chain(self.wide.then_some(0x100..=0xffff)).collect()
    }
}

/// The outlook just before each instruction.
pub fn find(regex: &Regex, width: Width) -> SecondaryMap<Label, Outlook> {
    let mut outlooks = SecondaryMap::<Label, Outlook>::new();
    let of = |set| Outlook::of(&regex.sets[set], width);
    // Only a loop whose body may be empty takes more than a few rounds.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (label, &inst) in regex.code.iter().rev() {
            let next = outlooks[label.next()];
            let outlook = match inst {
                Inst::Unit(unit) => Outlook::of(&CharSet::single(unit.into()), width),
                Inst::Set(set) | Inst::Point(set, Direction::Forward) => of(set),
                Inst::Run(set, count) | Inst::PointRun(set, count) if count.min > 0 => of(set),
                Inst::Run(set, _) | Inst::PointRun(set, _) => of(set).or(next),
                Inst::Assert(Assertion::InputEnd) => Outlook::END,
                Inst::Assert(Assertion::LineEnd) => {
                    Outlook::of(&CharSet::of(set::LINE_TERMINATORS), width).or(Outlook::END)
                }
                Inst::Jump(target) => outlooks[target],
                Inst::Fork { other, .. } | Inst::JumpFirst(other) | Inst::Round { exit: other, .. } => {
                    outlooks[other].or(next)
                }
                Inst::Assert(_) | Inst::Mark(_) | Inst::MarkForGood(_) | Inst::Save(_) | Inst::Forget(_) => {
                    next
                }
                Inst::ResetCount(_) | Inst::EndRound { .. } | Inst::BeginLook { .. } => next,
                Inst::SetBehind(_) | Inst::Point(_, Direction::Backward) | Inst::BackReference(..) => {
                    Outlook::anything(width)
                }
                // Reaching the end of a lookaround drops choices, and so matters whatever follows.
                Inst::AcceptLook { .. } | Inst::RejectLook { .. } | Inst::Match => Outlook::anything(width),
            };
            has_grown |= std::mem::replace(&mut outlooks[label], outlook) != outlook;
        }
    }
    outlooks
}
