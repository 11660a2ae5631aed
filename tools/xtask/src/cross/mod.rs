//! `cargo xtask cross`: builds for another architecture, and runs the checks under qemu-user.

mod conda;
mod sysroot;
mod toolchain;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

pub use self::toolchain::Architecture;
use self::toolchain::Toolchain;
use crate::engine::Engine;
use crate::{checks, lox, octane, workspace};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Check {
    /// The conformance kit, whole programs included
    Kit,
    /// Our own scripts, in every tier setting
    Scripts,
    /// All tests of the engine, the runtime and the shared backend code, the scripts among them
    Tests,
    /// The Lox suite, if PATAS_LOX_SUITE names it
    Lox,
    /// Octane's own checks
    Octane,
}

#[derive(clap::Args)]
pub struct Options {
    architecture: Architecture,
    /// What to run [default: kit, tests, lox and octane; for riscv64, kit and lox]
    checks: Vec<Check>,
    /// Octane's programs to check
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_values = octane::PROGRAMS)]
    #[arg(value_parser = PossibleValuesParser::new(octane::PROGRAMS))]
    programs: Vec<String>,
    /// The cargo profile to build with
    #[arg(long, default_value = "release")]
    profile: String,
    /// Only print the Debian packages that are needed and not installed
    #[arg(long)]
    missing: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let (toolchain, profile) = (options.architecture.toolchain(), options.profile.as_str());
    if options.missing {
        println!("{}", toolchain.missing_packages().join(" "));
        return Ok(());
    }
    let patas = engine(options.architecture, profile)?;
    let usual: &[_] = match options.architecture {
        Architecture::Aarch64 | Architecture::Armv7 => &[Check::Kit, Check::Tests, Check::Lox, Check::Octane],
        // The tests of `patas` know only its own backends.
        Architecture::Riscv64 => &[Check::Kit, Check::Lox],
    };
    let checks = if options.checks.is_empty() { usual } else { &options.checks };
    let outcomes = checks.iter().map(|check| match check {
        Check::Kit => conform(&toolchain, &patas),
        Check::Scripts => test(&toolchain, profile, "-p patas --test scripts"),
        Check::Tests => test(&toolchain, profile, TESTS),
        Check::Lox => lox::check_suite(lox::suite_from_environment().as_deref(), || Ok(patas.clone())),
        Check::Octane => checks::check_programs(&patas, &options.programs),
    });
    // One that fails does not stop the others, since all of them take most of an hour.
    let failures = outcomes.filter_map(Result::err).inspect(|error| eprintln!("error: {error:#}")).count();
    ensure!(failures == 0, "{failures} of {} checks failed", checks.len());
    Ok(())
}

/// Tests that start processes cannot run under an emulator that the kernel does not know.
const TESTS: &str = "-p patas -p patas-backend -p patas-heap -p patas-regex -p patas-vm --tests";

/// Builds `patas` for an architecture, to run under qemu.
pub fn engine(architecture: Architecture, profile: &str) -> Result<Engine> {
    let toolchain = architecture.toolchain();
    let missing = toolchain.missing_packages().join(" ");
    ensure!(missing.is_empty(), "{} needs these Debian packages: {missing}", toolchain.triple);
    let program = workspace::build_executable(toolchain.cargo("build", profile)?.args(toolchain.engine))?;
    Ok(Engine::patas(program).under(toolchain.runner()?))
}

/// The kit itself runs on the host.
fn conform(toolchain: &Toolchain, patas: &Engine) -> Result<()> {
    let mut kit = workspace::cargo();
    let [package, example] = toolchain.kit;
    kit.args(["run", "--package", package, "--example", example, "--"]);
    kit.args(["--runner", &toolchain.runner()?.join(" "), "--"]).arg(&patas.program).arg("run");
    workspace::run(&mut kit)
}

fn test(toolchain: &Toolchain, profile: &str, selection: &str) -> Result<()> {
    let mut cargo = toolchain.cargo("test", profile)?;
    if toolchain.triple.starts_with("armv7") {
        // A 32-bit process has address space for only a few engines at once.
        cargo.env("RUST_TEST_THREADS", "1");
    }
    workspace::run(cargo.arg("--no-fail-fast").args(selection.split(' ')))
}
