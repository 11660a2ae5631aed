//! The baseline compiler: one forward pass over bytecode, with no graph and no register allocator.
//!
//! Each instruction becomes a few LIR instructions on fixed registers, which go straight to the assembler.
//! The code keeps the interpreter's frames and records the interpreter's feedback, so a running call can
//! move here at any loop header, and the optimiser cannot tell which of the two tiers taught it.
//!
//! Baseline code never speculates and is never discarded. It does read the feedback so far, but only to
//! choose which case goes first, and to leave out marks that have already been made.
//!
//! [`Baseline`] is the tier, and [`Settings`] has its limits. `patas::Builder::standard` puts it in an engine.

mod calls;
mod cells;
mod compiler;
mod feedback;
mod helpers;
mod integers;
mod numbers;
mod operands;
mod thunks;

use std::rc::Rc;

use patas_backend::{Backend, Error};
use patas_jit::Jit;
use patas_settings::settings;
use patas_vm::{Function, Request, Tier, Vm};

use crate::compiler::Compiler;
use crate::thunks::Thunks;

settings! {
    /// What `--set baseline.NAME` can change.
    pub struct Settings {
        /// How many calls and loop iterations a function runs in the tier below first.
        threshold: u32 = 40,
        /// A function with more instructions than this stays in the tier below.
        largest: usize = 250_000,
    }
}

/// The [`Tier`]. It compiles on the main thread, as soon as it is asked.
pub struct Baseline {
    settings: Settings,
    jit: Rc<Jit>,
    thunks: Thunks,
}

impl Baseline {
    /// Its code goes in the memory of `jit`, which must be the one that the engine's other tiers have.
    pub fn new(jit: Rc<Jit>, settings: Settings) -> Self {
        Self { settings, thunks: Thunks::new(jit.clone()), jit }
    }

    /// The code that a function, which must have a body, would get now from a backend for any machine. Its source
    /// and its bytecode are among it as comments.
    pub fn listing(backend: &dyn Backend, vm: &Vm, function: Function) -> Result<String, Error> {
        Ok(Compiler::new(backend, None, vm, &function).run()?.assembly.listing(backend))
    }
}

impl Tier for Baseline {
    fn name(&self) -> &'static str {
        "baseline"
    }

    fn threshold(&self) -> u32 {
        self.settings.threshold
    }

    fn compile(&self, vm: &mut Vm, request: Request) {
        if body(&request.function).bytecode.instructions.len() > self.settings.largest {
            return vm.give_up(request, &format!("it has more than {} instructions", self.settings.largest));
        }
        let code = Compiler::new(&**self.jit.backend(), Some(&self.thunks), vm, &request.function).run();
        // SAFETY: the code is this function's. The cells that it names never move, and either the function
        // or the runtime keeps them alive.
        unsafe { self.jit.install_frame_code(vm, request, code) }
    }
}

fn body(function: &Function) -> &patas_vm::Body {
    function.body().expect("only a function with a body is compiled")
}
