//! The runtime that every language shares: strings, objects with shapes and elements, and the watchpoints
//! that let compiled code take facts about them for granted.
//!
//! [`Object`], [`Str`], [`Key`], [`Shape`], [`Elements`] and [`Environment`] are plain pointers. The collector
//! finds them in local variables, but not in a `Vec` or a `Box`: use a [`RootedVec`] there. Whatever may
//! collect takes `&mut Vm`.

mod elements;
mod environment;
mod gc;
mod handle;
mod object;
pub mod string;
mod vm;
mod watchpoint;

pub use elements::Elements;
pub use environment::Environment;
pub use object::{
    Attributes, Class, Key, Lookup, Object, Property, Shape, ShapeFlags, ShapeSpec, Slot, WatchedLookup,
};
pub use patas_heap::{HeapOptions, Root, Rooted, RootedVec};
pub use patas_layout::Value;
pub use patas_layout::cell::ElementsForm;
pub use string::{Flat, Str, StrBuilder, Units};
pub use vm::{Fault, Result, Thrown, Vm};
pub use watchpoint::{Dependent, Watchpoint};
