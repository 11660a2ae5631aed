//! Why a test fails.

use std::fmt;

use similar::TextDiff;

/// It debugs as it displays, so that `unwrap` and `?` in a test show something that can be read.
#[derive(thiserror::Error)]
pub enum Error {
    #[error("the MIR does not parse: {0}")]
    Parse(#[from] patas::mir::ParseError),
    /// The lines that open a case are wrong.
    #[error("{0}")]
    Header(String),
    #[error(transparent)]
    Engine(#[from] patas::Error),
    #[error(transparent)]
    Pipeline(#[from] patas::passes::PipelineError),
    #[error(transparent)]
    Pass(#[from] patas::passes::Failure),
    #[error("the program failed: {0}")]
    Program(String),
    #[error("`{pass}` must change this graph, but left it as it was:\n\n{listing}")]
    DidNotFire { pass: String, listing: String },
    #[error("`{pass}` must leave this graph alone, but changed it:\n\n{}", diff(before, after))]
    Fired { pass: String, before: String, after: String },
    #[error("{0}")]
    Mismatch(Box<Mismatch>),
    #[error("nothing could be checked, because on every input the original {0}")]
    NothingChecked(String),
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One run in which optimised code did not do what it should.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Completes the sentence "The optimised code ...".
    pub summary: String,
    pub inputs: String,
    pub expected: String,
    pub actual: String,
}

/// A pass changed what a graph means.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The first pass after which the check fails.
    pub pass: &'static str,
    /// Checking the seeds `seed..seed + 1` fails in the same way.
    pub seed: u64,
    pub difference: Difference,
    /// The MIR before and after that pass.
    pub before: String,
    pub after: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pass, seed, difference, before, after } = self;
        writeln!(f, "`{pass}` is wrong on seed {seed}: the optimised code {}.\n", difference.summary)?;
        writeln!(f, "Expected (-) and actual (+):\n{}", diff(&difference.expected, &difference.actual))?;
        writeln!(f, "Inputs:\n{}\n", difference.inputs)?;
        write!(f, "Before `{pass}`:\n{before}\nAfter `{pass}`:\n{after}")
    }
}

fn diff(old: &str, new: &str) -> String {
    let lines = TextDiff::from_lines(old, new);
    lines
        .iter_all_changes()
        .map(|change| format!("{} {}\n", change.tag(), change.value().trim_end()))
        .collect()
}
