//! The optimising tiers.
//!
//! On the main thread it copies a hot function's feedback. A helper thread [builds](build()) MIR from that
//! copy alone, runs the passes and has the backend make code. Back on the main thread, the code is installed
//! if every watchpoint that it relies on still holds.
//!
//! [`Warp`] is the tier, and [`Settings`] has its limits. `patas::Builder::standard` puts it in an engine twice:
//! as `warp`, and with [`Settings::quick`] and [`QUICK_PASSES`] as `quick`. An optimising tier of your own can use
//! [`build()`] too.

mod build;
mod general;
mod worker;

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

pub use build::build;
use patas_bytecode::Bytecode;
use patas_jit::feedback::{self, Assumptions, Limits};
use patas_jit::{Jit, Optimiser};
use patas_settings::settings;
use patas_vm::{CandidateThresholds, Needs, Request, Tier, Vm};

use crate::worker::{Job, Outcome, Worker};

settings! {
    /// What `--set warp.NAME` and `--set quick.NAME` can change.
    pub struct Settings {
        /// How many calls and loop iterations a function runs in the tier below first.
        threshold: u32 = 1000,
        /// A function with more instructions than this stays in the tier below.
        largest: usize = 20_000,
        /// So does one whose instructions times registers, which a compile's cost grows with, come to more.
        largest_area: usize = 8_000_000,
        /// The most compiles that may wait for the helper thread. A short queue serves the hottest first.
        longest_queue: usize = 4,
        /// How much of `candidates.largest` and `candidates.total` a compile may have, in per cent.
        candidate_share: u8 = 100,
        /// A site with more stubs than this stays an inline cache.
        most_stubs: u8 = u8::MAX,
        /// Whether code relies on feedback. If not, every site, call and operation takes its general form.
        speculates: bool = true,
    }
}

/// The passes of the `quick` tier. They take values out of their boxes, and drop repeated checks.
pub const QUICK_PASSES: &[&str] = &["inline", "params", "unbox", "fold", "gvn", "strip", "dce", "straighten"];

impl Settings {
    /// Those of the `quick` tier, which starts sooner, inlines only the smallest callees and copies only lone stubs.
    pub fn quick() -> Self {
        Self { threshold: 500, candidate_share: 12, most_stubs: 1, ..Self::default() }
    }

    fn limits(&self, vm: &Vm) -> Limits {
        let (all, share) = (vm.options.thresholds.candidates, usize::from(self.candidate_share));
        let [largest, total] = [all.largest, all.total].map(|limit| limit.saturating_mul(share) / 100);
        Limits { candidates: CandidateThresholds { largest, total, ..all }, stubs: self.most_stubs.into() }
    }

    /// Why this function is too large to compile, if it is.
    fn refusal(&self, bytecode: &Bytecode) -> Option<String> {
        let (size, registers) = (bytecode.instructions.len(), bytecode.register_count);
        if size > self.largest {
            return Some(format!("it has {size} instructions, and the limit is {}", self.largest));
        }
        (size.saturating_mul(registers) > self.largest_area).then(|| {
            format!(
                "it has {size} instructions and {registers} registers, and the limit for their product is {}",
                self.largest_area
            )
        })
    }
}

/// The [`Tier`]. It has a helper thread of its own, unless the options say `eager` or `main_thread`.
pub struct Warp {
    name: &'static str,
    jit: Rc<Jit>,
    optimiser: Optimiser,
    settings: Settings,
    /// Started by the first compile that wants it. `None` if the system has no thread to give.
    worker: OnceCell<Option<Worker>>,
    /// What the worker has been sent, in order.
    pending: RefCell<VecDeque<(Request, Assumptions)>>,
}

impl Warp {
    /// `optimiser` must have the backend of `jit`. No thread starts before the first compile.
    pub fn new(name: &'static str, jit: Rc<Jit>, optimiser: Optimiser, settings: Settings) -> Self {
        Self { name, jit, optimiser, settings, worker: OnceCell::new(), pending: RefCell::default() }
    }

    fn finish(&self, vm: &mut Vm, request: Request, assumptions: Assumptions, outcome: Outcome) {
        match outcome {
            Ok(optimised) => self.jit.install(vm, request, optimised, assumptions),
            Err(error) => self.jit.refuse(vm, request, &error),
        }
    }
}

impl Tier for Warp {
    fn name(&self) -> &'static str {
        self.name
    }

    fn threshold(&self) -> u32 {
        self.settings.threshold
    }

    fn is_busy(&self) -> bool {
        self.pending.borrow().len() >= self.settings.longest_queue
    }

    fn compile(&self, vm: &mut Vm, request: Request) {
        if let Some(why) = request.function.body().and_then(|body| self.settings.refusal(&body.bytecode)) {
            return vm.give_up(request, &why);
        }
        let (labels, limits) = (vm.needs().contains(Needs::INPUTS), self.settings.limits(vm));
        let (mut feedback, mut assumptions) = feedback::copy_within(vm, request.function, labels, limits);
        feedback.counting_tier = Some(request.tier).filter(|&own| vm.tier_ids().any(|other| other > own));
        if !self.settings.speculates {
            general::generalise(&mut feedback);
            assumptions.watchpoints.clear();
        }
        let job =
            Job { feedback, loop_header: request.loop_header, optimiser: self.optimiser.for_runtime(vm) };
        let is_threaded = !vm.options.eager && !vm.options.main_thread;
        let worker = if is_threaded { self.worker.get_or_init(|| Worker::start(self.name)) } else { &None };
        match worker {
            Some(worker) => {
                worker.send(job);
                self.pending.borrow_mut().push_back((request, assumptions));
            }
            None => self.finish(vm, request, assumptions, job.run()),
        }
    }

    fn poll(&self, vm: &mut Vm) {
        while let Some(outcome) = self.worker.get().and_then(|worker| worker.as_ref()?.finished()) {
            let (request, assumptions) =
                self.pending.borrow_mut().pop_front().expect("each outcome has a request");
            self.finish(vm, request, assumptions, outcome);
        }
    }
}
