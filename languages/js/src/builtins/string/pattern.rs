//! `match`, `search` and `split`, which hand a regular expression over to its own steps.

use std::ops::Range;

use patas_vm::{Arguments, Flat, Object, Result, Value, Vm};

use super::search::find;
use super::this_string;
use crate::builtins::regexp::{self, as_regexp};
use crate::builtins::support::given;
use crate::convert::{to_string, to_uint32};
use crate::object::array;

pub fn matches(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (regexp, input) = operands(vm, arguments)?;
    regexp::matches(vm, regexp, input)
}

pub fn search(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (regexp, input) = operands(vm, arguments)?;
    regexp::search(vm, regexp, input)
}

fn operands(vm: &mut Vm, arguments: Arguments) -> Result<(Object, Flat)> {
    let input = this_string(vm, arguments)?.flatten(vm)?;
    let regexp = as_regexp(vm, arguments.get(0)).map_or_else(|| regexp::create(vm, arguments.get(0)), Ok)?;
    Ok((regexp, input))
}

pub fn split(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let input = this_string(vm, arguments)?.flatten(vm)?;
    if let Some(regexp) = as_regexp(vm, arguments.get(0)) {
        return regexp::split(vm, regexp, input, arguments.get(1));
    }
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
