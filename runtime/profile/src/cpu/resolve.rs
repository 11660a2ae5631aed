//! From the addresses that a signal found to functions and places in their source.

use std::time::Duration;

use patas_layout::Address;
use patas_vm::{CodeId, RawFrame, TierId, Vm, Work};

use super::buffer::Buffer;
use super::signal::LINK_IS_CERTAIN;
use super::{CpuProfile, Pace, Sample, State};
use crate::{CallId, Stacks};

/// What a stack comes to, as far as one of its frames.
#[derive(Clone, Copy)]
struct Level {
    stack: Option<CallId>,
    code: Option<(CodeId, u32)>,
}

/// Empties the buffer into the profile.
pub fn resolve(vm: &Vm, buffer: &Buffer, profile: &mut CpuProfile) {
    let CpuProfile { samples, stacks, dropped, pace, .. } = profile;
    let (mut frames, mut levels) = (Vec::new(), Vec::<Level>::new());
    *dropped = buffer.drain(|header, own| {
        frames.truncate(header.shared.into());
        levels.truncate(header.shared.into());
        frames.extend_from_slice(own);
        let base = Level { stack: stacks.base(header.is_cut_short), code: None };
        for depth in levels.len()..frames.len() {
            let outer = levels.last().copied().unwrap_or(base);
            levels.push(add_frame(vm, stacks, outer, &frames, depth).unwrap_or(outer));
        }
        let Level { stack, code } = levels.last().copied().unwrap_or(base);
        let (at, busy) =
            (Duration::from_micros(header.at_micros), Duration::from_nanos(header.busy_nanos.into()));
        let state = state(frames.last().copied(), stack.and_then(|call| stacks[call].tier), stack.is_some());
        let elapsed = at.saturating_sub(samples.last().map_or(Duration::ZERO, |before| before.at));
        let busy = weight(state, busy, elapsed, *pace);
        samples.push(Sample { at, busy, state, stack, code });
    });
}

/// A sample stands for the whole time since the last, or for none of it if it found the thread waiting. To give it the
/// `processor` time instead would charge a short task to the wait that follows it.
fn weight(state: State, processor: Duration, elapsed: Duration, pace: Pace) -> Duration {
    let is_waiting = match state {
        State::Host => processor < elapsed * 3 / 4,
        // Some built-ins block.
        State::Runtime => processor < pace.first / 4,
        State::Tier(_) | State::Collector | State::Compiler => false,
    };
    if is_waiting { Duration::ZERO } else { processor.max(elapsed.min(pace.last)) }
}

/// `tier` is that of the innermost call.
fn state(innermost: Option<RawFrame>, tier: Option<TierId>, is_in_call: bool) -> State {
    match (innermost, tier) {
        (Some(RawFrame::Rust(Work::COLLECTING)), _) => State::Collector,
        (Some(RawFrame::Rust(Work::COMPILING)), _) => State::Compiler,
        (Some(RawFrame::Rust(Work::RUNNING)), Some(TierId::INTERPRETER)) => State::Tier(TierId::INTERPRETER),
        (Some(RawFrame::Running(_)), Some(tier)) => State::Tier(tier),
        _ if is_in_call => State::Runtime,
        _ => State::Host,
    }
}

/// `None` if the frame stands for no call, as that of a stub does not.
fn add_frame(vm: &Vm, stacks: &mut Stacks, outer: Level, frames: &[RawFrame], depth: usize) -> Option<Level> {
    let is_innermost_guest = || !frames[depth + 1..].iter().any(|&frame| is_guest(vm, frame));
    // Either way, an address just past the byte of interest.
    let (after, is_call) = match frames[depth] {
        RawFrame::Rust(work) => {
            let function = vm.sampled_function(work.native_function()?)?;
            let stack = stacks.push(outer.stack, (function, Default::default()), None, false);
            return Some(Level { stack, ..outer });
        }
        RawFrame::Interpreted { function, pc } => {
            let function = vm.sampled_function(function as Address).filter(|it| it.body().is_some())?;
            let position = function.sampled_position(pc).unwrap_or(function.declaration.source.start);
            let stack = stacks.push(outer.stack, (function, position), Some(TierId::INTERPRETER), false);
            return Some(Level { stack, code: None });
        }
        RawFrame::Running(pc) => (pc as Address + 1, false),
        RawFrame::Calling(address) => (address as Address, true),
        RawFrame::Link(address) => {
            let is_in_frame = depth > 0 && frames[depth - 1] == RawFrame::Calling(address);
            (LINK_IS_CERTAIN || (is_innermost_guest() && !is_in_frame))
                .then_some((address as Address, true))?
        }
    };

    let code = vm.code_at(after)?;
    let mut places: Vec<_> = code.calls_at(after).filter(|_| is_call).collect();
    if places.is_empty() {
        // Code that has handed its frame to another tier is in a call that has no record.
        if is_call && !is_innermost_guest() {
            return None;
        }
        places.extend(code.places_at(after - 1));
    }
    if places.is_empty() {
        places.push((code.function, code.function.declaration.source.start));
    }
    let outermost_first = places.into_iter().rev().enumerate();
    let stack = outermost_first
        .fold(outer.stack, |caller, (level, place)| stacks.push(caller, place, Some(code.tier), level > 0));
    Some(Level { stack, code: Some((code.id, (after - 1 - code.range.start) as u32)) })
}

fn is_guest(vm: &Vm, frame: RawFrame) -> bool {
    match frame {
        RawFrame::Running(pc) => vm.code_at(pc as Address + 1).is_some(),
        RawFrame::Calling(address) | RawFrame::Link(address) => vm.code_at(address as Address).is_some(),
        RawFrame::Interpreted { .. } => true,
        RawFrame::Rust(_) => false,
    }
}
