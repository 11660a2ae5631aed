//! Elements as properties, for indices that are far apart or that need attributes.
//!
//! Elements that turned sparse only to save memory turn dense again once enough of the gaps are filled. Those
//! that a language made sparse stay so.

use patas_layout::cell::ElementsForm;
use patas_layout::cell::elements::VALUES_OFFSET;
use patas_layout::{Value, WORD};

use super::Elements;
use crate::{Attributes, Key, Object, Property, Result, Vm};

/// Where a sparse cell says, with a word that is not zero, that it must stay sparse.
const STAYS_SPARSE_OFFSET: usize = VALUES_OFFSET;
/// Elements turn dense again when one index in this many is in use. It is well inside the ratio at which they
/// turn sparse, so that they do not go back and forth.
const INDICES_PER_ELEMENT: u32 = 8;

impl Object {
    /// Makes the elements sparse for good, so that no fast path adds or changes one.
    pub fn make_sparse(self, vm: &mut Vm) -> Result<()> {
        self.turn_sparse(vm)?;
        self.elements().0.set_word(STAYS_SPARSE_OFFSET, 1);
        Ok(())
    }

    /// Gives the element at `index` these attributes and this value, whether or not it was there.
    pub fn define_element(self, vm: &mut Vm, index: u32, attributes: Attributes, value: Value) -> Result<()> {
        if attributes != Attributes::PLAIN {
            self.make_sparse(vm)?;
        }
        self.set_element(vm, index, value)?;
        self.reconfigure(vm, Key::index(index), attributes);
        Ok(())
    }

    pub(super) fn turn_sparse(self, vm: &mut Vm) -> Result<()> {
        let dense = self.elements();
        if dense.is_sparse() {
            return Ok(());
        }
        let sparse = vm.allocate(ElementsForm::SPARSE.kind(), dense.len(), STAYS_SPARSE_OFFSET / WORD + 1)?;
        for index in 0..dense.len() {
            let Some(value) = dense.get(index) else { continue };
            if let Err(thrown) = self.add(vm, Key::index(index), Attributes::PLAIN, value) {
                self.remove_all(vm, &self.sparse_properties_from(0));
                return Err(thrown);
            }
        }
        self.set_elements(vm, Elements(sparse));
        Elements(sparse).tell_of_widening(vm, dense, dense.form());
        Ok(())
    }

    #[inline(never)]
    pub(super) fn set_sparse_element(self, vm: &mut Vm, index: u32, value: Value) -> Result<()> {
        self.turn_sparse(vm)?;
        if let Some(property) = self.lookup(Key::index(index)) {
            self.set(vm, property, value);
            return Ok(());
        }
        self.add(vm, Key::index(index), Attributes::PLAIN, value)?;
        let elements = self.elements();
        elements.0.set_tag(elements.len().max(index + 1));
        let is_full_enough = self.index_key_count() > elements.len() / INDICES_PER_ELEMENT;
        if is_full_enough
            && elements.len() <= Elements::MAX_CAPACITY
            && elements.0.word(STAYS_SPARSE_OFFSET) == 0
        {
            self.turn_dense(vm)?;
        }
        Ok(())
    }

    pub(super) fn remove_sparse_from(self, vm: &mut Vm, start: u32) {
        self.remove_all(vm, &self.sparse_properties_from(start));
    }

    fn turn_dense(self, vm: &mut Vm) -> Result<()> {
        let properties = self.sparse_properties_from(0);
        if properties.iter().any(|property| property.attributes != Attributes::PLAIN) {
            return self.make_sparse(vm);
        }
        let length = self.elements().len();
        let dense = Elements::with_capacity(vm, ElementsForm::HOLEY, length)?;
        dense.0.set_tag(length);
        for property in &properties {
            dense.set(
                vm,
                property.key.as_index().expect("only indices were listed"),
                self.get(property.slot),
            );
        }
        self.remove_all(vm, &properties);
        self.set_elements(vm, dense);
        Ok(())
    }

    /// Takes time in proportion to the indices or to the properties, whichever are fewer.
    fn sparse_properties_from(self, start: u32) -> Vec<Property> {
        let (indices, shape) = (start..self.elements().len(), self.shape());
        if indices.len() < shape.property_count() as usize {
            return indices.filter_map(|index| shape.lookup(Key::index(index))).collect();
        }
        let mut properties = shape.properties();
        properties.retain(|property| property.key.as_index().is_some_and(|index| index >= start));
        properties
    }
}
