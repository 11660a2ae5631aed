//! Compiles JavaScript source to Patas bytecode.

mod error;
mod flags;
pub mod immediates;
mod sites;
mod unit;

pub use error::{Error, ErrorKind};
pub use flags::FunctionFlags;
pub use sites::{JsNames, Mode, Site};
pub use unit::{ScopeId, Unit};
