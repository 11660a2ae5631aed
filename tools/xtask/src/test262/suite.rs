//! A checkout of the suite: which tests it has, and how one is run.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::case::{Case, Outcome};
use crate::engine::Engine;
use crate::process;

pub struct Suite {
    tests: PathBuf,
    harness: PathBuf,
    /// Holds the copies that have a prologue, in the same folders as in the suite, which is never written to.
    copies: TempDir,
    /// The folders of `copies` that have a link to each file of the original.
    linked: Mutex<HashSet<PathBuf>>,
    time_limit_seconds: u32,
}

impl Suite {
    pub fn open(folder: &Path, time_limit_seconds: u32) -> Result<Self> {
        let root = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
        let (tests, harness) = (root.join("test"), root.join("harness"));
        ensure!(tests.is_dir() && harness.is_dir(), "{} lacks `test` or `harness`", folder.display());
        Ok(Self { tests, harness, copies: TempDir::new()?, linked: Mutex::default(), time_limit_seconds })
    }

    /// The sorted paths within `test` that start with one of `prefixes`, or with none all of them.
    pub fn names(&self, prefixes: &[String]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in WalkDir::new(&self.tests) {
            let name = entry?.path().strip_prefix(&self.tests)?.display().to_string();
            // The suite tells an engine without Intl to leave out its tests.
            if name.ends_with(".js") && !name.contains("_FIXTURE") && !name.contains("intl402/") {
                names.push(name);
            }
        }
        for prefix in prefixes {
            ensure!(names.iter().any(|name| name.starts_with(prefix)), "no test's path starts with {prefix}");
        }
        names.retain(|name| prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix)));
        ensure!(!names.is_empty(), "{} has no tests", self.tests.display());
        names.sort();
        Ok(names)
    }

    /// Runs every variant, so that a failure of one cannot hide a crash of the other.
    pub fn run(&self, patas: &Engine, name: &str) -> Result<Outcome> {
        let original = self.tests.join(name);
        let text = fs::read_to_string(&original)?;
        let (case, mut outcome) = (Case::of(&text)?, Outcome::Skipped);
        for &variant in case.variants {
            let copy =
                variant.prologue().map(|line| self.copy(name, &format!("{line}\n{text}"))).transpose()?;
            let file = copy.as_ref().unwrap_or(&original);
            let mut command = patas.shell_command();
            command.args(case.harness.iter().map(|file| self.harness.join(file)));
            command.args(variant.is_module().then_some("--module")).arg(file);
            let ran = process::limit_time_to(self.time_limit_seconds, &mut command).output()?;
            copy.iter().try_for_each(fs::remove_file)?;
            outcome = match (case.judge(variant, file, &ran), outcome) {
                (fatal @ (Outcome::Crashed(_) | Outcome::Hung), _) => return Ok(fatal),
                (_, failed @ Outcome::Failed(_)) => failed,
                (Outcome::Failed(why), Outcome::Passed) => {
                    Outcome::Failed(format!("only as {variant:?}, {why}"))
                }
                (latest, _) => latest,
            };
        }
        Ok(outcome)
    }

    /// Writes `text` where it can import what the test can.
    fn copy(&self, name: &str, text: &str) -> Result<PathBuf> {
        let within = Path::new(name).parent().unwrap_or(Path::new(""));
        let folder = self.copies.path().join(within);
        fs::create_dir_all(&folder)?;
        // A test may import any file beside it, itself too.
        let mut linked = self.linked.lock().expect("no thread has panicked");
        if text.contains("import") && linked.insert(folder.clone()) {
            for entry in fs::read_dir(self.tests.join(within))? {
                let entry = entry?;
                if !entry.file_type()?.is_dir() {
                    symlink(entry.path(), folder.join(entry.file_name()))?;
                }
            }
        }
        let copy = self.copies.path().join(name).with_extension("copy.js");
        fs::write(&copy, text)?;
        Ok(copy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_has_the_files_of_the_original_beside_it() {
        let root = TempDir::new().unwrap();
        for folder in ["harness", "test/a"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        for file in ["test/a/t.js", "test/a/m_FIXTURE.js"] {
            fs::write(root.path().join(file), file).unwrap();
        }
        let suite = Suite::open(root.path(), 1).unwrap();
        assert_eq!(suite.names(&[]).unwrap(), ["a/t.js"]);
        assert!(suite.names(&["b".to_owned()]).is_err());

        let copy = suite.copy("a/t.js", "import('./m_FIXTURE.js')").unwrap();
        let read = |path| fs::read_to_string(path).unwrap();
        assert_eq!(read(copy.with_file_name("m_FIXTURE.js")), "test/a/m_FIXTURE.js");
        assert_eq!(read(copy), "import('./m_FIXTURE.js')");
    }
}
