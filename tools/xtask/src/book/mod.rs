//! `cargo xtask book`: keeps the book true to the code, and builds it.
//!
//! A page may not hold a listing that somebody typed. It includes a file, or it shows a command, and
//! [`generated`] writes that command's output under it.

mod generated;
mod listings;
mod references;
mod shell;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use similar::TextDiff;
use walkdir::WalkDir;

use self::shell::Shell;
use crate::workspace;

#[derive(clap::Args)]
pub struct Options {
    /// Check just these pages, and do not build the book [default: all]
    pages: Vec<PathBuf>,
    /// Write what the commands print now into the pages
    #[arg(long)]
    update: bool,
    /// Run the programs in this folder, such as target/release, and build none
    #[arg(long, value_name = "FOLDER")]
    programs: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let programs = match &options.programs {
        Some(folder) => folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?,
        None => build_programs()?,
    };
    let pages = if options.pages.is_empty() { all_pages()? } else { options.pages.clone() };
    let mut faults = 0;
    for page in &pages {
        for fault in check(page, &programs, options.update).with_context(|| page.display().to_string())? {
            eprintln!("{}: {fault}", page.display());
            faults += 1;
        }
    }
    ensure!(faults == 0, "the book has {faults} faults");
    if options.pages.is_empty() {
        build_and_check_links(&programs)?;
    }
    Ok(())
}

/// Builds the executables of the whole workspace at once, as its tests do, and gives their folder.
fn build_programs() -> Result<PathBuf> {
    workspace::run(workspace::cargo().args(["build", "--workspace", "--bins", "--examples"]))?;
    Ok(workspace::root().join("target/debug"))
}

fn all_pages() -> Result<Vec<PathBuf>> {
    let mut pages = Vec::new();
    let places = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "book/src", "exercises/tasks"];
    for entry in places.iter().flat_map(|it| WalkDir::new(workspace::root().join(it)).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    Ok(pages)
}

fn check(page: &Path, programs: &Path, update: bool) -> Result<Vec<String>> {
    let page = page.canonicalize()?;
    let folder = page.parent().context("it is in no folder")?;
    // The course works on the programs beside the book. Other pages start where the README does.
    let start = if folder.ends_with("course") { "book/programs" } else { "." };
    let shell = Shell { programs, folder: &workspace::root().join(start) };

    let text = fs::read_to_string(&page)?;
    let mut faults = references::faults(&text, folder);
    for listing in listings::listings(&text).iter().filter(|listing| listing.is_to_try()) {
        let failure = shell.try_out(&listing.body)?;
        faults.extend(failure.map(|output| format!("the commands at line {} fail\n{output}", listing.line)));
    }
    let current = generated::refresh(&text, |command| shell.run(command))?;
    if current != text && update {
        fs::write(&page, current)?;
    } else if current != text {
        let difference = TextDiff::from_lines(&text, &current).unified_diff().to_string();
        faults.push(format!("output is stale; `cargo xtask book --update` rewrites it\n{difference}"));
    }
    Ok(faults)
}

/// The inspector's reports that pages link to, each named after its program. mdBook copies them.
fn make_reports(programs: &Path) -> Result<()> {
    let (root, folder) = (workspace::root(), workspace::root().join("book/src/reports"));
    fs::create_dir_all(&folder)?;
    let slow = fs::read_dir(root.join("examples/slow"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    for program in
        slow.into_iter().chain(["examples/sieve.js", "book/programs/taxi.js"].map(|it| root.join(it)))
    {
        let page = folder.join(program.file_name().context("it has no name")?).with_extension("html");
        let mut inspect = Command::new(programs.join("patas"));
        inspect
            .current_dir(root)
            .args(["inspect", "--main-thread"])
            .arg(program.strip_prefix(root)?)
            .arg("-o")
            .arg(page);
        crate::process::run(inspect)?;
    }
    Ok(())
}

fn build_and_check_links(programs: &Path) -> Result<()> {
    let root = workspace::root();
    make_reports(programs)?;
    workspace::run(Command::new("mdbook").current_dir(root).args(["build", "book"]))?;
    let mut lychee = Command::new("lychee");
    lychee.current_dir(root).args(["--offline", "--include-fragments", "--no-progress"]);
    // A report's fragments are the state of its viewer, and not anchors.
    lychee.args(["--exclude-path", "html/reports", "--remap", r"(.*/reports/[\w-]+\.html)#.* $1"]);
    // That page's links start at the root of a server.
    lychee.args(["--exclude-path", "404.html", "book/html/**/*.html", "*.md"]);
    workspace::run(&mut lychee)
}
