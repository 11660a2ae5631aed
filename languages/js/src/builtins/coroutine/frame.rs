//! A suspended call, as [the compiler lays it out](patas_js_compiler::coroutine).

use patas_bytecode::RESUME_POINT;
use patas_js_compiler::coroutine::{CLOSURE, OWNER, SENT, SIGNAL, Signal};
use patas_vm::{Environment, Object, Result, Value, Vm};

use crate::library::record;
use crate::value::UNDEFINED;

#[derive(Clone, Copy)]
pub struct Frame(Environment);

impl Frame {
    /// Where a generator of either kind holds its frame, and undefined once it has ended.
    pub const SLOT: u8 = 0;

    #[inline]
    pub fn from_value(value: Value) -> Self {
        Self(record::nested(value))
    }

    #[inline]
    pub fn value(self) -> Value {
        self.0.value()
    }

    /// Makes it a call of `closure`, for a generator or a promise.
    pub fn open(self, vm: &Vm, closure: Value, owner: Object) {
        self.0.set(vm, CLOSURE.into(), closure);
        self.0.set(vm, OWNER.into(), owner.into());
    }

    pub fn attach(self, vm: &Vm, generator: Object) {
        generator.set_reserved(vm, Self::SLOT, self.value());
    }

    /// `None` if the generator has ended.
    #[inline]
    pub fn of(generator: Object) -> Option<Self> {
        Environment::from_value(generator.reserved(Self::SLOT)).map(Self)
    }

    /// Ends a generator.
    pub fn detach(vm: &Vm, generator: Object) {
        generator.set_reserved(vm, Self::SLOT, UNDEFINED);
    }

    #[inline]
    pub fn closure(self) -> Value {
        self.0.get(CLOSURE.into())
    }

    #[inline]
    pub fn owner(self) -> Object {
        record::object(self.0.get(OWNER.into()))
    }

    #[inline]
    pub(super) fn is_suspended(self) -> bool {
        self.0.get(RESUME_POINT.into()) != Value::HOLE
    }

    /// A generator that has not started has no handlers, and ends at any signal but `Next`.
    #[inline]
    pub(super) fn accepts(self, signal: Signal) -> bool {
        signal == Signal::Next || self.0.get(RESUME_POINT.into()) != Value::int32(0)
    }

    /// Sets what its `yield` or `await` does next.
    #[inline]
    pub(super) fn send(self, vm: &Vm, signal: Signal, value: Value) {
        self.0.set(vm, SENT.into(), value);
        self.0.set(vm, SIGNAL.into(), signal.value());
    }

    /// Runs it until it suspends again or ends.
    #[inline]
    pub fn resume(self, vm: &mut Vm, signal: Signal, value: Value) -> Result<Value> {
        self.send(vm, signal, value);
        vm.call_with(self.closure(), UNDEFINED, self.value(), [])
    }
}
