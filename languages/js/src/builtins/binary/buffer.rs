//! What `ArrayBuffer` and `SharedArrayBuffer` objects hold.

use std::cell::RefCell;
use std::sync::Arc;

use patas_heap::{Fixed, Trace, Tracer};
use patas_vm::{Object, Result, Scratch, Shape, Thrown, Value, Vm};

use super::block::Block;
use crate::error::{range_error, type_error};
use crate::{agent, class};

/// Frees the block when its buffer dies. It is empty once the buffer is detached.
struct Owner(RefCell<Option<Arc<Block>>>);

impl Trace for Owner {
    fn trace(&self, _: &mut Tracer) {}

    fn external_bytes(&self) -> usize {
        self.0.borrow().as_ref().map_or(0, |block| block.capacity() as usize)
    }
}

/// An `ArrayBuffer` or a `SharedArrayBuffer`.
#[derive(Clone, Copy, PartialEq)]
pub struct Buffer(Object);

impl Buffer {
    /// So every offset and length is an int32.
    pub const MAX_LENGTH: u32 = i32::MAX as u32;

    const OWNER: u8 = 0;
    /// An int32, which is negative once it is detached. It may lag behind a shared block that has grown.
    pub const LENGTH: u8 = 1;

    pub fn from_value(value: Value) -> Option<Self> {
        let is_buffer = |it: &Object| matches!(it.class(), class::ARRAY_BUFFER | class::SHARED_ARRAY_BUFFER);
        Object::from_value(value).filter(is_buffer).map(Self)
    }

    /// AllocateArrayBuffer and AllocateSharedArrayBuffer, once the shape is known.
    pub fn new(vm: &mut Vm, shape: Shape, length: u64, max_length: Option<u64>) -> Result<Self> {
        let (capacity, is_shared) =
            (max_length.unwrap_or(length), shape.class() == class::SHARED_ARRAY_BUFFER);
        if capacity > Self::MAX_LENGTH.into() {
            let most = Self::MAX_LENGTH;
            return Err(range_error(
                vm,
                format_args!("a buffer may have {most} bytes at most, not {capacity}"),
            ));
        }
        require_room(vm, capacity as u32)?;
        let block = Block::new(length as u32, max_length.map(|it| it as u32), is_shared);
        let block = block.ok_or_else(|| no_memory(vm, capacity))?;
        Ok(Self::of_block(vm, shape, Arc::new(block)))
    }

    pub(super) fn of_block(vm: &mut Vm, shape: Shape, block: Arc<Block>) -> Self {
        let length = Value::int32(block.length() as i32);
        let owner = vm.allocate_fixed(Owner(RefCell::new(Some(block))));
        Self::of_owner(vm, shape, owner, length)
    }

    /// Detaches it, and gives a new buffer with its memory, which the collector has counted already.
    pub(super) fn hand_over(self, vm: &mut Vm, shape: Shape) -> Self {
        let (owner, length) = (self.owner(), self.0.reserved(Self::LENGTH));
        let (successor, empty) =
            (Self::of_owner(vm, shape, owner, length), vm.allocate_fixed(Owner(RefCell::new(None))));
        self.note_detached(vm);
        self.0.set_reserved(vm, Self::OWNER, empty.value());
        successor
    }

    fn of_owner(vm: &mut Vm, shape: Shape, owner: Fixed<Owner>, length: Value) -> Self {
        let object = Object::new(vm, shape);
        object.set_reserved(vm, Self::OWNER, owner.value());
        object.set_reserved(vm, Self::LENGTH, length);
        Self(object)
    }

    pub fn object(self) -> Object {
        self.0
    }

    pub fn is_shared(self) -> bool {
        self.0.class() == class::SHARED_ARRAY_BUFFER
    }

    #[inline]
    fn owner(self) -> Fixed<Owner> {
        Fixed::from_value(self.0.reserved(Self::OWNER)).expect("a buffer has an owner")
    }

    /// Lends the block of a buffer that is not detached.
    #[inline]
    pub(super) fn with_block<T>(self, action: impl FnOnce(&Arc<Block>) -> T) -> T {
        action(self.owner().0.borrow().as_ref().expect("the buffer is not detached"))
    }

    /// The block of a buffer that is not detached.
    pub(super) fn block(self) -> Arc<Block> {
        self.with_block(Arc::clone)
    }

    /// `None` once it is detached.
    #[inline]
    pub fn length(self, vm: &Vm) -> Option<u32> {
        if self.is_shared() {
            self.note_length(vm, self.with_block(|block| block.length()) as i32);
        }
        self.0.reserved(Self::LENGTH).as_int32()?.try_into().ok()
    }

    pub fn require_length(self, vm: &mut Vm) -> Result<u32> {
        self.length(vm).ok_or_else(|| type_error(vm, "the ArrayBuffer is detached"))
    }

    fn note_length(self, vm: &Vm, length: i32) {
        self.0.set_reserved(vm, Self::LENGTH, Value::int32(length));
    }

    /// `None` if its length is fixed, and zero if a resizable one is detached.
    pub fn max_length(self) -> Option<u32> {
        match &*self.owner().0.borrow() {
            Some(block) => block.max_length(),
            None => (self.0.reserved(Self::LENGTH) == Value::int32(WAS_RESIZABLE)).then_some(0),
        }
    }

    /// Gives a buffer that is not detached a length that is at most its greatest.
    pub(super) fn resize(self, vm: &mut Vm, length: u32) -> Result<()> {
        let block = self.block();
        if !block.is_shared() {
            block.resize(length);
        } else if !block.grow(length) {
            return Err(range_error(vm, "a SharedArrayBuffer cannot shrink"));
        }
        self.note_length(vm, length as i32);
        Ok(())
    }

    /// DetachArrayBuffer, for one that is not shared.
    pub fn detach(self, vm: &mut Vm) {
        self.note_detached(vm);
        self.owner().0.take();
    }

    fn note_detached(self, vm: &mut Vm) {
        vm.fire(&agent(vm).nothing_is_detached, "an ArrayBuffer was detached");
        self.note_length(vm, if self.max_length().is_some() { WAS_RESIZABLE } else { WAS_FIXED });
    }
}

/// The lengths of detached buffers.
const WAS_FIXED: i32 = -1;
const WAS_RESIZABLE: i32 = -2;

fn require_room(vm: &mut Vm, length: u32) -> Result<()> {
    let fits = vm.options.heap.limit.is_none_or(|limit| length as usize <= limit);
    if fits { Ok(()) } else { Err(no_memory(vm, length.into())) }
}

fn no_memory(vm: &mut Vm, bytes: u64) -> Thrown {
    range_error(vm, format_args!("there is not enough memory for {bytes} bytes"))
}

/// An empty list with room for as many items as a program has asked for.
pub(super) fn list_with_room<T>(vm: &mut Vm, count: u32) -> Result<(Vec<T>, Scratch)> {
    let (mut list, bytes) = (Vec::new(), u64::from(count) * size_of::<T>() as u64);
    let room = vm.take_room(bytes)?;
    list.try_reserve_exact(count as usize).map_err(|_| no_memory(vm, bytes))?;
    Ok((list, room))
}
