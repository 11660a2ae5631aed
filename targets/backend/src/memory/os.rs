//! All that code memory asks of Linux.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicBool, Ordering};

use libc::{PROT_EXEC, PROT_READ, PROT_WRITE, c_int, c_void};
use patas_layout::Address;

/// Whether the processor keeps what it has made of instructions in step with stores to them. If not, an
/// emulator of it does not either.
pub(super) const COHERENT: bool = cfg!(target_arch = "x86_64");

/// One view of a file, unmapped when dropped.
struct View {
    start: usize,
    size: usize,
}

impl View {
    fn new(file: &File, size: usize, protection: c_int) -> io::Result<Self> {
        // SAFETY: the kernel chooses the place, so nothing that exists is replaced.
        let start = unsafe {
            libc::mmap(std::ptr::null_mut(), size, protection, libc::MAP_SHARED, file.as_raw_fd(), 0)
        };
        if start == libc::MAP_FAILED {
            Err(io::Error::last_os_error())
        } else {
            Ok(Self { start: start as usize, size })
        }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and all code in it holds its region alive.
        unsafe { libc::munmap(self.start as *mut c_void, self.size) };
    }
}

/// The same memory, writable at one address and executable at another.
pub(super) struct Mapping {
    writable: View,
    executable: View,
    file: File,
    /// Whether the views are no longer of the file.
    is_anonymous: AtomicBool,
}

impl Mapping {
    pub fn new(size: usize) -> io::Result<Self> {
        // SAFETY: the name is a C string.
        let descriptor = checked(unsafe { libc::memfd_create(c"patas-code".as_ptr(), libc::MFD_CLOEXEC) })?;
        // SAFETY: the descriptor is new, and nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(size as u64)?;
        Ok(Self {
            writable: View::new(&file, size, PROT_READ | PROT_WRITE)?,
            executable: View::new(&file, size, PROT_READ | PROT_EXEC)?,
            file,
            is_anonymous: AtomicBool::new(false),
        })
    }

    pub fn size(&self) -> usize {
        self.executable.size
    }

    pub fn address(&self, offset: usize) -> Address {
        (self.executable.start + offset) as Address
    }

    /// The only write to code memory. Afterwards this thread can run the bytes.
    ///
    /// # Safety
    /// The bytes must fit at `offset`, and nothing else may be writing or running that range.
    pub unsafe fn write(&self, offset: usize, bytes: &[u8]) {
        let destination = (self.writable.start + offset) as *mut u8;
        // SAFETY: the caller has the range to itself.
        unsafe { destination.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        #[cfg(not(target_arch = "x86_64"))]
        {
            unsafe extern "C" {
                /// From `flush.c`. It cleans the data cache, whose lines go by
                /// physical address, and empties the instruction caches of all cores.
                fn patas_flush_instructions(start: *mut c_void, end: *mut c_void);
            }
            let start = self.executable.start + offset;
            // SAFETY: the range is mapped and readable.
            unsafe { patas_flush_instructions(start as *mut c_void, (start + bytes.len()) as *mut c_void) };
        }
    }

    /// Puts shared anonymous pages under both views, with the same first `used` bytes.
    ///
    /// # Safety
    /// Nothing may write or run the code meanwhile.
    pub unsafe fn make_anonymous(&self, used: usize) -> io::Result<()> {
        if self.is_anonymous.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        let [writable, executable] = [&self.writable, &self.executable].map(|view| view.start as *mut c_void);
        let mapped = |at: *mut c_void| checked(if at == libc::MAP_FAILED { -1 } else { 0 });
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
        // SAFETY: both views are replaced, and the code is put back. With an old size of zero,
        // `mremap` makes a second view of shared pages.
        unsafe {
            let code = std::slice::from_raw_parts(executable.cast::<u8>(), used).to_vec();
            mapped(libc::mmap(writable, self.size(), PROT_READ | PROT_WRITE, flags, -1, 0))?;
            mapped(libc::mremap(
                writable,
                0,
                self.size(),
                libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED,
                executable,
            ))?;
            checked(libc::mprotect(executable, self.size(), PROT_READ | PROT_EXEC))?;
            self.write(0, &code);
        }
        Ok(())
    }

    /// Has an emulator drop its translations of the code in a range, since it sees no write through the
    /// other view. Mapping the same pages anew does that, and unlike a change of protection it leaves them
    /// executable throughout, for the threads that are in them.
    pub fn forget(&self, range: Range<usize>) -> io::Result<()> {
        if self.is_anonymous.load(Ordering::Relaxed) {
            return Ok(());
        }
        // SAFETY: this only reads a constant of the system.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let offset = range.start - range.start % page;
        assert!(range.end <= self.size());
        let (start, size) = ((self.executable.start + offset) as *mut c_void, range.end - offset);
        let (access, flags) = (PROT_READ | PROT_EXEC, libc::MAP_SHARED | libc::MAP_FIXED);
        // SAFETY: this replaces part of the executable view with the very same pages.
        let mapped = unsafe { libc::mmap(start, size, access, flags, self.file.as_raw_fd(), offset as _) };
        checked(if mapped == libc::MAP_FAILED { -1 } else { 0 }).map(drop)
    }
}

/// Has each thread of the process drop the instructions that it has fetched ahead. A flush of the caches does that
/// only for the thread that asks.
pub(super) fn synchronise_threads() -> io::Result<()> {
    if COHERENT {
        return Ok(());
    }
    // Registering again costs next to nothing.
    let commands = [
        libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE,
        libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE,
    ];
    commands.into_iter().try_for_each(|command| {
        // SAFETY: these commands touch no memory.
        checked(unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } as c_int).map(drop)
    })
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
