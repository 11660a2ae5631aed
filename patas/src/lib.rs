//! A framework for speculative, tiered JIT compilers, with a JavaScript engine built on it.
//!
//! This is the crate to add. It re-exports the others, and a [`Builder`] assembles languages, tiers, passes
//! and backends into an [`Engine`]. [`Builder::standard`] does so with the same calls that you can.
//!
//! ```
//! use patas::js::JavaScript;
//! use patas::{Builder, Source};
//!
//! let mut engine = Builder::standard().build(&JavaScript)?;
//! engine.run(Source::new("fib.js", "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"))?;
//! assert_eq!(engine.evaluate(Source::new("main.js", "fib(20)"))?, "6765");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to go
//!
//! | To | Start at | And use |
//! |---|---|---|
//! | Run programs | [`Builder::build`], [`Engine`] | [`Source`], [`Options`], [`Report`] |
//! | Stop a program, or limit its time or memory | [`Engine::interrupter`], [`Options::heap`] | [`Interrupter`], [`Timer`] |
//! | Watch the JIT at work | [`Engine::listen`], [`Engine::dump`] | [`Event`], [`Stage`] |
//! | Change a threshold, or the order of passes | [`Builder::set`], [`Builder::edit_passes`] | [`Pipeline`] |
//! | Write a pass or a rewrite rule | [`Builder::add_pass`], [`Pass`] | [`passes`], [`mir`], [`lir`] |
//! | Write a tier | [`Builder::add_tier`], [`Tier`] | [`jit`], [`bytecode`], [`vm`], [`settings`] |
//! | Decide when functions change tier | [`Builder::policy`], [`Policy`] | [`vm`] |
//! | Write a register allocator | [`Builder::allocator`], [`Allocator`] | [`backend`] |
//! | Port to another machine | [`Builder::standard_with`], [`Backend`] | [`backend`], [`lir`] |
//! | Hand optimised MIR to another compiler | [`Builder::generator`], [`CodeGenerator`] | [`backend`], [`mir`] |
//! | Implement a language | [`Builder::language`], [`Language`] | [`bytecode`], [`vm`], [`cache`], [`heap`], [`layout`] |
//! | Compile MIR with no language or heap | [`standalone`] | [`mir`] |
//!
//! The built-in tiers are [`interpreter`], [`baseline`] and [`warp`]. Five crates go with this one: `patas-cli`
//! gives your builder the whole command line, `patas-inspector` records reports, `patas-testing` snapshots and checks passes,
//! `patas-conformance` tests backends, and `patas-fuzz` looks for programs on which your engine goes wrong.
//!
//! # Cargo features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `js`, `lox` | on | That language, in the module of its name |
//! | `x64`, `aarch64`, `armv7` | on | That backend, in the module of its name. Without the host's, programs are interpreted |
//! | `profile` | on | The module `profile`, and the methods of an [`Engine`] that start profilers and take snapshots |
//! | `js-shell` | off | The module `js_shell`: the console, timers and files that the command gives to JavaScript |
//! | `disassembler` | off | Instructions in place of numbers in listings of machine code. It builds Capstone, which is C |
//! | `cranelift` | off | The code generator `cranelift`, on x86-64 hosts. It turns on `x64` |

mod builder;
mod dump;
mod engine;
mod error;
mod output;
mod policy;
#[cfg(feature = "profile")]
mod profiling;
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
#[cfg(feature = "js-shell")]
pub use patas_js_shell as js_shell;
#[cfg(feature = "lox")]
pub use patas_lox as lox;
pub use patas_passes::{Pass, Pipeline, Place};
#[cfg(feature = "profile")]
pub use patas_profile as profile;
pub use patas_vm::{
    Event, Interrupter, Language, Location, Options, Policy, Report, Source, Tier, Timer, Value,
};
pub use patas_warp as warp;
#[cfg(feature = "x64")]
pub use patas_x64 as x64;
pub use policy::{StandardPolicy, TopTierFirst};
pub use tiers::{PolicyTemplate, TierMaker, Toolkit};
pub use tuning::SettingRow;
pub use {
    patas_backend as backend, patas_baseline as baseline, patas_bytecode as bytecode, patas_cache as cache,
    patas_heap as heap, patas_interpreter as interpreter, patas_layout as layout, patas_lir as lir,
    patas_mir as mir, patas_passes as passes, patas_settings as settings, patas_vm as vm,
};
