//! One search: with the matcher alone, with `lastIndex`, and through whatever `exec` an object has.

use std::ops::{ControlFlow, Range};

use patas_regex::{Flags, Stop, Width};
use patas_vm::{Arguments, Flat, Object, Result, Units, Value, Vm};

use super::found::{self, Found};
use super::pattern::{self, Pattern};
use super::{LAST_INDEX, is_plain};
use crate::builtins::string::{Capture, Match, code_point_at};
use crate::builtins::support::{count, require_object, this_object};
use crate::convert::{to_length, to_string};
use crate::error::{range_error, type_error};
use crate::function::{call, not_a};
use crate::library::{Builtin, builtin};
use crate::object;
use crate::value::{NULL, describe, is_callable};
use crate::{class, globals};

pub static EXEC: Builtin = Builtin::function(builtin("exec", 1, exec));

fn exec(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let regexp = this_object(vm, arguments, class::REGEXP)?;
    let input = to_string(vm, arguments.get(0))?.flatten(vm)?;
    builtin_exec(vm, regexp, input)
}

/// RegExpBuiltinExec.
#[inline]
pub fn builtin_exec(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Value> {
    let mut found = Match::blank(input);
    let pattern = builtin_next(vm, regexp, &mut found)?;
    pattern.map_or(Ok(NULL), |pattern| found::result(vm, pattern, &found).map(Value::from))
}

pub fn test(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let regexp = require_object(vm, arguments.receiver())?;
    let input = to_string(vm, arguments.get(0))?.flatten(vm)?;
    if super::has_original_exec(vm, regexp) {
        return Ok(Value::bool(search_from_last_index(vm, regexp, input)?.is_some()));
    }
    Ok(Value::bool(next(vm, regexp, input)?.is_some()))
}

/// RegExpExec.
pub fn next(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Option<Found>> {
    if !super::has_original_exec(vm, regexp) {
        let exec = object::get(vm, regexp, globals(vm).names.exec)?;
        if is_callable(exec) && !EXEC.is(vm, exec) {
            let result = call(vm, exec, regexp.into(), &[input.into()])?;
            return match Object::from_value(result) {
                Some(result) => Ok(Some(Found::Custom(result))),
                None if result == NULL => Ok(None),
                None => {
                    Err(type_error(vm, format_args!("exec gave {}, not an object or null", describe(result))))
                }
            };
        }
        if regexp.class() != class::REGEXP {
            return Err(not_a(vm, "RegExp", &describe(regexp.into())));
        }
    }
    let mut found = Match::blank(input);
    Ok(builtin_next(vm, regexp, &mut found)?.map(|pattern| Found::Builtin(pattern, found)))
}

/// RegExpBuiltinExec, up to where it makes the array. `found` has the input, and gets the match if there is one.
#[inline(always)]
pub fn builtin_next(vm: &mut Vm, regexp: Object, found: &mut Match) -> Result<Option<Pattern>> {
    let Some((pattern, range)) = search_from_last_index(vm, regexp, found.source)? else { return Ok(None) };
    read_groups(vm, range, found);
    Ok(Some(pattern))
}

/// The same, up to where it reads the groups.
#[inline(always)]
fn search_from_last_index(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Option<(Pattern, Range<u32>)>> {
    // This comes first, because it may run code that compiles another pattern into the object.
    let start = last_index(vm, regexp)?;
    let start = match start.as_int32() {
        Some(start) => start.max(0) as u32,
        None => to_length(vm, start)?.try_into().unwrap_or(u32::MAX),
    };
    let pattern = pattern::of(regexp).expect("it is a regular expression");
    let resumes = pattern.regex.flags().intersects(Flags::GLOBAL | Flags::STICKY);
    let found = search_and_note(vm, pattern, input, if resumes { start } else { 0 })?;
    if resumes {
        // It is a data property of the object's own, so this runs no guest code that could search again.
        set_last_index(vm, regexp, count(found.as_ref().map_or(0, |range| range.end)))?;
    }
    Ok(found.map(|range| (pattern, range)))
}

/// AdvanceStringIndex.
pub fn advance(input: Flat, index: u64, flags: Flags) -> u64 {
    let point = u32::try_from(index)
        .ok()
        .filter(|_| flags.reads_code_points())
        .and_then(|at| code_point_at(input, at));
    index + point.map_or(1, |(_, length)| length.into())
}

/// Moves `lastIndex` on if the match was empty, so that the next search finds another. Gives the matched text.
pub fn step_past(vm: &mut Vm, regexp: Object, found: &Found, input: Flat, flags: Flags) -> Result<Value> {
    let text = found.group(vm, 0).and_then(|text| to_string(vm, text))?;
    if text.is_empty() {
        let stuck_at = last_index(vm, regexp).and_then(|index| to_length(vm, index))?;
        set_last_index(vm, regexp, count(advance(input, stuck_at, flags)))?;
    }
    Ok(text.into())
}

/// Gives `found` the first match at or after `start`, which becomes the realm's last match.
#[inline(always)]
pub fn run(vm: &mut Vm, pattern: Pattern, start: u32, found: &mut Match) -> Result<bool> {
    Ok(search_and_note(vm, pattern, found.source, start)?
        .map(|range| read_groups(vm, range, found))
        .is_some())
}

/// The same, but leaves the last match as it is.
pub fn find(vm: &mut Vm, pattern: Pattern, start: u32, found: &mut Match) -> Result<bool> {
    Ok(search(vm, pattern, found.source, start)?.map(|range| read_groups(vm, range, found)).is_some())
}

/// The matcher has them until the next search.
#[inline(always)]
fn read_groups(vm: &Vm, range: Range<u32>, found: &mut Match) {
    let globals = globals(vm);
    let matcher = globals.builtins.regexp.matcher.borrow();
    let groups = matcher.captures().groups();
    found.range = range;
    found.groups.clear();
    found.groups.reserve(groups.len());
    groups.for_each(|group| found.groups.push(Capture::new(group.map(narrow))));
}

#[inline(always)]
fn search_and_note(vm: &mut Vm, pattern: Pattern, input: Flat, start: u32) -> Result<Option<Range<u32>>> {
    Ok(search(vm, pattern, input, start)?
        .inspect(|range| super::legacy::note_match(vm, pattern, input, range.start)))
}

#[inline(always)]
fn search(vm: &mut Vm, pattern: Pattern, input: Flat, start: u32) -> Result<Option<Range<u32>>> {
    let width = if input.as_str().is_utf16() { Width::Utf16 } else { Width::Latin1 };
    loop {
        if pattern::wants_code(vm, pattern, width) {
            pattern::make_code(vm, pattern, width);
        }
        match try_search(vm, pattern, (input, width), start as usize) {
            Ok(found) => return Ok(found),
            Err(Stop::Interrupted) => vm.check_interrupt()?,
            Err(limit @ Stop::BacktrackLimit) => return Err(range_error(vm, limit)),
        }
    }
}

#[inline(always)]
fn try_search(
    vm: &Vm,
    pattern: Pattern,
    (input, width): (Flat, Width),
    start: usize,
) -> Result<Option<Range<u32>>, Stop> {
    let globals = globals(vm);
    let mut matcher = globals.builtins.regexp.matcher.borrow_mut();
    matcher.most_bytes = patas_regex::MAX_BACKTRACK_BYTES.min(vm.heap.limit());
    // A long search starts again, as machine code.
    let must_stop = || vm.is_interrupted() || pattern::wants_code(vm, pattern, width);
    let mut poll = || if must_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let captures = match input.units(vm) {
        Units::Latin1(units) => matcher.find(&pattern.regex, units, start, &mut poll)?,
        Units::Utf16(units) => matcher.find(&pattern.regex, units, start, &mut poll)?,
    };
    Ok(captures.map(|captures| narrow(captures.range())))
}

fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

#[inline]
pub fn last_index(vm: &mut Vm, regexp: Object) -> Result<Value> {
    if is_plain(vm, regexp) {
        Ok(regexp.get(LAST_INDEX))
    } else {
        object::get(vm, regexp, globals(vm).names.last_index)
    }
}

#[inline]
pub fn set_last_index(vm: &mut Vm, regexp: Object, index: Value) -> Result<()> {
    if !is_plain(vm, regexp) {
        return object::set(vm, regexp, globals(vm).names.last_index, index);
    }
    regexp.set_slot(vm, LAST_INDEX, index);
    Ok(())
}
