//! The files that a run leaves: profiles, a snapshot, and the inspector's report.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;
use patas::bytecode::counted;
use patas::profile::{AllocationProfiler, CpuProfiler, Pace, PerfLog};
use patas::{Builder, Engine};
use patas_inspector::report::Finding;
use patas_inspector::{Recorder, Recording, Report};

use crate::failure::Failure;
use crate::outputs::{Opener, Output};

#[derive(Args)]
#[command(next_help_heading = "Profiles")]
pub struct ProfileOptions {
    /// Sample the stack, and write a .cpuprofile for Chrome's DevTools
    #[arg(long, value_name = "FILE")]
    cpu_prof: Option<PathBuf>,
    /// Sample allocations, and write a .heapprofile
    #[arg(long, value_name = "FILE")]
    heap_prof: Option<PathBuf>,
    /// At the end, write all that is alive as a .heapsnapshot
    #[arg(long, value_name = "FILE")]
    heap_snapshot: Option<PathBuf>,
    /// Name generated code for Linux perf, in /tmp/perf-PID.map and ./jit-PID.dump
    #[arg(long)]
    perf: bool,
}

#[derive(Args, Default)]
#[group(required = true)]
pub struct ReportOptions {
    /// Write the report as one page that works offline
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// Write the same data as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the graphs of MIR for Mozilla's iongraph
    #[arg(long, value_name = "FILE")]
    iongraph: Option<PathBuf>,
}

/// What a command wants besides its [`ProfileOptions`].
#[derive(Default)]
pub struct Subject {
    /// The paths of the programs.
    pub programs: Vec<String>,
    pub report: ReportOptions,
}

struct Outputs<'a> {
    cpu: Output<'a>,
    allocations: Output<'a>,
    snapshot: Output<'a>,
    page: Output<'a>,
    json: Output<'a>,
    iongraph: Output<'a>,
}

impl Outputs<'_> {
    fn report_paths(&self) -> impl Iterator<Item = &Path> {
        [&self.page, &self.json, &self.iongraph].into_iter().filter_map(Output::path)
    }

    fn is_empty(&self) -> bool {
        let others = [&self.cpu, &self.allocations, &self.snapshot].into_iter().filter_map(Output::path);
        self.report_paths().chain(others).next().is_none()
    }
}

/// A report has both profiles in it.
enum Samplers {
    Report(Recorder),
    Apart(Option<CpuProfiler>, Option<AllocationProfiler>),
}

/// What is watching a run.
pub struct Profiles<'a> {
    samplers: Samplers,
    perf: Option<Rc<PerfLog>>,
    outputs: Outputs<'a>,
    programs: &'a [String],
}

impl<'a> Profiles<'a> {
    pub fn start(
        builder: &Builder,
        engine: &mut Engine,
        options: &'a ProfileOptions,
        subject: &'a Subject,
    ) -> Result<Self, Failure> {
        let mut opener = Opener::new(builder, &subject.programs);
        let outputs = Outputs {
            cpu: opener.open(&options.cpu_prof)?,
            allocations: opener.open(&options.heap_prof)?,
            snapshot: opener.open(&options.heap_snapshot)?,
            page: opener.open(&subject.report.output)?,
            json: opener.open(&subject.report.json)?,
            iongraph: opener.open(&subject.report.iongraph)?,
        };
        let mut start = || {
            if !outputs.is_empty() {
                interrupt_at_control_c(engine).map_err(io::Error::other)?;
            }
            let perf = options.perf.then(|| engine.log_for_perf(Path::new("."))).transpose()?;
            let samplers = match outputs.report_paths().next() {
                Some(_) => Samplers::Report(Recorder::start(engine)?),
                None => Samplers::Apart(
                    outputs.cpu.path().map(|_| engine.profile_cpu(Pace::EASING)).transpose()?,
                    outputs.allocations.path().map(|_| engine.profile_allocations()).transpose()?,
                ),
            };
            io::Result::Ok((samplers, perf))
        };
        let (samplers, perf) = start().map_err(|why| Failure::System(format!("cannot profile: {why}")))?;
        Ok(Self { samplers, perf, outputs, programs: &subject.programs })
    }

    /// Writes all the files that it can, and gives the first failure.
    pub fn finish(self, engine: &mut Engine) -> Result<(), Failure> {
        // What the program has left on the stack would pass for a leak.
        if !self.outputs.is_empty() {
            patas::heap::wipe_dead_stack();
        }
        self.write_files(engine)
    }

    #[inline(never)]
    fn write_files(self, engine: &mut Engine) -> Result<(), Failure> {
        let (outputs, mut outcomes) = (&self.outputs, Vec::new());
        let (cpu, allocations) = match self.samplers {
            Samplers::Apart(cpu, allocations) => (
                cpu.map(|it| engine.finish_cpu_profile(it)),
                allocations.map(|it| engine.stop_allocation_profile(it)),
            ),
            Samplers::Report(recorder) => {
                let Recording { report, cpu, allocations } =
                    recorder.finish(engine, &self.programs.join(", "));
                outcomes.push(outputs.page.write(|file| report.write_page(file)));
                outcomes.push(outputs.json.write(|file| report.write_json(file)));
                outcomes.push(outputs.iongraph.write(|file| report.write_iongraph(file)));
                eprint!("{}", summary(&report));
                (Some(cpu), Some(allocations))
            }
        };
        outcomes.extend(cpu.map(|profile| outputs.cpu.write(|file| profile.write(file))));
        outcomes.extend(allocations.map(|profile| outputs.allocations.write(|file| profile.write(file))));
        outcomes.push(outputs.snapshot.write(|file| engine.write_heap_snapshot(file)));
        let logged = self.perf.map_or(Ok(()), |log| log.check());
        outcomes.push(logged.map_err(|why| Failure::System(format!("cannot write for perf: {why}"))));
        outcomes.into_iter().collect()
    }
}

/// So that a program which is too slow to wait for still leaves its files. A second one ends the process.
fn interrupt_at_control_c(engine: &Engine) -> Result<(), ctrlc::Error> {
    const STATUS: i32 = 128 + libc::SIGINT;
    let mut interrupter = Some(engine.interrupter());
    ctrlc::set_handler(move || interrupter.take().unwrap_or_else(|| std::process::exit(STATUS)).interrupt())
}

fn summary(report: &Report) -> String {
    const MOST_FINDINGS: usize = 3;
    let line = |finding: &Finding| {
        let share = 100.0 * finding.time.0 / report.time.0;
        format!("{share:5.1}%  {}  {}\n", report.file_and_line(finding.place), finding.title)
    };
    let heading = match report.findings.is_empty() {
        true => format!("No findings in {}.\n", counted(report.samples, "sample", "samples")),
        false => "The first findings, by the share of the time that is at stake:\n".to_owned(),
    };
    report.findings.iter().take(MOST_FINDINGS).map(line).fold(heading, |text, line| text + &line)
}
