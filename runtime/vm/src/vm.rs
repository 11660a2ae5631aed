//! One runtime: a heap, and the tables that go with it.

use std::fmt::Display;

use patas_heap::{Heap, HeapOptions, ReserveError};
use patas_layout::context::Context;

use crate::Dependent;
use crate::object::Objects;
use crate::string::Strings;
use crate::watchpoint::Watchpoints;

/// Says that an exception is pending. The exception itself waits in the [`Vm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thrown;

pub type Result<T> = std::result::Result<T, Thrown>;

/// A limit that the runtime has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    OutOfMemory,
    StringTooLong,
    StackOverflow,
    Interrupted,
}

/// Always boxed, because generated code holds its address.
#[repr(C)]
pub struct Vm {
    pub context: Context,
    pub heap: Heap,
    pub(crate) strings: Strings,
    pub(crate) objects: Objects,
    pub(crate) watchpoints: Watchpoints,
    pending: Option<Fault>,
}

impl Vm {
    pub fn new(options: HeapOptions) -> std::result::Result<Box<Self>, ReserveError> {
        let mut context = Context::default();
        let mut heap = Heap::new(options, &mut context.allocator)?;
        let (strings, objects) = (Strings::new(&mut heap), Objects::new(&mut heap));
        Ok(Box::new(Self {
            context,
            heap,
            strings,
            objects,
            watchpoints: Watchpoints::default(),
            pending: None,
        }))
    }

    #[cold]
    pub fn fault(&mut self, fault: Fault) -> Thrown {
        self.pending = Some(fault);
        Thrown
    }

    pub fn take_fault(&mut self) -> Option<Fault> {
        self.pending.take()
    }

    /// Retires a stub or compiled code whose watchpoint has fired. This runs in the middle of a change to
    /// an object, so it must neither collect nor run guest code.
    pub(crate) fn invalidate_dependent(&mut self, _dependent: Dependent, _why: &dyn Display) {}
}
