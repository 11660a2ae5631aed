//! Accounts for memory that native code holds outside the heap while it works.
//!
//! No collection can free it, so it has a limit of its own, as large as the heap's. The total is what counts, since a
//! built-in may call back into a program that calls it again.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use crate::Heap;

/// Less than this is not worth counting: the depth of the stack bounds how many hold it at once.
const UNCOUNTED_BYTES: usize = 1024;

pub(crate) struct Ledger {
    held: Cell<usize>,
    limit: usize,
    alarm: OnceCell<Box<dyn Fn()>>,
}

impl Ledger {
    pub fn new(limit: usize) -> Rc<Self> {
        Rc::new(Self { held: Cell::new(0), limit, alarm: OnceCell::new() })
    }
}

/// Stands for memory outside the heap, which counts until this is dropped.
#[must_use = "the memory counts only until this is dropped"]
pub struct Scratch {
    ledger: Rc<Ledger>,
    bytes: Cell<usize>,
}

impl Scratch {
    /// Says how much is held by now. Past the limit, it sounds [the alarm](Heap::on_scratch_overflow).
    #[inline]
    pub fn grow_to(&self, bytes: usize) {
        if bytes.saturating_sub(self.bytes.get()) > UNCOUNTED_BYTES {
            self.record(bytes);
        }
    }

    #[cold]
    fn record(&self, bytes: usize) {
        let Ledger { held, limit, alarm } = &*self.ledger;
        held.update(|held| held + (bytes - self.bytes.replace(bytes)));
        if let Some(alarm) = alarm.get().filter(|_| held.get() > *limit) {
            alarm();
        }
    }
}

impl Drop for Scratch {
    #[inline]
    fn drop(&mut self) {
        self.ledger.held.update(|held| held - self.bytes.get());
    }
}

impl Heap {
    /// One that stands for nothing yet.
    #[inline]
    pub fn scratch(&self) -> Scratch {
        Scratch { ledger: self.ledger.clone(), bytes: Cell::new(0) }
    }

    /// How many more bytes of [`Scratch`] the limit allows.
    #[inline]
    pub fn scratch_room(&self) -> usize {
        self.ledger.limit.saturating_sub(self.ledger.held.get())
    }

    /// Has `alarm` called whenever scratch memory grows past its limit. The first that is given stays.
    pub fn on_scratch_overflow(&self, alarm: impl Fn() + 'static) {
        _ = self.ledger.alarm.set(Box::new(alarm));
    }
}
