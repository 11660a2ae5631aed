//! When a function moves up a tier, and what happens when its code turns out to be wrong.
//!
//! Tiers only count down a function's budget. When that runs out they call [`Vm::warm_up`], which adds up
//! the function's *heat*, asks the next tier for code once the heat passes its threshold, and grants a new
//! budget. Discarding code cools the function, so that feedback can settle before the next attempt.

use std::time::Duration;

use patas_bytecode::{Pc, Register};
use patas_heap::{Trace, Tracer};

use crate::{
    Body, Closure, Code, Event, Frame, Function, FunctionKind, LoopEntry, Request, Result, TierId, Vm,
};

/// The longest that code below the top tier runs before it looks for interrupts.
const MAX_BUDGET: u32 = 10_000;
/// How often it looks while a compile is under way.
const WAITING_BUDGET: u32 = 100;
/// The threshold of every tier under `eager`. It leaves time for a little feedback.
const EAGER_THRESHOLD: u32 = 2;
/// A function whose code has been discarded this often stays in the tier below.
const MAX_DISCARDS: u32 = 24;
/// How many iterations a frame looks for the loop that has code before it asks for code at another.
const MAX_LOOP_SEARCH: u32 = 200;

/// How one function has fared.
#[derive(Default)]
pub(crate) struct Progress {
    /// The code that may still be entered.
    code: Vec<Code>,
    heat: u32,
    /// The budget that was last granted.
    granted: i32,
    /// The function's count of entries when the budget last ran out in a loop.
    entries_at_loop: Option<u32>,
    loop_search: u32,
    is_compiling: bool,
    /// The first tier that it may not go to.
    ceiling: Option<TierId>,
    discards: u32,
    ticks: u64,
}

/// A summary of a function's [`Progress`].
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// The best tier that has code for it, at its entry or at a loop.
    pub best_tier: TierId,
    /// How many calls and loop iterations it has run in tiers that count them.
    pub ticks: u64,
}

impl Progress {
    fn entry_code(&self) -> Option<Code> {
        self.code.iter().copied().filter(|code| code.entries.entry.is_some()).max_by_key(|code| code.tier)
    }

    fn tier(&self) -> TierId {
        self.entry_code().map_or(TierId::INTERPRETER, |code| code.tier)
    }

    fn loop_code(&self, header: Pc) -> Option<(TierId, LoopEntry)> {
        let entries = self.code.iter().filter_map(|code| Some((code.tier, code.loop_entry(header)?)));
        entries.max_by_key(|&(tier, _)| tier)
    }

    pub fn loop_entry(&self, header: Pc) -> Option<LoopEntry> {
        self.loop_code(header).map(|(_, entry)| entry)
    }

    /// Turns the budget that has been used into heat, and grants a new one.
    fn grant(&mut self, function: Function, budget: u32) {
        let used = (self.granted - function.budget.replace(budget as i32)).max(0) as u32;
        self.granted = budget as i32;
        self.heat = self.heat.saturating_add(used);
        self.ticks += u64::from(used);
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.code.trace(tracer);
    }
}

fn body(function: &Function) -> &Body {
    function.body().expect("only a function with a body changes tier")
}

impl Vm {
    /// The budget of `function` has run out, at its entry or at a loop header. Takes interrupts, installs
    /// finished code and starts compiles. Gives the best code for that loop header, if there is any.
    pub fn warm_up(&mut self, function: Function, loop_header: Option<Pc>) -> Result<Option<LoopEntry>> {
        let progress = &body(&function).progress;
        progress.borrow_mut().grant(function, 0);
        self.collect_if_due();
        self.take_interrupt()?;
        for tier in self.tiers.all.keys() {
            self.tier(tier).clone().poll(self);
        }
        if let Some(request) = self.next_request(function, loop_header) {
            self.request(request);
        }
        let mut progress = progress.borrow_mut();
        let budget = self.next_budget(&progress);
        // A split has to come before any caller inlines the function.
        let budget = if function.may_split() { budget.min(WAITING_BUDGET) } else { budget };
        progress.grant(function, budget);
        Ok(loop_header.and_then(|header| progress.loop_entry(header)))
    }

    /// As [`warm_up`](Self::warm_up), at the entry of `frame`, whose callee is a closure of `function`. That
    /// closure may get a function of its own instead.
    pub fn warm_up_at_entry(&mut self, function: Function, frame: Frame) -> Result<()> {
        if Closure::from_value(frame.get(Register::CALLEE)).is_some_and(|closure| self.split(closure)) {
            self.expire_budget(function);
            return Ok(());
        }
        self.warm_up(function, None).map(drop)
    }

    /// Asks a tier for code now, however cold the function is.
    pub fn request(&mut self, request: Request) {
        body(&request.function).progress.borrow_mut().is_compiling = true;
        self.tier(request.tier).clone().compile(self, request);
    }

    /// Starts no more compiles of a guest function in any tier above `tier`. Code that it has already stays.
    pub fn limit_tier(&mut self, function: Function, tier: TierId) -> Result<()> {
        self.ensure_body(function)?;
        body(&function).progress.borrow_mut().ceiling = Some(TierId::from_u32(tier.as_u32() + 1));
        Ok(())
    }

    /// The tier above `tier`, and the heat that it takes, if the function may go there.
    fn tier_above(&self, progress: &Progress, tier: TierId) -> Option<(TierId, u32)> {
        let next = TierId::from_u32(tier.as_u32() + 1);
        let threshold =
            self.tiers.all.get(next).filter(|_| progress.ceiling.is_none_or(|it| next < it))?.threshold();
        // Each discard makes the next attempt wait longer, since the feedback is still changing.
        let patience = 1 + progress.discards / 4;
        Some((next, if self.options.eager { EAGER_THRESHOLD } else { threshold } * patience))
    }

    fn next_request(&self, function: Function, loop_header: Option<Pc>) -> Option<Request> {
        let mut progress = body(&function).progress.borrow_mut();
        let entries = function.entries.get();
        let previous = loop_header.and_then(|_| progress.entries_at_loop.replace(entries));
        // A loop that runs out two budgets in one call would not be helped by code for the next call.
        let stuck_at = loop_header.filter(|_| entries <= 1 || previous == Some(entries));
        let current = match stuck_at {
            Some(header) => progress.loop_code(header).map_or(TierId::INTERPRETER, |(tier, _)| tier),
            None => progress.tier(),
        };
        let (tier, threshold) = self.tier_above(&progress, current)?;
        if progress.is_compiling || progress.heat < threshold || self.tier(tier).is_busy() {
            return None;
        }
        let has_other_loop =
            progress.code.iter().any(|code| code.tier == tier && code.entries.entry.is_none());
        let is_searching = stuck_at.is_some() && has_other_loop && progress.loop_search < MAX_LOOP_SEARCH;
        progress.loop_search = if is_searching { progress.loop_search + 1 } else { 0 };
        (!is_searching).then_some(Request { tier, function, loop_header: stuck_at })
    }

    fn next_budget(&self, progress: &Progress) -> u32 {
        let waiting = if self.options.eager { EAGER_THRESHOLD } else { WAITING_BUDGET };
        if progress.loop_search > 0 {
            return 0;
        }
        match self.tier_above(progress, progress.tier()) {
            Some((_, threshold)) if progress.heat < threshold => (threshold - progress.heat).min(MAX_BUDGET),
            Some(_) => waiting,
            // Frames that began in a lower tier may still be looping there.
            None if progress.ceiling.is_none() && progress.tier() != TierId::INTERPRETER => waiting,
            None => MAX_BUDGET,
        }
    }

    /// Makes the function's next call or loop iteration warm up, and so find any code that is waiting.
    pub fn expire_budget(&mut self, function: Function) {
        body(&function).progress.borrow_mut().grant(function, 0);
    }

    /// Answers a request with code, which took `time` to make.
    pub fn install(&mut self, request: Request, code: Code, time: Duration) {
        let function = request.function;
        let mut progress = body(&function).progress.borrow_mut();
        progress.grant(function, 0);
        if code.entries.entry.is_some() && self.tier_above(&progress, code.tier).is_some() {
            progress.heat = 0;
        }
        progress.is_compiling = false;
        progress.code.push(code);
        drop(progress);
        self.heap.write_barrier(function.cell());
        self.link_stubs(function);
        self.update_entries(function);
        self.emit(|vm| Event::Compiled {
            function: function.location(),
            tier: vm.tier(code.tier).name(),
            loop_header: request
                .loop_header
                .filter(|_| code.entries.entry.is_none())
                .map(|pc| function.location_at(pc)),
            time,
            bytes: (code.range.end - code.range.start) as usize,
        });
    }

    /// Answers a request that came to nothing this time, because its assumptions died while it was compiled.
    pub fn retry(&mut self, request: Request, why: &str) {
        body(&request.function).progress.borrow_mut().is_compiling = false;
        self.cool(request.function, request.tier, why);
    }

    /// Answers a request that the tier will never meet.
    pub fn give_up(&mut self, request: Request, why: &str) {
        let mut progress = body(&request.function).progress.borrow_mut();
        (progress.is_compiling, progress.ceiling) = (false, Some(request.tier));
        drop(progress);
        self.emit(|vm| Event::CompileFailed {
            function: request.function.location(),
            tier: vm.tier(request.tier).name(),
            why: why.to_owned(),
        });
    }

    /// Stops entering `code`, because it guessed wrongly. Frames that are in it go on.
    pub fn discard(&mut self, code: Code, why: &dyn std::fmt::Display) {
        if !code.is_discarded.replace(true) {
            body(&code.function).progress.borrow_mut().code.retain(|&other| other != code);
            self.update_entries(code.function);
            self.cool(code.function, code.tier, why);
        }
    }

    /// Discards `code` and gets all frames out of it, because something that it relies on is no longer so.
    pub fn invalidate(&mut self, code: Code, why: &dyn std::fmt::Display) {
        self.discard(code, why);
        self.detour_frames_of(code);
    }

    fn cool(&mut self, function: Function, tier: TierId, why: impl std::fmt::Display) {
        self.emit(|vm| Event::Discarded {
            function: function.location(),
            tier: vm.tier(tier).name(),
            why: why.to_string(),
        });
        let mut progress = body(&function).progress.borrow_mut();
        progress.grant(function, 0);
        progress.heat = 0;
        progress.discards += 1;
        if progress.discards == MAX_DISCARDS {
            drop(progress);
            self.give_up(
                Request { tier, function, loop_header: None },
                "its code has been discarded too often",
            );
        }
    }

    /// Points a function's entries at its best code.
    pub(crate) fn update_entries(&mut self, function: Function) {
        let code = function.body().and_then(|body| body.progress.borrow().entry_code());
        let fallback = match function.kind {
            FunctionKind::Guest(_) => self.routines.interpreted_entry,
            FunctionKind::Native(_) => self.routines.native_entry,
        };
        let adapter = self.routines.adapters.get(usize::from(function.declaration.parameter_count)).copied();
        function.head.entry.set(code.and_then(|code| code.entries.entry).unwrap_or(fallback));
        function
            .head
            .register_entry
            .set(code.and_then(|code| code.entries.register_entry).or(adapter).unwrap_or(0));
        function.is_interpreted.set(function.body().is_some() && code.is_none());
    }
}

impl Body {
    pub fn standing(&self) -> Standing {
        let progress = self.progress.borrow();
        let best_tier = progress.code.iter().map(|code| code.tier).max().unwrap_or_default();
        Standing { best_tier, ticks: progress.ticks }
    }
}
