//! Finding one string in another. Both widths are searched as bytes, with `memchr`'s vectorised search.

use std::borrow::Cow;

use bytemuck::cast_slice;
use memchr::memmem;
use patas_vm::{Arguments, Flat, Result, Units, Value, Vm};

use super::{position, this_string};
use crate::builtins::regexp::as_regexp;
use crate::builtins::support::given;
use crate::convert::{to_number, to_string};
use crate::error::type_error;

/// A string of up to this length is searched by a plain loop, which has nothing to set up.
const SHORT: usize = 16;

pub fn includes(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, wanted) = plain_operands(vm, arguments)?;
    let start = position(vm, arguments.get(1), string.as_str())?;
    Ok(includes_from(vm, string, wanted, start))
}

pub fn starts_with(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, wanted) = plain_operands(vm, arguments)?;
    let start = position(vm, arguments.get(1), string.as_str())?;
    Ok(starts_at(vm, string, wanted, start))
}

pub fn ends_with(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, wanted) = plain_operands(vm, arguments)?;
    let end = given(arguments.get(1))
        .map_or(Ok(string.as_str().len()), |end| position(vm, end, string.as_str()))?;
    Ok(ends_at(vm, string, wanted, end))
}

// What each method does once it has its operands. The position is at most the length.

#[inline]
pub fn includes_from(vm: &Vm, string: Flat, wanted: Flat, start: u32) -> Value {
    Value::bool(find(vm, string, wanted, start).is_some())
}

#[inline]
pub fn index_from(vm: &Vm, string: Flat, wanted: Flat, start: u32) -> Value {
    Value::int32(find(vm, string, wanted, start).map_or(-1, |at| at as i32))
}

#[inline]
pub fn starts_at(vm: &Vm, string: Flat, wanted: Flat, start: u32) -> Value {
    Value::bool(is_at(vm, string, wanted, start))
}

#[inline]
pub fn ends_at(vm: &Vm, string: Flat, wanted: Flat, end: u32) -> Value {
    Value::bool(end.checked_sub(wanted.as_str().len()).is_some_and(|start| is_at(vm, string, wanted, start)))
}

/// The receiver, and a first argument that must not be a regular expression.
fn plain_operands(vm: &mut Vm, arguments: Arguments) -> Result<(Flat, Flat)> {
    let string = this_string(vm, arguments)?;
    if as_regexp(vm, arguments.get(0))?.is_some() {
        let method = &arguments.closure().function().declaration.name;
        return Err(type_error(vm, format_args!("{method} takes a string, not a regular expression")));
    }
    let wanted = to_string(vm, arguments.get(0))?;
    Ok((string.flatten(vm)?, wanted.flatten(vm)?))
}

#[inline]
fn is_at(vm: &Vm, string: Flat, wanted: Flat, start: u32) -> bool {
    let (string, wanted, start) = (string.units(vm), wanted.units(vm), start as usize);
    // Most differ in the first unit, which costs less than a call of `memcmp`.
    let begins = wanted.get(0).is_none_or(|first| string.get(start) == Some(first));
    begins && start + wanted.len() <= string.len() && string.slice(start..start + wanted.len()) == wanted
}

pub fn index_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, wanted) = (this_string(vm, arguments)?, to_string(vm, arguments.get(0))?);
    let start = position(vm, arguments.get(1), string)?;
    let (string, wanted) = (string.flatten(vm)?, wanted.flatten(vm)?);
    Ok(index_from(vm, string, wanted, start))
}

pub fn last_index_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, wanted) = (this_string(vm, arguments)?, to_string(vm, arguments.get(0))?);
    let last = to_number(vm, arguments.get(1))?;
    let end = if last.is_nan() {
        string.len()
    } else {
        (last as u32).saturating_add(wanted.len()).min(string.len())
    };
    let (string, wanted) = (string.flatten(vm)?, wanted.flatten(vm)?);
    let found = Search::new(string.units(vm).slice(0..end as usize), wanted.units(vm)).and_then(Search::last);
    Ok(Value::int32(found.map_or(-1, |at| at as i32)))
}

/// StringIndexOf. `start` is at most the length.
pub fn find(vm: &Vm, string: Flat, wanted: Flat, start: u32) -> Option<u32> {
    let units = string.units(vm);
    let found = match (units.slice(start as usize..units.len()), wanted.units(vm)) {
        (Units::Latin1(short), Units::Latin1([first, rest @ ..])) if short.len() <= SHORT => {
            let follows =
                |at: usize| rest.len() < short.len() - at && rest.iter().eq(&short[at + 1..][..rest.len()]);
            (0..short.len()).find(|&at| short[at] == *first && follows(at))?
        }
        (haystack, needle) => Search::new(haystack, needle)?.first()?,
    };
    Some(start + found as u32)
}

struct Search<'a> {
    haystack: &'a [u8],
    needle: Cow<'a, [u8]>,
    /// Bytes to a unit. What is found in the middle of a unit does not count.
    width: usize,
}

impl<'a> Search<'a> {
    /// `None` if the needle cannot be in there.
    fn new(haystack: Units<'a>, needle: Units<'a>) -> Option<Self> {
        let (haystack, needle, width) = match (haystack, needle) {
            _ if needle.len() > haystack.len() => return None,
            (Units::Latin1(haystack), Units::Latin1(needle)) => (haystack, needle.into(), 1),
            (Units::Utf16(haystack), Units::Utf16(needle)) => {
                (cast_slice(haystack), cast_slice(needle).into(), 2)
            }
            (Units::Latin1(haystack), _) => {
                (haystack, needle.iter().map(|unit| u8::try_from(unit).ok()).collect::<Option<_>>()?, 1)
            }
            (Units::Utf16(haystack), _) => {
                (cast_slice(haystack), needle.iter().flat_map(u16::to_ne_bytes).collect(), 2)
            }
        };
        Some(Self { haystack, needle, width })
    }

    fn first(self) -> Option<usize> {
        let at = match *self.needle {
            // This needs no searcher to be built.
            [byte] => memchr::memchr(byte, self.haystack)?,
            _ => memmem::find(self.haystack, &self.needle)?,
        };
        if at % self.width == 0 {
            return Some(at / self.width);
        }
        let (skipped, needle) = (at / 2, self.needle.as_chunks::<2>().0);
        let end = end_of_first(self.haystack.as_chunks().0[skipped..].iter(), &Vec::from_iter(needle))?;
        Some(skipped + end - needle.len())
    }

    fn last(self) -> Option<usize> {
        let at = memmem::rfind(self.haystack, &self.needle)?;
        if at % self.width == 0 {
            return Some(at / self.width);
        }
        let haystack = self.haystack[..at + self.needle.len()].as_chunks::<2>().0;
        let backwards = Vec::from_iter(self.needle.as_chunks().0.iter().rev());
        Some(haystack.len() - end_of_first(haystack.iter().rev(), &backwards)?)
    }
}

/// Knuth, Morris and Pratt's search, for after a find in the middle of a unit. To start the search of bytes again at
/// each of those would take quadratic time. The needle is not empty.
fn end_of_first<T: PartialEq + Copy>(mut haystack: impl Iterator<Item = T>, needle: &[T]) -> Option<usize> {
    // `borders[n]` is the length of the longest start of `needle[..=n]` that is also its end.
    let advance = |borders: &[usize], mut matched: usize, unit: T| {
        while matched > 0 && needle[matched] != unit {
            matched = borders[matched - 1];
        }
        matched + usize::from(needle[matched] == unit)
    };
    let (mut borders, mut matched) = (vec![0], 0);
    for &unit in &needle[1..] {
        borders.push(advance(&borders, borders[borders.len() - 1], unit));
    }
    let last = haystack.position(|unit| {
        matched = advance(&borders, matched, unit);
        matched == needle.len()
    });
    last.map(|last| last + 1)
}
