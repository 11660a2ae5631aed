//! The runtime that every language shares: strings, objects, functions, frames, inline caches, watchpoints
//! and events, with the [`Language`] and [`Tier`] traits through which the rest plugs in.
//!
//! [`Object`], [`Str`], [`Key`], [`Shape`], [`Elements`] and [`Environment`] are plain pointers. The collector
//! finds them in local variables, but not in a `Vec` or a `Box`: use a [`RootedVec`] there. Whatever may
//! collect takes `&mut Vm`.
//!
//! | To | Start at |
//! |---|---|
//! | bring a language | [`Language`], [`sites!`], [`generators`], and [`Draft`] for stubs of your own |
//! | work with values | [`Vm`], [`Object`], [`Shape`], [`Elements`], [`Str`], [`Closure`], [`Table`] |
//! | write a function in Rust | [`Vm::define_native`], [`Arguments`], [`helper!`] |
//! | add a tier | [`Tier`], [`Body`], [`Site`], [`Frame`], [`Vm::new_code`], [`entry`] |
//! | decide what is compiled | [`Policy`], [`Situation`], [`Thresholds`] |
//! | see what happens | [`Event`], [`Observer`], [`Report`], [`Vm::describe_feedback`] |
//!
//! The `patas` crate puts a runtime together with its tiers, and has this crate as `patas::vm`.

mod elements;
mod environment;
mod events;
mod exception;
mod function;
mod gc;
mod globals;
mod handle;
pub mod helper;
mod interrupt;
mod language;
mod object;
mod observer;
pub mod raw;
mod realm;
mod report;
mod site;
mod source;
mod stack;
pub mod string;
mod table;
mod tier;
mod vm;
mod watchpoint;

pub use elements::Elements;
pub use environment::Environment;
pub use events::{Event, Listener};
pub use function::{
    Arguments, Body, Closure, Function, FunctionData, FunctionKind, Intrinsic, Native, NativeFn,
};
pub use interrupt::{Interrupter, Timer};
pub use language::{Conventions, Language};
pub use object::{
    Attributes, Class, Instances, Key, Lookup, Object, Property, Shape, ShapeFlags, ShapeSpec, Slot,
    WatchedLookup,
};
pub use observer::{Needs, Observer};
pub use patas_bytecode::{SiteKind, SiteUse};
pub use patas_heap::{Fixed, HeapOptions, Root, Rooted, RootedVec, Scratch};
pub use patas_layout::cell::ElementsForm;
pub use patas_layout::{Integers, Value};
pub use realm::{Compartment, Realm, RealmData};
pub use report::{Customary, Report};
pub use site::{
    CallSite, CallTarget, Draft, Generator, Generic, Inputs, NumbersSeen, Pattern, Site, SiteDefinition,
    SiteState, Stub, StubData, WriteHeap, WriteStrings, arithmetic, compare, describe_form, describe_value,
    generators,
};
pub use source::{Location, Script, Source};
pub use stack::{Action, Activation, Frame, GuestFrame, Interrupted, RawFrame, Resumption, Work};
pub use string::{Flat, Str, StrBuilder, Units};
pub use table::{Cursor, Entry, Table, TableForm, hash_bits};
pub use tier::{
    AfterDiscard, Bridge, CallTable, CandidateThresholds, Code, CodeData, CodeEntries, CodeId, Footing,
    GuessThresholds, InterpreterEntry, LoopEntry, Policy, Promotion, Request, Routines, SharedCode,
    SiteThresholds, Situation, SplitThresholds, StandaloneCode, Standing, Thresholds, Tier, TierId, entry,
};
pub use vm::{Fault, NewRuntime, Options, Parts, Result, StartError, Thrown, Vm};
pub use watchpoint::{Dependent, Watchpoint};
