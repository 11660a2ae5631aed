//! The kit as a program, for an example in a backend's crate.

use std::process::ExitCode;

use clap::Parser;

use crate::{Kit, Part, Step};

/// Takes a backend through the conformance steps, and names the first that fails
#[derive(Parser)]
struct Arguments {
    /// Print the steps
    #[arg(long)]
    list: bool,
    /// Start at this step
    #[arg(long, value_name = "STEP", hide_possible_values = true)]
    from: Option<Step>,
    /// Run just these steps
    #[arg(long, value_name = "A,B", value_delimiter = ',', hide_possible_values = true)]
    only: Vec<Step>,
    /// Take the optional instructions away
    #[arg(long, conflicts_with = "engine")]
    bare: bool,
    /// The C compiler for the machine [default: by the triple]
    #[arg(long, value_name = "COMMAND", value_delimiter = ' ')]
    compiler: Option<Vec<String>>,
    /// What runs a program of the machine [default: by the triple]
    #[arg(long, value_name = "COMMAND", value_delimiter = ' ')]
    runner: Option<Vec<String>>,
    /// What runs whole programs there, such as `PATH/patas run` [default: leave those steps out]
    #[arg(last = true)]
    engine: Vec<String>,
}

impl Kit {
    /// Runs the steps that the process's arguments ask for, which by default are all.
    pub fn main(mut self) -> ExitCode {
        let Arguments { list, from, only, bare, compiler, runner, engine } = Arguments::parse();
        if list {
            Step::all().for_each(|step| println!("{step:16}{}", step.description()));
            return ExitCode::SUCCESS;
        }
        self.machine.compiler = compiler.unwrap_or(self.machine.compiler);
        self.machine.runner = runner.unwrap_or(self.machine.runner);
        let kit = if engine.is_empty() { self } else { self.engine(engine) };
        let kit = if bare { kit.bare() } else { kit };

        let wanted =
            Step::all().filter(|step| Some(*step) >= from && (only.is_empty() || only.contains(step)));
        let (steps, left_out): (Vec<_>, Vec<_>) = wanted
            .partition(|step| step.part() != Part::Programs || !kit.engine.is_empty() || !only.is_empty());
        if let Err(failure) = kit.run(steps) {
            eprintln!("error: {failure}");
            return ExitCode::FAILURE;
        }
        left_out.iter().for_each(|step| println!("SKIPPED {step}: give an engine after `--`"));
        ExitCode::SUCCESS
    }
}
