//! Compiles JavaScript source to Patas bytecode. It knows the runtime only through [`Site`].
//!
//! Most functions of a large program never run, so the work comes in two stages:
//!
//! ```text
//! source ─ parse ─ analysis ─▶ Unit: scopes and one record for each function; the tree is dropped
//! Unit + record ─ excerpt ─ parse ─ emit ─▶ Bytecode, at the function's first call
//! ```
//!
//! The first stage finds every error but a function that is too large for the bytecode.
//!
//! Start at [`Unit`]. [`Site`] lists what the bytecode expects of a runtime, which `patas-js` supplies.
//!
//! ```
//! use patas_js_compiler::{ErrorKind, Unit};
//!
//! let unit = Unit::script("function square(x) { return x * x }".into())?;
//! let script = unit.compile(unit.top_level().record)?;
//! let square = script.children.values().next().unwrap();
//! assert_eq!((&*square.name, square.parameter_count), ("square", 1));
//! assert_eq!(unit.compile(square.record)?.verify(), Ok(()));
//!
//! let error = Unit::script("let x; let x".into()).err().unwrap();
//! assert_eq!(error.kind, ErrorKind::Syntax);
//! # Ok::<(), patas_js_compiler::Error>(())
//! ```

mod analysis;
pub mod coroutine;
mod emit;
mod error;
mod excerpt;
mod flags;
pub mod immediates;
pub mod interface;
mod misuse;
mod nesting;
mod parse;
mod pattern;
mod record;
mod scope;
mod sites;
mod source;
mod syntax;
mod unit;

pub use error::{Error, ErrorKind};
pub use flags::FunctionFlags;
pub use misuse::Misuse;
pub use nesting::MAX_NESTING;
pub use scope::ScopeId;
pub use sites::{JsNames, Mode, Site, Timing, Walk};
pub use unit::Unit;
