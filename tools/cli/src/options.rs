//! The options that change an engine, wherever one is made.

use std::num::NonZero;
use std::time::Duration;

use clap::Args;
use patas::passes::PipelineError;
use patas::{Builder, Error, Pipeline, Place};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::profiles::ProfileOptions;
use crate::trace::Traces;

#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub engine: EngineOptions,
    /// Stop with an error after this long, in ms, s, m or h; in the REPL, each entry has so long
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// At the end, sum up compiles, passes, bailouts, collections and the hottest functions
    #[arg(long, help_heading = "Reports")]
    pub stats: bool,
    #[command(flatten)]
    pub traces: Traces,
    #[command(flatten)]
    pub profiles: ProfileOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineOptions {
    /// Use only these tiers, which must include the interpreter
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tiers: Option<Vec<String>>,
    /// Tier up almost at once, and compile on the main thread
    #[arg(long)]
    eager: bool,
    /// Compile each function with Warp before its first call, with no guess from feedback
    #[arg(long, conflicts_with_all = ["tiers", "eager"])]
    warp_first: bool,
    /// Compile on the main thread, so that each run does the same things in the same order
    #[arg(long)]
    main_thread: bool,
    /// Collect very often, move all that can move, and poison what is freed
    #[arg(long)]
    gc_stress: bool,
    /// Give programs functions that look inside the engine, for tests
    #[arg(long)]
    test_hooks: bool,
    /// Check each kind of IR whenever it is made or changed, and stubs as they run; with --gc-stress, the heap too
    #[arg(long)]
    verify: bool,
    /// Stop with an error when more than this is alive, such as 64M; buffers, strings and code count
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_heap: Option<usize>,
    #[command(flatten)]
    pipeline: PipelineOptions,
}

// They take effect in the order of these fields.
#[derive(Args)]
#[command(next_help_heading = "Passes")]
pub struct PipelineOptions {
    /// Run just these passes, in this order; A+B repeats both until they change nothing
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub passes: Option<Vec<String>>,
    /// Run B wherever A ran
    #[arg(long, value_name = "A=B", value_parser = parse_pair)]
    replace_pass: Vec<(String, String)>,
    /// Leave these passes out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    without_pass: Vec<String>,
    /// Run A once more: after the last run of B, before its first, or else as late as it may
    #[arg(long, value_name = "A[:after=B|:before=B]", value_parser = parse_placed)]
    add_pass: Vec<(String, Place)>,
    /// Run A there and nowhere else
    #[arg(long, value_name = "A[:after=B|:before=B]", value_parser = parse_placed)]
    move_pass: Vec<(String, Place)>,
    /// Put the passes in a random order that keeps their rules
    #[arg(long, value_name = "SEED")]
    shuffle_passes: Option<u64>,
    /// The register allocator; see `patas list allocators`
    #[arg(long, value_name = "NAME", help_heading = "Machine code")]
    regalloc: Option<String>,
    /// What turns optimised MIR into machine code; see `patas list backends`
    #[arg(long, value_name = "NAME", help_heading = "Machine code")]
    backend: Option<String>,
    /// Give the same MIR to this backend too and drop its code, so that --stats times both
    #[arg(long, value_name = "NAME", help_heading = "Machine code")]
    time_backend: Option<String>,
    /// Change an option of a pass, or a threshold; see `patas list settings`
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_pair, help_heading = "Settings")]
    set: Vec<(String, String)>,
    /// Stop optimising after N runs of optional passes, and say which was the last
    #[arg(long, value_name = "N")]
    pass_limit: Option<usize>,
    /// As --verify, and check at each pass that MIR text reads back, and that the pass does the same from it
    #[arg(long)]
    verify_text: bool,
    /// Make one in N of the checks that optimised code reaches fail, so that it bails out there
    #[arg(long, value_name = "N", help_heading = "Engine")]
    fail_guards: Option<NonZero<u16>>,
    /// Have optimised code check, as it runs, all that range analysis claims
    #[arg(long, help_heading = "Engine")]
    check_ranges: bool,
}

fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once('=').ok_or("it has no `=`")?;
    Ok((left.to_owned(), right.to_owned()))
}

fn parse_size(text: &str) -> Result<usize, parse_size::Error> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text)?;
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

fn parse_placed(text: &str) -> Result<(String, Place), PipelineError> {
    match text.split_once(':') {
        Some((name, place)) => Ok((name.to_owned(), place.parse()?)),
        None => Ok((text.to_owned(), Place::Last)),
    }
}

impl EngineOptions {
    pub fn configure(&self, builder: Builder) -> Result<Builder, Error> {
        let builder = if self.warp_first { builder.warp_first()? } else { builder };
        // Settings come first, so that those of a tier that is left out are still known.
        let mut builder = self.pipeline.configure(builder)?;
        if let Some(tiers) = &self.tiers {
            builder = builder.only_tiers(tiers)?;
        }
        let options = &mut builder.options;
        options.eager |= self.eager;
        options.main_thread |= self.main_thread;
        options.verify |= self.verify;
        options.test_hooks |= self.test_hooks;
        options.new_runtime.get_or_insert(Builder::standard_runtime);
        options.heap.limit = self.max_heap.or(options.heap.limit);
        options.heap.stress |= self.gc_stress;
        options.heap.verify |= options.heap.stress && options.verify;
        Ok(builder)
    }
}

impl PipelineOptions {
    pub fn configure(&self, builder: Builder) -> Result<Builder, Error> {
        let mut builder = builder.edit_passes(|passes| self.edit(passes))?;
        if let Some(name) = &self.regalloc {
            builder = builder.use_allocator(name)?;
        }
        if let Some(name) = &self.backend {
            builder = builder.use_backend(name)?;
        }
        if let Some(name) = &self.time_backend {
            builder = builder.time_backend(name)?;
        }
        builder.pass_limit = self.pass_limit.or(builder.pass_limit);
        builder.verify_text |= self.verify_text;
        builder.options.verify |= self.verify_text;
        self.set.iter().try_fold(builder, |builder, (path, value)| builder.set(path, value))
    }

    fn edit(&self, mut passes: Pipeline) -> Result<Pipeline, PipelineError> {
        if let Some(steps) = &self.passes {
            passes = passes.only(steps)?;
        }
        for (old, new) in &self.replace_pass {
            passes = passes.replace(old, new)?;
        }
        for name in &self.without_pass {
            passes = passes.without(name)?;
        }
        for (name, place) in &self.add_pass {
            passes = passes.add(name, place.clone())?;
        }
        for (name, place) in &self.move_pass {
            passes = passes.move_to(name, place.clone())?;
        }
        if let Some(seed) = self.shuffle_passes {
            let mut random = SmallRng::seed_from_u64(seed);
            passes = passes.shuffled(|count| random.random_range(0..count));
        }
        if self.check_ranges && passes.runs("range") {
            passes = passes.replace("range", "checked-range")?;
        }
        if let Some(every) = self.fail_guards {
            passes = passes
                .completed()?
                .add("fail-guards", Place::Last)?
                .set("fail-guards.every", &every.to_string())?;
        }
        passes.check()?;
        Ok(passes)
    }
}
