//! The standard tier policy, and one for tests that skips the lower tiers.
//!
//! As standard, a function climbs one tier at a time, each when its heat passes that tier's threshold. It is compiled
//! at its entry, unless one call is stuck in a loop. A discard takes its heat away, and the more of those
//! it has had, the longer it waits, since its feedback is still changing.

use patas_bytecode::Pc;
use patas_settings::{Setting, Tunable, settings};
use patas_vm::{AfterDiscard, Footing, Policy, Promotion, Situation, TierId};

settings! {
    /// Moves a function up one tier at a time, at each tier's threshold, and waits longer after discards.
    /// Its fields are the settings `policy.NAME`.
    pub struct StandardPolicy {
        /// The most calls and loop iterations between two looks at a function.
        longest_budget: u16 = 10_000,
        /// How many there are while it waits for code.
        waiting_budget: u16 = 100,
        /// The threshold of every tier, and the waiting budget, under `--eager`.
        eager_threshold: u16 = 2,
        /// A function whose code has been discarded this often stays in the tier below.
        max_discards: u8 = 24,
        /// Each time that it has had this many more discards, it waits one threshold longer, or with 0 never.
        discards_per_wait: u32 = 4,
        /// How many iterations a frame looks for a loop that has code before it asks for code at another.
        loop_search: u32 = 200,
    }
}

#[derive(Default)]
struct Notes {
    /// The function's count of entries when its budget last ran out in a loop.
    entries_at_loop: Option<u32>,
    /// How many iterations the present search for a loop with code has lasted.
    searched: u32,
}

impl StandardPolicy {
    /// The next tier for a loop or the entry, and how much heat is lacking for it.
    fn next_step(&self, situation: &Situation, loop_header: Option<Pc>) -> Option<(TierId, u64)> {
        let (vm, own, entry) = (situation.vm, situation.footing(loop_header), situation.footing(None));
        // The frame may be running the entry's code, and then a loop would gain nothing from that tier.
        let is_ahead = entry.tier > own.tier && situation.tiers_above(entry.tier).next().is_some();
        let footing = if is_ahead { entry } else { own };
        let tier = situation.tiers_above(footing.tier).next()?;
        let threshold =
            if vm.options.eager { self.eager_threshold.into() } else { vm.tier(tier).threshold() };
        let waits = 1 + u64::from(situation.discards().checked_div(self.discards_per_wait).unwrap_or(0));
        Some((tier, (u64::from(threshold) * waits).saturating_sub(footing.heat)))
    }

    /// Whether calls have lately begun to go to the top tier. Frames that began in a lower one may still be
    /// looping there.
    fn has_just_arrived(&self, situation: &Situation) -> bool {
        let Footing { tier, heat } = situation.footing(None);
        let is_top = tier != TierId::INTERPRETER && situation.vm.tier_ids().next_back() == Some(tier);
        is_top && situation.is_open(tier) && heat < self.longest_budget.into()
    }
}

/// Whether the running call is the first, or has now run out two budgets in loops. Code for the next call
/// would not help it.
fn is_stuck(situation: &mut Situation) -> bool {
    let entries = situation.function.entries.get().wrapping_add(situation.function.optimised_entries.get());
    let previous = situation.notes::<Notes>().entries_at_loop.replace(entries);
    entries <= 1 || previous == Some(entries)
}

impl Policy for StandardPolicy {
    fn promote(&self, situation: &mut Situation, loop_header: Option<Pc>) -> Option<Promotion> {
        let stuck_at = loop_header.filter(|_| is_stuck(situation));
        let (tier, lacking) = self.next_step(situation, stuck_at)?;
        if lacking > 0 || !situation.can_compile(tier) {
            return None;
        }
        // Of nested loops, one with code is enough, and the frame will soon come to it.
        let may_find_code = stuck_at.is_some() && situation.has_loop_code(tier);
        let notes = situation.notes::<Notes>();
        if may_find_code && notes.searched < self.loop_search {
            notes.searched += 1;
            return None;
        }
        notes.searched = 0;
        Some(if stuck_at.is_some() { Promotion::AtLoop(tier) } else { Promotion::AtEntry(tier) })
    }

    fn budget(&self, situation: &mut Situation) -> u16 {
        if situation.notes::<Notes>().searched > 0 {
            return 0;
        }
        let waiting = if situation.vm.options.eager { self.eager_threshold } else { self.waiting_budget };
        match self.next_step(situation, None) {
            Some((_, 0)) => waiting,
            Some((_, lacking)) => lacking.min(self.longest_budget.into()) as u16,
            None if self.has_just_arrived(situation) => waiting,
            None => self.longest_budget,
        }
    }

    fn after_discard(&self, situation: &mut Situation, _: TierId) -> AfterDiscard {
        try_again_until(self.max_discards, situation)
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }
}

settings! {
    /// Compiles each function in the highest tier that will take it, before its first call.
    /// Its fields are the settings `policy.NAME`.
    pub struct TopTierFirst {
        /// How many calls and loop iterations pass between two looks at a function in a lower tier.
        budget: u16 = 100,
        /// A function whose code has been discarded this often goes to the tier below.
        max_discards: u8 = 24,
    }
}

impl Policy for TopTierFirst {
    fn promote(&self, situation: &mut Situation, loop_header: Option<Pc>) -> Option<Promotion> {
        situation.tiers_above(situation.footing(loop_header).tier).last().map(Promotion::AtLoop)
    }

    fn budget(&self, situation: &mut Situation) -> u16 {
        let can_climb = situation.tiers_above(situation.footing(None).tier).next().is_some();
        if can_climb { 0 } else { self.budget }
    }

    fn after_discard(&self, situation: &mut Situation, _: TierId) -> AfterDiscard {
        try_again_until(self.max_discards, situation)
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }
}

fn try_again_until(max_discards: u8, situation: &Situation) -> AfterDiscard {
    if situation.discards() < max_discards.into() { AfterDiscard::TryAgain } else { AfterDiscard::GiveUp }
}
