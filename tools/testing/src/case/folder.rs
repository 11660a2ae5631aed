//! The files of a folder of cases, and what may be amiss with them as a whole.

use std::fs;
use std::path::{Path, PathBuf};

use patas::Builder;
use patas::passes::Level;
use walkdir::WalkDir;

use super::header::Header;
use super::{Expectation, PASS_KEYS, PassCase};

pub struct Folder {
    root: PathBuf,
    pub cases: Vec<PathBuf>,
    snapshots: Vec<PathBuf>,
}

impl Folder {
    pub fn read(root: &Path) -> walkdir::Result<Self> {
        let mut folder = Self { root: root.to_owned(), cases: Vec::new(), snapshots: Vec::new() };
        // What an editor leaves about is no case.
        let is_shown = |name: &str| !name.starts_with(['.', '#']) && !name.ends_with('~');
        let walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| is_shown(&entry.file_name().to_string_lossy())) {
            let path = entry?.into_path();
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("snap") => folder.snapshots.push(path),
                Some("new" | "md") => {}
                _ if path.is_file() => folder.cases.push(path),
                _ => {}
            }
        }
        Ok(folder)
    }

    pub fn name_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.root).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// A complaint for each snapshot that has no case.
    pub fn stale(&self) -> Vec<String> {
        let stale =
            self.snapshots.iter().filter(|snapshot| !self.cases.contains(&snapshot.with_extension("")));
        stale.map(|path| format!("{} has no case, so delete it", self.name_of(path))).collect()
    }

    /// A complaint for each sort of case that a pass of the pipeline lacks. A case that cannot be read fails
    /// by itself.
    pub fn gaps(&self, builder: &Builder) -> Vec<String> {
        let read = |path: &PathBuf| {
            let text = fs::read_to_string(path).ok()?;
            PassCase::new(builder, &Header::read(&text, &[PASS_KEYS]).ok()?).ok()
        };
        let cases: Vec<_> = self.cases.iter().filter_map(read).collect();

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

#[cfg(test)]
mod tests {
    use patas::Pipeline;
    use patas::passes::{Dce, Fold};

    use super::*;

    fn folder(files: &[(&str, &str)]) -> (tempfile::TempDir, Folder) {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("inner")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(root.path().join(name), text).unwrap());
        let folder = Folder::read(root.path()).unwrap();
        (root, folder)
    }

    #[test]
    fn a_snapshot_with_no_case_is_stale() {
        let names = [
            "a.mir",
            "a.mir.snap",
            "a.mir.snap.new",
            "a.mir~",
            ".a.mir.swp",
            "README.md",
            "inner/a.mir.snap",
        ];
        let (_root, folder) = folder(&names.map(|name| (name, "")));
        assert_eq!(folder.cases.len(), 1);
        assert_eq!(folder.stale(), ["inner/a.mir.snap has no case, so delete it"]);
    }

    #[test]
    fn only_the_last_pass_of_a_case_is_covered_by_it() {
        let cases =
            [("a.mir", "; fires: fold, dce"), ("inner/b.mir", "; leaves: dce"), ("c.mir", "; leaves: fold")];
        let builder = Builder::default().passes(Pipeline::new().then(Fold).then(Dce));
        let (_root, folder) = folder(&cases);
        assert_eq!(folder.gaps(&builder), ["no case starts with `; fires: fold`"]);
    }
}
