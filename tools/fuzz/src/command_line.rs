//! The options that `patas-fuzz` and `cargo xtask fuzz` share.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use crate::{Campaign, Error, Grammar, Subject, Summary, V8};

/// What to fuzz, and for how long. Flatten it into a command of your own.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// The first seed [default: from the clock]
    #[arg(long)]
    seed: Option<u64>,
    /// Stop after this many programs
    #[arg(long, value_name = "N", conflicts_with = "time")]
    programs: Option<usize>,
    /// Stop after this long, such as 90s or 1h
    #[arg(long, value_parser = humantime::parse_duration, default_value = "1m")]
    time: Duration,
    /// Stop after this many findings
    #[arg(long, value_name = "N", default_value = "5")]
    findings: usize,
    /// Write programs of this language alone, by the extension of its files [default: js and lox, as the engine has them]
    #[arg(long, value_name = "EXTENSION")]
    language: Option<String>,
    /// Write programs by this grammar
    #[arg(long, value_name = "FILE", requires = "language")]
    grammar: Option<PathBuf>,
    /// Options for every run but the reference, such as '--add-pass mine'
    #[arg(long, value_name = "'OPTIONS'", allow_hyphen_values = true, default_value = "")]
    flags: String,
    /// Where findings are written
    #[arg(long, value_name = "FOLDER", default_value = "found")]
    keep: PathBuf,
    /// V8's shell, for a second opinion on JavaScript. One that is missing or too old is left out
    #[arg(long, value_name = "PATH", env = "PATAS_BENCH_NODE", default_value = "node")]
    node: String,
    /// Only print the program of the first seed
    #[arg(long)]
    show: bool,
}

impl Options {
    /// Fuzzes, prints what comes of it, and writes each finding to a file.
    pub fn run(&self, subject: Subject) -> Result<Summary, Error> {
        let mut campaign = Campaign::new(subject);
        campaign.flags = self.flags.split_whitespace().map(str::to_owned).collect();
        campaign.most_findings = self.findings;
        if let Some(language) = &self.language {
            campaign.grammars.retain(|grammar| grammar.extension() == language);
            if let Some(path) = &self.grammar {
                let text = fs::read_to_string(path).map_err(Error::about(path))?;
                campaign.grammars = vec![Grammar::parse(language, &text)?];
            }
        }
        let first = self
            .seed
            .unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64);
        if self.show {
            print!("{}", campaign.program(first)?);
            return Ok(Summary::default());
        }
        campaign.v8 = V8::find(&self.node).inspect_err(|why| println!("SKIPPED V8: {why}")).ok();
        campaign.keep_in = Some(self.keep.clone());

        println!("Seeds from {first}");
        let started = Instant::now();
        let seeds = (first..).take(self.programs.unwrap_or(usize::MAX));
        let summary =
            campaign.run(seeds.take_while(|_| self.programs.is_some() || started.elapsed() < self.time))?;
        println!("{summary}");
        Ok(summary)
    }
}
