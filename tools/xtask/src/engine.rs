//! The JavaScript shells that we can run, and how each wants to be called.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::{process, workspace};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Peer {
    Node,
    Jsc,
    Js102,
    Qjs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Patas,
    Peer(Peer),
}

#[derive(Clone)]
pub struct Engine {
    pub shell: Shell,
    pub program: PathBuf,
    flags: Vec<String>,
    /// An emulator and its arguments, if the program needs one.
    runner: Vec<String>,
}

impl Engine {
    pub fn patas(program: PathBuf) -> Self {
        Self { shell: Shell::Patas, program, flags: Vec::new(), runner: Vec::new() }
    }

    pub fn peer(peer: Peer, program: PathBuf) -> Self {
        Self { shell: Shell::Peer(peer), ..Self::patas(program) }
    }

    pub fn under(self, runner: Vec<String>) -> Self {
        Self { runner, ..self }
    }

    pub fn is_emulated(&self) -> bool {
        !self.runner.is_empty()
    }

    /// The same engine with more flags, which spaces separate.
    pub fn with_flags(&self, flags: &str) -> Self {
        let mut engine = self.clone();
        engine.flags.extend(flags.split_whitespace().map(str::to_owned));
        engine
    }

    /// The same engine with the global function `read`, which only QuickJS lacks.
    pub fn with_read(&self) -> Self {
        let mut engine = self.clone();
        if self.shell == Shell::Peer(Peer::Qjs) {
            let shell = workspace::driver("qjs-shell.js").display().to_string();
            engine.flags.extend(["--std".to_owned(), "--include".to_owned(), shell]);
        }
        engine
    }

    pub fn name(&self) -> &'static str {
        match self.shell {
            Shell::Patas => "Patas",
            Shell::Peer(Peer::Node) => "V8",
            Shell::Peer(Peer::Jsc) => "JavaScriptCore",
            Shell::Peer(Peer::Js102) => "SpiderMonkey",
            Shell::Peer(Peer::Qjs) => "QuickJS",
        }
    }

    /// What `patas list` prints.
    pub fn list(&self, parts: &str) -> Result<String> {
        let mut command = self.bare_command();
        command.args(["list", parts]);
        Ok(process::run(command)?.output)
    }

    /// The `usual` sets of flags, and then each of `others` with each backend that is not the default.
    pub fn settings(&self, usual: &[&str], others: &[&str]) -> Result<Vec<String>> {
        let mut settings: Vec<_> = usual.iter().map(|&flags| flags.to_owned()).collect();
        for backend in self.list("backends")?.lines().skip(1).filter_map(|line| line.split(' ').next()) {
            settings.extend(others.iter().map(|flags| format!("--backend {backend} {flags}")));
        }
        Ok(settings)
    }

    pub fn version(&self) -> Result<String> {
        let arguments: &[&str] = match self.shell {
            Shell::Patas | Shell::Peer(Peer::Js102) => &["--version"],
            Shell::Peer(Peer::Node) => &["--print", "`${process.versions.v8} in Node ${process.version}`"],
            Shell::Peer(Peer::Jsc) => return Ok("does not tell its version".to_owned()),
            Shell::Peer(Peer::Qjs) => &["--help"],
        };
        // Only the text matters: `qjs --help` exits with 1.
        let output = Command::new(&self.program).args(arguments).output();
        let output = output.with_context(|| format!("cannot run {}", self.program.display()))?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned())
    }

    /// Runs a global script, in a process of its own.
    pub fn run(&self, script: &Path) -> Result<process::Finished> {
        process::run(self.command(script))
    }

    /// What starts it, with no flags.
    pub fn words(&self) -> Vec<String> {
        [&self.runner[..], &[self.program.display().to_string()]].concat()
    }

    fn bare_command(&self) -> Command {
        let words = self.words();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    }

    pub fn command(&self, script: &Path) -> Command {
        let mut command = self.shell_command();
        command.arg(script);
        command
    }

    /// It lacks only the files to run.
    pub fn shell_command(&self) -> Command {
        let mut command = self.bare_command();
        match self.shell {
            Shell::Patas => command.arg("run").args(&self.flags),
            Shell::Peer(Peer::Node) => command.args(&self.flags).arg(workspace::driver("node-shell.js")),
            Shell::Peer(_) => command.args(&self.flags),
        };
        command
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Peers")]
pub struct PeerOptions {
    /// Compare with just these, or with none if the list is left out [default: all that are found]
    #[arg(long, value_name = "A,B", value_delimiter = ',', num_args = 0..=1)]
    peers: Option<Vec<Peer>>,
    /// V8's shell [default: from PATH]
    #[arg(long, value_name = "PATH", env = "PATAS_BENCH_NODE")]
    node: Option<PathBuf>,
    /// JavaScriptCore's shell [default: from PATH]
    #[arg(long, value_name = "PATH", env = "PATAS_BENCH_JSC")]
    jsc: Option<PathBuf>,
    /// SpiderMonkey's shell [default: from PATH]
    #[arg(long, value_name = "PATH", env = "PATAS_BENCH_JS102")]
    js102: Option<PathBuf>,
    /// QuickJS's shell [default: from PATH]
    #[arg(long, value_name = "PATH", env = "PATAS_BENCH_QJS")]
    qjs: Option<PathBuf>,
}

impl PeerOptions {
    /// A peer that was asked for by name must be there.
    pub fn find(&self) -> Result<Vec<Engine>> {
        let mut engines = Vec::new();
        for &peer in self.peers.as_deref().unwrap_or(Peer::value_variants()) {
            let (name, given) = match peer {
                Peer::Node => ("node", &self.node),
                Peer::Jsc => ("jsc", &self.jsc),
                Peer::Js102 => ("js102", &self.js102),
                Peer::Qjs => ("qjs", &self.qjs),
            };
            let program = given.clone().or_else(|| on_path(name));
            if program.is_some() || self.peers.is_some() {
                let program =
                    program.with_context(|| format!("{name} is not on PATH: give --{name} PATH"))?;
                engines.push(Engine::peer(peer, program));
            }
        }
        Ok(engines)
    }
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}
