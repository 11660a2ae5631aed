//! The helpers that step several iterators together.
//!
//! The list of one has each iterator, or null once that has ended, and then its `next`. Its argument is the keys of
//! `zipKeyed`.

use patas_vm::{Arguments, Attributes, Elements, Key, Object, Result, Thrown, Value, Vm};

use super::helper::{Field, Helper, Kind};
use super::{close_all, flattenable_object};
use crate::builtins::support::{choose, given, require_object};
use crate::error::type_error;
use crate::iterator::{self, Iter};
use crate::object::{self, array};
use crate::value::{NULL, UNDEFINED};

/// What happens when one iterator ends before another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

const MODES: [(&str, Mode); 3] =
    [("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)];

/// A helper that is being set up.
struct Setup {
    mode: Mode,
    padding: Option<Object>,
    iterators: Object,
    /// What stands for the value of each iterator that has ended. It may be short.
    fillers: Object,
}

impl Setup {
    fn new(vm: &mut Vm, options: Value) -> Result<Self> {
        let options = given(options).map(|it| require_object(vm, it)).transpose()?;
        let option = |vm: &mut Vm, name| {
            let key = vm.key(name);
            options.map_or(Ok(UNDEFINED), |options| object::get(vm, options, key))
        };
        let mode = option(vm, "mode").and_then(|it| choose(vm, "mode", it, &MODES))?;
        let padding = if mode == Mode::Longest { given(option(vm, "padding")?) } else { None };
        let padding = padding.map(|it| require_object(vm, it)).transpose()?;
        let [iterators, fillers] = [(); 2].map(|()| array::new(vm, vm.empty_elements()));
        Ok(Self { mode, padding, iterators, fillers })
    }

    fn open(&self, vm: &mut Vm, iterable: Value) -> Result<()> {
        let Iter { object, next } = flattenable_object(vm, iterable)?;
        [object.into(), next].into_iter().try_for_each(|it| self.iterators.push_element(vm, it))
    }

    fn read_fillers(&self, vm: &mut Vm, padding: Object) -> Result<()> {
        let padding = Iter::of(vm, padding.into())?;
        for _ in 0..self.iterators.elements().len() / 2 {
            let Some(filler) = padding.step(vm)? else { return Ok(()) };
            self.fillers.push_element(vm, filler)?;
        }
        iterator::close(vm, padding.object)
    }

    /// Closes the iterators if `outcome` is an exception.
    fn check<T>(&self, vm: &mut Vm, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|Thrown| _ = close_open(vm, self.iterators.elements(), Err(Thrown)))
    }

    fn finish(self, vm: &mut Vm, keys: Value) -> Result<Value> {
        let fields = [
            (Field::Mode, Value::int32(self.mode as i32)),
            (Field::List, self.iterators.elements().into()),
            (Field::Padding, self.fillers.elements().into()),
            (Field::Argument, keys),
        ];
        Helper::create(vm, Kind::Zip, None, &fields)
    }
}

pub fn zip(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (iterables, setup) = (require_object(vm, arguments.get(0))?, Setup::new(vm, arguments.get(1))?);
    let iterables = Iter::of(vm, iterables.into())?;
    loop {
        let iterable = iterables.step(vm);
        let Some(iterable) = setup.check(vm, iterable)? else { break };
        let outcome = setup.open(vm, iterable);
        let outcome = setup.check(vm, outcome);
        iterables.close_if_thrown(vm, outcome)?;
    }
    let outcome = setup.padding.map_or(Ok(()), |padding| setup.read_fillers(vm, padding));
    setup.check(vm, outcome)?;
    setup.finish(vm, UNDEFINED)
}

pub fn zip_keyed(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (iterables, setup) = (require_object(vm, arguments.get(0))?, Setup::new(vm, arguments.get(1))?);
    let keys = array::new(vm, vm.empty_elements());
    let outcome = object::for_each_enumerable(
        vm,
        iterables,
        |_| false,
        |vm, key, iterable| {
            if iterable == UNDEFINED {
                return Ok(());
            }
            keys.push_element(vm, key.value())?;
            setup.open(vm, iterable)
        },
    );
    setup.check(vm, outcome)?;
    if let Some(padding) = setup.padding {
        let outcome = items(keys.elements()).try_for_each(|key| {
            object::get(vm, padding, Key::from_value(key)).and_then(|it| setup.fillers.push_element(vm, it))
        });
        setup.check(vm, outcome)?;
    }
    setup.finish(vm, keys.elements().into())
}

/// Reads each item when its turn comes, so the loop's body may collect.
fn items(list: Elements) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
    (0..list.len()).map(move |index| list.get(index).expect("the list has no holes"))
}

pub fn close_open(vm: &mut Vm, iterators: Elements, outcome: Result<()>) -> Result<()> {
    close_all(vm, items(iterators).step_by(2).filter_map(Object::from_value), outcome)
}

fn open_at(iterators: Elements, index: u32) -> Option<Iter> {
    Some(Iter { object: Object::from_value(iterators.get(2 * index)?)?, next: iterators.get(2 * index + 1)? })
}

/// Steps one iterator, if it is open. It is so no longer once it has ended or thrown.
fn step_at<T>(
    vm: &mut Vm,
    iterators: Elements,
    index: u32,
    step: fn(Iter, &mut Vm) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let outcome = open_at(iterators, index).map_or(Ok(None), |it| step(it, vm));
    if !matches!(outcome, Ok(Some(_))) {
        iterators.set(vm, 2 * index, NULL);
    }
    outcome
}

/// IteratorZip's closure.
pub fn next_zipped(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    let row = match next_row(vm, helper) {
        Ok(Some(row)) => row,
        end => return close_open(vm, helper.list(Field::List), end.map(drop)).map(|()| None),
    };
    let Some(keys) = Elements::from_value(helper.get(Field::Argument)) else { return Ok(Some(row.into())) };
    let record = object::create(vm, NULL);
    for (key, value) in items(keys).zip(items(row.elements())) {
        object::define(vm, record, Key::from_value(key), Attributes::PLAIN, value)?;
    }
    Ok(Some(record.into()))
}

fn next_row(vm: &mut Vm, helper: Helper) -> Result<Option<Object>> {
    let (iterators, mode) = (helper.list(Field::List), MODES[helper.number(Field::Mode) as usize].1);
    let (count, row, mut has_value) = (iterators.len() / 2, array::new(vm, vm.empty_elements()), false);
    for index in 0..count {
        let value = step_at(vm, iterators, index, Iter::step)?;
        has_value |= value.is_some();
        let value = match (value, mode) {
            (Some(value), _) => value,
            (None, Mode::Longest) => helper.list(Field::Padding).get(index).unwrap_or(UNDEFINED),
            (None, Mode::Shortest) => return Ok(None),
            (None, Mode::Strict) => return require_end(vm, iterators, has_value).map(|()| None),
        };
        row.push_element(vm, value)?;
    }
    Ok(has_value.then_some(row))
}

/// One iterator has ended, and so must all the others.
fn require_end(vm: &mut Vm, iterators: Elements, mut has_value: bool) -> Result<()> {
    for index in 0..iterators.len() / 2 {
        has_value = has_value || step_at(vm, iterators, index, Iter::step_result)?.is_some();
    }
    if has_value {
        Err(type_error(vm, "in strict mode the iterators must all be of one length"))
    } else {
        Ok(())
    }
}
