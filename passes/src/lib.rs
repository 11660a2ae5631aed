//! Optimisation passes, and the pipeline that runs them.
//!
//! A [`Pass`] turns a module into a better one that means the same. A [`Pipeline`] is a list of passes.
//! Each built-in pass uses only what any other can: the IR's public interface, [`analysis`] and [`edit`].
//!
//! Start from [`standard`], edit it by name, and [`run`](Pipeline::run) it. To write a pass, see the example on
//! [`Pass`]. A new piece of algebra needs no pass: write it with [`rules!`], and give it to [`Egg`].

pub mod analysis;
mod dce;
mod dse;
pub mod edit;
pub mod egg;
mod escape;
mod fold;
mod gvn;
mod inline;
mod licm;
mod manager;
mod memory;
mod params;
mod peel;
mod range;
mod share;
mod sink;
mod straighten;
mod strip;
mod thread;
mod truncate;
mod unbox;

pub use self::egg::Egg;
pub use dce::Dce;
pub use dse::Dse;
pub use escape::Escape;
pub use fold::Fold;
pub use gvn::Gvn;
pub use inline::Inline;
pub use licm::Licm;
pub use manager::*;
pub use memory::Memory;
pub use params::Params;
pub use peel::Peel;
pub use range::{Claim, Fact, Range};
pub use share::Share;
pub use sink::Sink;
pub use straighten::Straighten;
pub use strip::Strip;
pub use thread::Thread;
pub use truncate::Truncate;
pub use unbox::Unbox;

/// The built-in passes in their usual order.
// ANCHOR: standard
pub fn standard() -> Pipeline {
    Pipeline::new()
        // Put the whole program in view, and get its values out of their cells and boxes.
        .then(Inline::default())
        .then(Fold)
        .then(Params)
        .then(Peel::default())
        .then(Escape::default())
        .then(Unbox)
        .then(Fold)
        .then(Dce)
        // Clean up the control flow that inlining left.
        .then(Straighten)
        .then(Thread::default())
        // Do nothing twice. Forwarded loads show more to fold, and hoisted nodes more to share.
        .then(Gvn)
        .then(Fold)
        .then(Params)
        .then(Licm)
        .then(Gvn)
        // Drop the checks that cannot fail or do not matter.
        .then(Truncate)
        .then(Dce)
        .then(Range::default())
        .then(Fold)
        // Leave only what the backend needs.
        .then(Strip)
        .then(Dce)
        // With the checks and all dead uses gone, it is plain which arithmetic may change, and what that saves.
        .then(Egg::default())
        .then(Straighten)
        .then(Dse::default())
        .then(Sink)
        .then(Memory::default())
        // From here on, the IR is LIR.
        .then(Share::default())
}
// ANCHOR_END: standard
