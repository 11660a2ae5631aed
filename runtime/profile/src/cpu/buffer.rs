//! Where the signal's handler leaves samples. It must neither allocate nor wait.
//!
//! A sample holds only the frames in which it differs from the one before, so deep stacks are cheap to keep and to
//! resolve.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use patas_vm::{Interrupted, RawFrame, Vm};

use crate::Stacks;

/// In entries. The system commits only what is used.
const CAPACITY: usize = if usize::BITS == 64 { 1 << 23 } else { 1 << 21 };
/// What the innermost few frames mean depends on each other, so they are never shared.
const UNSHARED: usize = 3;

enum Entry {
    /// Those of a sample come before it, outermost first.
    Frame(RawFrame),
    Sample(Header),
}

#[derive(Clone, Copy)]
pub struct Header {
    pub at_micros: u64,
    pub busy_nanos: u32,
    /// How many outer frames it has in common with the sample before.
    pub shared: u16,
    pub is_cut_short: bool,
}

struct Content {
    entries: Vec<Entry>,
    /// The frames of the last sample that may be shared, outermost first, and whether it was cut short.
    last: (Vec<RawFrame>, bool),
    /// The sample that is being taken.
    frames: Vec<RawFrame>,
    processor_time: Duration,
    dropped: usize,
}

pub struct Buffer {
    started: Instant,
    /// Only one thread has it. The lock keeps the handler from the code that it has interrupted.
    content: Mutex<Content>,
}

impl Buffer {
    pub fn new(started: Instant) -> Self {
        let content = Content {
            entries: Vec::with_capacity(CAPACITY),
            last: (Vec::with_capacity(Stacks::MAX_DEPTH), false),
            frames: Vec::with_capacity(Stacks::MAX_DEPTH),
            processor_time: super::signal::processor_time(),
            dropped: 0,
        };
        Self { started, content: Mutex::new(content) }
    }

    /// Gives the processor time that the thread has had since the last.
    ///
    /// # Safety
    /// As for [`Vm::sample`].
    pub unsafe fn take_sample(&self, vm: &Vm, at: Interrupted) -> Duration {
        let Ok(mut content) = self.content.try_lock() else { return Duration::ZERO };
        let Content { entries, last, frames, processor_time, dropped } = &mut *content;
        let busy = super::signal::processor_time() - *processor_time;
        *processor_time += busy;
        if entries.len() + Stacks::MAX_DEPTH >= CAPACITY {
            *dropped += 1;
            return busy;
        }
        frames.clear();
        let push = |frame| {
            frames.push(frame);
            frames.len() < Stacks::MAX_DEPTH
        };
        // SAFETY: the caller's promise.
        unsafe { vm.sample(at, push) };
        frames.reverse();

        let is_cut_short = frames.len() == Stacks::MAX_DEPTH;
        let sharable = &frames[..frames.len().saturating_sub(UNSHARED)];
        let shared = sharable
            .iter()
            .zip(&last.0)
            .take_while(|(new, old)| new == old && is_cut_short == last.1)
            .count();
        entries.extend(frames[shared..].iter().copied().map(Entry::Frame));
        entries.push(Entry::Sample(Header {
            at_micros: self.started.elapsed().as_micros() as u64,
            busy_nanos: busy.as_nanos().try_into().unwrap_or(u32::MAX),
            shared: shared as u16,
            is_cut_short,
        }));
        last.0.truncate(shared);
        last.0.extend_from_slice(&sharable[shared..]);
        last.1 = is_cut_short;
        busy
    }

    pub fn is_worth_draining(&self) -> bool {
        self.content.lock().is_ok_and(|content| content.entries.len() > 1 << 14)
    }

    /// Shows each sample with its own frames, and says how many have been dropped in all.
    pub fn drain(&self, mut visit: impl FnMut(Header, &[RawFrame])) -> usize {
        let mut content = self.content.lock().expect("the handler does not panic");
        let mut frames = Vec::new();
        for entry in content.entries.drain(..) {
            match entry {
                Entry::Frame(frame) => frames.push(frame),
                Entry::Sample(header) => {
                    visit(header, &frames);
                    frames.clear();
                }
            }
        }
        content.last.0.clear();
        content.dropped
    }
}
