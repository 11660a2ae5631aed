//! JavaScript, as a [`Language`](patas_vm::Language) of the Patas runtime.
//!
//! Build an engine with [`JavaScript`]. To give scripts a function that is written in Rust, install a
//! [`NativeFunction`](function::NativeFunction) on the global object, which [`globals()`] has. It works with the
//! same operations as the built-in ones do, under the standard's names: those of [`value`], [`convert`],
//! [`compare`], [`object`], [`function`] and [`error`]. Any of them that takes `&mut Vm` may collect, and any
//! that converts an object or reads a property may run guest code.
//!
//! ```
//! use patas::{Builder, Source, Value};
//! use patas_js::function::NativeFunction;
//! use patas_js::{JavaScript, convert, error, globals};
//!
//! let root = NativeFunction::new("root", 1, |vm, arguments| {
//!     let number = convert::to_number(vm, arguments.get(0))?;
//!     if number < 0.0 {
//!         return Err(error::range_error(vm, "no real root"));
//!     }
//!     Ok(Value::number(number.sqrt()))
//! });
//!
//! let mut engine = Builder::standard().build(&JavaScript)?;
//! // SAFETY: values are held only in local variables, and none outlives the engine.
//! let vm = unsafe { engine.vm() };
//! let global = globals(vm).object;
//! root.install(vm, global).unwrap();
//!
//! assert_eq!(engine.evaluate(Source::new("a.js", "root('49')"))?, "7");
//! let report = engine.run(Source::new("b.js", "root(-1)")).unwrap_err();
//! assert_eq!(report.message, "RangeError: no real root");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The public modules are the standard's abstract operations, and say what everything means. `sites` gives
// bytecode those operations, `stubs` skips most of their steps, and `builtins` is the library.
mod agent;
pub mod bigint;
mod builtins;
pub mod class;
pub mod compare;
pub mod convert;
pub mod error;
pub mod eval;
pub mod function;
mod globals;
mod host;
pub mod iterator;
pub mod jobs;
mod language;
pub mod library;
pub mod module;
mod names;
mod naming;
mod number;
pub mod object;
pub mod promise;
mod sites;
mod stubs;
pub mod symbol;
pub mod value;

pub(crate) use agent::agent;
pub use builtins::collections::entries as collection_entries;
pub use globals::{Globals, globals};
pub use language::JavaScript;
pub(crate) use names::Names;
