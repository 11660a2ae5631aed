//! Runs a command of the book, and gives the part of its output that is the same in each run.

use std::env;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;

use crate::process;

/// `cargo run` of a package or of an example in it. The last name is that of the executable.
static CARGO_RUN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"cargo run -q(?: --release)? -p ([\w-]+)(?: --example ([\w-]+))?(?: --( |$))?").unwrap()
});
/// Times, and sizes of machine code, which follow the processor's features. Padding goes with the digits.
static MEASURED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"( ?) *\b\d[\d,]*(?:\.\d+)? ?(?:(ns|µs|ms|s)|(bytes))\b").unwrap());

pub struct Shell<'a> {
    /// The folder that holds `patas` and the examples' executables.
    pub programs: &'a Path,
    pub folder: &'a Path,
}

impl Shell<'_> {
    pub fn run(&self, command: &str) -> Result<String> {
        let finished = self.execute(command)?;
        let mut output = without_measurements(&String::from_utf8(finished.stdout)?);
        if !finished.status.success() {
            output += &format!("[{}]\n", finished.status);
        }
        Ok(output)
    }

    /// Runs commands whose output no page shows. Gives that output only if one of them fails.
    pub fn try_out(&self, commands: &str) -> Result<Option<String>> {
        let finished = self.execute(&format!("set -e -o pipefail\n{commands}"))?;
        Ok((!finished.status.success()).then(|| String::from_utf8_lossy(&finished.stdout).into_owned()))
    }

    fn execute(&self, command: &str) -> Result<Output> {
        let mut path = vec![self.programs.to_owned(), self.programs.join("examples")];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        let mut bash = Command::new("bash");
        bash.current_dir(self.folder).env("PATH", env::join_paths(path)?).env("LC_ALL", "C.UTF-8");
        bash.arg("-c").arg(format!("exec 2>&1 </dev/null; {}", without_cargo(command)));
        Ok(process::limit_time(&mut bash).output()?)
    }
}

/// Cargo would build Patas anew for each package, because each asks for other features.
fn without_cargo(command: &str) -> String {
    let executable = |found: &regex_lite::Captures| {
        let (name, space) = (found.get(2).map_or(&found[1], |it| it.as_str()), found.get(3));
        format!("{name}{}", space.map_or("", |it| it.as_str()))
    };
    CARGO_RUN.replace_all(command, executable).into_owned()
}

fn without_measurements(output: &str) -> String {
    // Which unit a time has depends on how long it is.
    let placeholder =
        |found: &regex_lite::Captures| format!("{}… {}", &found[1], found.get(3).map_or("ms", |_| "bytes"));
    MEASURED.replace_all(output, placeholder).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_run_becomes_the_executable() {
        assert_eq!(without_cargo("cargo run -q -p one -- run a.js | head"), "one run a.js | head");
        assert_eq!(without_cargo("cargo run -q --release -p one --example two | head"), "two | head");
    }

    #[test]
    fn times_and_sizes_go_and_counts_stay() {
        assert_eq!(without_measurements("3 stubs, 1,024 bytes in    250.5µs"), "3 stubs, … bytes in … ms");
    }

    #[test]
    fn errors_and_a_failure_are_shown() {
        let shell = Shell { programs: Path::new("/"), folder: Path::new("/") };
        assert_eq!(shell.run("echo a; echo b >&2; exit 2").unwrap(), "a\nb\n[exit status: 2]\n");
    }
}
