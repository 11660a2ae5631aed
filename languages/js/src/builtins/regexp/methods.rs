//! The methods of `RegExp.prototype` that have symbols for keys, to which strings hand their work.

use patas_layout::frame::MAX_ARGUMENTS;
use patas_regex::Flags;
use patas_vm::{Arguments, Fault, Flat, Object, Result, RootedVec, Str, StrBuilder, Value, Vm};
use smallvec::{SmallVec, smallvec};

use super::describe::FLAGS;
use super::exec::{self, advance, last_index, set_last_index, step_past};
use super::found::{Found, named_groups};
use super::pattern::Pattern;
use super::{flag_letters, iterator, split, untouched};
use crate::builtins::string::{Capture, Match, Rewrite};
use crate::builtins::support::{given, require_object};
use crate::compare::same_value;
use crate::convert::{to_integer, to_string};
use crate::function::call;
use crate::globals;
use crate::library::{Builtin, Member, builtin, link};
use crate::object::{self, array};
use crate::symbol::WellKnown;
use crate::value::{NULL, UNDEFINED};

const ZERO: Value = Value::int32(0);

/// One of these methods. Its steps take a regular expression, the input, and the second argument if it has one.
pub struct Symbolic {
    pub symbol: WellKnown,
    function: Builtin,
    steps: fn(&mut Vm, Object, Flat, Value) -> Result<Value>,
}

macro_rules! symbolic {
    ($($name:ident: $symbol:ident, $length:literal, $steps:path;)*) => {$(
        pub static $name: Symbolic = Symbolic {
            symbol: WellKnown::$symbol,
            function: Builtin::function(builtin("", $length, |vm, it| $name.entry(vm, it)).at(WellKnown::$symbol)),
            steps: $steps,
        };
    )*};
}

symbolic! {
    MATCH: Match, 1, matches;
    MATCH_ALL: MatchAll, 1, iterator::match_all;
    REPLACE: Replace, 2, replace;
    SEARCH: Search, 1, search;
    SPLIT: Split, 2, split::split;
}

impl Symbolic {
    pub(super) const fn member(&'static self) -> Member {
        link("", &self.function).at(self.symbol)
    }

    /// Calls `method`, which `regexp` has under this one's symbol. If it is still this one, no frame is made.
    pub fn call(
        &'static self,
        vm: &mut Vm,
        method: Value,
        regexp: Object,
        arguments: &[Value],
    ) -> Result<Value> {
        if !self.function.is(vm, method) {
            return call(vm, method, regexp.into(), arguments);
        }
        self.run(vm, regexp, arguments[0], arguments.get(1).copied().unwrap_or(UNDEFINED))
    }

    fn entry(&self, vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        let regexp = require_object(vm, arguments.receiver())?;
        self.run(vm, regexp, arguments.get(0), arguments.get(1))
    }

    fn run(&self, vm: &mut Vm, regexp: Object, input: Value, second: Value) -> Result<Value> {
        let input = to_string(vm, input)?.flatten(vm)?;
        (self.steps)(vm, regexp, input, second)
    }
}

/// The flags among `letters`, which a program's own getter may have given.
pub fn flags_among(vm: &mut Vm, letters: Str) -> Result<Flags> {
    let letters = letters.units(vm)?;
    Ok(FLAGS.iter().filter(|it| letters.iter().any(|unit| unit == it.0 as u16)).map(|it| it.2).collect())
}

/// The flags, and the pattern too if nothing can watch it being used.
#[inline(always)]
fn inspect(vm: &mut Vm, regexp: Object) -> Result<(Flags, Option<Pattern>)> {
    if let Some(pattern) = untouched(vm, regexp) {
        return Ok((pattern.regex.flags(), Some(pattern)));
    }
    let letters = flag_letters(vm, regexp).and_then(|letters| to_string(vm, letters))?;
    Ok((flags_among(vm, letters)?, None))
}

/// Gives `visit` each match. `lastIndex` would end as zero, so it is left alone.
fn for_each(
    vm: &mut Vm,
    pattern: Pattern,
    input: Flat,
    mut visit: impl FnMut(&mut Vm, &Match) -> Result<()>,
) -> Result<()> {
    let (mut start, mut found) = (0, Match::blank(input));
    while exec::run(vm, pattern, start, &mut found)? {
        start = found.range.end;
        if found.range.is_empty() {
            start = advance(input, start.into(), pattern.regex.flags()) as u32;
        }
        visit(vm, &found)?;
        vm.check_stack()?;
    }
    Ok(())
}

fn matches(vm: &mut Vm, regexp: Object, input: Flat, _: Value) -> Result<Value> {
    let (flags, pattern) = inspect(vm, regexp)?;
    if !flags.contains(Flags::GLOBAL) {
        return match pattern {
            Some(_) => exec::builtin_exec(vm, regexp, input),
            None => {
                exec::next(vm, regexp, input)?.map_or(Ok(NULL), |found| found.to_object(vm).map(Value::from))
            }
        };
    }
    set_last_index(vm, regexp, ZERO)?;
    let texts = array::new(vm, vm.empty_elements());
    if let Some(pattern) = pattern {
        for_each(vm, pattern, input, |vm, found| {
            found.text(vm, 0).and_then(|it| texts.push_element(vm, it))
        })?;
    } else {
        while let Some(found) = exec::next(vm, regexp, input)? {
            let text = step_past(vm, regexp, &found, input, flags)?;
            texts.push_element(vm, text)?;
            vm.check_stack()?;
        }
    }
    Ok(if texts.elements().is_empty() { NULL } else { texts.into() })
}

fn replace(vm: &mut Vm, regexp: Object, input: Flat, replacement: Value) -> Result<Value> {
    let mut rewrite = Rewrite::new(vm, input, replacement)?;
    let mut replace_builtin = |vm: &mut Vm, pattern, found: &Match| {
        let named = named_groups(vm, pattern, found, |vm, group| found.text(vm, group as usize))?;
        rewrite.replace(vm, found, named)
    };
    match inspect(vm, regexp)? {
        (flags, Some(_)) if !flags.contains(Flags::GLOBAL) => {
            let mut found = Match::blank(input);
            if let Some(pattern) = exec::builtin_next(vm, regexp, &mut found)? {
                replace_builtin(vm, pattern, &found)?;
            }
        }
        (flags, _) if !flags.contains(Flags::GLOBAL) => match exec::next(vm, regexp, input)? {
            Some(Found::Builtin(pattern, found)) => replace_builtin(vm, pattern, &found)?,
            Some(Found::Custom(result)) => replace_custom(vm, &mut rewrite, result, input)?,
            None => {}
        },
        // The standard finds all matches first. A replacer cannot reach the pattern, so it cannot tell.
        (_, Some(pattern)) => {
            set_last_index(vm, regexp, ZERO)?;
            for_each(vm, pattern, input, |vm, found| replace_builtin(vm, pattern, found))?;
        }
        (flags, None) => {
            set_last_index(vm, regexp, ZERO)?;
            let results = RootedVec::new(&vm.heap);
            while let Some(found) = exec::next(vm, regexp, input)? {
                results.push(found.to_object(vm)?);
                step_past(vm, regexp, &found, input, flags)?;
                vm.check_stack()?;
            }
            results.iter().try_for_each(|result| replace_custom(vm, &mut rewrite, result, input))?;
        }
    }
    rewrite.finish(vm)
}

/// Replaces what any object says is a match.
fn replace_custom(vm: &mut Vm, rewrite: &mut Rewrite, result: Object, input: Flat) -> Result<()> {
    let found = Found::Custom(result);
    let group_count = found.groups(vm)?;
    let matched = found.group(vm, 0).and_then(|matched| to_string(vm, matched))?;
    let start = (found.index(vm).and_then(|index| to_integer(vm, index))? as u32).min(input.as_str().len());
    let mut source = StrBuilder::new(vm);
    let mut capture = |vm: &Vm, text: Str| {
        let start = source.len() as u32;
        source.push(vm, text);
        start..source.len() as u32
    };
    let mut groups: SmallVec<_> = smallvec![Capture::new(Some(capture(vm, matched)))];
    for group in 1..group_count {
        if group as usize > MAX_ARGUMENTS {
            return Err(vm.fault(Fault::TooManyArguments));
        }
        let text = given(found.group(vm, group)?).map(|text| to_string(vm, text)).transpose()?;
        groups.push(Capture::new(text.map(|text| capture(vm, text))));
    }
    let all = Match { range: start..start + matched.len(), source: source.finish(vm)?.flatten(vm)?, groups };
    let named = object::get(vm, result, globals(vm).names.groups)?;
    rewrite.replace(vm, &all, named)
}

fn search(vm: &mut Vm, regexp: Object, input: Flat, _: Value) -> Result<Value> {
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
