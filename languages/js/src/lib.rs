//! JavaScript, as a [`Language`](patas_vm::Language) of the Patas runtime.
//!
//! The modules follow the standard's own layers. [`convert`], [`compare`], [`object`] and [`function`] are its
//! abstract operations, and say what everything means. `sites` gives bytecode those operations, and `stubs`
//! skips most of their steps. `builtins` is the library. An embedder's native functions use the same
//! public operations as the built-in ones.

mod builtins;
pub mod class;
pub mod compare;
pub mod convert;
pub mod error;
pub mod eval;
pub mod function;
mod globals;
mod host;
mod language;
mod names;
pub mod number;
pub mod object;
mod sites;
mod stubs;
pub mod value;

pub use globals::{Globals, Prototypes, Shapes, globals};
pub use language::JavaScript;
pub use names::Names;
