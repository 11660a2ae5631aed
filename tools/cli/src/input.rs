//! Files, as sources of one language.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use encoding_rs::{DecoderResult, UTF_8};
use patas::bytecode::Position;
use patas::{Builder, Error, Language, Source};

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
            let language = language_for(builder, &extension.to_string_lossy())?;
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

/// The extension may be in either case.
pub fn language_for(builder: &Builder, extension: &str) -> Result<&'static dyn Language, Failure> {
    builder.language_for(&extension.to_ascii_lowercase()).map_err(|error| match error {
        Error::Unknown { known, .. } => Failure::Call(format!(
            "no language handles `.{extension}` files; the extensions that work are: .{}",
            known.join(", .")
        )),
        error => error.into(),
    })
}

pub fn read(path: &Path) -> Result<Arc<Source>, Failure> {
    decode(&path.display().to_string(), fs::read(path))
}

/// A byte order mark chooses the encoding, and is dropped. Without one it is UTF-8.
pub fn decode(name: &str, bytes: io::Result<Vec<u8>>) -> Result<Arc<Source>, Failure> {
    let refuse = |why: String| Failure::Call(format!("cannot read {name}: {why}"));
    let bytes = bytes.map_err(|why| refuse(why.to_string()))?;
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.ok_or_else(|| refuse("it is too large".to_owned()))?);
    let (outcome, _) = decoder.decode_to_string_without_replacement(&bytes, &mut text, true);
    let source = Source::new(name, text);
    if outcome == DecoderResult::InputEmpty {
        return Ok(source);
    }
    let (line, column) = source.line_and_column(Position(source.text.len() as u32));
    Err(refuse(format!("the bytes at line {line}, column {column} are not {}", decoder.encoding().name())))
}
