//! `RegExp.$1` and its kin, which describe the realm's last match.
//!
//! Few programs read them. So a match notes only where it was, and a getter matches there again.

use std::cell::Cell;
use std::ops::Range;

use patas_heap::{Trace, Tracer};
use patas_vm::{Arguments, Flat, NativeFn, Object, Result, Str, Value, Vm};

use super::exec;
use super::pattern::Pattern;
use crate::builtins::string::{Capture, Match};
use crate::convert::to_string;
use crate::globals;
use crate::library::{self, accessor};
use crate::value::UNDEFINED;

const GETTERS: &[(&[&str], NativeFn)] = &[
    (&["lastMatch", "$&"], group::<0>),
    (&["lastParen", "$+"], |vm, _| part(vm, |found, _| range_of(found.groups[1..].last()))),
    (&["leftContext", "$`"], |vm, _| part(vm, |found, _| 0..found.range.start)),
    (&["rightContext", "$'"], |vm, _| part(vm, |found, length| found.range.end..length)),
    (&["$1"], group::<1>),
    (&["$2"], group::<2>),
    (&["$3"], group::<3>),
    (&["$4"], group::<4>),
    (&["$5"], group::<5>),
    (&["$6"], group::<6>),
    (&["$7"], group::<7>),
    (&["$8"], group::<8>),
    (&["$9"], group::<9>),
];

#[derive(Default)]
pub struct LastMatch {
    pattern: Cell<Option<Pattern>>,
    subject: Cell<Option<Str>>,
    start: Cell<u32>,
    /// `RegExp.input`, which is the subject until a program assigns to it.
    input: Cell<Option<Str>>,
}

impl Trace for LastMatch {
    fn trace(&self, tracer: &mut Tracer) {
        self.pattern.trace(tracer);
        self.subject.trace(tracer);
        self.input.trace(tracer);
    }
}

pub fn install(vm: &mut Vm, constructor: Object) -> Result<()> {
    for name in ["input", "$_"] {
        library::install(vm, constructor, &[accessor(name, input, set_input)])?;
    }
    for &(names, getter) in GETTERS {
        names
            .iter()
            .try_for_each(|name| library::install(vm, constructor, &[library::getter(name, getter)]))?;
    }
    Ok(())
}

pub fn note_match(vm: &mut Vm, pattern: Pattern, subject: Flat, start: u32) {
    let last = &globals(vm).builtins.regexp.last_match;
    last.pattern.set(Some(pattern));
    last.subject.set(Some(subject.as_str()));
    last.start.set(start);
    note_input(vm, subject.as_str());
}

fn note_input(vm: &mut Vm, input: Str) {
    let globals = globals(vm);
    globals.builtins.regexp.last_match.input.set(Some(input));
    vm.heap.write_barrier(globals.cell());
}

fn input(vm: &mut Vm, _: Arguments) -> Result<Value> {
    Ok(globals(vm).builtins.regexp.last_match.input.get().unwrap_or(vm.empty_string()).into())
}

fn set_input(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let input = to_string(vm, arguments.get(0))?;
    note_input(vm, input);
    Ok(UNDEFINED)
}

fn group<const NUMBER: usize>(vm: &mut Vm, _: Arguments) -> Result<Value> {
    part(vm, |found, _| range_of(found.groups.get(NUMBER)))
}

fn range_of(group: Option<&Capture>) -> Range<u32> {
    group.and_then(|group| group.range()).unwrap_or_default()
}

/// The part of the subject that `choose` picks, given the match and the subject's length.
fn part(vm: &mut Vm, choose: fn(&Match, u32) -> Range<u32>) -> Result<Value> {
    let last = &globals(vm).builtins.regexp.last_match;
    let Some((pattern, subject)) = last.pattern.get().zip(last.subject.get()) else {
        return Ok(vm.empty_string().into());
    };
    let (start, flat) = (last.start.get(), subject.flatten(vm)?);
    let mut found = Match::blank(flat);
    assert!(exec::find(vm, pattern, start, &mut found)?, "it matched there before");
    found.part(vm, choose(&found, flat.as_str().len()))
}
