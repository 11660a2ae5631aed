//! Executable memory.
//!
//! One region is mapped twice, once writable and once executable, so that installing code is a copy with
//! no system call, and other threads can go on running its neighbours. Code never changes once installed,
//! and its room is reused when its [`Code`] is dropped.
//!
//! Where an emulator may still hold a translation of dropped code, its room is first *retired*. One system
//! call then makes a whole batch of such room fit for reuse.

mod os;
mod ranges;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use patas_layout::Address;

use self::os::Mapping;
use self::ranges::FreeRanges;
use crate::Error;

/// How much retired room is worth a system call.
const RETIRED_BATCH: usize = 1 << 20;

struct Region {
    mapping: Mapping,
    room: Mutex<Room>,
}

struct Room {
    free: FreeRanges,
    retired: Vec<Range<usize>>,
    retired_bytes: usize,
    /// No code has ever lain past this.
    highest: usize,
}

impl Room {
    fn take(&mut self, wanted: usize) -> Option<Range<usize>> {
        self.free.take(wanted).inspect(|range| self.highest = self.highest.max(range.end))
    }
}

impl Region {
    fn room(&self) -> MutexGuard<'_, Room> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, wanted: usize) -> Result<Range<usize>, Error> {
        let mut room = self.room();
        if room.retired_bytes < RETIRED_BATCH
            && let Some(range) = room.take(wanted)
        {
            return Ok(range);
        }
        let Room { free, retired, retired_bytes, .. } = &mut *room;
        let hull = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        if let Some(all) = retired.iter().cloned().reduce(hull) {
            self.mapping.forget(all)?;
            retired.drain(..).for_each(|range| free.give_back(range));
            *retired_bytes = 0;
        }
        room.take(wanted).ok_or(Error::CodeMemoryFull { wanted, capacity: self.mapping.size() })
    }

    fn give_back(&self, range: Range<usize>) {
        let mut room = self.room();
        if os::COHERENT {
            room.free.give_back(range);
        } else {
            room.retired_bytes += range.len();
            room.retired.push(range);
        }
    }
}

/// A handle to one region. Its clones share the region, on any thread.
///
/// ```
/// use patas_backend::CodeMemory;
///
/// let memory = CodeMemory::new(1 << 20)?;
/// let code = memory.install(&[0; 64])?;
/// assert!(memory.contains(code.address(0)));
/// drop(code);
/// assert_eq!(memory.used(), 0);
/// # Ok::<(), patas_backend::Error>(())
/// ```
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
    /// The bytes that an engine reserves: 256 MiB, or 64 MiB on a 32-bit host.
    pub const DEFAULT_CAPACITY: usize = if usize::BITS == 64 { 256 << 20 } else { 64 << 20 };

    /// Reserves address space. A page takes memory only once code has been put in it.
    pub fn new(capacity: usize) -> Result<Self, Error> {
        let room =
            Room { free: FreeRanges::new(capacity), retired: Vec::new(), retired_bytes: 0, highest: 0 };
        Ok(Self(Arc::new(Region { mapping: Mapping::new(capacity)?, room: Mutex::new(room) })))
    }

    /// Copies code in, for this thread to run.
    pub fn install(&self, bytes: &[u8]) -> Result<Code, Error> {
        let range = self.0.take(bytes.len().max(1).next_multiple_of(Self::ALIGNMENT))?;
        let code = Code { region: self.0.clone(), range };
        // SAFETY: the range lies in the mapping, and was free, so nothing else writes or runs it.
        unsafe { self.0.mapping.write(code.range.start, bytes) };
        Ok(code)
    }

    /// Copies code in, for any thread to run. On all but x86-64, that takes a system call more.
    pub fn install_for_all_threads(&self, bytes: &[u8]) -> Result<Code, Error> {
        let code = self.install(bytes)?;
        os::synchronise_threads()?;
        Ok(code)
    }

    /// Moves the code to memory that the system calls anonymous, at the same addresses. Only for such memory does
    /// `perf` look for names in a map file. It is not the default because qemu would then run stale code.
    ///
    /// # Safety
    /// No other thread may run or install code in this region meanwhile.
    pub unsafe fn make_anonymous(&self) -> std::io::Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.mapping.make_anonymous(self.0.room().highest) }
    }

    /// Where its code runs.
    pub fn addresses(&self) -> Range<Address> {
        self.0.mapping.address(0)..self.0.mapping.address(self.0.mapping.size())
    }

    /// Whether an address is in this region, and so perhaps in code.
    pub fn contains(&self, address: Address) -> bool {
        self.addresses().contains(&address)
    }

    /// The bytes that installed code takes.
    pub fn used(&self) -> usize {
        let room = self.0.room();
        self.0.mapping.size() - room.free.total() - room.retired_bytes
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

    /// What was installed, and then padding.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the range is mapped and readable, and nothing writes it while this lives.
        unsafe { std::slice::from_raw_parts(self.address(0) as *const u8, self.size()) }
    }

    /// The bytes that it takes in the region.
    pub fn size(&self) -> usize {
        self.range.len()
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.region.give_back(self.range.clone());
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
    fn forgetting_code_keeps_its_neighbours() {
        let memory = CodeMemory::new(1 << 20).unwrap();
        let (_before, kept) = (memory.install(&[1; 70_000]).unwrap(), memory.install(&[2; 70_000]).unwrap());
        memory.0.mapping.forget(kept.range.clone()).unwrap();
        let after = memory.install(&[3]).unwrap();
        // SAFETY: the code is alive and readable.
        let first_byte = |code: &Code| unsafe { *(code.address(0) as *const u8) };
        assert_eq!([&kept, &after].map(first_byte), [2, 3]);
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
