//! All that the framework knows of a language. Tiers see only these declarations, which is why one
//! optimiser serves every language.

use std::sync::Arc;

use patas_bytecode::{Bytecode, Names, SiteKind};
use patas_layout::{Integers, Truthiness, Value};

use crate::{Arguments, Draft, Fault, Function, Inputs, Location, Realm, Result, Shape, Site, Source, Vm};

/// The choices that a language makes about values.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// What stands in for an argument that the caller left out.
    pub padding: Value,
    pub truthiness: Truthiness,
    pub integers: Integers,
}

/// Does a site's whole job, for any inputs. This alone is enough to run in every tier.
pub type Generic = fn(&mut Vm, &Site, Inputs) -> Result<Value>;

/// Writes a stub for the case that these inputs are an example of. It runs just before the generic
/// function, and must do nothing that the program could notice.
pub type Generator = fn(&mut Vm, &Site, Inputs) -> Option<Draft>;

#[derive(Clone, Copy)]
pub struct SiteDefinition {
    pub generic: Generic,
    pub generator: Option<Generator>,
}

/// An exception that nothing caught, in terms that any tool can show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The kind of error and its message, such as `SyntaxError: unexpected token`.
    pub message: String,
    /// The text to point at, for an error in the source itself.
    pub excerpt: Option<(Arc<Source>, std::ops::Range<usize>)>,
    /// The calls that were active, innermost first.
    pub stack: Vec<Location>,
}

pub trait Language: Names {
    fn name(&self) -> &'static str;

    /// The file extensions of its programs, without the dot.
    fn extensions(&self) -> &'static [&'static str];

    fn conventions(&self) -> Conventions;

    fn site_definition(&self, kind: SiteKind) -> SiteDefinition;

    /// Fills a new realm, which is the current one, with the language's globals.
    fn initialise(&self, vm: &mut Vm, realm: Realm) -> Result<()>;

    /// Checks a program, and gives a closure that runs it in the current realm when called with no arguments.
    fn load(&self, vm: &mut Vm, source: Arc<Source>) -> Result<Value>;

    /// Makes a function's bytecode, at its first call.
    fn compile(&self, vm: &mut Vm, function: Function) -> Result<Bytecode>;

    /// The shape that a function's closures start with. It is asked once.
    fn closure_shape(&self, vm: &mut Vm, function: Function) -> Shape;

    /// Calls something that is not a closure, which is usually an error.
    fn call_other(&self, vm: &mut Vm, arguments: Arguments) -> Result<Value>;

    /// The exception to throw when the runtime itself fails. It must not call guest code.
    fn exception_for(&self, vm: &mut Vm, fault: Fault) -> Value;

    fn report(&self, vm: &mut Vm, exception: Value) -> Report;

    /// A value as a person would like to read it.
    fn display(&self, vm: &mut Vm, value: Value) -> Result<String>;
}
