//! Optimisation passes over MIR, and the pipeline that runs them.
//!
//! A [`Pass`] turns a module into a better one that means the same. A [`Pipeline`] is a list of passes. Each
//! built-in pass is optional, is legal anywhere in that list, and uses only MIR's public interface.

mod pass;
mod pipeline;

pub use pass::{Context, Pass, Remark};
pub use pipeline::{BrokenIr, Options, Pipeline};

/// The built-in passes in their usual order.
pub fn standard() -> Pipeline {
    Pipeline::new()
}
