//! An object's elements as a growable array, and the choice of when they stop being one.

use std::ops::Range;

use patas_layout::Value;
use patas_layout::cell::ElementsForm;
use patas_layout::cell::elements::CAPACITY_OFFSET;

use super::{form_for, join, offset_of};
use crate::{Attributes, Elements, Fault, Key, Object, Result, Vm};

/// A length that a program sets is a promise to fill the array, which is believed up to here.
const MAX_DENSE_PROMISE: u32 = 1 << 24;
/// Otherwise elements turn sparse rather than leave fewer than one index in this many in use.
const MAX_INDICES_PER_ELEMENT: u32 = 16;

impl Elements {
    /// A store below this index stays dense whatever the gap, so that an array can be filled from its end.
    pub(crate) const ALWAYS_DENSE_INDEX: u32 = 1 << 13;
    /// So does one that leaves fewer holes than this.
    pub(crate) const ALWAYS_DENSE_GAP: u32 = MAX_INDICES_PER_ELEMENT;
}

impl Object {
    /// The own element at `index`, dense or sparse.
    #[inline]
    pub fn element(self, index: u32) -> Option<(Value, Attributes)> {
        let elements = self.elements();
        if elements.is_sparse() {
            self.lookup(Key::index(index)).map(|property| (self.get(property.slot), property.attributes))
        } else {
            elements.get(index).map(|value| (value, Attributes::PLAIN))
        }
    }

    /// The indices of the own elements, in ascending order.
    pub fn element_indices(self) -> Vec<u32> {
        let elements = self.elements();
        if !elements.is_sparse() {
            return (0..elements.len()).filter(|&index| elements.get(index).is_some()).collect();
        }
        let mut indices: Vec<_> =
            self.shape().properties().iter().filter_map(|it| it.key.as_index()).collect();
        indices.sort_unstable();
        indices
    }

    /// Overwrites the element at `index`, which keeps its attributes, or adds a plain one. The length grows to
    /// cover the index, which must therefore be below `u32::MAX`.
    #[inline]
    pub fn set_element(self, vm: &mut Vm, index: u32, value: Value) -> Result<()> {
        if index >= self.elements().capacity() && !self.grow_to_index(vm, index, value)? {
            return self.set_sparse_element(vm, index, value);
        }
        let elements = self.elements();
        if index >= elements.len() {
            if index > elements.len() {
                elements.widen(vm, ElementsForm::HOLEY);
            }
            elements.0.set_tag(index + 1);
        }
        elements.set(vm, index, value);
        Ok(())
    }

    /// Adds an element at the length, which must be below `u32::MAX`.
    #[inline]
    pub fn push_element(self, vm: &mut Vm, value: Value) -> Result<()> {
        self.set_element(vm, self.elements().len(), value)
    }

    /// Shortens the elements by one, and returns the last unless it was missing.
    #[inline]
    pub fn pop_element(self, vm: &mut Vm) -> Option<Value> {
        let last = self.elements().len().checked_sub(1)?;
        let element = self.element(last);
        self.truncate_elements(vm, last);
        element.map(|(value, _)| value)
    }

    /// Removes the element at `index`, and says whether it was there. The length stays.
    pub fn remove_element(self, vm: &mut Vm, index: u32) -> bool {
        let elements = self.elements();
        if elements.is_sparse() {
            return self.remove(vm, Key::index(index));
        }
        elements.get(index).inspect(|_| elements.set(vm, index, Value::HOLE)).is_some()
    }

    /// Drops the elements from `length` on, whatever their attributes, or adds holes up to it.
    pub fn set_length(self, vm: &mut Vm, length: u32) -> Result<()> {
        let old = self.elements();
        if length <= old.len() {
            self.truncate_elements(vm, length);
            return Ok(());
        }
        if length > old.capacity() && !old.is_sparse() {
            if length > MAX_DENSE_PROMISE.max(2 * old.capacity()).min(Elements::MAX_CAPACITY) {
                self.turn_sparse(vm)?;
            } else if old.is_empty() {
                self.reallocate(vm, length, ElementsForm::HOLEY)?;
            } else {
                self.reserve_elements(vm, length)?;
            }
        }
        self.elements().widen(vm, ElementsForm::HOLEY);
        self.elements().0.set_tag(length);
        Ok(())
    }

    /// Makes room for `capacity` dense elements, and some more. Does nothing to sparse elements.
    #[inline]
    pub fn reserve_elements(self, vm: &mut Vm, capacity: u32) -> Result<()> {
        let old = self.elements();
        if capacity <= old.capacity() || old.is_sparse() {
            return Ok(());
        }
        self.reallocate(vm, capacity.max(grown(old.capacity())), old.form())
    }

    /// Replaces the dense elements in `range` with `values`, which need not be rooted, and moves those after it.
    pub fn splice_elements(self, vm: &mut Vm, range: Range<u32>, values: &[Value]) -> Result<()> {
        let source = Elements::from_values(vm, values)?;
        self.splice_with(vm, range, source)
    }

    /// Replaces the dense elements in `range` with all those of `source`, which must be another cell.
    pub fn splice_with(self, vm: &mut Vm, range: Range<u32>, source: Elements) -> Result<()> {
        assert!(!self.elements().is_sparse() && !source.is_sparse(), "sparse elements cannot be spliced");
        let old_length = self.elements().len();
        let length = old_length - self.elements().checked_count(&range) + source.len();
        // Where few go from near the front of many, it is quicker to move what comes before them.
        const SHIFT_COST: u32 = 16;
        let lost = old_length.saturating_sub(length);
        let is_trimmable = length as usize > patas_heap::MAX_SMALL_WORDS;
        if is_trimmable && lost > 0 && range.start + lost * SHIFT_COST < old_length - range.end {
            let elements = self.elements();
            elements.copy(vm, lost, elements, 0..range.start);
            (0..lost).for_each(|_| _ = self.shift_element(vm));
            self.elements().copy(vm, range.start, source, 0..source.len());
            return Ok(());
        }
        if length > old_length {
            self.reserve_elements(vm, length)?;
            self.elements().0.set_tag(length);
        }
        let elements = self.elements();
        if length != old_length {
            elements.copy(vm, range.start + source.len(), elements, range.end..old_length);
        }
        elements.copy(vm, range.start, source, 0..source.len());
        self.truncate_elements(vm, length);
        Ok(())
    }

    /// Removes the first of some dense elements, moves the rest down, and returns it unless it was missing.
    pub fn shift_element(self, vm: &mut Vm) -> Option<Value> {
        let elements = self.elements();
        let (length, first) = (elements.len().checked_sub(1)?, elements.get(0));
        let (capacity, hash) = (elements.capacity() - 1, self.known_hash());
        // SAFETY: elements belong to one object, which gets the new cell at once, along with its capacity.
        match (length > 0).then(|| unsafe { vm.heap.trim_front(elements.cell()) }).flatten() {
            Some(trimmed) => {
                trimmed.set_tag(length);
                trimmed.set_word(CAPACITY_OFFSET, capacity.into());
                self.adopt_elements(vm, Elements::from_cell(trimmed), hash);
            }
            // A small cell has only so many elements to move.
            None => {
                elements.copy(vm, 0, elements, 1..length + 1);
                self.truncate_elements(vm, length);
            }
        }
        first
    }

    /// Drops the elements from `length` on, if there are any. For dense ones it never collects.
    #[inline]
    pub fn truncate_elements(self, vm: &mut Vm, length: u32) {
        let elements = self.elements();
        if length >= elements.len() {
            return;
        }
        if elements.is_sparse() {
            self.remove_sparse_from(vm, length);
        } else if length == 0 && elements.capacity() > Elements::ALWAYS_DENSE_INDEX {
            return self.set_elements(vm, vm.empty_elements());
        } else {
            elements.0.fill_values(
                &vm.heap,
                offset_of(length),
                (elements.len() - length) as usize,
                Value::HOLE,
            );
        }
        elements.0.set_tag(length);
    }

    /// Makes room for `value` at `index`, unless the elements are sparse or had better be.
    #[inline(never)]
    fn grow_to_index(self, vm: &mut Vm, index: u32, value: Value) -> Result<bool> {
        assert!(index != u32::MAX, "the length would not fit in 32 bits");
        let old = self.elements();
        if old.is_sparse() {
            return Ok(false);
        }
        if index == old.len() && index == Elements::MAX_CAPACITY {
            return Err(vm.fault(Fault::OutOfMemory));
        }
        // Counting costs no more than the copy that follows it.
        let present = || old.values(vm).filter(|&value| value != Value::HOLE).count() as u32;
        let stays_dense = index - old.len() < Elements::ALWAYS_DENSE_GAP
            || index < Elements::ALWAYS_DENSE_INDEX
            || (index < Elements::MAX_CAPACITY && index / MAX_INDICES_PER_ELEMENT <= present());
        if stays_dense {
            self.reallocate(vm, grown(old.capacity()).max(index + 1), form_for(vm, value))?;
        }
        Ok(stays_dense)
    }

    /// Moves the dense elements to a cell of this capacity, at least as wide as `form`.
    fn reallocate(self, vm: &mut Vm, capacity: u32, form: ElementsForm) -> Result<()> {
        let old = self.elements();
        let new = Elements::with_capacity(vm, join(old.form(), form), capacity)?;
        new.0.set_tag(old.len());
        new.copy(vm, 0, old, 0..old.len());
        self.set_elements(vm, new);
        new.tell_of_widening(vm, old, old.form());
        Ok(())
    }
}

/// The next capacity. Small arrays double, since most of their cost is in the allocations.
fn grown(capacity: u32) -> u32 {
    let more = if capacity < 1 << 16 { capacity + Elements::FIRST_CAPACITY } else { capacity / 2 };
    (capacity + more).min(Elements::MAX_CAPACITY)
}
