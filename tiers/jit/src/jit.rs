//! A backend, and the memory that its code runs from.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use patas_backend::{Backend, Code, CodeMemory, Error, Options, Triple, compile};
use patas_cache::Program;
use patas_layout::Address;
use patas_mir::Module;
use patas_vm::{Bridge, Routines};

use crate::routines;

/// The host's backend and the memory that its code runs from. An engine's tiers share one, which they get from
/// `patas::Toolkit::jit`.
pub struct Jit {
    backend: Arc<dyn Backend>,
    memory: CodeMemory,
    routines: Routines,
    /// The routines and the stubs, which are never freed.
    lasting: RefCell<Vec<Code>>,
}

impl Jit {
    /// Reserves code memory and assembles the routines. The backend must be for the machine that this runs on.
    pub fn new(backend: Arc<dyn Backend>) -> Result<Rc<Self>, Error> {
        if *backend.triple() != Triple::host() {
            let (triple, needs) = (Box::new(backend.triple().clone()), "the host's triple to run its code");
            return Err(Error::UnsupportedTarget { backend: backend.name(), triple, needs });
        }
        let memory = CodeMemory::new(CodeMemory::DEFAULT_CAPACITY)?;
        let (code, routines) = routines::assemble(&*backend, &memory)?;
        Ok(Rc::new(Self { backend, memory, routines, lasting: RefCell::new(vec![code]) }))
    }

    /// The one for the machine that this runs on.
    pub fn backend(&self) -> &Arc<dyn Backend> {
        &self.backend
    }

    /// Where all of this engine's code is.
    pub fn memory(&self) -> &CodeMemory {
        &self.memory
    }

    /// Makes `bytes` executable until the result is dropped.
    pub fn publish(&self, bytes: &[u8]) -> Result<Code, Error> {
        self.memory.install(bytes)
    }
}

impl Bridge for Jit {
    fn routines(&self) -> Routines {
        self.routines.clone()
    }

    fn compile_stub(&self, program: &Program) -> Result<Address, String> {
        let install = || {
            let compiled = compile(&Module::new(program.to_graph()), &*self.backend, Options::default())?;
            let code = self.publish(&compiled.bytes)?;
            Ok(self.lasting.borrow_mut().push_mut(code).address(compiled.entry))
        };
        install().map_err(|error: Error| error.to_string())
    }
}
