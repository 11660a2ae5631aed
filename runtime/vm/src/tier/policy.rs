//! What decides when a function moves up a tier.
//!
//! Tiers count each call and loop iteration, or *tick*, against the function's budget. Whenever that runs
//! out, the runtime shows a [`Policy`] the function's [`Situation`] and asks two things: whether to compile
//! it, and how many ticks to allow before asking again. So a policy costs nothing in between, and optimised
//! code, which does not count, never consults it.
//!
//! No answer can make a program go wrong. The runtime passes over a promotion that cannot be met or would
//! gain nothing, and it keeps budgets short enough for interrupts to be taken.

use std::any::Any;

use patas_bytecode::Pc;
use patas_settings::Setting;

use super::progress::body;
use crate::{Function, TierId, Vm};

/// Decides when a function moves up a tier.
///
/// Tiers count each call and loop iteration, or *tick*, against the function's budget, and the policy is asked
/// only when that runs out. No answer can make a program go wrong: a promotion that cannot be met is passed over.
///
/// ```
/// use patas_bytecode::Pc;
/// use patas_vm::{AfterDiscard, Event, Policy, Promotion, Situation, Source, TierId};
///
/// /// Compiles every function in the second tier at its first call, and goes no higher.
/// #[derive(Clone)]
/// struct AtOnce;
///
/// impl Policy for AtOnce {
///     fn promote(&self, situation: &mut Situation, _: Option<Pc>) -> Option<Promotion> {
///         situation.vm.tier_ids().nth(1).map(Promotion::AtEntry)
///     }
///
///     fn budget(&self, _: &mut Situation) -> u16 {
///         u16::MAX
///     }
///
///     fn after_discard(&self, _: &mut Situation, _: TierId) -> AfterDiscard {
///         AfterDiscard::GiveUp
///     }
/// }
///
/// let mut engine = patas::Builder::standard().policy(AtOnce).build(&patas::lox::Lox)?;
/// let (sender, events) = std::sync::mpsc::channel();
/// engine.listen(move |event| _ = sender.send(event.clone()));
/// engine.run(Source::new("main.lox", "fun once() {} once();"))?;
/// assert!(events.try_iter().any(|event| {
///     matches!(event, Event::Compiled { function, tier: "baseline", .. } if function.name() == "once")
/// }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
// ANCHOR: policy
pub trait Policy {
    /// The function's budget has run out, at `loop_header` or else at its entry. Says what to compile.
    fn promote(&self, situation: &mut Situation, loop_header: Option<Pc>) -> Option<Promotion>;

    /// Follows each `promote`, and the compile if that was done at once. Says how many ticks may pass
    /// before the next. Code from another thread waits until then, too.
    fn budget(&self, situation: &mut Situation) -> u16;

    /// Code of `tier` has been discarded, or went stale while it was compiled.
    fn after_discard(&self, situation: &mut Situation, tier: TierId) -> AfterDiscard;

    /// What can be set by name, as `policy.NAME`.
    fn settings(&mut self) -> Vec<Setting<'_>> {
        Vec::new()
    }
}
// ANCHOR_END: policy

/// A tier to ask for code. It need not be the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promotion {
    /// For the calls to come.
    AtEntry(TierId),
    /// To take over running frames at the loop where the budget ran out. If it did not run out in a loop,
    /// this is the same as `AtEntry`.
    AtLoop(TierId),
}

/// A policy's answer when code has been thrown away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterDiscard {
    /// The function starts cold, and may be compiled in that tier again.
    TryAgain,
    /// The function never goes to that tier again.
    GiveUp,
}

/// How far a function's entry, or one of its loops, has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footing {
    /// The best tier that has code there.
    pub tier: TierId,
    /// The function's ticks since that code was installed, or since its last discard if that was later.
    pub heat: u64,
}

/// What a policy knows of one function.
pub struct Situation<'a> {
    /// For its tiers and options. A policy cannot change it.
    pub vm: &'a Vm,
    /// It has a body.
    pub function: Function,
    pub(super) notes: &'a mut Option<Box<dyn Any>>,
}

impl Situation<'_> {
    /// Where a loop stands, or with `None` the entry.
    pub fn footing(&self, loop_header: Option<Pc>) -> Footing {
        body(&self.function).progress.borrow().footing(loop_header)
    }

    /// How often code for the function has been discarded.
    pub fn discards(&self) -> u32 {
        body(&self.function).progress.borrow().discards
    }

    /// Whether the function may still go to `tier`: it has not been barred from there, or refused.
    pub fn is_open(&self, tier: TierId) -> bool {
        self.vm.tiers.all.is_valid(tier) && !body(&self.function).progress.borrow().closed.contains(&tier)
    }

    /// The open tiers above `tier`, slowest first.
    pub fn tiers_above(&self, tier: TierId) -> impl Iterator<Item = TierId> {
        self.vm.tier_ids().filter(move |&other| other > tier && self.is_open(other))
    }

    /// Whether a compile could start in `tier` now: it is open and not busy, and the function has none
    /// under way.
    pub fn can_compile(&self, tier: TierId) -> bool {
        let is_compiling = body(&self.function).progress.borrow().is_compiling;
        !is_compiling && self.is_open(tier) && !self.vm.tier(tier).is_busy()
    }

    /// Whether `tier` has code for the function that can be entered only at a loop.
    pub fn has_loop_code(&self, tier: TierId) -> bool {
        let progress = body(&self.function).progress.borrow();
        progress.code().any(|code| code.tier == tier && code.entries.entry.is_none())
    }

    /// What the policy remembers about this function. It starts as the default, and must hold no cell.
    ///
    /// # Panics
    /// If the policy asks for two different types.
    pub fn notes<T: Default + 'static>(&mut self) -> &mut T {
        let notes = self.notes.get_or_insert_with(|| Box::new(T::default()));
        notes.downcast_mut().expect("a policy keeps one type of notes")
    }
}
