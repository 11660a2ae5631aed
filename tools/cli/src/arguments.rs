//! The grammar of the command line. The comments here are its help text.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use patas::{Builder, Error, Stage, Triple};

use crate::trace::Traces;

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
    List { parts: Parts },
    /// Run programs with their output muted, then print one stage of compiling a function
    Dump {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The function, with the line that it starts on if others share its name
        #[arg(long, value_name = "NAME[:LINE]")]
        function: String,
        /// bytecode, cache, baseline, mir, mir:PASS, lir, lir:regalloc or asm
        #[arg(long)]
        stage: Stage,
        /// The machine to compile for [default: this one]
        #[arg(long, value_name = "TRIPLE", value_parser = parse_triple)]
        target: Option<Triple>,
        #[command(flatten)]
        options: RunOptions,
    },
}

fn parse_triple(text: &str) -> Result<Triple, String> {
    text.parse().map_err(|error| format!("{error}; see `patas list targets`"))
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Parts {
    Passes,
    Tiers,
    Targets,
}

#[derive(Args)]
#[command(next_help_heading = "Engine")]
pub struct RunOptions {
    /// Use only these tiers, which must include the interpreter
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tiers: Option<Vec<String>>,
    /// Leave these passes out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    without_pass: Vec<String>,
    /// Tier up almost at once, and compile on the main thread
    #[arg(long)]
    eager: bool,
    /// Check each kind of IR whenever it is made or changed; with --gc-stress, the heap too
    #[arg(long)]
    verify: bool,
    /// Collect very often, move all that can move, and poison what is freed
    #[arg(long)]
    gc_stress: bool,
    /// Give programs functions that look inside the engine, for tests
    #[arg(long)]
    test_hooks: bool,
    /// At the end, sum up compiles, bailouts, collections and the hottest functions
    #[arg(long, help_heading = "Reports")]
    pub stats: bool,
    #[command(flatten)]
    pub traces: Traces,
}

impl RunOptions {
    pub fn configure(&self, mut builder: Builder) -> Result<Builder, Error> {
        if let Some(tiers) = &self.tiers {
            builder = builder.only_tiers(tiers)?;
        }
        for pass in &self.without_pass {
            builder = builder.edit_passes(|passes| passes.without(pass))?;
        }
        let options = &mut builder.options;
        options.eager |= self.eager;
        options.verify |= self.verify;
        options.test_hooks |= self.test_hooks;
        options.heap.stress |= self.gc_stress;
        options.heap.verify |= self.gc_stress && self.verify;
        Ok(builder)
    }
}
