//! `Function`.

use patas_js_compiler::FunctionFlags;
use patas_layout::frame::MAX_ARGUMENTS;
use patas_layout::function::MAX_STUB_DATA;
use patas_mir::{Constant, Op};
use patas_vm::{
    Arguments, Closure, Draft, Environment, Fault, Object, Result, RootedVec, Str, StrBuilder, Value, Vm,
};

use super::array::ArrayLike;
use super::support::{given, require_object, text};
use crate::convert::{self, to_integer};
use crate::error::type_error;
use crate::function::{self, as_constructor, call_with, require_callable};
use crate::library::{Builtin, Member, Table, builtin, link};
use crate::object::attribute::{ACCESSOR, FROZEN, NON_ENUMERABLE, READ_ONLY};
use crate::object::{self, Accessor};
use crate::symbol::WellKnown;
use crate::value::{UNDEFINED, is_nullish};
use crate::{class, eval, globals};

pub const GLOBALS: Table = &[link("Function", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("Function", 1, |vm, it| create_dynamic(vm, it, FunctionFlags::empty(), &PROTOTYPE)),
    Some(&PROTOTYPE),
    &[],
);

pub static PROTOTYPE: Builtin = Builtin::function(builtin("", 0, |_, _| Ok(UNDEFINED)))
    .inheriting(Some(&super::object::PROTOTYPE))
    .for_instances(class::FUNCTION)
    .with_members(METHODS)
    .on_completion(restrict);

const METHODS: Table = &[
    link("constructor", &CONSTRUCTOR),
    link("apply", &APPLY),
    builtin("bind", 1, bind),
    link("call", &CALL),
    builtin("toString", 0, to_string),
    link("", &HAS_INSTANCE).at(WellKnown::HasInstance).with_attributes(FROZEN),
];

pub static APPLY: Builtin = Builtin::function(builtin("apply", 2, apply));
pub static CALL: Builtin = Builtin::function(builtin("call", 1, call));
pub static HAS_INSTANCE: Builtin = Builtin::function(
    builtin("", 1, |vm, it| function::ordinary_has_instance(vm, it.receiver(), it.get(0)).map(Value::bool))
        .at(WellKnown::HasInstance),
);

/// %ThrowTypeError%.
pub static THROWER: Builtin = Builtin::function(builtin("", 0, throw_restricted))
    .on_creation(|vm, thrower| thrower.make_sparse(vm).map(|()| thrower.prevent_extensions(vm)))
    .on_completion(freeze_thrower);

/// Every bound function is a closure of one of these two.
static BOUND_FUNCTION: Builtin = Builtin::function(BOUND);
static BOUND_CONSTRUCTOR: Builtin = Builtin::constructor(BOUND, None, &[]);
const BOUND: Member = builtin("", 0, call_bound).with_intrinsic(call_bound_stub);

/// The variables of a bound function's environment. The bound arguments follow them.
const TARGET: u32 = 0;
const BOUND_THIS: u32 = 1;
const FIRST_BOUND_ARGUMENT: u32 = 2;

/// The most arguments that the stub of a bound function passes on.
const MAX_FORWARDED: usize = 16;

fn restrict(vm: &mut Vm, prototype: Object) -> Result<()> {
    let thrower = THROWER.get(vm).into();
    let restricted = Accessor::new(vm, thrower, thrower)?;
    ["arguments", "caller"].into_iter().try_for_each(|name| {
        let key = vm.key(name);
        object::define(vm, prototype, key, NON_ENUMERABLE.with(ACCESSOR), restricted.value())
    })
}

fn freeze_thrower(vm: &mut Vm, thrower: Object) -> Result<()> {
    for key in [globals(vm).names.length, globals(vm).names.name] {
        thrower.reconfigure(vm, key, FROZEN);
    }
    Ok(())
}

/// Old programs read `caller` and `arguments` of sloppy functions, which the standard allows. Ours are undefined.
fn throw_restricted(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let function =
        Closure::from_value(arguments.receiver()).map(Closure::function).filter(|it| it.native().is_none());
    let kind = function.map(|it| function::flags(it) & (FunctionFlags::CONSTRUCTOR | FunctionFlags::STRICT));
    if kind == Some(FunctionFlags::CONSTRUCTOR) {
        return Ok(UNDEFINED);
    }
    Err(type_error(vm, "caller, callee and arguments cannot be used here"))
}

/// The target of a bound function.
pub fn bound_target(closure: Closure) -> Option<Value> {
    let is_bound = closure.object().shape().flags().intersects(class::flag::BOUND);
    is_bound.then(|| closure.environment().get(TARGET))
}

/// CreateDynamicFunction, of a kind whose functions inherit from `prototype`.
pub fn create_dynamic(
    vm: &mut Vm,
    arguments: Arguments,
    kind: FunctionFlags,
    prototype: &'static Builtin,
) -> Result<Value> {
    let mut parameters = StrBuilder::new(vm);
    for index in 0..arguments.len().saturating_sub(1) {
        let parameter = convert::to_string(vm, arguments.get(index))?;
        parameters.push_text(if index == 0 { "" } else { "," });
        parameters.push(vm, parameter);
    }
    let body = arguments.iter().next_back().map_or(Ok(vm.empty_string()), |it| convert::to_string(vm, it))?;
    let parameters = parameters.finish(vm)?;
    let created = eval::dynamic_function(vm, kind, parameters, body)?;
    let shape = prototype.shape_for(vm, arguments.extra())?;
    let object = require_object(vm, created)?;
    object::ordinary_set_prototype_of(vm, object, shape.prototype())
        .expect("a new function takes any prototype");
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
    apply_to_list(vm, callee, arguments.get(0), arguments.get(1))
}

/// Calls with the items of `list` as the arguments.
pub fn apply_to_list(vm: &mut Vm, callee: Value, receiver: Value, list: Value) -> Result<Value> {
    let list = require_argument_list(vm, list)?;
    match list.packed() {
        Some(elements) => {
            call_with(vm, callee, receiver, (0..elements.len()).filter_map(|at| elements.get(at)))
        }
        None => list.to_vec(vm).and_then(|values| call_with(vm, callee, receiver, values.iter())),
    }
}

/// CreateListFromArrayLike, for a call.
pub fn argument_list(vm: &mut Vm, list: Value) -> Result<RootedVec> {
    require_argument_list(vm, list)?.to_vec(vm)
}

fn require_argument_list(vm: &mut Vm, list: Value) -> Result<ArrayLike> {
    let list = require_object(vm, list).and_then(|list| ArrayLike::of(vm, list))?;
    if list.length > MAX_ARGUMENTS as u64 { Err(vm.fault(Fault::TooManyArguments)) } else { Ok(list) }
}

fn bind(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = require_callable(vm, arguments.receiver())?;
    let bound_count = arguments.len().saturating_sub(1) as u32;
    let environment = Environment::new(vm, None, FIRST_BOUND_ARGUMENT + bound_count, arguments.get(0))?;
    environment.set(vm, TARGET, target);
    for (value, variable) in arguments.iter().zip(BOUND_THIS..) {
        environment.set(vm, variable, value);
    }

    let names = &globals(vm).names;
    let model = (if as_constructor(target).is_some() { &BOUND_CONSTRUCTOR } else { &BOUND_FUNCTION }).get(vm);
    let native = Closure::from_value(model.into()).expect("it is a function").function();
    let target = require_object(vm, target)?;
    let prototype = object::get_prototype_of(vm, target)?;
    let shape = object::bound_function_shape(vm, prototype);
    let bound = Closure::with_shape(vm, shape, native, environment).object();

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
        None => {
            // The text must parse, which it would not with a name such as `get $&`.
            let is_spelled = |it: char| it.is_alphanumeric() || "$_ [.]".contains(it);
            let name = Some(&*function.declaration.name).filter(|name| name.chars().all(is_spelled));
            text(vm, &format!("function {}() {{ [native code] }}", name.unwrap_or_default()))
        }
    }
}
