//! Runs the bodies of modules, dependencies first.
//!
//! The walk is Tarjan's, since the modules of a cycle finish or fail together. A module is *asynchronous* if it has a
//! top-level `await` or depends on one that is still waiting. It then runs when the last of those has ended, and
//! modules that become ready together run in the order that the walk met them.

use std::cell::{Cell, RefCell};

use patas_heap::{Trace, Tracer};
use patas_js_compiler::FunctionFlags;
use patas_vm::{Arguments, Closure, Object, Result, Thrown, Value, Vm};

use super::record::{Binding, Module};
use crate::library::{Builtin, builtin};
use crate::promise;
use crate::value::UNDEFINED;
use crate::{function, globals, jobs};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Unlinked,
    Linked,
    /// The walk has met it, and not yet left its cycle.
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

/// Who is told when a module has ended.
#[derive(Clone, Copy)]
pub(super) enum Waiter {
    /// It hears only of an error, which is thrown.
    Host,
    /// The promise of an `import()` of this module.
    Import(Object, Module),
}

/// How far a module has got.
#[derive(Default)]
pub(super) struct Progress {
    status: Cell<Status>,
    error: Cell<Option<Value>>,
    /// The least place on the walk's stack that it leads to.
    lowest_reached: Cell<usize>,
    /// The first module of its cycle that the walk met.
    cycle_root: Cell<Option<Module>>,
    /// Its turn among the asynchronous modules, until it has ended.
    async_order: Cell<Option<u64>>,
    pending_dependencies: Cell<usize>,
    /// Those that count it as a pending dependency.
    dependents: RefCell<Vec<Module>>,
    waiters: RefCell<Vec<Waiter>>,
}

impl Trace for Progress {
    fn trace(&self, tracer: &mut Tracer) {
        self.error.trace(tracer);
        for waiter in self.waiters.borrow_mut().iter_mut() {
            if let Waiter::Import(promise, _) = waiter {
                tracer.visit(promise);
            }
        }
    }
}

impl Progress {
    pub fn is_linked(&self) -> bool {
        self.status.get() != Status::Unlinked
    }

    pub fn mark_linked(&self) {
        self.status.set(Status::Linked);
    }

    pub fn is_waiting(&self) -> bool {
        self.status.get() == Status::EvaluatingAsync
    }

    /// Its own error, or else that of its cycle.
    fn failure(&self) -> Option<Value> {
        self.error.get().or_else(|| self.cycle_root.get()?.progress.error.get())
    }
}

/// Evaluate. It throws if the module has failed by the time that it returns; otherwise `waiter` is told in a job.
pub(super) fn evaluate(vm: &mut Vm, module: Module, waiter: Waiter) -> Result<()> {
    let mut stack = Vec::new();
    if let Err(Thrown) = walk(vm, module, &mut stack) {
        let error = vm.take_exception();
        stack.into_iter().for_each(|module| finish(vm, module, Some(error)));
        return Err(vm.throw(error));
    }
    let root = module.progress.cycle_root.get().unwrap_or(module);
    if root.progress.is_waiting() {
        root.progress.waiters.borrow_mut().push(waiter);
        vm.heap.write_barrier(root.cell());
    } else {
        tell(vm, waiter, None);
    }
    Ok(())
}

/// A module that the walk is inside.
struct Visit {
    module: Module,
    /// Its place on the stack of modules whose cycles are still open.
    place: usize,
    dependencies_done: usize,
}

/// InnerModuleEvaluation. After an error, `stack` has the modules that fail with it.
fn walk(vm: &mut Vm, root: Module, stack: &mut Vec<Module>) -> Result<()> {
    let (mut path, mut next) = (Vec::new(), root);
    loop {
        if next.progress.status.get() == Status::Linked {
            next.progress.status.set(Status::Evaluating);
            next.progress.lowest_reached.set(stack.len());
            path.push(Visit { module: next, place: stack.len(), dependencies_done: 0 });
            stack.push(next);
        } else if let Some(error) = next.progress.failure() {
            return Err(vm.throw(error));
        } else if let Some(visit) = path.last_mut() {
            note_dependency(visit.module, next);
            visit.dependencies_done += 1;
        } else {
            return Ok(());
        }
        let &Visit { module, place, dependencies_done } = path.last().expect("the walk is inside a module");
        if let Some(&dependency) = module.dependencies().get(dependencies_done) {
            next = dependency;
            continue;
        }
        run_or_put_off(vm, module)?;
        if module.progress.lowest_reached.get() == place {
            stack.drain(place..).for_each(|member| leave_cycle(member, module));
        }
        // The next round tells its importer of it.
        path.pop();
        next = module;
    }
}

fn note_dependency(importer: Module, mut dependency: Module) {
    if dependency.progress.status.get() == Status::Evaluating {
        importer.progress.lowest_reached.update(|it| it.min(dependency.progress.lowest_reached.get()));
    } else {
        dependency = dependency.progress.cycle_root.get().expect("the walk has left its cycle");
    }
    if dependency.progress.async_order.get().is_some() {
        importer.progress.pending_dependencies.update(|count| count + 1);
        dependency.progress.dependents.borrow_mut().push(importer);
    }
}

fn run_or_put_off(vm: &mut Vm, module: Module) -> Result<()> {
    let is_ready = module.progress.pending_dependencies.get() == 0;
    if !is_ready || has_await(module) {
        let count = &globals(vm).modules.async_count;
        module.progress.async_order.set(Some(count.replace(count.get() + 1)));
    }
    if is_ready { run_body(vm, module) } else { Ok(()) }
}

fn leave_cycle(member: Module, root: Module) {
    let is_async = member.progress.async_order.get().is_some();
    member.progress.status.set(if is_async { Status::EvaluatingAsync } else { Status::Evaluated });
    member.progress.cycle_root.set(Some(root));
}

fn has_await(module: Module) -> bool {
    module.body.is_some_and(|body| function::flags(body).contains(FunctionFlags::ASYNC))
}

fn run_body(vm: &mut Vm, module: Module) -> Result<()> {
    fn held(arguments: Arguments) -> Module {
        Module::from_value(arguments.closure().environment().get(0)).expect("the closure holds its module")
    }
    static FULFILLED: Builtin = Builtin::function(builtin("", 0, |vm, it| {
        fulfil(vm, held(it));
        Ok(UNDEFINED)
    }));
    static REJECTED: Builtin = Builtin::function(builtin("", 1, |vm, it| {
        reject(vm, held(it), it.get(0));
        Ok(UNDEFINED)
    }));

    let Some(body) = module.body else { return Ok(()) };
    let closure = Closure::new(vm, body, vm.root_environment());
    let result = function::call(vm, closure.into(), UNDEFINED, &[])?;
    if has_await(module) {
        let ended = Object::from_value(result).expect("an async function gives a promise");
        let fulfilled = FULFILLED.close_over(vm, [module.value()]);
        let rejected = REJECTED.close_over(vm, [module.value()]);
        promise::then(vm, ended, fulfilled.into(), rejected.into())?;
    }
    Ok(())
}

/// AsyncModuleExecutionFulfilled.
fn fulfil(vm: &mut Vm, module: Module) {
    if !module.progress.is_waiting() {
        return;
    }
    finish(vm, module, None);
    for ready in ready_dependents(module).into_iter().filter(|ready| ready.progress.is_waiting()) {
        match run_body(vm, ready) {
            Ok(()) if has_await(ready) => {}
            Ok(()) => finish(vm, ready, None),
            Err(Thrown) => {
                let error = vm.take_exception();
                reject(vm, ready, error);
            }
        }
    }
}

/// GatherAvailableAncestors, in the order that they are to run.
fn ready_dependents(ended: Module) -> Vec<Module> {
    let (mut ready, mut ending) = (Vec::new(), vec![ended]);
    while let Some(module) = ending.pop() {
        for &dependent in
            module.progress.dependents.borrow().iter().filter(|it| it.progress.failure().is_none())
        {
            dependent.progress.pending_dependencies.update(|count| count - 1);
            if dependent.progress.pending_dependencies.get() == 0 {
                ready.push(dependent);
                ending.extend((!has_await(dependent)).then_some(dependent));
            }
        }
    }
    ready.sort_unstable_by_key(|module| module.progress.async_order.get());
    ready
}

/// AsyncModuleExecutionRejected.
fn reject(vm: &mut Vm, module: Module, error: Value) {
    let mut failing = vec![module];
    while let Some(module) = failing.pop() {
        if module.progress.is_waiting() {
            finish(vm, module, Some(error));
            failing.extend(module.progress.dependents.borrow().iter().rev());
        }
    }
}

fn finish(vm: &Vm, module: Module, error: Option<Value>) {
    module.progress.status.set(Status::Evaluated);
    module.progress.async_order.set(None);
    module.progress.error.set(error);
    vm.heap.write_barrier(module.cell());
    module.progress.waiters.take().into_iter().for_each(|waiter| tell(vm, waiter, error));
}

/// It allocates nothing in the heap.
pub(super) fn tell(vm: &Vm, waiter: Waiter, error: Option<Value>) {
    fn as_promise(value: Value) -> Object {
        Object::from_value(value).expect("the job holds a promise")
    }
    match (waiter, error) {
        (Waiter::Host, None) => {}
        (Waiter::Host, Some(error)) => jobs::enqueue(vm, |vm, [error, ..]| Err(vm.throw(error)), [error; 3]),
        (Waiter::Import(import, module), None) => {
            let work: jobs::Work = |vm, [import, module, _]| {
                let module = Module::from_value(module).expect("the job holds a module");
                let namespace = Binding::namespace_of(vm, module).value();
                promise::resolve(vm, as_promise(import), namespace);
                Ok(())
            };
            jobs::enqueue(vm, work, [import.into(), module.value(), UNDEFINED]);
        }
        (Waiter::Import(import, _), Some(error)) => {
            let work: jobs::Work = |vm, [import, error, _]| {
                promise::reject(vm, as_promise(import), error);
                Ok(())
            };
            jobs::enqueue(vm, work, [import.into(), error, UNDEFINED]);
        }
    }
}
