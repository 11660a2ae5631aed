//! Files, as sources of one language.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use patas::{Builder, Language, Source};

use crate::failure::Failure;

pub struct Programs {
    pub language: &'static dyn Language,
    pub sources: Vec<Arc<Source>>,
}

impl Programs {
    /// Reads them all before any runs, so that a wrong name costs no time and has no effects.
    pub fn read(builder: &Builder, paths: &[PathBuf]) -> Result<Self, Failure> {
        let sources = paths.iter().map(|path| read(path)).collect::<Result<_, _>>()?;
        let mut chosen: Option<&'static dyn Language> = None;
        for extension in paths.iter().filter_map(|path| path.extension()) {
            let language = builder.language_for(&extension.to_string_lossy().to_ascii_lowercase())?;
            if let Some(other) = chosen.replace(language).filter(|other| other.name() != language.name()) {
                return Err(Failure::Call(format!("cannot mix {} with {}", other.name(), language.name())));
            }
        }
        Ok(Self { language: chosen.map_or_else(|| default_language(builder), Ok)?, sources })
    }
}

/// The language of code that has no file extension to tell by.
pub fn default_language(builder: &Builder) -> Result<&'static dyn Language, Failure> {
    builder.languages.first().copied().ok_or_else(|| Failure::Call("this engine has no language".to_owned()))
}

fn read(path: &Path) -> Result<Arc<Source>, Failure> {
    let name = path.display().to_string();
    let text = fs::read_to_string(path).map_err(|why| Failure::Call(format!("cannot read {name}: {why}")))?;
    Ok(Source::new(name, text))
}
