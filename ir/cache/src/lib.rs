//! CacheIR: what an inline cache does for one case that it has seen.
//!
//! A stub is a straight line of [MIR ops](patas_mir::Op): guards first, and then its effects. Shapes, slot
//! numbers and other facts of the case are kept apart from the ops, as data, so all stubs with the same
//! [`Program`] share one piece of machine code.
//!
//! ```text
//! c1 = unbox<object> c0
//! c2 = stub_data<shape, 0>
//! c3 = guard_shape c1, c2
//! c4 = stub_data<int32, 1>
//! c5 = load_at<inline_slot> c3, c4
//! return c5
//! ```
//!
//! The interpreter evaluates a program, the baseline tier calls its machine code, and Warp copies it into
//! the graph with the data as constants.
//!
//! A language's stub generator starts with a [`Writer`].

mod program;
mod writer;

pub use program::{Local, Program, Step, VerifyError};
pub use writer::{StubData, Writer};
