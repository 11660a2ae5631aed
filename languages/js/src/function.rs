//! Calling and constructing, and functions that are written in Rust.
//!
//! Everything that can be called is a closure, and the extra value of a call is `new.target`. A guest
//! constructor is given its new object as the receiver. A native one, or that of a derived class, makes its own.

use patas_js_compiler::FunctionFlags;
use patas_vm::{
    Arguments, Closure, Environment, Function, Intrinsic, Key, Native, NativeFn, Object, Realm, Result,
    Thrown, Value, Vm,
};

use crate::builtins::function::bound_target;
use crate::error::type_error;
use crate::library::Builtin;
use crate::object::{self, attribute, instances};
use crate::symbol::WellKnown;
use crate::value::{UNDEFINED, describe, is_callable, is_nullish};
use crate::{builtins, globals};

/// Describes a function that is written in Rust.
#[derive(Clone, Copy)]
pub struct NativeFunction<'a> {
    name: &'a str,
    length: u16,
    flags: FunctionFlags,
    native: Native,
}

impl<'a> NativeFunction<'a> {
    /// `name` and `length` become its properties of those names. It takes any number of arguments.
    pub const fn new(name: &'a str, length: u16, call: NativeFn) -> Self {
        Self { name, length, flags: FunctionFlags::empty(), native: Native { call, intrinsic: None } }
    }

    /// Lets `new` call it. Its extra value is then `new.target`, and it must return an object.
    #[must_use]
    pub const fn constructor(self) -> Self {
        Self { flags: self.flags.union(FunctionFlags::CONSTRUCTOR), ..self }
    }

    /// Lets the optimiser put stubs in place of calls to it.
    #[must_use]
    pub const fn with_intrinsic(self, intrinsic: Intrinsic) -> Self {
        Self { native: Native { intrinsic: Some(intrinsic), ..self.native }, ..self }
    }

    /// The function, for making many closures of it with [`Closure::new`].
    pub fn declare(self, vm: &mut Vm) -> Function {
        vm.new_native(self.name.into(), self.length, self.flags.bits(), self.native)
    }

    /// A function object of the current realm.
    pub fn create(self, vm: &mut Vm) -> Object {
        self.create_with(vm, vm.root_environment())
    }

    /// A function object that keeps its state in `environment`.
    pub fn create_with(self, vm: &mut Vm, environment: Environment) -> Object {
        let function = self.declare(vm);
        Closure::new(vm, function, environment).object()
    }

    /// Makes it a method of `holder`, under its own name.
    pub fn install(self, vm: &mut Vm, holder: Object) -> Result<Object> {
        let (key, method) = (vm.key(self.name), self.create(vm));
        object::define(vm, holder, key, attribute::NON_ENUMERABLE, method.into())?;
        Ok(method)
    }
}

/// The flags of a guest function, of which a native one has only `CONSTRUCTOR`.
pub(crate) fn flags(function: Function) -> FunctionFlags {
    FunctionFlags::from_bits_retain(function.declaration.flags)
}

/// Whether an object is the constructor that a `class` has made.
pub fn is_class(object: Object) -> bool {
    Closure::from_value(object.into()).is_some_and(|it| flags(it.function()).contains(FunctionFlags::CLASS))
}

/// The closure that `value` is, if `new` may call it.
pub fn as_constructor(value: Value) -> Option<Closure> {
    Closure::from_value(value)
        .filter(|closure| flags(closure.function()).contains(FunctionFlags::CONSTRUCTOR))
}

/// Throws unless `value` can be called.
#[inline]
pub fn require_callable(vm: &mut Vm, value: Value) -> Result<Value> {
    if is_callable(value) { Ok(value) } else { Err(not_a(vm, "function", &describe(value))) }
}

#[cold]
pub(crate) fn not_a(vm: &mut Vm, wanted: &str, culprit: &str) -> Thrown {
    type_error(vm, format_args!("{culprit} is not a {wanted}"))
}

/// Makes the realm of the running guest function current, which compiled code does not keep it.
pub(crate) fn in_realm_of_caller<T>(vm: &mut Vm, action: impl FnOnce(&mut Vm) -> T) -> T {
    let caller = crate::agent(vm).has_many_realms.get().then(|| vm.innermost_frame()).flatten();
    let realm = caller.map_or(vm.realm(), |frame| frame.function.realm);
    vm.in_realm(realm, action)
}

/// Call: runs `callee` with `receiver` as `this`, or throws a TypeError if it is no function.
#[inline(always)]
pub fn call(vm: &mut Vm, callee: Value, receiver: Value, arguments: &[Value]) -> Result<Value> {
    call_with(vm, callee, receiver, arguments.iter().copied())
}

/// As [`call`]. The iterator must not collect.
#[inline(always)]
pub fn call_with(
    vm: &mut Vm,
    callee: Value,
    receiver: Value,
    arguments: impl IntoIterator<Item = Value>,
) -> Result<Value> {
    require_callable(vm, callee)?;
    vm.call_with(callee, receiver, UNDEFINED, arguments)
}

/// Construct. The iterator must not collect, and must read its values from somewhere rooted.
pub fn construct(
    vm: &mut Vm,
    callee: Value,
    arguments: impl IntoIterator<Item = Value>,
    new_target: Object,
) -> Result<Object> {
    let constructor = constructor_closure(vm, callee)?;
    let this = instances::create_this(vm, constructor, new_target)?;
    let result = vm.call_with(callee, this, new_target.into(), arguments)?;
    Ok(Object::from_value(result).or(Object::from_value(this)).expect("a native constructor gives an object"))
}

/// Whether a native function has been called plainly or by `new`. Only then does the call instruction settle its
/// `new.target`, which an intrinsic cannot see.
pub(crate) fn is_direct_call(arguments: Arguments) -> bool {
    arguments.extra() == UNDEFINED
        || (arguments.extra() == arguments.callee() && arguments.receiver() == Value::HOLE)
}

/// GetMethod: `None` for undefined and null, and a TypeError for anything else that cannot be called.
#[inline]
pub fn get_method(vm: &mut Vm, base: Value, key: Key) -> Result<Option<Value>> {
    let method = match Object::from_value(base) {
        Some(object) => object::get(vm, object, key)?,
        None => object::get_of_value(vm, base, key)?,
    };
    (!is_nullish(method)).then(|| require_callable(vm, method)).transpose()
}

/// GetFunctionRealm.
pub fn realm_of(vm: &mut Vm, mut function: Object) -> Result<Realm> {
    loop {
        let closure = Closure::from_value(function.into()).expect("a constructor is a closure");
        let inner = match bound_target(closure) {
            Some(target) => Object::from_value(target),
            None => object::proxied_by(vm, function)?,
        };
        let Some(inner) = inner else { return Ok(closure.function().realm) };
        function = inner;
    }
}

/// SpeciesConstructor.
pub fn species_constructor(vm: &mut Vm, object: Object, default: &'static Builtin) -> Result<Object> {
    let constructor = object::get(vm, object, globals(vm).names.constructor)?;
    let species = match Object::from_value(constructor) {
        Some(constructor) => object::get(vm, constructor, WellKnown::Species.key(vm))?,
        None if constructor == UNDEFINED => UNDEFINED,
        None => return Err(not_a(vm, "constructor", &describe(constructor))),
    };
    if is_nullish(species) { Ok(default.get(vm)) } else { require_constructor(vm, species) }
}

/// Throws unless `new` may call `value`.
pub fn require_constructor(vm: &mut Vm, value: Value) -> Result<Object> {
    constructor_closure(vm, value).map(Closure::object)
}

fn constructor_closure(vm: &mut Vm, value: Value) -> Result<Closure> {
    as_constructor(value).ok_or_else(|| not_a(vm, "constructor", &describe(value)))
}

/// InstanceofOperator.
pub fn instance_of(vm: &mut Vm, value: Value, constructor: Value) -> Result<bool> {
    let method = if constructor.is_object() {
        get_method(vm, constructor, WellKnown::HasInstance.key(vm))?
    } else {
        None
    };
    match method {
        Some(method) if !builtins::function::HAS_INSTANCE.is(vm, method) => {
            call(vm, method, constructor, &[value]).map(|answer| vm.is_truthy(answer))
        }
        None if !is_callable(constructor) => {
            Err(not_a(vm, "function", &format!("the right side of instanceof, {},", describe(constructor))))
        }
        _ => ordinary_has_instance(vm, constructor, value),
    }
}

/// OrdinaryHasInstance.
pub(crate) fn ordinary_has_instance(vm: &mut Vm, constructor: Value, value: Value) -> Result<bool> {
    let Some(closure) = Closure::from_value(constructor) else { return Ok(false) };
    if let Some(target) = bound_target(closure) {
        vm.check_stack()?;
        return instance_of(vm, value, target);
    }
    let Some(object) = Object::from_value(value) else { return Ok(false) };
    match Object::from_value(object::get(vm, closure.object(), globals(vm).names.prototype)?) {
        Some(prototype) => object::inherits_from(vm, object, prototype),
        None => {
            Err(type_error(vm, format_args!("the prototype of {} is not an object", describe(constructor))))
        }
    }
}
