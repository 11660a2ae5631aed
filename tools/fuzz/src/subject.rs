//! The engine under test, as a command.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use process_control::{ChildExt, Control};

use crate::Error;

/// A command that was made with `patas_cli::main`, and the parts that it says it has.
#[derive(Clone, Debug)]
pub struct Subject {
    command: Vec<String>,
    /// Slowest first.
    pub(crate) tiers: Vec<String>,
    /// Those that run and can be left out.
    pub(crate) passes: Vec<String>,
    pub(crate) backends: Vec<String>,
    pub(crate) allocators: Vec<String>,
    /// Each with its default.
    pub(crate) settings: Vec<(String, String)>,
}

/// All that can be seen of one run.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub end: End,
    pub output: String,
    pub errors: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Status(i64),
    /// By a signal, or by a panic.
    Crash,
    /// It was stopped at its time limit.
    Hang,
}

const PANIC_STATUS: i64 = 101;
const WRONG_CALL_STATUS: i64 = 2;
/// For a run that has next to nothing to do.
pub(crate) const PROBE_LIMIT: Duration = Duration::from_secs(60);

/// A miscompiled loop may print, or allocate, without end.
const MOST_OUTPUT_BYTES: usize = 16 << 20;
const HEAP_LIMIT: &str = "--max-heap=200M";

fn first_bytes() -> impl FnMut(&[u8]) -> io::Result<bool> {
    let mut total = 0usize;
    move |bytes| {
        total = total.saturating_add(bytes.len());
        Ok(total <= MOST_OUTPUT_BYTES)
    }
}

/// Runs a command to its end, or stops it at `limit`.
pub(crate) fn run(words: &[&str], limit: Duration) -> Result<Outcome, Error> {
    let failed = |why: String| Error::Command { command: words.join(" "), why };
    let (program, arguments) = words.split_first().ok_or_else(|| failed("it is empty".to_owned()))?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let ran = command.spawn().and_then(|child| {
        let control =
            child.controlled_with_output().stdout_filter(first_bytes()).stderr_filter(first_bytes());
        control.time_limit(limit).terminate_for_timeout().wait()
    });
    let Some(ran) = ran.map_err(|why| failed(why.to_string()))? else {
        return Ok(Outcome { end: End::Hang, output: String::new(), errors: String::new() });
    };
    let [output, errors] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    match ran.status.code() {
        Some(WRONG_CALL_STATUS) => Err(failed(errors.trim_end().to_owned())),
        None | Some(PANIC_STATUS) => {
            Ok(Outcome { end: End::Crash, output, errors: format!("{errors}{}\n", ran.status) })
        }
        Some(status) => Ok(Outcome { end: End::Status(status), output, errors }),
    }
}

impl Subject {
    /// `command` is the program, after any emulator and that one's arguments.
    pub fn new(command: impl IntoIterator<Item: Into<String>>) -> Result<Self, Error> {
        let command: Vec<String> = command.into_iter().map(Into::into).collect();
        let list = |parts| {
            let words: Vec<_> = command.iter().map(String::as_str).chain(["list", parts]).collect();
            let Outcome { end, output, errors } = run(&words, PROBE_LIMIT)?;
            if end != End::Status(0) {
                return Err(Error::Command { command: words.join(" "), why: errors });
            }
            Ok(output
                .lines()
                .map(|line| line.split_whitespace().map(str::to_owned).collect())
                .collect::<Vec<Vec<_>>>())
        };
        let names = |rows: Vec<Vec<String>>| {
            rows.into_iter().filter_map(|row| row.into_iter().next()).collect::<Vec<_>>()
        };

        let mut passes = list("passes")?;
        passes.retain(|row| row.last().is_some_and(|word| word != "(required)" && word != "request)"));
        let settings =
            list("settings")?.into_iter().filter_map(|row| Some((row.first()?.clone(), row.get(1)?.clone())));
        Ok(Self {
            tiers: names(list("tiers")?),
            passes: names(passes),
            backends: names(list("backends")?),
            allocators: names(list("allocators")?),
            settings: settings.collect(),
            command,
        })
    }

    /// Whether it takes files with this extension.
    pub(crate) fn knows(&self, extension: &str) -> bool {
        self.call(&["repl", "--language", extension], PROBE_LIMIT).is_ok()
    }

    /// The options of the reference: the interpreter alone, with the generic function of every site.
    pub(crate) fn reference_flags(&self) -> Vec<String> {
        let interpreter = self.tiers.first().map_or("", String::as_str);
        vec![
            format!("--tiers={interpreter}"),
            "--set=sites.max_stubs=0".to_owned(),
            "--set=sites.max_intrinsic_stubs=0".to_owned(),
        ]
    }

    pub(crate) fn run(&self, flags: &[String], file: &Path, limit: Duration) -> Result<Outcome, Error> {
        let file = file.to_string_lossy();
        let arguments = ["run", "--test-hooks", HEAP_LIMIT]
            .into_iter()
            .chain(flags.iter().map(String::as_str))
            .chain([&*file]);
        self.call(&arguments.collect::<Vec<_>>(), limit)
    }

    fn call(&self, arguments: &[&str], limit: Duration) -> Result<Outcome, Error> {
        run(
            &self.command.iter().map(String::as_str).chain(arguments.iter().copied()).collect::<Vec<_>>(),
            limit,
        )
    }
}
