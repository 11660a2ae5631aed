//! The files to edit. Each compiles as it is, and fails its test.
#![allow(unused, reason = "a starting point names what its solution will need")]

pub mod assemble_loop;
pub mod build_mir;
pub mod fast_path;
pub mod find_escapes;
pub mod hoist;
pub mod intervals;
pub mod linear_scan;
pub mod nan_boxing;
pub mod new_stub;
pub mod peephole;
pub mod read_exit;
pub mod rooting;
pub mod tier_timeline;

/// The program of the exercise `honest-benchmark`.
pub const HONEST_BENCHMARK: &str = include_str!("honest_benchmark.js");
/// The program of the exercise `monomorphic`.
pub const MONOMORPHIC: &str = include_str!("monomorphic.js");
