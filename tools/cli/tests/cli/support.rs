use std::fs;
use std::io::{self, Read};
use std::process::Command;

use tempfile::TempDir;

/// An empty folder to call `patas` in.
pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn path(&self) -> &std::path::Path {
        self.0.path()
    }

    /// Spaces separate the arguments.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_patas"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn patas(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// With `input` on standard input.
    pub fn fed(&self, arguments: &str, input: &str) -> Outcome {
        let path = self.0.path().join("standard input");
        fs::write(&path, input).unwrap();
        Outcome::of(self.command(arguments).stdin(fs::File::open(path).unwrap()))
    }

    /// Both streams through one pipe, as a terminal shows them.
    pub fn transcript(&self, arguments: &str) -> String {
        let (mut reader, writer) = io::pipe().unwrap();
        let mut child =
            self.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let mut text = String::new();
        reader.read_to_string(&mut text).unwrap();
        child.wait().unwrap();
        text
    }
}

/// A folder that holds `main.js`.
pub fn script(content: impl AsRef<[u8]>) -> Folder {
    Folder::new().file("main.js", content)
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Standard output, of a call that must have succeeded and said nothing else.
    #[track_caller]
    pub fn result(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""));
        self.stdout
    }

    /// Standard error, of a call that must have ended with `status` and printed no result.
    #[track_caller]
    pub fn stderr_at(self, status: i32) -> String {
        assert_eq!((self.status, &*self.stdout), (Some(status), ""), "{}", self.stderr);
        self.stderr
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
