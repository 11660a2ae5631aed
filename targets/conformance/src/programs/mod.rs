//! The steps that run whole programs, each in a process of its own, and read the engine's trace to see that
//! compiled code ran.

mod large;

use std::fs::{self, File};
use std::thread::sleep;
use std::time::{Duration, Instant};

pub(crate) use large::large_functions;

use crate::code::abridged;
use crate::driver::Driver;
use crate::machine::cannot_run;
use crate::{Checked, Kit};

/// A whole program gets this many times a case's patience, by the clock.
const PATIENCE_FACTOR: u32 = 60;

const PROGRAMS: [(&str, &str); 3] = [
    ("arithmetic.lox", include_str!("arithmetic.lox")),
    ("calls.lox", include_str!("calls.lox")),
    ("objects.lox", include_str!("objects.lox")),
];

/// Options, and what the trace must show under them.
const SETTINGS: [(&str, &[&str]); 4] = [
    ("--tiers interpreter,baseline --eager", &["baseline compiled"]),
    ("--eager --verify", &["warp compiled", "bailout in"]),
    ("--eager --gc-stress", &["warp compiled", "bailout in"]),
    ("", &["baseline compiled"]),
];

pub(crate) struct Rig<'a> {
    pub kit: &'a Kit,
    pub driver: &'a Driver<'a>,
}

struct Ran {
    /// The program's name and the options.
    title: String,
    output: String,
    trace: String,
}

impl Ran {
    fn expect(&self, output: &str, events: &[impl AsRef<str>]) -> Checked {
        let missing = events.iter().map(AsRef::as_ref).find(|event| !self.trace.contains(event));
        let problem = match missing {
            _ if self.output != output => format!("should print\n{output}and printed\n{}", self.output),
            Some(event) => format!("has no \"{event}\" in its trace"),
            None if self.trace.contains("gave up on a stub") => "has a stub that did not compile".to_owned(),
            None => return Ok(()),
        };
        Err(format!("{} {problem}\n{}", self.title, abridged(&self.trace)))
    }
}

impl Rig<'_> {
    fn run(&self, (name, source): (&str, &str), options: &str) -> Result<Ran, String> {
        let title = format!("{name} {options}");
        let mut command = self.kit.machine.run(&self.kit.engine);
        command.args(options.split_whitespace()).args(["--trace-opt", "--trace-deopt"]);
        command.arg(self.driver.write(name, source.as_bytes())?);
        // Files, since a pipe would fill up while this waits.
        let paths = [self.driver.write("output", b"")?, self.driver.write("trace", b"")?];
        let deadline = Instant::now() + self.kit.machine.patience * PATIENCE_FACTOR;
        let mut run = || {
            let mut child =
                command.stdout(File::create(&paths[0])?).stderr(File::create(&paths[1])?).spawn()?;
            while child.try_wait()?.is_none() && Instant::now() < deadline {
                sleep(Duration::from_millis(5));
            }
            let status = child.try_wait()?;
            child.kill().and_then(|()| child.wait())?;
            Ok((status, fs::read_to_string(&paths[0])?, fs::read_to_string(&paths[1])?))
        };
        let (status, output, trace) = run().map_err(|why| cannot_run(&command, &why))?;
        match status {
            Some(status) if status.success() => Ok(Ran { title, output, trace }),
            Some(status) => Err(format!("{title} ended with {status}\n{}", abridged(&trace))),
            None => Err(format!("{title} hung\n{}", abridged(&trace))),
        }
    }
}

/// The interpreter runs none of the backend's code, so it says what is right.
pub(crate) fn in_every_tier(rig: &Rig) -> Result<usize, String> {
    for program in PROGRAMS {
        let interpreted = rig.run(program, "--tiers interpreter")?;
        for (options, events) in SETTINGS {
            rig.run(program, options)?.expect(&interpreted.output, events)?;
        }
    }
    Ok(PROGRAMS.len() * SETTINGS.len())
}
