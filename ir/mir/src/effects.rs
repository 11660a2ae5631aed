//! What a node may do besides giving a value. Passes ask this and not the op, so they work on a language's
//! own fields and helpers too.

/// A range of abstract memory locations. Two accesses can touch the same word only if their heaps overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Heap {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Heap {
    /// No memory at all; also where fields that never change live.
    pub const NONE: Self = Self { start: 0, end: 0 };
    /// Overlaps every heap that is not empty, a language's own included.
    pub const ALL: Self = Self { start: 0, end: u32::MAX };

    /// Which shape an object has.
    pub const SHAPE: Self = Self::single(0);
    /// Which slots cell an object has.
    pub const SLOTS: Self = Self::single(1);
    /// The properties in any slots cell.
    pub const OUTLINE_VALUES: Self = Self::array(1);
    /// The properties inside any object.
    pub const INLINE_VALUES: Self = Self::array(2);
    /// The variables of any environment.
    pub const CAPTURED_VALUES: Self = Self::array(3);
    /// The entries of any elements cell, in every form.
    pub const ELEMENT_VALUES: Self = Self::array(4);
    /// Which elements cell an object has.
    pub const ELEMENTS: Self = Self::single(Self::ELEMENT_VALUES.end);
    /// How many entries an elements cell has in use.
    pub const ELEMENTS_LENGTH: Self = Self::single(Self::ELEMENTS.end);
    /// The kind of any cell: the form of elements, or whether a string is flat.
    pub const CELL_KIND: Self = Self::single(Self::ELEMENTS_LENGTH.end);
    /// The parts of a rope or slice, which change when it is flattened.
    pub const STRING_PARTS: Self = Self::single(Self::CELL_KIND.end);
    /// The free memory that young cells are made in.
    pub(crate) const ALLOCATOR: Self = Self::single(Self::STRING_PARTS.end);
    /// Every array of [scalars](crate::Scalar) outside the heap. Any two may overlap, whatever their types.
    pub const RAW: Self = Self::single(Self::ALLOCATOR.end);
    /// What a function counts in order to move up a tier.
    pub const COUNTERS: Self = Self::single(Self::RAW.end);

    const ARRAY_SPAN: u32 = 1 << 16;

    /// One location of a language's own.
    pub const fn language(index: u16) -> Self {
        Self::single(Self::array(8).start + index as u32)
    }

    const fn single(start: u32) -> Self {
        Self { start, end: start + 1 }
    }

    const fn array(number: u32) -> Self {
        Self { start: number * Self::ARRAY_SPAN, end: (number + 1) * Self::ARRAY_SPAN }
    }

    /// Its locations, as numbers that mean nothing but whether they are the same.
    pub const fn range(self) -> std::ops::Range<u32> {
        self.start..self.end
    }

    /// An empty heap overlaps nothing, not even itself.
    pub const fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether an access to one may touch a word of the other.
    pub const fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The smallest range that holds both.
    pub const fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                start: if self.start < other.start { self.start } else { other.start },
                end: if self.end > other.end { self.end } else { other.end },
            },
        }
    }

    /// The part of an array's heap that holds the entry at `index`.
    pub const fn at(self, index: u32) -> Self {
        if self.is_empty() { self } else { Self::single(self.start + index % (self.end - self.start)) }
    }
}

/// Whether a node can leave compiled code, and what for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Exits {
    /// It needs no resume point.
    Never,
    /// Only because its result might not fit its type. If nothing uses the result, the node can go.
    ToConvert,
    /// To prove something that other code may rely on without using the result.
    ToCheck,
    /// Once it has done its work: because it threw, or because this code was invalidated meanwhile.
    Afterwards,
}

/// What a node may do besides giving a value. Passes ask this and not the op, so they work on a language's own
/// helpers too.
///
/// ```
/// use patas_mir::{Effects, Heap};
///
/// let counter = Heap::language(0);
/// let (get, bump) = (Effects::PURE.reading(counter), Effects::PURE.writing(counter));
/// assert!(get.is_movable() && !bump.is_removable());
/// assert!(bump.writes.overlaps(get.reads) && !bump.writes.overlaps(Heap::SHAPE));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    /// The memory that its outcome may depend on.
    pub reads: Heap,
    /// The memory that it may change.
    pub writes: Heap,
    /// Unless this is `Never`, the node needs a resume point.
    pub exits: Exits,
    /// It may collect, and each run gives a different cell. It can go if unused, but cannot be shared.
    pub allocates: bool,
    /// It means something only where it stands: it can be neither moved nor shared.
    pub pinned: bool,
}

impl Effects {
    /// The result depends on the operands alone. Start here, and add what applies.
    pub const PURE: Self =
        Self { reads: Heap::NONE, writes: Heap::NONE, exits: Exits::Never, allocates: false, pinned: false };
    /// The safe answer for anything that can run guest code.
    pub const ANYTHING: Self =
        Self { reads: Heap::ALL, writes: Heap::ALL, exits: Exits::Afterwards, allocates: true, pinned: true };
    /// It touches no memory but may exit, and so stays even if its result is unused.
    pub const GUARD: Self = Self::PURE.exiting(Exits::ToCheck);
    /// It makes a new cell, and may collect to do so.
    pub const ALLOCATES: Self = Self { allocates: true, ..Self::PURE };

    /// Widens `reads` to the smallest range that has `heap` too.
    pub const fn reading(self, heap: Heap) -> Self {
        Self { reads: self.reads.union(heap), ..self }
    }

    /// Widens `writes` to the smallest range that has `heap` too.
    pub const fn writing(self, heap: Heap) -> Self {
        Self { writes: self.writes.union(heap), ..self }
    }

    /// Replaces `exits`.
    pub const fn exiting(self, exits: Exits) -> Self {
        Self { exits, ..self }
    }

    /// Keeps the node from being moved or shared.
    pub const fn pin(self) -> Self {
        Self { pinned: true, ..self }
    }

    // ANCHOR: questions
    /// Whether the node can be dropped when nothing uses its result.
    pub fn is_removable(self) -> bool {
        self.writes.is_empty() && matches!(self.exits, Exits::Never | Exits::ToConvert)
    }

    /// Whether the node may be shared or moved, as long as nothing writes what it reads on the way.
    pub fn is_movable(self) -> bool {
        self.writes.is_empty() && !self.allocates && !self.pinned && self.exits != Exits::Afterwards
    }
    // ANCHOR_END: questions
}
