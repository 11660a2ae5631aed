//! Promises, for Rust code that makes them or waits for them.
//!
//! ```
//! use patas::{Builder, Value};
//! use patas_js::promise::{self, State};
//! use patas_js::{JavaScript, jobs};
//!
//! let mut engine = Builder::standard().build(&JavaScript)?;
//! // SAFETY: values are held only in local variables, and none outlives the engine.
//! let vm = unsafe { engine.vm() };
//!
//! let (inner, outer) = (promise::new(vm), promise::new(vm));
//! promise::resolve(vm, outer, inner.into());
//! promise::resolve(vm, inner, Value::int32(7));
//! assert_eq!(promise::state(outer), State::Pending);
//! jobs::run_jobs(vm).unwrap();
//! assert_eq!(promise::state(outer), State::Fulfilled(Value::int32(7)));
//! # Ok::<(), patas::Error>(())
//! ```

pub use crate::builtins::promise::{
    State, coerce, new, reject, resolve, state, take_unhandled_rejection, then, track_rejections,
};
