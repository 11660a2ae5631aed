//! The machine code that joins Rust to compiled code. The runtime holds none of its own, and without a
//! bridge it only interprets.

use std::any::Any;
use std::ops::Range;
use std::time::Instant;

use patas_cache::Program;
use patas_layout::context::Routine;
use patas_layout::{Address, Value};
use patas_mir::Module;

use crate::{Event, Needs, Vm};

/// Where a bridge's routines are. Those that reach Rust do so through [`entry`](super::entry), after making
/// a standard frame and storing its frame pointer in `Context::exit_frame`.
#[derive(Clone, Default)]
pub struct Routines {
    /// Saves what C expects to be kept, sets the context register and calls an address by the guest convention.
    pub enter: Option<unsafe extern "C" fn(&mut Vm, usize) -> Value>,
    /// Where all of the runtime's generated code lies.
    pub code_memory: Range<Address>,
    /// The code of `enter`. A return address in it ends a walk of compiled frames.
    pub enter_range: Range<Address>,
    /// The entry of a guest function that has no compiled code: [`call_interpreted`](super::entry::call_interpreted).
    pub interpreted_entry: Address,
    /// The entry of a native function: [`call_native`](super::entry::call_native).
    pub native_entry: Address,
    /// By parameter count, the register entry that writes a frame and jumps to the function's entry.
    pub adapters: Vec<Address>,
    /// The code of a site's own link: [`miss`](super::entry::miss).
    pub miss: Address,
    /// The code of a stub that could not be compiled: it jumps to the next link.
    pub skip: Address,
    /// Stands in for the return address of a call from invalidated code. It passes the result to
    /// [`finish_detour`](super::entry::finish_detour), and jumps to the address that this gives with
    /// `Value::THROWN` as the result.
    pub detour: Address,
    /// What goes into the context.
    pub shared: [Address; Routine::ALL.len()],
}

/// Machine code that belongs to no function, and lives as long as the bridge.
#[derive(Clone, Debug)]
pub struct SharedCode {
    /// What sort it is, such as `stub` or `routine`.
    pub sort: &'static str,
    /// Such as the first kind of site that had the stub.
    pub name: &'static str,
    /// Where it starts.
    pub address: Address,
    /// A copy of its instructions.
    pub bytes: Vec<u8>,
}

/// A C function that a language has had compiled for its own use.
pub struct StandaloneCode {
    /// Where its instructions lie. It is entered at the first.
    pub range: Range<Address>,
    /// The code is freed with this.
    pub memory: Box<dyn Any>,
}

/// Supplies the machine code that joins Rust to compiled code. A runtime without one only interprets.
pub trait Bridge {
    /// The routines, which live as long as the bridge.
    fn routines(&self) -> Routines;

    /// Compiles a stub's program, to live as long as the bridge. It is asked once for each, and an error says why
    /// compiled code must do without such stubs. `name` is for profilers.
    fn compile_stub(&self, program: &Program, name: &'static str, needs: Needs) -> Result<Address, String>;

    /// Compiles a [standalone](patas_mir::Convention::Standalone) module as it stands, with no pass. The code must lie
    /// outside [`Routines::code_memory`], since to a walker of the stack it is part of the Rust that calls it.
    fn compile_standalone(&self, _module: &Module, _verify: bool) -> Result<StandaloneCode, String> {
        Err("this bridge compiles only stubs".to_owned())
    }

    /// All code of routines and stubs so far, oldest first, without the first `skipped`.
    fn shared_code(&self, _skipped: usize) -> Vec<SharedCode> {
        Vec::new()
    }

    /// Makes code memory look anonymous, since `perf` looks in a map file for no other.
    fn make_memory_anonymous(&self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Vm {
    /// Compiles MIR that a language has written itself, as for a regular expression. `name` is for listeners.
    /// `None` if the runtime only interprets, or the compile fails.
    pub fn compile_standalone(
        &mut self,
        module: &Module,
        name: impl FnOnce() -> String,
    ) -> Option<StandaloneCode> {
        let (bridge, started) = (self.bridge.clone()?, Instant::now());
        let code = bridge.compile_standalone(module, self.options.verify);
        self.emit(|_| {
            let bytes =
                code.as_ref().map(|code| (code.range.end - code.range.start) as usize).map_err(String::clone);
            Event::Standalone { name: name(), bytes, time: started.elapsed() }
        });
        code.ok()
    }
}
