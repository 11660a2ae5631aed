//! What `match`, `replace`, `search` and `split` do with a regular expression. The standard keeps these on
//! `RegExp.prototype`, under symbols.

use std::ops::Range;

use patas_regex::Flags;
use patas_vm::{Flat, Object, Result, Str, Value, Vm};

use super::exec::{self, Found, last_index, set_last_index};
use super::pattern::{self, Pattern};
use super::{get_named, instantiate, source_and_flags, string_or_empty, untouched};
use crate::builtins::string::{Match, Pieces};
use crate::builtins::support::count;
use crate::compare::same_value;
use crate::convert::{to_length, to_string};
use crate::object::array;
use crate::value::NULL;

const ZERO: Value = Value::int32(0);

fn flag_letters(vm: &mut Vm, regexp: Object) -> Result<String> {
    Ok(get_named(vm, regexp, "flags").and_then(|flags| to_string(vm, flags))?.to_string())
}

fn is_global(vm: &mut Vm, regexp: Object) -> Result<bool> {
    match untouched(vm, regexp) {
        Some(pattern) => Ok(pattern.regex.flags().contains(Flags::GLOBAL)),
        None => Ok(flag_letters(vm, regexp)?.contains('g')),
    }
}

/// Gives `visit` each match of a global regular expression. It says whether that one was empty.
fn for_each(
    vm: &mut Vm,
    regexp: Object,
    input: Flat,
    mut visit: impl FnMut(&mut Vm, Found) -> Result<bool>,
) -> Result<()> {
    set_last_index(vm, regexp, ZERO)?;
    while let Some(found) = exec::next(vm, regexp, input)? {
        if visit(vm, found)? {
            let stuck_at = last_index(vm, regexp).and_then(|index| to_length(vm, index))?;
            set_last_index(vm, regexp, count(stuck_at + 1))?;
        }
    }
    Ok(())
}

fn matched_text(vm: &mut Vm, found: &Found, input: Flat) -> Result<Str> {
    found.group(vm, input, 0).and_then(|text| to_string(vm, text))
}

pub fn matches(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Value> {
    if !is_global(vm, regexp)? {
        return exec::next(vm, regexp, input)?.map_or(Ok(NULL), |found| found.into_value(vm, input));
    }
    let texts = array::new(vm, vm.empty_elements());
    for_each(vm, regexp, input, |vm, found| {
        let text = matched_text(vm, &found, input)?;
        texts.push_element(vm, text.into())?;
        Ok(text.is_empty())
    })?;
    Ok(if texts.elements().is_empty() { NULL } else { texts.into() })
}

/// Gives `visit` each match that `replace` is to replace. What `visit` does cannot change which those are.
pub fn find_all(
    vm: &mut Vm,
    regexp: Object,
    input: Flat,
    mut visit: impl FnMut(&mut Vm, Match) -> Result<()>,
) -> Result<()> {
    if let Some(pattern) = untouched(vm, regexp).filter(|it| it.regex.flags().contains(Flags::GLOBAL)) {
        set_last_index(vm, regexp, ZERO)?;
        let mut start = 0;
        while let Some(found) = exec::run(vm, pattern, input, start)? {
            start = found.range.end + u32::from(found.range.is_empty());
            visit(vm, found)?;
        }
        return Ok(());
    }
    let mut all = Vec::new();
    if is_global(vm, regexp)? {
        for_each(vm, regexp, input, |vm, found| {
            let is_empty = matched_text(vm, &found, input)?.is_empty();
            all.push(found);
            Ok(is_empty)
        })?;
    } else {
        all.extend(exec::next(vm, regexp, input)?);
    }
    all.into_iter().try_for_each(|found| found.into_match(vm, input).and_then(|found| visit(vm, found)))
}

pub fn search(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Value> {
    let before = last_index(vm, regexp)?;
    if !same_value(vm, before, ZERO)? {
        set_last_index(vm, regexp, ZERO)?;
    }
    let found = exec::next(vm, regexp, input)?;
    let after = last_index(vm, regexp)?;
    if !same_value(vm, after, before)? {
        set_last_index(vm, regexp, before)?;
    }
    found.map_or(Ok(Value::int32(-1)), |found| found.index(vm))
}

pub fn split(vm: &mut Vm, regexp: Object, input: Flat, limit: Value) -> Result<Value> {
    let splitter = Splitter::new(vm, regexp)?;
    let (pieces, length) = (Pieces::new(vm, input, limit)?, input.as_str().len());
    if length == 0 && !pieces.is_full() && splitter.find(vm, input, 0)?.is_some() {
        return Ok(pieces.array());
    }
    let (mut piece_start, mut position) = (0, 0);
    while position < length && !pieces.is_full() {
        let Some((separator, found)) = splitter.find(vm, input, position)? else { break };
        position = separator.start + 1;
        if separator.start < length && separator.end != piece_start {
            pieces.cut(vm, piece_start..separator.start)?;
            (piece_start, position) = (separator.end, separator.end);
            for group in 1..found.groups(vm)? {
                if pieces.is_full() {
                    break;
                }
                let text = found.group(vm, input, group)?;
                pieces.push(vm, text)?;
            }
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
    fn new(vm: &mut Vm, regexp: Object) -> Result<Self> {
        if let Some(pattern) = untouched(vm, regexp).filter(|it| !it.regex.flags().contains(Flags::STICKY)) {
            return Ok(Self::Search(pattern));
        }
        let letters = flag_letters(vm, regexp).and_then(|letters| Str::from_text(vm, &letters))?;
        let (source, _) = source_and_flags(vm, regexp.into(), letters.into())?;
        let source = string_or_empty(vm, source)?;
        let flags = pattern::parse_flags(vm, source, letters)? | Flags::STICKY;
        let shape = super::plain_shape(vm)?;
        instantiate(vm, shape, source, flags).map(Self::Sticky)
    }

    /// The first separator from `start` on.
    fn find(self, vm: &mut Vm, input: Flat, start: u32) -> Result<Option<(Range<u32>, Found)>> {
        let (length, copy) = match self {
            Self::Sticky(copy) => (input.as_str().len(), copy),
            Self::Search(pattern) => {
                return Ok(
                    exec::run(vm, pattern, input, start)?.map(|it| (it.range.clone(), Found::Builtin(it)))
                );
            }
        };
        for position in start..length.max(1) {
            set_last_index(vm, copy, count(position))?;
            if let Some(found) = exec::next(vm, copy, input)? {
                let end = last_index(vm, copy).and_then(|end| to_length(vm, end))?;
                return Ok(Some((position..end.min(length.into()) as u32, found)));
            }
        }
        Ok(None)
    }
}
