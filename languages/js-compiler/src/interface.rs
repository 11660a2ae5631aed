//! What linking must know of a module.
//!
//! The variables at a module's top level belong to the runtime, as global ones do, and bytecode reaches them
//! through the same sites. So one that is assigned only once is a constant to compiled code, in the modules that
//! import it too.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use patas_bytecode::{Declaration, Position};

/// One of a module's [requests](ModuleInterface::requests).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RequestId(u32);
entity_impl!(RequestId, "request");

/// A module's imports, exports and variables.
#[derive(Debug, Default)]
pub struct ModuleInterface {
    /// In the order of the text. Several may name one module.
    pub requests: PrimaryMap<RequestId, Request>,
    /// Each imported variable, with what it stands for.
    pub imports: Vec<(Box<str>, Import)>,
    /// Each exported name, with what it stands for.
    pub exports: Vec<(Box<str>, Export)>,
    /// The modules of `export * from`.
    pub star_exports: Vec<RequestId>,
    /// Those that it declares itself.
    pub variables: Vec<(Box<str>, Variable)>,
}

/// The `"specifier" with { key: "value" }` of an import or an export.
#[derive(Debug)]
pub struct Request {
    /// What the host is asked to resolve.
    pub specifier: Box<str>,
    /// Keys and values. No two keys are the same.
    pub attributes: Vec<(Box<str>, Box<str>)>,
    /// The text of the specifier.
    pub span: Range<Position>,
}

/// Something of another module's.
#[derive(Clone, Debug)]
pub struct Import {
    /// Which module.
    pub request: RequestId,
    /// One of its exports, or with `None` its namespace object.
    pub name: Option<Box<str>>,
    /// The text that asks for it.
    pub span: Range<Position>,
}

/// What an exported name stands for.
#[derive(Debug)]
pub enum Export {
    /// One of the module's own [variables](ModuleInterface::variables).
    Local(Box<str>),
    /// It passes on another module's, with `from` or by exporting an import.
    Indirect(Import),
}

/// How a module's variable starts.
#[derive(Debug)]
pub enum Variable {
    /// As undefined.
    Var,
    /// Uninitialised.
    Let,
    /// Uninitialised, and it cannot be assigned to.
    Const,
    /// As a closure of this function over the root environment, which linking makes.
    Function(Declaration),
}
