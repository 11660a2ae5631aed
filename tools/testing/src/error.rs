//! Why a test fails.

use std::fmt;

use similar::TextDiff;

/// Why a test fails. It debugs as it displays, so that `unwrap` and `?` in a test show something that can be read.
#[derive(thiserror::Error)]
pub enum Error {
    /// The input is not well-formed MIR text.
    #[error("the MIR does not parse: {0}")]
    Parse(#[from] patas::mir::ParseError),
    /// The lines that open a case are wrong.
    #[error("{0}")]
    Header(String),
    /// An engine could not be built, or could not dump the function.
    #[error(transparent)]
    Engine(#[from] patas::Error),
    /// A pass is unknown, or the order breaks a rule of one.
    #[error(transparent)]
    Pipeline(#[from] patas::passes::PipelineError),
    /// A pass panicked, or left a graph that fails a check.
    #[error(transparent)]
    Pass(#[from] patas::passes::Failure),
    /// The guest source has a syntax error or threw, with this message.
    #[error("the program failed: {0}")]
    Program(String),
    /// A case expects a change, and there was none.
    #[error("`{pass}` must change this graph, but left it as it was:\n\n{listing}")]
    DidNotFire {
        /// The one under test.
        pass: String,
        /// The graph that it left alone.
        listing: String,
    },
    /// A case expects no change, and there was one.
    #[error("`{pass}` must leave this graph alone, but changed it:\n\n{}", diff(before, after))]
    Fired {
        /// The one under test.
        pass: String,
        /// The MIR that it got.
        before: String,
        /// The MIR that it left.
        after: String,
    },
    /// The optimised code does not do what the original does.
    #[error("{0}")]
    Mismatch(Box<Mismatch>),
    /// No input ran the original to an end that can be compared, for this reason.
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
    /// What the run was given, as text.
    pub inputs: String,
    /// What the original did.
    pub expected: String,
    /// What the optimised code did.
    pub actual: String,
}

/// A pass changed what a graph means.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The first pass after which the check fails.
    pub pass: &'static str,
    /// Checking the seeds `seed..seed + 1` fails in the same way.
    pub seed: u64,
    /// What went wrong on that seed.
    pub difference: Difference,
    /// The MIR as that pass got it.
    pub before: String,
    /// The same MIR as that pass left it.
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
