//! All that the kit must be told of a machine.

use std::process::Command;
use std::time::Duration;

use target_lexicon::{Architecture, Triple};

/// How to build a C program for a machine, and how to run one there. Each is a program and its arguments.
#[derive(Clone, Debug)]
pub struct Machine {
    /// Takes gcc's options.
    pub compiler: Vec<String>,
    /// Goes before the program's path. It is empty for the host.
    pub runner: Vec<String>,
    /// A case that takes between one and two times this much processor time has hung.
    pub patience: Duration,
}

impl Machine {
    /// The host, if it has the triple's architecture. Otherwise gcc and qemu-user, by their Debian names.
    pub fn for_triple(triple: &Triple) -> Self {
        let patience = Duration::from_secs(10);
        if triple.architecture == Triple::host().architecture {
            return Self { compiler: vec!["cc".into()], runner: Vec::new(), patience };
        }
        let family = match triple.architecture {
            Architecture::Arm(_) => "arm".into(),
            Architecture::Riscv64(_) => "riscv64".into(),
            other => other.to_string(),
        };
        Self {
            compiler: vec![format!("{family}-linux-{}-gcc", triple.environment), "-static".into()],
            runner: vec![format!("qemu-{family}")],
            patience,
        }
    }

    /// Runs `words`, a program for this machine and its arguments.
    pub(crate) fn run(&self, words: &[String]) -> Command {
        command(&[&self.runner, words].concat())
    }
}

pub(crate) fn command(words: &[String]) -> Command {
    let mut words = words.iter().map(String::as_str).filter(|word| !word.is_empty());
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

pub(crate) fn cannot_run(command: &Command, why: &std::io::Error) -> String {
    format!("cannot run `{}`: {why}", command.get_program().display())
}
