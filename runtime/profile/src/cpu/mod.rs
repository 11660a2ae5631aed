//! The sampling profiler.
//!
//! A timer's signal stops the program wherever it is, so no sample waits for a safe point and none is biased towards
//! one. The handler only [copies addresses](buffer). They are [given their meaning](resolve) before a major
//! collection could free what they point to, or at the end.

mod buffer;
mod format;
mod pace;
mod resolve;
mod signal;

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use patas_heap::CollectionKind;
use patas_vm::{CodeId, Needs, Observer, TierId, Vm};

use self::buffer::Buffer;
pub use self::pace::Pace;
use self::signal::Ticker;
use crate::{CallId, Stacks};

/// What the runtime's thread was doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum State {
    /// Running guest code in this tier, or one of that code's stubs.
    Tier(TierId),
    /// Running built-ins, generic functions of sites, and other helpers.
    Runtime,
    /// Collecting garbage.
    Collector,
    /// Parsing and compiling. What a helper thread does is not sampled.
    Compiler,
    /// Running the embedder's code, with no guest code active.
    Host,
}

/// One moment of a run.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// From the start of the profile.
    pub at: Duration,
    /// The time that it stands for, which is about that since the sample before. It is zero if the thread was waiting.
    pub busy: Duration,
    /// What the innermost call was doing.
    pub state: State,
    /// The innermost call.
    pub stack: Option<CallId>,
    /// The machine code of the innermost guest call, and an offset within its current instruction.
    pub code: Option<(CodeId, u32)>,
}

/// What a [`CpuProfiler`] has found.
pub struct CpuProfile {
    /// What its times count from.
    pub started: Instant,
    /// By the wall clock.
    pub duration: Duration,
    /// How far apart the samples are.
    pub pace: Pace,
    /// In order.
    pub samples: Vec<Sample>,
    /// What the samples refer to.
    pub stacks: Stacks,
    /// How many samples found no room. That takes a quarter of an hour or more without a collection.
    pub dropped: usize,
}

/// Samples one runtime's stack at a given [`Pace`], through inlining.
///
/// It takes the signal `SIGPROF`. Start it before the code of interest is compiled: older code is known only by its
/// function and its calls.
///
/// ```
/// use patas_profile::Pace;
///
/// let mut engine = patas::Builder::standard().build(&patas::js::JavaScript)?;
/// let profiler = engine.profile_cpu(Pace::EASING)?;
/// engine.run(patas::Source::new("a.js", "function spin(end) { while (Date.now() < end); } spin(Date.now() + 200)"))?;
/// let profile = engine.finish_cpu_profile(profiler);
///
/// let mut calls = profile.samples.iter().flat_map(|sample| profile.stacks.walk(sample.stack));
/// assert!(calls.any(|call| &*profile.stacks[call.function].name == "spin"));
/// profile.write(std::io::sink())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "it samples until it is finished"]
pub struct CpuProfiler(Rc<Sampler>);

struct Sampler {
    ticker: RefCell<Option<Ticker>>,
    buffer: Rc<Buffer>,
    profile: RefCell<Option<CpuProfile>>,
}

impl CpuProfiler {
    /// # Errors
    /// If this thread is being sampled already, something else handles `SIGPROF`, or the system has no timer to give.
    /// Also if `pace` is not as its fields ask.
    pub fn start(vm: &mut Vm, pace: Pace) -> io::Result<Self> {
        pace.check().map_err(|cause| io::Error::new(io::ErrorKind::InvalidInput, cause))?;
        let started = Instant::now();
        let (samples, stacks, duration) = Default::default();
        let profile = CpuProfile { started, duration, pace, samples, stacks, dropped: 0 };
        let buffer = Rc::new(Buffer::new(started));
        // SAFETY: a runtime stays in its box, and ends its observers before that is freed.
        let ticker = unsafe { Ticker::start(vm, buffer.clone(), pace) }?;
        let sampler = Rc::new(Sampler { ticker: Some(ticker).into(), buffer, profile: Some(profile).into() });
        vm.observe(sampler.clone());
        Ok(Self(sampler))
    }

    /// Stops sampling. `vm` is the one that it was started with.
    pub fn finish(self, vm: &mut Vm) -> CpuProfile {
        vm.stop_observing(&*self.0);
        self.0.resolve(vm);
        let profile = self.0.profile.take().expect("it is taken only here");
        CpuProfile { duration: profile.started.elapsed(), ..profile }
    }
}

impl Sampler {
    fn resolve(&self, vm: &Vm) {
        if let Some(profile) = &mut *self.profile.borrow_mut() {
            resolve::resolve(vm, &self.buffer, profile);
        }
    }
}

impl Observer for Sampler {
    fn needs(&self) -> Needs {
        Needs::PLACES
    }

    fn before_collection(&self, vm: &Vm, kind: CollectionKind) {
        if kind == CollectionKind::Major || self.buffer.is_worth_draining() {
            self.resolve(vm);
        }
    }

    fn end(&self) {
        self.ticker.take();
    }
}
