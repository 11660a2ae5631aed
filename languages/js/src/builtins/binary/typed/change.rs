//! The methods that change a typed array, or a copy of one.

use patas_vm::{Arguments, Result, Value, Vm};

use super::super::View;
use super::super::buffer::list_with_room;
use super::search::absolute_index;
use super::{allocate, this_array, this_valid};
use crate::builtins::array::{ArrayLike, merge_sort};
use crate::builtins::support::{given, relative_index};
use crate::convert::{to_integer, to_number, to_object};
use crate::error::{range_error, type_error};
use crate::function::{call, require_callable};
use crate::value::UNDEFINED;

pub fn require_same_content(vm: &mut Vm, target: View, source: View) -> Result<()> {
    let (target, source) = (target.element(), source.element());
    if target.is_bigint() == source.is_bigint() {
        return Ok(());
    }
    let (target, source) = (target.array_name(), source.array_name());
    Err(type_error(vm, format_args!("a {target} cannot hold the elements of a {source}")))
}

/// Puts the first `length` elements of `source` at `start` in `target`, which both have room.
pub fn copy_elements(vm: &mut Vm, target: View, start: u32, mut source: View, length: u32) -> Result<()> {
    require_same_content(vm, target, source)?;
    let (to, from, entries) = (target.element(), source.element(), target.entries());
    if to.has_bits_of(from) {
        entries.block.copy(
            target.place(start),
            &source.buffer().block(),
            source.offset(),
            length << from.shift(),
        );
        return Ok(());
    }
    if entries.block.address() == source.buffer().block().address() {
        source = duplicate(vm, source, length)?;
    }
    let source = source.entries();
    vm.until_interrupted(0..length).for_each(|index| {
        entries.set(start + index, to.encode_number(from.decode_number(source.get(index))))
    });
    Ok(())
}

/// A new array of the same type with the first `length` elements.
fn duplicate(vm: &mut Vm, array: View, length: u32) -> Result<View> {
    let copy = allocate(vm, array.element(), length)?;
    copy_elements(vm, copy, 0, array, length)?;
    Ok(copy)
}

pub fn set(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = this_array(vm, arguments)?;
    let start = to_integer(vm, arguments.get(1))?;
    if start < 0.0 {
        return Err(range_error(vm, "the offset must not be negative"));
    }
    let room = target.require_length(vm)?;
    let require_room = |vm: &mut Vm, length: u64| match start + length as f64 <= room.into() {
        true => Ok(start as u32),
        false => Err(range_error(vm, format_args!("{length} elements at {start} do not fit in {room}"))),
    };
    if let Some(source) = View::typed_array(arguments.get(0)) {
        let length = source.require_length(vm)?;
        let start = require_room(vm, length.into())?;
        copy_elements(vm, target, start, source, length)?;
    } else {
        let source = to_object(vm, arguments.get(0)).and_then(|it| ArrayLike::of(vm, it))?;
        let start = require_room(vm, source.length)?;
        for index in 0..source.length {
            vm.check_interrupt()?;
            let value = source.get(vm, index)?;
            target.set(vm, start + index as u32, value)?;
        }
    }
    Ok(UNDEFINED)
}

/// The start and the end in the second and third arguments.
fn range_after_first(vm: &mut Vm, arguments: Arguments, length: u32) -> Result<(u32, u32)> {
    let start = relative_index(vm, arguments.get(1), length.into())?;
    let end =
        given(arguments.get(2)).map_or(Ok(length.into()), |it| relative_index(vm, it, length.into()))?;
    Ok((start as u32, end as u32))
}

pub fn fill(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let bits = array.element().encode(vm, arguments.get(0))?;
    let (start, end) = range_after_first(vm, arguments, length)?;
    let end = end.min(array.require_length(vm)?);
    if start < end {
        array.buffer().block().fill(array.place(start)..array.place(end), array.element().size(), bits);
    }
    Ok(array.value())
}

pub fn copy_within(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let to = relative_index(vm, arguments.get(0), length.into())? as u32;
    let (from, end) = range_after_first(vm, arguments, length)?;
    let count = end.saturating_sub(from).min(length - to);
    if count > 0 {
        let count = count.min(array.require_length(vm)?.saturating_sub(from.max(to)));
        let block = array.buffer().block();
        block.copy(array.place(to), &block, array.place(from), count << array.element().shift());
    }
    Ok(array.value())
}

pub fn reverse(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    this_valid(vm, arguments).map(|(array, length)| reversed(vm, array, length))
}

pub fn to_reversed(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    duplicate(vm, array, length).map(|copy| reversed(vm, copy, length))
}

fn reversed(vm: &Vm, array: View, length: u32) -> Value {
    let entries = array.entries();
    for (lower, upper) in vm.until_interrupted(0..length / 2).zip((0..length).rev()) {
        let bits = entries.get(lower);
        entries.set(lower, entries.get(upper));
        entries.set(upper, bits);
    }
    array.value()
}

pub fn with(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let index = absolute_index(vm, arguments.get(0), length)?;
    let bits = array.element().encode(vm, arguments.get(1))?;
    let Some(index) = index.filter(|&index| array.has(vm, index)) else {
        return Err(range_error(vm, "the typed array has no element at this index"));
    };
    let (copy, kept) = (allocate(vm, array.element(), length)?, length.min(array.require_length(vm)?));
    copy_elements(vm, copy, 0, array, kept)?;
    (kept..length).try_for_each(|lost| copy.set(vm, lost, UNDEFINED))?;
    copy.set_bits(vm, index, bits);
    Ok(copy.value())
}

pub fn sort(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    sort_into(vm, arguments, |_, array, _| Ok(array))
}

pub fn to_sorted(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    sort_into(vm, arguments, |vm, array, length| allocate(vm, array.element(), length))
}

fn sort_into(
    vm: &mut Vm,
    arguments: Arguments,
    target: fn(&mut Vm, View, u32) -> Result<View>,
) -> Result<Value> {
    let comparator = given(arguments.get(0)).map(|it| require_callable(vm, it)).transpose()?;
    let (array, length) = this_valid(vm, arguments)?;
    let (element, target, (mut list, _room)) =
        (array.element(), target(vm, array, length)?, list_with_room(vm, length)?);
    let entries = array.entries();
    list.extend(vm.until_interrupted(0..length).map(|index| entries.get(index)));
    if let Some(comparator) = comparator {
        let (mut spare, _room) = list_with_room(vm, length / 2)?;
        merge_sort(&mut list, &mut spare, &mut |first, second| {
            let pair = [element.decode(vm, second), element.decode(vm, first)];
            let verdict = call(vm, comparator, UNDEFINED, &pair)?;
            Ok(to_number(vm, verdict)? < 0.0)
        })?;
    } else {
        list.iter_mut().for_each(|bits| *bits = element.rank(*bits));
        sort_ranks(vm, &mut list)?;
        list.iter_mut().for_each(|rank| *rank = element.with_rank(*rank));
    }
    if let Some(length) = target.length(vm) {
        let entries = target.entries();
        (0..length).zip(list).for_each(|(index, bits)| entries.set(index, bits));
    }
    Ok(target.value())
}

/// A long list is halved about its median first, so that no step takes long.
fn sort_ranks(vm: &mut Vm, ranks: &mut [u64]) -> Result<()> {
    const SHORT: usize = 1 << 22;
    vm.check_interrupt()?;
    if ranks.len() <= SHORT {
        ranks.sort_unstable();
        return Ok(());
    }
    let (lower, _, upper) = ranks.select_nth_unstable(ranks.len() / 2);
    sort_ranks(vm, lower).and_then(|()| sort_ranks(vm, upper))
}
