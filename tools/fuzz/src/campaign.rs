//! Many seeds, on every core.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use fastrand::Rng;

use crate::generate::Tree;
use crate::shrink::{minimise, shrink};
use crate::subject::{End, Outcome};
use crate::trial::{Failure, LIMIT, Rival, Trial, diagnose};
use crate::{Error, Finding, Grammar, Subject, V8};

/// How many random sets of options each program meets, besides the plain one.
const VARIANTS: usize = 3;
/// V8 is slow to start, so it sees one program in this many.
const V8_SHARE: u8 = 4;
/// Shrinking stops where it is after this long.
const SHRINKING_TIME: Duration = Duration::from_secs(90);
const DIFFERS_FROM_V8: &str = "the language itself: its interpreter differs from V8";

/// One engine, and how to fuzz it.
pub struct Campaign {
    /// The engine.
    pub subject: Subject,
    /// Seeds take turns among these. They start as the built-in ones whose languages the subject has.
    pub grammars: Vec<Grammar>,
    /// Options for every run but the reference, one word each.
    pub flags: Vec<String>,
    /// Whose opinion to ask about JavaScript, if anybody's.
    pub v8: Option<V8>,
    /// No seed is started once there are this many findings. It starts as 1.
    pub most_findings: usize,
    /// Where each finding is [kept](Finding::keep_in) as soon as it is made, if anywhere.
    pub keep_in: Option<PathBuf>,
}

/// What came of a campaign.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// How many were generated.
    pub programs: usize,
    /// How many of them ran for too long to be compared.
    pub too_slow: usize,
    /// How many ended in an error before their last line.
    pub cut_short: usize,
    /// How many ran code of the top tier, with the plain options.
    pub optimised: usize,
    /// How many bailed out of it there, where no failure is forced.
    pub bailed_out: usize,
    /// How many V8 ran too.
    pub seen_by_v8: usize,
    /// What went wrong.
    pub findings: Vec<Finding>,
}

impl Campaign {
    /// It asks no second opinion, and keeps nothing.
    pub fn new(subject: Subject) -> Self {
        // JavaScript has far more to get wrong.
        let shares = [(Grammar::javascript(), 5), (Grammar::lox(), 1)];
        let known = shares.into_iter().filter(|(grammar, _)| subject.knows(grammar.extension()));
        let grammars = known.flat_map(|(grammar, share)| vec![grammar; share]).collect();
        Self { subject, grammars, flags: Vec::new(), v8: None, most_findings: 1, keep_in: None }
    }

    /// The program of a seed.
    pub fn program(&self, seed: u64) -> Result<String, Error> {
        Ok(self.grammar_for(seed)?.program(seed))
    }

    fn grammar_for(&self, seed: u64) -> Result<&Grammar, Error> {
        let turn = seed.checked_rem(self.grammars.len() as u64);
        let why = "it has no language that there is a grammar for".to_owned();
        turn.map(|turn| &self.grammars[turn as usize])
            .ok_or(Error::Command { command: "the engine".to_owned(), why })
    }

    /// Tries each seed. A seed decides both a program and the options that it meets.
    pub fn run(&self, seeds: impl Iterator<Item = u64> + Send) -> Result<Summary, Error> {
        let (seeds, summary) = (Mutex::new(seeds), Mutex::new(Summary::default()));
        let next = || {
            let wants_more = summary.lock().expect("no worker panics").findings.len() < self.most_findings;
            seeds.lock().expect("no worker panics").next().filter(|_| wants_more)
        };
        let work = || {
            let folder = tempfile::tempdir().map_err(Error::about(env::temp_dir()))?;
            while let Some(seed) = next() {
                let one = self.try_seed(seed, folder.path())?;
                summary.lock().expect("no worker panics").add(one);
            }
            Ok(())
        };
        thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, NonZero::get);
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })?;
        Ok(summary.into_inner().expect("no worker panics"))
    }

    fn try_seed(&self, seed: u64, folder: &Path) -> Result<Summary, Error> {
        let (grammar, mut random) = (self.grammar_for(seed)?, Rng::with_seed(seed));
        let (tree, trial) =
            (grammar.tree(&mut random), Trial::new(&self.subject, folder, grammar.extension()));
        let mut summary = Summary { programs: 1, ..Summary::default() };
        let v8 = self.v8.as_ref().filter(|_| grammar.extension() == "js");
        let Some(reference) = trial.load(&grammar.text(&tree))? else {
            if let Some(expected) = v8.map(|v8| trial.hangs_unlike(v8)).transpose()?.flatten() {
                let finding = Finding {
                    seed,
                    extension: grammar.extension().to_owned(),
                    program: grammar.text(&tree),
                    flags: self.subject.reference_flags(),
                    description: format!("it did not end in {LIMIT:?}"),
                    culprit: DIFFERS_FROM_V8.to_owned(),
                    expected: expected.output,
                };
                self.record(finding, &mut summary)?;
            }
            return Ok(Summary { too_slow: 1, ..summary });
        };
        summary.cut_short = usize::from(reference.end != End::Status(0));

        let plain = [self.subject.plain_variant(&mut random), self.flags.clone()].concat();
        let watched = trial.run(&[&plain[..], &["--stats".to_owned()]].concat())?;
        self.count_coverage(&watched, &mut summary);
        let variants =
            (0..VARIANTS).map(|_| [self.flags.clone(), self.subject.random_variant(&mut random)].concat());
        let mut rivals: Vec<_> = variants.map(Rival::Variant).collect();
        if let Some(v8) = v8.filter(|_| random.u8(..V8_SHARE) == 0) {
            rivals.push(Rival::V8(v8));
            summary.seen_by_v8 = 1;
        }

        let judged = [(&reference, self.subject.reference_flags()), (&watched, plain)];
        let mut found = judged.into_iter().find_map(|(outcome, flags)| {
            let (symptom, description) = diagnose(outcome, &reference)?;
            Some((Rival::Variant(flags), Failure { symptom, description, expected: reference.clone() }))
        });
        while let (None, Some(rival)) = (&found, rivals.pop()) {
            found = trial.compare(&reference, &rival)?.map(|failure| (rival, failure));
        }
        if let Some((rival, failure)) = found {
            self.record(self.investigate(seed, tree, &trial, rival, failure)?, &mut summary)?;
        }
        Ok(summary)
    }

    fn record(&self, finding: Finding, summary: &mut Summary) -> Result<(), Error> {
        if let Some(folder) = &self.keep_in {
            println!("FOUND {}: {}", finding.keep_in(folder)?.display(), finding.description);
        }
        summary.findings.push(finding);
        Ok(())
    }

    /// Code that is compiled on the main thread runs at once, in the call or the loop that asked for it.
    fn count_coverage(&self, watched: &Outcome, summary: &mut Summary) {
        let has_line = |start: &str| watched.errors.lines().any(|line| line.starts_with(start));
        summary.optimised =
            self.subject.tiers.last().is_some_and(|top| has_line(&format!("  {top}: "))).into();
        summary.bailed_out = (has_line("Bailouts: ") && !has_line("Bailouts: 0")).into();
    }

    fn investigate(
        &self,
        seed: u64,
        tree: Tree,
        trial: &Trial,
        rival: Rival,
        first: Failure,
    ) -> Result<Finding, Error> {
        let (grammar, symptom, started) = (self.grammar_for(seed)?, first.symptom, Instant::now());
        let fails = |text: &str, rival: &Rival| {
            started.elapsed() < SHRINKING_TIME && trial.reproduce(text, rival, symptom).is_some()
        };
        let fewest_flags = |text: &str, rival| match rival {
            Rival::Variant(flags) => {
                Rival::Variant(minimise(flags, 1, |flags| fails(text, &Rival::Variant(flags.to_vec()))))
            }
            v8 => v8,
        };
        let whole = grammar.text(&tree);
        let lean = fewest_flags(&whole, rival.clone());
        let small = shrink(grammar, tree, &mut |text| fails(text, &lean));
        let lean = fewest_flags(&small, lean);
        // A failure that comes and goes is kept as it was first seen.
        let (program, rival, failure) = match trial.reproduce(&small, &lean, symptom) {
            Some(failure) => (small, lean, failure),
            None => (whole, rival, first),
        };

        trial.load(&program)?;
        let (culprit, flags) = match rival {
            Rival::Variant(flags) => (trial.bisect(&flags, &failure.expected)?, flags),
            Rival::V8(_) => (DIFFERS_FROM_V8.to_owned(), self.subject.reference_flags()),
        };
        let Failure { description, expected, .. } = failure;
        Ok(Finding {
            seed,
            extension: grammar.extension().to_owned(),
            program,
            flags,
            description,
            culprit,
            expected: expected.output,
        })
    }
}

impl Summary {
    fn add(&mut self, other: Self) {
        self.programs += other.programs;
        self.too_slow += other.too_slow;
        self.cut_short += other.cut_short;
        self.optimised += other.optimised;
        self.bailed_out += other.bailed_out;
        self.seen_by_v8 += other.seen_by_v8;
        self.findings.extend(other.findings);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(f, "\n{finding}"))?;
        let share =
            |count: usize| format!("{count} ({:.1}%)", 100.0 * count as f64 / self.programs.max(1) as f64);
        writeln!(f, "Programs:            {}", self.programs)?;
        writeln!(f, "  ran optimised code {}", share(self.optimised))?;
        writeln!(f, "  bailed out         {}", share(self.bailed_out))?;
        writeln!(f, "  were run on V8 too {}", share(self.seen_by_v8))?;
        writeln!(f, "  ended in an error  {}", share(self.cut_short))?;
        writeln!(f, "  were too slow      {}", share(self.too_slow))?;
        write!(f, "Findings:            {}", self.findings.len())
    }
}
