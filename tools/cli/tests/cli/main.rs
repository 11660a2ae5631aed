//! The `patas` binary, called as a user would call it.

mod bad_input;
mod compiled;
mod conformance;
mod dump;
mod fuzz;
mod inspect;
mod limits;
mod lox;
mod modules;
mod passes;
mod reports;
mod run;
mod shell;
mod support;
mod text;
