//! The pass manager. A [`Pipeline`] is plain data that is edited by name, and running it wraps each [`Pass`] in
//! the same services: cached analyses, remarks, timing, verification, and a net for panics.

mod cache;
mod edit;
mod entry;
mod ir;
mod order;
mod pass;
mod pipeline;
mod run;
mod twin;

pub use cache::{Analyses, Analysis, Depends};
pub use edit::{PipelineError, Place};
pub use entry::Entry;
pub use ir::{Ir, Level};
pub use order::Order;
pub use pass::{Context, Pass, Remark};
pub use pipeline::{Pipeline, Step};
pub use run::{Failure, Options, PassRun, Report, catch_panic};
