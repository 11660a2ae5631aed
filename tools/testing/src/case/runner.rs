//! Runs a folder of cases, each as a test of its own.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use patas::Builder;

use super::folder::Folder;
use super::run_case;

/// Compares a text with the snapshot of this name. It is made in the crate under test, because insta takes the
/// workspace from where its macro is expanded.
type Assert = fn(&str, &str);

/// A folder of cases, made by [`cases!`](crate::cases). The snapshot of `a.mir` is `a.mir.snap`, beside it.
#[derive(Clone)]
pub struct Cases {
    root: PathBuf,
    make_builder: fn() -> Builder,
    assert: Assert,
    covers_every_pass: bool,
}

impl Cases {
    #[doc(hidden)]
    pub fn new(root: PathBuf, make_builder: fn() -> Builder, assert: Assert) -> Self {
        Self { root, make_builder, assert, covers_every_pass: false }
    }

    /// Adds a test that each MIR pass of the builder's pipeline has a `fires` case and a `leaves` case.
    pub fn covering_every_pass(self) -> Self {
        Self { covers_every_pass: true, ..self }
    }

    /// The `main` of a test with `harness = false`. It takes the usual filters and flags of `cargo test`.
    pub fn run(self) -> ExitCode {
        let trials = match Folder::read(&self.root) {
            Ok(folder) => self.trials(&folder),
            Err(error) => vec![verdict("the_folder_can_be_read", vec![error.to_string()])],
        };
        libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
    }

    fn trials(&self, folder: &Folder) -> Vec<Trial> {
        let trial = |path: &PathBuf| {
            let (name, this, path) = (folder.name_of(path), self.clone(), path.clone());
            Trial::test(name, move || this.run_one(&path))
        };
        let mut trials: Vec<_> = folder.cases.iter().map(trial).collect();
        trials.push(verdict("no_snapshot_is_stale", folder.stale()));
        if self.covers_every_pass {
            trials.push(verdict("every_pass_has_both_sorts_of_case", folder.gaps(&(self.make_builder)())));
        }
        trials
    }

    fn run_one(&self, path: &Path) -> Result<(), Failed> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let in_file = |error: &dyn Display| format!("{}: {error}", path.display());
        let text = fs::read_to_string(path).map_err(|error| in_file(&error))?;
        let snapshot = run_case(&(self.make_builder)(), &name, &text).map_err(|error| in_file(&error))?;

        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(path.parent().unwrap_or(&self.root));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| (self.assert)(&name, &snapshot));
        Ok(())
    }
}

/// A test that fails if there are complaints.
fn verdict(name: &str, complaints: Vec<String>) -> Trial {
    Trial::test(name, move || if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n").into()) })
}
