//! Sampled allocations: who makes what, when, and how long it lives.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use patas_heap::{Cell, CollectionKind, Survivors};
use patas_layout::WORD;
use patas_vm::{GuestFrame, Observer, Vm};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::call_tree::{CallTree, NodeId};
use crate::snapshot::sort_of;
use crate::weak::WeakCells;
use crate::{CallId, Stacks};

/// The mean distance between picks starts small, so that a short run has enough of them, and doubles with every so
/// many, so that a long run pays little.
const FIRST_MEAN_BYTES: usize = 16 << 10;
const LAST_MEAN_BYTES: usize = 2 << 20;
const PICKS_PER_DOUBLING: usize = 256;

/// What became of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// A collection at this time found it dead, before it had grown old.
    DiedYoung(Duration),
    /// The same, after it had grown old.
    DiedOld(Duration),
    /// It was alive at the end.
    Survived,
}

/// One allocation that stands for many.
#[derive(Clone, Debug)]
pub struct Allocation {
    /// From the start of the profile.
    pub at: Duration,
    /// Who made it.
    pub stack: Option<CallId>,
    /// Such as its class.
    pub sort: Rc<str>,
    /// How many bytes it stands for: its own, divided by its chance of being picked.
    pub bytes: u64,
    /// As far as collections have found.
    pub fate: Fate,
}

/// What an [`AllocationProfiler`] has found.
pub struct AllocationProfile {
    /// What its times count from.
    pub started: Instant,
    /// In order.
    pub allocations: Vec<Allocation>,
    /// What they refer to.
    pub stacks: Stacks,
}

/// Samples the cells that one runtime allocates, and follows each until it dies. It does not see memory outside the
/// heap, such as that of buffers, or cells that are born old, such as shapes and interned strings.
///
/// ```
/// use patas_profile::Fate;
///
/// let mut engine = patas::Builder::standard().build(&patas::js::JavaScript)?;
/// let profiler = engine.profile_allocations()?;
/// engine.run(patas::Source::new("a.js", "class Leaf {} var kept = Array.from({ length: 1e5 }, () => new Leaf)"))?;
/// let profile = engine.finish_allocation_profile(profiler);
/// assert!(profile.allocations.iter().any(|it| &*it.sort == "Leaf" && it.fate == Fate::Survived));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "it samples until it is finished"]
pub struct AllocationProfiler(Rc<Watcher>);

struct Watcher(RefCell<Progress>);

struct Progress {
    profile: AllocationProfile,
    sorts: IndexSet<Rc<str>>,
    /// The time, the stack and the mean of a pick whose cell is yet to come.
    pending: Option<(Duration, Option<CallId>, usize)>,
    last_stack: LastStack,
    /// The mean that the distance to the next pick was drawn with.
    mean_bytes: usize,
    /// Each with its index among the allocations.
    alive: WeakCells<usize>,
}

/// One pick's stack is mostly that of the pick before, whose calls need not be looked up again.
#[derive(Default)]
struct LastStack {
    base: Option<CallId>,
    /// Outermost first, each with the stack that ends in it.
    levels: Vec<(GuestFrame, Option<CallId>)>,
}

impl LastStack {
    /// Becomes the stack of guest calls that `vm` has now.
    fn update(&mut self, vm: &Vm, stacks: &mut Stacks) -> Option<CallId> {
        let mut frames = Vec::with_capacity(Stacks::MAX_DEPTH);
        vm.for_each_frame(|frame| {
            frames.push(frame);
            if frames.len() < Stacks::MAX_DEPTH { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        frames.reverse();
        let base = stacks.base(frames.len() == Stacks::MAX_DEPTH);
        if std::mem::replace(&mut self.base, base) != base {
            self.levels.clear();
        }
        let shared = frames.iter().zip(&self.levels).take_while(|(new, (old, _))| *new == old).count();
        self.levels.truncate(shared);
        frames[shared..].iter().fold(self.levels.last().map_or(base, |level| level.1), |caller, &frame| {
            let stack = stacks.push(caller, (frame.function, frame.position), Some(frame.tier), false);
            self.levels.push((frame, stack));
            stack
        })
    }
}

impl AllocationProfiler {
    /// # Errors
    /// If the runtime has one already.
    pub fn start(vm: &mut Vm) -> io::Result<Self> {
        if vm.observer::<Watcher>().is_some() {
            return Err(io::Error::other("this runtime's allocations are being sampled already"));
        }
        let (sorts, pending, last_stack, alive) = Default::default();
        let (profile, mean_bytes) = (empty_profile(), FIRST_MEAN_BYTES);
        let progress = Progress { profile, sorts, pending, last_stack, mean_bytes, alive };
        let watcher = Rc::new(Watcher(progress.into()));
        vm.observe(watcher.clone());
        vm.heap.sample_allocations(&mut vm.context.allocator, Some(FIRST_MEAN_BYTES));
        Ok(Self(watcher))
    }

    /// Collects, to see what has survived, and stops sampling. `vm` is the one that it was started with.
    pub fn finish(self, vm: &mut Vm) -> AllocationProfile {
        patas_heap::wipe_dead_stack();
        vm.collect(CollectionKind::Major);
        self.stop(vm)
    }

    /// As [`finish`](Self::finish), without the collection. Some dead cells will pass for survivors, which makes no
    /// difference to a `.heapprofile`.
    pub fn stop(self, vm: &mut Vm) -> AllocationProfile {
        vm.heap.sample_allocations(&mut vm.context.allocator, None);
        vm.stop_observing(&*self.0);
        std::mem::replace(&mut self.0.0.borrow_mut().profile, empty_profile())
    }
}

fn empty_profile() -> AllocationProfile {
    AllocationProfile { started: Instant::now(), allocations: Vec::new(), stacks: Stacks::default() }
}

impl Observer for Watcher {
    fn allocation_picked(&self, vm: &mut Vm) {
        let Progress { profile, pending, last_stack, mean_bytes, .. } = &mut *self.0.borrow_mut();
        let stacks = &mut profile.stacks;
        let mut stack = last_stack.update(vm, stacks);
        if let Some(native) = vm.running_native() {
            stack = stacks.push(stack, (native, Default::default()), None, false);
        }
        *pending = Some((profile.started.elapsed(), stack, *mean_bytes));
        if (profile.allocations.len() + 1).is_multiple_of(PICKS_PER_DOUBLING) {
            *mean_bytes = (*mean_bytes * 2).min(LAST_MEAN_BYTES);
            vm.heap.set_sampling_mean(*mean_bytes);
        }
    }

    fn picked_cell(&self, vm: &Vm, cell: Cell) {
        let Progress { profile, sorts, pending, alive, .. } = &mut *self.0.borrow_mut();
        let Some((at, stack, mean_bytes)) = pending.take() else { return };
        let own = (cell.words() * WORD) as f64;
        let chance = -(-own / mean_bytes as f64).exp_m1();
        let (index, _) = sorts.insert_full(sort_of(vm, cell).into());
        alive.push(&vm.heap, cell, profile.allocations.len());
        let (sort, bytes) = (sorts[index].clone(), (own / chance) as u64);
        profile.allocations.push(Allocation { at, stack, sort, bytes, fate: Fate::Survived });
    }

    fn before_collection(&self, vm: &Vm, kind: CollectionKind) {
        let Progress { last_stack, alive, .. } = &mut *self.0.borrow_mut();
        alive.before_collection(&vm.heap);
        // Other functions may get the addresses of those that die.
        if kind == CollectionKind::Major {
            last_stack.levels.clear();
        }
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        let Progress { profile, alive, .. } = &mut *self.0.borrow_mut();
        let now = profile.started.elapsed();
        alive.sweep(survivors, |cell, index| {
            profile.allocations[index].fate =
                if cell.is_young() { Fate::DiedYoung(now) } else { Fate::DiedOld(now) };
        });
    }
}

/// The DevTools protocol's `HeapProfiler.SamplingHeapProfile`.
#[derive(Serialize)]
struct HeapProfile<'a> {
    head: Node<'a>,
    samples: Vec<HeapSample>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'a> {
    call_frame: &'a RawValue,
    self_size: u64,
    id: NodeId,
    children: Vec<Node<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HeapSample {
    size: u64,
    node_id: NodeId,
    ordinal: usize,
}

impl AllocationProfile {
    /// Writes a `.heapprofile` of all that was allocated, whether or not it survived.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let tree = CallTree::new(&self.stacks);
        let sample = |(ordinal, it): (_, &Allocation)| HeapSample {
            size: it.bytes,
            node_id: tree.node_of(it.stack),
            ordinal,
        };
        let samples: Vec<_> = (1..).zip(&self.allocations).map(sample).collect();
        let children = tree.children();
        let (mut nodes, mut sizes): (Vec<_>, Vec<_>) = children.iter().map(|_| (None, 0)).unzip();
        samples.iter().for_each(|sample| sizes[sample.node_id.0] += sample.size);
        // Children come after their parents.
        for (index, children) in children.iter().enumerate().rev() {
            let children = children.iter().filter_map(|child| nodes[child.0].take()).collect();
            let id = NodeId(index);
            nodes[index] =
                Some(Node { call_frame: tree.call_frame(id), self_size: sizes[index], id, children });
        }
        let head = nodes.swap_remove(CallTree::ROOT.0).expect("the root is no child");
        Ok(serde_json::to_writer(output, &HeapProfile { head, samples })?)
    }
}
