//! The methods that call back for each element of a typed array. One that a callback has cut off is undefined.

use patas_vm::{Arguments, Result, RootedVec, Value, Vm};

use super::super::View;
use super::create::of_species;
use super::this_valid;
use crate::builtins::support::count;
use crate::error::type_error;
use crate::function::{call, require_callable};
use crate::value::UNDEFINED;

#[derive(Clone, Copy)]
enum Direction {
    Forwards,
    Backwards,
}

use Direction::{Backwards, Forwards};

#[derive(Clone, Copy)]
struct Walk {
    array: View,
    length: u32,
    arguments: Arguments,
}

#[derive(Clone, Copy)]
struct Visit {
    index: u32,
    element: Value,
    result: Value,
}

impl Walk {
    fn new(vm: &mut Vm, arguments: Arguments) -> Result<Self> {
        let (array, length) = this_valid(vm, arguments)?;
        require_callable(vm, arguments.get(0))?;
        Ok(Self { array, length, arguments })
    }

    fn indices(self, direction: Direction) -> impl Iterator<Item = u32> {
        (0..self.length).map(move |step| if let Forwards = direction { step } else { self.length - 1 - step })
    }

    fn visit(self, vm: &mut Vm, index: u32) -> Result<Visit> {
        let (element, callback, this) =
            (self.array.get(vm, index), self.arguments.get(0), self.arguments.get(1));
        let result = call(vm, callback, this, &[element, count(index), self.array.value()])?;
        Ok(Visit { index, element, result })
    }
}

/// The first visit whose result has this truth.
fn first(vm: &mut Vm, arguments: Arguments, direction: Direction, truth: bool) -> Result<Option<Visit>> {
    let walk = Walk::new(vm, arguments)?;
    for index in walk.indices(direction) {
        let visit = walk.visit(vm, index)?;
        if vm.is_truthy(visit.result) == truth {
            return Ok(Some(visit));
        }
    }
    Ok(None)
}

fn element_of(visit: Option<Visit>) -> Value {
    visit.map_or(UNDEFINED, |visit| visit.element)
}

fn index_of(visit: Option<Visit>) -> Value {
    visit.map_or(Value::int32(-1), |visit| count(visit.index))
}

pub fn every(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(Value::bool(first(vm, arguments, Forwards, false)?.is_none()))
}

pub fn some(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(Value::bool(first(vm, arguments, Forwards, true)?.is_some()))
}

pub fn find(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    first(vm, arguments, Forwards, true).map(element_of)
}

pub fn find_index(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    first(vm, arguments, Forwards, true).map(index_of)
}

pub fn find_last(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    first(vm, arguments, Backwards, true).map(element_of)
}

pub fn find_last_index(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    first(vm, arguments, Backwards, true).map(index_of)
}

pub fn for_each(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let walk = Walk::new(vm, arguments)?;
    (0..walk.length).try_for_each(|index| walk.visit(vm, index).map(drop))?;
    Ok(UNDEFINED)
}

pub fn map(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let walk = Walk::new(vm, arguments)?;
    let mapped = of_species(vm, walk.array, &[count(walk.length)])?;
    for index in 0..walk.length {
        let visit = walk.visit(vm, index)?;
        mapped.set(vm, index, visit.result)?;
    }
    Ok(mapped.value())
}

pub fn filter(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (walk, kept) = (Walk::new(vm, arguments)?, RootedVec::new(&vm.heap));
    for index in 0..walk.length {
        let visit = walk.visit(vm, index)?;
        if vm.is_truthy(visit.result) {
            kept.push(visit.element);
        }
    }
    let filtered = of_species(vm, walk.array, &[count(kept.len() as u64)])?;
    kept.iter().zip(0..).try_for_each(|(element, index)| filtered.set(vm, index, element))?;
    Ok(filtered.value())
}

pub fn reduce(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    fold(vm, arguments, Forwards)
}

pub fn reduce_right(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    fold(vm, arguments, Backwards)
}

fn fold(vm: &mut Vm, arguments: Arguments, direction: Direction) -> Result<Value> {
    let walk = Walk::new(vm, arguments)?;
    let (array, mut indices) = (walk.array, walk.indices(direction));
    let initial = (arguments.len() > 1).then(|| arguments.get(1));
    let initial = initial.or_else(|| indices.next().map(|index| array.get(vm, index)));
    let initial =
        initial.ok_or_else(|| type_error(vm, "cannot reduce an empty array with no initial value"))?;
    indices.try_fold(initial, |total, index| {
        let element = array.get(vm, index);
        call(vm, arguments.get(0), UNDEFINED, &[total, element, count(index), array.value()])
    })
}
