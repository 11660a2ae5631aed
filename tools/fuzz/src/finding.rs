//! What the fuzzer has found, as a file that is also a test.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use crate::subject::{End, Outcome};
use crate::trial::{LIMIT, diagnose};
use crate::{Error, Subject};

const FLAGS: &str = "// flags: ";

/// A small program that an engine gets wrong.
#[derive(Clone, Debug)]
pub struct Finding {
    /// That of the program that it was shrunk from.
    pub seed: u64,
    /// That of its language's files.
    pub extension: String,
    /// Its source.
    pub program: String,
    /// The options that it needs in order to go wrong.
    pub flags: Vec<String>,
    /// What goes wrong.
    pub description: String,
    /// The run of a pass that bisection points to, or else what is to blame.
    pub culprit: String,
    /// What it should print.
    pub expected: String,
}

impl Finding {
    /// Writes `seed-N.EXTENSION`, and beside it `seed-N.out`, for [`replay`]. Gives the program's path.
    pub fn keep_in(&self, folder: &Path) -> Result<PathBuf, Error> {
        let path = folder.join(format!("seed-{}.{}", self.seed, self.extension));
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, self.to_string()))
            .and_then(|()| fs::write(path.with_extension("out"), &self.expected))
            .map_err(Error::about(folder))?;
        Ok(path)
    }
}

/// The program, and then the rest in comments, where they leave its line numbers alone.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, program, flags, description, culprit, .. } = self;
        writeln!(
            f,
            "{program}\n{FLAGS}{}\n// seed {seed}: {description}\n// blamed: {culprit}",
            flags.join(" ")
        )
    }
}

/// Runs each kept [`Finding`] in a folder with its options, and says what is wrong with those that still fail.
pub fn replay(subject: &Subject, folder: &Path) -> Result<Vec<String>, Error> {
    let mut failures = Vec::new();
    for entry in fs::read_dir(folder).map_err(Error::about(folder))? {
        let path = entry.map_err(Error::about(folder))?.path();
        if path.extension().is_some_and(|extension| extension == "out" || extension == "md") {
            continue;
        }
        let read = |path: &Path| fs::read_to_string(path).map_err(Error::about(path));
        let (text, output) = (read(&path)?, read(&path.with_extension("out"))?);
        let flags = text.lines().filter_map(|line| line.strip_prefix(FLAGS)).flat_map(str::split_whitespace);
        let outcome = subject.run(&flags.map(str::to_owned).collect::<Vec<_>>(), &path, LIMIT)?;
        // A shrunk program may well end in an error, so its status says nothing.
        let end = if let End::Status(_) = outcome.end { outcome.end } else { End::Status(0) };
        let wrong = diagnose(&outcome, &Outcome { end, output, errors: String::new() });
        failures.extend(wrong.map(|(_, description)| format!("{}: {description}", path.display())));
    }
    Ok(failures)
}
