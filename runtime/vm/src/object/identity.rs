//! Hashes of objects, which move and so cannot be hashed by their addresses.
//!
//! An object gets its hash when it is first asked for one, and keeps it in a spare half word of its elements cell.
//! So an object that is never hashed pays nothing, and one that is keeps its shape, frozen or not. If it was
//! sharing the empty elements, it gets empty ones of its own.

use patas_layout::WORD;
use patas_layout::cell::ElementsForm;
use patas_layout::cell::elements::{OWNER_HASH_OFFSET, VALUES_OFFSET};
use patas_layout::cell::object::ELEMENTS_OFFSET;

use crate::{Elements, Object, Vm, hash_bits};

const EMPTY_WORDS: usize = VALUES_OFFSET / WORD;

impl Object {
    /// Its identity hash, if it has one. If not, it is a key in no table.
    #[inline]
    pub fn known_hash(self) -> Option<u32> {
        Some(self.elements().cell().bits(OWNER_HASH_OFFSET, size_of::<u32>()) as u32)
            .filter(|&hash| hash != 0)
    }

    /// A hash that it keeps for life. The first call may collect, and may replace empty elements.
    #[inline]
    pub fn identity_hash(self, vm: &mut Vm) -> u32 {
        self.known_hash().unwrap_or_else(|| self.assign_hash(vm))
    }

    fn assign_hash(self, vm: &mut Vm) -> u32 {
        if self.elements() == vm.empty_elements() {
            let own = vm.allocate(ElementsForm::INT32.kind(), 0, EMPTY_WORDS);
            self.0.set_pointer(&vm.heap, ELEMENTS_OFFSET, Some(own.expect("a small cell always fits")));
        }
        vm.objects.hashed += 1;
        let hash = hash_bits(vm.objects.hashed).max(1);
        self.elements().cell().set_half_word(OWNER_HASH_OFFSET, hash);
        hash
    }

    /// Points the object to `elements`, and leaves `hash`, its [`known_hash`](Self::known_hash), with them. It
    /// never collects.
    #[inline]
    pub(crate) fn adopt_elements(self, vm: &mut Vm, elements: Elements, hash: Option<u32>) {
        let mut cell = elements.cell();
        if let Some(hash) = hash {
            if elements == vm.empty_elements() {
                let own = vm.heap.allocate_fixed_cell(cell.kind(), 0, EMPTY_WORDS);
                cell = own.expect("a small cell always fits");
            }
            cell.set_half_word(OWNER_HASH_OFFSET, hash);
        }
        self.0.set_pointer(&vm.heap, ELEMENTS_OFFSET, Some(cell));
    }
}
