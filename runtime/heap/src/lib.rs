//! The garbage collector: generational, mark-region, and conservative about the native stack.
//!
//! The heap never collects by itself. An allocation answers [`CollectFirst`], and its owner calls
//! [`Heap::collect`] with the [`Roots`] and tries again.
//!
//! A [`Cell`], a [`Fixed`] or a boxed value stays good across a collection only where the collector sees it:
//!
//! - in a local variable, whose target is then pinned for that collection;
//! - in a cell that is itself alive, if it was stored with a barrier;
//! - in a [`Root`], a [`RootedVec`] or a [`Rooted`];
//! - in whatever the [`Roots`] trace.
//!
//! A plain `Vec` or `Box` is none of these. Slices into cells exist only under a [`NoGc`] borrow.
#![allow(dead_code)]

mod cell;
mod fixed;
mod heap;
mod kind;
mod memory;
mod os;
mod rooted;
mod trace;

pub use cell::{Cell, Plain, ShortName, Slot};
pub use fixed::Fixed;
pub use heap::{AllocError, CollectFirst, Collection, CollectionKind, Heap, HeapOptions, NoGc, ReserveError};
pub use kind::{FIXED_KIND, Layout};
pub use memory::{MAX_SMALL_WORDS, SHORT_NAME_BASE_MASK};
pub use os::stack_bounds;
pub use rooted::{Root, Rooted, RootedVec};
pub use trace::{Reference, Roots, Survivors, Trace, Tracer};
