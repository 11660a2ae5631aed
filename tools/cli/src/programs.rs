//! The programs that a command runs.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use patas::{Builder, Engine, Language, Source};

use crate::failure::Failure;
use crate::input::{default_language, language_for, read};
use crate::shell::ShellOptions;

#[derive(Args)]
pub struct ProgramArguments {
    /// The programs, all in one language, which their extension chooses
    #[arg(required_unless_present = "modules", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// After those, run this file as a JavaScript module, whatever its extension
    #[arg(long = "module", value_name = "FILE")]
    modules: Vec<PathBuf>,
    #[command(flatten)]
    shell: ShellOptions,
}

pub struct Programs {
    pub language: &'static dyn Language,
    sources: Vec<Arc<Source>>,
    modules: Vec<Arc<Source>>,
    shell: ShellOptions,
}

impl Programs {
    /// Reads them all before any runs, so that a wrong name costs no time and has no effects.
    pub fn read(builder: &Builder, arguments: &ProgramArguments) -> Result<Self, Failure> {
        let read_all = |paths: &[PathBuf]| paths.iter().map(|path| read(path)).collect::<Result<_, _>>();
        let (sources, modules) = (read_all(&arguments.files)?, read_all(&arguments.modules)?);
        let extensions = arguments.files.iter().filter_map(|path| Some(path.extension()?.to_string_lossy()));
        let mut chosen: Option<&'static dyn Language> = None;
        for extension in extensions.chain(arguments.modules.first().map(|_| "mjs".into())) {
            let language = language_for(builder, &extension)?;
            if let Some(other) = chosen.replace(language).filter(|other| other.name() != language.name()) {
                return Err(Failure::Call(format!("cannot mix {} with {}", other.name(), language.name())));
            }
        }
        let language = chosen.map_or_else(|| default_language(builder), Ok)?;
        Ok(Self { language, sources, modules, shell: arguments.shell.clone() })
    }

    pub fn names(&self) -> Vec<String> {
        self.sources.iter().chain(&self.modules).map(|source| source.name.to_string()).collect()
    }

    /// Runs them in a new engine, and then all that they have left to be done.
    pub fn run(&self, engine: &mut Engine) -> Result<(), Failure> {
        let shell = self.shell.install(engine)?;
        for source in &self.sources {
            engine.run(source.clone())?;
            shell.settle(engine)?;
        }
        for module in &self.modules {
            shell.run_module(engine, module.clone())?;
            shell.settle(engine)?;
        }
        Ok(shell.finish(engine)?)
    }
}
