//! The methods that hand their work to their first argument, if that has a method for it.

use std::ops::Range;

use patas_regex::Flags;
use patas_vm::{Arguments, Flat, Object, Result, Value, Vm};
use smallvec::smallvec;

use super::search::find;
use super::{Capture, Match, Rewrite, coercible_receiver, this_string};
use crate::builtins::regexp::{self, Symbolic, as_regexp};
use crate::builtins::support::given;
use crate::convert::{to_string, to_uint32};
use crate::error::type_error;
use crate::function::get_method;
use crate::object::{self, array};
use crate::value::UNDEFINED;

/// What the first argument's method gives for the receiver and `more`, if it has that method.
fn delegate(
    vm: &mut Vm,
    arguments: Arguments,
    to: &'static Symbolic,
    more: Option<Value>,
) -> Result<Option<Value>> {
    let receiver = coercible_receiver(vm, arguments)?;
    let Some(pattern) = Object::from_value(arguments.get(0)) else { return Ok(None) };
    let Some(method) = get_method(vm, pattern.into(), to.symbol.key(vm))? else { return Ok(None) };
    match more {
        Some(more) => to.call(vm, method, pattern, &[receiver, more]).map(Some),
        None => to.call(vm, method, pattern, &[receiver]).map(Some),
    }
}

/// Delegates to the first argument, or else to a regular expression that has it as its source.
fn delegate_or_create(
    vm: &mut Vm,
    arguments: Arguments,
    to: &'static Symbolic,
    flags: Flags,
) -> Result<Value> {
    if let Some(result) = delegate(vm, arguments, to, None)? {
        return Ok(result);
    }
    let (input, regexp) = (this_string(vm, arguments)?, regexp::create(vm, arguments.get(0), flags)?);
    let method = object::get(vm, regexp, to.symbol.key(vm))?;
    to.call(vm, method, regexp, &[input.into()])
}

/// Refuses a first argument that is a regular expression without the `g` flag.
fn require_global(vm: &mut Vm, arguments: Arguments) -> Result<()> {
    coercible_receiver(vm, arguments)?;
    let Some(regexp) = as_regexp(vm, arguments.get(0))? else { return Ok(()) };
    // Neither "null" nor "undefined" has a g, so those are refused too.
    let letters = regexp::flag_letters(vm, regexp).and_then(|letters| to_string(vm, letters))?;
    if letters.units(vm)?.iter().any(|unit| unit == u16::from(b'g')) {
        return Ok(());
    }
    let method = &arguments.closure().function().declaration.name;
    Err(type_error(vm, format_args!("{method} needs a regular expression with the g flag")))
}

pub fn matches(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    delegate_or_create(vm, arguments, &regexp::MATCH, Flags::empty())
}

pub fn match_all(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    require_global(vm, arguments)?;
    delegate_or_create(vm, arguments, &regexp::MATCH_ALL, Flags::GLOBAL)
}

pub fn search(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    delegate_or_create(vm, arguments, &regexp::SEARCH, Flags::empty())
}

pub fn replace(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    replace_up_to(vm, arguments, 1)
}

pub fn replace_all(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    require_global(vm, arguments)?;
    replace_up_to(vm, arguments, u32::MAX)
}

fn replace_up_to(vm: &mut Vm, arguments: Arguments, most: u32) -> Result<Value> {
    if let Some(result) = delegate(vm, arguments, &regexp::REPLACE, Some(arguments.get(1)))? {
        return Ok(result);
    }
    let (input, wanted) =
        (this_string(vm, arguments)?.flatten(vm)?, to_string(vm, arguments.get(0))?.flatten(vm)?);
    let (mut rewrite, mut from) = (Rewrite::new(vm, input, arguments.get(1))?, 0);
    for _ in 0..most {
        let Some(start) = (from <= input.as_str().len()).then(|| find(vm, input, wanted, from)).flatten()
        else {
            break;
        };
        let range = start..start + wanted.as_str().len();
        from = range.end.max(start + 1);
        rewrite.replace(
            vm,
            &Match { groups: smallvec![Capture::new(Some(range.clone()))], source: input, range },
            UNDEFINED,
        )?;
    }
    rewrite.finish(vm)
}

pub fn split(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if let Some(result) = delegate(vm, arguments, &regexp::SPLIT, Some(arguments.get(1)))? {
        return Ok(result);
    }
    let input = this_string(vm, arguments)?.flatten(vm)?;
    let (pieces, length) = (Pieces::new(vm, input, arguments.get(1))?, input.as_str().len());
    let separator =
        given(arguments.get(0)).map(|separator| to_string(vm, separator)?.flatten(vm)).transpose()?;
    if separator.is_some_and(|separator| separator.as_str().is_empty()) {
        (0..length.min(pieces.limit)).try_for_each(|at| pieces.cut(vm, at..at + 1))?;
        return Ok(pieces.array());
    }
    let mut start = 0;
    while let Some(separator) = separator.filter(|_| !pieces.is_full())
        && let Some(end) = find(vm, input, separator, start)
    {
        pieces.cut(vm, start..end)?;
        start = end + separator.as_str().len();
    }
    pieces.cut(vm, start..length)?;
    Ok(pieces.array())
}

/// The result of a split, which takes no more than its limit.
pub struct Pieces {
    input: Flat,
    array: Object,
    limit: u32,
}

impl Pieces {
    pub fn new(vm: &mut Vm, input: Flat, limit: Value) -> Result<Self> {
        let limit = given(limit).map_or(Ok(u32::MAX), |limit| to_uint32(vm, limit))?;
        Ok(Self { input, array: array::new(vm, vm.empty_elements()), limit })
    }

    pub fn is_full(&self) -> bool {
        self.array.elements().len() == self.limit
    }

    pub fn push(&self, vm: &mut Vm, piece: Value) -> Result<()> {
        vm.check_interrupt()?;
        if self.is_full() { Ok(()) } else { self.array.push_element(vm, piece) }
    }

    /// Adds a part of the input.
    pub fn cut(&self, vm: &mut Vm, range: Range<u32>) -> Result<()> {
        let piece = self.input.as_str().substring(vm, range.start.min(range.end)..range.end)?;
        self.push(vm, piece.into())
    }

    pub fn array(&self) -> Value {
        self.array.into()
    }
}
