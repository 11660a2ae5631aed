//! The default engine, put together from public parts.

use patas_backend::{Fastalloc, Ion, Native};
use patas_baseline::Baseline;
use patas_interpreter::Interpreter;
use patas_jit::{CheckedRange, FailGuards};
use patas_warp::Warp;

use crate::{Builder, Target, TierMaker, Triple};

impl Builder {
    /// Every language and target whose cargo feature is on, with the standard tiers and passes. On a machine
    /// that none of those targets fits, the only tier is the interpreter.
    pub fn standard() -> Self {
        Self::standard_with([])
    }

    /// As [`standard`](Self::standard), with targets of your own ahead of the built-in ones. A machine that one of
    /// them fits gets every tier.
    // ANCHOR: standard
    pub fn standard_with(targets: impl IntoIterator<Item = Target>) -> Self {
        let passes = patas_passes::standard().knowing(FailGuards::default()).knowing(CheckedRange::default());
        let builder = Self::default().passes(passes).allocator(Ion).allocator(Fastalloc);
        let builder = targets.into_iter().fold(builder.generator(Native), Self::target);
        #[cfg(all(feature = "cranelift", target_arch = "x86_64"))]
        let builder = builder.generator(patas_cranelift::Cranelift::default());
        #[cfg(feature = "js")]
        let builder = builder.language(&patas_js::JavaScript);
        #[cfg(feature = "lox")]
        let builder = builder.language(&patas_lox::Lox);
        #[cfg(feature = "x64")]
        let builder = builder.target(x64());
        #[cfg(feature = "aarch64")]
        let builder = builder.target(aarch64());
        #[cfg(feature = "armv7")]
        let builder = builder.target(armv7());
        let builder = builder.tier(interpreter());
        if builder.backend_for(&Triple::host()).is_err() {
            return builder;
        }
        builder.tier(baseline()).tier(quick().on_request()).tier(warp())
    }
    // ANCHOR_END: standard
}

fn interpreter() -> TierMaker {
    TierMaker::new("interpreter", "Runs bytecode and collects feedback", (), |(), _| Ok(Interpreter))
}

fn baseline() -> TierMaker {
    let description = "Compiles bytecode in one pass, and goes on collecting feedback";
    TierMaker::new("baseline", description, patas_baseline::Settings::default(), |settings, toolkit| {
        Ok(Baseline::new(toolkit.jit()?, settings))
    })
}

fn quick() -> TierMaker {
    let description = "As warp, but with few passes, little inlining and the single-pass allocator";
    TierMaker::new("quick", description, patas_warp::Settings::quick(), |settings, toolkit| {
        Ok(Warp::new(
            "quick",
            toolkit.jit()?,
            toolkit.optimiser_with(patas_warp::QUICK_PASSES, Fastalloc)?,
            settings,
        ))
    })
}

fn warp() -> TierMaker {
    let description = "Optimises on the assumption that the feedback will go on holding";
    TierMaker::new("warp", description, patas_warp::Settings::default(), |settings, toolkit| {
        Ok(Warp::new("warp", toolkit.jit()?, toolkit.optimiser()?, settings))
    })
}

#[cfg(feature = "x64")]
fn x64() -> Target {
    use patas_x64::{Features, X64};
    Target {
        name: "x64",
        triple: "x86_64-unknown-linux-gnu",
        stated_features: "avx, bmi2",
        make: |triple, processor| {
            let features = if processor == crate::Processor::Host { Features::host() } else { Features::ALL };
            Ok(std::sync::Arc::new(X64::new(triple, features)?))
        },
    }
}

#[cfg(feature = "armv7")]
fn armv7() -> Target {
    Target {
        name: "armv7",
        triple: "armv7-unknown-linux-gnueabihf",
        stated_features: "vfpv3-d16",
        make: |triple, _| Ok(std::sync::Arc::new(patas_armv7::Armv7::new(triple)?)),
    }
}

#[cfg(feature = "aarch64")]
fn aarch64() -> Target {
    Target {
        name: "aarch64",
        triple: "aarch64-unknown-linux-gnu",
        stated_features: "armv8-a",
        make: |triple, _| Ok(std::sync::Arc::new(patas_aarch64::Aarch64::new(triple)?)),
    }
}
