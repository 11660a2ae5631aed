//! Making typed arrays.

use patas_vm::{Arguments, Object, Result, RootedVec, Shape, Value, Vm};

use super::super::{Buffer, Element, View, array_buffer};
use super::change::{copy_elements, require_same_content};
use super::{family, this_array, this_valid};
use crate::builtins::array::ArrayLike;
use crate::builtins::support::{count, given, relative_range, require_new};
use crate::convert::{to_index, to_object};
use crate::error::{range_error, type_error};
use crate::function::{self, get_method, require_callable, require_constructor};
use crate::iterator::{self, Iter};
use crate::symbol::WellKnown;
use crate::value::describe;

/// A new array of zeros that has the standard prototype.
pub fn allocate(vm: &mut Vm, element: Element, length: u32) -> Result<View> {
    let root = family(element).prototype.shape(vm);
    with_length(vm, root, element, length.into())
}

fn with_length(vm: &mut Vm, root: Shape, element: Element, length: u64) -> Result<View> {
    let buffer = array_buffer::allocate(vm, length << element.shift())?;
    View::new(vm, root, element, buffer, 0, Some(length))
}

pub fn construct(vm: &mut Vm, arguments: Arguments, element: Element) -> Result<Value> {
    let (new_target, first) = (require_new(vm, arguments)?, arguments.get(0));
    let length = (!first.is_object()).then(|| to_index(vm, first)).transpose()?;
    let root = family(element).prototype.shape_for(vm, new_target)?;
    let array = if let Some(length) = length {
        with_length(vm, root, element, length)?
    } else if let Some(buffer) = Buffer::from_value(first) {
        let (offset, size) = (to_index(vm, arguments.get(1))?, element.size());
        if !offset.is_multiple_of(size.into()) {
            let name = element.array_name();
            return Err(range_error(vm, format_args!("the offset of a {name} must be a multiple of {size}")));
        }
        let length = given(arguments.get(2)).map(|it| to_index(vm, it)).transpose()?;
        View::new(vm, root, element, buffer, offset, length)?
    } else if let Some(source) = View::typed_array(first) {
        let length = source.require_length(vm)?;
        let array = with_length(vm, root, element, length.into())?;
        copy_elements(vm, array, 0, source, length)?;
        array
    } else {
        let source = Source::of(vm, first)?;
        let array = with_length(vm, root, element, source.length())?;
        source.store(vm, array, |_, value, _| Ok(value))?;
        array
    };
    Ok(array.value())
}

/// Where the elements of a new array come from.
enum Source {
    Values(RootedVec),
    Like(ArrayLike),
}

impl Source {
    fn of(vm: &mut Vm, source: Value) -> Result<Self> {
        // Without holes, iterating would run no code.
        if let Some(array) = iterator::as_plain_array(vm, source)?.filter(|&it| has_no_holes(vm, it)) {
            return Ok(Self::Values(RootedVec::from_vec(&vm.heap, array.elements().values(vm).collect())));
        }
        match get_method(vm, source, WellKnown::Iterator.key(vm))? {
            Some(method) => Iter::from_method(vm, source, method)?.to_list(vm).map(Self::Values),
            None => to_object(vm, source).and_then(|it| ArrayLike::of(vm, it)).map(Self::Like),
        }
    }

    fn length(&self) -> u64 {
        match self {
            Self::Values(values) => values.len() as u64,
            Self::Like(list) => list.length,
        }
    }

    /// `array` is long enough.
    fn store(
        &self,
        vm: &mut Vm,
        array: View,
        map: impl Fn(&mut Vm, Value, u32) -> Result<Value>,
    ) -> Result<()> {
        (0..self.length() as u32).try_for_each(|index| {
            vm.check_interrupt()?;
            let value = match self {
                Self::Values(values) => values.get(index as usize),
                Self::Like(list) => list.get(vm, index.into())?,
            };
            let value = map(vm, value, index)?;
            array.set(vm, index, value)
        })
    }
}

fn has_no_holes(vm: &Vm, array: Object) -> bool {
    let elements = array.elements();
    !elements.is_sparse() && elements.values(vm).all(|value| value != Value::HOLE)
}

/// TypedArrayCreateFromCtor.
fn construct_with(vm: &mut Vm, constructor: Object, arguments: &[Value]) -> Result<View> {
    let made = function::construct(vm, constructor.into(), arguments.iter().copied(), constructor)?;
    let array =
        View::typed_array(made).ok_or_else(|| function::not_a(vm, "TypedArray", &describe(made.into())))?;
    let length = array.require_length(vm)?;
    match arguments {
        [wanted] if wanted.as_number() > Some(length.into()) => {
            let wanted = describe(*wanted);
            Err(type_error(vm, format_args!("the constructor made {length} elements, and not {wanted}")))
        }
        _ => Ok(array),
    }
}

/// TypedArraySpeciesCreate.
pub fn of_species(vm: &mut Vm, exemplar: View, arguments: &[Value]) -> Result<View> {
    let default = &family(exemplar.element()).constructor;
    let constructor = function::species_constructor(vm, exemplar.object(), default)?;
    let array = construct_with(vm, constructor, arguments)?;
    require_same_content(vm, array, exemplar)?;
    Ok(array)
}

pub fn from(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let constructor = require_constructor(vm, arguments.receiver())?;
    let map = given(arguments.get(1)).map(|it| require_callable(vm, it)).transpose()?;
    let source = Source::of(vm, arguments.get(0))?;
    let array = construct_with(vm, constructor, &[count(source.length())])?;
    source.store(vm, array, |vm, value, index| {
        map.map_or(Ok(value), |map| function::call(vm, map, arguments.get(2), &[value, count(index)]))
    })?;
    Ok(array.value())
}

pub fn of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let constructor = require_constructor(vm, arguments.receiver())?;
    let array = construct_with(vm, constructor, &[count(arguments.len() as u64)])?;
    arguments.iter().zip(0..).try_for_each(|(value, index)| array.set(vm, index, value))?;
    Ok(array.value())
}

pub fn slice(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let range = relative_range(vm, arguments, length.into())?;
    let copy = of_species(vm, array, &[count(range.end - range.start)])?;
    if range.is_empty() {
        return Ok(copy.value());
    }
    let (start, end) = (range.start as u32, array.require_length(vm)?.min(range.end as u32));
    let (source, target, is_same_type) = (array.entries(), copy.entries(), array.element() == copy.element());
    if start < end && is_same_type && source.block.address() != target.block.address() {
        target.block.copy(
            copy.offset(),
            &source.block,
            array.place(start),
            array.place(end) - array.place(start),
        );
        return Ok(copy.value());
    }
    // Where a species shares the buffer, later elements see what earlier ones have overwritten.
    for (from, to) in (start..end).zip(0..) {
        vm.check_interrupt()?;
        if is_same_type {
            target.set(to, source.get(from));
        } else {
            let value = array.get(vm, from);
            copy.set(vm, to, value)?;
        }
    }
    Ok(copy.value())
}

pub fn subarray(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let array = this_array(vm, arguments)?;
    let length = array.length(vm).unwrap_or(0);
    let range = relative_range(vm, arguments, length.into())?;
    let start = count(array.place(range.start as u32));
    let all = [array.buffer().object().into(), start, count(range.end - range.start)];
    let keeps_tracking = array.is_tracking() && given(arguments.get(1)).is_none();
    of_species(vm, array, if keeps_tracking { &all[..2] } else { &all }).map(View::value)
}
