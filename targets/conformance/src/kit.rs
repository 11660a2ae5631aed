//! Says what is under test, and runs steps on it.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use patas_backend::{Backend, Compiled, Error, Options};
use patas_mir::Module;

use crate::bare::Bare;
use crate::driver::Driver;
use crate::step::Checks;
use crate::{Machine, Step, lir, mir, programs};

type CodeGenerator = Box<dyn Fn(&Module, Options) -> Result<Compiled, Error>>;

/// A backend under test, and the means to run its code. See the [front page](crate) for an example.
pub struct Kit {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) machine: Machine,
    pub(crate) code_generator: Option<CodeGenerator>,
    pub(crate) engine: Vec<String>,
}

/// Why [`Kit::run`] stopped.
#[derive(thiserror::Error)]
pub enum Failure {
    /// The fault is not the backend's.
    #[error("the kit cannot start: {0}")]
    Setup(String),
    /// The report has the case, its inputs and its disassembly.
    #[error("step `{step}` failed: {report}")]
    Step {
        /// The first that failed.
        step: Step,
        /// Several lines, for a person to read.
        report: String,
    },
}

/// As `Display`, so that `unwrap` in a test shows the report's lines.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Kit {
    /// Runs on [the machine for the backend's triple](Machine::for_triple).
    pub fn new(backend: impl Backend + 'static) -> Self {
        Self::shared(Arc::new(backend))
    }

    /// As [`new`](Self::new), for a backend as an engine's builder gives it.
    pub fn shared(backend: Arc<dyn Backend>) -> Self {
        let machine = Machine::for_triple(backend.triple());
        Self { backend, machine, code_generator: None, engine: Vec::new() }
    }

    /// Runs the code there, and not on the machine that the triple suggests.
    pub fn machine(self, machine: Machine) -> Self {
        Self { machine, ..self }
    }

    /// Takes the backend's optional instructions away, so that the shared expansions run.
    pub fn bare(self) -> Self {
        Self { backend: Arc::new(Bare(self.backend)), ..self }
    }

    /// Has `generate` compile the functions of the MIR steps. Stubs and routines stay with the backend.
    pub fn code_generator(
        self,
        generate: impl Fn(&Module, Options) -> Result<Compiled, Error> + 'static,
    ) -> Self {
        Self { code_generator: Some(Box::new(generate)), ..self }
    }

    /// The command that runs whole programs on the machine, such as `["patas", "run"]`. It takes the options of
    /// `patas run`, and the machine's runner goes before it.
    pub fn engine(self, command: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { engine: command.into_iter().map(Into::into).collect(), ..self }
    }

    /// Runs steps until one fails, and prints a line for each that passes.
    pub fn run(&self, steps: impl IntoIterator<Item = Step>) -> Result<(), Failure> {
        let driver = Driver::build(&self.machine, self.backend.conventions().pointer_bytes);
        let driver = driver.map_err(Failure::Setup)?;
        for step in steps {
            if self.engine.is_empty() && matches!(step.checks(), Checks::Programs(_)) {
                return Err(Failure::Setup(format!("step `{step}` needs an engine")));
            }
            let outcome = catch_panic(|| self.run_step(step, &driver));
            let cases = outcome.map_err(|report| Failure::Step { step, report })?;
            println!("ok      {step:16}{cases:7} cases");
        }
        Ok(())
    }

    fn run_step(&self, step: Step, driver: &Driver) -> Result<usize, String> {
        match step.checks() {
            Checks::Lir(check) => {
                let mut rig = lir::Rig::new(&*self.backend, driver);
                let written = check(&mut rig);
                // The cases before one that cannot be assembled are simpler, so their faults come first.
                rig.batch.run().and_then(|cases| written.map(|()| cases))
            }
            Checks::Mir(checks) => checks.iter().try_fold(0, |cases, check| {
                let mut rig = mir::Rig::new(self, driver)?;
                check(&mut rig)?;
                Ok(cases + rig.batch.run()?)
            }),
            Checks::Programs(check) => check(&programs::Rig { kit: self, driver }),
        }
    }
}

pub(crate) fn catch_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("it panicked: {}", message.unwrap_or_default()))
    })
}
