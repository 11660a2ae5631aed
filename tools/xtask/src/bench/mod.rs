//! `cargo xtask bench`: Patas beside its peers.
//!
//! A shared machine changes speed from minute to minute. So each round runs every engine once, the rounds
//! start with different engines, and only medians of the same rounds are compared.

mod backends;
mod calls;
mod comparison;
mod duel;
mod emulated;
mod lox;
pub mod memory;
mod passes;
mod profiling;
mod rounds;
mod scaling;
mod stages;
mod startup;
mod table;

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;

use crate::engine::{Engine, PeerOptions};
use crate::{idioms, libraries, octane, workspace};
use comparison::{Comparison, Measure};
use rounds::Rounds;

#[derive(clap::Args)]
pub struct Options {
    /// [default: all but emulated]
    suites: Vec<Suite>,
    /// Run only the benchmarks whose names contain one of these
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    filter: Vec<String>,
    /// How many times each engine runs each benchmark
    #[arg(long, default_value = "5")]
    rounds: NonZero<usize>,
    /// Measure this binary, and build nothing
    #[arg(long, value_name = "PATH")]
    patas: Option<PathBuf>,
    /// Options for `patas run`, such as '--tiers interpreter,baseline'
    #[arg(
        long,
        value_name = "FLAGS",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    flags: String,
    #[command(flatten)]
    peers: PeerOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Suite {
    /// Throughput scores of the 15 Octane programs
    Octane,
    /// The time to load each of a dozen npm libraries and do some work with it
    Libraries,
    /// The time of a program in each everyday idiom, on small and on large inputs
    Idioms,
    /// The cost of a call that is not inlined, within each tier and between tiers
    Calls,
    /// Lox programs beside the same programs in JavaScript
    Lox,
    /// The peak memory of a loop that allocates 10 GB
    Memory,
    /// The time that an empty script takes
    Startup,
    /// How time and memory grow at ten times the usual size
    Scaling,
    /// What sampling costs, and how soon a large report opens
    Profiling,
    /// What each pass buys and costs
    Passes,
    /// The compile time and the code of our backend, beside those of Cranelift
    Backends,
    /// All tiers beside the interpreter on each ARM target, under qemu-user
    Emulated,
}

impl Suite {
    fn benchmarks(self) -> Result<Vec<String>> {
        Ok(match self {
            Self::Octane => octane::PROGRAMS.map(str::to_owned).into(),
            Self::Backends | Self::Emulated => {
                octane::SMALL_PROGRAMS.iter().map(|&it| it.to_owned()).collect()
            }
            Self::Libraries => libraries::names().map(str::to_owned).into(),
            Self::Idioms => idioms::names(),
            Self::Calls => calls::names(),
            Self::Lox => lox::names(),
            Self::Scaling => scaling::names()?,
            Self::Profiling => profiling::names(),
            Self::Passes => vec!["passes".to_owned()],
            Self::Memory => vec!["memory".to_owned()],
            Self::Startup => vec!["startup".to_owned()],
        })
    }

    /// The first of the `engines` is Patas.
    fn run(self, names: &[String], engines: &[Engine], rounds: &mut Rounds) -> Result<()> {
        match self {
            Self::Octane => compare(Measure::Score, octane::scoring_script, names, engines, rounds)?,
            Self::Libraries => {
                compare(Measure::ProcessTime, libraries::timing_script, names, engines, rounds)?
            }
            Self::Idioms => compare(Measure::WorkTime, idioms::timing_script, names, engines, rounds)?,
            Self::Calls => calls::run(names, engines, rounds)?,
            Self::Lox => lox::run(names, &engines[0], rounds)?,
            Self::Scaling => scaling::run(names, &engines[0], rounds)?,
            Self::Profiling => profiling::run(names, &engines[0], rounds)?,
            Self::Passes => passes::run(&engines[0], rounds)?,
            Self::Backends => backends::run(names, &engines[0], rounds)?,
            Self::Emulated => emulated::run(names, rounds)?,
            Self::Memory => memory::run(engines, rounds)?,
            Self::Startup => startup::run(engines, rounds)?,
        }
        Ok(())
    }
}

fn compare(
    measure: Measure,
    script: fn(&str) -> Result<PathBuf>,
    names: &[String],
    engines: &[Engine],
    rounds: &mut Rounds,
) -> Result<()> {
    let scripts = names.iter().map(|name| Ok((name.as_str(), script(name)?))).collect::<Result<Vec<_>>>()?;
    let engines: Vec<_> = engines.iter().map(Engine::with_read).collect();
    Comparison::measure(measure, &scripts, &engines, rounds).print();
    Ok(())
}

pub fn run(options: &Options) -> Result<()> {
    let selection = select(options)?;
    let peers = options.peers.find()?;
    let patas = options.patas.clone().map_or_else(|| workspace::build_patas("release"), Ok)?;
    let engines = [vec![Engine::patas(patas).with_flags(&options.flags)], peers].concat();
    for engine in &engines {
        println!("{}: {} ({})", engine.name(), engine.version()?, engine.program.display());
    }
    if !options.flags.is_empty() {
        println!("Patas runs with {}", options.flags);
    }
    println!("Rounds: {}. Each figure is their median.", options.rounds);

    let mut rounds = Rounds::new(options.rounds);
    for (suite, names) in selection {
        suite.run(&names, &engines, &mut rounds)?;
    }
    ensure!(rounds.failures.is_empty(), "these failed: {}", rounds.failures.join(", "));
    Ok(())
}

fn select(options: &Options) -> Result<Vec<(Suite, Vec<String>)>> {
    // Emulation needs cross tools, and is slow.
    let usual: Vec<_> = Suite::value_variants().iter().copied().filter(|&it| it != Suite::Emulated).collect();
    let suites = if options.suites.is_empty() { &usual } else { &options.suites };
    let mut selection =
        suites.iter().map(|&suite| Ok((suite, suite.benchmarks()?))).collect::<Result<Vec<_>>>()?;
    let known: Vec<_> = selection.iter().flat_map(|(_, names)| names.clone()).collect();
    let filter = &options.filter;
    if let Some(stray) = filter.iter().find(|&part| !known.iter().any(|name| name.contains(part))) {
        bail!("no benchmark's name contains `{stray}`; the names are {}", known.join(", "));
    }
    selection.retain_mut(|(_, names)| {
        names.retain(|name| filter.is_empty() || filter.iter().any(|part| name.contains(part)));
        !names.is_empty()
    });
    Ok(selection)
}
