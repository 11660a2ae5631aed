//! `cargo xtask exercise`: runs the test of one of the book's exercises, or checks them all.

mod lir_op;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::{process, workspace};

#[derive(clap::Args)]
pub struct Options {
    /// The exercise to test [default: list them]
    name: Option<String>,
    /// Test the book's solution instead of yours
    #[arg(long, requires = "name")]
    solution: bool,
    /// Check that every starting point fails its test, and that every solution passes
    #[arg(long, conflicts_with_all = ["name", "solution"])]
    check: bool,
}

struct Exercise {
    name: &'static str,
    summary: &'static str,
}

const fn exercise(name: &'static str, summary: &'static str) -> Exercise {
    Exercise { name, summary }
}

/// In the order of the course.
const EXERCISES: &[Exercise] = &[
    exercise("tier-timeline", "Report which tiers a function went through"),
    exercise("nan-boxing", "Box and unbox values by hand"),
    exercise("assemble-loop", "Write a loop in bytecode"),
    exercise("new-stub", "Write an inline-cache stub, with its guards"),
    exercise("fast-path", "Emit an int32 fast path on fixed registers"),
    exercise("build-mir", "Build an SSA loop with block parameters"),
    exercise("peephole", "Write a peephole rule"),
    exercise("find-escapes", "Find the allocations that escape"),
    exercise("hoist", "Write a pass that moves invariant code out of loops"),
    exercise("intervals", "Write range arithmetic that is sound and tight"),
    exercise("linear-scan", "Write a linear-scan register allocator"),
    exercise(lir_op::NAME, "Add an instruction to LIR"),
    exercise("read-exit", "Rebuild frames from the record of an exit"),
    exercise("rooting", "Mend Rust code that hides values from the collector"),
    exercise("monomorphic", "Rid a program of polymorphic sites and bailouts"),
    exercise("honest-benchmark", "Mend a benchmark whose work is optimised away"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Start,
    Solution,
}

pub fn run(options: &Options) -> Result<()> {
    match &options.name {
        Some(name) => attempt(find(name)?, if options.solution { Side::Solution } else { Side::Start }),
        None if options.check => check_all(),
        None => {
            EXERCISES.iter().for_each(|Exercise { name, summary }| println!("{name:18}{summary}"));
            Ok(())
        }
    }
}

fn find(name: &str) -> Result<&'static Exercise> {
    EXERCISES.iter().find(|exercise| exercise.name == name).with_context(|| {
        let known: Vec<_> = EXERCISES.iter().map(|exercise| exercise.name).collect();
        format!("there is no exercise `{name}`; the known ones are: {}", known.join(", "))
    })
}

impl Exercise {
    fn task(&self) -> String {
        format!("exercises/tasks/{}.md", self.name)
    }

    /// Where the learner works, unless that is in the framework.
    fn starting_point(&self) -> Option<String> {
        let stem = self.name.replace('-', "_");
        let files = ["rs", "js"].map(|extension| format!("exercises/src/start/{stem}.{extension}"));
        files.into_iter().find(|file| workspace::root().join(file).exists())
    }
}

/// Builds tests when they are first needed. A test that fails says why, and exits with 1.
#[derive(Default)]
struct Tests {
    shared: Option<PathBuf>,
}

impl Tests {
    fn command(&mut self, exercise: &Exercise, side: Side) -> Result<Command> {
        if exercise.name == lir_op::NAME {
            return Ok(Command::new(lir_op::build(side)?));
        }
        let executable = self.shared.take().map_or_else(build_shared, Ok)?;
        let mut command = Command::new(self.shared.insert(executable));
        command.args([if side == Side::Start { "--start" } else { "--solution" }, exercise.name]);
        Ok(command)
    }
}

/// With `--workspace`, the dependencies have the features that they have in `cargo test --workspace`, so the two
/// share one build.
fn build_shared() -> Result<PathBuf> {
    workspace::build_test(workspace::cargo().args(["test", "--workspace", "--test=exercises", "--no-run"]))
}

fn attempt(exercise: &Exercise, side: Side) -> Result<()> {
    let name = exercise.name;
    let status = process::limit_time(&mut Tests::default().command(exercise, side)?).status()?;
    if status.success() {
        println!("{name} is solved");
        return Ok(());
    }
    eprintln!();
    let ending =
        if status.code().is_none() { format!(" (its test ended with {status})") } else { String::new() };
    ensure!(side == Side::Start, "the solution of {name} fails its test{ending}");
    let edit = exercise.starting_point().map(|file| format!(". Edit {file}")).unwrap_or_default();
    bail!("{name} is not solved yet{ending}{edit}\nThe task and a hint are in {}", exercise.task())
}

fn check_all() -> Result<()> {
    let mut tests = Tests::default();
    for exercise in EXERCISES {
        let name = exercise.name;
        let start = process::limit_time(&mut tests.command(exercise, Side::Start)?).output()?;
        let message = String::from_utf8_lossy(&start.stderr);
        ensure!(
            start.status.code() == Some(1) && !message.is_empty() && !message.contains("panicked"),
            "the starting point of {name} should fail its test with a message, but gave {}\n{message}",
            start.status
        );
        let solution = tests.command(exercise, Side::Solution)?;
        process::run(solution).with_context(|| format!("the solution of {name} fails its test"))?;
        println!("ok      {name}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_exercises_and_the_tasks_are_the_same_and_name_real_files() {
        let root = workspace::root();
        assert_eq!(fs::read_dir(root.join("exercises/tasks")).unwrap().count(), EXERCISES.len());
        for exercise in EXERCISES {
            let task = fs::read_to_string(root.join(exercise.task())).unwrap();
            assert!(task.contains(&format!("cargo xtask exercise {}\n", exercise.name)), "{task}");
            assert!(exercise.starting_point().is_none_or(|file| task.contains(&file)), "{task}");
            for path in task.split('`').filter(|word| word.starts_with("exercises/")) {
                assert!(root.join(path).exists(), "{path}");
            }
        }
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = find("hoisting").err().unwrap().to_string();
        assert!(message.starts_with("there is no exercise `hoisting`; the known ones are: tier-timeline, "));
    }
}
