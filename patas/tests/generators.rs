//! A code generator of one's own, on public API.

mod support;

use patas::backend::{Compiled, Error, Job, Native, Stages};
use patas::{Backend, Builder, CodeGenerator, Event};
use support::{Run, eager, hooked};

const PROGRAM: &str = "
    function twice(a) { return a + a }
    for (var i = 0; i < 20; i++) twice.apply(null, [i]);
    print(tierOf(twice), twice(21));";

/// Has a stage of its own, and then leaves the work to the native generator.
enum Custom {
    Sound,
    Panicking,
    Choosy,
}

impl CodeGenerator for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn description(&self) -> &'static str {
        "For tests"
    }

    fn check(&self, backend: &dyn Backend) -> Result<(), Error> {
        let triple = Box::new(backend.triple().clone());
        match self {
            Self::Choosy => {
                Err(Error::UnsupportedTarget { backend: self.name(), triple, needs: "an abacus" })
            }
            _ => Ok(()),
        }
    }

    fn generate(&self, job: Job<'_>, stages: &mut dyn Stages) -> Result<Compiled, Error> {
        stages.begin("ponder");
        assert!(!matches!(self, Self::Panicking), "lost in thought");
        Native.generate(job, stages)
    }
}

fn knowing(custom: Custom) -> Builder {
    hooked(eager(Builder::standard().generator(custom)))
}

#[test]
fn it_is_chosen_by_name_and_its_stages_are_timed() {
    assert_eq!(Run::of(&knowing(Custom::Sound), PROGRAM).ran_stage("ponder"), 0);
    let run = Run::of(&knowing(Custom::Sound).use_backend("custom").unwrap(), PROGRAM);
    assert_eq!(run.output, "warp 42\n");
    assert_eq!(["ponder", "emit"].map(|stage| run.ran_stage(stage)), [run.compiled_by("warp"); 2]);
}

#[test]
fn one_that_is_only_timed_gets_every_module_too() {
    let run = Run::of(&knowing(Custom::Sound).time_backend("custom").unwrap(), PROGRAM);
    assert_eq!(run.output, "warp 42\n");
    let compiles = run.compiled_by("warp");
    assert_eq!(["ponder", "emit"].map(|stage| run.ran_stage(stage)), [compiles, 2 * compiles]);
}

#[test]
fn its_panic_fails_one_compile_and_names_the_stage() {
    let run = Run::of(&knowing(Custom::Panicking).use_backend("custom").unwrap(), PROGRAM);
    assert_eq!(run.output, "baseline 42\n");
    let is_it =
        |event: &Event| matches!(event, Event::Fault(text) if text.contains("`ponder` panicked: lost in"));
    assert!(run.events.iter().any(is_it));
}

#[test]
fn an_unknown_name_or_a_backend_that_it_refuses_is_an_error() {
    let error = knowing(Custom::Sound).use_backend("llvm").err().unwrap().to_string();
    assert!(error.starts_with("there is no backend `llvm`; the known ones are: native, "), "{error}");
    assert!(error.ends_with("custom"), "{error}");

    let builder = knowing(Custom::Choosy).use_backend("custom").unwrap();
    let error = builder.build(&patas::js::JavaScript).err().unwrap().to_string();
    assert!(error.ends_with("it needs an abacus"), "{error}");
}
