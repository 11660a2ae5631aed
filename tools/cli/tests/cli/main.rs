//! The `patas` binary, called as a user would call it.

mod bad_input;
mod dump;
mod reports;
mod run;
mod support;
