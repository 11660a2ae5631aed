//! Runs a folder of cases, each as a test of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use patas::Builder;
use patas::passes::Level;
use walkdir::WalkDir;

use super::{Expectation, MirCase, is_mir, run_case};

/// Compares a text with the snapshot of this name. It is made in the crate under test, because insta takes the
/// workspace from where its macro is expanded.
type Assert = fn(&str, &str);

/// A folder of cases, made by [`cases!`](crate::cases). The snapshot of `a.mir` is `a.mir.snap`, beside it.
pub struct Cases {
    folder: PathBuf,
    make_builder: fn() -> Builder,
    assert: Assert,
    covers_every_pass: bool,
}

impl Cases {
    #[doc(hidden)]
    pub fn new(folder: PathBuf, make_builder: fn() -> Builder, assert: Assert) -> Self {
        Self { folder, make_builder, assert, covers_every_pass: false }
    }

    /// Adds a test that each MIR pass of the builder's pipeline has a `fires` case and a `leaves` case.
    pub fn covering_every_pass(self) -> Self {
        Self { covers_every_pass: true, ..self }
    }

    /// The `main` of a test with `harness = false`. It takes the usual filters and flags of `cargo test`.
    pub fn run(self) -> ExitCode {
        let trials = match self.trials() {
            Ok(trials) => trials,
            Err(error) => vec![Trial::test("the_folder_can_be_read", move || Err(error.into()))],
        };
        libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
    }

    fn trials(self) -> walkdir::Result<Vec<Trial>> {
        let (mut cases, mut snapshots) = (Vec::new(), Vec::new());
        // What an editor leaves about is no case.
        let is_shown = |name: &str| !name.starts_with(['.', '#']) && !name.ends_with('~');
        let walk = WalkDir::new(&self.folder).min_depth(1).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| is_shown(&entry.file_name().to_string_lossy())) {
            let path = entry?.into_path();
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("snap") => snapshots.push(path),
                Some("new" | "md") => {}
                _ if path.is_file() => cases.push(path),
                _ => {}
            }
        }

        let this = Arc::new(self);
        let case_trial = |path: &PathBuf| {
            let (this, path) = (this.clone(), path.clone());
            Trial::test(this.name_of(&path), move || this.run_one(&path))
        };
        let mut trials: Vec<_> = cases.iter().map(case_trial).collect();
        snapshots.retain(|snapshot| !cases.contains(&snapshot.with_extension("")));
        let stale = snapshots
            .iter()
            .map(|path| format!("{} has no case, so delete it", this.name_of(path)))
            .collect();
        trials.push(Trial::test("no_snapshot_is_stale", move || complain(stale)));
        if this.covers_every_pass {
            trials
                .push(Trial::test("every_pass_has_both_sorts_of_case", move || complain(this.gaps(&cases))));
        }
        Ok(trials)
    }

    fn name_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.folder).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    fn run_one(&self, path: &Path) -> Result<(), Failed> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let in_file = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
        let text = fs::read_to_string(path).map_err(|error| in_file(&error))?;
        let snapshot = run_case(&(self.make_builder)(), &name, &text).map_err(|error| in_file(&error))?;

        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(path.parent().unwrap_or(&self.folder));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| (self.assert)(&name, &snapshot));
        Ok(())
    }

    /// The cases that are missing. One that cannot be read fails by itself.
    fn gaps(&self, paths: &[PathBuf]) -> Vec<String> {
        let builder = (self.make_builder)();
        let read = |path: &PathBuf| MirCase::read(&builder, &fs::read_to_string(path).ok()?).ok();
        let cases: Vec<_> =
            paths.iter().filter(|path| is_mir(&path.to_string_lossy())).filter_map(read).collect();

        let mut gaps = Vec::new();
        let known = builder.passes.known().into_iter();
        for pass in known.filter(|pass| pass.level() == Level::Mir && builder.passes.runs(pass.name)) {
            for (expectation, key) in [(Expectation::Fires, "fires"), (Expectation::Leaves, "leaves")] {
                if !cases
                    .iter()
                    .any(|case| case.subject == Some(pass.name) && case.expectation == expectation)
                {
                    gaps.push(format!("no case starts with `; {key}: {}`", pass.name));
                }
            }
        }
        gaps
    }
}

fn complain(complaints: Vec<String>) -> Result<(), Failed> {
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n").into()) }
}
