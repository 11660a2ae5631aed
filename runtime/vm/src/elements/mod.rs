//! An object's indexed properties.
//!
//! *Dense* elements are a growable array in a cell of their own, whose kind says what they may hold: int32s,
//! doubles or anything, each with or without holes. Every form stores valid boxed values, so widening happens
//! in place, and the collector skips arrays of numbers. *Sparse* elements are ordinary properties under index
//! keys, and their cell keeps only the length.
//!
//! The double form does not tell 1 from 1.0. A language that does gets it only by asking for it by name: its
//! int32 elements widen straight to tagged ones, which hold doubles unboxed all the same.
//!
//! [`Elements`] has what can be done within one cell. What may replace the cell is a method of
//! [`Object`](crate::Object), in [`dense`] and [`sparse`].

mod dense;
mod sparse;

use std::ops::Range;

use patas_heap::{Cell, Heap};
use patas_layout::cell::ElementsForm;
use patas_layout::cell::elements::{CAPACITY_OFFSET, VALUES_OFFSET};
use patas_layout::{Kinds, Value, WORD};

use crate::handle::cell_handle;
use crate::{Event, Fault, Result, Vm};

/// The cell that holds one object's indexed properties, or only their length if they are sparse.
///
/// Dense elements widen in place, from int32s to doubles to any values. Whatever may replace the cell, as
/// growing does, is a method of [`Object`](crate::Object).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Elements(Cell);

cell_handle!(Elements, Cell, |cell| ElementsForm::of(cell.kind()).kind() == cell.kind());

// ANCHOR: join
/// The narrowest form that holds all that both of these do.
#[inline]
fn join(left: ElementsForm, right: ElementsForm) -> ElementsForm {
    let form = left | right;
    if form.contains(ElementsForm::TAGGED) { form - ElementsForm::DOUBLE } else { form }
}
// ANCHOR_END: join

/// The narrowest form that holds `value`.
#[inline]
pub(crate) fn form_for(vm: &Vm, value: Value) -> ElementsForm {
    match value {
        _ if value.is_int32() => ElementsForm::INT32,
        _ if value.is_double() => vm.conventions.integers.form_for(Kinds::DOUBLE),
        Value::HOLE => ElementsForm::HOLEY,
        _ => ElementsForm::TAGGED,
    }
}

/// `value` as elements of `form` store it.
#[inline]
fn stored(form: ElementsForm, value: Value) -> Value {
    match value.as_int32() {
        Some(int) if form.contains(ElementsForm::DOUBLE) => Value::double(int.into()),
        _ => value,
    }
}

#[inline]
const fn offset_of(index: u32) -> usize {
    VALUES_OFFSET + index as usize * WORD
}

/// Making elements, for [`Object::with_elements`](crate::Object::with_elements).
impl Elements {
    /// The most dense elements that an object can have. Asking for more is [`Fault::OutOfMemory`].
    pub const MAX_CAPACITY: u32 = 1 << 27;

    /// The room that an object gets with its first element.
    pub(crate) const FIRST_CAPACITY: u32 = 4;

    pub(crate) fn allocate_empty(heap: &mut Heap) -> Self {
        let cell = heap.allocate_fixed_cell(ElementsForm::INT32.kind(), 0, VALUES_OFFSET / WORD);
        Self(cell.expect("a small cell always fits"))
    }

    /// No elements yet, and room for `capacity`.
    #[inline]
    pub fn with_capacity(vm: &mut Vm, form: ElementsForm, capacity: u32) -> Result<Self> {
        Self::allocate_filled(vm, form, 0, capacity as usize, Value::HOLE)
    }

    /// `length` tagged elements that are all `value`, which is no cell and not the hole.
    #[inline]
    pub fn filled(vm: &mut Vm, length: u32, value: Value) -> Result<Self> {
        assert!(!value.is_cell() && value != Value::HOLE);
        Self::allocate_filled(vm, ElementsForm::TAGGED, length, length as usize, value)
    }

    /// `values`, which may include holes and need not be rooted, in the narrowest form that holds them.
    pub fn from_values(vm: &mut Vm, values: &[Value]) -> Result<Self> {
        Self::from_values_in(vm, ElementsForm::INT32, values)
    }

    /// As [`Elements::from_values`], but at least as wide as `form`.
    pub fn from_values_in(vm: &mut Vm, form: ElementsForm, values: &[Value]) -> Result<Self> {
        let form = values.iter().map(|&value| form_for(vm, value)).fold(form, join);
        let elements = Self::allocate(vm, form, values.len(), values)?;
        elements.convert(0..elements.len(), ElementsForm::INT32);
        Ok(elements)
    }

    /// A copy of some dense elements.
    #[inline]
    pub fn slice(self, vm: &mut Vm, range: Range<u32>) -> Result<Self> {
        let count = self.checked_count(&range);
        if count == 0 {
            return Ok(vm.empty_elements());
        }
        // SAFETY: every word is written next.
        let copy = Self(unsafe { vm.allocate_any_uninit(self.0.kind(), count, offset_of(count) / WORD) }?);
        copy.0.set_word(CAPACITY_OFFSET, count.into());
        copy.0.copy_values(&vm.heap, VALUES_OFFSET, self.0, offset_of(range.start), count as usize);
        Ok(copy)
    }

    /// A copy of several dense elements, one after another. The iterator must read them from somewhere rooted.
    pub fn concat(vm: &mut Vm, parts: impl Iterator<Item = Self> + Clone) -> Result<Self> {
        let form = parts.clone().map(Self::form).fold(ElementsForm::INT32, join);
        let length = parts.clone().map(Self::len).fold(0, u32::saturating_add);
        let joined = Self::with_capacity(vm, form, length)?;
        for part in parts.filter(|part| !part.is_empty()) {
            let start = joined.len();
            joined.0.set_tag(start + part.len());
            joined.copy(vm, start, part, 0..part.len());
        }
        Ok(joined)
    }

    #[inline]
    fn allocate(vm: &mut Vm, form: ElementsForm, capacity: usize, values: &[Value]) -> Result<Self> {
        let Some(words) = Self::words_for(vm, form, capacity)? else { return Ok(vm.empty_elements()) };
        let length = values.len() as u32;
        let cell = vm.allocate_with(form.kind(), length, words, VALUES_OFFSET, values)?;
        cell.set_word(CAPACITY_OFFSET, capacity as u64);
        cell.fill_values(&vm.heap, offset_of(length), capacity - values.len(), Value::HOLE);
        Ok(Self(cell))
    }

    /// `value`, which is no cell, goes in all of the capacity.
    #[inline]
    fn allocate_filled(
        vm: &mut Vm,
        form: ElementsForm,
        length: u32,
        capacity: usize,
        value: Value,
    ) -> Result<Self> {
        let Some(words) = Self::words_for(vm, form, capacity)? else { return Ok(vm.empty_elements()) };
        // SAFETY: every word is written next.
        let cell = unsafe { vm.allocate_any_uninit(form.kind(), length, words) }?;
        cell.set_word(CAPACITY_OFFSET, capacity as u64);
        cell.fill_values(&vm.heap, VALUES_OFFSET, capacity, value);
        Ok(Self(cell))
    }

    /// `None` if no cell is needed.
    #[inline]
    fn words_for(vm: &mut Vm, form: ElementsForm, capacity: usize) -> Result<Option<usize>> {
        assert!(form == join(form, form) - ElementsForm::SPARSE, "{form:?} is not a dense form");
        if capacity > Self::MAX_CAPACITY as usize {
            return Err(vm.fault(Fault::OutOfMemory));
        }
        Ok((capacity > 0).then_some(VALUES_OFFSET / WORD + capacity))
    }
}

/// Reading.
impl Elements {
    /// One more than the highest index, or what [`Object::set_length`](crate::Object::set_length) made it.
    #[inline]
    pub fn len(self) -> u32 {
        self.0.tag()
    }

    /// Whether the length is zero. Holes count towards it.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Zero for sparse elements, and for the empty ones of an object that has no room for any.
    #[inline]
    pub fn capacity(self) -> u32 {
        self.0.word(CAPACITY_OFFSET) as u32
    }

    /// What they may hold, which can be more than they do.
    #[inline]
    pub fn form(self) -> ElementsForm {
        ElementsForm::of(self.0.kind())
    }

    /// Whether the values are in the object's properties, under [index keys](crate::Key::index).
    #[inline]
    pub fn is_sparse(self) -> bool {
        self.form().contains(ElementsForm::SPARSE)
    }

    /// Whether every index below the length has a dense element.
    #[inline]
    pub fn is_packed(self) -> bool {
        !self.form().intersects(ElementsForm::HOLEY | ElementsForm::SPARSE)
    }

    /// The dense element at `index`. `None` for a hole, past the end, and for all sparse elements.
    #[inline]
    pub fn get(self, index: u32) -> Option<Value> {
        (index < self.capacity())
            .then(|| self.0.value(offset_of(index)))
            .filter(|&value| value != Value::HOLE)
    }

    /// Every dense value below the length, holes included.
    #[inline]
    pub fn values(self, vm: &Vm) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        let slots = self.0.values(vm.heap.no_gc(), VALUES_OFFSET, self.dense_len() as usize);
        slots.iter().map(patas_heap::Slot::get)
    }

    #[inline]
    fn dense_len(self) -> u32 {
        self.len().min(self.capacity())
    }

    #[inline]
    fn checked_count(self, range: &Range<u32>) -> u32 {
        assert!(range.start <= range.end && range.end <= self.dense_len(), "no such dense elements");
        range.end - range.start
    }
}

/// Changing dense elements below the length. Each of these widens the form as needed, and panics at an index
/// that is out of range.
impl Elements {
    /// Overwrites one element or hole. Storing the hole removes the element.
    #[inline]
    pub fn set(self, vm: &Vm, index: u32, value: Value) {
        assert!(index < self.dense_len(), "no such dense element");
        self.widen(vm, form_for(vm, value));
        self.0.set_value(&vm.heap, offset_of(index), stored(self.form(), value));
    }

    /// Adds an element at the length, which must be below the capacity.
    #[inline]
    pub fn push(self, vm: &Vm, value: Value) {
        let index = self.len();
        assert!(index < self.capacity(), "there is no room for another element");
        self.0.set_tag(index + 1);
        self.set(vm, index, value);
    }

    /// [`set`](Self::set) at each index of `range`.
    pub fn fill(self, vm: &Vm, range: Range<u32>, value: Value) {
        let count = self.checked_count(&range);
        if count > 0 {
            self.widen(vm, form_for(vm, value));
            self.0.fill_values(&vm.heap, offset_of(range.start), count as usize, stored(self.form(), value));
        }
    }

    /// Copies `range` of `source`, holes included, to the indices from `to` on. The two may overlap.
    pub fn copy(self, vm: &Vm, to: u32, source: Self, range: Range<u32>) {
        let count = source.checked_count(&range);
        let target = to..to.saturating_add(count);
        if self.checked_count(&target) > 0 {
            self.widen(vm, source.form());
            self.0.copy_values(&vm.heap, offset_of(to), source.0, offset_of(range.start), count as usize);
            self.convert(target, source.form());
        }
    }

    /// In place, holes included.
    pub fn reverse(self, vm: &Vm) {
        let length = self.checked_count(&(0..self.len()));
        for index in 0..length / 2 {
            let (low, high) = (offset_of(index), offset_of(length - 1 - index));
            let values = (self.0.value(low), self.0.value(high));
            self.0.set_value(&vm.heap, low, values.1);
            self.0.set_value(&vm.heap, high, values.0);
        }
    }

    /// Makes the form hold all that `form` does. Does nothing to the shared empty cell or a sparse one.
    #[inline]
    pub fn widen(self, vm: &Vm, form: ElementsForm) {
        let new = join(self.form(), form - ElementsForm::SPARSE);
        if new != self.form() {
            self.change_form(vm, new);
        }
    }

    #[cold]
    fn change_form(self, vm: &Vm, new: ElementsForm) {
        let old = self.form();
        if self.capacity() > 0 {
            self.0.set_kind(new.kind());
            self.convert(0..self.len(), old);
            self.tell_of_widening(vm, self, old);
        }
    }

    /// `before` is these elements as they were, or else these themselves.
    #[inline]
    pub(super) fn tell_of_widening(self, vm: &Vm, before: Self, from: ElementsForm) {
        // Elements that have yet to get their first value are only finding their form.
        let matters = || self.is_sparse() || before.values(vm).any(|value| value != Value::HOLE);
        if vm.has_listeners()
            && from != self.form()
            && matters()
            && let Some(frame) = vm.innermost_frame()
        {
            vm.emit(|_| Event::Widened {
                at: frame.function.location_of(frame.position),
                from,
                to: self.form(),
            });
            vm.observers.all.iter().for_each(|observer| observer.elements_widened(vm, self));
        }
    }

    /// Rewrites numbers that were stored as in the form `from`.
    #[inline]
    fn convert(self, range: Range<u32>, from: ElementsForm) {
        let form = self.form();
        if from.contains(ElementsForm::DOUBLE) == form.contains(ElementsForm::DOUBLE) {
            return;
        }
        for offset in range.map(offset_of) {
            // Whole numbers go back to being int32s when they leave the double form.
            if let Some(number) = self.0.value(offset).as_number() {
                self.0.init_value(offset, stored(form, Value::number(number)));
            }
        }
    }
}
