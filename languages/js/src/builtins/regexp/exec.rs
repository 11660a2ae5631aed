//! One search: with the matcher alone, with `lastIndex`, and through whatever `exec` an object has.

use std::ops::{ControlFlow, Range};

use patas_regex::{Flags, Stop, Width};
use patas_vm::{Arguments, Flat, Object, Result, Units, Value, Vm};

use super::found::Found;
use super::pattern::{self, Pattern};
use crate::builtins::string::{Capture, Match, code_point_at};
use crate::builtins::support::{count, require_object, this_object};
use crate::convert::{to_length, to_string};
use crate::error::{range_error, type_error};
use crate::function::{call, not_a};
use crate::library::{Builtin, builtin};
use crate::object::{self, attribute};
use crate::value::{NULL, describe, is_callable};
use crate::{class, globals};

pub static EXEC: Builtin = Builtin::function(builtin("exec", 1, exec));

fn exec(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let regexp = this_object(vm, arguments, class::REGEXP)?;
    let input = to_string(vm, arguments.get(0))?.flatten(vm)?;
    builtin_exec(vm, regexp, input)?.map_or(Ok(NULL), |found| found.to_object(vm, input).map(Value::from))
}

pub fn test(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let regexp = require_object(vm, arguments.receiver())?;
    let input = to_string(vm, arguments.get(0))?.flatten(vm)?;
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
    builtin_exec(vm, regexp, input)
}

/// RegExpBuiltinExec, up to where it makes the array.
fn builtin_exec(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Option<Found>> {
    // This comes first, because it may run code that compiles another pattern into the object.
    let start = last_index(vm, regexp).and_then(|start| to_length(vm, start))?;
    let pattern = pattern::of(regexp).expect("it is a regular expression");
    let resumes = pattern.regex.flags().intersects(Flags::GLOBAL | Flags::STICKY);
    let found = run(vm, pattern, input, if resumes { start.try_into().unwrap_or(u32::MAX) } else { 0 })?;
    if resumes {
        set_last_index(vm, regexp, count(found.as_ref().map_or(0, |found| found.range.end)))?;
    }
    Ok(found.map(|found| Found::Builtin(pattern, found)))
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
    let text = found.group(vm, input, 0).and_then(|text| to_string(vm, text))?;
    if text.is_empty() {
        let stuck_at = last_index(vm, regexp).and_then(|index| to_length(vm, index))?;
        set_last_index(vm, regexp, count(advance(input, stuck_at, flags)))?;
    }
    Ok(text.into())
}

/// The first match at or after `start`, which becomes the realm's last match.
pub fn run(vm: &mut Vm, pattern: Pattern, input: Flat, start: u32) -> Result<Option<Match>> {
    Ok(find(vm, pattern, input, start)?
        .inspect(|found| super::legacy::note_match(vm, pattern, input, found.range.start)))
}

pub fn find(vm: &mut Vm, pattern: Pattern, input: Flat, start: u32) -> Result<Option<Match>> {
    let width = if matches!(input.units(vm), Units::Latin1(_)) { Width::Latin1 } else { Width::Utf16 };
    loop {
        if pattern::wants_code(vm, pattern, width) {
            pattern::make_code(vm, pattern, width);
        }
        match try_run(vm, pattern, (input, width), start as usize) {
            Ok(found) => return Ok(found),
            Err(Stop::Interrupted) => vm.check_interrupt()?,
            Err(limit @ Stop::BacktrackLimit) => return Err(range_error(vm, limit)),
        }
    }
}

fn try_run(
    vm: &Vm,
    pattern: Pattern,
    (input, width): (Flat, Width),
    start: usize,
) -> Result<Option<Match>, Stop> {
    let globals = globals(vm);
    let mut matcher = globals.builtins.regexp.matcher.borrow_mut();
    matcher.most_bytes = patas_regex::MAX_BACKTRACK_BYTES.min(vm.heap.limit());
    // A long search starts again, as machine code.
    let mut poll = || {
        if vm.is_interrupted() || pattern::wants_code(vm, pattern, width) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let captures = match input.units(vm) {
        Units::Latin1(units) => matcher.find(&pattern.regex, units, start, &mut poll)?,
        Units::Utf16(units) => matcher.find(&pattern.regex, units, start, &mut poll)?,
    };
    let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
    Ok(captures.map(|captures| {
        let groups = captures.groups().map(|group| group.map(narrow).map_or(Capture::Missing, Capture::Part));
        Match { range: narrow(captures.range()), groups: groups.collect() }
    }))
}

pub fn last_index(vm: &mut Vm, regexp: Object) -> Result<Value> {
    object::get(vm, regexp, globals(vm).names.last_index)
}

pub fn set_last_index(vm: &mut Vm, regexp: Object, index: Value) -> Result<()> {
    let key = globals(vm).names.last_index;
    match regexp
        .lookup(key)
        .filter(|it| !it.attributes.intersects(attribute::READ_ONLY.with(attribute::ACCESSOR)))
    {
        Some(property) => regexp.set(vm, property, index),
        None => object::set(vm, regexp, key, index)?,
    }
    Ok(())
}
