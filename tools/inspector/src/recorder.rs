//! Watches a run.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use patas::heap::{CollectionKind, Survivors};
use patas::profile::{AllocationProfile, AllocationProfiler, CpuProfile, CpuProfiler, Pace};
use patas::vm::{Code, Elements, Inputs, Needs, Observer, Site, Vm};
use patas::{Engine, Event};

use crate::Report;
use crate::assemble::Draft;
use crate::log::Log;

/// The timeline needs as many samples at the end of a run as at its start.
const PACE: Pace = Pace::even(Duration::from_millis(1));

/// Records all that one engine does until it is [finished](Self::finish). The crate's front page has an example.
#[must_use = "it records until it is finished"]
pub struct Recorder {
    watcher: Rc<Watcher>,
    cpu: CpuProfiler,
    allocations: AllocationProfiler,
}

/// A report, and the profiles that went into it.
pub struct Recording {
    /// What the page shows.
    pub report: Report,
    /// With whole stacks, which the report does not have.
    pub cpu: CpuProfile,
    /// Likewise.
    pub allocations: AllocationProfile,
}

#[derive(Default)]
struct Watcher(RefCell<Log>);

impl Observer for Watcher {
    fn needs(&self) -> Needs {
        Needs::all()
    }

    fn event(&self, _: &Vm, event: &Event) {
        self.0.borrow_mut().add(event);
    }

    fn code_made(&self, _: &Vm, code: Code) {
        self.0.borrow_mut().add_code(code);
    }

    fn site_missed(&self, _: &Vm, site: &Site, inputs: Inputs) {
        self.0.borrow_mut().widenings.note_miss(site, inputs);
    }

    fn elements_widened(&self, vm: &Vm, elements: Elements) {
        self.0.borrow_mut().widenings.follow_latest(vm, elements);
    }

    fn elements_replaced(&self, vm: &Vm, old: Elements, new: Elements) {
        self.0.borrow_mut().widenings.follow_successor(vm, old, new);
    }

    fn before_collection(&self, vm: &Vm, _: CollectionKind) {
        self.0.borrow_mut().widenings.before_collection(vm);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        let log = &mut *self.0.borrow_mut();
        log.archive.sweep_weak(survivors);
        log.widenings.sweep_weak(survivors);
    }
}

fn runtime(engine: &mut Engine) -> &mut Vm {
    // SAFETY: the only cells that are held are in the log, which follows them as they move and die.
    unsafe { engine.vm() }
}

impl Recorder {
    /// Code that was compiled before this is not in the report.
    ///
    /// # Errors
    /// As for [`CpuProfiler::start`] and [`AllocationProfiler::start`].
    pub fn start(engine: &mut Engine) -> io::Result<Self> {
        let cpu = engine.profile_cpu(PACE)?;
        let allocations = match engine.profile_allocations() {
            Ok(allocations) => allocations,
            Err(error) => {
                engine.finish_cpu_profile(cpu);
                return Err(error);
            }
        };
        let watcher = Rc::<Watcher>::default();
        runtime(engine).observe(watcher.clone());
        Ok(Self { watcher, cpu, allocations })
    }

    /// Stops, and makes the report. `engine` is the one that it was started with.
    ///
    /// To show each stage of the hottest compiles, it does them again, so their passes run once more.
    pub fn finish(self, engine: &mut Engine, title: &str) -> Recording {
        let cpu = engine.finish_cpu_profile(self.cpu);
        runtime(engine).stop_observing(&*self.watcher);
        // Feedback is read first, since finding out what survives takes a collection.
        let draft = Draft::new(runtime(engine), self.watcher.0.take(), &cpu, title);
        let allocations = engine.finish_allocation_profile(self.allocations);
        Recording { report: draft.finish(&allocations), cpu, allocations }
    }
}
