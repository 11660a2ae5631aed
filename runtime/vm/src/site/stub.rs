//! Stubs, and the programs that they share.

use std::cell::{Cell, OnceCell};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use patas_cache::Program;
use patas_heap::{Fixed, Survivors, Trace, Tracer};
use patas_layout::function::{MAX_STUB_DATA, StubLink};
use patas_layout::{Address, Value, WORD};
use patas_mir::{Op, Type};
use rustc_hash::FxHashMap;

use super::check::can_rehearse;
use crate::{Draft, Event, Function, Pattern, Site, Vm, Watchpoint};

/// One case of a site or an intrinsic: guards, and then at most one effect. A [`Draft`] becomes one.
pub type Stub = Fixed<StubData>;

/// What a [`Stub`] points to.
#[repr(C)]
pub struct StubData {
    /// Its machine code, its successor in the chain and its count of hits.
    pub link: StubLink,
    data: [Cell<u64>; MAX_STUB_DATA],
    /// How the interpreter runs it.
    pub pattern: Pattern,
    /// Its pattern, even if it is checked.
    pub(super) drafted: Pattern,
    shared: Rc<SharedProgram>,
    /// What it takes for granted. When one fires, the stub leaves its site.
    pub watchpoints: Vec<Watchpoint>,
    /// Its site, and the function that keeps that alive. An intrinsic has none.
    owner: Option<(NonNull<Site>, Function)>,
}

/// What all stubs with one program have in common.
struct SharedProgram {
    program: Arc<Program>,
    /// The words of data that point into the heap.
    references: Vec<(usize, Reference)>,
    code: OnceCell<Option<Address>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reference {
    Boxed,
    Raw,
    /// A shape that is only compared against. If it dies, the stub can never match again.
    GuardedShape,
}

/// Every program that this runtime's stubs have had. A language writes only so many.
#[derive(Default)]
pub(crate) struct Programs(FxHashMap<Arc<Program>, Rc<SharedProgram>>);

impl Programs {
    fn intern(&mut self, program: Program, verify: bool) -> Rc<SharedProgram> {
        if let Some(shared) = self.0.get(&program) {
            return shared.clone();
        }
        if verify && let Err(error) = program.verify() {
            panic!("{error}\n{program}");
        }
        let (references, program) = (references(&program), Arc::new(program));
        let shared = Rc::new(SharedProgram { program: program.clone(), references, code: OnceCell::new() });
        self.0.insert(program, shared.clone());
        shared
    }
}

fn references(program: &Program) -> Vec<(usize, Reference)> {
    let only_guarded = |local: usize| {
        let mut users =
            program.steps.iter().filter(|step| step.operands.iter().any(|it| it.index() == local));
        users.all(|step| step.op == Op::GuardShape)
    };
    let reference = |(local, op)| match op {
        Op::StubData(Type::Boxed, index) => Some((index.into(), Reference::Boxed)),
        Op::StubData(Type::Shape, index) if only_guarded(local) => {
            Some((index.into(), Reference::GuardedShape))
        }
        Op::StubData(ty, index) if ty.is_cell() || ty == Type::Shape => Some((index.into(), Reference::Raw)),
        _ => None,
    };
    (program.inputs..).zip(program.steps.iter().map(|step| step.op)).filter_map(reference).collect()
}

impl StubData {
    /// # Safety
    /// `link` must be the link of a live stub.
    #[inline]
    pub(super) unsafe fn at_link(link: Address) -> Stub {
        // SAFETY: a stub's link comes right after its header.
        unsafe { Fixed::from_cell(patas_heap::Cell::from_address(link - WORD as Address)) }
    }

    pub(super) fn link_address(&self) -> Address {
        std::ptr::from_ref(self).expose_provenance() as Address
    }

    /// Its ops, which all stubs that differ only in their data share.
    #[inline]
    pub fn program(&self) -> &Arc<Program> {
        &self.shared.program
    }

    /// A word of data as it is now. A cell that it names may move at the next collection.
    #[inline]
    pub fn data(&self, index: usize) -> u64 {
        self.data[index].get()
    }

    /// The cell that a word of data names, if any.
    pub fn referent(&self, index: usize) -> Option<patas_heap::Cell> {
        match self.shared.references.iter().find(|&&(at, _)| at == index)? {
            (_, Reference::Boxed) => patas_heap::Cell::from_value(Value::from_bits(self.data(index))),
            // SAFETY: the word is traced, or else the stub leaves its site when the word's cell dies.
            _ => Some(unsafe { patas_heap::Cell::from_address(self.data(index)) }),
        }
    }

    pub(super) fn is_checked(&self) -> bool {
        self.pattern == Pattern::Checked
    }

    pub(super) fn site(&self) -> Option<&Site> {
        // SAFETY: the stub keeps the site's function alive.
        self.owner.map(|(site, _)| unsafe { site.as_ref() })
    }

    pub(super) fn is(&self, draft: &Draft) -> bool {
        self.data.iter().map(Cell::get).eq(draft.data) && **self.program() == draft.program
    }

    pub(super) fn guards_live_shapes(&self, survivors: &Survivors) -> bool {
        let mut guarded = self.shared.references.iter().filter(|(_, kind)| *kind == Reference::GuardedShape);
        guarded.all(|&(index, _)| survivors.is_live(self.referent(index)))
    }
}

impl Trace for StubData {
    fn trace(&self, tracer: &mut Tracer) {
        self.owner.map(|(_, function)| function).trace(tracer);
        self.site().and_then(|site| site.stub_after(&self.link)).trace(tracer);
        for &(index, kind) in &self.shared.references {
            let is_weak = kind == Reference::GuardedShape && self.owner.is_some();
            if !is_weak && let Some(mut cell) = self.referent(index) {
                tracer.visit(&mut cell);
                self.data[index].set(self.data(index) & !Value::PAYLOAD_MASK | cell.address());
            }
        }
    }
}

impl Vm {
    /// Makes a stub that would be the last of `site`'s chain. This does not collect.
    pub(super) fn new_stub(&mut self, draft: Draft, site: Option<&Site>) -> Stub {
        let Draft { program, data, pattern, watchpoints, .. } = draft;
        let is_deterministic = |site: &Site| self.language().site_definition(site.kind).is_deterministic;
        let is_checked = self.options.verify && site.is_some_and(is_deterministic) && can_rehearse(&program);
        let shared = self.programs.intern(program, self.options.verify);
        let owner = site.map(|site| (NonNull::from(site), site.function));
        let link = StubLink::default();
        link.next.set(site.map_or(0, Site::address));
        let stub = self.heap.allocate_fixed(StubData {
            link,
            data: data.map(Cell::new),
            pattern: if is_checked { Pattern::Checked } else { pattern },
            drafted: pattern,
            shared,
            watchpoints,
            owner,
        });
        for watchpoint in stub.watchpoints.iter().filter(|_| site.is_some()) {
            assert!(watchpoint.add(self, stub), "a stub's watchpoints are valid when it is made");
        }
        stub
    }

    /// Gives a stub its machine code. Stubs that only the interpreter runs never need any.
    pub(super) fn link_stub(&mut self, stub: Stub) {
        let code = *stub.shared.code.get_or_init(|| {
            let bridge = self.bridge.as_ref().expect("there is no compiled code without a bridge");
            let name = stub.site().map_or("", |site| self.language().site_definition(site.kind).name);
            let compiled = bridge.clone().compile_stub(stub.program(), name, self.needs());
            self.announce_shared_code();
            compiled.map_err(|why| self.emit(|_| Event::StubFailed { why })).ok()
        });
        stub.link.code.set(code.filter(|_| !stub.is_checked()).unwrap_or(self.routines.skip));
    }

    /// Lets compiled code run a function's sites from now on. Installing code does this for its own function,
    /// and a tier must do it for those that it inlined.
    pub fn link_stubs(&mut self, function: Function) {
        if let Some(body) = function.body().filter(|body| !body.is_linked.replace(true)) {
            body.sites.values().flat_map(Site::stubs).for_each(|stub| self.link_stub(stub));
        }
    }
}
