//! What the command line adds to a language. Only JavaScript has a shell of its own.

use std::sync::Arc;

use clap::Args;
use patas::{Engine, Report, Source};

#[derive(Args, Clone, Default)]
#[cfg_attr(not(feature = "js"), allow(dead_code))]
pub struct ShellOptions {
    /// Go on when a JavaScript promise is rejected and has no handler
    #[arg(long)]
    allow_unhandled_rejections: bool,
    /// What JavaScript finds in scriptArgs
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

/// An error leaves the engine fit for more.
pub trait Shell {
    /// Does what must be done between one program and the next.
    fn settle(&self, _: &mut Engine) -> Result<(), Report> {
        Ok(())
    }

    /// Runs such of the programs' timers as are due.
    fn catch_up(&self, _: &mut Engine) -> Result<(), Report> {
        Ok(())
    }

    /// Waits for all that the programs have left to be done.
    fn finish(&self, _: &mut Engine) -> Result<(), Report> {
        Ok(())
    }

    fn run_module(&self, engine: &mut Engine, source: Arc<Source>) -> Result<(), Report> {
        engine.run(source)
    }

    /// Runs an entry of the REPL, and shows its value.
    fn evaluate(&self, engine: &mut Engine, source: Arc<Source>) -> Result<String, Report> {
        engine.evaluate(source)
    }
}

struct Bare;

impl Shell for Bare {}

impl ShellOptions {
    /// Gives a new engine the shell of its language.
    pub fn install(&self, engine: &mut Engine) -> Result<&'static dyn Shell, Report> {
        #[cfg(feature = "js")]
        if engine.language().name() == patas::Language::name(&patas::js::JavaScript) {
            return javascript::install(self, engine);
        }
        // SAFETY: no value is held.
        unsafe { engine.enter(crate::memory::define_functions) }?;
        Ok(&Bare)
    }
}

#[cfg(feature = "js")]
mod javascript {
    use std::fs;
    use std::sync::Arc;

    use patas::js::value::UNDEFINED;
    use patas::js::{eval, function, jobs, module};
    use patas::js_shell::{self, USUAL_DEPTH, Until, inspect, run_tasks};
    use patas::vm::{self, Vm};
    use patas::{Engine, Report, Source};

    use super::{Shell, ShellOptions};
    use crate::input::text_of;
    use crate::repl::wants_more;

    struct JavaScript;

    pub fn install(options: &ShellOptions, engine: &mut Engine) -> Result<&'static dyn Shell, Report> {
        let shell = js_shell::Shell {
            arguments: options.arguments.clone(),
            read_text: |path| text_of(fs::read(path)),
            allow_unhandled_rejections: options.allow_unhandled_rejections,
        };
        enter(engine, |vm| shell.install(vm))?;
        Ok(&JavaScript)
    }

    fn enter<T>(engine: &mut Engine, action: impl FnOnce(&mut Vm) -> vm::Result<T>) -> Result<T, Report> {
        // SAFETY: the actions of this module hold values only in local variables, and return none.
        unsafe { engine.enter(action) }
    }

    impl Shell for JavaScript {
        fn settle(&self, engine: &mut Engine) -> Result<(), Report> {
            enter(engine, |vm| Ok(run_tasks(vm, Until::ModulesHaveEnded)))?
        }

        fn catch_up(&self, engine: &mut Engine) -> Result<(), Report> {
            // Code that threw may have left jobs.
            enter(engine, |vm| jobs::run_jobs(vm).map(|()| run_tasks(vm, Until::NoneIsDue)))?
        }

        fn finish(&self, engine: &mut Engine) -> Result<(), Report> {
            enter(engine, |vm| Ok(run_tasks(vm, Until::NoneIsLeft)))?
        }

        fn run_module(&self, engine: &mut Engine, source: Arc<Source>) -> Result<(), Report> {
            enter(engine, |vm| {
                let start = module::load(vm, source)?;
                function::call(vm, start, UNDEFINED, &[])?;
                jobs::run_jobs(vm)
            })
        }

        fn evaluate(&self, engine: &mut Engine, source: Arc<Source>) -> Result<String, Report> {
            enter(engine, |vm| {
                let result = run_entry(vm, source)?;
                jobs::run_jobs(vm)?;
                inspect(vm, result, USUAL_DEPTH)
            })
        }
    }

    /// Whoever types `{ a: 1 }` means an object, though a script would take it for a block.
    fn run_entry(vm: &mut Vm, source: Arc<Source>) -> vm::Result<vm::Value> {
        if source.text.trim_start().starts_with('{') {
            match eval::load_script(vm, Source::new(source.name.clone(), format!("({})", source.text))) {
                Ok(expression) => {
                    return function::call(vm, expression, patas::js::globals(vm).object.into(), &[]);
                }
                Err(vm::Thrown) => {
                    let error = vm.take_exception();
                    if wants_more(&vm.language().report(vm, error)) {
                        return Err(vm.throw(error));
                    }
                }
            }
        }
        eval::run_script(vm, source)
    }
}
