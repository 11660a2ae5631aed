//! Builds MIR, runs its machine code, and compares all that happens with what the evaluator says.

#![cfg(target_arch = "x86_64")]

mod bare;
mod calls;
mod listings;
mod ops;
mod program;
mod random;
mod rig;
mod stubs;
mod world;
