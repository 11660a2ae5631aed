//! Calling and constructing, and functions that are written in Rust.
//!
//! Everything that can be called is a closure, and the extra value of a call is `new.target`. A guest
//! constructor is given its new object as the receiver. A native one is given the hole, and makes its own.

use patas_js_compiler::FunctionFlags;
use patas_vm::{
    Class, Closure, Environment, Function, Intrinsic, Native, NativeFn, Object, Result, Shape, Thrown, Value,
    Vm,
};

use crate::error::type_error;
use crate::globals;
use crate::object::{self, attribute, instances};
use crate::value::{UNDEFINED, describe, is_callable};

bitflags::bitflags! {
    /// The flags in the declaration of a native function.
    #[derive(Clone, Copy, Debug)]
    struct NativeFlags: u32 {
        const CONSTRUCTOR = FunctionFlags::CONSTRUCTOR.bits();
        const BOUND = FunctionFlags::CONSTRUCTOR.bits() << 1;
    }
}

/// Describes a function that is written in Rust.
#[derive(Clone, Copy)]
pub struct NativeFunction<'a> {
    name: &'a str,
    length: u16,
    flags: NativeFlags,
    native: Native,
}

impl<'a> NativeFunction<'a> {
    /// `name` and `length` become its properties of those names. It takes any number of arguments.
    pub const fn new(name: &'a str, length: u16, call: NativeFn) -> Self {
        Self { name, length, flags: NativeFlags::empty(), native: Native { call, intrinsic: None } }
    }

    /// Lets `new` call it. Its extra value is then `new.target`, and it must return an object.
    #[must_use]
    pub const fn constructor(self) -> Self {
        Self { flags: self.flags.union(NativeFlags::CONSTRUCTOR), ..self }
    }

    /// Says that its closures are bound functions, whose target is the first variable of their environment.
    #[must_use]
    pub(crate) const fn bound(self) -> Self {
        Self { flags: self.flags.union(NativeFlags::BOUND), ..self }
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

    /// Makes it a global constructor, with `prototype` as that of its instances.
    pub fn install_constructor(self, vm: &mut Vm, prototype: Object) -> Result<Object> {
        let globals = globals(vm);
        let constructor = self.constructor().install(vm, globals.object)?;
        object::define(vm, constructor, globals.names.prototype, attribute::FROZEN, prototype.into())?;
        object::define(
            vm,
            prototype,
            globals.names.constructor,
            attribute::NON_ENUMERABLE,
            constructor.into(),
        )?;
        Ok(constructor)
    }
}

/// The flags of a guest function, of which a native one has only `CONSTRUCTOR`.
pub(crate) fn flags(function: Function) -> FunctionFlags {
    let flags = FunctionFlags::from_bits_retain(function.declaration.flags);
    if function.native().is_some() { flags & FunctionFlags::CONSTRUCTOR } else { flags }
}

/// The closure that `value` is, if `new` may call it.
pub fn as_constructor(value: Value) -> Option<Closure> {
    Closure::from_value(value)
        .filter(|closure| flags(closure.function()).contains(FunctionFlags::CONSTRUCTOR))
}

/// The target of a bound function.
pub(crate) fn bound_target(closure: Closure) -> Option<Value> {
    let function = closure.function();
    let is_bound = function.native().is_some() && function.declaration.flags & NativeFlags::BOUND.bits() != 0;
    is_bound.then(|| closure.environment().get(0))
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
    let realm = vm.innermost_frame().map_or(vm.realm(), |frame| frame.function.realm);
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
    let constructor = as_constructor(callee).ok_or_else(|| not_a(vm, "constructor", &describe(callee)))?;
    let this = instances::create_this(vm, constructor, new_target)?;
    let result = vm.call_with(callee, this, new_target.into(), arguments)?;
    Ok(Object::from_value(result).or(Object::from_value(this)).expect("a native constructor gives an object"))
}

/// The root shape for the object that a native constructor makes: OrdinaryCreateFromConstructor without
/// the allocation. A plain call, whose `new_target` is undefined, gets `default`.
pub fn shape_from_constructor(
    vm: &mut Vm,
    new_target: Value,
    class: Class,
    default: Object,
) -> Result<Shape> {
    let prototype = match Object::from_value(new_target) {
        Some(target) => Object::from_value(object::get(vm, target, globals(vm).names.prototype)?),
        None => None,
    };
    Ok(object::root_shape(vm, class, prototype.unwrap_or(default).into()))
}

/// InstanceofOperator.
pub fn instance_of(vm: &mut Vm, value: Value, constructor: Value) -> Result<bool> {
    let Some(mut closure) = Closure::from_value(constructor) else {
        let culprit = format!("the right side of instanceof, {},", describe(constructor));
        return Err(not_a(vm, "function", &culprit));
    };
    while let Some(target) = bound_target(closure).and_then(Closure::from_value) {
        closure = target;
    }
    let Some(object) = Object::from_value(value) else { return Ok(false) };
    match Object::from_value(object::get(vm, closure.object(), globals(vm).names.prototype)?) {
        Some(prototype) => Ok(object::inherits_from(object, prototype)),
        None => {
            Err(type_error(vm, format_args!("the prototype of {} is not an object", describe(constructor))))
        }
    }
}
