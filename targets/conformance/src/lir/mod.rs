//! The steps that assemble LIR on fixed registers.

pub(crate) mod distances;
pub(crate) mod first;
mod model;
pub(crate) mod ops;
pub(crate) mod questions;
mod rig;
mod shape;
mod state;

pub(crate) use rig::Rig;
