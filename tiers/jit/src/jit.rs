//! A backend, and the memory that its code runs from.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use patas_backend::{Backend, Code, CodeMemory, Error, Options, Triple, compile};
use patas_cache::Program;
use patas_layout::Address;
use patas_mir::Module;
use patas_vm::{Bridge, Needs, Routines, SharedCode, StandaloneCode};

use crate::routines;

/// The host's backend and the memory that its code runs from. An engine's tiers share one, which they get from
/// `patas::Toolkit::jit`.
pub struct Jit {
    backend: Arc<dyn Backend>,
    memory: CodeMemory,
    /// Reserved when it is first needed.
    standalone_memory: OnceCell<CodeMemory>,
    routines: Routines,
    /// The code that belongs to no function, and is never freed.
    lasting: RefCell<Vec<Lasting>>,
}

struct Lasting {
    sort: &'static str,
    name: &'static str,
    code: Rc<Code>,
    /// The part of `code` that has this name.
    offsets: Range<u32>,
}

impl Jit {
    /// Reserves code memory and assembles the routines. The backend must be for the machine that this runs on.
    pub fn new(backend: Arc<dyn Backend>) -> Result<Rc<Self>, Error> {
        if *backend.triple() != Triple::host() {
            let (triple, needs) = (Box::new(backend.triple().clone()), "the host's triple to run its code");
            return Err(Error::UnsupportedTarget { backend: backend.name(), triple, needs });
        }
        let memory = CodeMemory::new(CodeMemory::DEFAULT_CAPACITY)?;
        let (code, routines, names) = routines::assemble(&*backend, &memory)?;
        let code = Rc::new(code);
        let routine = |(name, offsets)| Lasting { sort: "routine", name, code: code.clone(), offsets };
        let lasting = RefCell::new(names.into_iter().map(routine).collect());
        Ok(Rc::new(Self { backend, memory, standalone_memory: OnceCell::new(), routines, lasting }))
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

    /// Makes `bytes` executable for as long as this lives, and gives where they start. Profilers call them by
    /// `sort` and `name`.
    pub fn publish_shared(
        &self,
        sort: &'static str,
        name: &'static str,
        bytes: &[u8],
    ) -> Result<Address, Error> {
        let (code, offsets) = (Rc::new(self.publish(bytes)?), 0..bytes.len() as u32);
        Ok(self.lasting.borrow_mut().push_mut(Lasting { sort, name, code, offsets }).code.address(0))
    }
}

impl Bridge for Jit {
    fn routines(&self) -> Routines {
        self.routines.clone()
    }

    fn compile_stub(&self, program: &Program, name: &'static str, needs: Needs) -> Result<Address, String> {
        let options = Options { profiled: needs.contains(Needs::PLACES), ..Options::default() };
        let install = || {
            let compiled = compile(&Module::new(program.to_graph()), &*self.backend, options)?;
            Ok(self.publish_shared("stub", name, &compiled.bytes)? + Address::from(compiled.entry))
        };
        install().map_err(|error: Error| error.to_string())
    }

    fn compile_standalone(&self, module: &Module, verify: bool) -> Result<StandaloneCode, String> {
        if verify {
            module.graph.verify().map_err(|error| module.explain(&module.graph, &error))?;
        }
        let install = || {
            let compiled = compile(module, &*self.backend, Options { verify, ..Options::default() })?;
            if self.standalone_memory.get().is_none() {
                _ = self.standalone_memory.set(CodeMemory::new(CodeMemory::DEFAULT_CAPACITY / 4)?);
            }
            let code = self.standalone_memory.get().expect("it was just set").install(&compiled.bytes)?;
            let range = code.address(compiled.entry)..code.address(compiled.bytes.len() as u32);
            Ok(StandaloneCode { range, memory: Box::new(code) })
        };
        install().map_err(|error: Error| error.to_string())
    }

    fn make_memory_anonymous(&self) -> std::io::Result<()> {
        // SAFETY: a `Jit` stays on one thread, and so its code does too.
        unsafe { self.memory.make_anonymous() }
    }

    fn shared_code(&self, skipped: usize) -> Vec<SharedCode> {
        let describe = |Lasting { sort, name, code, offsets }: &Lasting| SharedCode {
            sort,
            name,
            address: code.address(offsets.start),
            bytes: code.bytes()[offsets.start as usize..offsets.end as usize].to_vec(),
        };
        self.lasting.borrow().iter().skip(skipped).map(describe).collect()
    }
}
