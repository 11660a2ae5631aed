//! All that the sampler asks of Linux: a timer that signals one thread, and the registers that the signal found.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;
use std::{io, mem, ptr};

use patas_vm::{Interrupted, Vm};

use super::Pace;
use super::buffer::Buffer;

/// Whether [`Interrupted::link`] is given only if it is a return address. A link register may hold anything.
pub const LINK_IS_CERTAIN: bool = cfg!(target_arch = "x86_64");

struct Target {
    vm: *const Vm,
    buffer: Rc<Buffer>,
    stack: Range<usize>,
    timer: libc::timer_t,
    pace: Pace,
    ticks: Cell<usize>,
}

impl Target {
    /// A signal's handler may call this.
    fn set_timer(&self, interval: Duration) -> io::Result<()> {
        // SAFETY: all zeroes is a valid time, and the timer lasts as long as the target is in `TARGET`.
        unsafe {
            let mut period: libc::timespec = mem::zeroed();
            (period.tv_sec, period.tv_nsec) = (interval.as_secs() as _, interval.subsec_nanos() as _);
            let schedule = libc::itimerspec { it_interval: period, it_value: period };
            checked(libc::timer_settime(self.timer, 0, &schedule, ptr::null_mut()))
        }
    }

    /// A program that waits loses nothing to samples, and has all the fewer that tell anything.
    fn keep_pace(&self, busy: Duration) {
        if busy < self.pace.after(self.ticks.get()) * 3 / 4 {
            return;
        }
        let before = self.ticks.replace(self.ticks.get().saturating_add(1));
        let interval = self.pace.after(self.ticks.get());
        if interval != self.pace.after(before) {
            // If that fails, samples only come more often than they need to.
            _ = self.set_timer(interval);
        }
    }
}

thread_local! {
    /// A signal may still be on its way when its timer has gone, so it carries no pointer of its own.
    static TARGET: Cell<*const Target> = const { Cell::new(ptr::null()) };
}

/// Has this thread sampled until it is dropped.
pub struct Ticker(Rc<Target>);

fn checked(result: c_int) -> io::Result<()> {
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Ticker {
    /// # Safety
    /// `vm` must be this thread's, and outlive the result.
    pub unsafe fn start(vm: *const Vm, buffer: Rc<Buffer>, pace: Pace) -> io::Result<Self> {
        if !TARGET.get().is_null() {
            return Err(io::Error::other("this thread is being sampled already"));
        }
        install_handler()?;
        // SAFETY: all zeroes is a valid value of these C structures, and the pointers are to locals.
        let timer = unsafe {
            let (mut event, mut timer): (libc::sigevent, _) = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
            event.sigev_notify_thread_id = libc::gettid();
            // A timer of processor time would fire only at the scheduler's ticks.
            checked(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer))?;
            timer
        };
        let stack = patas_heap::stack_bounds();
        let ticker = Self(Rc::new(Target { vm, buffer, stack, timer, pace, ticks: Cell::new(0) }));
        TARGET.set(Rc::as_ptr(&ticker.0));
        ticker.0.set_timer(pace.first).map(|()| ticker)
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        TARGET.set(ptr::null());
        // SAFETY: the timer is this one's.
        unsafe { libc::timer_delete(self.0.timer) };
    }
}

/// It stays for good, since the default action would end the process at a late signal.
fn install_handler() -> io::Result<()> {
    let ours = handle as *const () as libc::sighandler_t;
    // SAFETY: all zeroes is a valid action, and `handle` does only what a handler may.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        checked(libc::sigaction(libc::SIGPROF, ptr::null(), &mut action))?;
        if ![libc::SIG_DFL, libc::SIG_IGN, ours].contains(&action.sa_sigaction) {
            return Err(io::Error::other("another profiler is handling SIGPROF"));
        }
        (action.sa_sigaction, action.sa_flags) = (ours, libc::SA_SIGINFO | libc::SA_RESTART);
        checked(libc::sigaction(libc::SIGPROF, &action, ptr::null_mut()))
    }
}

extern "C" fn handle(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: a target and its runtime outlive its entry in `TARGET`, and the kernel has given the context.
    unsafe {
        let Some(target) = TARGET.get().as_ref() else { return };
        let mut at = registers(&(*context.cast::<libc::ucontext_t>()).uc_mcontext);
        // A parser may have moved to a stack of its own.
        if !target.stack.contains(&at.stack_pointer) {
            at.stack_pointer = target.stack.end;
        }
        target.keep_pace(target.buffer.take_sample(&*target.vm, at));
    }
}

/// How long this thread has run.
pub fn processor_time() -> Duration {
    crate::perf::read_clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

#[cfg(target_arch = "x86_64")]
fn registers(machine: &libc::mcontext_t) -> Interrupted {
    let [pc, stack_pointer, frame_pointer] =
        [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(|index| machine.gregs[index as usize] as usize);
    // A call leaves the stack a word out of line, until the callee makes its frame.
    let has_frame = stack_pointer.is_multiple_of(16);
    // SAFETY: the stack pointer of a running thread points into its stack.
    let link = if has_frame { 0 } else { unsafe { *(stack_pointer as *const usize) } };
    Interrupted { pc, stack_pointer, frame_pointer, link }
}

#[cfg(not(target_arch = "x86_64"))]
fn registers(machine: &libc::mcontext_t) -> Interrupted {
    let [pc, stack_pointer, frame_pointer, link] = cfg_select! {
        target_arch = "aarch64" => [machine.pc, machine.sp, machine.regs[29], machine.regs[30]].map(|it| it as usize),
        target_arch = "arm" => [machine.arm_pc, machine.arm_sp, machine.arm_fp, machine.arm_lr].map(|it| it as usize),
        target_arch = "riscv64" => [0, 2, 8, 1].map(|index| machine.__gregs[index] as usize),
        // Interpreted frames need no register.
        _ => [0, ptr::from_ref(machine).addr(), 0, 0],
    };
    Interrupted { pc, stack_pointer, frame_pointer, link }
}
