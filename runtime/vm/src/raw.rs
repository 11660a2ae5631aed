//! Reads and writes the entries of arrays outside the heap, as MIR's `load_raw` and `store_raw` do. Other threads may
//! share such an array, so each access is a relaxed atomic one, which costs nothing more.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// An entry of 1, 2, 4 or 8 bytes, zero-extended.
///
/// # Safety
/// `entry` must be valid for `size` bytes, and aligned to that.
#[inline]
pub unsafe fn read(entry: *mut u8, size: usize) -> u64 {
    // SAFETY: as the caller promises.
    unsafe {
        match size {
            1 => AtomicU8::from_ptr(entry).load(Relaxed).into(),
            2 => AtomicU16::from_ptr(entry.cast()).load(Relaxed).into(),
            4 => AtomicU32::from_ptr(entry.cast()).load(Relaxed).into(),
            _ => AtomicU64::from_ptr(entry.cast()).load(Relaxed),
        }
    }
}

/// Writes the low `size` bytes of `bits`.
///
/// # Safety
/// As for [`read`].
#[inline]
pub unsafe fn write(entry: *mut u8, size: usize, bits: u64) {
    // SAFETY: as the caller promises.
    unsafe {
        match size {
            1 => AtomicU8::from_ptr(entry).store(bits as u8, Relaxed),
            2 => AtomicU16::from_ptr(entry.cast()).store(bits as u16, Relaxed),
            4 => AtomicU32::from_ptr(entry.cast()).store(bits as u32, Relaxed),
            _ => AtomicU64::from_ptr(entry.cast()).store(bits, Relaxed),
        }
    }
}
