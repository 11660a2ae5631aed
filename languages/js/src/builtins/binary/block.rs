//! The memory of a buffer. All that touches it directly is here, behind checks of bounds.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use patas_vm::raw;

/// A Data Block or a Shared Data Block. Its bytes past the length are zero.
pub struct Block {
    start: NonNull<u8>,
    capacity: u32,
    length: AtomicU32,
    is_resizable: bool,
    is_shared: bool,
    /// Whether it has been given to another thread.
    pub was_sent: AtomicBool,
}

// SAFETY: it owns its memory.
unsafe impl Send for Block {}
// SAFETY: only a shared block is ever given to another thread, and every access to one of those is atomic.
unsafe impl Sync for Block {}

fn layout(capacity: u32) -> Option<Layout> {
    Layout::from_size_align(capacity.max(1) as usize, align_of::<AtomicU64>()).ok()
}

impl Block {
    /// Zeroed, with room for its greatest length, so that it never moves. `None` if there is no memory.
    pub fn new(length: u32, max_length: Option<u32>, is_shared: bool) -> Option<Self> {
        let capacity = max_length.unwrap_or(length);
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc_zeroed(layout(capacity)?) })?;
        let is_resizable = max_length.is_some();
        Some(Self { start, capacity, length: length.into(), is_resizable, is_shared, was_sent: false.into() })
    }

    pub fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    pub fn length(&self) -> u32 {
        self.length.load(SeqCst)
    }

    /// `None` if its length is fixed.
    pub fn max_length(&self) -> Option<u32> {
        self.is_resizable.then_some(self.capacity)
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// For one that is not shared.
    pub fn resize(&self, length: u32) {
        let old = self.length.swap(length, SeqCst);
        self.fill(length.min(old)..old, 1, 0);
    }

    /// False if it is longer already.
    pub fn grow(&self, length: u32) -> bool {
        self.length.fetch_max(length, SeqCst) <= length
    }

    #[inline]
    fn span(&self, offset: u32, count: u32) -> *mut u8 {
        assert!(offset <= self.capacity && count <= self.capacity - offset, "an access is outside its block");
        self.start.as_ptr().wrapping_add(offset as usize)
    }

    #[inline]
    fn entry(&self, offset: u32, size: u32) -> *mut u8 {
        assert!(matches!(size, 1 | 2 | 4 | 8) && offset & (size - 1) == 0, "an access is not aligned");
        self.span(offset, size)
    }

    /// An aligned entry, zero-extended.
    #[inline]
    pub fn read(&self, offset: u32, size: u32) -> u64 {
        // SAFETY: `entry` has checked it.
        unsafe { raw::read(self.entry(offset, size), size as usize) }
    }

    #[inline]
    pub fn write(&self, offset: u32, size: u32, bits: u64) {
        // SAFETY: `entry` has checked it.
        unsafe { raw::write(self.entry(offset, size), size as usize, bits) }
    }

    /// One sequentially consistent step on an aligned entry, which `change` may leave alone. It gives the old bits.
    pub fn update(&self, offset: u32, size: u32, change: impl Fn(u64) -> Option<u64>) -> u64 {
        let entry = self.entry(offset, size);
        macro_rules! update_as {
            ($atomic:ty) => {{
                // SAFETY: `entry` has checked it.
                let atomic = unsafe { <$atomic>::from_ptr(entry.cast()) };
                let (Ok(old) | Err(old)) =
                    atomic.fetch_update(SeqCst, SeqCst, |old| change(old.into()).map(|new| new as _));
                old.into()
            }};
        }
        match size {
            1 => update_as!(AtomicU8),
            2 => update_as!(AtomicU16),
            4 => update_as!(AtomicU32),
            _ => update_as!(AtomicU64),
        }
    }

    /// Gives each entry of `size` bytes in the range the same bits.
    pub fn fill(&self, range: Range<u32>, size: u32, bits: u64) {
        let count = range.end - range.start;
        if self.is_shared || count == 0 {
            return range.step_by(size as usize).for_each(|offset| self.write(offset, size, bits));
        }
        let (first, start) = (self.entry(range.start, size), self.span(range.start, count));
        let entries = (count / size) as usize;
        // SAFETY: the entries are aligned and in bounds, and no other thread has this block.
        unsafe {
            match size {
                1 => first.write_bytes(bits as u8, entries),
                2 => std::slice::from_raw_parts_mut(start.cast(), entries).fill(bits as u16),
                4 => std::slice::from_raw_parts_mut(start.cast(), entries).fill(bits as u32),
                _ => std::slice::from_raw_parts_mut(start.cast(), entries).fill(bits),
            }
        }
    }

    /// Copies bytes as if through a spare block, so `source` may be this one.
    pub fn copy(&self, to: u32, source: &Self, from: u32, count: u32) {
        let (target, origin) = (self.span(to, count), source.span(from, count));
        let copy_byte = |index| self.write(to + index, 1, source.read(from + index, 1));
        if !self.is_shared && !source.is_shared {
            // SAFETY: both are in bounds, and no other thread has either block.
            unsafe { ptr::copy(origin, target, count as usize) }
        } else if target <= origin {
            (0..count).for_each(copy_byte);
        } else {
            (0..count).rev().for_each(copy_byte);
        }
    }

    #[inline]
    pub fn read_bytes(&self, offset: u32, bytes: &mut [u8]) {
        let origin = self.span(offset, u32::try_from(bytes.len()).unwrap_or(u32::MAX));
        if self.is_shared {
            return bytes.iter_mut().zip(offset..).for_each(|(byte, at)| *byte = self.read(at, 1) as u8);
        }
        // SAFETY: it is in bounds, no other thread has this block, and no slice of a block is ever lent out.
        unsafe { ptr::copy_nonoverlapping(origin, bytes.as_mut_ptr(), bytes.len()) }
    }

    #[inline]
    pub fn write_bytes(&self, offset: u32, bytes: &[u8]) {
        let target = self.span(offset, u32::try_from(bytes.len()).unwrap_or(u32::MAX));
        if self.is_shared {
            return bytes.iter().zip(offset..).for_each(|(&byte, at)| self.write(at, 1, byte.into()));
        }
        // SAFETY: as in `read_bytes`.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), target, bytes.len()) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let layout = layout(self.capacity).expect("it was allocated so");
        // SAFETY: `new` allocated it with this layout.
        unsafe { dealloc(self.start.as_ptr(), layout) }
    }
}
