//! Sets of code units: what one step of a pattern accepts.

use std::ops::RangeInclusive;

pub(crate) type Range = RangeInclusive<u16>;

pub(crate) const DIGITS: &[Range] = &[0x30..=0x39];
pub(crate) const WORD: &[Range] = &[0x30..=0x39, 0x41..=0x5a, 0x5f..=0x5f, 0x61..=0x7a];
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
    contains(SPACES, unit)
}

/// Whether `unit` ends a line.
pub fn is_line_terminator(unit: u16) -> bool {
    contains(LINE_TERMINATORS, unit)
}

/// Searches sorted, disjoint ranges.
pub(crate) fn contains(ranges: &[Range], unit: u16) -> bool {
    ranges
        .get(ranges.partition_point(|range| *range.end() < unit))
        .is_some_and(|range| *range.start() <= unit)
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct UnitSet {
    /// Sorted, and neither overlapping nor touching.
    ranges: Vec<Range>,
    /// The members below 256 once more, so that most input costs one bit test.
    latin1: [u64; 4],
}

impl UnitSet {
    pub fn of(ranges: &[Range]) -> Self {
        ranges.iter().cloned().collect()
    }

    #[inline]
    pub fn contains(&self, unit: u16) -> bool {
        match self.latin1.get(usize::from(unit / 64)) {
            Some(bits) => bits >> (unit % 64) & 1 != 0,
            None => contains(&self.ranges, unit),
        }
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        self.ranges.iter().cloned()
    }

    pub fn only_member(&self) -> Option<u16> {
        match &self.ranges[..] {
            [range] if range.start() == range.end() => Some(*range.start()),
            _ => None,
        }
    }

    pub fn complement(&self) -> Self {
        let mut gaps = Vec::new();
        let mut next = Some(0);
        for range in &self.ranges {
            gaps.extend(next.zip(range.start().checked_sub(1)).map(|(first, last)| first..=last));
            next = range.end().checked_add(1);
        }
        gaps.into_iter().chain(next.map(|first| first..=u16::MAX)).collect()
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.ranges[..])
    }
}

impl FromIterator<Range> for UnitSet {
    fn from_iter<I: IntoIterator<Item = Range>>(ranges: I) -> Self {
        let mut ranges: Vec<Range> = ranges.into_iter().collect();
        ranges.sort_unstable_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end().saturating_add(1);
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        let mut latin1 = [0; 4];
        for unit in ranges.iter().cloned().flatten().take_while(|&unit| unit < 256) {
            latin1[usize::from(unit / 64)] |= 1 << (unit % 64);
        }
        UnitSet { ranges, latin1 }
    }
}
