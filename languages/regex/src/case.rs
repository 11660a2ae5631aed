//! Which characters are the same under the `i` flag.
//!
//! Sets are closed over case when the pattern is compiled, so only back references fold case while matching.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use crate::Flags;
use crate::set::CharSet;

/// How characters are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Case {
    Exact,
    /// By the upper case, if that is one unit and does not cross into ASCII.
    Upper,
    /// By Unicode's simple case folding.
    Folded,
}

impl Case {
    /// What `\b` takes for part of a word.
    pub fn word_units(self) -> &'static [crate::set::Range] {
        if self == Self::Folded { crate::set::FOLDED_WORD } else { crate::set::WORD }
    }

    pub fn of(flags: Flags) -> Case {
        match (flags.contains(Flags::IGNORE_CASE), flags.reads_code_points()) {
            (false, _) => Case::Exact,
            (true, false) => Case::Upper,
            (true, true) => Case::Folded,
        }
    }

    /// The standard's Canonicalize.
    pub fn canonical(self, character: u32) -> u32 {
        let Some(scalar) = char::from_u32(character) else { return character };
        match self {
            Case::Exact => character,
            Case::Folded => CaseMapper::new().simple_fold(scalar).into(),
            Case::Upper => {
                let mut upper = scalar.to_uppercase();
                match (upper.next(), upper.next()) {
                    (Some(upper), None)
                        if upper.len_utf16() == 1 && upper.is_ascii() == scalar.is_ascii() =>
                    {
                        upper.into()
                    }
                    _ => character,
                }
            }
        }
    }

    /// `set`, and every character with the same canonical form as one of its members.
    pub fn closure(self, set: CharSet) -> CharSet {
        static ASCII: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Case::Upper.variants(0x7f));
        static UPPER: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Case::Upper.variants(u32::MAX));
        static FOLDED: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Case::Folded.variants(u32::MAX));
        let variants = match self {
            Case::Exact => return set,
            Case::Upper if set.ranges().all(|range| *range.end() < 0x80) => &ASCII,
            Case::Upper => &UPPER,
            Case::Folded => &FOLDED,
        };
        let added = set.ranges().flat_map(|range| {
            let first = variants.partition_point(|(character, _)| character < range.start());
            let end = variants.partition_point(|(character, _)| character <= range.end());
            let inside = variants[first..end].iter();
            inside.filter(move |(_, variant)| !range.contains(variant)).map(|&(_, variant)| variant..=variant)
        });
        set.ranges().chain(added).collect()
    }

    /// Every pair of different characters up to `last` that share a canonical form, sorted.
    fn variants(self, last: u32) -> Vec<(u32, u32)> {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut forms: Vec<_> =
            cased.take_while(|&it| it <= last).map(|it| (self.canonical(it), it)).collect();
        forms.sort_unstable();
        let mut pairs = Vec::new();
        for alike in forms.chunk_by(|a, b| a.0 == b.0) {
            pairs.extend(alike.iter().flat_map(|a| alike.iter().map(|b| (a.1, b.1))).filter(|(a, b)| a != b));
        }
        pairs.sort_unstable();
        pairs
    }
}
