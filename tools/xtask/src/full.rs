//! `cargo xtask full`: every check. One that fails does not stop the others, since all of them take hours.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::workspace;

const CARGO_COMMANDS: [&str; 15] = [
    "xtask octane",
    "xtask libraries",
    "xtask idioms",
    "xtask test262",
    "xtask memory",
    "xtask passes",
    "xtask limits",
    "xtask fuzz --time 3m",
    "xtask fuzz-parsers --seconds 30",
    "xtask lox",
    "test --workspace --release",
    "xtask package",
    "xtask cross aarch64",
    "xtask cross armv7",
    "xtask cross riscv64",
];

pub fn run() -> Result<()> {
    let mut checks = vec![(".ci/run".to_owned(), Command::new(workspace::root().join(".ci/run")))];
    checks.extend(CARGO_COMMANDS.map(|arguments| {
        let mut cargo = workspace::cargo();
        cargo.args(arguments.split(' '));
        (format!("cargo {arguments}"), cargo)
    }));

    let (mut summary, mut failures) = (String::new(), 0);
    for (name, command) in &mut checks {
        println!("==> {name}");
        let started = Instant::now();
        let passed = workspace::run(command).inspect_err(|error| eprintln!("error: {error:#}")).is_ok();
        let verdict = if passed { "ok" } else { "FAILED" };
        summary += &format!("{verdict:8}{:5} s  {name}\n", started.elapsed().as_secs());
        failures += usize::from(!passed);
    }
    print!("\n{summary}");
    ensure!(failures == 0, "{failures} of {} checks failed", checks.len());
    Ok(())
}
