//! Work that is put off until no script is running.
//!
//! A *job*, such as a promise's reaction, runs as soon as the script and the earlier jobs have ended. A *task*, such as
//! a timer, waits for its time or for another thread, and runs only if the host asks for it with [`run_next_task`].

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use patas_heap::Tracer;
use patas_vm::{Realm, Result, Value, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::agent;

/// How soon a sleeping thread notices an interrupt.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The room that an empty queue keeps.
const RETAINED_JOBS: usize = 4096;

/// What a job does with its values.
pub type Work = fn(&mut Vm, [Value; 3]) -> Result<()>;

struct Job {
    work: Work,
    values: [Value; 3],
    realm: Realm,
}

impl Job {
    fn run(self, vm: &mut Vm) -> Result<()> {
        vm.in_realm(self.realm, |vm| (self.work)(vm, self.values))
    }
}

/// Names a task until it runs or is cancelled. Later tasks have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId(pub u64);

/// Makes a task due at once, from any thread.
pub struct Waker(TaskId, Sender<TaskId>);

impl Waker {
    /// Does nothing if the task, or its runtime, has gone.
    pub fn wake(&self) {
        _ = self.1.send(self.0);
    }
}

#[derive(Default)]
pub(crate) struct Queues {
    jobs: RefCell<VecDeque<Job>>,
    tasks: RefCell<FxHashMap<TaskId, (Job, Option<Instant>)>>,
    deadlines: RefCell<BTreeSet<(Instant, TaskId)>>,
    /// The tasks that are not worth waiting for.
    dormant: RefCell<FxHashSet<TaskId>>,
    last_task: Cell<u64>,
    wakings: OnceCell<(Sender<TaskId>, Receiver<TaskId>)>,
}

impl Queues {
    pub fn trace(&self, tracer: &mut Tracer) {
        let (mut jobs, mut tasks) = (self.jobs.borrow_mut(), self.tasks.borrow_mut());
        for job in jobs.iter_mut().chain(tasks.values_mut().map(|(job, _)| job)) {
            tracer.label_global("job or timer").visit_all(&mut job.values);
            tracer.label("realm").visit_pinned(job.realm);
        }
    }

    /// Roughly, with the tables that go with a task here and in a host.
    pub fn bytes(&self) -> usize {
        const TASK_BYTES: usize = 2 * size_of::<(TaskId, Job, Option<Instant>)>();
        self.jobs.borrow().capacity() * size_of::<Job>() + self.tasks.borrow().capacity() * TASK_BYTES
    }

    fn take_task(&self, id: TaskId) -> Option<Job> {
        let (job, deadline) = self.tasks.borrow_mut().remove(&id)?;
        deadline.inspect(|&deadline| _ = self.deadlines.borrow_mut().remove(&(deadline, id)));
        self.dormant.borrow_mut().remove(&id);
        Some(job)
    }

    /// Blocks until some task may be due. `None` if none ever will be.
    fn wait(&self, vm: &mut Vm) -> Result<Option<TaskId>> {
        let (_, wakings) = self.wakings.get_or_init(channel);
        let next = self.deadlines.borrow().first().copied();
        if next.is_none() && self.dormant.borrow().len() == self.tasks.borrow().len() {
            return Ok(wakings.try_recv().ok());
        }
        loop {
            vm.check_interrupt()?;
            let left = next
                .map_or(Duration::MAX, |(deadline, _)| deadline.saturating_duration_since(Instant::now()));
            match wakings.recv_timeout(left.min(POLL_INTERVAL)) {
                Ok(id) => return Ok(Some(id)),
                Err(_) if left <= POLL_INTERVAL => return Ok(next.map(|(_, id)| id)),
                Err(_) => {}
            }
        }
    }
}

/// Adds a job of the current realm. It keeps its values alive.
#[inline]
pub fn enqueue(vm: &Vm, work: Work, values: [Value; 3]) {
    let agent = agent(vm);
    let is_full = |jobs: &VecDeque<Job>| jobs.len() == jobs.capacity();
    if is_full(&agent.queues.jobs.borrow()) {
        add(vm, |queues| queues.jobs.borrow_mut().reserve(1));
    }
    agent.queues.jobs.borrow_mut().push_back(Job { work, values, realm: vm.realm() });
    vm.heap.write_barrier(agent.cell());
}

/// Tells the heap of what `addition` stores in the queues, and of the room that they gain. It never collects.
#[inline(never)]
fn add<T>(vm: &Vm, addition: impl FnOnce(&Queues) -> T) -> T {
    let agent = agent(vm);
    let (before, result) = (agent.queues.bytes(), addition(&agent.queues));
    vm.heap.add_external_bytes(agent.queues.bytes().saturating_sub(before));
    vm.heap.write_barrier(agent.cell());
    result
}

/// Runs jobs until there are none, or one throws.
pub fn run_jobs(vm: &mut Vm) -> Result<()> {
    let agent = agent(vm);
    loop {
        crate::builtins::collections::between_jobs(vm);
        let Some(job) = agent.queues.jobs.borrow_mut().pop_front() else {
            agent.queues.jobs.borrow_mut().shrink_to(RETAINED_JOBS);
            return Ok(());
        };
        job.run(vm)?;
        vm.check_interrupt()?;
    }
}

/// Drops the jobs, of which there may be no end. Tasks stay.
pub(crate) fn abandon_jobs(vm: &Vm) {
    agent(vm).queues.jobs.take();
}

/// Adds a task that is due after `delay`, or as soon as its [`waker`] says.
pub fn schedule(vm: &Vm, delay: Option<Duration>, work: Work, values: [Value; 3]) -> TaskId {
    let job = Job { work, values, realm: vm.realm() };
    let deadline = delay.and_then(|delay| Instant::now().checked_add(delay));
    add(vm, |queues| {
        queues.last_task.update(|last| last + 1);
        let id = TaskId(queues.last_task.get());
        queues.tasks.borrow_mut().insert(id, (job, deadline));
        queues.deadlines.borrow_mut().extend(deadline.map(|deadline| (deadline, id)));
        id
    })
}

/// Does nothing if the task has run.
pub fn cancel(vm: &Vm, task: TaskId) {
    agent(vm).queues.take_task(task);
}

/// Says of a task with no delay that only this thread can wake it, so that [`run_next_task`] does not wait for it alone.
pub fn make_dormant(vm: &Vm, task: TaskId) {
    let queues = &agent(vm).queues;
    if queues.tasks.borrow().contains_key(&task) {
        queues.dormant.borrow_mut().insert(task);
    }
}

/// What another thread needs to make a task due.
pub fn waker(vm: &Vm, task: TaskId) -> Waker {
    Waker(task, agent(vm).queues.wakings.get_or_init(channel).0.clone())
}

/// When the earliest task that has a delay is due.
pub fn next_deadline(vm: &Vm) -> Option<Instant> {
    agent(vm).queues.deadlines.borrow().first().map(|&(deadline, _)| deadline)
}

/// Waits for the next task, and runs it and then the jobs that it leaves. False if no task will be due.
pub fn run_next_task(vm: &mut Vm) -> Result<bool> {
    let agent = agent(vm);
    while !agent.queues.tasks.borrow().is_empty()
        && let Some(id) = agent.queues.wait(vm)?
    {
        if let Some(task) = agent.queues.take_task(id) {
            task.run(vm)?;
            run_jobs(vm)?;
            return Ok(true);
        }
    }
    Ok(false)
}
