//! A pattern and its input: what the interpreter and the caller of compiled code both ask of them.

use std::ops::Range;

use crate::case::Case;
use crate::program::{Direction, Width};
use crate::{Regex, utf16};

/// A unit of input: `u8` for Latin-1, or `u16` for UTF-16.
pub trait Unit: Copy + Into<u16> + sealed::Sealed {
    /// Which of the two it is.
    const WIDTH: Width;

    /// The input itself, if it is Latin-1.
    fn as_latin1(input: &[Self]) -> Option<&[u8]>;
}

/// Machine code trusts [`Unit::WIDTH`].
mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u16 {}
}

impl Unit for u8 {
    const WIDTH: Width = Width::Latin1;

    fn as_latin1(input: &[u8]) -> Option<&[u8]> {
        Some(input)
    }
}

impl Unit for u16 {
    const WIDTH: Width = Width::Utf16;

    fn as_latin1(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Subject<'a, U> {
    pub regex: &'a Regex,
    pub input: &'a [U],
}

impl<U: Unit> Subject<'_, U> {
    /// Skips what cannot start a match for want of the pattern's literal prefix. `None` if that is all the rest.
    #[inline]
    pub fn skip_to_prefix(self, start: usize) -> Option<usize> {
        let rest = self.input.get(start..)?;
        match (&self.regex.prefix, U::as_latin1(rest)) {
            (Some(prefix), Some(rest)) => prefix.find(rest).map(|skipped| start + skipped),
            _ => Some(start),
        }
    }

    /// The position beyond another copy of the `captured` part, if one starts or ends `at` this position.
    pub fn repeats(
        self,
        captured: Range<usize>,
        direction: Direction,
        case: Case,
        at: usize,
    ) -> Option<usize> {
        let captured = &self.input[captured];
        if captured.is_empty() {
            return Some(at);
        }
        let (start, after) = match direction {
            Direction::Forward => (at, at + captured.len()),
            Direction::Backward => at.checked_sub(captured.len()).map(|start| (start, start))?,
        };
        let here = self.input.get(start..start + captured.len())?;
        let is_same = match case {
            Case::Exact => here.iter().zip(captured).all(|(&a, &b)| a.into() == b.into()),
            _ => utf16::points(here)
                .map(|it| case.canonical(it))
                .eq(utf16::points(captured).map(|it| case.canonical(it))),
        };
        let splits_pair = self.regex.flags.reads_code_points() && utf16::splits_pair(self.input, after);
        (is_same && !splits_pair).then_some(after)
    }
}
