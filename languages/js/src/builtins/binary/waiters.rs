//! The threads and tasks that wait for a word of shared memory to be notified, in the order in which they came.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::block::Block;
use crate::jobs::{POLL_INTERVAL, Waker};

/// An element of a shared block.
pub struct Location {
    pub block: Arc<Block>,
    pub offset: u32,
}

impl Location {
    fn address(&self) -> usize {
        self.block.address() + self.offset as usize
    }
}

enum Alarm {
    Thread(Thread),
    Task(Waker),
}

/// By address and then by arrival. Notifying a waiter is taking it off this list.
type List = BTreeMap<(usize, u64), Alarm>;

/// The critical section of every location in the process.
fn lock() -> MutexGuard<'static, List> {
    static LIST: Mutex<List> = Mutex::new(BTreeMap::new());
    LIST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A place on the list, which it leaves when it is dropped.
pub struct Waiter {
    location: Location,
    arrival: u64,
}

impl Waiter {
    /// `None` unless the location holds `expected`.
    pub fn enlist(location: Location, size: u32, expected: u64) -> Option<Self> {
        static ARRIVALS: AtomicU64 = AtomicU64::new(0);
        let mut list = lock();
        (location.block.update(location.offset, size, |_| None) == expected).then(|| {
            let waiter = Self { location, arrival: ARRIVALS.fetch_add(1, Relaxed) };
            list.insert(waiter.key(), Alarm::Thread(thread::current()));
            waiter
        })
    }

    fn key(&self) -> (usize, u64) {
        (self.location.address(), self.arrival)
    }

    /// Whether another thread might notify it.
    pub fn is_in_reach_of_others(&self) -> bool {
        self.location.block.was_sent.load(Relaxed)
    }

    /// Stops waiting, and tells whether it had been notified.
    pub fn leave(&self) -> bool {
        lock().remove(&self.key()).is_none()
    }

    /// Blocks until it is notified, the time is up or `poll` fails. It tells whether it was notified.
    pub fn sleep<E>(
        self,
        timeout: Option<Duration>,
        mut poll: impl FnMut() -> Result<(), E>,
    ) -> Result<bool, E> {
        let start = Instant::now();
        while lock().contains_key(&self.key()) {
            match timeout.map_or(POLL_INTERVAL, |timeout| timeout.saturating_sub(start.elapsed())) {
                Duration::ZERO => break,
                left => thread::park_timeout(left.min(POLL_INTERVAL)),
            }
            poll()?;
        }
        Ok(self.leave())
    }

    /// Has notifying it make a task due.
    pub fn wake_with(&self, waker: Waker) {
        match lock().get_mut(&self.key()) {
            Some(alarm) => *alarm = Alarm::Task(waker),
            None => waker.wake(),
        }
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.leave();
    }
}

/// Wakes the first waiters of a location, and counts them.
pub fn notify(location: &Location, most: usize) -> usize {
    let (mut list, address) = (lock(), location.address());
    let woken = list.extract_if((address, 0)..=(address, u64::MAX), |_, _| true).take(most);
    woken.fold(0, |count, (_, alarm)| {
        match alarm {
            Alarm::Thread(thread) => thread.unpark(),
            Alarm::Task(waker) => waker.wake(),
        }
        count + 1
    })
}
