//! `patas compare`: one program under two sets of options, A and B.
//!
//! Each side first runs once with its compiles on the main thread, which gives IR and output that are the same
//! every time. Then the two are timed in turn, just as `patas run` would run them.

mod diff;
mod times;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::num::NonZero;
use std::rc::Rc;

use clap::{Args, Parser};
use patas::mir::Module;
use patas::{Builder, CapturedOutput, Engine, Error, Event, Pipeline, Stage};

use crate::commands::print;
use crate::failure::Failure;
use crate::options::EngineOptions;
use crate::programs::{ProgramArguments, Programs};

/// Without `--function`, the differences of just this many functions are shown in full.
const FUNCTIONS_SHOWN: usize = 3;

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    programs: ProgramArguments,
    /// The options that B has on top of the others, such as '--without-pass licm'
    #[arg(long, value_name = "'OPTIONS'", allow_hyphen_values = true)]
    against: String,
    /// Show this function [default: those that were optimised]
    #[arg(long, value_name = "NAME[:LINE]")]
    function: Option<String>,
    /// Show this stage, as for `dump` [default: MIR after its last pass]
    #[arg(long)]
    stage: Option<Stage>,
    /// How many times each side is timed
    #[arg(long, default_value = "3")]
    rounds: NonZero<usize>,
    #[command(flatten)]
    options: EngineOptions,
}

#[derive(Parser)]
#[command(name = "--against", no_binary_name = true)]
struct Against {
    #[command(flatten)]
    options: EngineOptions,
}

impl Compare {
    pub fn run(&self, builder: Builder) -> Result<(), Failure> {
        let words = shlex::split(&self.against);
        let words =
            words.ok_or_else(|| Failure::Call("--against has a quote that is not closed".to_owned()))?;
        let against = Against::try_parse_from(words).unwrap_or_else(|error| error.exit());
        let programs = Programs::read(&builder, &self.programs)?;
        let mut a = self.options.configure(builder)?;
        // Both sides must be given the same work.
        a.options.seed.get_or_insert(0);
        let builders = [a.clone(), against.options.configure(a)?];

        let mut sides = [Side::run(&builders[0], &programs)?, Side::run(&builders[1], &programs)?];
        print(&format!("A: {}\nB: {}\n\n", sides[0].stages(), sides[1].stages()))?;
        print(&self.differences(&mut sides)?)?;
        print(&diff::outputs(&sides[0].output, &sides[1].output))?;
        for (name, side) in ["A", "B"].into_iter().zip(sides) {
            side.outcome.inspect_err(|_| eprintln!("The program failed under {name}:"))?;
        }
        print(&format!("\n{}", times::table(&builders, &programs, self.rounds)?))
    }

    fn differences(&self, [a, b]: &mut [Side; 2]) -> Result<String, Failure> {
        let functions: Vec<_> = match &self.function {
            Some(function) => vec![function.clone()],
            None => a.optimised.union(&b.optimised).map(|(_, label)| label.clone()).collect(),
        };
        let (mut differences, mut compared) = (Vec::new(), 0);
        for function in &functions {
            match self.listings(function, a, b) {
                Ok([a, b]) => differences.extend(diff::listings(&a, &b).map(|lines| (function, lines))),
                // One that was not asked for may have been collected, or may share its line with a namesake.
                Err(Error::Unknown { what: "function" | "single function", .. })
                    if self.function.is_none() =>
                {
                    continue;
                }
                Err(error) => return Err(error.into()),
            }
            compared += 1;
        }

        let mut text = String::new();
        let (shown, others) = differences.split_at(differences.len().min(FUNCTIONS_SHOWN));
        for (function, lines) in shown {
            text += &format!("--- {function} in A\n+++ {function} in B\n{lines}\n");
        }
        text += &format!("Functions whose IR differs: {} of {compared}.\n", differences.len());
        if !others.is_empty() {
            let names: Vec<_> = others.iter().map(|(function, _)| function.as_str()).collect();
            text += &format!("Use --function to see the others: {}\n", names.join(", "));
        }
        Ok(text)
    }

    fn listings(&self, function: &str, a: &mut Side, b: &mut Side) -> Result<[String; 2], Error> {
        if let Some(stage @ (Stage::Bytecode | Stage::Cache | Stage::Baseline)) = &self.stage {
            return Ok([a.engine.dump(function, stage, None)?, b.engine.dump(function, stage, None)?]);
        }
        // Each side's bailouts have taught it something else, which would blur what its passes do.
        let (module, stage) = (a.engine.mir(function)?, self.stage.as_ref());
        Ok([a.listing(module.clone(), stage)?, b.listing(module, stage)?])
    }
}

/// An engine that has run the program.
struct Side {
    builder: Builder,
    passes: Pipeline,
    engine: Engine,
    outcome: Result<(), Failure>,
    output: String,
    /// Each function's line, and its name as `dump` takes it.
    optimised: BTreeSet<(usize, String)>,
}

impl Side {
    fn run(builder: &Builder, programs: &Programs) -> Result<Self, Failure> {
        let mut builder = builder.clone();
        builder.options.main_thread = true;
        let mut engine = builder.build(programs.language)?;
        let (output, optimised) = (CapturedOutput::default(), Rc::<RefCell<BTreeSet<_>>>::default());
        engine.set_output(output.clone());
        let sink = optimised.clone();
        engine.listen(move |event| {
            if let Event::Stage { function, .. } = event {
                let (line, _) = function.source.line_and_column(function.position);
                sink.borrow_mut().insert((line, format!("{}:{line}", function.name())));
            }
        });
        let outcome = programs.run(&mut engine);

        let output = output.take();
        let passes = builder.passes.clone().completed().map_err(Error::from)?;
        Ok(Self { builder, passes, engine, outcome, output, optimised: optimised.take() })
    }

    fn stages(&self) -> String {
        format!("{}; {}", self.passes, self.builder.allocator_in_use().name())
    }

    /// Without a stage, the module's own graph after all passes.
    fn listing(&self, mut module: Module, stage: Option<&Stage>) -> Result<String, Error> {
        if let Some(stage) = stage {
            return self.builder.dump(module, stage, None);
        }
        Ok(match self.passes.run(&mut module, self.builder.pass_options()) {
            Ok(_) => module.listing(&module.graph),
            Err(failure) => failure.to_string(),
        })
    }
}
