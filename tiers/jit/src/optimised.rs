//! From MIR to installed code.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cranelift_entity::PrimaryMap;
use patas_backend::{Backend, Compiled};
use patas_mir::{Convention, Effects, InlineFrame, InlineId, Module, Origin, ResumeId, ResumePoint};
use patas_passes::{BrokenIr, Pass, Pipeline, Remark};
use patas_vm::{CallTable, CodeEntries, Elements, Event, LoopEntry, Request, Vm};

use crate::Jit;
use crate::bailout::Exits;
use crate::feedback::Assumptions;

patas_vm::helper! {
    static ACTUAL_ARGUMENTS: Effects::ALLOCATES => fn actual_arguments(vm) -> Elements {
        vm.copy_arguments().expect("there is no memory for a call's arguments")
    }
}

/// The passes and a backend. It can go to another thread.
#[derive(Clone)]
pub struct Optimiser {
    pub passes: Pipeline,
    pub backend: Arc<dyn Backend>,
    /// With `notes`, the code comes with listings.
    pub options: patas_passes::Options,
}

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error(transparent)]
    Passes(#[from] BrokenIr),
    #[error(transparent)]
    Backend(#[from] patas_backend::Error),
}

/// Machine code that is not installed yet, with what is left of its graph.
pub struct Optimised {
    pub code: Compiled,
    convention: Convention,
    resume_points: PrimaryMap<ResumeId, ResumePoint>,
    frames: PrimaryMap<InlineId, InlineFrame>,
    remarks: Vec<Remark>,
    time: Duration,
}

impl Optimiser {
    /// Optimises and compiles a module whose building began at `started`. `observe` sees it after each pass.
    pub fn compile(
        &self,
        mut module: Module,
        started: Instant,
        observe: impl FnMut(&dyn Pass, &Module),
    ) -> Result<Optimised, CompileError> {
        let remarks = self.passes.run_observed(&mut module, self.options, observe)?;
        let patas_passes::Options { verify, notes: listings, .. } = self.options;
        let options = patas_backend::Options { verify, listings, collect_arguments: Some(&ACTUAL_ARGUMENTS) };
        let code = patas_backend::compile(&module, &*self.backend, options)?;

        let graph = module.graph;
        let mut resume_points = graph.resume_points;
        let mut is_used = vec![false; resume_points.len()];
        for exit in code.exits.values() {
            let chain = std::iter::successors(Some(exit.exit.resume), |&inner| resume_points[inner].parent);
            chain.for_each(|id| is_used[id.as_u32() as usize] = true);
        }
        resume_points
            .values_mut()
            .zip(is_used)
            .filter(|(_, used)| !used)
            .for_each(|(point, _)| point.values = Vec::new());
        let (convention, frames, time) = (graph.convention, graph.frames, started.elapsed());
        Ok(Optimised { code, convention, resume_points, frames, remarks, time })
    }
}

impl Jit {
    /// Answers `request` with code that was compiled from the copy that `assumptions` belong to, unless they
    /// have stopped holding since.
    pub fn install(&self, vm: &mut Vm, request: Request, optimised: Optimised, assumptions: Assumptions) {
        let Optimised { mut code, convention, resume_points, frames, remarks, time } = optimised;
        let Assumptions { functions, cells, watchpoints } = assumptions;
        let function_of = |origin: Origin| functions[frames[origin.frame].function];
        for Remark { pass, origin, text } in remarks {
            vm.emit(|_| Event::Remark { pass, at: function_of(origin).location_of(origin.position), text });
        }
        if let Some(why) = watchpoints.iter().find_map(|watchpoint| watchpoint.fired_because()) {
            return vm.retry(request, &format!("{why} while it was being compiled"));
        }
        let memory = match self.publish(&std::mem::take(&mut code.bytes)) {
            Ok(memory) => memory,
            Err(error) => return vm.give_up(request, &error.to_string()),
        };

        let entry = memory.address(code.entry);
        let entries = match (convention, request.loop_header) {
            (Convention::Replacement(_), Some(header)) => {
                let loops = vec![(header, LoopEntry { address: entry, keeps_frame: false })];
                CodeEntries { loops, ..CodeEntries::default() }
            }
            _ => {
                let register_entry = code.register_entry.map(|offset| memory.address(offset));
                CodeEntries { entry: Some(entry), register_entry, loops: Vec::new() }
            }
        };
        let mut calls = CallTable::default();
        for call in std::mem::take(&mut code.calls) {
            calls.add_idle_slots(call.return_offset, call.idle_slots);
            for origin in std::iter::successors(Some(call.origin), |origin| frames[origin.frame].caller) {
                calls.add(call.return_offset, function_of(origin), origin.position);
            }
        }
        frames.values().for_each(|frame| vm.link_stubs(functions[frame.function]));
        let range = memory.address(0)..memory.address(0) + memory.size() as u64;
        let exits = Box::new(Exits { memory, code, resume_points, frames, functions });
        // SAFETY: the backend made this code for these entries, `exits` owns its memory, and the copy that it
        // was compiled from pinned every cell that it can name.
        let code = unsafe { vm.new_code(request, range, entries, calls, cells.iter().collect(), exits) };
        for watchpoint in &watchpoints {
            assert!(watchpoint.add(vm, code), "no watchpoint has fired since the check above");
        }
        vm.install(request, code, time);
    }
}
