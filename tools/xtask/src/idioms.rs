//! `cargo xtask idioms`: a small program for each everyday idiom must print what it prints on V8.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use serde_json::json;

use crate::against_v8::{self, Case};
use crate::{script, workspace};

const IDIOMS: [&str; 16] = [
    "classes",
    "destructuring",
    "for-of",
    "generators",
    "async",
    "collections",
    "dictionaries",
    "pipelines",
    "sort",
    "strings",
    "regexps",
    "json",
    "bigints",
    "exceptions",
    "recursion",
    "survivors",
];

/// The folder of `bench/` that has the programs.
pub const DRIVERS: &str = "idioms";

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_parser = PossibleValuesParser::new(IDIOMS), default_values = IDIOMS)]
    idioms: Vec<String>,
    #[command(flatten)]
    engines: against_v8::Options,
}

pub fn run(options: &Options) -> Result<()> {
    let names: Vec<_> = options.idioms.iter().flat_map(|idiom| at_each_size(idiom)).collect();
    let cases = names
        .iter()
        .map(|name| Ok(Case { name, script: assemble(name, false)?, settings: &against_v8::SETTINGS }));
    against_v8::check(&cases.collect::<Result<Vec<_>>>()?, &options.engines)
}

/// Such as `sort/large`.
pub fn names() -> Vec<String> {
    IDIOMS.into_iter().flat_map(at_each_size).collect()
}

fn at_each_size(idiom: &str) -> [String; 2] {
    ["small", "large"].map(|size| format!("{idiom}/{size}"))
}

/// A script that prints the seconds that its work took.
pub fn timing_script(name: &str) -> Result<PathBuf> {
    assemble(name, true)
}

fn assemble(name: &str, repeats: bool) -> Result<PathBuf> {
    let (idiom, size) = name.split_once('/').context("an idiom's name ends in its size")?;
    let parts = [idiom, "run"].map(|file| workspace::driver(DRIVERS).join(format!("{file}.js")));
    let purpose = if repeats { "timed" } else { "check" };
    script::assemble(
        &format!("{idiom}-{size}-{purpose}-idiom"),
        &json!({ "size": size, "repeats": repeats }),
        &parts,
    )
}
