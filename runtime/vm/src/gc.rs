//! Allocation that collects when the heap asks for it, and the roots that a collection starts from.

use std::collections::BTreeMap;

use patas_heap::{
    AllocError, Cell, CollectFirst, Collection, CollectionKind, Fixed, Heap, RootedVec, Roots, Scratch,
    Survivors, Trace, Tracer,
};
use patas_layout::cell::CellKind;
use patas_layout::context::Allocator;
use patas_layout::{Address, Value};
use rustc_hash::FxHashSet;

use crate::exception::Exception;
use crate::object::Objects;
use crate::observer::Observers;
use crate::stack::RegisterStack;
use crate::string::Strings;
use crate::watchpoint::Watchpoints;
use crate::{Code, Environment, Event, Fault, Realm, Result, Vm, Work};

impl Vm {
    /// A small young cell of which only the header is written.
    ///
    /// # Safety
    /// `words` must be within `MIN_WORDS..=MAX_SMALL_WORDS`, and every traced word must be written before
    /// the next collection.
    #[inline]
    pub unsafe fn allocate_uninit(&mut self, kind: CellKind, tag: u32, words: usize) -> Cell {
        loop {
            // SAFETY: the caller fills the cell.
            match unsafe { self.heap.allocate_uninit(&mut self.context.allocator, kind, tag, words) } {
                Ok(cell) => return cell,
                Err(CollectFirst(collection)) => self.attend_to_heap(collection),
            }
        }
    }

    /// A young cell of any size, of which only the header need be written.
    ///
    /// # Safety
    /// `words` must be at least `MIN_WORDS`, and every traced word must be written before the next collection.
    #[inline]
    pub(crate) unsafe fn allocate_any_uninit(
        &mut self,
        kind: CellKind,
        tag: u32,
        words: usize,
    ) -> Result<Cell> {
        if words > patas_heap::MAX_SMALL_WORDS {
            return self.allocate(kind, tag, words);
        }
        // SAFETY: the cell is small, and the rest is the caller's promise.
        Ok(unsafe { self.allocate_uninit(kind, tag, words) })
    }

    /// A zeroed young cell of any size.
    #[inline]
    pub fn allocate(&mut self, kind: CellKind, tag: u32, words: usize) -> Result<Cell> {
        loop {
            match self.heap.allocate(&mut self.context.allocator, kind, tag, words) {
                Ok(cell) => return Ok(cell),
                Err(AllocError::CollectFirst(collection)) => self.attend_to_heap(collection),
                Err(AllocError::OutOfMemory) => return Err(self.fault(Fault::OutOfMemory)),
            };
        }
    }

    /// As [`Vm::allocate`], with `values` written from `offset` on. They need not be rooted.
    #[inline]
    pub(crate) fn allocate_with(
        &mut self,
        kind: CellKind,
        tag: u32,
        words: usize,
        offset: usize,
        values: &[Value],
    ) -> Result<Cell> {
        let fill = |vm: &Self, cell: Cell, values: &[Value]| {
            let offsets = (offset..).step_by(size_of::<Value>());
            values.iter().zip(offsets).for_each(|(&value, at)| cell.set_value(&vm.heap, at, value));
            cell
        };
        if let Ok(cell) = self.heap.allocate(&mut self.context.allocator, kind, tag, words) {
            return Ok(fill(self, cell, values));
        }
        let rooted = RootedVec::from_vec(&self.heap, values.to_vec());
        let cell = self.allocate(kind, tag, words)?;
        Ok(rooted.with(|values| fill(self, cell, values)))
    }

    /// A cell that never moves. The references in `payload` need not be rooted.
    pub fn allocate_fixed<T: Trace>(&mut self, payload: T) -> Fixed<T> {
        let cell = self.heap.allocate_fixed(payload);
        self.collect_if_due();
        cell
    }

    /// For after allocating fixed cells or external bytes, which never ask for a collection themselves.
    #[inline]
    pub fn collect_if_due(&mut self) {
        if let Some(kind) = self.heap.due() {
            self.collect(kind);
        }
    }

    /// Throws unless this much more [`Scratch`] memory would be within the limit.
    #[inline]
    pub fn require_room(&mut self, bytes: u64) -> Result<()> {
        if bytes <= self.heap.scratch_room() as u64 { Ok(()) } else { Err(self.fault(Fault::OutOfMemory)) }
    }

    /// [Requires](Self::require_room) memory that the caller is about to take outside the heap, and counts it.
    #[inline]
    pub fn take_room(&mut self, bytes: u64) -> Result<Scratch> {
        self.require_room(bytes)?;
        let scratch = self.heap.scratch();
        scratch.grow_to(bytes as usize);
        Ok(scratch)
    }

    /// Young memory for generated code.
    ///
    /// # Safety
    /// It must be filled with whole cells before the next collection.
    pub(crate) unsafe fn reserve(&mut self, bytes: usize) -> Address {
        loop {
            // SAFETY: the caller's promise.
            match unsafe { self.heap.reserve(&mut self.context.allocator, bytes) } {
                Ok(address) => return address,
                Err(CollectFirst(collection)) => self.attend_to_heap(collection),
            }
        }
    }

    /// Does what has held up an allocation.
    #[cold]
    #[inline(never)]
    fn attend_to_heap(&mut self, kind: CollectionKind) {
        if !self.announce_pick() {
            self.collect(kind);
        }
    }

    /// Collects now. If more stays alive than the limit allows, the program is
    /// [interrupted](Self::interrupt).
    #[cold]
    #[inline(never)]
    pub fn collect(&mut self, kind: CollectionKind) -> Collection {
        self.announce_pick();
        self.observers.all.iter().for_each(|observer| observer.before_collection(self, kind));
        let collection = self.working(Work::COLLECTING, |vm| {
            if kind == CollectionKind::Major {
                vm.wipe_dead_values();
            }
            let (heap, allocator, mut roots) = vm.roots(kind);
            heap.collect(allocator, kind, &mut roots)
        });
        if collection.kind == CollectionKind::Major && self.heap.is_over_limit() {
            self.interrupt(Fault::HeapFull(self.heap.limit()));
        }
        self.emit(|_| Event::Collected(collection));
        collection
    }

    /// Collects all garbage, and then visits each precise root with what it is a part of. The cells that are alive
    /// and cannot be reached from these are held by the native stack.
    pub fn collect_and_list_roots(&mut self, visit: impl FnMut(&'static str, Cell)) {
        self.collect(CollectionKind::Major);
        let (heap, _, mut roots) = self.roots(CollectionKind::Major);
        heap.for_each_root(&mut roots, visit);
    }

    fn roots(&mut self, kind: CollectionKind) -> (&mut Heap, &mut Allocator, VmRoots<'_>) {
        // Code is always old, so only a major collection needs to know which is running.
        let mut running = FxHashSet::default();
        if kind == CollectionKind::Major {
            self.for_each_native_frame(|frame| _ = running.insert(frame.code));
        }
        let roots = VmRoots {
            running,
            realms: [self.realm, self.first_realm],
            top: self.context.top,
            register_limit: &mut self.context.register_limit,
            registers: &mut self.registers,
            exception: &mut self.exception,
            root_environment: &mut self.root_environment,
            strings: &mut self.strings,
            objects: &mut self.objects,
            watchpoints: &mut self.watchpoints,
            code_map: &mut self.code_map,
            observers: &self.observers,
        };
        (&mut self.heap, &mut self.context.allocator, roots)
    }
}

struct VmRoots<'vm> {
    running: FxHashSet<Code>,
    realms: [Realm; 2],
    top: Address,
    register_limit: &'vm mut Address,
    registers: &'vm mut RegisterStack,
    exception: &'vm mut Exception,
    root_environment: &'vm mut Option<Environment>,
    strings: &'vm mut Strings,
    objects: &'vm mut Objects,
    watchpoints: &'vm mut Watchpoints,
    code_map: &'vm mut BTreeMap<Address, Code>,
    observers: &'vm Observers,
}

impl Roots for VmRoots<'_> {
    fn trace(&mut self, tracer: &mut Tracer) {
        self.running.iter().for_each(|code| code.trace(tracer.label("running code")));
        self.realms.trace(tracer.label("realms"));
        self.registers.trace(self.top, self.register_limit, tracer.label("register stack"));
        self.exception.trace(tracer.label("pending exception"));
        tracer.label("runtime").visit(self.root_environment);
        self.strings.trace(tracer);
        self.objects.trace(tracer);
    }

    fn sweep_weak(&mut self, survivors: &Survivors) {
        self.exception.sweep_weak(survivors);
        self.observers.all.iter().for_each(|observer| observer.sweep_weak(survivors));
        // These tables hold only fixed cells, which outlive every minor collection.
        if survivors.is_major() {
            self.strings.sweep_weak(survivors);
            self.objects.sweep_weak(survivors);
            self.watchpoints.sweep_weak(survivors);
            self.code_map.retain(|_, code| survivors.is_live(*code));
        }
    }
}
