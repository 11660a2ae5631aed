//! The grammar of the command line. The comments here are its help text.

use clap::{Args, Parser, ValueEnum};
use patas::Stage;

use crate::compare::Compare;
use crate::opt::Opt;
use crate::options::{EngineOptions, RunOptions};
use crate::profiles::ReportOptions;
use crate::programs::ProgramArguments;
use crate::shell::ShellOptions;

/// Runs programs in a speculative, tiered JIT compiler, and shows what it does with them
#[derive(Parser)]
#[command(name = "patas", version, defer = true)]
pub enum Command {
    /// Run programs, one after another, with one set of globals
    Run {
        #[command(flatten)]
        programs: ProgramArguments,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Run programs, and report what the JIT did, when, why, and what it cost
    Inspect {
        #[command(flatten)]
        report: ReportOptions,
        #[command(flatten)]
        programs: ProgramArguments,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Run a piece of code, and print its value
    Eval {
        /// The source text
        #[arg(allow_hyphen_values = true)]
        code: String,
        #[command(flatten)]
        session: Session,
    },
    /// Read code line by line, and print each value; `patas` alone does this too
    Repl(Session),
    /// List what this engine is made of
    List {
        /// What to list
        parts: Parts,
        #[command(flatten)]
        options: EngineOptions,
    },
    /// Run programs under two sets of options, and show the difference in IR, compile time and run time
    Compare(Compare),
    /// Run programs with their output muted, then print one stage of compiling a function
    Dump {
        #[command(flatten)]
        programs: ProgramArguments,
        /// The function, with the line that it starts on if others share its name
        #[arg(long, value_name = "NAME[:LINE]")]
        function: String,
        /// bytecode, cache, baseline, mir, mir:PASS, lir, lir:PASS, lir:regalloc or asm
        #[arg(long)]
        stage: Stage,
        /// The machine to compile for: a triple, or a name from `patas list targets` [default: this one]
        #[arg(long, value_name = "TRIPLE")]
        target: Option<String>,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Read MIR text, run the passes that --passes names, and print MIR text
    Opt(Opt),
}

#[derive(Args)]
pub struct Session {
    /// The language, by the extension of its files, such as lox [default: the engine's first]
    #[arg(long, value_name = "EXTENSION")]
    pub language: Option<String>,
    #[command(flatten)]
    pub shell: ShellOptions,
    #[command(flatten)]
    pub options: RunOptions,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Parts {
    /// Each pass once
    Passes,
    /// Every step from MIR to registers, in order
    Pipeline,
    /// What --set can change, with its value
    Settings,
    /// What --regalloc can choose
    Allocators,
    /// What --backend can choose
    Backends,
    /// What --tiers can choose
    Tiers,
    /// What --target can choose
    Targets,
    /// The instructions of bytecode
    Bytecode,
    /// The ops of MIR and of stubs
    Mir,
    /// The instructions of LIR
    Lir,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Command;

    /// A command gets its arguments only when it is used.
    fn built_commands() -> Vec<clap::Command> {
        let mut all = Command::command();
        all.build();
        all.get_subcommands().cloned().collect()
    }

    /// A doc comment on a group of options would take its place.
    #[test]
    fn every_command_keeps_its_own_description() {
        for (listed, built) in Command::command().get_subcommands().zip(built_commands()) {
            assert_eq!(listed.get_about(), built.get_about());
        }
    }

    #[test]
    fn every_argument_of_every_command_has_help() {
        for command in built_commands() {
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "`{}` of `{command}`", argument.get_id());
            }
        }
    }

    #[test]
    fn only_options_for_passes_stand_under_their_heading() {
        for command in built_commands() {
            for argument in command.get_arguments().filter(|it| it.get_help_heading() == Some("Passes")) {
                let name = argument.get_id().as_str();
                assert!(name.contains("pass") || name == "verify_text", "`{name}` of `{command}`");
            }
        }
    }
}
