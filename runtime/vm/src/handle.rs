//! What the typed pointers to cells have in common.

/// Makes a wrapper of a `Cell` traceable, and convertible to and from a value with the given tag.
macro_rules! cell_handle {
    ($name:ident, $tag:ident, |$cell:pat_param| $is_one:expr) => {
        impl $name {
            /// The same pointer without its type, for raw fields and the write barrier.
            #[inline]
            pub fn cell(self) -> patas_heap::Cell {
                self.0
            }

            /// `cell` must be of this type, which only debug builds check.
            #[inline]
            pub fn from_cell(cell: patas_heap::Cell) -> Self {
                debug_assert!(Self::from_value(Self(cell).value()).is_some());
                Self(cell)
            }

            /// The pointer boxed, as registers and slots hold it.
            #[inline]
            pub fn value(self) -> patas_layout::Value {
                self.0.to_value(patas_layout::Tag::$tag)
            }

            /// `None` if `value` is anything else. It converts nothing.
            #[inline]
            pub fn from_value(value: patas_layout::Value) -> Option<Self> {
                if !value.has_tag(patas_layout::Tag::$tag) {
                    return None;
                }
                patas_heap::Cell::from_value(value).filter(|&$cell| $is_one).map(Self)
            }
        }

        impl From<$name> for patas_layout::Value {
            #[inline]
            fn from(handle: $name) -> Self {
                handle.value()
            }
        }

        impl patas_heap::Reference for $name {
            #[inline]
            fn target(self) -> Option<patas_heap::Cell> {
                Some(self.0)
            }

            #[inline]
            fn moved_to(self, cell: patas_heap::Cell) -> Self {
                Self(cell)
            }
        }
    };
}

pub(crate) use cell_handle;
