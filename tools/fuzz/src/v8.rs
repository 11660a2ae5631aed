//! A second opinion on JavaScript. All our tiers share the compiler and the library, and so their faults.

use std::path::Path;
use std::time::Duration;

use crate::Error;
use crate::subject::{self, End, Outcome, PROBE_LIMIT};

/// The program gets a realm of its own, so that what it does to prototypes leaves Node.js alone.
const SHELL: &str = r#"
const { readFileSync, writeFileSync } = require("fs"), vm = require("vm"), lines = [];
const realm = vm.createContext(vm.constants.DONT_CONTEXTIFY);
realm.print = (...values) => void lines.push(values.map(String).join(" ") + "\n");
process.on("exit", () => writeFileSync(1, lines.join("")));
vm.runInContext(readFileSync(process.argv[1], "utf8"), realm);
"#;

/// The oldest that has all that our grammar uses.
const OLDEST_VERSION: u32 = 14;

/// V8, by way of Node.js.
#[derive(Clone, Debug)]
pub struct V8 {
    node: String,
}

impl V8 {
    /// # Errors
    /// If `node` does not run, or is too old.
    pub fn find(node: &str) -> Result<Self, Error> {
        let version = subject::run(&[node, "--print", "process.versions.v8"], PROBE_LIMIT)?.output;
        if version.split('.').next().and_then(|major| major.parse().ok()) < Some(OLDEST_VERSION) {
            let why = format!("it has V8 {}, and {OLDEST_VERSION} is needed", version.trim_end());
            return Err(Error::Command { command: node.to_owned(), why });
        }
        Ok(Self { node: node.to_owned() })
    }

    /// `None` if V8 itself crashed or hung.
    pub(crate) fn run(&self, file: &Path, limit: Duration) -> Result<Option<Outcome>, Error> {
        // Without its compilers, it has fewer faults of its own.
        let outcome =
            subject::run(&[&self.node, "--jitless", "--eval", SHELL, &file.to_string_lossy()], limit)?;
        Ok(matches!(outcome.end, End::Status(_)).then_some(outcome))
    }
}
