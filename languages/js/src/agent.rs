//! What all the realms of one runtime share.

use std::cell::Cell;
use std::cell::RefCell;
use std::rc::Rc;

use patas_heap::{Fixed, Layout, Survivors, Trace, Tracer};
use patas_layout::cell::CellKind;
use patas_vm::{Vm, Watchpoint};

use crate::builtins::collections;
use crate::{Globals, Names, jobs, module, symbol};

/// After storing a reference in here, call the write barrier on its cell.
pub(crate) struct Agent {
    pub names: Names,
    pub bigint_kind: CellKind,
    pub has_many_realms: Cell<bool>,
    pub registry: symbol::Registry,
    pub queues: jobs::Queues,
    pub loader: RefCell<Option<Rc<dyn module::Loader>>>,
    /// It lets stubs trust the lengths of typed arrays.
    pub nothing_is_detached: Watchpoint,
    pub weak: collections::State,
    pub rejections: crate::builtins::promise::Rejections,
}

#[inline]
pub(crate) fn agent(vm: &Vm) -> Fixed<Agent> {
    vm.first_realm().globals::<Globals>().agent
}

impl Agent {
    pub fn create(vm: &mut Vm) -> Fixed<Self> {
        let (names, bigint_kind) = (Names::new(vm), vm.heap.declare_kind(Layout::LEAF));
        let weak = collections::State::new(vm);
        vm.allocate_fixed(Self {
            names,
            bigint_kind,
            has_many_realms: Cell::new(false),
            registry: Default::default(),
            queues: Default::default(),
            loader: Default::default(),
            nothing_is_detached: Watchpoint::new(),
            weak,
            rejections: Default::default(),
        })
    }
}

impl Trace for Agent {
    fn trace(&self, tracer: &mut Tracer) {
        self.names.trace(tracer);
        self.queues.trace(tracer);
        self.weak.trace(tracer);
        self.rejections.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.registry.sweep_weak(survivors);
    }

    fn external_bytes(&self) -> usize {
        self.queues.bytes()
    }
}
