//! `Array.fromAsync`: an async function, with a [`Stage`] for each of its `await`s.

use patas_vm::{Arguments, Environment, Object, Result, Value, Vm};

use super::async_iterator;
use crate::builtins::array::{self, ArrayLike};
use crate::builtins::promise::{self, Outcome, Reaction, catch, outcome_given};
use crate::builtins::support::{count, given};
use crate::convert::{index_to_key, to_object};
use crate::function::{self, as_constructor, require_callable};
use crate::iterator::{Iter, require_object};
use crate::library::{Builtin, builtin, record};
use crate::value::UNDEFINED;
use crate::{globals, object};

/// It closes over a [`Call`].
static RESUME: Builtin = Builtin::function(builtin("", 2, |vm, it| {
    let call = Call(it.closure().environment());
    if let Err(exception) = catch(vm, |vm| call.resume(vm, outcome_given(it))) {
        promise::reject(vm, call.object(Variable::Promise), exception);
    }
    Ok(UNDEFINED)
}));

/// What a call waits for.
#[derive(Clone, Copy)]
enum Stage {
    IteratorResult,
    Element,
    Mapping,
    Closing,
}

#[derive(Clone, Copy)]
enum Variable {
    Promise,
    Mapper,
    This,
    /// An iterator, or something like an array.
    Source,
    /// The iterator's method, or else the hole.
    Next,
    /// That of something like an array.
    Length,
    Target,
    Index,
    Stage,
    /// Why the iterator is being closed.
    Exception,
    /// The call's closure of [`RESUME`].
    Resume,
}

#[derive(Clone, Copy)]
struct Call(Environment);

pub fn from_async(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(promise::begin(vm, |vm, promise| {
        let (constructor, items, mapper) = (arguments.receiver(), arguments.get(0), arguments.get(1));
        given(mapper).map(|mapper| require_callable(vm, mapper)).transpose()?;
        let (source, next, length) = match async_iterator::find(vm, items)? {
            Some(iterator) => (iterator, Iter::direct(vm, iterator)?.next, None),
            None => {
                let source = to_object(vm, items)?;
                (source, Value::HOLE, Some(count(ArrayLike::of(vm, source)?.length)))
            }
        };
        let constructor =
            as_constructor(constructor).map_or_else(|| array::CONSTRUCTOR.get(vm), |it| it.object());
        let target = function::construct(vm, constructor.into(), length, constructor)?;

        let call = Call(record::new(vm, [UNDEFINED; Variable::Resume as usize + 1]));
        let variables = [
            (Variable::Resume, RESUME.with_environment(vm, call.0).into()),
            (Variable::Promise, promise.into()),
            (Variable::Mapper, mapper),
            (Variable::This, arguments.get(2)),
            (Variable::Source, source.into()),
            (Variable::Next, next),
            (Variable::Length, length.unwrap_or(UNDEFINED)),
            (Variable::Target, target.into()),
        ];
        variables.into_iter().for_each(|(variable, value)| call.set(vm, variable, value));
        call.fetch(vm, 0)
    }))
}

impl Call {
    fn get(self, variable: Variable) -> Value {
        self.0.get(variable as u32)
    }

    fn set(self, vm: &Vm, variable: Variable, value: Value) {
        self.0.set(vm, variable as u32, value);
    }

    fn object(self, variable: Variable) -> Object {
        record::object(self.get(variable))
    }

    fn number(self, variable: Variable) -> u64 {
        self.get(variable).as_number().expect("this variable holds a number") as u64
    }

    fn has_iterator(self) -> bool {
        self.get(Variable::Next) != Value::HOLE
    }

    fn wait(self, vm: &mut Vm, stage: Stage, value: Value) -> Result<()> {
        self.set(vm, Variable::Stage, Value::int32(stage as i32));
        Reaction::continue_in(self.object(Variable::Resume)).wait_for(vm, value)
    }

    fn resume(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        let stages = [Stage::IteratorResult, Stage::Element, Stage::Mapping, Stage::Closing];
        match (stages[self.number(Variable::Stage) as usize], outcome) {
            (Stage::IteratorResult, Ok(result)) => self.unpack(vm, result),
            (Stage::Element, Ok(value)) => self.map(vm, value),
            (Stage::Mapping, Ok(value)) => self.append(vm, value),
            (Stage::IteratorResult | Stage::Element, Err(exception)) => Err(vm.throw(exception)),
            (Stage::Mapping, Err(exception)) => self.close(vm, exception),
            (Stage::Closing, _) => Err(vm.throw(self.get(Variable::Exception))),
        }
    }

    fn fetch(self, vm: &mut Vm, index: u64) -> Result<()> {
        self.set(vm, Variable::Index, count(index));
        let source = self.object(Variable::Source);
        if self.has_iterator() {
            let result = function::call(vm, self.get(Variable::Next), source.into(), &[])?;
            self.wait(vm, Stage::IteratorResult, result)
        } else if index < self.number(Variable::Length) {
            let element = index_to_key(vm, index).and_then(|key| object::get(vm, source, key))?;
            self.wait(vm, Stage::Element, element)
        } else {
            self.finish(vm)
        }
    }

    fn unpack(self, vm: &mut Vm, result: Value) -> Result<()> {
        let (result, names) = (require_object(vm, result)?, &globals(vm).names);
        if object::get(vm, result, names.done).map(|done| vm.is_truthy(done))? {
            return self.finish(vm);
        }
        let value = object::get(vm, result, names.value)?;
        self.map(vm, value)
    }

    fn map(self, vm: &mut Vm, value: Value) -> Result<()> {
        let Some(mapper) = given(self.get(Variable::Mapper)) else { return self.append(vm, value) };
        catch(vm, |vm| {
            let mapped =
                function::call(vm, mapper, self.get(Variable::This), &[value, self.get(Variable::Index)])?;
            self.wait(vm, Stage::Mapping, mapped)
        })
        .or_else(|exception| self.close(vm, exception))
    }

    fn append(self, vm: &mut Vm, value: Value) -> Result<()> {
        let (target, index) = (self.object(Variable::Target), self.number(Variable::Index));
        match catch(vm, |vm| {
            index_to_key(vm, index).and_then(|key| object::create_data_property(vm, target, key, value))
        }) {
            Ok(()) => self.fetch(vm, index + 1),
            Err(exception) => self.close(vm, exception),
        }
    }

    fn finish(self, vm: &mut Vm) -> Result<()> {
        let target = self.object(Variable::Target);
        object::set(vm, target, globals(vm).names.length, self.get(Variable::Index))?;
        promise::resolve(vm, self.object(Variable::Promise), target.into());
        Ok(())
    }

    /// AsyncIteratorClose with an exception, which stays whatever the iterator does.
    fn close(self, vm: &mut Vm, exception: Value) -> Result<()> {
        self.set(vm, Variable::Exception, exception);
        if self.has_iterator()
            && let Ok(Some(result)) =
                catch(vm, |vm| async_iterator::call_return(vm, self.get(Variable::Source)))
            && catch(vm, |vm| self.wait(vm, Stage::Closing, result)).is_ok()
        {
            return Ok(());
        }
        Err(vm.throw(exception))
    }
}
