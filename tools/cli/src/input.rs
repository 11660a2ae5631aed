//! Files as text, and the languages that their names choose.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use encoding_rs::{DecoderResult, UTF_8};
use patas::bytecode::Position;
use patas::{Builder, Error, Language, Source};

use crate::failure::Failure;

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

pub fn decode(name: &str, bytes: io::Result<Vec<u8>>) -> Result<Arc<Source>, Failure> {
    let text = text_of(bytes).map_err(|why| Failure::Call(format!("cannot read {name}: {why}")))?;
    Ok(Source::new(name, text))
}

/// A byte order mark chooses the encoding, and is dropped. Without one it is UTF-8.
pub fn text_of(bytes: io::Result<Vec<u8>>) -> Result<String, String> {
    let bytes = bytes.map_err(|why| why.to_string())?;
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.ok_or("it is too large")?);
    let (outcome, _) = decoder.decode_to_string_without_replacement(&bytes, &mut text, true);
    if outcome == DecoderResult::InputEmpty {
        return Ok(text);
    }
    let (line, column) = Source::new("", &*text).line_and_column(Position(text.len() as u32));
    Err(format!("the bytes at line {line}, column {column} are not {}", decoder.encoding().name()))
}
