//! The `--trace-*` flags: each prints its share of the event stream.

use std::cell::Cell;
use std::rc::Rc;

use patas::{Engine, Event};

#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Traces {
    /// Print each compile, and the decisions that passes explain
    #[arg(long)]
    trace_opt: bool,
    /// Print each run of a pass, with its number and its time
    #[arg(long)]
    trace_passes: bool,
    /// Print each bailout, and each time that code is discarded
    #[arg(long)]
    trace_deopt: bool,
    /// Print each change to an inline cache, and each array that takes a wider form
    #[arg(long)]
    trace_ic: bool,
    /// Print each garbage collection
    #[arg(long)]
    trace_gc: bool,
}

impl Traces {
    pub fn attach(self, engine: &mut Engine) {
        // Events cost nothing only while nobody listens.
        if self == Self::default() {
            return;
        }
        engine.listen(move |event| {
            let (label, is_wanted) = match event {
                Event::Compiled { .. } | Event::Remark { .. } => ("opt", self.trace_opt),
                Event::CompileFailed { .. } => ("opt", self.trace_opt || self.trace_deopt),
                Event::Standalone { .. } => ("opt", self.trace_opt),
                Event::StubFailed { .. } => ("opt", self.trace_opt || self.trace_ic),
                Event::Bailout { .. } | Event::HandedBack { .. } | Event::Discarded { .. } => {
                    ("deopt", self.trace_deopt)
                }
                Event::Stage { .. } => ("pass", self.trace_passes),
                // The runtime has printed it already.
                Event::Fault(_) => return,
                Event::Site { .. } | Event::TooManyCases { .. } | Event::Widened { .. } => {
                    ("ic", self.trace_ic)
                }
                Event::Collected(_) => ("gc", self.trace_gc),
            };
            if is_wanted {
                // Standard error has no buffer, so this makes one write of many.
                let line = format!("[{label}] {event}\n");
                eprint!("{line}");
            }
        });
    }
}

/// Says which run of a pass was the last that `--pass-limit` allowed, or how many there were if it allowed all.
pub struct LimitWatch {
    limit: usize,
    runs: Rc<Cell<usize>>,
}

impl LimitWatch {
    pub fn attach(engine: &mut Engine, limit: usize) -> Self {
        let runs = Rc::<Cell<usize>>::default();
        let shared = runs.clone();
        engine.listen(move |event| {
            if let Event::Stage { function, name, number: Some(number), .. } = event {
                shared.set(*number);
                // At once, because the code that it made may be about to crash.
                if *number == limit {
                    eprintln!("[limit] pass run {limit}, the last, was {name} on {function}");
                }
            }
        });
        Self { limit, runs }
    }

    pub fn finish(&self) {
        if self.runs.get() < self.limit {
            eprintln!("[limit] there were only {} pass runs", self.runs.get());
        }
    }
}
