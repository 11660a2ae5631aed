//! Hash tables that keep their keys in the order of insertion, each in one cell of the collected heap.
//!
//! ```text
//! │ header: length │ counts ... │ key, value, link │ key, value, link │ ... free ... │ buckets ... │
//! ```
//!
//! Entries are appended, so the stores that the collector must hear of lie side by side. A link has the entry's
//! hash, and names the next entry of its bucket. Removing an entry leaves a hole; when there is no room to append,
//! or little is left, the table is rebuilt without its holes at the size that suits what it has then. Links and
//! buckets read as doubles, so the collector takes the whole cell for boxed values.
//!
//! The language says how keys are hashed and compared. A table never asks for a hash twice.

mod cursor;

pub use cursor::Cursor;
use patas_heap::{Cell, EPHEMERON_WORDS, Heap, Layout};
use patas_layout::cell::CellKind;
use patas_layout::{Value, WORD};

use crate::handle::cell_handle;
use crate::{Fault, Result, Vm};

/// What [`cursor`] keeps: a raw pointer or null, and two words.
const SERIALS_OFFSET: usize = WORD;
const SKIPPED_OFFSET: usize = 2 * WORD;
const HAS_CURSORS_OFFSET: usize = 3 * WORD;
/// Half words that count entries: the holes before the first one in use, all that fit, and all appended.
const LEADING_HOLES_OFFSET: usize = HAS_CURSORS_OFFSET + HALF;
const CAPACITY_OFFSET: usize = 4 * WORD;
const APPENDED_OFFSET: usize = CAPACITY_OFFSET + HALF;
const ENTRIES_OFFSET: usize = 5 * WORD;

const HALF: usize = size_of::<u32>();
const MIN_CAPACITY: u32 = 4;
const SERIALS: CellKind = CellKind(CellKind::FIRST_TABLE.0 + 3);

/// What the entries of a [`Table`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableForm {
    /// Keys alone. Each reads as its own value.
    Keys,
    /// Keys with values.
    Pairs,
    /// Ephemerons: a value is alive only while its key is alive without it, and an entry goes when its key dies.
    WeakPairs,
}

impl TableForm {
    const fn kind(self) -> CellKind {
        CellKind(CellKind::FIRST_TABLE.0 + self as u8)
    }

    const fn entry_bytes(self) -> usize {
        WORD * if matches!(self, Self::Keys) { 2 } else { EPHEMERON_WORDS }
    }
}

pub(crate) fn define_kinds(heap: &mut Heap) {
    let head = Layout::LEAF.pointer(SERIALS_OFFSET);
    for form in [TableForm::Keys, TableForm::Pairs] {
        heap.define_kind(form.kind(), head.values_from(ENTRIES_OFFSET).with_cards());
    }
    heap.define_kind(TableForm::WeakPairs.kind(), head.ephemerons_from(ENTRIES_OFFSET));
    heap.define_kind(SERIALS, Layout::LEAF);
}

/// A hash for a key whose bits say all about it: a number, an immediate or a fixed cell.
#[inline]
pub fn hash_bits(bits: u64) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    // Keys often count up, as identity hashes do. A run of them shares a cache line of buckets.
    const RUN: u64 = 16;
    let (run, place) = (bits / RUN, bits % RUN);
    // Buckets are picked by the low bits, which must depend on the whole key.
    let spread = (run ^ run >> 32).wrapping_mul(GOLDEN_RATIO);
    (spread >> 32 ^ spread >> 49 ^ place) as u32
}

/// A hash table in the order of insertion. The hole cannot be a key.
///
/// Whatever may rebuild it gives the table to use from then on, which the owner stores in place of this one.
///
/// ```
/// use patas_vm::{Table, TableForm, Value, hash_bits};
///
/// # let mut engine = patas::Builder::standard().build(&patas::lox::Lox).unwrap();
/// # // SAFETY: values are held only in local variables, and none outlives the engine.
/// # let vm = unsafe { engine.vm() };
/// let (key, hash) = (Value::int32(7), hash_bits(7));
/// let table = Table::new(vm, TableForm::Pairs).append(vm, key, hash, Value::TRUE)?;
/// let entry = table.find(key, hash, |_| false).unwrap();
/// assert_eq!(table.value_of(entry), Value::TRUE);
/// assert!(table.remove(vm, entry)?.is_empty());
/// # Ok::<(), patas_vm::Thrown>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Table(Cell);

cell_handle!(Table, Cell, |cell| (CellKind::FIRST_TABLE.0..SERIALS.0).contains(&cell.kind().0));

/// Where a key is in a [`Table`], until something is appended or removed. It counts words, and is never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry(u32);

impl Entry {
    #[inline]
    fn offset(self) -> usize {
        self.0 as usize * WORD
    }
}

/// Reading.
impl Table {
    /// The most keys that a table can have. Appending another is [`Fault::OutOfMemory`].
    pub const MAX_LENGTH: u32 = 1 << 26;

    /// How many keys it has. This is the cell's tag.
    #[inline]
    pub fn len(self) -> u32 {
        self.0.tag()
    }

    /// Whether it has no keys.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The one that it was made with.
    #[inline]
    pub fn form(self) -> TableForm {
        match self.0.kind() {
            kind if kind == TableForm::Keys.kind() => TableForm::Keys,
            kind if kind == TableForm::Pairs.kind() => TableForm::Pairs,
            _ => TableForm::WeakPairs,
        }
    }

    /// How many entries fit before it is rebuilt, holes included.
    #[inline]
    pub fn capacity(self) -> u32 {
        self.half(CAPACITY_OFFSET)
    }

    /// The entry whose key has the bits of `key`, or has its `hash` and is one that `is_equal` accepts.
    #[inline]
    pub fn find(self, key: Value, hash: u32, is_equal: impl Fn(Value) -> bool) -> Option<Entry> {
        let mut entry = Entry(self.half(self.bucket_offset(hash)));
        while entry.0 != 0 {
            let other = self.key_of(entry);
            if other == key || (self.hash_of(entry) == hash && other != Value::HOLE && is_equal(other)) {
                return Some(entry);
            }
            entry = Entry(self.half(self.next_offset(entry)));
        }
        None
    }

    /// The key as it was appended.
    #[inline]
    pub fn key_of(self, entry: Entry) -> Value {
        self.0.value(entry.offset())
    }

    /// The key again, if the table has only keys.
    #[inline]
    pub fn value_of(self, entry: Entry) -> Value {
        self.0.value(self.link_offset(entry) - WORD)
    }

    /// The hash that its key was appended with.
    #[inline]
    pub fn hash_of(self, entry: Entry) -> u32 {
        self.half(self.link_offset(entry))
    }

    /// The entries in order, for a loop that neither appends nor removes. Any other loop needs a [`Cursor`].
    pub fn entries(self) -> impl Iterator<Item = Entry> {
        self.positions().map(move |position| self.entry_at(position))
    }

    fn positions(self) -> impl Iterator<Item = u32> {
        (self.half(LEADING_HOLES_OFFSET)..self.appended()).filter(move |&position| !self.is_hole(position))
    }

    #[inline]
    fn is_mostly_empty(self) -> bool {
        self.len() < self.capacity() / 8 && self.capacity() > 4 * MIN_CAPACITY
    }

    #[inline]
    fn is_hole(self, position: u32) -> bool {
        self.key_of(self.entry_at(position)) == Value::HOLE
    }

    #[inline]
    fn half(self, offset: usize) -> u32 {
        self.0.bits(offset, HALF) as u32
    }

    #[inline]
    fn appended(self) -> u32 {
        self.half(APPENDED_OFFSET)
    }

    #[inline]
    fn entry_at(self, position: u32) -> Entry {
        Entry(((ENTRIES_OFFSET + position as usize * self.form().entry_bytes()) / WORD) as u32)
    }

    #[inline]
    fn link_offset(self, entry: Entry) -> usize {
        entry.offset() + self.form().entry_bytes() - WORD
    }

    /// In the upper half of the link, where a small number makes the word a double.
    #[inline]
    fn next_offset(self, entry: Entry) -> usize {
        self.link_offset(entry) + HALF
    }

    #[inline]
    fn bucket_offset(self, hash: u32) -> usize {
        let capacity = self.capacity();
        self.entry_at(capacity).offset() + (hash & (capacity - 1)) as usize * HALF
    }
}

/// Making and changing.
impl Table {
    /// An empty table.
    pub fn new(vm: &mut Vm, form: TableForm) -> Self {
        Self::allocate(vm, form, MIN_CAPACITY).expect("a small cell always fits")
    }

    /// Another table with the same entries.
    pub fn copy(self, vm: &mut Vm) -> Result<Self> {
        self.copy_with_room(vm, self.len())
    }

    /// Overwrites a value. Does nothing if the table has only keys.
    #[inline]
    pub fn set_value(self, vm: &Vm, entry: Entry, value: Value) {
        if self.form() != TableForm::Keys {
            self.0.set_value(&vm.heap, entry.offset() + WORD, value);
        }
    }

    /// Adds a key that the table lacks, after all the others.
    #[inline]
    pub fn append(mut self, vm: &mut Vm, key: Value, hash: u32, value: Value) -> Result<Self> {
        debug_assert!(key != Value::HOLE);
        if self.len() == Self::MAX_LENGTH {
            return Err(vm.fault(Fault::OutOfMemory));
        }
        // The collector may have emptied a table of weak pairs.
        if self.appended() == self.capacity() || self.is_mostly_empty() {
            self = self.rebuild(vm)?;
        }
        self.push(vm, key, hash, value);
        Ok(self)
    }

    /// Removes an entry. If that fails for want of memory to shrink into, the entry is gone all the same.
    pub fn remove(self, vm: &mut Vm, entry: Entry) -> Result<Self> {
        // Unlinking it keeps the bucket short when one key comes and goes.
        let mut from = self.bucket_offset(self.hash_of(entry));
        while self.half(from) != entry.0 {
            from = self.next_offset(Entry(self.half(from)));
        }
        self.0.set_half_word(from, self.half(self.next_offset(entry)));
        self.0.init_value(entry.offset(), Value::HOLE);
        self.set_value(vm, entry, Value::HOLE);
        self.0.set_tag(self.len() - 1);
        // A queue asks for its first key again and again.
        self.0.set_half_word(LEADING_HOLES_OFFSET, self.positions().next().unwrap_or(self.appended()));
        if self.is_mostly_empty() { self.rebuild(vm) } else { Ok(self) }
    }

    /// Removes every entry.
    #[must_use = "the result takes the table's place"]
    pub fn clear(self, vm: &mut Vm) -> Self {
        let empty = Self::new(vm, self.form());
        self.hand_cursors_to(&vm.heap, empty, None);
        empty
    }

    fn allocate(vm: &mut Vm, form: TableForm, capacity: u32) -> Result<Self> {
        let words = ENTRIES_OFFSET / WORD + capacity as usize / 2 * ((form.entry_bytes() + HALF) * 2 / WORD);
        let cell = vm.allocate(form.kind(), 0, words)?;
        cell.set_half_word(CAPACITY_OFFSET, capacity);
        Ok(Self(cell))
    }

    #[inline]
    fn push(self, vm: &Vm, key: Value, hash: u32, value: Value) {
        let (position, bucket) = (self.appended(), self.bucket_offset(hash));
        let entry = self.entry_at(position);
        self.0.set_value(&vm.heap, entry.offset(), key);
        self.set_value(vm, entry, value);
        self.0.set_half_word(self.link_offset(entry), hash);
        self.0.set_half_word(self.next_offset(entry), self.half(bucket));
        self.0.set_half_word(bucket, entry.0);
        self.0.set_half_word(APPENDED_OFFSET, position + 1);
        self.0.set_tag(self.len() + 1);
    }

    fn copy_with_room(self, vm: &mut Vm, room: u32) -> Result<Self> {
        let copy = Self::allocate(vm, self.form(), room.max(MIN_CAPACITY).next_power_of_two())?;
        for entry in self.entries() {
            copy.push(vm, self.key_of(entry), self.hash_of(entry), self.value_of(entry));
        }
        Ok(copy)
    }

    /// Leaves a third of the new table free at least, so that rebuilding takes constant time for each change.
    #[inline(never)]
    fn rebuild(self, vm: &mut Vm) -> Result<Self> {
        let serials = self.list_serials(vm)?;
        let rebuilt = self.copy_with_room(vm, self.len() + self.len().div_ceil(2))?;
        self.hand_cursors_to(&vm.heap, rebuilt, serials);
        Ok(rebuilt)
    }
}
