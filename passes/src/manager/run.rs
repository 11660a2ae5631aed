//! The loop that runs a pipeline, and the wrapper around each pass.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::twin::Twin;
use super::{Context, Entry, Ir, Pipeline, PipelineError, Remark, Step};

/// A group that has not settled after this many rounds is left as it is. Its passes may be undoing each other.
const MAX_ROUNDS: usize = 16;

/// What a run does besides optimising. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Verify the input, and the IR after each pass.
    pub verify: bool,
    /// Check that MIR text reads back unchanged before and after each pass, and that the pass gives the same
    /// text from what was read as from the module itself.
    pub verify_text: bool,
    /// Have passes write what they find out into the graph's `notes`, which listings show.
    pub notes: bool,
    /// Collect [`Remark`]s.
    pub remarks: bool,
    /// After this many runs of optional passes, run only the required ones.
    pub limit: Option<usize>,
}

/// What happened while a pipeline ran.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Empty unless [`Options::remarks`] asked for them.
    pub remarks: Vec<Remark>,
    /// In order. A pass of a repeated group has one for each round.
    pub runs: Vec<PassRun>,
}

/// One run of one pass.
#[derive(Clone, Copy, Debug)]
pub struct PassRun {
    /// Its name.
    pub pass: &'static str,
    /// Whether it counts toward [`Options::limit`].
    pub is_optional: bool,
    /// Wall time in the pass itself, without verification.
    pub time: Duration,
}

/// The first line of each message sums it up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The passes are in an order that one of them forbids, so none ran.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    /// The input did not verify, for this reason.
    #[error("the IR was broken before any pass ran: {0}")]
    BadInput(String),
    /// The verifier found `problem` after `pass`. `before` is the text of the IR that the pass was given.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("the pass `{pass}` broke the IR: {problem}\n\nBefore `{pass}`, the IR was:\n\n{before}")]
    Broke { pass: &'static str, problem: String, before: String },
    /// [`Options::verify_text`] found `problem` at `pass`.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("MIR text is not true to the module at the pass `{pass}`: {problem}")]
    Text { pass: &'static str, problem: String },
    /// `pass` panicked with `message`.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    #[error("the pass `{pass}` panicked: {message}")]
    Panicked { pass: &'static str, message: String },
}

/// Does `work`, and gives the message of its panic if it has one.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let message = |payload: Box<dyn Any + Send>| match payload.downcast::<String>() {
        Ok(text) => *text,
        Err(payload) => payload.downcast_ref::<&str>().map_or("no message", |text| text).to_owned(),
    };
    catch_unwind(AssertUnwindSafe(work)).map_err(message)
}

impl Pipeline {
    /// Runs the passes that work on this kind of IR. After a failure, the IR is of no use.
    pub fn run<I: Ir>(&self, ir: &mut I, options: Options) -> Result<Report, Failure> {
        self.run_observed(ir, options, |_, _| {})
    }

    /// Like [`run`](Self::run), and shows `observe` the name of each pass with the IR as that pass left it.
    pub fn run_observed<I: Ir>(
        &self,
        ir: &mut I,
        options: Options,
        mut observe: impl FnMut(&'static str, &I),
    ) -> Result<Report, Failure> {
        self.check()?;
        if options.verify {
            ir.check(true).map_err(Failure::BadInput)?;
        }
        let mut runner = Runner {
            ir,
            context: Context::new(options),
            runs: Vec::new(),
            twin: None,
            observe: &mut observe,
        };
        for step in self.steps.iter().filter(|step| I::recover(&step.passes()[0].pass).is_some()) {
            match step {
                Step::Once(pass) => runner.once(pass)?,
                Step::UntilStable(passes) => runner.until_stable(passes)?,
            }
        }
        Ok(Report { remarks: runner.context.remarks, runs: runner.runs })
    }
}

struct Runner<'a, I> {
    ir: &'a mut I,
    context: Context,
    runs: Vec<PassRun>,
    twin: Option<Twin<I>>,
    observe: &'a mut dyn FnMut(&'static str, &I),
}

impl<I: Ir> Runner<'_, I> {
    fn until_stable(&mut self, passes: &[Entry]) -> Result<(), Failure> {
        let mut before = self.ir.state();
        for _ in 0..MAX_ROUNDS {
            passes.iter().try_for_each(|pass| self.once(pass))?;
            if std::mem::replace(&mut before, self.ir.state()) == before {
                break;
            }
        }
        Ok(())
    }

    fn once(&mut self, entry: &Entry) -> Result<(), Failure> {
        let (pass, is_optional) = (entry.name, !entry.is_required);
        match &mut self.context.options.limit {
            Some(0) if is_optional => return Ok(()),
            Some(left) if is_optional => *left -= 1,
            _ => {}
        }
        let code = I::recover(&entry.pass).expect("the passes of one step are of one level");
        let before = self.context.options.verify.then(|| self.ir.clone());
        let unfaithful = |problem| Failure::Text { pass, problem };
        if self.context.options.verify_text && self.runs.is_empty() {
            self.twin = Twin::of(self.ir.show()).map_err(unfaithful)?;
        }

        self.context.pass = pass;
        let started = Instant::now();
        catch_panic(|| code.run(self.ir, &mut self.context))
            .map_err(|message| Failure::Panicked { pass, message })?;
        self.runs.push(PassRun { pass, is_optional, time: started.elapsed() });

        if let Some(before) = before {
            // IR can be so broken that even the verifier trips over it.
            catch_panic(|| self.ir.check(false)).flatten().map_err(|problem| Failure::Broke {
                pass,
                problem,
                before: before.show(),
            })?;
        }
        if let Some(twin) = self.twin.take() {
            let run = |ir: &mut I| code.run(ir, &mut Context::new(self.context.options));
            self.twin = twin.follow(run, self.ir).map_err(unfaithful)?;
        }
        (self.observe)(pass, self.ir);
        Ok(())
    }
}
