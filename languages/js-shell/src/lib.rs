//! What the `patas` command gives to JavaScript programs beyond the standard: a console, timers, files and arguments.
//!
//! It uses only the public interface of [`patas_js`], and so is also an example of embedding.
//!
//! ```
//! use patas::{Builder, CapturedOutput, Source};
//! use patas_js_shell::{Shell, Until, run_tasks};
//!
//! let shell = Shell {
//!     arguments: vec!["late".to_owned()],
//!     read_text: |path| std::fs::read_to_string(path).map_err(|why| why.to_string()),
//!     allow_unhandled_rejections: false,
//! };
//! let mut engine = Builder::standard().build(&patas_js::JavaScript)?;
//! let output = CapturedOutput::default();
//! engine.set_output(output.clone());
//! // SAFETY: no value is held.
//! shell.install(unsafe { engine.vm() }).unwrap();
//!
//! engine.run(Source::new("a.js", "setTimeout(console.log, 1, { scriptArgs })"))?;
//! // SAFETY: as above.
//! run_tasks(unsafe { engine.vm() }, Until::NoneIsLeft)?;
//! assert_eq!(output.take(), "{ scriptArgs: [ 'late' ] }\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod console;
mod files;
mod format;
mod inspect;
mod memory;
mod state;
mod tasks;
mod timers;

use std::path::Path;

pub use inspect::{USUAL_DEPTH, inspect};
use patas_js::library::{self, Table, builtin, link};
use patas_js::object::{self, array, attribute};
use patas_js::{globals, module, promise};
use patas_vm::{Key, Result, Str, Value, Vm};
pub use tasks::{Until, run_tasks};

/// Gives the text of a file, or the reason why it cannot.
pub type ReadText = fn(&Path) -> Result<String, String>;

/// The choices that a host makes.
#[derive(Clone, Debug)]
pub struct Shell {
    /// What `scriptArgs` holds.
    pub arguments: Vec<String>,
    /// How `read` and imports get at files.
    pub read_text: ReadText,
    /// Otherwise [`run_tasks`] fails at a promise that is rejected and has no handler.
    pub allow_unhandled_rejections: bool,
}

const GLOBALS: Table = &[
    link("console", &console::CONSOLE),
    builtin("setTimeout", 1, timers::set_timeout),
    builtin("setInterval", 1, timers::set_interval),
    builtin("clearTimeout", 0, timers::clear),
    builtin("clearInterval", 0, timers::clear),
    builtin("queueMicrotask", 1, timers::queue_microtask),
    builtin("read", 1, files::read),
    builtin("memoryUsage", 0, memory::usage),
    builtin("writeHeapSnapshot", 1, memory::write_snapshot),
];

impl Shell {
    /// Adds the shell's globals to the current realm, and lets the runtime import files.
    pub fn install(&self, vm: &mut Vm) -> Result<()> {
        let global = globals(vm).object;
        library::install(vm, global, GLOBALS)?;
        state::of(vm)?.read_text.set(Some(self.read_text));
        module::set_loader(vm, files::FileLoader(self.read_text));
        if !self.allow_unhandled_rejections {
            promise::track_rejections(vm);
        }

        let (key, arguments) = (vm.key("scriptArgs"), array::from_values(vm, &[])?);
        for (argument, index) in self.arguments.iter().zip(0..) {
            let argument = text(vm, argument)?;
            object::create_data_property(vm, arguments, Key::index(index), argument)?;
        }
        object::define(vm, global, key, attribute::NON_ENUMERABLE, arguments.into())
    }
}

fn text(vm: &mut Vm, text: &str) -> Result<Value> {
    Str::from_text(vm, text).map(Value::from)
}
