//! Replaces matches in a string, whether a string or a regular expression found them.

use std::ops::Range;

use patas_vm::{Elements, Flat, Result, Str, StrBuilder, Value, Vm};
use smallvec::SmallVec;

use crate::builtins::support::{count, given};
use crate::convert::{string_to_key, to_object, to_string};
use crate::function::call_with;
use crate::value::{UNDEFINED, is_callable};
use crate::{number, object};

const DOLLAR: u16 = b'$' as u16;

pub struct Match {
    /// Only an `exec` of the program's own can make it end past the input.
    pub range: Range<u32>,
    /// What the groups are parts of. That is the input, except for such an `exec`, which may give any text.
    pub source: Flat,
    /// The first is the whole match.
    pub groups: SmallVec<[Capture; 8]>,
}

impl Match {
    /// One with no groups yet. It is filled where it stands, since moving it takes as long as a short search.
    #[inline(always)]
    pub fn blank(source: Flat) -> Self {
        Self { range: 0..0, source, groups: SmallVec::new() }
    }

    /// A value for each group.
    #[inline]
    pub fn list(
        &self,
        vm: &mut Vm,
        value: impl Fn(&mut Vm, Range<u32>) -> Result<Value>,
    ) -> Result<Elements> {
        let list = Elements::filled(vm, self.groups.len() as u32, UNDEFINED)?;
        for (index, group) in (0..).zip(&self.groups) {
            if let Some(range) = group.range() {
                let value = value(vm, range)?;
                list.set(vm, index, value);
            }
        }
        Ok(list)
    }

    /// The [`text`](Self::text) of each group.
    #[inline]
    pub fn texts(&self, vm: &mut Vm) -> Result<Elements> {
        self.list(vm, |vm, range| self.part(vm, range))
    }

    /// Undefined if the group took no part.
    #[inline]
    pub fn text(&self, vm: &mut Vm, group: usize) -> Result<Value> {
        self.groups[group].range().map_or(Ok(UNDEFINED), |range| self.part(vm, range))
    }

    #[inline]
    pub fn part(&self, vm: &mut Vm, range: Range<u32>) -> Result<Value> {
        self.source.as_str().substring(vm, range).map(Value::from)
    }
}

/// An `Option<Range<u32>>` in one word, since a lexer's pattern may have a hundred groups.
#[derive(Clone, Copy)]
pub struct Capture {
    start: u32,
    end: u32,
}

impl Capture {
    #[inline]
    pub fn new(range: Option<Range<u32>>) -> Self {
        let Range { start, end } = range.unwrap_or(u32::MAX..u32::MAX);
        Self { start, end }
    }

    #[inline]
    pub fn range(self) -> Option<Range<u32>> {
        (self.start != u32::MAX).then_some(self.start..self.end)
    }
}

#[derive(Clone, Copy)]
enum Replacement {
    Function(Value),
    Template(Flat),
    /// A template without a `$`.
    Plain(Flat),
}

/// The input, with the matches so far replaced.
pub struct Rewrite {
    input: Flat,
    replacement: Replacement,
    output: StrBuilder,
    /// How much of the input the output accounts for.
    done: u32,
}

impl Rewrite {
    #[inline(always)]
    pub fn new(vm: &mut Vm, input: Flat, replacement: Value) -> Result<Self> {
        let replacement = match replacement {
            function if is_callable(function) => Replacement::Function(function),
            template => match to_string(vm, template)?.flatten(vm)? {
                template if template.units(vm).position(|unit| unit == DOLLAR).is_some() => {
                    Replacement::Template(template)
                }
                plain => Replacement::Plain(plain),
            },
        };
        Ok(Self { input, replacement, output: StrBuilder::new(vm), done: 0 })
    }

    /// `named` is undefined, or has the named groups. A match that overlaps an earlier one is left out, though
    /// its replacement is still worked out.
    pub fn replace(&mut self, vm: &mut Vm, found: &Match, named: Value) -> Result<()> {
        if found.range.start < self.done {
            return Self { output: StrBuilder::new(vm), ..*self }.push_replacement(vm, found, named);
        }
        self.copy(vm, self.done..found.range.start);
        self.done = found.range.end;
        self.push_replacement(vm, found, named)?;
        self.output.check(vm)
    }

    fn push_replacement(&mut self, vm: &mut Vm, found: &Match, named: Value) -> Result<()> {
        match self.replacement {
            Replacement::Function(function) => {
                let text = self.ask(vm, function, found, named)?;
                self.output.push(vm, text);
            }
            Replacement::Plain(text) if named == UNDEFINED => self.output.push_units(text.units(vm)),
            Replacement::Plain(template) | Replacement::Template(template) => {
                self.substitute(vm, template, found, named)?
            }
        }
        Ok(())
    }

    fn ask(&self, vm: &mut Vm, function: Value, found: &Match, named: Value) -> Result<Str> {
        let groups = found.texts(vm)?;
        let groups = (0..groups.len()).map(|index| groups.get(index).expect("it lists every group"));
        let arguments = groups.chain([count(found.range.start), self.input.into()]).chain(given(named));
        call_with(vm, function, UNDEFINED, arguments).and_then(|text| to_string(vm, text))
    }

    /// GetSubstitution.
    fn substitute(&mut self, vm: &mut Vm, template: Flat, found: &Match, named: Value) -> Result<()> {
        let mut named = given(named).map(|named| to_object(vm, named)).transpose()?;
        let letter = |at| template.unit_at(at).and_then(|unit| u8::try_from(unit).ok());
        let digit = |at| number::digit(template.unit_at(at)?, 10).map(|digit| digit as usize);
        let group = |number: usize| found.groups.get(number).filter(|_| number > 0);
        let mut at = 0;
        while let Some(unit) = template.unit_at(at).filter(|_| !self.output.is_in_vain(vm)) {
            at += 2;
            match letter(at - 1).filter(|_| unit == DOLLAR) {
                Some(b'$') => self.output.push_unit(unit),
                Some(b'`') => self.copy(vm, 0..found.range.start),
                Some(b'\'') => self.copy(vm, found.range.end..u32::MAX),
                Some(b'&') => self.copy_group(vm, found, &found.groups[0]),
                Some(b'<') if let Some(groups) = named => {
                    let Some(end) = (at..template.as_str().len()).find(|&at| letter(at) == Some(b'>')) else {
                        // No later name has an end either.
                        (named, at) = (None, at - 2);
                        continue;
                    };
                    let key =
                        template.as_str().substring(vm, at..end).and_then(|name| string_to_key(vm, name))?;
                    if let Some(capture) = given(object::get(vm, groups, key)?) {
                        let text = to_string(vm, capture)?;
                        self.output.push(vm, text);
                    }
                    at = end + 1;
                }
                Some(_)
                    if let Some(group) =
                        digit(at - 1).zip(digit(at)).and_then(|(tens, ones)| group(10 * tens + ones)) =>
                {
                    self.copy_group(vm, found, group);
                    at += 1;
                }
                Some(_) if let Some(group) = digit(at - 1).and_then(group) => {
                    self.copy_group(vm, found, group)
                }
                _ => {
                    self.output.push_unit(unit);
                    at -= 1;
                }
            }
        }
        Ok(())
    }

    fn copy_group(&mut self, vm: &Vm, found: &Match, group: &Capture) {
        let Range { start, end } = group.range().unwrap_or_default();
        self.output.push_units(found.source.units(vm).slice(start as usize..end as usize));
    }

    /// Copies as much of `range` as the input has.
    fn copy(&mut self, vm: &Vm, range: Range<u32>) {
        let units = self.input.units(vm);
        let [start, end] = [range.start, range.end].map(|at| units.len().min(at as usize));
        self.output.push_units(units.slice(start..end));
    }

    #[inline(always)]
    pub fn finish(mut self, vm: &mut Vm) -> Result<Value> {
        if self.done == 0 && self.output.is_empty() && !self.output.is_in_vain(vm) {
            return Ok(self.input.into());
        }
        self.copy(vm, self.done..u32::MAX);
        self.output.finish(vm).map(Value::from)
    }
}
