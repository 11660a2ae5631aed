//! Builds a string piece by piece, outside the heap.

use crate::{Fault, Result, Scratch, Str, Units, Vm};

/// Most strings fit in this, and so are not moved as they grow.
const FIRST_CAPACITY: usize = 256;
/// How many units may come between two looks at the limits.
const MOST_UNCHECKED: usize = 16 << 10;

/// A growing run of code units. It stays Latin-1 for as long as it can, holds no cells, and counts as [`Scratch`].
///
/// A builder that passes [`Str::MAX_LENGTH`], or the heap's limit, stops growing and fails in [`StrBuilder::finish`].
/// A loop that could go on for long should ask [`StrBuilder::is_in_vain`].
pub struct StrBuilder {
    narrow: Vec<u8>,
    /// Takes over from `narrow` at the first unit that needs it.
    wide: Vec<u16>,
    /// How many more units `narrow` takes without a check.
    room: usize,
    longest: usize,
    too_long: bool,
    scratch: Scratch,
}

impl StrBuilder {
    /// An empty one, which has not allocated yet.
    #[inline]
    pub fn new(vm: &Vm) -> Self {
        let longest = vm.heap.limit().min(Str::MAX_LENGTH as usize);
        Self {
            narrow: Vec::new(),
            wide: Vec::new(),
            room: 0,
            longest,
            too_long: false,
            scratch: vm.heap.scratch(),
        }
    }

    /// In code units.
    #[inline]
    pub fn len(&self) -> usize {
        self.units().len()
    }

    /// Whether it has no units yet.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether [`finish`](Self::finish) is sure to fail: a piece has been dropped, or the program is interrupted.
    #[inline]
    pub fn is_in_vain(&self, vm: &Vm) -> bool {
        self.too_long || vm.is_interrupted()
    }

    /// Throws what `finish` would, if more work [is in vain](Self::is_in_vain).
    #[inline]
    pub fn check(&self, vm: &mut Vm) -> Result<()> {
        if self.too_long {
            let is_heap_smaller = self.longest < Str::MAX_LENGTH as usize;
            return Err(vm.fault(if is_heap_smaller { Fault::OutOfMemory } else { Fault::StringTooLong }));
        }
        vm.check_interrupt()
    }

    /// The content so far.
    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    /// Appends any code unit, even a lone surrogate.
    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(narrow) => self.push_units(Units::Latin1(&[narrow])),
            Err(_) => self.push_checked(Units::Utf16(&[unit])),
        }
    }

    /// Appends one unit, or a surrogate pair.
    pub fn push_char(&mut self, char: char) {
        self.push_units(Units::Utf16(char.encode_utf16(&mut [0; 2])));
    }

    /// Appends Rust text as UTF-16 code units.
    #[inline(always)]
    pub fn push_text(&mut self, text: &str) {
        Units::of_text(text, |units| self.push_units(units));
    }

    /// Appends a string without flattening it.
    #[inline]
    pub fn push(&mut self, vm: &Vm, string: Str) {
        match string.as_flat() {
            Some(flat) => self.push_units(flat.units(vm)),
            None => self.push_rope(vm, string),
        }
    }

    fn push_rope(&mut self, vm: &Vm, string: Str) {
        if self.has_room_for(string.len() as usize) {
            string.pieces().for_each(|piece| self.push_units(piece.units(vm)));
        }
    }

    /// Appends units of either width.
    #[inline(always)]
    pub fn push_units(&mut self, units: Units<'_>) {
        match units {
            Units::Latin1(units) if units.len() <= self.room => {
                self.room -= units.len();
                self.narrow.extend_from_slice(units);
            }
            _ => self.push_checked(units),
        }
    }

    fn push_checked(&mut self, units: Units<'_>) {
        self.room = 0;
        if !self.has_room_for(units.len()) {
            return;
        }
        if self.narrow.capacity() == 0 && self.wide.is_empty() {
            self.narrow.reserve(FIRST_CAPACITY);
        }
        if !self.wide.is_empty() {
            self.wide.extend(units.iter());
        } else if let Units::Latin1(units) = units {
            self.narrow.extend_from_slice(units);
        } else if units.needs_utf16() {
            self.wide = Units::Latin1(&std::mem::take(&mut self.narrow)).iter().chain(units.iter()).collect();
        } else {
            self.narrow.extend(units.iter().map(|unit| unit as u8));
        }
        if self.wide.is_empty() {
            self.room = MOST_UNCHECKED.min(self.longest - self.narrow.len());
        }
        self.scratch.grow_to(self.narrow.len() + size_of_val(&self.wide[..]));
    }

    /// Copies the content into the heap, which may collect. It throws if that is too long or does not fit.
    #[inline(always)]
    pub fn finish(self, vm: &mut Vm) -> Result<Str> {
        self.check(vm)?;
        Str::from_units(vm, self.units())
    }

    #[inline]
    fn has_room_for(&mut self, more: usize) -> bool {
        self.too_long |= more > self.longest - self.len();
        !self.too_long
    }
}
