//! MIR as text, which parses as well as prints.
//!
//! ```text
//! function fn0 "next" {
//! block0(v0: object, v1: boxed, v2: boxed, v3: boxed):
//!     v4: int32 = unbox<int32> v3                          exit at fn0@0(r3=v3)
//!     v5: int32 = const<1>
//!     v6: int32 = int<add, overflow> v4, v5                exit at fn0@0(r3=v3)
//!     v7: boxed = box<int32> v6
//!     return v7
//! }
//! ```
//!
//! The printer numbers everything afresh in the order printed, so that the text depends only on what a module
//! means, and not on the edits that made it or on where the heap lay. The parser takes any names, and fills in
//! whatever has an obvious default, so that the same function can be typed as:
//!
//! ```text
//! function next(x) {
//!     n = unbox<int32> x                exit(r3=x)
//!     sum = int<add, overflow> n, 1     exit(r3=x)
//!     result = box<int32> sum
//!     return result
//! }
//! ```
//!
//! Neither knows any op: both go through the op table, and each type of [`Payload`] writes and reads itself.
//! Text leaves out only addresses and source positions, which mean nothing without the heap and the source.

mod constant;
mod declarations;
mod error;
mod intern;
mod parse;
mod payload;
mod print;
mod tokens;

pub use error::ParseError;
pub(crate) use error::Parsed;
pub(crate) use parse::Reader;
pub(crate) use payload::Payload;
pub(crate) use print::Names;

/// Starts a pass's note within a comment. Notes are read back; other comments are not.
const NOTE: &str = "note: ";

/// Renames the values and blocks that a note or a message mentions.
fn replace_words(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let replace = |piece: &str| {
        let (word, gap) = piece.split_at(piece.trim_end_matches(is_gap).len());
        replacement(word).unwrap_or_else(|| word.to_owned()) + gap
    };
    text.split_inclusive(is_gap).map(replace).collect()
}
