//! The iterator protocol, for built-ins that consume iterators or are iterators.

use patas_cache::{Local, Writer};
use patas_layout::cell::ElementsForm;
use patas_mir::{Constant, Op, Type};
use patas_vm::{Object, Result, RootedVec, Slot, Thrown, Value, Vm, WriteHeap};

use crate::builtins::array::iterator as array_iterator;
use crate::builtins::collections::iterator as collection_iterator;
use crate::builtins::iterator::helper;
use crate::error::type_error;
use crate::function::{self, get_method};
use crate::symbol::WellKnown;
use crate::value::{UNDEFINED, describe, is_nullish};
use crate::{class, globals, object};

/// An Iterator Record.
#[derive(Clone, Copy)]
pub struct Iter {
    /// The iterator.
    pub object: Object,
    /// What its `next` was when it was opened.
    pub next: Value,
}

/// CreateIteratorResultObject.
#[inline]
pub fn result(vm: &mut Vm, value: Value, done: bool) -> Object {
    let result = Object::new(vm, globals(vm).shapes.iterator_result);
    result.set_slot(vm, Slot::Inline(0), value);
    result.set_slot(vm, Slot::Inline(1), Value::bool(done));
    result
}

/// The result of a `next` that has a value, or else has ended.
#[inline]
pub fn next_result(vm: &mut Vm, value: Option<Value>) -> Value {
    result(vm, value.unwrap_or(UNDEFINED), value.is_none()).into()
}

/// An iterator, or one of its results, must be an object.
#[inline]
pub(crate) fn require_object(vm: &mut Vm, value: Value) -> Result<Object> {
    Object::from_value(value).ok_or_else(|| broken_protocol(vm, value))
}

#[cold]
pub(crate) fn broken_protocol(vm: &mut Vm, culprit: Value) -> Thrown {
    type_error(
        vm,
        format_args!("an iterator and its results must be objects, and {} is not", describe(culprit)),
    )
}

#[cold]
pub(crate) fn not_iterable(vm: &mut Vm, culprit: Value) -> Thrown {
    type_error(vm, format_args!("{} is not iterable", describe(culprit)))
}

impl Iter {
    /// GetIterator.
    pub fn of(vm: &mut Vm, iterable: Value) -> Result<Self> {
        let method =
            if is_nullish(iterable) { None } else { get_method(vm, iterable, WellKnown::Iterator.key(vm))? };
        let method = method.ok_or_else(|| not_iterable(vm, iterable))?;
        Self::from_method(vm, iterable, method)
    }

    /// GetIteratorFromMethod.
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Value) -> Result<Self> {
        let iterator = function::call(vm, method, iterable, &[])?;
        let object = require_object(vm, iterator)?;
        Self::direct(vm, object)
    }

    /// GetIteratorDirect.
    pub fn direct(vm: &mut Vm, object: Object) -> Result<Self> {
        Ok(Self { object, next: object::get(vm, object, globals(vm).names.next)? })
    }

    /// IteratorStep: the next result, unless it is done.
    pub fn step_result(self, vm: &mut Vm) -> Result<Option<Object>> {
        let result = function::call(vm, self.next, self.object.into(), &[])?;
        let result = require_object(vm, result)?;
        let done = object::get(vm, result, globals(vm).names.done)?;
        Ok((!vm.is_truthy(done)).then_some(result))
    }

    /// IteratorStepValue. An iterator that throws here must not be closed.
    pub fn step(self, vm: &mut Vm) -> Result<Option<Value>> {
        if self.object.class() == class::ARRAY_ITERATOR && array_iterator::NEXT.is(vm, self.next) {
            vm.check_stack()?;
            return array_iterator::step(vm, self.object);
        }
        if collection_iterator::is_untouched(vm, self) {
            vm.check_stack()?;
            return Ok(collection_iterator::step(vm, self.object, globals(vm).shapes.array));
        }
        if self.object.class() == class::ITERATOR_HELPER && helper::NEXT.is(vm, self.next) {
            return helper::step(vm, self.object);
        }
        self.step_result(vm)?.map(|result| object::get(vm, result, globals(vm).names.value)).transpose()
    }

    /// IfAbruptCloseIterator: closes the iterator if `outcome` is an exception, and passes it on.
    pub fn close_if_thrown<T>(self, vm: &mut Vm, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|Thrown| close_after_throw(vm, self.object))
    }

    /// Gives each value to `action`, and closes the iterator if that throws.
    pub fn for_each(self, vm: &mut Vm, mut action: impl FnMut(&mut Vm, Value) -> Result<()>) -> Result<()> {
        while let Some(value) = self.step(vm)? {
            let outcome = action(vm, value);
            self.close_if_thrown(vm, outcome)?;
        }
        Ok(())
    }

    /// IteratorToList.
    pub fn to_list(self, vm: &mut Vm) -> Result<RootedVec> {
        let list = RootedVec::new(&vm.heap);
        while let Some(value) = self.step(vm)? {
            list.push(value);
            vm.check_interrupt()?;
        }
        Ok(list)
    }
}

/// IteratorClose, with a normal completion.
pub fn close(vm: &mut Vm, iterator: Object) -> Result<()> {
    let Some(method) = get_method(vm, iterator.into(), globals(vm).names.return_)? else { return Ok(()) };
    let result = function::call(vm, method, iterator.into(), &[])?;
    require_object(vm, result).map(drop)
}

/// IteratorClose while an exception is pending, which stays so whatever the iterator does.
#[cold]
pub fn close_after_throw(vm: &mut Vm, iterator: Object) -> Thrown {
    let exception = vm.take_exception();
    _ = close(vm, iterator);
    vm.throw(exception)
}

/// The array that `value` is, if iterating over it would only read its elements in order. It runs no guest code.
pub fn as_plain_array(vm: &mut Vm, value: Value) -> Result<Option<Object>> {
    let Some(array) = Object::from_value(value).filter(|it| it.class() == class::ARRAY) else {
        return Ok(None);
    };
    let prototype = array_iterator::PROTOTYPE.get(vm);
    let is_plain = object::peek(vm, array, WellKnown::Iterator.key(vm))?
        .is_some_and(|it| array_iterator::VALUES.is(vm, it))
        && object::peek(vm, prototype, globals(vm).names.next)?
            .is_some_and(|it| array_iterator::NEXT.is(vm, it));
    Ok(is_plain.then_some(array))
}

/// The result of a `next`, made by a stub so that the optimiser can do without it. `value` counts unless it is `done`.
pub(crate) fn write_result(w: &mut Writer, vm: &Vm, value: Local, done: Local) -> Local {
    let undefined = w.constant(Constant::Boxed(UNDEFINED));
    let fields = [w.emit(Op::Select, &[done, undefined, value]), w.boxed(done)];
    w.new_object(vm, globals(vm).shapes.iterator_result, None, &fields)
}

/// An entry, as a boxed array that the optimiser can do without.
pub(crate) fn write_pair(w: &mut Writer, vm: &Vm, [first, second]: [Local; 2]) -> Local {
    let two = w.constant(Constant::Int32(2));
    let elements = w.emit(Op::Allocate(ElementsForm::TAGGED.kind(), Type::Cell), &[two, two, first, second]);
    let pair = w.new_object(vm, globals(vm).shapes.array, Some(elements), &[]);
    w.boxed(pair)
}
