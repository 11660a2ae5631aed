//! Tiers, the code that they make, and when a function moves between them.

mod bridge;
mod code;
pub mod entry;
mod policy;
mod progress;
mod thresholds;

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use patas_bytecode::Pc;
use patas_layout::Value;

pub use bridge::{Bridge, Routines, SharedCode, StandaloneCode};
pub use code::{CallTable, Code, CodeData, CodeEntries, CodeId, LoopEntry};
pub use policy::{AfterDiscard, Footing, Policy, Promotion, Situation};
pub(crate) use progress::Progress;
pub use progress::Standing;
pub use thresholds::{CandidateThresholds, GuessThresholds, SiteThresholds, SplitThresholds, Thresholds};

use crate::{Function, Result, Resumption, Vm};

/// A tier's place among those of one runtime, slowest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct TierId(u32);
entity_impl!(TierId, "tier");

impl TierId {
    /// The first tier of every runtime.
    pub const INTERPRETER: Self = Self(0);
}

/// How the first tier is entered.
#[derive(Clone, Copy)]
pub struct InterpreterEntry {
    /// Makes the call whose frame is at the top of the register stack. The function has a body.
    pub call: fn(&mut Vm, Function) -> Result<Value>,
    /// Finishes frames that compiled code has rebuilt or handed back, and gives the outermost one's result.
    pub resume: fn(&mut Vm, Resumption) -> Result<Value>,
}

/// What the policy wants compiled.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// The one that is asked.
    pub tier: TierId,
    /// It has a body.
    pub function: Function,
    /// The loop that frames are stuck in, if the code is wanted there and not at the function's entry.
    pub loop_header: Option<Pc>,
}

/// One way of running bytecode.
///
/// A tier that compiles makes machine code, wraps it with [`Vm::new_code`] and answers with [`Vm::install`]; the
/// book's guide "Adding a tier or a policy" builds one. This one only declines, so functions stay where they are:
///
/// ```
/// use patas::{Builder, TierMaker};
/// use patas_vm::{Event, Request, Source, Tier, Vm};
///
/// struct Reluctant;
///
/// impl Tier for Reluctant {
///     fn name(&self) -> &'static str {
///         "reluctant"
///     }
///
///     fn threshold(&self) -> u32 {
///         10
///     }
///
///     fn compile(&self, vm: &mut Vm, request: Request) {
///         vm.give_up(request, "not today");
///     }
/// }
///
/// let maker = TierMaker::new("reluctant", "compiles nothing", (), |_, _| Ok(Reluctant));
/// let mut engine = Builder::standard().only_tiers(&["interpreter"])?.tier(maker).build(&patas::lox::Lox)?;
/// let (sender, events) = std::sync::mpsc::channel();
/// engine.listen(move |event| _ = sender.send(event.clone()));
/// engine.run(Source::new("main.lox", "for (var i = 0; i < 1000; i = i + 1) {}"))?;
/// assert!(events.try_iter().any(|event| matches!(event, Event::CompileFailed { tier: "reluctant", .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Tier {
    /// What `--tiers` and events call it.
    fn name(&self) -> &'static str;

    /// The first tier must be an interpreter, since bailouts end there. No other may be.
    fn as_interpreter(&self) -> Option<InterpreterEntry> {
        None
    }

    /// How many calls and loop iterations a function should run in the tier below before it is compiled.
    /// This is advice to the [`Policy`].
    fn threshold(&self) -> u32 {
        0
    }

    /// Whether it has so much to do that it should not be asked for more. A function that stays hot asks later.
    fn is_busy(&self) -> bool {
        false
    }

    /// Starts a compile. Now or in a later [`poll`](Self::poll), the tier must answer with
    /// [`Vm::install`], [`Vm::retry`] or [`Vm::give_up`]. Neither method may run guest code or fire a watchpoint.
    fn compile(&self, vm: &mut Vm, request: Request) {
        vm.give_up(request, "this tier compiles nothing");
    }

    /// Finishes the compiles that other threads have done. It is called wherever a function warms up.
    fn poll(&self, _vm: &mut Vm) {}
}

pub(crate) struct Tiers {
    pub all: PrimaryMap<TierId, Rc<dyn Tier>>,
    pub interpreter: InterpreterEntry,
    pub policy: Box<dyn Policy>,
}

impl Tiers {
    /// `None` unless the first tier is an interpreter and no other is.
    pub fn new(tiers: Vec<Rc<dyn Tier>>, policy: Box<dyn Policy>) -> Option<Self> {
        let (first, rest) = tiers.split_first()?;
        let interpreter =
            first.as_interpreter().filter(|_| rest.iter().all(|tier| tier.as_interpreter().is_none()))?;
        Some(Self { all: tiers.into_iter().collect(), interpreter, policy })
    }
}

impl Vm {
    /// Panics if this runtime has no such tier.
    pub fn tier(&self, id: TierId) -> &Rc<dyn Tier> {
        &self.tiers.all[id]
    }

    /// Every tier, slowest first.
    pub fn tier_ids(&self) -> impl DoubleEndedIterator<Item = TierId> + use<> {
        self.tiers.all.keys()
    }

    /// `None` if no tier of this runtime has that [name](Tier::name).
    pub fn tier_named(&self, name: &str) -> Option<TierId> {
        self.tiers.all.iter().find(|(_, tier)| tier.name() == name).map(|(id, _)| id)
    }
}
