//! Shows a function at any stage between bytecode and machine code.

use std::str::FromStr;
use std::sync::Arc;

use patas_backend::{Backend, CodeGenerator, Native, Triple};
use patas_baseline::Baseline;
use patas_jit::feedback;
use patas_mir::Module;
use patas_passes::{Level, Options, Pipeline, PipelineError};
use patas_vm::{Function, Thrown, Vm};

use crate::{Builder, Engine, Error, Processor};

/// A point in a function's compilation that can be [dumped](Engine::dump). It parses from what `--stage` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    /// What the language's compiler made.
    Bytecode,
    /// Bytecode with each site's stubs and feedback.
    Cache,
    /// Baseline code, with its source and bytecode among it.
    Baseline,
    /// MIR as it is built.
    Mir,
    /// MIR after the last run of this pass.
    MirAfter(String),
    /// LIR as the register allocator gets it.
    Lir,
    /// LIR after the last run of this pass.
    LirAfter(String),
    /// LIR on physical registers.
    LirAllocated,
    /// Optimised machine code. Without the feature `disassembler`, it is shown as numbers.
    Assembly,
}

impl FromStr for Stage {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(match text {
            "bytecode" => Self::Bytecode,
            "cache" => Self::Cache,
            "baseline" => Self::Baseline,
            "mir" => Self::Mir,
            "lir" => Self::Lir,
            "lir:regalloc" => Self::LirAllocated,
            "asm" => Self::Assembly,
            _ => match text.split_once(':') {
                Some(("mir", pass)) => Self::MirAfter(pass.to_owned()),
                Some(("lir", pass)) => Self::LirAfter(pass.to_owned()),
                _ => {
                    let known = "bytecode cache baseline mir mir:PASS lir lir:PASS lir:regalloc asm";
                    return Err(Error::unknown("stage", text, known.split(' ')));
                }
            },
        })
    }
}

impl Engine {
    fn find_function(&self, wanted: &str) -> Result<Function, Error> {
        let label = |function: &Function| {
            let location = function.location();
            format!("{}:{}", location.name(), location.source.line_of(location.position))
        };
        let all = self.vm.guest_functions();
        let matches = |function: &&Function| {
            let is_wanted = |name: &str| name == wanted || name.ends_with(&format!(".{wanted}"));
            is_wanted(function.location().name()) || is_wanted(&label(function))
        };
        match all.iter().filter(matches).collect::<Vec<_>>()[..] {
            [] => Err(Error::unknown("function", wanted, all.iter().map(label))),
            [first, ref rest @ ..] if rest.iter().all(|other| label(other) == label(first)) => Ok(*first),
            ref several => Err(Error::unknown("single function", wanted, several.iter().map(|it| label(it)))),
        }
    }

    /// One stage of compiling a function with the feedback that it has now, for `target` or else this machine.
    ///
    /// `function` is `NAME` or `NAME:LINE`, and a method needs only the last part of its name. If that does not
    /// pick out one function, the error lists the candidates. The text has no real address in it; for the
    /// feedback to be the same in every run too, set [`main_thread`](crate::Options::main_thread) and
    /// [`seed`](crate::Options::seed).
    ///
    /// ```
    /// use patas::{Builder, Source, Stage};
    ///
    /// let mut engine = Builder::standard().build(&patas::js::JavaScript)?;
    /// engine.run(Source::new("add.js", "function add(a, b) { return a + b; } add(1, 2); add(3, 4);"))?;
    /// assert!(engine.dump("add", &Stage::Mir, None)?.contains("int<add, overflow>"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn dump(&mut self, function: &str, stage: &Stage, target: Option<&Triple>) -> Result<String, Error> {
        let function = self.find_with_body(function)?;
        match stage {
            Stage::Bytecode => Ok(bytecode(&self.vm, function)),
            Stage::Cache => Ok(self.vm.describe_feedback(function)),
            Stage::Baseline => {
                let (heading, backend) = self.builder.stated_backend(target)?;
                Ok(heading + &Baseline::listing(&*backend, &self.vm, function)?)
            }
            _ => {
                let module = self.build_mir(function);
                self.builder.dump(module, stage, target)
            }
        }
    }

    /// A function's MIR, as Warp would build it now. `function` is as for [`dump`](Self::dump).
    pub fn mir(&mut self, function: &str) -> Result<Module, Error> {
        let function = self.find_with_body(function)?;
        Ok(self.build_mir(function))
    }

    fn build_mir(&mut self, function: Function) -> Module {
        let (feedback, _) = feedback::copy(&mut self.vm, function, true);
        patas_warp::build(feedback, None)
    }

    fn find_with_body(&mut self, wanted: &str) -> Result<Function, Error> {
        let function = self.find_function(wanted)?;
        let fail = |why: String| Error::Dump { function: function.location().to_string(), why };
        self.vm.ensure_body(function).map_err(|Thrown| fail(self.take_report().message))?;
        Ok(function)
    }
}

impl Builder {
    /// One stage of compiling a module with these passes, for `target` or else this machine. The text is the
    /// same in every run and on every host.
    pub fn dump(&self, mut module: Module, stage: &Stage, target: Option<&Triple>) -> Result<String, Error> {
        let own = module.graph.function().and_then(|id| module.functions.get(id));
        let function = own.map_or("", |function| &function.name).to_owned();
        let fail = |why: String| Error::Dump { function: format!("`{function}`"), why };
        match stage {
            Stage::Bytecode | Stage::Cache | Stage::Baseline => {
                return Err(fail("MIR has no bytecode to go back to".to_owned()));
            }
            Stage::Mir => return Ok(module.to_string()),
            Stage::MirAfter(pass) => {
                let (passes, mut text) = (self.passes.clone().completed()?, None);
                expect_run(&passes, pass, Level::Mir)?;
                let options = Options { notes: true, ..self.pass_options() };
                let outcome = passes.run_observed(&mut module, options, |name, module| {
                    if name == pass {
                        text = Some(module.to_string());
                    }
                });
                // What a later pass does wrong is no reason to hold back this one's work.
                return text.ok_or_else(|| match outcome {
                    Err(failure) => fail(failure.to_string()),
                    Ok(_) => fail(format!("the limit on pass runs comes before `{pass}`")),
                });
            }
            Stage::LirAfter(pass) => {
                expect_run(&self.passes, pass, Level::Lir)?;
                return self.clone().edit_passes(|passes| passes.up_to(pass))?.dump(
                    module,
                    &Stage::Lir,
                    target,
                );
            }
            Stage::Lir | Stage::LirAllocated | Stage::Assembly => {}
        }

        if !module.graph.follows_its_convention() {
            return Err(fail(
                "to be compiled, a function takes an object and then two or more boxed values".into(),
            ));
        }
        module.make_up_addresses();
        let (heading, backend) = self.stated_backend(target)?;
        let (backend_name, generator) = (backend.name(), self.generator_in_use().name());
        let mut optimiser = self.optimiser(backend)?;
        optimiser.options.notes = true;
        let optimised = optimiser.compile(|| module, |_, _| {}).map_err(|error| fail(error.to_string()))?;
        let listings = optimised.code.listings.unwrap_or_default();
        Ok(match stage {
            Stage::Lir => listings.lir,
            Stage::LirAllocated => listings.allocated,
            _ if generator == Native.name() => heading + &listings.assembly,
            _ => format!("; {backend_name} from {generator}\n{}", listings.assembly),
        })
    }

    /// A line that names the processor, and a backend for it.
    fn stated_backend(&self, triple: Option<&Triple>) -> Result<(String, Arc<dyn Backend>), Error> {
        let (target, backend) = self.target_for(triple.unwrap_or(&Triple::host()), Processor::Stated)?;
        Ok((format!("; {} with {}\n", target.name, target.stated_features), backend))
    }
}

/// Checks that the pipeline runs a pass, and over this kind of IR.
fn expect_run(passes: &Pipeline, name: &str, level: Level) -> Result<(), Error> {
    let pass = passes.named(name)?;
    if !passes.runs(name) {
        return Err(PipelineError::NotRun(pass.name, passes.to_string()).into());
    }
    if pass.level() != level {
        let what = if level == Level::Mir { "pass over MIR" } else { "pass over LIR" };
        return Err(Error::unknown(
            what,
            name,
            passes.passes().filter(|it| it.level() == level).map(|it| it.name),
        ));
    }
    Ok(())
}

fn bytecode(vm: &Vm, function: Function) -> String {
    let body = function.body().expect("the function has been compiled");
    body.bytecode.print(function.location().name(), vm.language())
}
