//! The object model, through its public API. Most tests run twice: as usual, and under collector stress.

mod elements;
mod idle;
mod lookups;
mod objects;
mod strings;
mod support;
mod tables;
mod watchpoints;
