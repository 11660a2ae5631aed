//! The grammar of the command line. The comments here are its help text.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use patas::Stage;

use crate::compare::Compare;
use crate::opt::Opt;
use crate::options::{EngineOptions, RunOptions};

/// Runs programs in a speculative, tiered JIT compiler, and shows what it does with them
#[derive(Parser)]
#[command(name = "patas", version)]
pub enum Command {
    /// Run programs, one after another, with one set of globals
    Run {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Run a piece of code, and print its value
    Eval {
        #[arg(allow_hyphen_values = true)]
        code: String,
        #[command(flatten)]
        options: RunOptions,
    },
    /// List what this engine is made of
    List {
        parts: Parts,
        #[command(flatten)]
        options: EngineOptions,
    },
    /// Run programs under two sets of options, and show the difference in IR, compile time and run time
    Compare(Compare),
    /// Run programs with their output muted, then print one stage of compiling a function
    Dump {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The function, with the line that it starts on if others share its name
        #[arg(long, value_name = "NAME[:LINE]")]
        function: String,
        /// bytecode, cache, baseline, mir, mir:PASS, lir, lir:PASS, lir:regalloc or asm
        #[arg(long)]
        stage: Stage,
        /// The machine to compile for: a triple, or a name from `patas list targets` [default: this one]
        #[arg(long, value_name = "TRIPLE")]
        target: Option<String>,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Read MIR text, run the passes that --passes names, and print MIR text
    Opt(Opt),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Parts {
    /// Each pass once
    Passes,
    /// Every step from MIR to registers, in order
    Pipeline,
    /// What --set can change, with its value
    Settings,
    /// What --regalloc can choose
    Allocators,
    /// What --backend can choose
    Backends,
    /// What --tiers can choose
    Tiers,
    /// What --target can choose
    Targets,
    /// The instructions of bytecode
    Bytecode,
    /// The ops of MIR and of stubs
    Mir,
    /// The instructions of LIR
    Lir,
}
