//! A borrowed run of code units, in either width.

use std::cmp::Ordering;
use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;
use smallvec::SmallVec;

/// The code units of a string. Equality, order and hash ignore the width.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    /// Units below 256, a byte each. This is not UTF-8.
    Latin1(&'a [u8]),
    /// Any units, lone surrogates included.
    Utf16(&'a [u16]),
}

impl<'a> Units<'a> {
    /// In code units, not bytes.
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Latin1(units) => units.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    /// Whether there are no units.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// One unit, widened. `None` past the end.
    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Self::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Self::Utf16(units) => units.get(index).copied(),
        }
    }

    /// Panics if `range` is out of bounds.
    #[inline]
    #[must_use]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Latin1(units) => Self::Latin1(&units[range]),
            Self::Utf16(units) => Self::Utf16(&units[range]),
        }
    }

    /// Each unit, widened.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + Clone + 'a {
        let (narrow, wide): (&[u8], &[u16]) = match self {
            Self::Latin1(units) => (units, &[]),
            Self::Utf16(units) => (&[], units),
        };
        narrow.iter().map(|&unit| unit.into()).chain(wide.iter().copied())
    }

    /// The index of the first unit that passes `test`.
    #[inline]
    pub fn position(self, test: impl Fn(u16) -> bool) -> Option<usize> {
        match self {
            Self::Latin1(units) => units.iter().position(|&unit| test(unit.into())),
            Self::Utf16(units) => units.iter().position(|&unit| test(unit)),
        }
    }

    /// Whether some unit does not fit in Latin-1.
    #[inline]
    pub(crate) fn needs_utf16(self) -> bool {
        matches!(self, Self::Utf16(units) if units.iter().any(|&unit| unit > 0xFF))
    }

    #[inline]
    pub(super) fn narrowest_width(self) -> u8 {
        if self.needs_utf16() { super::layout::UTF16 } else { 0 }
    }

    /// Never zero, which stands for "not computed yet".
    pub(super) fn content_hash(self) -> u32 {
        let mut hasher = FxHasher::default();
        match self {
            Self::Latin1(units) => hasher.write(units),
            Self::Utf16(units) if self.needs_utf16() => units.iter().for_each(|&unit| hasher.write_u16(unit)),
            Self::Utf16(units) => {
                hasher.write(&units.iter().map(|&unit| unit as u8).collect::<SmallVec<[u8; 64]>>());
            }
        }
        (hasher.finish() as u32).max(1)
    }

    /// Calls `visit` with the units of Rust text, which are copied only if it is not ASCII.
    #[inline(always)]
    pub fn of_text<R>(text: &str, visit: impl FnOnce(Units<'_>) -> R) -> R {
        if text.is_ascii() {
            visit(Units::Latin1(text.as_bytes()))
        } else {
            visit(Units::Utf16(&widen(text)))
        }
    }
}

#[cold]
fn widen(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Latin1(left), Self::Latin1(right)) => left == right,
            (Self::Utf16(left), Self::Utf16(right)) => left == right,
            (left, right) => left.len() == right.len() && left.iter().eq(right.iter()),
        }
    }
}

impl Eq for Units<'_> {}

impl Ord for Units<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            // Most comparisons end at the first unit, which costs less than a call of `memcmp`.
            (Self::Latin1([left, ..]), Self::Latin1([right, ..])) if left != right => left.cmp(right),
            (Self::Latin1(left), Self::Latin1(right)) => left.cmp(right),
            (left, right) => left.iter().cmp(right.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
