//! `String.prototype.replace`, for strings and regular expressions alike.

use std::ops::Range;

use patas_vm::{Arguments, Flat, Result, Root, RootedVec, Str, StrBuilder, Value, Vm};
use smallvec::{SmallVec, smallvec};

use super::{search, this_string};
use crate::builtins::regexp::{self, as_regexp};
use crate::builtins::support::count;
use crate::convert::to_string;
use crate::function::call_with;
use crate::number;
use crate::value::{UNDEFINED, is_callable};

pub struct Match {
    /// Only an `exec` of the program's own can make it end past the input.
    pub range: Range<u32>,
    /// The first is the whole match.
    pub groups: SmallVec<[Capture; 4]>,
}

pub enum Capture {
    Missing,
    Part(Range<u32>),
    /// What an `exec` of the program's own gave, which need not be in the input at all.
    Text(Root<Str>),
}

impl Capture {
    pub fn value(&self, vm: &mut Vm, input: Flat) -> Result<Value> {
        Ok(match self {
            Self::Missing => UNDEFINED,
            Self::Part(range) => input.as_str().substring(vm, range.clone())?.into(),
            Self::Text(text) => text.get().into(),
        })
    }
}

pub fn replace(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let input = this_string(vm, arguments)?.flatten(vm)?;
    if let Some(regexp) = as_regexp(vm, arguments.get(0)) {
        let mut rewrite = Rewrite::new(vm, input, arguments.get(1))?;
        regexp::find_all(vm, regexp, input, |vm, found| rewrite.replace(vm, &found))?;
        return rewrite.finish(vm);
    }
    let wanted = to_string(vm, arguments.get(0))?.flatten(vm)?;
    let mut rewrite = Rewrite::new(vm, input, arguments.get(1))?;
    if let Some(start) = search::find(vm, input, wanted, 0) {
        let range = start..start + wanted.as_str().len();
        rewrite.replace(vm, &Match { groups: smallvec![Capture::Part(range.clone())], range })?;
    }
    rewrite.finish(vm)
}

#[derive(Clone, Copy)]
enum Replacement {
    Function(Value),
    Template(Flat),
}

/// The input, with the matches so far replaced.
struct Rewrite {
    input: Flat,
    replacement: Replacement,
    output: StrBuilder,
    /// How much of the input the output accounts for.
    done: u32,
}

impl Rewrite {
    fn new(vm: &mut Vm, input: Flat, replacement: Value) -> Result<Self> {
        let replacement = match replacement {
            function if is_callable(function) => Replacement::Function(function),
            template => Replacement::Template(to_string(vm, template)?.flatten(vm)?),
        };
        Ok(Self { input, replacement, output: StrBuilder::new(), done: 0 })
    }

    /// A match that overlaps an earlier one is left out, though a function is still called for it.
    fn replace(&mut self, vm: &mut Vm, found: &Match) -> Result<()> {
        let is_in_order = found.range.start >= self.done;
        if is_in_order {
            self.copy(vm, self.done..found.range.start);
            self.done = found.range.end;
        }
        match self.replacement {
            Replacement::Function(function) => {
                let text = self.ask(vm, function, found)?;
                self.output.push(vm, if is_in_order { text } else { vm.empty_string() });
            }
            Replacement::Template(template) if is_in_order => self.substitute(vm, template, found),
            Replacement::Template(_) => {}
        }
        Ok(())
    }

    fn ask(&self, vm: &mut Vm, function: Value, found: &Match) -> Result<Str> {
        let groups = RootedVec::new(&vm.heap);
        for group in &found.groups {
            groups.push(group.value(vm, self.input)?);
        }
        let arguments = groups.iter().chain([count(found.range.start), self.input.into()]);
        call_with(vm, function, UNDEFINED, arguments).and_then(|text| to_string(vm, text))
    }

    /// GetSubstitution.
    fn substitute(&mut self, vm: &Vm, template: Flat, found: &Match) {
        let template = template.units(vm);
        let letter = |at| template.get(at).and_then(|unit| u8::try_from(unit).ok());
        let digit = |at| number::digit(template.get(at)?, 10).map(|digit| digit as usize);
        let group = |number: usize| found.groups.get(number).filter(|_| number > 0);
        let mut at = 0;
        while let Some(unit) = template.get(at) {
            at += 2;
            match letter(at - 1).filter(|_| unit == u16::from(b'$')) {
                Some(b'$') => self.output.push_unit(unit),
                Some(b'`') => self.copy(vm, 0..found.range.start),
                Some(b'\'') => self.copy(vm, found.range.end..u32::MAX),
                Some(b'&') => self.copy_group(vm, &found.groups[0]),
                Some(_)
                    if let Some(group) =
                        digit(at - 1).zip(digit(at)).and_then(|(tens, ones)| group(10 * tens + ones)) =>
                {
                    self.copy_group(vm, group);
                    at += 1;
                }
                Some(_) if let Some(group) = digit(at - 1).and_then(group) => self.copy_group(vm, group),
                _ => {
                    self.output.push_unit(unit);
                    at -= 1;
                }
            }
        }
    }

    fn copy_group(&mut self, vm: &Vm, group: &Capture) {
        match group {
            Capture::Missing => {}
            Capture::Part(range) => self.copy(vm, range.clone()),
            Capture::Text(text) => self.output.push(vm, text.get()),
        }
    }

    /// Copies as much of `range` as the input has.
    fn copy(&mut self, vm: &Vm, range: Range<u32>) {
        let units = self.input.units(vm);
        let [start, end] = [range.start, range.end].map(|at| units.len().min(at as usize));
        self.output.push_units(units.slice(start..end));
    }

    fn finish(mut self, vm: &mut Vm) -> Result<Value> {
        if self.done == 0 && self.output.is_empty() && !self.output.is_too_long() {
            return Ok(self.input.into());
        }
        self.copy(vm, self.done..u32::MAX);
        self.output.finish(vm).map(Value::from)
    }
}
