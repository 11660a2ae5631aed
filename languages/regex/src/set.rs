//! Sets of characters: what one step of a pattern accepts. A character is a code point under the `u` and `v`
//! flags, and a code unit otherwise.

use std::ops::RangeInclusive;

pub(crate) type Range = RangeInclusive<u32>;

pub(crate) const ALL: Range = 0..=char::MAX as u32;

pub(crate) const DIGITS: &[Range] = &[0x30..=0x39];
pub(crate) const WORD: &[Range] = &[0x30..=0x39, 0x41..=0x5a, 0x5f..=0x5f, 0x61..=0x7a];
/// With the two that fold into it: a long s and the Kelvin sign.
pub(crate) const FOLDED_WORD: &[Range] =
    &[0x30..=0x39, 0x41..=0x5a, 0x5f..=0x5f, 0x61..=0x7a, 0x17f..=0x17f, 0x212a..=0x212a];
pub(crate) const LINE_TERMINATORS: &[Range] = &[0x0a..=0x0a, 0x0d..=0x0d, 0x2028..=0x2029];
pub(crate) const SPACES: &[Range] = &[
    0x09..=0x0d,
    0x20..=0x20,
    0xa0..=0xa0,
    0x1680..=0x1680,
    0x2000..=0x200a,
    0x2028..=0x2029,
    0x202f..=0x202f,
    0x205f..=0x205f,
    0x3000..=0x3000,
    0xfeff..=0xfeff,
];

/// Whether `\s` matches `unit`: the standard's WhiteSpace and LineTerminator.
pub fn is_space(unit: u16) -> bool {
    contains(SPACES, unit.into())
}

/// Whether `unit` ends a line.
pub fn is_line_terminator(unit: u16) -> bool {
    contains(LINE_TERMINATORS, unit.into())
}

/// Searches sorted, disjoint ranges.
pub(crate) fn contains(ranges: &[Range], character: u32) -> bool {
    ranges
        .get(ranges.partition_point(|range| *range.end() < character))
        .is_some_and(|range| *range.start() <= character)
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CharSet {
    /// Sorted, and neither overlapping nor touching.
    ranges: Vec<Range>,
    /// The members below 256 once more, so that most input costs one bit test.
    latin1: [u64; 4],
}

impl CharSet {
    pub fn of(ranges: &[Range]) -> Self {
        ranges.iter().cloned().collect()
    }

    pub fn single(character: u32) -> Self {
        Self::of(&[character..=character])
    }

    #[inline]
    pub fn contains(&self, character: u32) -> bool {
        match self.latin1.get(character as usize / 64) {
            Some(bits) => bits >> (character % 64) & 1 != 0,
            None => contains(&self.ranges, character),
        }
    }

    /// One bit for each unit below 256.
    pub fn latin1(&self) -> [u64; 4] {
        self.latin1
    }

    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range> {
        self.ranges.iter().cloned()
    }

    pub fn only_member(&self) -> Option<u32> {
        match &self.ranges[..] {
            [range] if range.start() == range.end() => Some(*range.start()),
            _ => None,
        }
    }

    pub fn overlaps(&self, other: Range) -> bool {
        self.ranges.iter().any(|range| range.start() <= other.end() && other.start() <= range.end())
    }

    pub fn complement(&self) -> Self {
        let mut gaps = Vec::new();
        let mut next = 0;
        for range in &self.ranges {
            gaps.extend(range.start().checked_sub(1).map(|last| next..=last));
            next = range.end() + 1;
        }
        gaps.extend(ALL.contains(&next).then_some(next..=*ALL.end()));
        gaps.into_iter().collect()
    }

    pub fn without(&self, other: &CharSet) -> Self {
        self.complement().ranges().chain(other.ranges()).collect::<CharSet>().complement()
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.ranges[..])
    }
}

impl FromIterator<Range> for CharSet {
    fn from_iter<I: IntoIterator<Item = Range>>(ranges: I) -> Self {
        let mut ranges: Vec<Range> = ranges.into_iter().collect();
        ranges.sort_unstable_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end() + 1;
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        let mut latin1 = [0; 4];
        for unit in ranges.iter().cloned().flatten().take_while(|&unit| unit < 256) {
            latin1[unit as usize / 64] |= 1 << (unit % 64);
        }
        ranges.shrink_to_fit();
        CharSet { ranges, latin1 }
    }
}
