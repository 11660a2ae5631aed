//! Stopping a program from outside.
//!
//! An interrupt raises the stack limit to the maximum, so the check that each call and loop iteration makes anyway
//! fails. It then stays pending until the host [takes](Vm::take_interrupt) it. Until then no handler runs and every
//! call throws, so a program cannot catch it and go on.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{io, ptr};

use patas_layout::Address;

use crate::{Fault, Result, Vm};

/// Stops the program that one runtime is running. It may go to any thread, and may outlive the runtime.
#[derive(Clone, Default)]
pub struct Interrupter(Arc<Mutex<Line>>);

#[derive(Default)]
struct Line {
    pending: Option<Fault>,
    /// The address of the runtime's stack limit, for as long as there is one.
    limit_word: Option<usize>,
    usual_limit: Address,
}

impl Line {
    fn set(&mut self, pending: Option<Fault>) {
        self.pending = pending;
        let Some(address) = self.limit_word else { return };
        // SAFETY: the runtime takes the address away before it is freed, under the lock that guards this line.
        let word = unsafe { &*ptr::with_exposed_provenance::<AtomicU64>(address) };
        word.store(pending.map_or(self.usual_limit, |_| Address::MAX), Relaxed);
    }
}

impl Interrupter {
    /// Stops the program that is running, or else the next one that is.
    pub fn interrupt(&self) {
        self.raise(Fault::Interrupted);
    }

    /// Stops whatever is running once `limit` has passed, unless the timer has been dropped by then.
    ///
    /// # Errors
    /// If the system cannot start a thread.
    pub fn after(&self, limit: Duration) -> io::Result<Timer> {
        let ((cancel, cancelled), interrupter) = (channel::<()>(), self.clone());
        let thread = thread::Builder::new().name("patas-timer".to_owned()).spawn(move || {
            if cancelled.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                interrupter.raise(Fault::TimedOut(limit));
                _ = cancelled.recv();
                interrupter.withdraw(Fault::TimedOut(limit));
            }
        })?;
        Ok(Timer(Some((cancel, thread))))
    }

    fn line(&self) -> MutexGuard<'_, Line> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first cause stands.
    pub(crate) fn raise(&self, fault: Fault) {
        let mut line = self.line();
        let first = line.pending.or(Some(fault));
        line.set(first);
    }

    fn withdraw(&self, fault: Fault) {
        let mut line = self.line();
        let other = line.pending.filter(|&pending| pending != fault);
        line.set(other);
    }
}

/// A time limit that is running. Once it has been dropped it stops nothing, even if its time was up.
#[must_use = "dropping a timer cancels it"]
pub struct Timer(Option<(Sender<()>, JoinHandle<()>)>);

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some((cancel, thread)) = self.0.take() {
            drop(cancel);
            _ = thread.join();
        }
    }
}

/// The runtime's end of the line.
#[derive(Default)]
pub(crate) struct Interrupts(Interrupter);

impl Interrupts {
    /// # Safety
    /// `stack_limit` must stay where it is until this is dropped.
    pub unsafe fn connect(&self, stack_limit: &AtomicU64) {
        let limit_word = Some(ptr::from_ref(stack_limit).expose_provenance());
        *self.0.line() = Line { pending: None, limit_word, usual_limit: stack_limit.load(Relaxed) };
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        self.0.line().limit_word = None;
    }
}

impl Vm {
    /// What other threads need to stop this runtime's programs.
    pub fn interrupter(&self) -> Interrupter {
        self.interrupts.0.clone()
    }

    /// Stops the running program at its next call or loop iteration, for a cause that it cannot catch.
    pub fn interrupt(&self, fault: Fault) {
        self.interrupts.0.raise(fault);
    }

    /// Whether an interrupt is pending. A tier must then enter no handler.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.context.stack_limit.load(Relaxed) == Address::MAX
    }

    /// Throws if an interrupt is pending. Rust code that may work for long must call this now and then.
    #[inline]
    pub fn check_interrupt(&mut self) -> Result<()> {
        if self.is_interrupted() { self.throw_interrupt() } else { Ok(()) }
    }

    /// Cuts `items` short at an interrupt. It is for the loops of a native function, whose result is then dropped.
    #[inline]
    pub fn until_interrupted<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(|_| !self.is_interrupted())
    }

    #[cold]
    fn throw_interrupt(&mut self) -> Result<()> {
        let pending = self.interrupts.0.line().pending;
        pending.map_or(Ok(()), |fault| Err(self.fault(fault)))
    }

    /// Ends a pending interrupt, so that programs can run again, and gives its cause. It is for the host to call,
    /// when no guest code is running.
    pub fn take_interrupt(&mut self) -> Option<Fault> {
        if !self.is_interrupted() {
            return None;
        }
        self.language().abandon_jobs(self);
        let mut line = self.interrupts.0.line();
        let fault = line.pending;
        line.set(None);
        fault
    }
}
