//! Turns a finished compile into code that runs.

use patas_backend::Provenance;
use patas_mir::{Convention, Origin};
use patas_passes::Remark;
use patas_vm::{CallTable, CodeEntries, Event, LoopEntry, Request, Vm};

use crate::bailout::Exits;
use crate::feedback::Assumptions;
use crate::{CompileError, Jit, Optimised, Pedigree, StageRun};

impl Jit {
    /// Answers `request` with the failure of its compile. The program goes on in the tier below.
    pub fn refuse(&self, vm: &mut Vm, request: Request, error: &CompileError) {
        let why = error.to_string();
        if error.is_fault() {
            vm.report_fault(format!("compiling {}: {why}", request.function.location()));
        }
        vm.give_up(request, why.lines().next().unwrap_or_default());
    }

    /// Answers `request` with code that was compiled from the copy that `assumptions` belong to, unless they
    /// have stopped holding since.
    pub fn install(&self, vm: &mut Vm, request: Request, optimised: Optimised, assumptions: Assumptions) {
        if let Some(op) = optimised.made_up_use {
            return vm.give_up(request, &format!("`{op}` needs an address that is made up"));
        }
        let Optimised { mut code, convention, resume_points, frames, remarks, stages, time, input, .. } =
            optimised;
        let Assumptions { functions, cells, watchpoints } = assumptions;
        let function_of = |origin: Origin| functions[frames[origin.frame].function];
        for StageRun { name, number, time } in stages {
            vm.emit(|_| Event::Stage { function: request.function.location(), name, number, time });
        }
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
        let levels =
            |origin| std::iter::successors(Some(origin), |origin: &Origin| frames[origin.frame].caller);
        for call in std::mem::take(&mut code.calls) {
            calls.add_idle_slots(call.return_offset, call.idle_slots);
            levels(call.origin).for_each(|it| calls.add(call.return_offset, function_of(it), it.position));
        }
        let (spans, data) = (std::mem::take(&mut code.spans), std::mem::take(&mut code.data));
        for &(offset, Provenance { origin, .. }) in &spans {
            levels(origin).for_each(|it| calls.add_span(offset, function_of(it), it.position));
        }
        let pedigree = input.map(|input| {
            let (backend, frames, functions) = (self.backend().clone(), frames.clone(), functions.clone());
            Box::new(Pedigree { backend, data, spans, frames, functions, input: Some(*input) })
        });
        frames.values().for_each(|frame| vm.link_stubs(functions[frame.function]));
        let range = memory.address(0)..memory.address(0) + memory.size() as u64;
        let exits =
            Box::new(Exits { memory, code, resume_points, frames, functions, pedigree: pedigree.into() });
        // SAFETY: the backend made this code for these entries, `exits` owns its memory, and the copy that it
        // was compiled from pinned every cell that it can name.
        let code = unsafe { vm.new_code(request, range, entries, calls, cells.iter().collect(), exits) };
        for watchpoint in &watchpoints {
            assert!(watchpoint.add(vm, code), "no watchpoint has fired since the check above");
        }
        vm.install(request, code, time);
    }
}
