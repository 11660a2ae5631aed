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
//!
//! Start at [`Heap`], whose example makes a cell and collects. A [`Layout`] says where the references are in a
//! kind of cell, and [`Trace`] does so for Rust data. A language seldom needs more than the rooted containers,
//! since the runtime allocates and collects for it.

// | Modules | Job |
// |---|---|
// | `cell`, `fixed`, `kind`, `trace`, `rooted`, `address_map` | what users hold and declare |
// | `heap`, `allocate`, `collect`, `verify` | what they call |
// | `scavenge`, `mark`, `scan`, `worklist`, `ephemeron` | the minor and the major collection |
// | `census`, `sampling` | what profilers ask |
// | `policy`, `stress` | when to collect |
// | `nursery`, `old`, `large`, `fixed_space`, `bump` | the spaces |
// | `pool`, `memory`, `os` | blocks, side tables and the system |
mod address_map;
mod allocate;
mod bump;
mod cell;
mod census;
mod collect;
mod ephemeron;
mod fixed;
mod fixed_space;
mod heap;
mod kind;
mod large;
mod mark;
mod memory;
mod nursery;
mod old;
mod os;
mod policy;
mod pool;
mod rooted;
mod sampling;
mod scan;
mod scavenge;
mod scratch;
mod stress;
mod tenure;
mod trace;
mod verify;
mod worklist;

#[cfg(test)]
mod tests;

pub use address_map::{AddressHasher, AddressMap};
pub use allocate::{AllocError, CollectFirst};
pub use cell::{Cell, Plain, ShortName, Slot};
pub use census::{PayloadSummary, Via};
pub use collect::{Collection, CollectionKind};
pub use ephemeron::EPHEMERON_WORDS;
pub use fixed::Fixed;
pub use heap::{Heap, HeapOptions, NoGc, ReserveError};
pub(crate) use kind::FIXED_KIND;
pub use kind::Layout;
pub use memory::MAX_SMALL_WORDS;
pub use os::{stack_bounds, wipe_dead_stack};
pub use rooted::{Root, Rooted, RootedVec};
pub use sampling::Pick;
pub use scratch::Scratch;
pub use trace::{Reference, Roots, Survivors, Trace, Tracer};
pub use verify::HeapFault;
