//! Buffers, typed arrays, `DataView` and `Atomics`.
//!
//! ```text
//! View ─────────────▶ Buffer ─────────▶ fixed cell ──▶ Block ──▶ bytes
//! data, length, offset   byte length                   (shared between threads by counting)
//! ```
//!
//! Bytes never move: a block that can grow reserves its greatest size at once. So the slots of a view never change,
//! and only its buffer's length does. See `stubs::typed` for what compiled code makes of that.

mod array_buffer;
mod atomics;
mod block;
mod buffer;
mod data_view;
mod element;
mod encodings;
pub mod hooks;
pub mod typed;
mod view;
mod waiters;

pub use buffer::Buffer;
pub use element::Element;
pub use view::{Extent, View};

use crate::library::{Table, link};

pub const GLOBALS: Table = &[
    link("ArrayBuffer", &array_buffer::CONSTRUCTOR),
    link("SharedArrayBuffer", &array_buffer::SHARED_CONSTRUCTOR),
    link("DataView", &data_view::CONSTRUCTOR),
    link("Atomics", &atomics::ATOMICS),
];
