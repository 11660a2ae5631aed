//! What a call instruction has called.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;

use patas_bytecode::{CallId, Register};
use patas_heap::{Survivors, Trace, Tracer};
use patas_layout::{Address, KindsSeen, Value};

use crate::{Closure, Function, Result, Stub, Vm};

/// What one call instruction has called so far. It only ever widens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallTarget {
    /// The call has never run.
    Unreached,
    /// Always this closure.
    Closure(Closure),
    /// Several closures of this function.
    Function(Function),
    /// Several functions, or something that is no closure, or a function that has since been collected.
    Many,
}

/// A call's feedback. It keeps no callee alive.
///
/// A call needs [`Vm::record_call`] unless one of these holds: the callee's bits are `known_callee`; or
/// `known_function` is [`CallSite::ANY_FUNCTION`]; or the callee is a closure whose function is at that address.
#[repr(C)]
pub struct CallSite {
    /// A closure, or [`Value::THROWN`], which no callee equals.
    known_callee: Cell<Value>,
    known_function: Cell<Address>,
    /// The kinds of its results. Tiers record these.
    pub results: KindsSeen,
    /// How often it has run. Tiers count these, and it wraps.
    pub hits: Cell<u32>,
    /// How often its intrinsic has been asked for stubs, or `None` once that is often enough.
    lessons: Cell<Option<u8>>,
    target: Cell<CallTarget>,
    intrinsics: RefCell<Vec<Stub>>,
}

impl Default for CallSite {
    fn default() -> Self {
        Self {
            known_callee: Cell::new(Value::THROWN),
            known_function: Cell::new(0),
            results: KindsSeen::default(),
            hits: Cell::new(0),
            lessons: Cell::new(Some(0)),
            target: Cell::new(CallTarget::Unreached),
            intrinsics: RefCell::default(),
        }
    }
}

impl CallSite {
    /// In place of the known function's address, once no callee can teach anything.
    pub const ANY_FUNCTION: Address = 1;

    /// Where generated code finds the one closure that it has called, in bytes.
    pub const KNOWN_CALLEE_OFFSET: usize = offset_of!(Self, known_callee);
    /// Of the address of the one function that it has called, or zero, or [`Self::ANY_FUNCTION`].
    pub const KNOWN_FUNCTION_OFFSET: usize = offset_of!(Self, known_function);
    /// Of [`hits`](Self::hits), in bytes.
    pub const HITS_OFFSET: usize = offset_of!(Self, hits);

    /// What an optimiser may guess the next callee to be.
    pub fn target(&self) -> CallTarget {
        self.target.get()
    }

    /// Whether this is the one closure that the call has always had.
    #[inline]
    pub fn always_calls(&self, callee: Value) -> bool {
        self.known_callee.get() == callee
    }

    /// Whether calling a closure of this function would teach nothing new.
    #[inline]
    pub fn expects(&self, function: Function) -> bool {
        let known = self.known_function.get();
        known == Self::ANY_FUNCTION || known == function.address()
    }

    /// Stubs that do the work of the one native function that this calls. No tier that counts ever runs
    /// them, so each is credited with the call's own count.
    pub fn intrinsics(&self) -> Vec<Stub> {
        self.intrinsics.borrow().iter().for_each(|stub| stub.link.hits.set(self.hits.get()));
        let is_valid = |stub: &Stub| stub.watchpoints.iter().all(|watchpoint| watchpoint.is_valid());
        self.intrinsics.borrow().iter().copied().filter(is_valid).collect()
    }

    /// Asks the intrinsic for stubs again, since those so far have not been enough.
    pub fn relearn(&self) {
        self.lessons.set(Some(0));
        self.set_target(self.target());
    }

    fn is_learning(&self) -> bool {
        let CallTarget::Closure(closure) = self.target() else { return false };
        self.lessons.get().is_some() && closure.function().native().is_some_and(|it| it.intrinsic.is_some())
    }

    fn set_target(&self, target: CallTarget) {
        self.target.set(target);
        let (callee, function) = match target {
            CallTarget::Closure(closure) if !self.is_learning() => (closure.value(), 0),
            CallTarget::Closure(_) | CallTarget::Unreached => (Value::THROWN, 0),
            CallTarget::Function(function) => (Value::THROWN, function.address()),
            CallTarget::Many => (Value::THROWN, Self::ANY_FUNCTION),
        };
        self.known_callee.set(callee);
        self.known_function.set(function);
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        self.intrinsics.trace(tracer);
    }

    pub(crate) fn sweep_weak(&self, survivors: &Survivors) {
        let by_function = |function: Function| {
            self.set_target(if survivors.is_live(function) {
                CallTarget::Function(function)
            } else {
                CallTarget::Many
            });
        };
        match self.target() {
            CallTarget::Closure(closure) => match survivors.updated(closure) {
                Some(moved) => self.set_target(CallTarget::Closure(moved)),
                None => by_function(closure.function()),
            },
            CallTarget::Function(function) => by_function(function),
            CallTarget::Unreached | CallTarget::Many => {}
        }
    }
}

impl Vm {
    /// What the [intrinsic](crate::Intrinsic) of `getter` writes for a call with no arguments, if it has one. A
    /// site's generator can use it in place of that call.
    pub fn intrinsic_of_getter(&mut self, getter: Closure, receiver: Value) -> Option<crate::Draft> {
        let (function, padding) = (getter.function(), self.conventions.padding);
        let intrinsic = function.native()?.intrinsic?;
        let ask = |vm: &mut Self, arguments| Ok(vm.in_realm(function.realm, |vm| intrinsic(vm, arguments)));
        let written = self.write_frame(getter.value(), receiver, padding, []);
        written.and_then(|()| self.with_arguments(ask)).map_err(|_| self.take_exception()).ok()?
    }

    /// Learns from the call whose frame is written at the top of the register stack.
    #[cold]
    pub fn record_call(&mut self, caller: Function, call: CallId) -> Result<()> {
        let site = &caller.body().expect("the caller is running").calls[call];
        let callee = Closure::from_value(self.top().get(Register::CALLEE));
        let target = match (site.target(), callee) {
            (CallTarget::Unreached, Some(callee)) => CallTarget::Closure(callee),
            (CallTarget::Closure(known), Some(callee)) if known == callee => CallTarget::Closure(callee),
            (CallTarget::Closure(known), Some(callee)) if known.function() == callee.function() => {
                CallTarget::Function(callee.function())
            }
            (CallTarget::Function(known), Some(callee)) if known == callee.function() => {
                CallTarget::Function(known)
            }
            _ => CallTarget::Many,
        };
        site.set_target(target);
        self.heap.write_barrier(caller.cell());

        let function = callee.map(Closure::function).filter(|_| site.is_learning());
        let Some((realm, Some(intrinsic))) = function.and_then(|it| Some((it.realm, it.native()?.intrinsic)))
        else {
            return Ok(());
        };
        let limits = self.options.thresholds.sites;
        site.lessons.update(|lessons| lessons.filter(|&it| it < limits.intrinsic_lessons).map(|it| it + 1));
        site.set_target(target);
        self.with_arguments(|vm, arguments| {
            let is_new = |draft: &crate::Draft| {
                let stubs = site.intrinsics.borrow();
                let fits = draft.program.inputs == 1 + arguments.len();
                fits && stubs.len() < limits.max_intrinsic_stubs.into()
                    && !stubs.iter().any(|stub| stub.is(draft))
            };
            if let Some(draft) = vm.in_realm(realm, |vm| intrinsic(vm, arguments)).filter(is_new) {
                let stub = vm.new_stub(draft, None);
                site.intrinsics.borrow_mut().push(stub);
                vm.heap.write_barrier(caller.cell());
            }
            Ok(())
        })
    }
}
