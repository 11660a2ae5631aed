//! Records what the JIT did in one run, when, why and at what cost, for any language, tier, pass and backend.
//!
//! ```
//! use patas::{Builder, Source};
//! use patas_inspector::Recorder;
//!
//! let mut engine = Builder::standard().build(&patas::js::JavaScript)?;
//! let recorder = Recorder::start(&mut engine)?;
//! engine.run(Source::new("sum.js", "function sum(n) { return n && n + sum(n - 1) } sum(100)"))?;
//! let report = recorder.finish(&mut engine, "sum.js").report;
//!
//! assert!(report.compiles.values().any(|compile| report.functions[compile.function].name == "sum"));
//! let mut page = Vec::new();
//! report.write_page(&mut page)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The types of [`report`] are also the definition of its JSON.

// | Modules | Job |
// |---|---|
// | `recorder`, `log`, `archive`, `widenings` | what is kept while the program runs |
// | `assemble`, `tables`, `times`, `findings`, `timeline`, `allocations`, `detail` | from that to a report |
// | `report`, `page`, `iongraph` | a report, and the forms that it is written in |
mod allocations;
mod archive;
mod assemble;
mod detail;
mod findings;
mod iongraph;
mod log;
mod page;
mod recorder;
pub mod report;
mod tables;
mod timeline;
mod times;
mod widenings;

pub use recorder::{Recorder, Recording};
pub use report::Report;
