//! Sites: the inline caches through which bytecode does all that is particular to a language.
//!
//! A site starts with no stubs, and runs its generic function. Each time that happens, the language's
//! generator may first write a stub for the case at hand. One stub makes the site monomorphic and several
//! make it polymorphic. Past a limit it drops them all and turns megamorphic, which tells the generator to
//! write stubs that cover many cases through a hashed cache.
//!
//! ```text
//! site ─next─▶ stub ─next─▶ stub ─next─▶ site (the miss routine)
//! ```

mod call;
mod check;
mod definition;
mod describe;
mod draft;
pub mod generators;
mod machine;
mod numbers;
mod stub;

use std::cell::Cell;
use std::fmt::{self, Display};
use std::mem::offset_of;

use patas_bytecode::{Bytecode, Pc, SiteId, SiteKind};
use patas_heap::{Survivors, Trace, Tracer};
use patas_layout::function::{MAX_SITE_INPUTS, StubLink};
use patas_layout::{Address, KindsSeen, Value};

pub use call::{CallSite, CallTarget};
use check::Occasion;
pub use definition::{Generator, Generic, SiteDefinition};
pub use describe::{describe_form, describe_value};
pub use draft::{Draft, Pattern, WriteHeap, WriteStrings};
pub use numbers::{NumbersSeen, arithmetic, compare};
pub(crate) use stub::Programs;
pub use stub::{Stub, StubData};

use crate::{Event, Function, Key, Result, Vm, Work};

/// A site's inputs. Those that it does not take are the hole.
pub type Inputs = [Value; MAX_SITE_INPUTS];

/// How many cases a site has stubs for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteState {
    /// It has never run. Behind a number operation, that means only that it was never needed.
    Unreached,
    /// It has run, but has no stubs.
    Uncached,
    /// It has one stub.
    Monomorphic,
    /// It has this many stubs, at least two.
    Polymorphic(usize),
    /// It has had too many, and for good asks its generator for stubs that cover many cases.
    Megamorphic,
}

/// One inline cache: a chain of stubs for one instruction of one function, and the feedback that goes with
/// it.
///
/// A site starts with no stubs and runs its [`Generic`] function. Each time that happens, its [`Generator`]
/// may first write a stub for the case at hand. [`sites!`](crate::sites) declares both, and [`Draft`] has an
/// example.
#[repr(C)]
pub struct Site {
    /// The head of the chain, and also its end, where it leads to the miss routine.
    pub link: StubLink,
    /// The kinds of its results. Tiers record these.
    pub results: KindsSeen,
    /// The declaration's key, or the hole.
    pub key: Value,
    /// The one whose body holds it.
    pub function: Function,
    /// Its instruction in that function's bytecode.
    pub pc: Pc,
    /// The declaration's data.
    pub data: u32,
    unhandled: Cell<u32>,
    /// Which of the language's [`SiteDefinition`]s it follows.
    pub kind: SiteKind,
    /// What the number operation in front of this site has seen, if there is one. Tiers record these.
    pub numbers: Cell<NumbersSeen>,
    input_count: u8,
    is_megamorphic: Cell<bool>,
    /// Whether `verify` has caught its generator out, which is then not asked again.
    had_wrong_stub: Cell<bool>,
}

impl Site {
    /// Where generated code finds [`numbers`](Self::numbers), in bytes. The link is first.
    pub const NUMBERS_OFFSET: usize = offset_of!(Self, numbers);

    pub(crate) fn new(function: Function, bytecode: &Bytecode, id: SiteId, pc: Pc, key: Value) -> Self {
        let mut input_count = 0;
        bytecode.for_each_operand(pc, |_| input_count += 1);
        Self {
            link: StubLink::default(),
            results: KindsSeen::default(),
            key,
            function,
            pc,
            data: bytecode.sites[id].data,
            unhandled: Cell::new(0),
            kind: bytecode.sites[id].kind,
            numbers: Cell::default(),
            input_count: input_count.min(MAX_SITE_INPUTS as u8),
            is_megamorphic: Cell::new(false),
            had_wrong_stub: Cell::new(false),
        }
    }

    /// Starts the empty chain, once the site is where it will stay.
    pub(crate) fn close_ring(&self, vm: &Vm) {
        self.link.code.set(vm.routines.miss);
        self.link.next.set(self.address());
    }

    /// It stays the same while the function lives, so generated code may hold it.
    #[inline]
    pub fn address(&self) -> Address {
        std::ptr::from_ref(self).expose_provenance() as Address
    }

    /// The key, for a site that has one.
    #[inline]
    pub fn name(&self) -> Key {
        Key::from_value(self.key)
    }

    /// How many of the [`Inputs`] its instruction gives.
    pub fn input_count(&self) -> usize {
        self.input_count.into()
    }

    /// How often the generic function has run, not counting a run that is about to start.
    pub fn misses(&self) -> u32 {
        self.link.hits.get()
    }

    /// How many misses since the newest stub have given no stub of their own.
    pub fn unhandled(&self) -> u32 {
        self.unhandled.get()
    }

    /// Whether its generator should now write stubs that cover many cases.
    pub fn is_megamorphic(&self) -> bool {
        self.is_megamorphic.get()
    }

    /// The stubs, in the order in which they are tried.
    #[inline]
    pub fn stubs(&self) -> impl Iterator<Item = Stub> {
        std::iter::successors(self.stub_after(&self.link), |stub| self.stub_after(&stub.link))
    }

    /// The stub that follows one link of this site's chain.
    #[inline]
    pub fn stub_after(&self, link: &StubLink) -> Option<Stub> {
        let next = link.next.get();
        // SAFETY: every link but the site's own is a stub's, which the link before it keeps alive.
        (next != self.address()).then(|| unsafe { StubData::at_link(next) })
    }

    /// A summary for events and listings. It walks the chain.
    pub fn state(&self) -> SiteState {
        match self.stubs().count() {
            _ if self.is_megamorphic() => SiteState::Megamorphic,
            0 if self.misses() == 0 => SiteState::Unreached,
            0 => SiteState::Uncached,
            1 => SiteState::Monomorphic,
            count => SiteState::Polymorphic(count),
        }
    }

    #[inline]
    fn count_miss(&self, gave_stub: bool) {
        self.unhandled.set(if gave_stub { 0 } else { self.unhandled().wrapping_add(1).max(1) });
        self.link.hits.set(self.misses().saturating_add(1));
    }

    /// Unlinks the stubs that `keep` rejects. They keep their own links, in case one is running.
    fn retain(&self, mut keep: impl FnMut(Stub) -> bool) {
        let mut kept: Option<Stub> = None;
        for stub in self.stubs() {
            if keep(stub) {
                kept = Some(stub);
            } else {
                kept.as_ref().map_or(&self.link, |kept| &kept.link).next.set(stub.link.next.get());
            }
        }
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        self.stub_after(&self.link).trace(tracer);
    }

    pub(crate) fn sweep_weak(&self, survivors: &Survivors) {
        self.retain(|stub| stub.guards_live_shapes(survivors));
    }
}

impl Vm {
    /// Runs a site that no stub has handled, and tries to give it one.
    pub fn miss(&mut self, site: &Site, mut inputs: Inputs) -> Result<Value> {
        self.check_interrupt()?;
        inputs.iter_mut().skip(site.input_count()).for_each(|unused| *unused = Value::HOLE);
        let (definition, unhandled) = (self.language().site_definition(site.kind), site.unhandled());
        let limits = self.options.thresholds.sites;
        let is_due = || unhandled < limits.patience || unhandled.is_multiple_of(limits.retry_every);
        let generator = definition.generator.filter(|_| is_due() && !site.had_wrong_stub.get());
        let run = |vm: &mut Self| {
            if generator.is_some() || vm.options.verify || !vm.observers.all.is_empty() {
                return vm.learn_from_miss(site, definition.generic, generator, inputs);
            }
            site.count_miss(false);
            (definition.generic)(vm, site, inputs)
        };
        self.in_realm(site.function.realm, |vm| vm.working(Work::SITE, run))
    }

    #[inline(never)]
    fn learn_from_miss(
        &mut self,
        site: &Site,
        generic: Generic,
        generator: Option<Generator>,
        inputs: Inputs,
    ) -> Result<Value> {
        self.observers.all.iter().for_each(|observer| observer.site_missed(self, site, inputs));
        let run_checked = |vm: &mut Self, occasion| {
            if vm.options.verify { vm.run_checked(site, generic, inputs, occasion) } else { None }
        };
        if let Some(outcome) = run_checked(self, Occasion::Hit) {
            return outcome;
        }
        let draft = generator.and_then(|generator| generator(self, site, inputs));
        site.count_miss(draft.is_some_and(|draft| self.attach(site, draft, inputs)));
        run_checked(self, Occasion::Example).unwrap_or_else(|| generic(self, site, inputs))
    }

    fn attach(&mut self, site: &Site, draft: Draft, inputs: Inputs) -> bool {
        if site.stubs().any(|stub| stub.is(&draft)) || !draft.watchpoints.iter().all(|it| it.is_valid()) {
            return false;
        }
        site.retain(|stub| !draft.pattern.replaces(stub.drafted));
        if site.stubs().count() >= self.options.thresholds.sites.max_stubs.into() {
            if !site.is_megamorphic.replace(true) {
                self.tell_of_too_many_cases(site, inputs);
                site.retain(|_| false);
                self.emit_site_event(site, None);
                // The generator gets its chance at the next miss, so this one does not count against it.
                return true;
            }
            return false;
        }
        if draft.is_catch_all && site.stubs().count() > 1 && !site.is_megamorphic() {
            self.tell_of_too_many_cases(site, inputs);
        }
        let stub = self.new_stub(draft, Some(site));
        if site.function.body().is_some_and(|body| body.is_linked.get()) {
            self.link_stub(stub);
        }
        site.stubs().last().as_ref().map_or(&site.link, |last| &last.link).next.set(stub.link_address());
        self.heap.write_barrier(site.function.cell());
        self.emit_site_event(site, None);
        true
    }

    /// Takes a stub whose watchpoint has fired out of its site.
    pub(crate) fn detach(&mut self, stub: Stub, why: &dyn Display) {
        if let Some(site) = stub.site().filter(|site| site.stubs().any(|other| other == stub)) {
            site.retain(|other| other != stub);
            self.emit_site_event(site, Some(why));
        }
    }

    fn tell_of_too_many_cases(&self, site: &Site, inputs: Inputs) {
        self.emit(|vm| Event::TooManyCases {
            at: site.function.location_at(site.pc),
            site: vm.site_name(site),
            shapes: vm.shapes_seen(site, inputs),
        });
    }

    fn emit_site_event(&mut self, site: &Site, why: Option<&dyn Display>) {
        self.emit(|vm| Event::Site {
            at: site.function.location_at(site.pc),
            site: vm.site_name(site),
            state: site.state(),
            why: why.map(ToString::to_string),
        });
    }

    /// A site's kind and key, as in `GetProperty x`.
    pub fn site_name(&self, site: &Site) -> String {
        let kind = self.language().site_definition(site.kind).name;
        crate::Str::from_value(site.key).map_or_else(|| kind.to_owned(), |key| format!("{kind} {key}"))
    }
}

impl Display for SiteState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Polymorphic(count) => write!(f, "polymorphic ({count} stubs)"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
