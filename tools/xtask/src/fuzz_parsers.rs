//! `cargo xtask fuzz-parsers`: libFuzzer on the parsers that we wrote, starting from the files in this repository.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use walkdir::WalkDir;

use crate::workspace;

/// By the extensions of their files.
const PARSERS: [&str; 2] = ["mir", "lox"];

/// LLVM's counters need no sanitiser, and so no nightly compiler.
const FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_parser = PossibleValuesParser::new(PARSERS), default_values = PARSERS)]
    parsers: Vec<String>,
    /// For how long each parser is fuzzed
    #[arg(long, default_value = "60")]
    seconds: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let (folder, mut build) = (workspace::root().join("target/fuzz-parsers"), workspace::cargo());
    // Naming the target keeps the counters out of build scripts and macros.
    build.args(["build", "--package=patas-fuzz-parsers", "--features=libfuzzer", "--target=host-tuple"]);
    let fuzzer = workspace::build_executable(build.env("RUSTFLAGS", FLAGS).arg("--target-dir").arg(&folder))?;
    for parser in &options.parsers {
        let corpus = folder.join(parser);
        seed(&corpus, parser)?;
        let mut command = Command::new(&fuzzer);
        command.env("PATAS_PARSER", parser).arg(&corpus).args([
            "-max_len=4096",
            "-timeout=10",
            "-verbosity=0",
        ]);
        command.args(["-print_final_stats=1", &format!("-max_total_time={}", options.seconds)]);
        command.arg(format!("-artifact_prefix={}/{parser}-", folder.display()));
        workspace::run(&mut command).with_context(|| format!("the input is in {}", folder.display()))?;
        println!("ok      the parser of .{parser} files");
    }
    Ok(())
}

/// The corpus also keeps what earlier runs have added.
fn seed(corpus: &Path, extension: &str) -> Result<()> {
    fs::create_dir_all(corpus)?;
    let entries =
        WalkDir::new(workspace::root()).into_iter().filter_entry(|entry| entry.file_name() != "target");
    for (number, entry) in entries.enumerate() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|own| own == extension) {
            fs::copy(&path, corpus.join(format!("seed-{number}")))?;
        }
    }
    Ok(())
}
