//! `cargo xtask package`: checks that Patas works away from its checkout.
//!
//! It packages the workspace and unpacks the packages in a temporary folder. There it installs the command, and
//! runs the examples, which by then name `patas` by version alone. Last, it installs the command from git.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{process, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each example, its arguments within its own folder, and something that it prints when it has done its job.
const EXAMPLES: [(&str, &[&str], &str); 7] = [
    ("hello", &[], "warp compiled fib"),
    ("custom-pass", &["opt", "branches.mir", "--passes", "choose"], "select"),
    ("custom-rule", &["run", "clock.js", "--main-thread", "--trace-opt"], "[opt] egg"),
    ("custom-tier", &["list", "tiers"], "integer"),
    ("custom-language", &["run", "roots.pebble", "--main-thread", "--trace-opt"], "warp compiled"),
    ("custom-backend", &["dump", "sum.lox", "--function=sum", "--stage=asm", "--target=riscv64"], "addi"),
    ("mir-jit", &["x * x + 1", "12"], "145"),
];

pub fn run() -> Result<()> {
    // Cargo takes a package of one version to be the same for ever, so nothing is kept between runs.
    let temporary = tempfile::tempdir()?;
    let outside = Outside(temporary.path());
    let mut package = outside.cargo(workspace::root(), "package");
    workspace::run(package.args(["--workspace", "--allow-dirty"]))?;
    outside.unpack()?;

    outside.install("from-packages", &["--path", "."], &outside.package("patas-cli"))?;
    for (name, arguments, expected) in EXAMPLES {
        let mut example = outside.cargo(&outside.package(name), "run");
        example.args(["--quiet", "--"]).args(arguments);
        expect(name, example, expected)?;
    }
    let url = format!("file://{}", workspace::root().display());
    outside.install("from-git", &["--git", &url, "--locked", "patas-cli"], outside.0)
}

/// A folder that is in no workspace.
struct Outside<'a>(&'a Path);

impl Outside<'_> {
    /// All builds have one profile and one folder, so that they compile other people's crates once.
    fn cargo(&self, folder: &Path, subcommand: &str) -> Command {
        let mut cargo = workspace::cargo();
        cargo.current_dir(folder).arg(subcommand).env("CARGO_TARGET_DIR", self.0.join("target"));
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    fn package(&self, name: &str) -> PathBuf {
        self.0.join(format!("packages/{name}-{VERSION}"))
    }

    /// Unpacks the packages, and has cargo find each of them there in place of a registry.
    fn unpack(&self) -> Result<()> {
        let packages = self.0.join("packages");
        fs::create_dir_all(packages.join(".cargo"))?;
        let (mut patches, suffix) = (String::from("[patch.crates-io]\n"), format!("-{VERSION}.crate"));
        for entry in fs::read_dir(self.0.join("target/package"))? {
            let entry = entry?;
            let file = entry.file_name().display().to_string();
            let Some(name) = file.strip_suffix(&suffix) else { continue };
            workspace::run(Command::new("tar").arg("-xzf").arg(entry.path()).current_dir(&packages))?;
            writeln!(patches, "{name}.path = '{name}-{VERSION}'")?;
        }
        Ok(fs::write(packages.join(".cargo/config.toml"), patches)?)
    }

    fn install(&self, name: &str, source: &[&str], folder: &Path) -> Result<()> {
        let root = self.0.join(name);
        workspace::run(self.cargo(folder, "install").args(source).args(["--debug", "--root"]).arg(&root))?;
        let mut patas = Command::new(root.join("bin/patas"));
        patas.args(["run", "--main-thread", "--trace-opt"]).arg(workspace::root().join("examples/sieve.js"));
        expect(&format!("patas, installed {name}"), patas, "warp compiled countPrimes")
    }
}

fn expect(name: &str, command: Command, expected: &str) -> Result<()> {
    let output = process::run(command)?.output;
    ensure!(output.contains(expected), "{name} did not print `{expected}`\n{output}");
    println!("ok  {name}");
    Ok(())
}
