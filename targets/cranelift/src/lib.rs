//! A [`CodeGenerator`] on Cranelift: a yardstick for our own, and a second opinion.
//!
//! ```text
//! MIR ─ lower ─▶ LIR ─ expand, translate ─▶ CLIF ─ Cranelift ─▶ body ─ link ─▶ thunks, entries and body
//! ```
//!
//! What each op, tag, barrier and allocation means is written once, in the shared lowering and the assembler's
//! expansions, and this crate takes it from there. Cranelift then optimises, selects instructions, allocates
//! registers and encodes. Its `winch` convention keeps no registers and can pin the context's, so most calls
//! between its code and ours are direct. Thunks bridge the rest.
//!
//! The crate is empty unless the host is x86-64.
//!
//! With the `patas` crate's feature `cranelift`, `Builder::use_backend("cranelift")` chooses it.

#![cfg(target_arch = "x86_64")]

mod expand;
mod link;
mod thunks;
mod translate;

use std::sync::{LazyLock, Mutex, MutexGuard};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::print_errors::pretty_error;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use patas_backend::{Backend, CodeGenerator, Compilation, Compiled, Error, Job, Listings, Stages, Triple};
use patas_lir::{Class, Register};
use patas_mir::Convention;

use crate::expand::Expander;

/// `r15`, the only register that Cranelift can keep out of its allocation.
const PINNED: Register = Register::physical(Class::Int, 15);

const SETTINGS: [(&str, &str); 6] = [
    ("opt_level", "speed"),
    ("enable_pinned_reg", "true"),
    // The stack walker follows frame pointers, and nothing unwinds.
    ("preserve_frame_pointers", "true"),
    ("unwind_info", "false"),
    // Standalone code checks no stack, so a large frame must not step over the guard page.
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
];

static UNCHECKED: LazyLock<OwnedTargetIsa> = LazyLock::new(|| host_isa(false));
static CHECKED: LazyLock<OwnedTargetIsa> = LazyLock::new(|| host_isa(true));

fn host_isa(verify: bool) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    let verify = if verify { "true" } else { "false" };
    for (name, value) in
        SETTINGS.into_iter().chain([("enable_verifier", verify), ("regalloc_checker", verify)])
    {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().expect("Cranelift supports x86-64");
    isa.finish(settings::Flags::new(flags)).expect("the settings agree")
}

/// Makes code for the processor that this runs on.
#[derive(Default)]
pub struct Cranelift {
    idle: Mutex<Vec<Workspace>>,
}

/// Memory that Cranelift is quicker for keeping from one compile to the next.
struct Workspace {
    codegen: cranelift_codegen::Context,
    frontend: FunctionBuilderContext,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { codegen: cranelift_codegen::Context::new(), frontend: FunctionBuilderContext::new() }
    }
}

impl Cranelift {
    fn idle(&self) -> MutexGuard<'_, Vec<Workspace>> {
        self.idle.lock().expect("nothing panics under this lock")
    }
}

impl CodeGenerator for Cranelift {
    fn name(&self) -> &'static str {
        "cranelift"
    }

    fn description(&self) -> &'static str {
        "Has Cranelift optimise, select instructions, allocate registers and encode"
    }

    fn check(&self, backend: &dyn Backend) -> Result<(), Error> {
        if *backend.triple() == Triple::host() && backend.conventions().context == PINNED {
            return Ok(());
        }
        let (triple, needs) =
            (Box::new(backend.triple().clone()), "the host's triple, with the context in r15");
        Err(Error::UnsupportedTarget { backend: self.name(), triple, needs })
    }

    fn generate(&self, job: Job<'_>, stages: &mut dyn Stages) -> Result<Compiled, Error> {
        let Job { module, backend, options, .. } = job;
        self.check(backend)?;
        if module.graph.convention == Convention::Stub {
            return Err(Error::Fault("Cranelift compiles no stubs: they stay with the backend".to_owned()));
        }
        let isa = if options.verify { &**CHECKED } else { &**UNCHECKED };
        // A compile that fails drops it, half used.
        let mut workspace = self.idle().pop().unwrap_or_default();
        let Workspace { codegen, frontend } = &mut workspace;

        stages.begin("clif-lower");
        let expander = Expander::new(backend);
        let mut lir = Compilation::lower(module, &expander, options)?.lir;
        stages.optimise(&mut lir)?;

        stages.begin("clif-translate");
        let mut builder = FunctionBuilder::new(&mut codegen.func, frontend);
        let tables =
            translate::translate(&lir, &module.graph.convention, options.profiled, &expander, &mut builder)?;
        builder.finalize(isa.frontend_config());
        let clif = options.listings.then(|| codegen.func.to_string());

        stages.begin("cranelift");
        codegen.set_disasm(options.listings);
        if let Err(error) = codegen.compile(isa, &mut ControlPlane::default()) {
            return Err(Error::Fault(format!("Cranelift failed: {}", pretty_error(error.func, error.inner))));
        }

        stages.begin("clif-link");
        let body = codegen.take_compiled_code().expect("the function was compiled");
        let (mut compiled, assembly) = link::link(job, &lir, &tables, &body)?;
        let allocated = body.vcode.unwrap_or_default();
        compiled.listings = clif.zip(assembly).map(|(lir, assembly)| Listings {
            lir,
            allocated,
            assembly,
            ..Listings::default()
        });
        codegen.clear();
        self.idle().push(workspace);
        Ok(compiled)
    }
}
