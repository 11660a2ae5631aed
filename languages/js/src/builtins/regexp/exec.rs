//! One search: with the matcher alone, with `lastIndex`, and through whatever `exec` an object has.

use std::ops::{ControlFlow, Range};

use patas_layout::cell::ElementsForm;
use patas_layout::frame::MAX_ARGUMENTS;
use patas_regex::{Flags, Stop};
use patas_vm::{Arguments, Attributes, Elements, Fault, Flat, Object, Result, Root, Units, Value, Vm};
use smallvec::SmallVec;

use super::pattern::{self, Pattern};
use crate::builtins::string::{Capture, Match};
use crate::builtins::support::{count, given, require_object, this_object};
use crate::convert::{index_to_key, to_integer, to_length, to_string};
use crate::error::{range_error, type_error};
use crate::function::{call, not_a};
use crate::object::{self, array, attribute};
use crate::value::{NULL, UNDEFINED, describe, is_callable};
use crate::{class, globals};

pub fn exec(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let regexp = this_object(vm, arguments, class::REGEXP)?;
    let input = to_string(vm, arguments.get(0))?.flatten(vm)?;
    builtin_exec(vm, regexp, input)?.map_or(Ok(NULL), |found| Found::Builtin(found).into_value(vm, input))
}

pub fn test(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let regexp = require_object(vm, arguments.receiver())?;
    let input = to_string(vm, arguments.get(0))?.flatten(vm)?;
    Ok(Value::bool(next(vm, regexp, input)?.is_some()))
}

/// The outcome of a successful `exec`. The built-in one makes no array unless a program is to see it.
pub enum Found {
    Builtin(Match),
    Custom(Root<Object>),
}

/// RegExpExec.
pub fn next(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Option<Found>> {
    if super::untouched(vm, regexp).is_none() {
        let globals = globals(vm);
        let exec = object::get(vm, regexp, globals.names.exec)?;
        if is_callable(exec) && Object::from_value(exec) != globals.builtins.regexp.exec.get() {
            let result = call(vm, exec, regexp.into(), &[input.into()])?;
            return match Object::from_value(result) {
                Some(result) => Ok(Some(Found::Custom(Root::new(&vm.heap, result)))),
                None if result == NULL => Ok(None),
                None => {
                    Err(type_error(vm, format_args!("exec gave {}, not an object or null", describe(result))))
                }
            };
        }
    }
    Ok(builtin_exec(vm, regexp, input)?.map(Found::Builtin))
}

/// RegExpBuiltinExec, up to where it makes the array.
fn builtin_exec(vm: &mut Vm, regexp: Object, input: Flat) -> Result<Option<Match>> {
    let pattern = pattern::of(regexp).ok_or_else(|| not_a(vm, "RegExp", &describe(regexp.into())))?;
    let start = last_index(vm, regexp).and_then(|start| to_length(vm, start))?;
    if !pattern.regex.flags().intersects(Flags::GLOBAL | Flags::STICKY) {
        return run(vm, pattern, input, 0);
    }
    let found = run(vm, pattern, input, start.try_into().unwrap_or(u32::MAX))?;
    set_last_index(vm, regexp, count(found.as_ref().map_or(0, |found| found.range.end)))?;
    Ok(found)
}

/// The first match at or after `start`, which becomes the realm's last match.
pub fn run(vm: &mut Vm, pattern: Pattern, input: Flat, start: u32) -> Result<Option<Match>> {
    Ok(find(vm, pattern, input, start)?
        .inspect(|found| super::legacy::note_match(vm, pattern, input, found.range.start)))
}

pub fn find(vm: &mut Vm, pattern: Pattern, input: Flat, start: u32) -> Result<Option<Match>> {
    loop {
        match try_run(vm, pattern, input, start as usize) {
            Ok(found) => return Ok(found),
            Err(Stop::Interrupted) => vm.take_interrupt()?,
            Err(limit @ Stop::BacktrackLimit) => return Err(range_error(vm, limit)),
        }
    }
}

fn try_run(vm: &Vm, pattern: Pattern, input: Flat, start: usize) -> Result<Option<Match>, Stop> {
    let globals = globals(vm);
    let mut matcher = globals.builtins.regexp.matcher.borrow_mut();
    let mut poll = || if vm.is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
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

impl Found {
    /// What `exec` returns.
    pub fn into_value(self, vm: &mut Vm, input: Flat) -> Result<Value> {
        if let Self::Custom(result) = &self {
            return Ok(result.get().into());
        }
        let groups = self.groups(vm)?;
        let elements = Elements::with_capacity(vm, ElementsForm::TAGGED, groups as u32)?;
        let (result, names) = (array::new(vm, elements), &globals(vm).names);
        for group in 0..groups {
            let text = self.group(vm, input, group)?;
            result.push_element(vm, text)?;
        }
        for (key, value) in
            [(names.index, self.index(vm)?), (names.input, input.into()), (names.groups, UNDEFINED)]
        {
            result.add(vm, key, Attributes::PLAIN, value)?;
        }
        Ok(result.into())
    }

    pub fn index(&self, vm: &mut Vm) -> Result<Value> {
        match self {
            Self::Builtin(found) => Ok(count(found.range.start)),
            Self::Custom(result) => object::get(vm, result.get(), globals(vm).names.index),
        }
    }

    /// How many groups there are, counting the whole match.
    pub fn groups(&self, vm: &mut Vm) -> Result<u64> {
        match self {
            Self::Builtin(found) => Ok(found.groups.len() as u64),
            Self::Custom(result) => array::length_of(vm, result.get()),
        }
    }

    pub fn group(&self, vm: &mut Vm, input: Flat, group: u64) -> Result<Value> {
        match self {
            Self::Builtin(found) => found.groups[group as usize].value(vm, input),
            Self::Custom(result) => {
                index_to_key(vm, group).and_then(|key| object::get(vm, result.get(), key))
            }
        }
    }

    /// All that `replace` needs to know.
    pub fn into_match(self, vm: &mut Vm, input: Flat) -> Result<Match> {
        if let Self::Builtin(found) = self {
            return Ok(found);
        }
        let group_count = self.groups(vm)?;
        let matched = self.group(vm, input, 0).and_then(|matched| to_string(vm, matched))?;
        let start =
            (self.index(vm).and_then(|index| to_integer(vm, index))? as u32).min(input.as_str().len());
        let mut groups = SmallVec::from_iter([Capture::Text(Root::new(&vm.heap, matched))]);
        for group in 1..group_count {
            if group as usize > MAX_ARGUMENTS {
                return Err(vm.fault(Fault::TooManyArguments));
            }
            let text = given(self.group(vm, input, group)?).map(|text| to_string(vm, text)).transpose()?;
            groups.push(text.map_or(Capture::Missing, |text| Capture::Text(Root::new(&vm.heap, text))));
        }
        Ok(Match { range: start..start + matched.len(), groups })
    }
}
