//! Searches, and what they find.

use std::ops::{ControlFlow, Range};

use crate::native::{Compiled, FIRST_REGISTER};
use crate::search::{Entry, Search, UNSET, WORK_BETWEEN_POLLS};
use crate::subject::Subject;
use crate::{Regex, Stop, Unit, utf16};

/// The most memory that a search uses to remember its choices, unless its [`Matcher`] says less.
pub const MAX_BACKTRACK_BYTES: usize = 256 << 20;

/// What an idle matcher keeps of that memory, in entries.
const RETAINED_ENTRIES: usize = 4096;

/// What an interpreted search costs before it has looked at anything, in units of work.
const STARTING_WORK: usize = 8;

/// The working memory of searches. Keep one and use it for every pattern.
pub struct Matcher {
    /// The most memory that a search may use to remember its choices. It starts as [`MAX_BACKTRACK_BYTES`].
    pub most_bytes: usize,
    /// The registers, as compiled code lays them out. That has its stack here too.
    words: Vec<u32>,
    stack: Vec<Entry>,
    /// How many the last pattern had.
    groups: usize,
}

impl Default for Matcher {
    fn default() -> Self {
        Self {
            most_bytes: MAX_BACKTRACK_BYTES,
            words: vec![UNSET; FIRST_REGISTER],
            stack: Vec::new(),
            groups: 0,
        }
    }
}

/// Where a match and its groups lie in the input.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'a>(pub(crate) &'a [u32]);

impl<'a> Captures<'a> {
    /// The whole match.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }

    /// What a group captured, if it took part. Group 0 is the whole match.
    #[inline]
    pub fn group(self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (self.0[2 * group], self.0[2 * group + 1]);
        (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
    }

    /// Each [`group`](Self::group) in turn, from the whole match on.
    #[inline]
    pub fn groups(self) -> impl ExactSizeIterator<Item = Option<Range<usize>>> + 'a {
        (0..self.0.len() / 2).map(move |group| self.group(group))
    }
}

impl Matcher {
    /// Finds the first match at or after `start` in Latin-1 (`u8`) or UTF-16 (`u16`) input, which must be
    /// shorter than `u32::MAX` units. A long search calls `poll` often, and stops if that says so.
    #[inline]
    pub fn find<U: Unit>(
        &mut self,
        regex: &Regex,
        input: &[U],
        mut start: usize,
        poll: &mut dyn FnMut() -> ControlFlow<()>,
    ) -> Result<Option<Captures<'_>>, Stop> {
        assert!(input.len() < UNSET as usize, "positions must fit in a register");
        if regex.flags.reads_code_points() {
            start = utf16::start_of_point(input, start);
        }
        self.groups = 0;
        let subject = Subject { regex, input };
        let Some(start) = subject.skip_to_prefix(start) else { return Ok(None) };
        let is_found =
            match regex.progress(U::WIDTH).code().filter(|_| input.len() <= Compiled::LONGEST_INPUT) {
                Some(code) => code.first_match(subject, start, (&mut self.words, self.most_bytes), poll)?,
                None => self.interpret(subject, start, poll)?,
            };
        self.groups = if is_found { regex.groups() } else { 0 };
        Ok(is_found.then(|| self.captures()))
    }

    /// What the last search gave. If that was nothing, there are no groups at all.
    #[inline]
    pub fn captures(&self) -> Captures<'_> {
        Captures(&self.words[FIRST_REGISTER..][..2 * self.groups])
    }

    #[inline(never)]
    fn interpret<U: Unit>(
        &mut self,
        Subject { regex, input }: Subject<U>,
        start: usize,
        poll: &mut dyn FnMut() -> ControlFlow<()>,
    ) -> Result<bool, Stop> {
        regex.progress(U::WIDTH).add_work(STARTING_WORK + regex.code.len() / 4);
        let end = FIRST_REGISTER + regex.registers;
        self.words.resize(self.words.len().max(end), UNSET);
        let (registers, stack) = (&mut self.words[FIRST_REGISTER..end], &mut self.stack);
        registers.fill(UNSET);
        let most_entries = self.most_bytes / size_of::<Entry>();
        let found = Search { regex, input, registers, stack, most_entries, poll, fuel: WORK_BETWEEN_POLLS }
            .first_match(start);
        self.stack.clear();
        self.stack.shrink_to(RETAINED_ENTRIES);
        found
    }
}
