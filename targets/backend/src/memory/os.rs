//! All that code memory asks of Linux.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};

use libc::{PROT_EXEC, PROT_READ, PROT_WRITE, c_int, c_void};
use patas_layout::Address;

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
        })
    }

    pub fn size(&self) -> usize {
        self.executable.size
    }

    pub fn address(&self, offset: usize) -> Address {
        (self.executable.start + offset) as Address
    }

    /// The only write to code memory. Afterwards the bytes can be run.
    ///
    /// # Safety
    /// The bytes must fit at `offset`, and nothing else may be writing or running that range.
    pub unsafe fn write(&self, offset: usize, bytes: &[u8]) -> io::Result<()> {
        let destination = (self.writable.start + offset) as *mut u8;
        // SAFETY: the caller has the range to itself.
        unsafe { destination.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.flush(offset, bytes.len())
    }

    /// These processors keep their instruction caches in step with stores to the same physical memory.
    #[cfg(target_arch = "x86_64")]
    fn flush(&self, _offset: usize, _size: usize) -> io::Result<()> {
        Ok(())
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn flush(&self, offset: usize, size: usize) -> io::Result<()> {
        unsafe extern "C" {
            fn __clear_cache(start: *mut c_void, end: *mut c_void);
        }
        let (start, end) = (self.executable.start + offset, self.executable.start + offset + size);
        // SAFETY: the range is mapped, and stays executable throughout for the threads in its pages.
        unsafe {
            // An emulator sees no write through the other view, and keeps its translation of the code that
            // was here until the pages are made writable.
            let page = start - start % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            for protection in [PROT_READ | PROT_WRITE | PROT_EXEC, PROT_READ | PROT_EXEC] {
                checked(libc::mprotect(page as *mut c_void, end - page, protection))?;
            }
            __clear_cache(start as *mut c_void, end as *mut c_void);
        }
        Ok(())
    }
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
