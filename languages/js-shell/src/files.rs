//! `read`, and modules as files.

use std::fs;
use std::path::{Path, PathBuf};

use patas_js::convert;
use patas_js::error::{self, ErrorKind};
use patas_js::module::Loader;
use patas_vm::{Arguments, Result, Value, Vm};

use crate::{ReadText, state, text};

pub fn read(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let path = convert::to_text(vm, arguments.get(0))?;
    let read_text = state::of(vm)?.read_text.get().expect("the shell has been installed");
    match read_text(Path::new(&path)) {
        Ok(content) => text(vm, &content),
        Err(why) => Err(error::throw(vm, ErrorKind::Error, format_args!("cannot read {path}: {why}"))),
    }
}

/// A module's name is its canonical path, so that however it is reached it runs once.
pub struct FileLoader(pub ReadText);

impl Loader for FileLoader {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String, String> {
        if !(specifier.starts_with("./")
            || specifier.starts_with("../")
            || Path::new(specifier).is_absolute())
        {
            return Err(
                "only files can be imported, by a path that starts with `./`, `../` or `/`".to_owned()
            );
        }
        let path = PathBuf::from_iter(folder_of(&real_path(referrer)).join(specifier).components());
        let found = fs::canonicalize(&path).map_err(|why| format!("{}: {why}", path.display()))?;
        found
            .into_os_string()
            .into_string()
            .map_err(|path| format!("the path {} is not UTF-8", path.display()))
    }

    fn read(&self, name: &str) -> Result<String, String> {
        self.0(Path::new(name))
    }

    fn identify(&self, source_name: &str) -> String {
        real_path(source_name).display().to_string()
    }

    fn meta(&self, source_name: &str) -> Vec<(&'static str, String)> {
        let path = real_path(source_name);
        let (file, folder) = (path.display().to_string(), folder_of(&path).display().to_string());
        let url = file_url(&file);
        vec![("dirname", folder), ("filename", file), ("url", url)]
    }
}

/// A source that is no file, such as a line of the REPL, keeps its name and so is in the working directory.
fn real_path(source_name: &str) -> PathBuf {
    fs::canonicalize(source_name).unwrap_or_else(|_| source_name.into())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn file_url(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~!$&'()*+,;=:@".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    format!("file://{}", String::from_iter(path.bytes().map(encode)))
}
