//! Where the references are in each kind of cell.
//!
//! A moving cell is described, not programmed: some of its first words are raw pointers, and from some word
//! on all are boxed values. So the collector's inner loops make no indirect call.

use std::ops::Range;

use patas_layout::WORD;
use patas_layout::cell::{CellKind, ElementsForm, closure, elements, environment, object, slots};

/// The kind of every [`Fixed`](crate::Fixed) cell.
pub const FIXED_KIND: CellKind = CellKind(0x05);

/// Which words of a cell hold references. Offsets are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Bit `n` says that word `n` is a raw pointer.
    pub(crate) pointers: u16,
    /// The first word that is a boxed value; zero if none is.
    pub(crate) first_value: u8,
    pub(crate) traits: Traits,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        const DECLARED = 1 << 0;
        const TAG_IS_SHORT_NAME = 1 << 1;
        const CARDS = 1 << 2;
        const EPHEMERONS = 1 << 3;
    }
}

impl Layout {
    /// No references. The other layouts are built from this one.
    pub const LEAF: Self = Self { pointers: 0, first_value: 0, traits: Traits::DECLARED };

    /// The layout of [`CellKind::OBJECT`].
    pub const OBJECT: Self = Self::OBJECT_HEAD.values_from(object::INLINE_OFFSET);

    /// What every object starts with: a shape, slots and elements.
    pub const OBJECT_HEAD: Self =
        Self::LEAF.tag_is_short_name().pointer(object::SLOTS_OFFSET).pointer(object::ELEMENTS_OFFSET);

    /// The word at `offset`, one of the first sixteen, is a raw pointer to a cell, or null.
    pub const fn pointer(mut self, offset: usize) -> Self {
        assert!(offset >= WORD && offset / WORD < u16::BITS as usize);
        self.pointers |= 1 << (offset / WORD);
        self
    }

    /// Every word from `offset` to the end of the cell is a boxed value.
    pub const fn values_from(mut self, offset: usize) -> Self {
        assert!(offset >= WORD && offset / WORD <= u8::MAX as usize);
        self.first_value = (offset / WORD) as u8;
        self
    }

    /// The cell is a row of ephemerons from `offset` on, each of [`EPHEMERON_WORDS`](crate::EPHEMERON_WORDS).
    ///
    /// A value is kept alive only while its key is alive without it. When a key dies, the collector stores the hole
    /// in both, and takes one from the cell's tag. A key that is not a cell never dies. Words that are left over at
    /// the end must hold no cell.
    pub const fn ephemerons_from(mut self, offset: usize) -> Self {
        self.traits = self.traits.union(Traits::EPHEMERONS);
        self.values_from(offset).with_cards()
    }

    /// The tag is zero or the [`ShortName`](crate::ShortName) of a cell, which it keeps alive.
    pub const fn tag_is_short_name(mut self) -> Self {
        self.traits = self.traits.union(Traits::TAG_IS_SHORT_NAME);
        self
    }

    /// Large cells of this kind get cards, so that a minor collection reads only the values near a store.
    /// [`Cell`](crate::Cell)'s setters dirty cards; generated code does so for any array but those in the heaps
    /// of slots and captured variables, which are therefore not for such a kind.
    pub const fn with_cards(mut self) -> Self {
        self.traits = self.traits.union(Traits::CARDS);
        self
    }

    /// Where the boxed values are in a cell of `bytes` bytes.
    #[inline]
    pub(crate) fn value_offsets(self, bytes: usize) -> Range<usize> {
        if self.first_value == 0 { 0..0 } else { usize::from(self.first_value) * WORD..bytes }
    }
}

/// The layout of every kind in one heap.
pub(crate) struct Layouts([Layout; 256]);

impl Layouts {
    const UNDECLARED: Layout = Layout { traits: Traits::empty(), ..Layout::LEAF };

    pub fn new() -> Self {
        let mut layouts = Self([Self::UNDECLARED; 256]);
        let closure =
            Layout::OBJECT_HEAD.pointer(closure::FUNCTION_OFFSET).pointer(closure::ENVIRONMENT_OFFSET);
        let environment =
            Layout::LEAF.pointer(environment::PARENT_OFFSET).values_from(environment::VALUES_OFFSET);
        layouts.define(CellKind::OBJECT, Layout::OBJECT);
        layouts.define(CellKind::CLOSURE, closure);
        layouts.define(CellKind::ENVIRONMENT, environment);
        layouts.define(CellKind::SLOTS, Layout::LEAF.values_from(slots::VALUES_OFFSET));
        layouts.define(FIXED_KIND, Layout::LEAF);
        for form in (0..=ElementsForm::all().bits()).map(ElementsForm::from_bits_retain) {
            // Forms without references ask for cards too, because they may widen in place.
            let mut layout = Layout::LEAF.with_cards();
            if form.contains(ElementsForm::TAGGED) && !form.contains(ElementsForm::SPARSE) {
                layout = layout.values_from(elements::VALUES_OFFSET);
            }
            layouts.define(form.kind(), layout);
        }
        layouts
    }

    pub fn define(&mut self, kind: CellKind, layout: Layout) {
        assert!(!self.is_declared(kind), "{kind:?} is already declared");
        self.0[usize::from(kind.0)] = layout;
    }

    pub fn first_undeclared(&self, from: CellKind) -> Option<CellKind> {
        (from.0..=u8::MAX).map(CellKind).find(|&kind| !self.is_declared(kind))
    }

    pub fn is_declared(&self, kind: CellKind) -> bool {
        self.of(kind).traits.contains(Traits::DECLARED)
    }

    #[inline]
    pub fn of(&self, kind: CellKind) -> Layout {
        self.0[usize::from(kind.0)]
    }
}
