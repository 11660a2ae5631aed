//! The two stacks, and calls between Rust and the tiers.
//!
//! Interpreter and baseline frames live on the register stack, and optimised frames on the native one.
//! Each entry from Rust leaves an [`Activation`] on the native stack, and those let one walker see all
//! frames in order.

mod call;
mod frame;
mod registers;
mod sample;
mod walk;

pub use call::{Action, Resumption};
pub use frame::Frame;
pub(crate) use registers::RegisterStack;
pub use sample::{Interrupted, RawFrame, Work};
pub(crate) use walk::Detour;
pub use walk::{Activation, GuestFrame};
