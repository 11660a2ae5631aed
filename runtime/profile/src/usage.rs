//! How much memory a runtime holds.

use std::{fs, io};

use patas_vm::Vm;

/// Bytes, at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUsage {
    /// In cells, with the dead ones that have yet to be collected.
    pub heap_used: usize,
    /// What cells hold outside the heap: buffers, sources, bytecode and machine code.
    pub external: usize,
    /// All that the process has in physical memory, for this runtime or not.
    pub resident: usize,
}

impl MemoryUsage {
    /// It does not collect.
    ///
    /// # Errors
    /// If `/proc` cannot be read.
    pub fn of(vm: &Vm) -> io::Result<Self> {
        let status = fs::read_to_string("/proc/self/status")?;
        let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
        let kilobytes: usize = field.unwrap_or_default().parse().map_err(io::Error::other)?;
        let external = vm.heap.external_bytes();
        let heap_used = vm.heap.bytes_in_use(&vm.context.allocator) - external;
        Ok(Self { heap_used, external, resident: kilobytes * 1024 })
    }
}
