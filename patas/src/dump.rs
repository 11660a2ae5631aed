//! Shows a function at any stage between bytecode and machine code.

use std::str::FromStr;

use patas_backend::Triple;
use patas_baseline::Baseline;
use patas_jit::Jit;
use patas_jit::feedback;
use patas_vm::{Function, Thrown, Vm};

use crate::{Engine, Error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Bytecode,
    /// Bytecode with each site's stubs and feedback.
    Cache,
    /// Baseline code, with its bytecode among it.
    Baseline,
    /// MIR as it is built.
    Mir,
    /// MIR after the last run of this pass.
    MirAfter(String),
    Lir,
    LirAllocated,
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
            _ => {
                let known =
                    ["bytecode", "cache", "baseline", "mir", "mir:PASS", "lir", "lir:regalloc", "asm"];
                let pass = text.strip_prefix("mir:").ok_or_else(|| Error::unknown("stage", text, known))?;
                Self::MirAfter(pass.to_owned())
            }
        })
    }
}

impl Engine {
    fn find_function(&self, wanted: &str) -> Result<Function, Error> {
        let label = |function: &Function| {
            let location = function.location();
            format!("{}:{}", location.name(), location.source.line_and_column(location.position).0)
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
    /// pick out one function, the error lists the candidates.
    pub fn dump(&mut self, function: &str, stage: &Stage, target: Option<&Triple>) -> Result<String, Error> {
        let function = self.find_function(function)?;
        let location = function.location();
        let fail = |why: String| Error::Dump { function: location.to_string(), why };
        self.vm.ensure_body(function).map_err(|Thrown| fail(self.take_report().message))?;
        let (passes, mut after_pass) = (self.builder.passes.clone().completed()?, None);
        match stage {
            Stage::Bytecode => return Ok(bytecode(&self.vm, function)),
            Stage::Cache => return Ok(self.vm.describe_feedback(function)),
            Stage::Baseline => {
                let jit = Jit::new(self.builder.backend_for(target.unwrap_or(&Triple::host()))?)?;
                return Ok(Baseline::new(jit, Default::default()).listing(&self.vm, function)?);
            }
            Stage::MirAfter(name) if !passes.runs(name) => {
                return Err(Error::unknown("pass", name, passes.passes().map(|pass| pass.name)));
            }
            _ => {}
        }

        let (feedback, _) = feedback::copy(&mut self.vm, function, true);
        let module = patas_warp::build(feedback, None);
        if *stage == Stage::Mir {
            return Ok(module.to_string());
        }
        let backend = self.builder.backend_for(target.unwrap_or(&Triple::host()))?;
        let mut optimiser = self.builder.optimiser(backend)?;
        optimiser.options.notes = true;
        let optimised = optimiser.compile(
            || module,
            |pass, module| {
                if matches!(stage, Stage::MirAfter(name) if name == pass) {
                    after_pass = Some(module.listing(&module.graph));
                }
            },
        );
        if let Some(listing) = after_pass {
            return Ok(listing);
        }
        let listings = optimised.map_err(|error| fail(error.to_string()))?.code.listings.unwrap_or_default();
        Ok(match stage {
            Stage::Lir => listings.lir,
            Stage::LirAllocated => listings.allocated,
            _ => listings.assembly,
        })
    }
}

fn bytecode(vm: &Vm, function: Function) -> String {
    let body = function.body().expect("the function has been compiled");
    body.bytecode.print(function.location().name(), vm.language())
}
