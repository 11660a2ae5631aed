//! Profilers for any language on Patas, in the formats that other tools read.
//!
//! | To learn | Use | Which writes |
//! |---|---|---|
//! | Where the time goes | [`CpuProfiler`] | Chrome's `.cpuprofile` |
//! | Who allocates, and what survives | [`AllocationProfiler`] | `.heapprofile` |
//! | What is alive, and what holds it | [`write_heap_snapshot`] | V8's `.heapsnapshot` |
//! | How much memory is in use | [`MemoryUsage`] | |
//! | What `perf` should call generated code | [`PerfLog`] | A perf map and a jitdump |
//!
//! Each is an [`Observer`](patas_vm::Observer), and uses only what one of your own could. `patas::Engine` has safe
//! methods for them.

mod allocations;
mod call_tree;
mod cpu;
mod perf;
mod snapshot;
mod stacks;
mod usage;
mod weak;

pub use allocations::{Allocation, AllocationProfile, AllocationProfiler, Fate};
pub use cpu::{CpuProfile, CpuProfiler, Pace, Sample, State};
pub use perf::PerfLog;
pub use snapshot::{save_heap_snapshot, write_heap_snapshot};
pub use stacks::{Call, CallId, ProfiledFunction, ProfiledFunctionId, Stacks};
pub use usage::MemoryUsage;
pub use weak::WeakCells;
