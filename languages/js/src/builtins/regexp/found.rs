//! What a successful `exec` gives.

use patas_layout::cell::ElementsForm;
use patas_regex::Flags;
use patas_vm::{Attributes, Elements, Flat, Object, Result, Value, Vm};

use super::pattern::Pattern;
use crate::builtins::string::{Capture, Match};
use crate::builtins::support::count;
use crate::convert::index_to_key;
use crate::globals;
use crate::object::{self, array};
use crate::value::{NULL, UNDEFINED};

/// The built-in `exec` makes no array unless a program is to see it.
pub enum Found {
    Builtin(Pattern, Match),
    Custom(Object),
}

impl Found {
    /// What `exec` returns.
    pub fn to_object(&self, vm: &mut Vm, input: Flat) -> Result<Object> {
        let (pattern, found) = match self {
            Self::Builtin(pattern, found) => (*pattern, found),
            Self::Custom(result) => return Ok(*result),
        };
        let names = &globals(vm).names;
        let result = list_groups(vm, found, |vm, group| group.value(vm, input))?;
        let named = named_groups(vm, pattern, found, |_, group| Ok(element(result, group)))?;
        for (key, value) in
            [(names.index, count(found.range.start)), (names.input, input.into()), (names.groups, named)]
        {
            result.add(vm, key, Attributes::PLAIN, value)?;
        }
        if pattern.regex.flags().contains(Flags::HAS_INDICES) {
            let (indices, key) = (indices(vm, pattern, found)?, vm.key("indices"));
            result.add(vm, key, Attributes::PLAIN, indices.into())?;
        }
        Ok(result)
    }

    pub fn index(&self, vm: &mut Vm) -> Result<Value> {
        match self {
            Self::Builtin(_, found) => Ok(count(found.range.start)),
            Self::Custom(result) => object::get(vm, *result, globals(vm).names.index),
        }
    }

    /// How many groups there are, counting the whole match.
    pub fn groups(&self, vm: &mut Vm) -> Result<u64> {
        match self {
            Self::Builtin(_, found) => Ok(found.groups.len() as u64),
            Self::Custom(result) => array::length_of(vm, *result),
        }
    }

    pub fn group(&self, vm: &mut Vm, input: Flat, group: u64) -> Result<Value> {
        match self {
            Self::Builtin(_, found) => found.groups[group as usize].value(vm, input),
            Self::Custom(result) => index_to_key(vm, group).and_then(|key| object::get(vm, *result, key)),
        }
    }
}

fn list_groups(
    vm: &mut Vm,
    found: &Match,
    value: impl Fn(&mut Vm, &Capture) -> Result<Value>,
) -> Result<Object> {
    let elements = Elements::with_capacity(vm, ElementsForm::TAGGED, found.groups.len() as u32)?;
    let list = array::new(vm, elements);
    for group in &found.groups {
        let value = value(vm, group)?;
        list.push_element(vm, value)?;
    }
    Ok(list)
}

fn element(list: Object, group: u32) -> Value {
    list.elements().get(group).expect("it lists every group")
}

/// The `groups` of a result, which is undefined if the pattern names none.
pub fn named_groups(
    vm: &mut Vm,
    pattern: Pattern,
    found: &Match,
    value: impl Fn(&mut Vm, u32) -> Result<Value>,
) -> Result<Value> {
    if pattern.regex.names().len() == 0 {
        return Ok(UNDEFINED);
    }
    let named = object::create(vm, NULL);
    for (name, groups) in pattern.regex.names() {
        let taken = groups.iter().find(|&&group| !matches!(found.groups[group as usize], Capture::Missing));
        let (value, key) = (taken.map_or(Ok(UNDEFINED), |&group| value(vm, group))?, vm.key(name));
        named.add(vm, key, Attributes::PLAIN, value)?;
    }
    // The names are not in the heap, so only this keeps them alive through the allocations above.
    std::hint::black_box(pattern);
    Ok(named.into())
}

/// MakeMatchIndicesIndexPairArray.
fn indices(vm: &mut Vm, pattern: Pattern, found: &Match) -> Result<Object> {
    let indices = list_groups(vm, found, |vm, group| match group {
        Capture::Part(range) => {
            array::from_values(vm, &[count(range.start), count(range.end)]).map(Value::from)
        }
        _ => Ok(UNDEFINED),
    })?;
    let named = named_groups(vm, pattern, found, |_, group| Ok(element(indices, group)))?;
    indices.add(vm, globals(vm).names.groups, Attributes::PLAIN, named)?;
    Ok(indices)
}
