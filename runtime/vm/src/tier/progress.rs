//! Moves functions between tiers, as the [policy](super::policy) says.
//!
//! Tiers only count down a function's budget. When that runs out they call [`Vm::warm_up`], which takes
//! interrupts, installs finished code, starts the compile that the policy wants and grants a new budget.

use std::any::Any;
use std::fmt::Display;
use std::time::Duration;

use patas_bytecode::{Pc, Register};
use patas_heap::{Trace, Tracer};

use crate::{
    AfterDiscard, Body, Closure, Code, CodeId, Event, Footing, Frame, Function, FunctionKind, LoopEntry,
    Policy, Promotion, Request, Result, Situation, TierId, Vm, Work,
};

/// How one function has fared.
#[derive(Default)]
pub(crate) struct Progress {
    /// The code that may still be entered.
    installed: Vec<Installed>,
    ticks: u64,
    ticks_at_discard: u64,
    /// The budget that was last granted.
    granted: i32,
    pub(super) discards: u32,
    pub(super) is_compiling: bool,
    /// Whether the budget has yet to run out since the last discard.
    is_just_discarded: bool,
    /// The tiers that it may not go to.
    pub(super) closed: Vec<TierId>,
    notes: Option<Box<dyn Any>>,
}

#[derive(Clone, Copy)]
struct Installed {
    code: Code,
    at_ticks: u64,
}

/// How far a function has come through the tiers.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// The best tier that has code for it, at its entry or at a loop.
    pub best_tier: TierId,
    /// How many calls and loop iterations it has run in tiers that count them.
    pub ticks: u64,
}

impl Progress {
    pub(super) fn code(&self) -> impl Iterator<Item = Code> {
        self.installed.iter().map(|it| it.code)
    }

    /// The best code for a loop, or with `None` for the entry.
    fn best(&self, loop_header: Option<Pc>) -> Option<Installed> {
        let fitting = self.installed.iter().filter(|it| it.code.has_entry_at(loop_header));
        fitting.max_by_key(|it| it.code.tier).copied()
    }

    fn entry_code(&self) -> Option<Code> {
        self.best(None).map(|it| it.code)
    }

    pub(super) fn loop_entry(&self, header: Pc) -> Option<LoopEntry> {
        self.best(Some(header))?.code.loop_entry(header)
    }

    pub(super) fn footing(&self, loop_header: Option<Pc>) -> Footing {
        let best = self.best(loop_header);
        let (tier, since) = best.map_or((TierId::INTERPRETER, 0), |it| (it.code.tier, it.at_ticks));
        Footing { tier, heat: self.ticks - since.max(self.ticks_at_discard) }
    }

    /// Counts the budget that has been used, and grants a new one.
    fn grant(&mut self, function: Function, budget: u16) {
        let used = self.granted - function.budget.replace(budget.into());
        self.granted = budget.into();
        self.ticks += used.max(0) as u64;
    }

    fn close(&mut self, tier: TierId) {
        if !self.closed.contains(&tier) {
            self.closed.push(tier);
        }
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.installed.iter().for_each(|it| it.code.trace(tracer));
    }
}

pub(super) fn body(function: &Function) -> &Body {
    function.body().expect("only a function with a body changes tier")
}

impl Vm {
    /// The budget of `function` has run out, at its entry or at a loop header. Takes interrupts, installs
    /// finished code and starts compiles. Gives the best code for that loop header, if there is any.
    pub fn warm_up(&mut self, function: Function, loop_header: Option<Pc>) -> Result<Option<LoopEntry>> {
        self.expire_budget(function);
        self.collect_if_due();
        self.check_interrupt()?;
        self.reconsider(function, loop_header);
        Ok(loop_header.and_then(|header| body(&function).progress.borrow().loop_entry(header)))
    }

    /// As [`warm_up`](Self::warm_up), for code that takes interrupts itself. It may collect, but runs no guest code
    /// and fires no watchpoint. Gives the best tier that has code for the loop, or with `None` for the entry.
    pub fn climb(&mut self, function: Function, loop_header: Option<Pc>) -> TierId {
        self.expire_budget(function);
        self.reconsider(function, loop_header);
        body(&function).progress.borrow().footing(loop_header).tier
    }

    fn reconsider(&mut self, function: Function, loop_header: Option<Pc>) {
        for tier in self.tiers.all.keys() {
            self.working(Work::COMPILING, |vm| vm.tier(tier).clone().poll(vm));
        }
        if let Some(request) = self.next_request(function, loop_header) {
            self.request(request);
        }
        let mut budget = self.consult(function, |policy, situation| policy.budget(situation));
        if self.may_split(function) {
            budget = budget.min(self.options.thresholds.split.budget);
        }
        body(&function).progress.borrow_mut().grant(function, budget);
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

    fn consult<T>(&self, function: Function, ask: impl FnOnce(&dyn Policy, &mut Situation) -> T) -> T {
        let progress = &body(&function).progress;
        let mut notes = progress.borrow_mut().notes.take();
        let answer = ask(&*self.tiers.policy, &mut Situation { vm: self, function, notes: &mut notes });
        progress.borrow_mut().notes = notes;
        answer
    }

    /// The compile that the policy wants, if it can be done and would be a step up.
    fn next_request(&self, function: Function, loop_header: Option<Pc>) -> Option<Request> {
        // Code may fail at the loop header where it starts. If it were replaced there and then, the frame
        // might never get past that header.
        let must_run_first = std::mem::take(&mut body(&function).progress.borrow_mut().is_just_discarded);
        self.consult(function, |policy, situation| {
            let (tier, loop_header) = match policy.promote(situation, loop_header)? {
                Promotion::AtEntry(tier) => (tier, None),
                Promotion::AtLoop(tier) => (tier, loop_header),
            };
            let is_useful = situation.can_compile(tier) && tier > situation.footing(loop_header).tier;
            (is_useful && !must_run_first).then_some(Request { tier, function, loop_header })
        })
    }

    /// Asks a tier for code now, however cold the function is.
    pub fn request(&mut self, request: Request) {
        body(&request.function).progress.borrow_mut().is_compiling = true;
        self.working(Work::COMPILING, |vm| vm.tier(request.tier).clone().compile(vm, request));
    }

    /// Starts no more compiles of a guest function in any tier above `tier`, in place of any such limit or
    /// refusal so far. Code that it has already stays.
    pub fn limit_tier(&mut self, function: Function, tier: TierId) -> Result<()> {
        self.ensure_body(function)?;
        body(&function).progress.borrow_mut().closed = self.tier_ids().filter(|&it| it > tier).collect();
        Ok(())
    }

    /// Makes the function's next call or loop iteration warm up, and so find any code that is waiting.
    pub fn expire_budget(&mut self, function: Function) {
        body(&function).progress.borrow_mut().grant(function, 0);
    }

    /// Answers a request with code, which took `time` to make. If the code cannot be entered where it was
    /// wanted, the tier is not asked about this function again.
    pub fn install(&mut self, request: Request, code: Code, time: Duration) {
        let function = request.function;
        let mut progress = body(&function).progress.borrow_mut();
        progress.grant(function, 0);
        progress.is_compiling = false;
        let installed = Installed { code, at_ticks: progress.ticks };
        progress.installed.push(installed);
        if !code.has_entry_at(request.loop_header) {
            progress.close(request.tier);
        }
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
        self.cool(request.function, request.tier, None, why);
    }

    /// Answers a request that the tier will never meet. The function may still go to the tiers above.
    pub fn give_up(&mut self, request: Request, why: &str) {
        body(&request.function).progress.borrow_mut().is_compiling = false;
        self.close_tier(request.function, request.tier, why);
    }

    fn close_tier(&mut self, function: Function, tier: TierId, why: &str) {
        body(&function).progress.borrow_mut().close(tier);
        self.emit(|vm| Event::CompileFailed {
            function: function.location(),
            tier: vm.tier(tier).name(),
            why: why.to_owned(),
        });
    }

    /// Stops entering `code`, because it guessed wrongly. Frames that are in it go on.
    pub fn discard(&mut self, code: Code, why: &dyn Display) {
        if !code.is_discarded.replace(true) {
            body(&code.function).progress.borrow_mut().installed.retain(|other| other.code != code);
            self.update_entries(code.function);
            self.cool(code.function, code.tier, Some(code.id), why);
        }
    }

    /// Discards `code` and gets all frames out of it, because something that it relies on is no longer so.
    pub fn invalidate(&mut self, code: Code, why: &dyn Display) {
        self.discard(code, why);
        self.detour_frames_of(code);
    }

    /// Takes away the function's heat, so that its feedback can settle before the next attempt.
    fn cool(&mut self, function: Function, tier: TierId, code: Option<CodeId>, why: impl Display) {
        self.emit(|vm| Event::Discarded {
            function: function.location(),
            tier: vm.tier(tier).name(),
            why: why.to_string(),
            code,
        });
        let mut progress = body(&function).progress.borrow_mut();
        progress.grant(function, 0);
        progress.ticks_at_discard = progress.ticks;
        progress.discards = progress.discards.saturating_add(1);
        progress.is_just_discarded = true;
        drop(progress);
        let gives_up = self.consult(function, |policy, situation| {
            situation.is_open(tier) && policy.after_discard(situation, tier) == AfterDiscard::GiveUp
        });
        if gives_up {
            self.close_tier(function, tier, "its code has been discarded too often");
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
    /// How far the function has come, for tools and tests.
    pub fn standing(&self) -> Standing {
        let progress = self.progress.borrow();
        let best_tier = progress.code().map(|code| code.tier).max().unwrap_or_default();
        Standing { best_tier, ticks: progress.ticks }
    }
}
