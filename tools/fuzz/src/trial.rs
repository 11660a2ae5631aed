//! One comparison of two runs of a program, and the search for why they differ.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::subject::{End, Outcome};
use crate::{Error, Subject, V8};

/// A program whose reference run takes longer is of no use.
const REFERENCE_LIMIT: Duration = Duration::from_secs(3);
/// Any other run that takes longer has hung. Checks and stress make runs slow.
pub(crate) const LIMIT: Duration = Duration::from_secs(120);
/// No program comes near this many runs of passes.
const MOST_PASS_RUNS: usize = 1 << 20;

/// What the reference is compared with.
#[derive(Clone)]
pub(crate) enum Rival<'a> {
    /// The subject, with these options.
    Variant(Vec<String>),
    V8(&'a V8),
}

/// What is wrong with a run. Shrinking keeps to one of these, so that it does not drift to another fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    Crash,
    Hang,
    /// The engine said that it had caught itself out.
    Fault,
    Output,
    Status,
}

/// What is wrong with `outcome`, and a line or two on it.
pub(crate) fn diagnose(outcome: &Outcome, expected: &Outcome) -> Option<(Symptom, String)> {
    let fault = outcome.errors.lines().find(|line| line.starts_with("fault: "));
    match (outcome.end, fault) {
        (End::Crash, _) => {
            let lines =
                outcome.errors.lines().filter(|line| !line.is_empty() && !line.starts_with(['[', ' ']));
            Some((Symptom::Crash, format!("it crashed: {}", lines.take(2).collect::<Vec<_>>().join(" "))))
        }
        (End::Hang, _) => Some((Symptom::Hang, format!("it did not end in {LIMIT:?}"))),
        (_, Some(fault)) => Some((Symptom::Fault, fault.to_owned())),
        _ if outcome.output != expected.output => {
            let same =
                outcome.output.lines().zip(expected.output.lines()).take_while(|(a, b)| a == b).count();
            let [printed, wanted] =
                [outcome, expected].map(|it| it.output.lines().nth(same).unwrap_or("nothing"));
            let alike = printed.chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
            let [printed, wanted] = [printed, wanted].map(|line| around(line, alike));
            Some((Symptom::Output, format!("line {} is `{printed}`, and should be `{wanted}`", same + 1)))
        }
        _ if outcome.end != expected.end => Some((
            Symptom::Status,
            format!("it ended with {:?}, and should with {:?}", outcome.end, expected.end),
        )),
        _ => None,
    }
}

/// The part of a line that is near a column.
fn around(line: &str, column: usize) -> String {
    const REACH: usize = 40;
    let start = column.saturating_sub(REACH);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    let part: String = line.chars().take(column + REACH).skip(start).collect();
    [mark(start > 0), &part, mark(line.chars().count() > column + REACH)].concat()
}

/// A run that went wrong.
pub(crate) struct Failure {
    pub symptom: Symptom,
    pub description: String,
    pub expected: Outcome,
}

/// Runs programs from one file of its own.
pub(crate) struct Trial<'a> {
    subject: &'a Subject,
    file: PathBuf,
}

impl<'a> Trial<'a> {
    pub fn new(subject: &'a Subject, folder: &Path, extension: &str) -> Self {
        Self { subject, file: folder.join(format!("program.{extension}")) }
    }

    /// Makes `text` the program, and runs it as the reference. `None` if that takes too long.
    pub fn load(&self, text: &str) -> Result<Option<Outcome>, Error> {
        fs::write(&self.file, text).map_err(Error::about(&self.file))?;
        let reference = self.subject.run(&self.subject.reference_flags(), &self.file, REFERENCE_LIMIT)?;
        Ok((reference.end != End::Hang).then_some(reference))
    }

    pub fn run(&self, flags: &[String]) -> Result<Outcome, Error> {
        self.subject.run(flags, &self.file, LIMIT)
    }

    /// What V8 makes of the program, if it soon ends there and never in the reference.
    pub fn hangs_unlike(&self, v8: &V8) -> Result<Option<Outcome>, Error> {
        let Some(expected) = v8.run(&self.file, REFERENCE_LIMIT / 3)? else { return Ok(None) };
        Ok((self.run(&self.subject.reference_flags())?.end == End::Hang).then_some(expected))
    }

    /// If the rival is V8, the reference is the one that is judged.
    pub fn compare(&self, reference: &Outcome, rival: &Rival) -> Result<Option<Failure>, Error> {
        let (outcome, expected) = match rival {
            Rival::Variant(flags) => (self.run(flags)?, reference.clone()),
            Rival::V8(v8) => match v8.run(&self.file, LIMIT)? {
                Some(expected) => (reference.clone(), expected),
                None => return Ok(None),
            },
        };
        Ok(diagnose(&outcome, &expected).map(|(symptom, description)| Failure {
            symptom,
            description,
            expected,
        }))
    }

    /// The failure of `text`, if it has that symptom.
    pub fn reproduce(&self, text: &str, rival: &Rival, symptom: Symptom) -> Option<Failure> {
        let reference = self.load(text).ok()??;
        self.compare(&reference, rival).ok()?.filter(|failure| failure.symptom == symptom)
    }

    /// Says which run of a pass makes the program that is loaded go wrong.
    pub fn bisect(&self, flags: &[String], expected: &Outcome) -> Result<String, Error> {
        let run = |limit: usize| self.run(&[flags, &[format!("--pass-limit={limit}")]].concat());
        let fails = |limit| Ok::<_, Error>(diagnose(&run(limit)?, expected).is_some());
        if fails(0)? {
            return Ok("no optional pass: it fails without them all".to_owned());
        }
        if !fails(MOST_PASS_RUNS)? {
            return Ok("timing or chance: it passes when it is run again, with compiles on the main thread"
                .to_owned());
        }
        let (mut good, mut bad) = (0, MOST_PASS_RUNS);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if fails(middle)? { bad = middle } else { good = middle }
        }
        let errors = run(bad)?.errors;
        let last =
            errors.lines().find_map(|line| line.strip_prefix("[limit] ")?.split_once("the last, was "));
        let pass =
            last.map_or("a pass that does not end", |(_, pass)| pass.split(" (").next().unwrap_or(pass));
        Ok(format!("{pass}: it passes with --pass-limit={good}, and fails with {bad}"))
    }
}
