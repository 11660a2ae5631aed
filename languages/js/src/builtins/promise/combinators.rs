//! `Promise.all`, `allSettled`, `any` and `race`.

use patas_vm::{Arguments, Environment, Object, Result, Value, Vm};

use super::{capability, catch, invoke_then, plain_object};
use crate::builtins::error;
use crate::builtins::support::{count, text};
use crate::function::{self, require_callable};
use crate::globals;
use crate::iterator::Iter;
use crate::library::{Builtin, builtin, record};
use crate::object::{self, array};
use crate::value::UNDEFINED;

/// Each of these closes over a [`Tally`] and its place in that, which it gives up when it is first called.
static KEEP_VALUE: Builtin = Builtin::function(builtin("", 1, |vm, it| keep(vm, it, it.get(0), as_is)));
static KEEP_ERROR: Builtin = Builtin::function(builtin("", 1, |vm, it| keep(vm, it, it.get(0), aggregate)));
static KEEP_FULFILLED: Builtin =
    Builtin::function(builtin("", 1, |vm, it| keep_status(vm, it, "fulfilled", "value")));
static KEEP_REJECTED: Builtin =
    Builtin::function(builtin("", 1, |vm, it| keep_status(vm, it, "rejected", "reason")));

/// The results so far, how many are missing, and the function to call when none is.
#[derive(Clone, Copy)]
struct Tally(Environment);

impl Tally {
    const RESULTS: u32 = 0;
    const MISSING: u32 = 1;
    const FINISH: u32 = 2;

    /// The end of the iteration counts as missing too.
    fn new(vm: &mut Vm, finish: Value) -> Result<Self> {
        let results = array::from_values(vm, &[])?;
        Ok(Self(record::new(vm, [results.into(), Value::int32(1), finish])))
    }

    fn results(self) -> Object {
        record::object(self.0.get(Self::RESULTS))
    }

    /// Says whether none is missing now.
    fn add_missing(self, vm: &Vm, change: f64) -> bool {
        let missing = self.0.get(Self::MISSING).as_number().expect("a count is a number") + change;
        self.0.set(vm, Self::MISSING, Value::number(missing));
        missing == 0.0
    }

    /// Makes a place for one more result, and gives the environment of the functions that fill it.
    fn extend(self, vm: &mut Vm) -> Result<Environment> {
        let index = self.results().elements().len();
        self.results().push_element(vm, UNDEFINED)?;
        self.add_missing(vm, 1.0);
        Ok(record::new(vm, [self.0.value(), count(index)]))
    }
}

fn as_is(_: &mut Vm, results: Object) -> Result<Object> {
    Ok(results)
}

fn aggregate(vm: &mut Vm, errors: Object) -> Result<Object> {
    error::aggregate(vm, "all of the promises were rejected", errors)
}

fn keep(
    vm: &mut Vm,
    arguments: Arguments,
    result: Value,
    wrap: fn(&mut Vm, Object) -> Result<Object>,
) -> Result<Value> {
    let [tally, index] = record::captured(arguments);
    let (tally, Some(index)) = (Tally(record::nested(tally)), index.as_number()) else {
        return Ok(UNDEFINED);
    };
    arguments.closure().environment().set(vm, 1, UNDEFINED);
    tally.results().set_element(vm, index as u32, result)?;
    if !tally.add_missing(vm, -1.0) {
        return Ok(UNDEFINED);
    }
    let whole = wrap(vm, tally.results())?;
    function::call(vm, tally.0.get(Tally::FINISH), UNDEFINED, &[whole.into()])
}

fn keep_status(vm: &mut Vm, arguments: Arguments, status: &str, name: &str) -> Result<Value> {
    let status = text(vm, status)?;
    let result = plain_object(vm, [("status", status), (name, arguments.get(0))])?;
    keep(vm, arguments, result, as_is)
}

/// What all four share: `body` gets the resolving functions of the result, which is rejected if it throws.
fn combine(
    vm: &mut Vm,
    arguments: Arguments,
    body: impl FnOnce(&mut Vm, [Value; 2]) -> Result<()>,
) -> Result<Value> {
    let [promise, resolve, reject] = capability::with_functions(vm, arguments.receiver())?;
    if let Err(exception) = catch(vm, |vm| body(vm, [resolve, reject])) {
        function::call(vm, reject, UNDEFINED, &[exception])?;
    }
    Ok(promise)
}

/// Makes a promise of each value of the argument, and gives its `then` a pair of `handlers`.
fn subscribe_to_each(
    vm: &mut Vm,
    arguments: Arguments,
    mut handlers: impl FnMut(&mut Vm) -> Result<[Value; 2]>,
) -> Result<()> {
    let constructor = arguments.receiver();
    let coerce = object::get_of_value(vm, constructor, globals(vm).names.resolve)?;
    require_callable(vm, coerce)?;
    Iter::of(vm, arguments.get(0))?.for_each(vm, |vm, value| {
        let promise = function::call(vm, coerce, constructor, &[value])?;
        let handlers = handlers(vm)?;
        invoke_then(vm, promise, &handlers).map(drop)
    })
}

/// Tallies a result for each promise. Each of `keepers` stands in for the resolving function in its place.
/// It gives the results if they are all there when the iteration ends; otherwise the last keeper calls `finish`.
fn gather(
    vm: &mut Vm,
    arguments: Arguments,
    functions: [Value; 2],
    keepers: [Option<&'static Builtin>; 2],
    finish: Value,
) -> Result<Option<Object>> {
    let tally = Tally::new(vm, finish)?;
    subscribe_to_each(vm, arguments, |vm| {
        let place = tally.extend(vm)?;
        Ok([0, 1]
            .map(|side| keepers[side].map_or(functions[side], |it| it.with_environment(vm, place).into())))
    })?;
    Ok(tally.add_missing(vm, -1.0).then(|| tally.results()))
}

fn resolve_with_all(
    vm: &mut Vm,
    arguments: Arguments,
    keepers: [Option<&'static Builtin>; 2],
) -> Result<Value> {
    combine(vm, arguments, |vm, functions @ [resolve, _]| {
        match gather(vm, arguments, functions, keepers, resolve)? {
            Some(results) => function::call(vm, resolve, UNDEFINED, &[results.into()]).map(drop),
            None => Ok(()),
        }
    })
}

pub fn all(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    resolve_with_all(vm, arguments, [Some(&KEEP_VALUE), None])
}

pub fn all_settled(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    resolve_with_all(vm, arguments, [Some(&KEEP_FULFILLED), Some(&KEEP_REJECTED)])
}

pub fn any(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    combine(vm, arguments, |vm, functions @ [_, reject]| {
        let Some(errors) = gather(vm, arguments, functions, [None, Some(&KEEP_ERROR)], reject)? else {
            return Ok(());
        };
        let error = aggregate(vm, errors)?;
        Err(vm.throw(error.into()))
    })
}

pub fn race(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    combine(vm, arguments, |vm, functions| subscribe_to_each(vm, arguments, |_| Ok(functions)))
}
