//! The methods that call back for each element, which arrays and typed arrays share.

use patas_vm::{Arguments, Result, Value, Vm};

use super::support::count;
use crate::error::type_error;
use crate::function::{call, require_callable};
use crate::value::UNDEFINED;

/// The index that a search gives if it finds nothing.
pub const NOWHERE: Value = Value::int32(-1);

/// A method's receiver, with the length that it had at the start.
pub trait List: Copy {
    fn of_receiver(vm: &mut Vm, arguments: Arguments) -> Result<Self>;
    fn length(self) -> u64;
    fn value(self) -> Value;
    /// Undefined if it is missing.
    fn element(self, vm: &mut Vm, index: u64) -> Result<Value>;
    /// `None` for one that most methods pass over.
    fn present_element(self, vm: &mut Vm, index: u64) -> Result<Option<Value>>;
}

/// The receiver, the callback and the callback's `this`.
pub struct Walk<L> {
    pub list: L,
    callback: Value,
    this: Value,
}

/// One call of the callback.
pub struct Visit {
    pub index: u64,
    pub element: Value,
    pub result: Value,
}

impl<L: List> Walk<L> {
    pub fn new(vm: &mut Vm, arguments: Arguments) -> Result<Self> {
        let list = L::of_receiver(vm, arguments)?;
        Ok(Self { list, callback: require_callable(vm, arguments.get(0))?, this: arguments.get(1) })
    }

    #[inline(always)]
    pub fn call(&self, vm: &mut Vm, element: Value, index: u64) -> Result<Value> {
        call(vm, self.callback, self.this, &[element, count(index), self.list.value()])
    }

    /// Calls back for each element until `should_stop` says so, and tells whether it did.
    fn until(
        &self,
        vm: &mut Vm,
        mut should_stop: impl FnMut(&mut Vm, Visit) -> Result<bool>,
    ) -> Result<bool> {
        for index in 0..self.list.length() {
            let Some(element) = self.list.present_element(vm, index)? else { continue };
            let result = self.call(vm, element, index)?;
            if should_stop(vm, Visit { index, element, result })? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn each(&self, vm: &mut Vm, mut action: impl FnMut(&mut Vm, Visit) -> Result<()>) -> Result<()> {
        self.until(vm, |vm, visit| action(vm, visit).map(|()| false)).map(drop)
    }

    fn indices(&self, backwards: bool) -> impl Iterator<Item = u64> + use<L> {
        let length = self.list.length();
        (0..length).map(move |step| if backwards { length - 1 - step } else { step })
    }

    /// FindViaPredicate: an index and its element. It visits holes too.
    fn find(&self, vm: &mut Vm, backwards: bool) -> Result<(Value, Value)> {
        for index in self.indices(backwards) {
            let element = self.list.element(vm, index)?;
            let answer = self.call(vm, element, index)?;
            if vm.is_truthy(answer) {
                return Ok((count(index), element));
            }
        }
        Ok((NOWHERE, UNDEFINED))
    }

    #[inline(always)]
    fn fold(&self, vm: &mut Vm, mut total: Option<Value>, backwards: bool) -> Result<Value> {
        for index in self.indices(backwards) {
            let Some(element) = self.list.present_element(vm, index)? else { continue };
            total = Some(match total {
                Some(total) => {
                    call(vm, self.callback, UNDEFINED, &[total, element, count(index), self.list.value()])?
                }
                None => element,
            });
        }
        total.ok_or_else(|| type_error(vm, "an empty array cannot be reduced without an initial value"))
    }
}

/// The methods themselves.
impl<L: List> Walk<L> {
    pub fn for_each(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.each(vm, |_, _| Ok(()))?;
        Ok(UNDEFINED)
    }

    pub fn some(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.until(vm, |vm, visit| Ok(vm.is_truthy(visit.result))).map(Value::bool)
    }

    pub fn every(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        let failed = Self::new(vm, arguments)?.until(vm, |vm, visit| Ok(!vm.is_truthy(visit.result)))?;
        Ok(Value::bool(!failed))
    }

    pub fn find_first(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.find(vm, false).map(|(_, element)| element)
    }

    pub fn find_index(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.find(vm, false).map(|(index, _)| index)
    }

    pub fn find_last(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.find(vm, true).map(|(_, element)| element)
    }

    pub fn find_last_index(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.find(vm, true).map(|(index, _)| index)
    }

    pub fn reduce(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.fold(vm, arguments.iter().nth(1), false)
    }

    pub fn reduce_right(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        Self::new(vm, arguments)?.fold(vm, arguments.iter().nth(1), true)
    }
}
