//! What typed arrays and `DataView`s hold.

use std::sync::Arc;

use patas_vm::{Object, Result, Shape, ShapeFlags, ShapeSpec, Value, Vm};

use super::block::Block;
use super::{Buffer, Element};
use crate::error::{range_error, type_error};
use crate::value::UNDEFINED;
use crate::{agent, class};

/// How a view's length follows from its buffer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// It keeps its length until the buffer is detached.
    Fixed,
    /// It has a length of its own, but the buffer may shrink from under it.
    Bounded,
    /// It ends where a resizable buffer does.
    Tracking,
    /// It ends where a buffer does that any thread may grow.
    TrackingShared,
}

/// A typed array, or a `DataView`, whose elements are bytes. Its shape tells its [`Element`] and its [`Extent`], and
/// its internal slots never change.
#[derive(Clone, Copy)]
pub struct View(Object);

const ELEMENT_SHIFT: u32 = class::flag::VIEW.0.trailing_zeros();
const EXTENT_SHIFT: u32 = ELEMENT_SHIFT + 4;

impl View {
    pub const BUFFER: u8 = 0;
    /// The bare address of its first element, which the collector takes for a double.
    pub const DATA: u8 = 1;
    /// In elements, and zero if it tracks its buffer.
    pub const LENGTH: u8 = 2;
    /// In bytes.
    pub const OFFSET: u8 = 3;

    pub fn from_value(value: Value) -> Option<Self> {
        Object::from_value(value)
            .filter(|it| matches!(it.class(), class::TYPED_ARRAY | class::DATA_VIEW))
            .map(Self)
    }

    /// `None` for a `DataView` too.
    #[inline]
    pub fn typed_array(value: impl Into<Value>) -> Option<Self> {
        Object::from_value(value.into()).filter(|it| it.class() == class::TYPED_ARRAY).map(Self)
    }

    /// A view of `length` elements, or with `None` of the rest of the buffer. It checks that they are there.
    pub(super) fn new(
        vm: &mut Vm,
        root: Shape,
        element: Element,
        buffer: Buffer,
        offset: u64,
        length: Option<u64>,
    ) -> Result<Self> {
        let rest = Self::require_room(vm, buffer, offset, length.map(|it| it << element.shift()))?;
        let extent = match (buffer.max_length(), length, buffer.is_shared()) {
            (None, ..) | (_, Some(_), true) => Extent::Fixed,
            (_, Some(_), false) => Extent::Bounded,
            (_, None, false) => Extent::Tracking,
            (_, None, true) => Extent::TrackingShared,
        };
        let length = match length {
            Some(length) => length as u32,
            None if extent != Extent::Fixed => 0,
            None if rest.is_multiple_of(element.size()) => rest >> element.shift(),
            None => {
                let name = element.array_name();
                return Err(range_error(vm, format_args!("{rest} bytes are not whole elements of a {name}")));
            }
        };
        let flags = ShapeFlags((element as u16) << ELEMENT_SHIFT | (extent as u16) << EXTENT_SHIFT);
        let shape = Shape::root(vm, ShapeSpec { flags, ..root.spec() });
        let (object, address) = (Object::new(vm, shape), buffer.with_block(|block| block.address()));
        object.set_reserved(vm, Self::BUFFER, buffer.object().into());
        object.set_reserved(vm, Self::DATA, Value::from_bits(address as u64 + offset));
        object.set_reserved(vm, Self::LENGTH, Value::int32(length as i32));
        object.set_reserved(vm, Self::OFFSET, Value::int32(offset as i32));
        if object.class() == class::TYPED_ARRAY {
            object.make_sparse(vm)?;
        }
        Ok(Self(object))
    }

    /// Checks that the buffer has `bytes` at `offset`, and tells how many it has from there on.
    pub(super) fn require_room(vm: &mut Vm, buffer: Buffer, offset: u64, bytes: Option<u64>) -> Result<u32> {
        let (total, end) = (buffer.require_length(vm)?, offset + bytes.unwrap_or(0));
        if end > total.into() {
            return Err(range_error(
                vm,
                format_args!("the view reaches byte {end} of a buffer that has {total}"),
            ));
        }
        Ok(total - offset as u32)
    }

    #[inline]
    pub fn object(self) -> Object {
        self.0
    }

    pub fn value(self) -> Value {
        self.0.into()
    }

    #[inline]
    pub fn element(self) -> Element {
        Self::element_of(self.0.shape())
    }

    #[inline]
    pub fn element_of(shape: patas_vm::Shape) -> Element {
        Element::ALL[usize::from(shape.flags().0 >> ELEMENT_SHIFT & 0xF)]
    }

    #[inline]
    pub fn extent(self) -> Extent {
        const ALL: [Extent; 4] = [Extent::Fixed, Extent::Bounded, Extent::Tracking, Extent::TrackingShared];
        ALL[usize::from(self.0.shape().flags().0 >> EXTENT_SHIFT & 3)]
    }

    pub fn is_tracking(self) -> bool {
        matches!(self.extent(), Extent::Tracking | Extent::TrackingShared)
    }

    #[inline]
    pub fn buffer(self) -> Buffer {
        Buffer::from_value(self.0.reserved(Self::BUFFER)).expect("a view has a buffer")
    }

    #[inline]
    fn count(self, slot: u8) -> u32 {
        self.0.reserved(slot).as_int32().expect("the slot holds a count") as u32
    }

    /// In bytes, even if it is out of bounds.
    #[inline]
    pub fn offset(self) -> u32 {
        self.count(Self::OFFSET)
    }

    /// In elements. `None` if it is out of bounds, as it is once its buffer is detached.
    #[inline]
    pub fn length(self, vm: &Vm) -> Option<u32> {
        if self.extent() == Extent::Fixed && agent(vm).nothing_is_detached.is_valid() {
            return Some(self.count(Self::LENGTH));
        }
        self.length_within_buffer(vm)
    }

    fn length_within_buffer(self, vm: &Vm) -> Option<u32> {
        let room = self.buffer().length(vm)?.checked_sub(self.offset())? >> self.element().shift();
        if self.is_tracking() { Some(room) } else { Some(self.count(Self::LENGTH)).filter(|&it| it <= room) }
    }

    pub fn require_length(self, vm: &mut Vm) -> Result<u32> {
        self.buffer().require_length(vm)?;
        self.length(vm).ok_or_else(|| type_error(vm, "the buffer has become too short for its view"))
    }

    /// IsValidIntegerIndex.
    #[inline]
    pub fn has(self, vm: &Vm, index: u32) -> bool {
        self.length(vm).is_some_and(|length| index < length)
    }

    /// Where an element, or the end, is in the block.
    #[inline]
    pub(super) fn place(self, index: u32) -> u32 {
        self.offset() + (index << self.element().shift())
    }

    /// The bits of an element, if it is there.
    #[inline]
    pub fn bits(self, vm: &Vm, index: u32) -> Option<u64> {
        let read = |block: &Arc<Block>| block.read(self.place(index), self.element().size());
        self.has(vm, index).then(|| self.buffer().with_block(read))
    }

    /// Does nothing if the element is not there.
    #[inline]
    pub fn set_bits(self, vm: &Vm, index: u32, bits: u64) {
        if self.has(vm, index) {
            self.buffer().with_block(|block| block.write(self.place(index), self.element().size(), bits));
        }
    }

    /// TypedArrayGetElement.
    #[inline]
    pub fn get(self, vm: &mut Vm, index: u32) -> Value {
        self.bits(vm, index).map_or(UNDEFINED, |bits| self.element().decode(vm, bits))
    }

    /// TypedArraySetElement.
    #[inline]
    pub fn set(self, vm: &mut Vm, index: u32, value: Value) -> Result<()> {
        self.element().encode(vm, value).map(|bits| self.set_bits(vm, index, bits))
    }

    /// Its elements, for a loop that runs no guest code. It must be in bounds.
    pub(super) fn entries(self) -> Entries {
        Entries { block: self.buffer().block(), offset: self.offset(), size: self.element().size() }
    }
}

/// The bits of a view's elements, by index.
pub(super) struct Entries {
    pub block: Arc<Block>,
    offset: u32,
    size: u32,
}

impl Entries {
    #[inline]
    pub fn get(&self, index: u32) -> u64 {
        self.block.read(self.offset + index * self.size, self.size)
    }

    #[inline]
    pub fn set(&self, index: u32, bits: u64) {
        self.block.write(self.offset + index * self.size, self.size, bits);
    }
}
