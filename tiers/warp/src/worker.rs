//! The helper thread. It shares nothing with the runtime, so it may safely outlive it.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use patas_bytecode::Pc;
use patas_jit::feedback::Feedback;
use patas_jit::{CompileError, Optimised, Optimiser};

pub struct Job {
    pub feedback: Feedback,
    pub loop_header: Option<Pc>,
    pub optimiser: Optimiser,
}

/// The code, or why there is none.
pub type Outcome = Result<Optimised, CompileError>;

impl Job {
    pub fn run(self) -> Outcome {
        self.optimiser.compile(|| crate::build(self.feedback, self.loop_header), |_, _| {})
    }
}

/// Runs jobs in the order that they are sent. The thread ends soon after this is dropped.
pub struct Worker {
    jobs: Sender<Job>,
    outcomes: Receiver<Outcome>,
}

impl Worker {
    pub fn start(tier: &str) -> Option<Self> {
        let ((jobs, inbox), (outbox, outcomes)) = (channel::<Job>(), channel());
        let work = move || inbox.iter().try_for_each(|job| outbox.send(job.run()).ok());
        thread::Builder::new().name(format!("patas-{tier}")).spawn(work).ok()?;
        Some(Self { jobs, outcomes })
    }

    pub fn send(&self, job: Job) {
        self.jobs.send(job).expect("the worker lives as long as its channel");
    }

    pub fn finished(&self) -> Option<Outcome> {
        self.outcomes.try_recv().ok()
    }
}
