//! The samples, summed up in each way that the report needs.

use std::collections::BTreeMap;
use std::time::Duration;

use patas::Location;
use patas::profile::{Call, CallId, CpuProfile, ProfiledFunctionId, Sample, State};
use patas::vm::{TierId, Vm};
use rustc_hash::FxHashMap;

use crate::log::{Log, Ordered, Spot};
use crate::report::StateId;

/// The tiers, and then these.
pub const OTHER_STATES: [&str; 4] = ["runtime", "collector", "compiler", "host"];

pub struct FunctionTimes {
    pub own: Vec<Duration>,
    pub total: Duration,
}

/// A call that the top tier makes.
pub struct CallTimes {
    pub at: Location,
    /// In the prologues of its callees, by their names.
    pub entering: Ordered<String, Duration>,
}

pub struct Times<'a> {
    pub profile: &'a CpuProfile,
    pub top_tier: TierId,
    pub total: Duration,
    pub functions: Ordered<ProfiledFunctionId, FunctionTimes>,
    /// Each place that was the innermost.
    pub places: Ordered<Spot, (Location, Duration)>,
    /// The part of that which was spent in guest code and generic functions, and not in built-ins or the collector.
    pub direct: FxHashMap<Spot, Duration>,
    pub calls: Ordered<Spot, CallTimes>,
    /// By the index of a compile, and then by offset.
    pub code: FxHashMap<usize, BTreeMap<u32, Duration>>,
    /// By place, and then by the index of a compile.
    compiles: FxHashMap<Spot, Ordered<usize, Duration>>,
}

impl<'a> Times<'a> {
    pub fn new(vm: &Vm, log: &Log, profile: &'a CpuProfile) -> Self {
        let (total, functions, places, direct, calls, code, compiles) = Default::default();
        let top_tier = vm.tier_ids().next_back().expect("there is an interpreter");
        let mut this = Self { profile, top_tier, total, functions, places, direct, calls, code, compiles };
        let mut by_stack = Ordered::<_, Duration>::default();
        for sample in &profile.samples {
            this.add(log, sample);
            *by_stack.entry(sample.stack).or_default() += sample.busy;
        }
        for (stack, time) in by_stack {
            let mut functions: Vec<_> = profile.stacks.walk(stack).map(|call| call.function).collect();
            functions.sort_unstable();
            functions.dedup();
            functions.into_iter().for_each(|function| this.function(function).total += time);
            this.add_call(stack, time);
        }
        this
    }

    pub fn state_count(&self) -> usize {
        self.top_tier.as_u32() as usize + 1 + OTHER_STATES.len()
    }

    pub fn state_id(&self, state: State) -> StateId {
        let other = |index| self.top_tier.as_u32() + 1 + index;
        StateId::from_u32(match state {
            State::Tier(tier) => tier.as_u32(),
            State::Runtime => other(0),
            State::Collector => other(1),
            State::Compiler => other(2),
            State::Host => other(3),
        })
    }

    fn function(&mut self, id: ProfiledFunctionId) -> &mut FunctionTimes {
        let states = self.state_count();
        self.functions
            .entry(id)
            .or_insert_with(|| FunctionTimes { own: vec![Duration::ZERO; states], total: Duration::ZERO })
    }

    /// The innermost call of a sample that is not of a built-in.
    pub fn guest_call(&self, sample: &Sample) -> Option<&'a Call> {
        self.profile.stacks.walk(sample.stack).find(|call| call.tier.is_some())
    }

    pub fn location_of(&self, call: &Call) -> Option<Location> {
        self.profile.stacks[call.function].location_of(call.position)
    }

    /// Where the function of a call starts.
    pub fn start_of(&self, call: &Call) -> Option<Location> {
        let function = &self.profile.stacks[call.function];
        function.location_of(function.extent.start)
    }

    /// Whether a sample's time is its guest call's own doing.
    pub fn is_direct(&self, sample: &Sample) -> bool {
        let is_guest = sample.stack.is_some_and(|call| self.profile.stacks[call].tier.is_some());
        is_guest && matches!(sample.state, State::Tier(_) | State::Runtime)
    }

    fn add(&mut self, log: &Log, sample: &Sample) {
        let (time, state) = (sample.busy, self.state_id(sample.state).as_u32() as usize);
        self.total += time;
        if let Some(call) = sample.stack {
            self.function(self.profile.stacks[call].function).own[state] += time;
        }
        let Some(at) = self.guest_call(sample).and_then(|call| self.location_of(call)) else { return };
        let spot = Spot::from(&at);
        self.places.entry(spot).or_insert((at, Duration::ZERO)).1 += time;
        if self.is_direct(sample) {
            *self.direct.entry(spot).or_default() += time;
        }
        if let Some((compile, offset)) =
            sample.code.and_then(|(code, offset)| Some((log.compile_of(code)?, offset)))
        {
            *self.code.entry(compile).or_default().entry(offset).or_default() += time;
            *self.compiles.entry(spot).or_default().entry(compile).or_default() += time;
        }
    }

    /// Notes the call that made the innermost frame, if the top tier made it.
    fn add_call(&mut self, innermost: Option<CallId>, time: Duration) {
        let stacks = &self.profile.stacks;
        let Some(callee) = stacks.walk(innermost).find(|call| !call.is_inlined) else { return };
        let caller = callee.caller.map(|id| &stacks[id]).filter(|it| it.tier == Some(self.top_tier));
        let Some(at) = caller.filter(|_| callee.tier.is_some()).and_then(|caller| self.location_of(caller))
        else {
            return;
        };
        let start = stacks[callee.function].extent.start;
        // The top level of a source, as `eval` runs it, is new each time and could never be inlined.
        if start.0 == 0 && stacks[callee.function].name.is_empty() {
            return;
        }
        let name = self.start_of(callee).map_or_else(String::new, |it| it.name().to_owned());
        let call =
            self.calls.entry((&at).into()).or_insert_with(|| CallTimes { at, entering: Ordered::default() });
        *call.entering.entry(name).or_default() +=
            if callee.position == start { time } else { Duration::ZERO };
    }

    pub fn direct_at(&self, spot: Spot) -> Duration {
        self.direct.get(&spot).copied().unwrap_or_default()
    }

    pub fn in_compile(&self, index: usize) -> Duration {
        self.code.get(&index).map_or(Duration::ZERO, |offsets| offsets.values().sum())
    }

    /// The index of the compile that has most of a place's time.
    pub fn hottest_compile(&self, spot: Spot) -> Option<usize> {
        self.compiles.get(&spot)?.iter().max_by_key(|&(_, time)| time).map(|(&index, _)| index)
    }
}
