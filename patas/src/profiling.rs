//! The [profilers](crate::profile), for those who hold an engine.

use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use patas_profile::{
    AllocationProfile, AllocationProfiler, CpuProfile, CpuProfiler, MemoryUsage, Pace, PerfLog,
};

use crate::Engine;

impl Engine {
    /// How much memory it holds now.
    ///
    /// ```
    /// let mut engine = patas::Builder::standard().build(&patas::js::JavaScript)?;
    /// let before = engine.memory_usage()?;
    /// engine.run(patas::Source::new("a.js", "var buffer = new ArrayBuffer(5e6)"))?;
    /// assert!(engine.memory_usage()?.external >= before.external + 5_000_000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn memory_usage(&self) -> io::Result<MemoryUsage> {
        MemoryUsage::of(&self.vm)
    }

    /// Collects, and writes all that is alive as a `.heapsnapshot`. A cell has the same id in each of an engine's.
    pub fn write_heap_snapshot(&mut self, output: impl Write) -> io::Result<()> {
        patas_profile::write_heap_snapshot(&mut self.vm, output)
    }

    /// Tells Linux's `perf` of this engine's code for the rest of its life. See [`PerfLog::start`].
    pub fn log_for_perf(&mut self, folder: &Path) -> io::Result<Rc<PerfLog>> {
        PerfLog::start(&mut self.vm, folder)
    }

    /// Starts to sample the stack. [`CpuProfiler`] has an example.
    pub fn profile_cpu(&mut self, pace: Pace) -> io::Result<CpuProfiler> {
        CpuProfiler::start(&mut self.vm, pace)
    }

    /// Stops a profiler that this engine has started.
    pub fn finish_cpu_profile(&mut self, profiler: CpuProfiler) -> CpuProfile {
        profiler.finish(&mut self.vm)
    }

    /// Starts to sample allocations. [`AllocationProfiler`] has an example.
    pub fn profile_allocations(&mut self) -> io::Result<AllocationProfiler> {
        AllocationProfiler::start(&mut self.vm)
    }

    /// Collects, to see what has survived, and stops a profiler that this engine has started.
    pub fn finish_allocation_profile(&mut self, profiler: AllocationProfiler) -> AllocationProfile {
        profiler.finish(&mut self.vm)
    }

    /// The same [without the collection](AllocationProfiler::stop).
    pub fn stop_allocation_profile(&mut self, profiler: AllocationProfiler) -> AllocationProfile {
        profiler.stop(&mut self.vm)
    }
}
