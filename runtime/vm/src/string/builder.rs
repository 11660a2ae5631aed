//! Builds a string piece by piece, outside the heap.

use crate::{Fault, Result, Str, Units, Vm};

/// A growing run of code units. It stays Latin-1 for as long as it can, and holds no cells.
///
/// A builder that passes [`Str::MAX_LENGTH`] stops growing and fails in [`StrBuilder::finish`]. A loop that
/// could go on for long after that should ask [`StrBuilder::is_too_long`].
#[derive(Default)]
pub struct StrBuilder {
    narrow: Vec<u8>,
    /// Takes over from `narrow` at the first unit that needs it.
    wide: Vec<u16>,
    too_long: bool,
}

impl StrBuilder {
    /// An empty one, which has not allocated yet.
    pub fn new() -> Self {
        Self::default()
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

    /// Whether a piece has been dropped for lack of room, so that [`finish`](Self::finish) will fail.
    pub fn is_too_long(&self) -> bool {
        self.too_long
    }

    /// The content so far.
    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    /// Appends any code unit, even a lone surrogate.
    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        self.push_units(Units::Utf16(&[unit]));
    }

    /// Appends one unit, or a surrogate pair.
    pub fn push_char(&mut self, char: char) {
        self.push_units(Units::Utf16(char.encode_utf16(&mut [0; 2])));
    }

    /// Appends Rust text as UTF-16 code units.
    #[inline]
    pub fn push_text(&mut self, text: &str) {
        Units::of_text(text, |units| self.push_units(units));
    }

    /// Appends a string without flattening it.
    pub fn push(&mut self, vm: &Vm, string: Str) {
        if self.has_room_for(string.len() as usize) {
            string.pieces().for_each(|piece| self.push_units(piece.units(vm)));
        }
    }

    /// Appends units of either width.
    #[inline]
    pub fn push_units(&mut self, units: Units<'_>) {
        if !self.has_room_for(units.len()) {
            return;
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
    }

    /// Copies the content into the heap, which may collect. It throws if that is too long or does not fit.
    pub fn finish(self, vm: &mut Vm) -> Result<Str> {
        if self.too_long { Err(vm.fault(Fault::StringTooLong)) } else { Str::from_units(vm, self.units()) }
    }

    #[inline]
    fn has_room_for(&mut self, more: usize) -> bool {
        self.too_long |= more > Str::MAX_LENGTH as usize - self.len();
        !self.too_long
    }
}
