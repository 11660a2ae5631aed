//! ECMAScript regular expressions, with every flag and the syntax of Annex B. Unicode data comes from ICU4X.
//!
//! ```text
//! pattern ─ text, oxc ─▶ syntax tree ─ tree ─▶ nodes ─ compile ─▶ program ─ matcher ─▶ captures
//!                                                                    └─ native ─▶ MIR
//! ```
//!
//! A pattern becomes one program, which runs on Latin-1 and on UTF-16 input alike. The matcher backtracks
//! on a stack of its own, of at most [`MAX_BACKTRACK_BYTES`], and regularly asks its caller whether to go
//! on, so no pattern can overflow the native stack or hang its host. A host that has a backend can
//! [compile](Regex::compile) the patterns that grow [hot](Regex::is_hot), and the same holds of their code.
//!
//! Compile a [`Regex`] once, and search with [`Matcher::find`], which gives [`Captures`]:
//!
//! ```
//! use std::ops::ControlFlow;
//! use patas_regex::{Flags, Matcher, Regex};
//!
//! let pattern: Vec<u16> = r"(\d+)px".encode_utf16().collect();
//! let regex = Regex::new(&pattern, Flags::IGNORE_CASE)?;
//! let mut matcher = Matcher::default();
//! let captures = matcher.find(&regex, b"width: 12PX", 0, &mut || ControlFlow::Continue(()))?;
//! assert_eq!(captures.unwrap().group(1), Some(7..9));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod case;
mod class;
mod compile;
mod error;
mod flags;
mod matcher;
mod native;
mod node;
mod program;
mod property;
mod search;
mod set;
mod subject;
mod text;
mod tree;
mod utf16;

pub use class::MAX_PARTS;
pub use error::{PatternError, Stop};
pub use flags::Flags;
pub use matcher::{Captures, MAX_BACKTRACK_BYTES, Matcher};
pub use native::MachineCode;
pub use program::{Regex, Width};
pub use set::{is_line_terminator, is_space};
pub use subject::Unit;
pub use text::{MAX_GROUPS, MAX_NESTING, MAX_PATTERN_LENGTH};
pub use utf16::point_after;
