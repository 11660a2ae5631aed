//! Modules.
//!
//! A module goes through three phases. *Loading* asks the host's [`Loader`] for all that it imports, *linking* ties
//! each import to the variable that it stands for, and *evaluation* runs every body once, dependencies first. None of
//! them recurses, so a chain of imports may be of any length.
//!
//! A module's top-level variables are the properties of a watched object, as global ones are. An import is no variable
//! at all: its sites go straight to the exporter's. So a function or a constant is as cheap to use from another module
//! as from its own.
//!
//! An engine starts with no loader, and so reads no files.
//!
//! ```
//! use patas::{Builder, Source};
//! use patas_js::JavaScript;
//! use patas_js::module::{self, Loader};
//!
//! struct OneLibrary;
//!
//! impl Loader for OneLibrary {
//!     fn resolve(&self, specifier: &str, _referrer: &str) -> Result<String, String> {
//!         if specifier == "answer" { Ok(specifier.to_owned()) } else { Err("it is unknown".to_owned()) }
//!     }
//!
//!     fn read(&self, _name: &str) -> Result<String, String> {
//!         Ok("export default 42".to_owned())
//!     }
//! }
//!
//! let mut engine = Builder::standard().build(&JavaScript)?;
//! let main = Source::new("main.mjs", "import answer from 'answer'; globalThis.seen = answer");
//! assert!(engine.run(main.clone()).is_err());
//!
//! // SAFETY: no value is held.
//! module::set_loader(unsafe { engine.vm() }, OneLibrary);
//! engine.run(main)?;
//! assert_eq!(engine.evaluate(Source::new("check.js", "seen"))?, "42");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod evaluate;
mod exports;
mod link;
mod load;
mod record;
pub(crate) mod sites;

use std::rc::Rc;
use std::sync::Arc;

use patas_vm::{Result, Source, Value, Vm};

use self::evaluate::Waiter;
pub(crate) use self::exports::namespace_exports;
pub(crate) use self::record::{Binding, Module, ModuleId, Registry, of_function};
use crate::library::{Builtin, builtin};
use crate::value::UNDEFINED;
use crate::{agent, globals};

// ANCHOR: loader
/// Where modules come from. An error is the reason to give in a message, such as "there is no such file".
///
/// A realm keeps one module for each *name*, which is also what stacks call it.
pub trait Loader {
    /// The name of the module that `specifier` means in the script or module whose source is called `referrer`.
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String, String>;

    /// The text of the module of that name.
    fn read(&self, name: &str) -> Result<String, String>;

    /// The name that [`resolve`](Self::resolve) would give to a source that the host runs itself, so that an import
    /// of it finds the same module.
    fn identify(&self, source_name: &str) -> String {
        source_name.to_owned()
    }

    /// The properties that a module's `import.meta` starts with.
    fn meta(&self, _source_name: &str) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}
// ANCHOR_END: loader

/// Lets the code of every realm import through `loader`.
pub fn set_loader(vm: &Vm, loader: impl Loader + 'static) {
    agent(vm).loader.replace(Some(Rc::new(loader)));
}

fn loader(vm: &Vm) -> Option<Rc<dyn Loader>> {
    agent(vm).loader.borrow().clone()
}

/// Loads and links a module of the current realm, and gives a closure that evaluates it.
///
/// The closure returns when the module has ended or must wait. If it fails after a wait, a
/// [job](crate::jobs) throws its error.
pub fn load(vm: &mut Vm, source: Arc<Source>) -> Result<Value> {
    static START: Builtin = Builtin::function(builtin("", 0, |vm, arguments| {
        let module = Module::from_value(arguments.closure().environment().get(0));
        let module = module.expect("the closure holds its module");
        globals(vm).modules.started.borrow_mut().push(module);
        evaluate::evaluate(vm, module, Waiter::Host).map(|()| UNDEFINED)
    }));
    let module = load::given_by_host(vm, source)?;
    link::link(vm, module)?;
    Ok(START.close_over(vm, [module.value()]).into())
}

/// The jobs that they wait for may have been dropped.
pub(crate) fn abandon_unfinished(vm: &Vm) {
    globals(vm).modules.started.take();
}

/// A module that the host has started in the current realm, and that still waits for a top-level `await`.
pub fn unfinished(vm: &Vm) -> Option<Arc<Source>> {
    let globals = globals(vm);
    let mut started = globals.modules.started.borrow_mut();
    started.retain(|module| module.progress.is_waiting());
    started.first().map(|module| module.source.clone())
}
