//! `RegExp.prototype[Symbol.split]`.

use std::ops::Range;

use patas_regex::Flags;
use patas_vm::{Flat, Object, Result, Str, Value, Vm};

use super::exec::{self, advance, last_index, set_last_index};
use super::found::Found;
use super::methods::flags_among;
use super::pattern::Pattern;
use super::{CONSTRUCTOR, flag_letters, untouched};
use crate::builtins::string::{Match, Pieces};
use crate::builtins::support::count;
use crate::convert::{to_length, to_string};
use crate::function::{construct, species_constructor};

pub fn split(vm: &mut Vm, regexp: Object, input: Flat, limit: Value) -> Result<Value> {
    let (splitter, flags) = Splitter::new(vm, regexp, limit)?;
    let (pieces, length) = (Pieces::new(vm, input, limit)?, input.as_str().len());
    if length == 0 && !pieces.is_full() && splitter.matches_empty(vm, input)? {
        return Ok(pieces.array());
    }
    let (mut piece_start, mut position) = (0, 0);
    while position < length && !pieces.is_full() {
        vm.check_stack()?;
        let Some((separator, found)) = splitter.find(vm, input, position, flags)? else { break };
        if separator.start == length || separator.end == piece_start {
            position = advance(input, separator.start.into(), flags) as u32;
            continue;
        }
        pieces.cut(vm, piece_start..separator.start)?;
        (piece_start, position) = (separator.end, separator.end);
        let groups = if pieces.is_full() { 0 } else { found.groups(vm)? };
        for group in (1..groups).take_while(|_| !pieces.is_full()) {
            let text = found.group(vm, group)?;
            pieces.push(vm, text)?;
            vm.check_stack()?;
        }
    }
    pieces.cut(vm, piece_start..length)?;
    Ok(pieces.array())
}

/// The standard splits by trying a sticky copy at each position, which one search does faster.
#[derive(Clone, Copy)]
enum Splitter {
    Search(Pattern),
    Sticky(Object),
}

impl Splitter {
    fn new(vm: &mut Vm, regexp: Object, limit: Value) -> Result<(Self, Flags)> {
        let species = species_constructor(vm, regexp, &CONSTRUCTOR)?;
        // Converting an object to the limit could run code that replaces `exec`.
        if let Some(pattern) =
            untouched(vm, regexp).filter(|_| CONSTRUCTOR.is(vm, species) && !limit.is_object())
            && !pattern.regex.flags().contains(Flags::STICKY)
        {
            return Ok((Self::Search(pattern), pattern.regex.flags()));
        }
        let mut letters = flag_letters(vm, regexp).and_then(|letters| to_string(vm, letters))?;
        let flags = flags_among(vm, letters)?;
        if !flags.contains(Flags::STICKY) {
            let sticky = Str::from_text(vm, "y")?;
            letters = letters.concat(vm, sticky)?;
        }
        Ok((Self::Sticky(construct(vm, species.into(), [regexp.into(), letters.into()], species)?), flags))
    }

    fn matches_empty(self, vm: &mut Vm, input: Flat) -> Result<bool> {
        Ok(match self {
            Self::Search(pattern) => exec::run(vm, pattern, 0, &mut Match::blank(input))?,
            Self::Sticky(copy) => exec::next(vm, copy, input)?.is_some(),
        })
    }

    /// The first separator from `start` on.
    #[inline(always)]
    fn find(
        self,
        vm: &mut Vm,
        input: Flat,
        mut start: u32,
        flags: Flags,
    ) -> Result<Option<(Range<u32>, Found)>> {
        let (length, copy) = match self {
            Self::Sticky(copy) => (input.as_str().len(), copy),
            Self::Search(pattern) => {
                let mut found = Match::blank(input);
                let is_found = exec::run(vm, pattern, start, &mut found)?;
                return Ok(is_found.then(|| (found.range.clone(), Found::Builtin(pattern, found))));
            }
        };
        while start < length {
            set_last_index(vm, copy, count(start))?;
            if let Some(found) = exec::next(vm, copy, input)? {
                let end = last_index(vm, copy).and_then(|end| to_length(vm, end))?;
                return Ok(Some((start..end.min(length.into()) as u32, found)));
            }
            start = advance(input, start.into(), flags) as u32;
            vm.check_stack()?;
        }
        Ok(None)
    }
}
