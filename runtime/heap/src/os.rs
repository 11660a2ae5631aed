//! All that the heap asks of the operating system: address space, and the native stack. This is for Linux.

use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::{io, ptr};

/// Zeroed address space that takes memory only where it is touched.
pub(crate) struct Mapping(Range<usize>);

fn pointer(address: usize) -> *mut c_void {
    ptr::with_exposed_provenance_mut(address)
}

fn page_size() -> usize {
    // SAFETY: this only reads a constant of the system.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl Mapping {
    pub fn new(bytes: usize, alignment: usize) -> io::Result<Self> {
        let (bytes, alignment) = (bytes.next_multiple_of(page_size()), alignment.max(page_size()));
        let padded = bytes + alignment - page_size();
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping aliases nothing.
        let mapped = unsafe { libc::mmap(ptr::null_mut(), padded, access, flags, -1, 0) };
        if mapped == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let first = mapped.expose_provenance();
        let start = first.next_multiple_of(alignment);
        drop((Self(first..start), Self(start + bytes..first + padded)));
        Ok(Self(start..start + bytes))
    }

    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }

    /// Gives back this memory, which then reads as zero. Says whether it did: only whole pages can go.
    pub fn release(&self, pages: Range<usize>) -> bool {
        (pages.start | pages.end).is_multiple_of(page_size()) && self.advise(pages, libc::MADV_DONTNEED)
    }

    /// A hint, which the system is free to ignore.
    pub fn prefer_huge_pages(&self, pages: Range<usize>) {
        self.advise(pages, libc::MADV_HUGEPAGE);
    }

    fn advise(&self, pages: Range<usize>, advice: c_int) -> bool {
        assert!(self.0.start <= pages.start && pages.end <= self.0.end);
        // SAFETY: the pages are inside this mapping.
        unsafe { libc::madvise(pointer(pages.start), pages.len(), advice) == 0 }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: this mapping owns the range.
            unsafe { libc::munmap(pointer(self.0.start), self.0.len()) };
        }
    }
}

/// The addresses that the current thread's stack may use. It grows down from the end.
pub fn stack_bounds() -> Range<usize> {
    thread_local!(static BOUNDS: Range<usize> = query_stack_bounds());
    BOUNDS.with(Range::clone)
}

fn query_stack_bounds() -> Range<usize> {
    let mut attributes = MaybeUninit::uninit();
    let (mut lowest, mut bytes) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has initialised them.
    unsafe {
        let status = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        assert!(status == 0, "cannot find the thread's stack: {}", io::Error::from_raw_os_error(status));
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut bytes);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    lowest.addr()..lowest.addr() + bytes
}

/// Zeroes some of the stack below the caller. The frames that are made there next then have no stale words, which
/// the scan would take for references.
#[inline(never)]
pub fn wipe_dead_stack() {
    black_box(&mut [0u8; 64 << 10]);
}

unsafe extern "C" {
    // Unlike `setjmp`, this stores every callee-saved register as it is, on every architecture.
    fn getcontext(context: *mut libc::ucontext_t) -> c_int;
}

/// Shows `visit` every word of the callee-saved registers and of the stack in use, and says how many bytes
/// those were.
#[inline(never)]
pub(crate) fn scan_stack_and_registers(visit: impl FnMut(usize)) -> usize {
    // The second is padding: the C library's structure has grown over time.
    let mut registers = MaybeUninit::<[libc::ucontext_t; 2]>::zeroed();
    // SAFETY: the buffer is large enough, and the context is never resumed.
    let status = unsafe { getcontext(registers.as_mut_ptr().cast()) };
    assert!(status == 0, "cannot read the registers: {}", io::Error::last_os_error());
    // SAFETY: the structure is plain data, for which zeroes will do.
    forget_scratch_registers(&mut unsafe { registers.assume_init_mut() }[0].uc_mcontext);
    let depth = scan_callers_frames(visit);
    black_box(&registers);
    depth
}

/// `getcontext` also stores some registers that no call preserves. Little code uses them, so a stale reference can
/// last in one from collection to collection.
fn forget_scratch_registers(_registers: &mut libc::mcontext_t) {
    #[cfg(target_arch = "x86_64")]
    for register in [libc::REG_RSI, libc::REG_RDX, libc::REG_RCX, libc::REG_R8, libc::REG_R9] {
        _registers.gregs[register as usize] = 0;
    }
    #[cfg(target_arch = "aarch64")]
    {
        _registers.regs[18] = 0;
    }
}

#[inline(never)]
fn scan_callers_frames(mut visit: impl FnMut(usize)) -> usize {
    let marker = 0usize;
    let (top, stack) = (black_box(&raw const marker).expose_provenance(), stack_bounds());
    assert!(stack.contains(&top), "the collector is not running on its thread's own stack");
    for address in (top..stack.end).step_by(size_of::<usize>()) {
        // SAFETY: the stack is mapped from here up, and a volatile read assumes nothing of what it finds.
        visit(unsafe { pointer(address).cast::<usize>().read_volatile() });
    }
    stack.end - top
}
