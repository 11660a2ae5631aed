//! Files that a command will write at its end.
//!
//! Each is opened before the run, so that a wrong path costs no time. What is in one stays until it is written.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use patas::Builder;

use crate::failure::Failure;

/// `None` if it was not asked for.
pub struct Output<'a>(Option<(&'a Path, File)>);

/// Opens outputs, and refuses one that is an input or another output under any name.
pub struct Opener<'a> {
    builder: &'a Builder,
    taken: Vec<Identity>,
}

type Identity = (u64, u64);

/// Any number of outputs may go to a device.
fn identity(file: &Metadata) -> Option<Identity> {
    file.is_file().then(|| (file.dev(), file.ino()))
}

impl<'a> Opener<'a> {
    pub fn new(builder: &'a Builder, inputs: &[String]) -> Self {
        Self {
            builder,
            taken: inputs.iter().filter_map(|path| identity(&fs::metadata(path).ok()?)).collect(),
        }
    }

    pub fn open<'p>(&mut self, path: &'p Option<PathBuf>) -> Result<Output<'p>, Failure> {
        let Some(path) = path else { return Ok(Output(None)) };
        let refuse = |why| Failure::Call(format!("will not write over {}, which is {why}", path.display()));
        // Whoever forgets the name of the output gives that of a program in its place.
        if path.extension().is_some_and(|it| self.builder.language_for(&it.to_string_lossy()).is_ok()) {
            return Err(refuse("named like a program"));
        }
        let opened = OpenOptions::new().write(true).create(true).truncate(false).open(path);
        let (own, file) = opened
            .and_then(|file| Ok((identity(&file.metadata()?), file)))
            .map_err(|why| Failure::Call(format!("cannot write {}: {why}", path.display())))?;
        if own.is_some_and(|own| self.taken.contains(&own)) {
            return Err(refuse("an input or another output"));
        }
        self.taken.extend(own);
        Ok(Output(Some((path, file))))
    }
}

impl Output<'_> {
    pub fn path(&self) -> Option<&Path> {
        self.0.as_ref().map(|&(path, _)| path)
    }

    pub fn write(
        &self,
        content: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let Some((path, file)) = &self.0 else { return Ok(()) };
        let replace = || {
            if file.metadata()?.is_file() {
                file.set_len(0)?;
            }
            let mut writer = BufWriter::with_capacity(1 << 18, file);
            content(&mut writer).and_then(|()| writer.flush())
        };
        replace().map_err(|why| Failure::System(format!("cannot write {}: {why}", path.display())))
    }
}
