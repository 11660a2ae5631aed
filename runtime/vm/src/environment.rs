//! The variables that closures share.

use patas_heap::Cell;
use patas_layout::cell::CellKind;
use patas_layout::cell::environment::{PARENT_OFFSET, VALUES_OFFSET};
use patas_layout::{Value, WORD};

use crate::handle::cell_handle;
use crate::{Result, Vm};

/// A fixed number of variables, and a link to the enclosing environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Environment(Cell);

cell_handle!(Environment, Cell, |cell| cell.kind() == CellKind::ENVIRONMENT);

impl Environment {
    /// `size` variables, all set to `initial`.
    #[inline]
    pub fn new(vm: &mut Vm, parent: Option<Self>, size: u32, initial: Value) -> Result<Self> {
        let cell = vm.allocate(CellKind::ENVIRONMENT, size, VALUES_OFFSET / WORD + size as usize)?;
        cell.set_pointer(&vm.heap, PARENT_OFFSET, parent.map(Self::cell));
        cell.fill_values(&vm.heap, VALUES_OFFSET, size as usize, initial);
        Ok(Self(cell))
    }

    /// A new environment with the same parent and values.
    pub fn duplicate(self, vm: &mut Vm) -> Result<Self> {
        let copy = Self::new(vm, self.parent(), self.size(), Value::HOLE)?;
        copy.0.copy_values(&vm.heap, VALUES_OFFSET, self.0, VALUES_OFFSET, self.size() as usize);
        Ok(copy)
    }

    /// How many variables it has, not counting its parent's.
    #[inline]
    pub fn size(self) -> u32 {
        self.0.tag()
    }

    /// `None` for an outermost one.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        self.0.pointer(PARENT_OFFSET).map(Self)
    }

    /// The environment `depth` links up.
    #[inline]
    pub fn ancestor(self, depth: u32) -> Option<Self> {
        (0..depth).try_fold(self, |environment, _| environment.parent())
    }

    /// Panics unless `index` is below the size.
    #[inline]
    pub fn get(self, index: u32) -> Value {
        self.0.value(self.offset_of(index))
    }

    /// Writes with the barrier. Panics unless `index` is below the size.
    #[inline]
    pub fn set(self, vm: &Vm, index: u32, value: Value) {
        self.0.set_value(&vm.heap, self.offset_of(index), value);
    }

    #[inline]
    fn offset_of(self, index: u32) -> usize {
        assert!(index < self.size(), "the environment has no such variable");
        VALUES_OFFSET + index as usize * WORD
    }
}
