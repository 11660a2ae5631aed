//! The seam between optimised MIR and machine code.
//!
//! A [`Backend`] brings every tier by encoding single instructions. A [`CodeGenerator`] takes a whole
//! optimised module instead, and so can hand it to another compiler. Stubs, baseline code and routines stay
//! with the backend, and the generator's code must get along with theirs.

use std::sync::Arc;

use patas_lir::Function;
use patas_mir::Module;

use crate::{Allocator, Backend, Compilation, Compiled, Error, Options};

/// One module to make code for.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// It would pass its verifier, and has no hints left.
    pub module: &'a Module,
    /// The maker of the code that this code will call, and be called by.
    pub backend: &'a dyn Backend,
    /// The one that the user chose. A generator that has its own ignores it.
    pub allocator: &'a dyn Allocator,
    /// The checks and listings that are wanted.
    pub options: Options,
}

/// What the driver of a compile does for a generator. `()` does nothing.
pub trait Stages {
    /// Ends any stage that is running, and starts another. Its time, or its panic, is reported by this name.
    fn begin(&mut self, _name: &'static str) {}

    /// Ends any stage that is running, and runs the pipeline's passes over LIR.
    fn optimise(&mut self, _lir: &mut Function) -> Result<(), Error> {
        Ok(())
    }
}

impl Stages for () {}

/// Makes machine code from a whole optimised module. [`Native`] is the standard one.
///
/// A [`Backend`] encodes single instructions for every tier. A generator serves optimised code alone, and so can
/// hand the module to another compiler. `patas::Builder::generator` adds one to an engine.
pub trait CodeGenerator: Send + Sync {
    /// What `--backend` calls it.
    fn name(&self) -> &'static str;

    /// One line on how it works.
    fn description(&self) -> &'static str;

    /// Refuses a backend whose code it cannot get along with.
    fn check(&self, _backend: &dyn Backend) -> Result<(), Error> {
        Ok(())
    }

    /// The code must follow the [conventions](Backend::conventions), make a standard frame before it calls,
    /// and have a record for each call and exit. While a call can collect, the frame or the registers must
    /// hold an address inside each cell that the code will use again.
    fn generate(&self, job: Job<'_>, stages: &mut dyn Stages) -> Result<Compiled, Error>;
}

/// Lowers, allocates registers and has the backend encode the result.
#[derive(Clone, Copy, Debug)]
pub struct Native;

impl CodeGenerator for Native {
    fn name(&self) -> &'static str {
        "native"
    }

    fn description(&self) -> &'static str {
        "Allocates registers for LIR, and has the target's own backend encode it"
    }

    // ANCHOR: native
    fn generate(&self, job: Job<'_>, stages: &mut dyn Stages) -> Result<Compiled, Error> {
        stages.begin("lower");
        let mut lowered = Compilation::lower(job.module, job.backend, job.options)?;
        stages.optimise(&mut lowered.lir)?;
        stages.begin(job.allocator.name());
        let allocated = lowered.allocate(job.allocator)?;
        stages.begin("emit");
        allocated.emit()
    }
    // ANCHOR_END: native
}

/// Gives each module to two generators, so that their stages are timed on the same input.
pub struct Shadowed {
    /// Its code is the result, and its name is that of the two.
    pub used: Arc<dyn CodeGenerator>,
    /// Its code is dropped.
    pub shadow: Arc<dyn CodeGenerator>,
}

impl CodeGenerator for Shadowed {
    fn name(&self) -> &'static str {
        self.used.name()
    }

    fn description(&self) -> &'static str {
        self.used.description()
    }

    fn check(&self, backend: &dyn Backend) -> Result<(), Error> {
        self.used.check(backend)?;
        self.shadow.check(backend)
    }

    fn generate(&self, job: Job<'_>, stages: &mut dyn Stages) -> Result<Compiled, Error> {
        let compiled = self.used.generate(job, stages)?;
        self.shadow.generate(job, stages)?;
        Ok(compiled)
    }
}
