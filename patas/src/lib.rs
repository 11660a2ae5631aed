//! A framework for speculative, tiered JIT compilers, with a JavaScript engine built on it.
//!
//! This is the crate to add. It re-exports the others, and a [`Builder`] assembles languages, tiers, passes
//! and backends into an [`Engine`]. [`Builder::standard`] does so with the same calls that you can.

mod builder;
mod dump;
mod engine;
mod error;
mod output;
mod policy;
pub mod standalone;
mod standard;
mod tiers;
mod tuning;

pub use builder::{Builder, Processor, Target};
pub use dump::Stage;
pub use engine::{Engine, FunctionSummary};
pub use error::Error;
pub use output::CapturedOutput;
#[cfg(feature = "aarch64")]
pub use patas_aarch64 as aarch64;
#[cfg(feature = "armv7")]
pub use patas_armv7 as armv7;
pub use patas_backend::{Allocator, Backend, CodeGenerator, Triple};
#[cfg(feature = "cranelift")]
pub use patas_cranelift as cranelift;
pub use patas_jit as jit;
#[cfg(feature = "js")]
pub use patas_js as js;
#[cfg(feature = "lox")]
pub use patas_lox as lox;
pub use patas_passes::{Pass, Pipeline, Place};
pub use patas_vm::{Event, Language, Location, Options, Policy, Report, Source, Tier, Value};
pub use patas_warp as warp;
#[cfg(feature = "x64")]
pub use patas_x64 as x64;
pub use policy::StandardPolicy;
pub use tiers::{PolicyTemplate, TierMaker, Toolkit};
pub use tuning::SettingRow;
pub use {
    patas_backend as backend, patas_baseline as baseline, patas_bytecode as bytecode, patas_cache as cache,
    patas_heap as heap, patas_interpreter as interpreter, patas_layout as layout, patas_lir as lir,
    patas_mir as mir, patas_passes as passes, patas_settings as settings, patas_vm as vm,
};
