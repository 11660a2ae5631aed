//! `Function`.

use std::cell::Cell;

use patas_heap::{Trace, Tracer};
use patas_layout::frame::MAX_ARGUMENTS;
use patas_layout::function::MAX_STUB_DATA;
use patas_mir::{Constant, Op};
use patas_vm::{
    Arguments, Closure, Draft, Environment, Fault, Function, Object, Result, RootedVec, Str, StrBuilder,
    Value, Vm,
};

use super::array::ArrayLike;
use super::support::{Table, builtin, given, install_class, install_value, require_object, text};
use crate::convert::{self, to_integer};
use crate::function::{self, as_constructor, call_with, require_callable, shape_from_constructor};
use crate::object::attribute::{ACCESSOR, NON_ENUMERABLE, READ_ONLY};
use crate::object::{self, Accessor};
use crate::value::{UNDEFINED, is_nullish};
use crate::{class, eval, globals};

const METHODS: Table = &[
    builtin("apply", 2, apply),
    builtin("bind", 1, bind),
    builtin("call", 1, call),
    builtin("toString", 0, to_string),
];

/// The variables of a bound function's environment. The bound arguments follow them.
const TARGET: u32 = 0;
const BOUND_THIS: u32 = 1;
const FIRST_BOUND_ARGUMENT: u32 = 2;

/// The most arguments that the stub of a bound function passes on.
const MAX_FORWARDED: usize = 16;

/// Every bound function is a closure of one of these two.
#[derive(Default)]
pub struct State {
    bound_function: Cell<Option<Function>>,
    bound_constructor: Cell<Option<Function>>,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.bound_function.trace(tracer);
        self.bound_constructor.trace(tracer);
    }
}

pub fn install(vm: &mut Vm) -> Result<()> {
    let globals = globals(vm);
    let prototype = globals.prototypes.function;
    install_class(vm, builtin("Function", 1, construct), &[], prototype, METHODS)?;
    let restricted = Accessor::new(vm, globals.thrower.into(), globals.thrower.into())?;
    for name in ["arguments", "caller"] {
        install_value(vm, prototype, name, NON_ENUMERABLE.with(ACCESSOR), restricted.value())?;
    }
    let (state, bound) =
        (&globals.builtins.function, builtin("", 0, call_bound).bound().with_intrinsic(call_bound_stub));
    for (place, native) in [(&state.bound_function, bound), (&state.bound_constructor, bound.constructor())] {
        place.set(Some(native.declare(vm)));
        vm.heap.write_barrier(globals.cell());
    }
    Ok(())
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let mut parameters = StrBuilder::new();
    for index in 0..arguments.len().saturating_sub(1) {
        let parameter = convert::to_string(vm, arguments.get(index))?;
        parameters.push_text(if index == 0 { "" } else { "," });
        parameters.push(vm, parameter);
    }
    let body = arguments.iter().next_back().map_or(Ok(vm.empty_string()), |it| convert::to_string(vm, it))?;
    let parameters = parameters.finish(vm)?;
    let created = eval::dynamic_function(vm, parameters, body)?;
    let shape =
        shape_from_constructor(vm, arguments.extra(), class::FUNCTION, globals(vm).prototypes.function)?;
    let object = require_object(vm, created)?;
    object::set_prototype_of(vm, object, shape.prototype());
    Ok(created)
}

fn call(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    call_with(vm, arguments.receiver(), arguments.get(0), arguments.iter().skip(1))
}

fn apply(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let callee = require_callable(vm, arguments.receiver())?;
    if is_nullish(arguments.get(1)) {
        return function::call(vm, callee, arguments.get(0), &[]);
    }
    let list = require_object(vm, arguments.get(1))?;
    let list = ArrayLike::of(vm, list)?;
    if list.length > MAX_ARGUMENTS as u64 {
        return Err(vm.fault(Fault::TooManyArguments));
    }
    if let Some(elements) = list.packed() {
        return call_with(
            vm,
            callee,
            arguments.get(0),
            (0..elements.len()).filter_map(|at| elements.get(at)),
        );
    }
    let values = RootedVec::new(&vm.heap);
    for index in 0..list.length {
        values.push(list.get(vm, index)?);
    }
    call_with(vm, callee, arguments.get(0), values.iter())
}

fn bind(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = require_callable(vm, arguments.receiver())?;
    let bound_count = arguments.len().saturating_sub(1) as u32;
    let environment = Environment::new(vm, None, FIRST_BOUND_ARGUMENT + bound_count, arguments.get(0))?;
    environment.set(vm, TARGET, target);
    for (value, variable) in arguments.iter().zip(BOUND_THIS..) {
        environment.set(vm, variable, value);
    }

    let globals = globals(vm);
    let (state, names) = (&globals.builtins.function, &globals.names);
    let native =
        if as_constructor(target).is_some() { &state.bound_constructor } else { &state.bound_function };
    let target = require_object(vm, target)?;
    let shape = object::eager_function_shape(vm, object::get_prototype_of(target));
    let bound = Closure::with_shape(vm, shape, native.get().expect("it is installed"), environment).object();

    let mut length = 0.0;
    if object::get_own_property(vm, target, names.length)?.is_some() {
        let declared = object::get(vm, target, names.length)?;
        if declared.is_number() {
            length = (to_integer(vm, declared)? - f64::from(bound_count)).max(0.0);
        }
    }
    bound.add(vm, names.length, READ_ONLY.with(NON_ENUMERABLE), Value::number(length))?;

    let name = Str::from_value(object::get(vm, target, names.name)?).unwrap_or(vm.empty_string());
    let name = Str::from_text(vm, "bound ")?.concat(vm, name)?;
    bound.add(vm, names.name, READ_ONLY.with(NON_ENUMERABLE), name.into())?;
    Ok(bound.into())
}

fn call_bound(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let environment = arguments.closure().environment();
    let bound_arguments =
        (FIRST_BOUND_ARGUMENT..environment.size()).map(|variable| environment.get(variable));
    let (target, all) = (environment.get(TARGET), bound_arguments.chain(arguments.iter()));
    let new_target = given(arguments.extra()).map(|it| if it == arguments.callee() { target } else { it });
    match new_target.and_then(Object::from_value) {
        Some(new_target) => function::construct(vm, target, all, new_target).map(Value::from),
        None => call_with(vm, target, environment.get(BOUND_THIS), all),
    }
}

/// Calls the target directly, which lets Warp inline it. The call has checked which bound function this is.
fn call_bound_stub(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let environment = arguments.closure().environment();
    let fits = environment.size() as usize <= MAX_STUB_DATA && arguments.len() <= MAX_FORWARDED;
    (fits && arguments.extra() == UNDEFINED).then(|| {
        Draft::write(1 + arguments.len(), |w| {
            let mut operands: Vec<_> =
                (0..environment.size()).map(|at| w.value(environment.get(at))).collect();
            operands.insert(FIRST_BOUND_ARGUMENT as usize, w.constant(Constant::Boxed(UNDEFINED)));
            operands.extend((1..=arguments.len()).map(|input| w.input(input)));
            w.emit(Op::Call, &operands)
        })
    })
}

fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let closure = Closure::from_value(require_callable(vm, arguments.receiver())?);
    let function = closure.expect("whatever can be called is a closure").function();
    match eval::source_text(vm, function)? {
        Some(source) => Ok(source.into()),
        None => text(vm, &format!("function {}() {{ [native code] }}", function.declaration.name)),
    }
}
