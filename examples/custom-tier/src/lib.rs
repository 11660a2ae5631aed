//! A tier that compiles arithmetic on int32s, for any language and any backend.
//!
//! Every bytecode register stays in the interpreter's frame. So at an instruction that the tier does not
//! know, an operand that is no int32 or a result that does not fit, the interpreter can simply take over.

mod compiler;

use std::rc::Rc;

use patas::jit::Jit;
use patas::settings::settings;
use patas::vm::{Request, Vm};
use patas::{Builder, Error, Place, Tier, TierMaker};

settings! {
    /// What `--set integer.NAME` can change.
    pub struct Settings {
        /// How many calls and loop iterations a function runs in the tier below first.
        threshold: u32 = 5,
    }
}

struct IntegerTier {
    jit: Rc<Jit>,
    settings: Settings,
}

impl Tier for IntegerTier {
    fn name(&self) -> &'static str {
        "integer"
    }

    fn threshold(&self) -> u32 {
        self.settings.threshold
    }

    fn compile(&self, vm: &mut Vm, request: Request) {
        let code = compiler::compile(&**self.jit.backend(), vm, &request.function);
        // SAFETY: the code does what this function's bytecode says, and names no cell but its constants.
        unsafe { self.jit.install_frame_code(vm, request, code) }
    }
}

/// The tier, to give to [`Builder::add_tier`].
pub fn tier() -> TierMaker {
    let description = "Compiles int32 arithmetic, and hands all else back to the interpreter";
    TierMaker::new("integer", description, Settings::default(), |settings, toolkit| {
        Ok(IntegerTier { jit: toolkit.jit()?, settings })
    })
}

/// The standard engine, with the tier between the interpreter and baseline.
pub fn builder() -> Result<Builder, Error> {
    Builder::standard().add_tier(tier(), Place::after("interpreter"))
}
