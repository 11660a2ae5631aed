//! The public face of the compiler.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::entity_impl;
use patas_bytecode::{Bytecode, Declaration, Position, RecordId};

use crate::Error;

/// A scope of one [`Unit`]. `ScopeId::from_u32` reads it from a site's `data`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

/// One analysed source text. To run it, make a closure of [`Unit::top_level`] and call that with any
/// receiver and no arguments; the result is the completion value. The closure's environment matters only
/// for a direct eval: other code passes it on and never looks inside.
pub struct Unit {
    source: Arc<str>,
}

impl Unit {
    pub fn script(_source: Arc<str>) -> Result<Self, Error> {
        todo!()
    }

    pub fn indirect_eval(_source: &[u16]) -> Result<Self, Error> {
        todo!()
    }

    /// Analyses the code of an eval that is called directly from `scope` of this unit.
    pub fn direct_eval(&self, _scope: ScopeId, _source: &[u16]) -> Result<Self, Error> {
        todo!()
    }

    /// Analyses the source of `new Function`, whose parameters have been joined with commas. Running the
    /// unit gives the function.
    pub fn dynamic_function(_parameters: &[u16], _body: &[u16]) -> Result<Self, Error> {
        todo!()
    }

    /// The text that positions refer to.
    pub fn source(&self) -> &Arc<str> {
        &self.source
    }

    /// Part of the source as the program gave it, lone surrogates included.
    pub fn text(&self, _span: Range<Position>) -> Vec<u16> {
        todo!()
    }

    pub fn top_level(&self) -> Declaration {
        todo!()
    }

    /// Makes the bytecode of one function. It fails only if the function is past a limit of the bytecode.
    pub fn compile(&self, _record: RecordId) -> Result<Bytecode, Error> {
        todo!()
    }

    /// The text of the callee of the call or `new` at `position` in a function, for an error's message.
    pub fn callee_text(&self, _record: RecordId, _position: Position) -> Option<&str> {
        todo!()
    }
}
