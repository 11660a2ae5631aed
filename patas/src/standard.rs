//! The default engine, put together from public parts.

use patas_backend::{Fastalloc, Ion};
use patas_baseline::Baseline;
use patas_interpreter::Interpreter;
use patas_warp::{Settings, Warp};

use crate::{Builder, Triple};

impl Builder {
    /// Every language and target whose cargo feature is on, with the standard tiers and passes. On a machine
    /// that none of those targets fits, the only tier is the interpreter.
    // ANCHOR: standard
    pub fn standard() -> Self {
        let builder = Self::default().passes(patas_passes::standard()).allocator(Ion).allocator(Fastalloc);
        #[cfg(feature = "js")]
        let builder = builder.language(&patas_js::JavaScript);
        #[cfg(feature = "x64")]
        let builder = builder.target(x64());
        let builder = builder.tier("interpreter", "Runs bytecode and collects feedback", |_| Ok(Interpreter));
        if builder.backend_for(&Triple::host()).is_err() {
            return builder;
        }
        let builder = builder.tier(
            "baseline",
            "Compiles bytecode in one pass, and goes on collecting feedback",
            |toolkit| Ok(Baseline::new(toolkit.jit()?)),
        );
        builder.tier("warp", "Optimises on the assumption that the feedback will go on holding", |toolkit| {
            Ok(Warp::new(toolkit.jit()?, toolkit.optimiser()?, Settings::default()))
        })
    }
    // ANCHOR_END: standard
}

#[cfg(feature = "x64")]
fn x64() -> crate::Target {
    use patas_x64::{Features, X64};
    crate::Target {
        name: "x64",
        triple: "x86_64-unknown-linux-gnu",
        make: |triple| {
            let features = if triple == Triple::host() { Features::host() } else { Features::ALL };
            Ok(std::sync::Arc::new(X64::new(triple, features)?))
        },
    }
}
