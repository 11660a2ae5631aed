//! `cargo xtask`: the project's own commands. It drives `patas` as a process and links none of it, so it
//! builds in seconds.

mod against_v8;
mod bench;
mod book;
mod checks;
mod cross;
mod engine;
mod exercise;
mod full;
mod fuzz;
mod fuzz_parsers;
mod idioms;
mod inspector;
mod libraries;
mod limits;
mod lox;
mod npm;
mod octane;
mod package;
mod parallel;
mod passes;
mod process;
mod script;
mod startup;
mod test262;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Benchmarks and slow checks")]
enum Task {
    /// Measure Patas beside the other JavaScript engines that are installed
    Bench(bench::Options),
    /// Check that Octane's programs pass their own checks under each tier setting
    Octane(checks::OctaneOptions),
    /// Check that npm libraries print what they print on V8
    Libraries(libraries::Options),
    /// Check that programs in everyday idioms print what they print on V8
    Idioms(idioms::Options),
    /// Run ECMAScript's conformance suite, and compare its failures with the known ones
    Test262(test262::Options),
    /// Run the Lox test suite under each tier setting
    Lox(lox::Options),
    /// Check that the benchmarks give the same results with passes left out and in random orders
    Passes(passes::Options),
    /// Generate programs, and check that every tier, pass and backend agrees on them
    Fuzz(fuzz::Options),
    /// Fuzz the parsers of MIR text and Lox, guided by coverage
    FuzzParsers(fuzz_parsers::Options),
    /// Check that programs which go past the limits end in a result or a clear error
    Limits(limits::Options),
    /// Click through the inspector's report in Chromium, and read each profile with another tool
    Inspector(inspector::Options),
    /// Check the peak memory of a loop that allocates 10 GB
    Memory,
    /// Build for another architecture, and run the checks under qemu-user
    Cross(cross::Options),
    /// Check that the book's listings and links are current, and build it
    Book(book::Options),
    /// Test your answer to one of the book's exercises, or list them
    Exercise(exercise::Options),
    /// Check that Patas packages and installs, and that the examples run on the packages
    Package,
    /// List the functions that an empty run calls, for the linker to keep together
    StartupOrder,
    /// Run .ci/run, and then the slow checks
    Full,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Octane(options) => checks::octane(&options),
        Task::Libraries(options) => libraries::run(&options),
        Task::Idioms(options) => idioms::run(&options),
        Task::Test262(options) => test262::run(&options),
        Task::Lox(options) => lox::run(&options),
        Task::Passes(options) => passes::run(&options),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::FuzzParsers(options) => fuzz_parsers::run(&options),
        Task::Limits(options) => limits::run(&options),
        Task::Inspector(options) => inspector::run(&options),
        Task::Cross(options) => cross::run(&options),
        Task::Book(options) => book::run(&options),
        Task::Exercise(options) => exercise::run(&options),
        Task::Memory => checks::memory(),
        Task::Package => package::run(),
        Task::StartupOrder => startup::write_order(),
        Task::Full => full::run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
