//! The event loop.

use std::time::Instant;

use patas_js::{class, jobs, module, promise};
use patas_vm::{Object, Report, Thrown, Value, Vm};

use crate::inspect::{USUAL_DEPTH, inspect};

/// How long [`run_tasks`] goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Until every module that the host has started has ended. It is an error if one never can.
    ModulesHaveEnded,
    /// Until the tasks that are due by now have run. It never waits.
    NoneIsDue,
    /// Until no timer or other task is left.
    NoneIsLeft,
}

/// Runs timers and other tasks. It stops at an exception, or at a rejection that the jobs of a task left unhandled.
pub fn run_tasks(vm: &mut Vm, until: Until) -> Result<(), Report> {
    let started = Instant::now();
    loop {
        if let Some(reason) = promise::take_unhandled_rejection(vm) {
            let report = report_of_rejection(vm, reason);
            return Err(Report { message: format!("unhandled rejection: {}", report.message), ..report });
        }
        let unfinished = module::unfinished(vm).filter(|_| until == Until::ModulesHaveEnded);
        let is_wanted = match until {
            Until::ModulesHaveEnded => unfinished.is_some(),
            Until::NoneIsDue => jobs::next_deadline(vm).is_some_and(|deadline| deadline <= started),
            Until::NoneIsLeft => true,
        };
        if !is_wanted || !jobs::run_next_task(vm).map_err(|Thrown| take_report(vm))? {
            let Some(module) = unfinished else { return Ok(()) };
            let message = format!("{} never ends: nothing is left to settle a top-level await", module.name);
            return Err(Report { message, ..Report::default() });
        }
    }
}

fn report_of_rejection(vm: &mut Vm, reason: Value) -> Report {
    if Object::from_value(reason).is_some_and(|reason| reason.class() == class::ERROR) {
        return vm.language().report(vm, reason);
    }
    match inspect(vm, reason, USUAL_DEPTH) {
        Ok(message) => Report { message, ..Report::default() },
        Err(Thrown) => take_report(vm),
    }
}

fn take_report(vm: &mut Vm) -> Report {
    let exception = vm.take_exception();
    vm.language().report(vm, exception)
}
