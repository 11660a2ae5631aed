//! The table that gives each content one string that never moves, for use as a [`Key`].
//!
//! The table holds its strings weakly. A string that has been looked up becomes a view of the interned one, so
//! looking it up again takes two loads and no hashing.

use hashbrown::HashTable;
use patas_heap::{Cell, Heap, Survivors, Tracer};
use patas_layout::WORD;

use super::layout::{self, CHARACTERS, CHARACTERS_OFFSET, INTERNED};
use super::{Flat, Str, Units};
use crate::{Fault, Key, Result, Vm};

pub(crate) struct Strings {
    interned: HashTable<Flat>,
    empty: Str,
    /// A cell, so that stubs can read it. The collector sees no pointers in it.
    pub characters: Cell,
}

impl Strings {
    pub fn new(heap: &mut Heap) -> Self {
        layout::define_kinds(heap);
        let mut interned = HashTable::new();
        let mut intern = |units: &[u8]| {
            let units = Units::Latin1(units);
            insert(&mut interned, heap, units, units.content_hash()).expect("a small cell always fits").0
        };
        let (empty, strings): (_, [_; 256]) =
            (intern(&[]), std::array::from_fn(|unit| intern(&[unit as u8])));
        let characters = heap.allocate_fixed_cell(CHARACTERS, 0, CHARACTERS_OFFSET / WORD + strings.len());
        let characters = characters.expect("a small cell always fits");
        for (string, offset) in strings.into_iter().zip((CHARACTERS_OFFSET..).step_by(WORD)) {
            characters.set_word(offset, string.0.address());
        }
        Self { interned, empty, characters }
    }

    pub fn trace(&mut self, tracer: &mut Tracer) {
        tracer.visit(&mut self.empty);
        tracer.visit(&mut self.characters);
        (0..=u8::MAX).for_each(|unit| tracer.visit_pinned(self.character(unit)));
    }

    #[inline]
    pub fn character(&self, unit: u8) -> Str {
        Str(self.characters.pointer(CHARACTERS_OFFSET + usize::from(unit) * WORD).expect("the table is full"))
    }

    pub fn sweep_weak(&mut self, survivors: &Survivors) {
        self.interned.retain(|string| survivors.is_live(string.0));
    }
}

/// The table takes its control bytes from the top of a 64-bit hash, and its bucket from the bottom.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn insert(table: &mut HashTable<Flat>, heap: &mut Heap, units: Units<'_>, hash: u32) -> Option<Flat> {
    let string = reserve(table, heap, units.len(), units.narrowest_width(), hash)?;
    string.place().write(heap, units);
    Some(string)
}

/// Enters a string whose units the caller has still to write. Never collects.
fn reserve(
    table: &mut HashTable<Flat>,
    heap: &mut Heap,
    length: usize,
    width: u8,
    hash: u32,
) -> Option<Flat> {
    let words = Flat::words_for(length, width);
    let cell = heap.allocate_fixed_cell(layout::kind(INTERNED | width), length as u32, words)?;
    let string = Flat::own_base(heap, cell, width);
    string.store_hash(hash);
    table.insert_unique(widen(hash), string, |string| widen(string.stored_hash()));
    Some(string)
}

impl Vm {
    /// It is interned, and lives as long as the runtime.
    #[inline]
    pub fn empty_string(&self) -> Str {
        self.strings.empty
    }

    /// The key for a name that the embedder or the language spells out.
    ///
    /// # Panics
    /// If the name is too long for a string or for the heap. [`Key::from_units`] reports that instead.
    pub fn key(&mut self, name: &str) -> Key {
        Units::of_text(name, |units| Key::from_units(self, units)).expect("the name is too long")
    }

    fn find_interned(&self, units: Units<'_>, hash: u32) -> Option<Flat> {
        let matches = |string: &Flat| string.stored_hash() == hash && string.units(self) == units;
        self.strings.interned.find(widen(hash), matches).copied()
    }
}

impl Key {
    /// Interns `units`, even if they spell a number. It may collect, and throws if they do not fit.
    pub fn from_units(vm: &mut Vm, units: Units<'_>) -> Result<Self> {
        Str::check_length(vm, units.len())?;
        let hash = units.content_hash();
        let found = vm.find_interned(units, hash);
        let string = found.or_else(|| insert(&mut vm.strings.interned, &mut vm.heap, units, hash));
        let key = Self::from_value(string.ok_or_else(|| vm.fault(Fault::OutOfMemory))?.into());
        vm.collect_if_due();
        Ok(key)
    }
}

impl Str {
    /// The key with this content.
    #[inline]
    pub fn intern(self, vm: &mut Vm) -> Result<Key> {
        self.known_key().map_or_else(|| self.look_up(vm), Ok)
    }

    /// The key with this content, if this string is interned or has been looked up before.
    #[inline]
    pub fn known_key(self) -> Option<Key> {
        self.as_flat()?.known_key()
    }

    #[inline(never)]
    fn look_up(self, vm: &mut Vm) -> Result<Key> {
        let flat = self.flatten(vm)?;
        let hash = flat.hash(vm);
        let interned = match vm.find_interned(flat.units(vm), hash) {
            Some(interned) => interned,
            None => {
                let width = flat.units(vm).narrowest_width();
                let string =
                    reserve(&mut vm.strings.interned, &mut vm.heap, self.len() as usize, width, hash);
                let string = string.ok_or_else(|| vm.fault(Fault::OutOfMemory))?;
                string.place().write(&vm.heap, flat.units(vm));
                string
            }
        };
        Flat::redirect(&vm.heap, self.0, interned.place()).store_hash(hash);
        vm.collect_if_due();
        Ok(Key::from_value(interned.into()))
    }
}
