//! From text to a tree. The parser resolves each name as it meets it, so the tree needs no second walk.

mod expressions;
mod parser;
mod scanner;
mod scopes;
mod statements;
pub mod tree;

use std::ops::Range;

pub use parser::parse;

/// Something that keeps a program from compiling.
pub struct Mistake {
    pub span: Range<usize>,
    /// What follows the line number, as in `Error at 'x': Expect expression.`
    pub message: String,
}
