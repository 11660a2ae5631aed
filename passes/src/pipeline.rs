//! An ordered list of passes, and the loop that runs it.

use std::sync::Arc;

use patas_mir::{Module, VerifyError};

use crate::{Context, Pass, Remark};

/// What a run does besides optimising. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Verify the input, and the graph after each pass.
    pub verify: bool,
    /// Have passes write what they find out into the graph's `notes`, which listings show.
    pub notes: bool,
    /// Collect [`Remark`]s.
    pub remarks: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BrokenIr {
    #[error("the IR was broken before any pass ran: {0}")]
    Input(VerifyError),
    #[error("the pass `{pass}` broke the IR: {error}")]
    ByPass { pass: &'static str, error: VerifyError },
}

/// Passes in the order that they run. A pass may be listed more than once.
#[derive(Clone, Default)]
pub struct Pipeline {
    pub passes: Vec<Arc<dyn Pass>>,
}

impl Pipeline {
    pub fn new() -> Self {
        Self::default()
    }

    /// This pipeline with one more pass at its end.
    pub fn then(mut self, pass: impl Pass + 'static) -> Self {
        self.passes.push(Arc::new(pass));
        self
    }

    /// Runs every pass, and gives their remarks. Only a run that verifies can fail.
    pub fn run(&self, module: &mut Module, options: Options) -> Result<Vec<Remark>, BrokenIr> {
        self.run_observed(module, options, |_, _| {})
    }

    /// Like [`run`](Self::run), and shows `observe` each pass with the module as that pass left it.
    pub fn run_observed(
        &self,
        module: &mut Module,
        options: Options,
        mut observe: impl FnMut(&dyn Pass, &Module),
    ) -> Result<Vec<Remark>, BrokenIr> {
        if options.verify {
            let bodies = module.functions.values().filter_map(|function| function.body.as_ref());
            bodies.chain([&module.graph]).try_for_each(|graph| graph.verify()).map_err(BrokenIr::Input)?;
        }
        let mut remarks = Vec::new();
        for pass in &self.passes {
            let mut context = Context::new(pass.name(), options);
            pass.run(module, &mut context);
            if options.verify {
                module.graph.verify().map_err(|error| BrokenIr::ByPass { pass: pass.name(), error })?;
            }
            remarks.append(&mut context.remarks);
            observe(&**pass, module);
        }
        Ok(remarks)
    }
}
