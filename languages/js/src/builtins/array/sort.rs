//! `sort` and `toSorted`.
//!
//! A comparator may throw, collect or contradict itself, none of which the standard library's sorts allow.
//! So this is a merge sort of positions in a rooted copy of the elements.

use patas_vm::{Arguments, Result, RootedVec, Value, Vm};

use super::ArrayLike;
use super::replicate::with_room;
use crate::builtins::support::given;
use crate::convert::{to_number, to_string};
use crate::function::{call, require_callable};
use crate::value::UNDEFINED;

pub fn sort(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let comparator = comparator(vm, arguments)?;
    let list = ArrayLike::receiver(vm, arguments)?;
    let mut elements = sorted(vm, list, comparator, ArrayLike::find)?;
    (0..list.length).try_for_each(|index| list.put(vm, index, elements.next()))?;
    Ok(list.object.into())
}

pub fn to_sorted(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let comparator = comparator(vm, arguments)?;
    let list = ArrayLike::receiver(vm, arguments)?;
    let result = with_room(vm, list.length)?;
    sorted(vm, list, comparator, |list, vm, index| list.get(vm, index).map(Some))?
        .try_for_each(|element| result.push_element(vm, element))?;
    Ok(result.into())
}

fn comparator(vm: &mut Vm, arguments: Arguments) -> Result<Option<Value>> {
    given(arguments.get(0)).map(|comparator| require_callable(vm, comparator)).transpose()
}

/// Reads an index, unless it is a hole that is to be left out.
type Read = fn(ArrayLike, &mut Vm, u64) -> Result<Option<Value>>;

/// SortIndexedProperties.
fn sorted(
    vm: &mut Vm,
    list: ArrayLike,
    comparator: Option<Value>,
    read: Read,
) -> Result<impl Iterator<Item = Value> + use<>> {
    let (values, mut undefineds) = (RootedVec::new(&vm.heap), 0);
    for index in 0..list.length {
        match read(list, vm, index)? {
            Some(UNDEFINED) => undefineds += 1,
            Some(value) => values.push(value),
            None => {}
        }
    }

    // The order, and half as much again to merge in.
    let _room = vm.take_room((values.len() * size_of::<usize>()) as u64 * 3 / 2)?;
    let mut order: Vec<usize> = (0..values.len()).collect();
    if let Some(comparator) = comparator {
        merge_sort(&mut order, &mut Vec::new(), &mut |first, second| {
            let verdict = call(vm, comparator, UNDEFINED, &[values.get(second), values.get(first)])?;
            Ok(to_number(vm, verdict)? < 0.0)
        })?;
    } else if values.len() > 1 {
        let texts = RootedVec::new(&vm.heap);
        for value in values.iter() {
            vm.check_interrupt()?;
            texts.push(to_string(vm, value)?);
        }
        merge_sort(&mut order, &mut Vec::new(), &mut |first, second| {
            vm.check_interrupt()?;
            Ok(texts.get(first).compare(vm, texts.get(second))?.is_gt())
        })?;
    }

    let sorted = order.into_iter().map(move |position| values.get(position));
    Ok(sorted.chain(std::iter::repeat_n(UNDEFINED, undefineds)))
}

/// Stable, and linear on sorted input. `is_after(a, b)` says whether `a` must come after `b`.
pub fn merge_sort<T: Copy>(
    items: &mut [T],
    spare: &mut Vec<T>,
    is_after: &mut impl FnMut(T, T) -> Result<bool>,
) -> Result<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    merge_sort(&mut items[..middle], spare, is_after)?;
    merge_sort(&mut items[middle..], spare, is_after)?;
    if items.len() > 2 && !is_after(items[middle - 1], items[middle])? {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut to, mut right) = (0, middle);
    for &left in spare.iter() {
        while right < items.len() && is_after(left, items[right])? {
            items[to] = items[right];
            (to, right) = (to + 1, right + 1);
        }
        items[to] = left;
        to += 1;
    }
    Ok(())
}
