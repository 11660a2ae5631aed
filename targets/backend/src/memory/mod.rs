//! Executable memory.
//!
//! One region is mapped twice, once writable and once executable, so that installing code is a copy with
//! no system call, and other threads can go on running its neighbours. Code never changes once installed,
//! and its room is reused when its [`Code`] is dropped.

mod os;
mod ranges;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use patas_layout::Address;

use self::os::Mapping;
use self::ranges::FreeRanges;
use crate::Error;

struct Region {
    mapping: Mapping,
    free: Mutex<FreeRanges>,
}

impl Region {
    fn free(&self) -> MutexGuard<'_, FreeRanges> {
        self.free.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A handle to one region. Its clones share the region, on any thread.
#[derive(Clone)]
pub struct CodeMemory(Arc<Region>);

/// Installed code. Drop it only when no frame is running it.
pub struct Code {
    region: Arc<Region>,
    range: Range<usize>,
}

impl CodeMemory {
    /// All code starts at a multiple of this.
    pub const ALIGNMENT: usize = 32;
    pub const DEFAULT_CAPACITY: usize = 256 << 20;

    /// Reserves address space. A page takes memory only once code has been put in it.
    pub fn new(capacity: usize) -> Result<Self, Error> {
        Ok(Self(Arc::new(Region {
            mapping: Mapping::new(capacity)?,
            free: Mutex::new(FreeRanges::new(capacity)),
        })))
    }

    pub fn install(&self, bytes: &[u8]) -> Result<Code, Error> {
        let (wanted, capacity) =
            (bytes.len().max(1).next_multiple_of(Self::ALIGNMENT), self.0.mapping.size());
        let range = self.0.free().take(wanted).ok_or(Error::CodeMemoryFull { wanted, capacity })?;
        let code = Code { region: self.0.clone(), range };
        // SAFETY: the range lies in the mapping, and was free, so nothing else writes or runs it.
        unsafe { self.0.mapping.write(code.range.start, bytes)? };
        Ok(code)
    }

    /// Whether an address is in this region, and so perhaps in code.
    pub fn contains(&self, address: Address) -> bool {
        address.wrapping_sub(self.0.mapping.address(0)) < self.0.mapping.size() as u64
    }

    /// The bytes that installed code takes.
    pub fn used(&self) -> usize {
        self.0.mapping.size() - self.0.free().total()
    }
}

impl Code {
    /// The executable address of the byte at `offset`.
    pub fn address(&self, offset: u32) -> Address {
        self.region.mapping.address(self.range.start + offset as usize)
    }

    /// The offset of an executable address, if it is in this code or just past it, as a return address can be.
    pub fn offset_of(&self, address: Address) -> Option<u32> {
        let offset = address.wrapping_sub(self.address(0));
        (offset <= self.size() as u64).then_some(offset as u32)
    }

    pub fn size(&self) -> usize {
        self.range.len()
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.region.free().give_back(self.range.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_join_and_are_reused() {
        let memory = CodeMemory::new(4096).unwrap();
        let [first, second, third, _last] = [(); 4].map(|()| memory.install(&[0; 1024]).unwrap());
        let start = first.address(0);
        drop((first, third));
        assert!(matches!(memory.install(&[0; 2048]), Err(Error::CodeMemoryFull { wanted: 2048, .. })));
        drop(second);
        assert_eq!(memory.install(&[0; 3072]).unwrap().address(0), start);
        assert_eq!(memory.used(), 1024);
    }

    #[test]
    fn threads_get_room_of_their_own() {
        let memory = CodeMemory::new(1 << 20).unwrap();
        let install_and_check = |fill: u8| {
            let codes: Vec<_> = (1..200).map(|size| memory.install(&vec![fill; size]).unwrap()).collect();
            for (size, code) in (1..).zip(&codes) {
                // SAFETY: the code is alive, readable, and at least this long.
                let seen = unsafe { std::slice::from_raw_parts(code.address(0) as *const u8, size) };
                assert!(seen.iter().all(|&byte| byte == fill));
            }
        };
        std::thread::scope(|scope| {
            (1..=4).for_each(|fill| drop(scope.spawn(move || install_and_check(fill))))
        });
        assert_eq!(memory.used(), 0);
    }
}
