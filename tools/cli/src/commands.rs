//! What each command does.

use std::io::{self, Write};
use std::time::Duration;

use patas::{Builder, Engine, Language, Source, Timer};

use crate::arguments::{Command, Session};
use crate::failure::Failure;
use crate::input::{default_language, language_for};
use crate::list::list;
use crate::options::RunOptions;
use crate::profiles::{Profiles, ReportOptions, Subject};
use crate::programs::{ProgramArguments, Programs};
use crate::repl;
use crate::shell::Shell;
use crate::stats::Stats;
use crate::trace::LimitWatch;

pub fn execute(mut builder: Builder, command: Command) -> Result<(), Failure> {
    match command {
        Command::Run { programs, options } => run(builder, &programs, &options, ReportOptions::default()),
        Command::Inspect { programs, options, report } => run(builder, &programs, &options, report),
        Command::Eval { code, session } => in_session(builder, &session, |engine, shell| {
            let _timer = start_timer(engine, session.options.timeout)?;
            print(&(engine.evaluate(Source::new("<command line>", code))? + "\n"))?;
            Ok(shell.finish(engine)?)
        }),
        Command::Repl(session) => {
            in_session(builder, &session, |engine, shell| repl::run(engine, shell, session.options.timeout))
        }
        Command::List { parts, options } => print(&list(&options.configure(builder)?, parts)?),
        Command::Compare(compare) => compare.run(builder),
        Command::Opt(opt) => opt.run(builder),
        Command::Dump { programs, function, stage, target, options } => {
            let programs = Programs::read(&builder, &programs)?;
            let target = target.map(|name| builder.triple_named(&name)).transpose()?;
            // Feedback depends on when code arrives and on the program's data, so neither is left to chance.
            builder.options.main_thread = true;
            builder.options.seed.get_or_insert(0);
            with_engine(
                builder,
                programs.language,
                &options,
                &Subject { programs: programs.names(), ..Subject::default() },
                io::sink(),
                |engine| {
                    let _timer = start_timer(engine, options.timeout)?;
                    programs.run(engine)?;
                    print(&format!("{}\n", engine.dump(&function, &stage, target.as_ref())?.trim_end()))
                },
            )
        }
    }
}

fn run(
    builder: Builder,
    programs: &ProgramArguments,
    options: &RunOptions,
    report: ReportOptions,
) -> Result<(), Failure> {
    let programs = Programs::read(&builder, programs)?;
    let subject = Subject { programs: programs.names(), report };
    with_engine(builder, programs.language, options, &subject, io::stdout(), |engine| {
        let _timer = start_timer(engine, options.timeout)?;
        programs.run(engine)
    })
}

/// Does `work` in an engine for code that comes from no file.
fn in_session(
    builder: Builder,
    session: &Session,
    work: impl FnOnce(&mut Engine, &dyn Shell) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let language = match &session.language {
        Some(extension) => language_for(&builder, extension.trim_start_matches('.'))?,
        None => default_language(&builder)?,
    };
    with_engine(builder, language, &session.options, &Subject::default(), io::stdout(), |engine| {
        let shell = session.shell.install(engine)?;
        work(engine, shell)
    })
}

/// Does `work` in a new engine whose programs print to `output`, with the reports that `options` ask for.
fn with_engine(
    builder: Builder,
    language: &'static dyn Language,
    options: &RunOptions,
    subject: &Subject,
    output: impl Write + 'static,
    work: impl FnOnce(&mut Engine) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let builder = options.engine.configure(builder)?;
    let mut engine = builder.build(language)?;
    engine.set_output(output);
    options.traces.attach(&mut engine);
    let stats = options.stats.then(|| Stats::attach(&mut engine));
    let limit = builder.pass_limit.map(|limit| LimitWatch::attach(&mut engine, limit));
    let profiles = Profiles::start(&builder, &mut engine, &options.profiles, subject)?;
    let outcome = work(&mut engine);
    limit.inspect(LimitWatch::finish);
    if let Some(stats) = stats {
        eprint!("{}", stats.take().finish(&mut engine));
    }
    // What led up to an error or a time limit is worth seeing too.
    let written = profiles.finish(&mut engine);
    if let (Err(_), Err(failure)) = (&outcome, &written) {
        eprintln!("{failure}");
    }
    // The process is about to end, and the system takes memory back faster than the heap gives it.
    std::mem::forget(engine);
    outcome.and(written)
}

/// The engine's programs are stopped if the result lives for longer than `timeout`.
pub fn start_timer(engine: &Engine, timeout: Option<Duration>) -> Result<Option<Timer>, Failure> {
    let timer = timeout.map(|timeout| engine.interrupter().after(timeout)).transpose();
    timer.map_err(|why| Failure::System(format!("cannot start a timer: {why}")))
}

pub fn print(text: &str) -> Result<(), Failure> {
    io::stdout()
        .write_all(text.as_bytes())
        .map_err(|why| Failure::System(format!("cannot write output: {why}")))
}
