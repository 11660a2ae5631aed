//! The exercises of the book's course. `cargo xtask exercise` lists them, and `tasks/` says what each asks.

pub mod given;
pub mod solutions;
pub mod start;
