//! Concatenation, put off until somebody reads the result.
//!
//! Flattening copies a rope's pieces into a buffer and turns the rope, in place, into a flat string over that
//! buffer. A program that appends and reads in turn would copy everything each time, so a rope whose first
//! piece ends where its buffer's free space starts writes only the rest, and a full buffer is replaced by one
//! with room to spare. Strings never see the bytes after their end, so they can all share the buffer.

use patas_layout::WORD;
use smallvec::SmallVec;

use super::flat::Place;
use super::layout::{self, BUFFER, BUFFER_UNITS_OFFSET, HEAD_WORDS, LEFT_OFFSET, RIGHT_OFFSET, ROPE};
use super::{Flat, Str};
use crate::{Fault, Result, Vm};

/// Shorter concatenations are copied at once. So no shorter string is ever a rope.
const MIN_ROPE_LENGTH: u32 = 25;

enum Form {
    Flat(Flat),
    Rope(Str, Str),
}

impl Str {
    /// Joins two strings in constant time: a long result is a rope. It may collect, and throws past
    /// [`Str::MAX_LENGTH`].
    pub fn concat(self, vm: &mut Vm, right: Self) -> Result<Self> {
        if self.is_empty() || right.is_empty() {
            return Ok(if self.is_empty() { right } else { self });
        }
        let (length, width) = (self.len() + right.len(), self.width() | right.width());
        if length > Self::MAX_LENGTH {
            return Err(vm.fault(Fault::StringTooLong));
        }
        if length < MIN_ROPE_LENGTH {
            let result = Flat::with_room(vm, length as usize, width)?;
            result.place().write(&vm.heap, Flat(self).units(vm));
            result.place().skip(self.len() as usize).write(&vm.heap, Flat(right).units(vm));
            return Ok(result.0);
        }
        // SAFETY: the cell is small, and both of its words are written next.
        let rope = unsafe { vm.allocate_uninit(layout::kind(ROPE | width), length, HEAD_WORDS) };
        rope.init_pointer(LEFT_OFFSET, Some(self.0));
        rope.init_pointer(RIGHT_OFFSET, Some(right.0));
        Ok(Self(rope))
    }

    /// Gathers a rope's units into one run, once and in place. That may collect, or run out of memory.
    #[inline]
    pub fn flatten(self, vm: &mut Vm) -> Result<Flat> {
        self.as_flat().map_or_else(|| self.flatten_rope(vm), Ok)
    }

    /// The flat strings that make this one up, in order. Nothing may collect while the iterator is in use.
    pub(super) fn pieces(self) -> impl Iterator<Item = Flat> {
        self.walk(|left, right| (left, right))
    }

    /// Visits the leaves, taking first the child that `order` puts first.
    fn walk(self, order: impl Fn(Self, Self) -> (Self, Self)) -> impl Iterator<Item = Flat> {
        let mut waiting = SmallVec::<[Self; 8]>::from_slice(&[self]);
        std::iter::from_fn(move || {
            let mut string = waiting.pop()?;
            loop {
                match string.form() {
                    Form::Flat(flat) => return Some(flat),
                    Form::Rope(left, right) => {
                        let (first, second) = order(left, right);
                        waiting.push(second);
                        string = first;
                    }
                }
            }
        })
    }

    #[inline]
    fn form(self) -> Form {
        let child = |offset| Self(self.0.pointer(offset).expect("a rope has two children"));
        self.as_flat().map_or_else(|| Form::Rope(child(LEFT_OFFSET), child(RIGHT_OFFSET)), Form::Flat)
    }

    fn first_piece(mut self) -> Flat {
        loop {
            match self.form() {
                Form::Flat(flat) => return flat,
                Form::Rope(left, _) => self = left,
            }
        }
    }

    #[inline(never)]
    fn flatten_rope(self, vm: &mut Vm) -> Result<Flat> {
        let (length, width) = (self.len() as usize, self.width());
        let first = self.first_piece();
        let (mut place, mut in_place) = (first.place(), first.0.len() as usize);
        let appends = place.base.kind() == BUFFER
            && place.width == width
            && place.skip(in_place).start == place.base.tag() as usize;
        if !appends || place.skip(length).start > place.base.words() * WORD {
            let room = if appends { length + length / 2 } else { length };
            let base = vm.allocate(BUFFER, 0, (BUFFER_UNITS_OFFSET + (room << width)).div_ceil(WORD))?;
            (place, in_place) = (Place { base, start: BUFFER_UNITS_OFFSET, width }, 0);
        }

        // Appending makes ropes lean left, and from the right those need no stack.
        let mut end = length;
        for piece in self.walk(|left, right| (right, left)) {
            if end > in_place {
                end -= piece.0.len() as usize;
                place.skip(end).write(&vm.heap, piece.units(vm));
            }
        }
        place.base.set_tag(place.skip(length).start as u32);
        Ok(Flat::redirect(&vm.heap, self.0, place))
    }
}
