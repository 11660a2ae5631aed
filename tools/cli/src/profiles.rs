//! The files that a run leaves: profiles, a snapshot, and the inspector's report.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;
use patas::profile::{AllocationProfiler, CpuProfiler, PerfLog};
use patas::{Builder, Engine};
use patas_inspector::{Recorder, Recording, Report};

use crate::failure::Failure;

#[derive(Args)]
#[command(next_help_heading = "Profiles")]
pub struct ProfileOptions {
    /// Sample the stack every millisecond, and write a .cpuprofile for Chrome's DevTools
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
    #[arg(skip)]
    pub title: String,
}

/// A file that was opened before the run, so that a wrong path costs no time.
struct Output<'a>(&'a Path, File);

impl<'a> Output<'a> {
    fn open(builder: &Builder, path: &'a Option<PathBuf>) -> Result<Option<Self>, Failure> {
        let Some(path) = path else { return Ok(None) };
        // Whoever forgets the name of the output gives that of a program in its place.
        if path
            .extension()
            .is_some_and(|extension| builder.language_for(&extension.to_string_lossy()).is_ok())
        {
            return Err(Failure::Call(format!(
                "will not write over {}, which is named like a program",
                path.display()
            )));
        }
        let file = File::create(path)
            .map_err(|why| Failure::Call(format!("cannot write {}: {why}", path.display())))?;
        Ok(Some(Self(path, file)))
    }
}

fn write(
    output: Option<Output>,
    content: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Failure> {
    let Some(Output(path, file)) = output else { return Ok(()) };
    let mut file = BufWriter::new(file);
    let written = content(&mut file).and_then(|()| file.flush());
    written.map_err(|why| Failure::System(format!("cannot write {}: {why}", path.display())))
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
    /// The two profiles and the snapshot, and then the three forms of the report.
    outputs: [Option<Output<'a>>; 6],
    title: &'a str,
}

impl<'a> Profiles<'a> {
    pub fn start(
        builder: &Builder,
        engine: &mut Engine,
        options: &'a ProfileOptions,
        report: &'a ReportOptions,
    ) -> Result<Self, Failure> {
        let paths = [
            &options.cpu_prof,
            &options.heap_prof,
            &options.heap_snapshot,
            &report.output,
            &report.json,
            &report.iongraph,
        ];
        let named: Vec<_> = paths.into_iter().flatten().collect();
        if let Some((_, twice)) =
            named.iter().enumerate().find(|&(index, path)| named[..index].contains(path))
        {
            return Err(Failure::Call(format!("{} is named for two outputs", twice.display())));
        }
        let mut outputs = [const { None }; 6];
        for (output, path) in outputs.iter_mut().zip(paths) {
            *output = Output::open(builder, path)?;
        }
        let mut start = || {
            let perf = options.perf.then(|| engine.log_for_perf(Path::new("."))).transpose()?;
            let samplers = match &outputs {
                [cpu, allocations, _, None, None, None] => Samplers::Apart(
                    cpu.as_ref().map(|_| engine.profile_cpu(CpuProfiler::INTERVAL)).transpose()?,
                    allocations.as_ref().map(|_| engine.profile_allocations()).transpose()?,
                ),
                _ => Samplers::Report(Recorder::start(engine)?),
            };
            io::Result::Ok((samplers, perf))
        };
        let (samplers, perf) = start().map_err(|why| Failure::System(format!("cannot profile: {why}")))?;
        Ok(Self { samplers, perf, outputs, title: &report.title })
    }

    /// Writes all the files that it can, and gives the first failure.
    pub fn finish(self, engine: &mut Engine) -> Result<(), Failure> {
        // What the program has left on the stack would pass for a leak.
        if self.outputs.iter().any(Option::is_some) {
            patas::heap::wipe_dead_stack();
        }
        self.write_files(engine)
    }

    #[inline(never)]
    fn write_files(self, engine: &mut Engine) -> Result<(), Failure> {
        let [cpu_file, allocations_file, snapshot, page, json, iongraph] = self.outputs;
        let mut outcomes = Vec::new();
        let (cpu, allocations) = match self.samplers {
            Samplers::Apart(cpu, allocations) => (
                cpu.map(|it| engine.finish_cpu_profile(it)),
                allocations.map(|it| engine.finish_allocation_profile(it)),
            ),
            Samplers::Report(recorder) => {
                let Recording { report, cpu, allocations } = recorder.finish(engine, self.title);
                outcomes.push(write(page, |file| report.write_page(file)));
                outcomes.push(write(json, |file| report.write_json(file)));
                outcomes.push(write(iongraph, |file| report.write_iongraph(file)));
                eprint!("{}", summary(&report));
                (Some(cpu), Some(allocations))
            }
        };
        outcomes.extend(cpu.map(|profile| write(cpu_file, |file| profile.write(file))));
        outcomes.extend(allocations.map(|profile| write(allocations_file, |file| profile.write(file))));
        outcomes.push(write(snapshot, |file| engine.write_heap_snapshot(file)));
        let logged = self.perf.map_or(Ok(()), |log| log.check());
        outcomes.push(logged.map_err(|why| Failure::System(format!("cannot write for perf: {why}"))));
        outcomes.into_iter().collect()
    }
}

fn summary(report: &Report) -> String {
    const MOST_FINDINGS: usize = 3;
    let line = |finding: &patas_inspector::report::Finding| {
        let share = 100.0 * finding.time.0 / report.time.0;
        format!("{share:5.1}%  {}  {}\n", report.file_and_line(finding.place), finding.title)
    };
    report.findings.iter().take(MOST_FINDINGS).map(line).collect()
}
