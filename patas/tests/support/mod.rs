//! Runs a script and keeps all that can be seen of it.
#![allow(dead_code, reason = "each test program uses only some of this")]

use std::cell::RefCell;
use std::rc::Rc;

use patas::js::JavaScript;
use patas::vm::Vm;
use patas::{Builder, CapturedOutput, Engine, Event, Language, Report, Source};

pub const TIERS: [&str; 3] = ["interpreter", "baseline", "warp"];

/// The standard engine, without the tiers above `top`.
pub fn up_to(top: &str) -> Builder {
    let count = 1 + TIERS.iter().position(|&tier| tier == top).unwrap();
    Builder::standard().only_tiers(&TIERS[..count]).unwrap()
}

/// Every tier up to `top`, with `quick` among them.
pub fn with_quick(top: &str) -> Builder {
    let tiers = ["interpreter", "baseline", "quick", top];
    Builder::standard().only_tiers(&tiers).unwrap()
}

pub fn eager(mut builder: Builder) -> Builder {
    (builder.options.eager, builder.options.verify) = (true, true);
    builder
}

pub fn stressed(mut builder: Builder) -> Builder {
    builder.options.heap.stress = true;
    builder
}

/// One in `every` of the checks that optimised code reaches fails.
pub fn failing_guards(every: u16) -> Builder {
    let builder = Builder::standard().edit_passes(|passes| passes.add("fail-guards", patas::Place::Last));
    builder.unwrap().set("fail-guards.every", every).unwrap()
}

pub fn hooked(mut builder: Builder) -> Builder {
    builder.options.test_hooks = true;
    builder
}

/// How many times a tier compiled something.
pub fn compiles(events: &[Event], name: &str) -> usize {
    events.iter().filter(|event| matches!(event, Event::Compiled { tier, .. } if *tier == name)).count()
}

/// How many compiles went through the stage of this name.
pub fn stage_runs(events: &[Event], wanted: &str) -> usize {
    events.iter().filter(|event| matches!(event, Event::Stage { name, .. } if *name == wanted)).count()
}

pub struct Run {
    pub output: String,
    pub events: Vec<Event>,
    /// The exception that ended it, if one did.
    pub report: Option<Report>,
    pub engine: Engine,
    file_name: String,
}

impl Run {
    pub fn of(builder: &Builder, text: &str) -> Self {
        Self::in_language(builder, &JavaScript, text)
    }

    pub fn in_language(builder: &Builder, language: &'static dyn Language, text: &str) -> Self {
        Self::on(builder.build(language).unwrap(), format!("test.{}", language.extensions()[0]), text)
    }

    /// Runs another script in the same engine, with a fresh record.
    pub fn then(self, text: &str) -> Self {
        Self::on(self.engine, self.file_name, text)
    }

    fn on(mut engine: Engine, file_name: String, text: &str) -> Self {
        let (output, events) = (CapturedOutput::default(), Rc::new(RefCell::new(Vec::new())));
        engine.set_output(output.clone());
        let sink = events.clone();
        engine.listen(move |event| {
            let mut events = sink.borrow_mut();
            // Stress collects millions of times, so of collections in a row only the last is kept.
            events.pop_if(|last| matches!((last, event), (Event::Collected(_), Event::Collected(_))));
            events.push(event.clone());
        });
        let report = engine.run(Source::new(&*file_name, text)).err();
        Self { output: output.take(), events: events.take(), report, engine, file_name }
    }

    pub fn compiled_by(&self, tier: &str) -> usize {
        compiles(&self.events, tier)
    }

    pub fn ran_stage(&self, name: &str) -> usize {
        stage_runs(&self.events, name)
    }

    /// How many bytes the last collection left alive.
    pub fn bytes_alive(&self) -> usize {
        let alive =
            |event: &Event| if let Event::Collected(it) = event { Some(it.bytes_after) } else { None };
        self.events.iter().rev().find_map(alive).expect("something was collected")
    }

    pub fn vm(&mut self) -> &mut Vm {
        // SAFETY: the tests keep values in local variables, or use them before anything can collect.
        unsafe { self.engine.vm() }
    }

    pub fn dump(&mut self, function: &str, stage: &str) -> String {
        self.engine.dump(function, &stage.parse().unwrap(), None).unwrap()
    }
}
