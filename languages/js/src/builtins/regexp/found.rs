//! What a successful `exec` gives.

use patas_regex::Flags;
use patas_vm::{Attributes, Elements, Object, Result, Shape, ShapeSpec, Slot, Value, Vm};

use super::pattern::Pattern;
use crate::builtins::string::Match;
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
    pub fn to_object(&self, vm: &mut Vm) -> Result<Object> {
        match self {
            Self::Builtin(pattern, found) => result(vm, *pattern, found),
            Self::Custom(result) => Ok(*result),
        }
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

    pub fn group(&self, vm: &mut Vm, group: u64) -> Result<Value> {
        match self {
            Self::Builtin(_, found) => found.text(vm, group as usize),
            Self::Custom(result) => index_to_key(vm, group).and_then(|key| object::get(vm, *result, key)),
        }
    }
}

/// What the built-in `exec` returns for a match.
pub fn result(vm: &mut Vm, pattern: Pattern, found: &Match) -> Result<Object> {
    let (groups, shape) = (found.texts(vm)?, result_shape(vm));
    let named = named_groups(vm, pattern, found, |_, group| Ok(element(groups, group)))?;
    let result = Object::with_elements(vm, shape, groups);
    for (slot, value) in (0..).zip([count(found.range.start), found.source.into(), named]) {
        result.set_slot(vm, Slot::Inline(slot), value);
    }
    if pattern.regex.flags().contains(Flags::HAS_INDICES) {
        let (indices, key) = (indices(vm, pattern, found)?, vm.key("indices"));
        result.add(vm, key, Attributes::PLAIN, indices.into())?;
    }
    Ok(result)
}

/// That of an array with `index`, `input` and `groups` inline.
#[inline]
fn result_shape(vm: &mut Vm) -> Shape {
    let globals = globals(vm);
    globals.builtins.regexp.result_shape.get().unwrap_or_else(|| {
        let mut shape = Shape::root(vm, ShapeSpec { capacity: 3, ..globals.shapes.array.spec() });
        for key in [globals.names.index, globals.names.input, globals.names.groups] {
            shape = shape.with_property(vm, key, Attributes::PLAIN).expect("a small shape is shared");
        }
        globals.builtins.regexp.result_shape.set(Some(shape));
        vm.heap.write_barrier(globals.cell());
        shape
    })
}

fn element(list: Elements, group: u32) -> Value {
    list.get(group).expect("it lists every group")
}

/// The `groups` of a result, which is undefined if the pattern names none.
#[inline]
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
        let taken = groups.iter().find(|&&group| found.groups[group as usize].range().is_some());
        let (value, key) = (taken.map_or(Ok(UNDEFINED), |&group| value(vm, group))?, vm.key(name));
        named.add(vm, key, Attributes::PLAIN, value)?;
    }
    // The names are not in the heap, so only this keeps them alive through the allocations above.
    std::hint::black_box(pattern);
    Ok(named.into())
}

/// MakeMatchIndicesIndexPairArray.
fn indices(vm: &mut Vm, pattern: Pattern, found: &Match) -> Result<Object> {
    let indices = found.list(vm, |vm, range| {
        array::from_values(vm, &[count(range.start), count(range.end)]).map(Value::from)
    })?;
    let named = named_groups(vm, pattern, found, |_, group| Ok(element(indices, group)))?;
    let indices = array::new(vm, indices);
    indices.add(vm, globals(vm).names.groups, Attributes::PLAIN, named)?;
    Ok(indices)
}
