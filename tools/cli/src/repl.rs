//! Reads entries, runs them and prints their values.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use patas::{Engine, Report, Source};
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use crate::commands::{print, start_timer};
use crate::failure::Failure;
use crate::shell::Shell;

/// What messages call an entry.
const NAME: &str = "<repl>";
const MOST_HISTORY: usize = 1000;

impl From<ReadlineError> for Failure {
    fn from(why: ReadlineError) -> Self {
        Self::System(format!("cannot read standard input: {why}"))
    }
}

pub fn run(engine: &mut Engine, shell: &dyn Shell, timeout: Option<Duration>) -> Result<(), Failure> {
    let is_interactive = io::stdin().is_terminal();
    let mut editor = DefaultEditor::with_config(Config::builder().max_history_size(MOST_HISTORY)?.build())?;
    let history = history_file().filter(|_| is_interactive);
    // The history is a convenience, and there is none before the first session.
    history.iter().for_each(|file| _ = editor.load_history(file));

    // The lines of an entry that is not complete, and the error that says so.
    let (mut entry, mut lack) = (String::new(), None);
    loop {
        let prompt = if entry.is_empty() { "> " } else { "... " };
        match editor.readline(if is_interactive { prompt } else { "" }) {
            Ok(line) => entry = entry + &line + "\n",
            Err(ReadlineError::Interrupted) => entry.clear(),
            Err(ReadlineError::Eof) => break,
            Err(why) => return Err(why.into()),
        }
        lack = None;
        let timer = start_timer(engine, timeout)?;
        if !entry.trim().is_empty() {
            // The space tells a token that its line has cut off, such as a string, from one that reaches the end.
            match shell.evaluate(engine, Source::new(NAME, format!("{entry} "))) {
                Err(report) if wants_more(&report) => {
                    lack = Some(report);
                    continue;
                }
                Err(report) => show(report),
                Ok(value) => print(&(value + "\n"))?,
            }
            editor.add_history_entry(entry.trim_end())?;
            history.iter().for_each(|file| _ = editor.append_history(file));
        }
        entry.clear();
        drop(timer);
        let _timer = start_timer(engine, timeout)?;
        shell.catch_up(engine).unwrap_or_else(show);
    }
    lack.into_iter().for_each(show);
    let _timer = start_timer(engine, timeout)?;
    if is_interactive { Ok(()) } else { Ok(shell.finish(engine)?) }
}

/// Whether an entry failed to compile only at its very end, so that more lines may mend it.
pub fn wants_more(report: &Report) -> bool {
    report
        .excerpt
        .as_ref()
        .is_some_and(|(source, span)| &*source.name == NAME && span.end >= source.text.len())
}

fn history_file() -> Option<PathBuf> {
    env::var_os("PATAS_HISTORY").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".patas_history")))
}

fn show(report: Report) {
    eprintln!("{}", Failure::Program(report));
}
