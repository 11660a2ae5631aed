//! Scopes, their variables, and what a name means in one.
//!
//! A variable lives in a register unless an inner function or a direct eval can see it. Then it has a slot in
//! its scope's environment, and only scopes with such variables have one. A block that declares nothing has
//! no scope at all. `this`, `arguments` and the object of a `with` are variables like any other.

use cranelift_entity::{PrimaryMap, entity_impl};
use indexmap::IndexMap;
use patas_bytecode::Position;
use rustc_hash::FxBuildHasher;

use crate::Mode;

pub const THIS: &str = "this";
pub const ARGUMENTS: &str = "arguments";
/// Holds the object of a `with`, or the `var`s that sloppy evals have added to a function.
pub const SCOPE_OBJECT: &str = "%object";

/// A map from names that keeps the order of their declarations.
pub type ByName<T> = IndexMap<Box<str>, T, FxBuildHasher>;

/// A scope of one [`Unit`](crate::Unit). `ScopeId::from_u32` reads it from a site's `data`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// The outermost scope. Its variables belong to the realm, so it lists none.
    Global,
    Eval,
    Function,
    Arrow,
    Block,
    With,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Parameter(u16),
    Var,
    Function,
    Let,
    Const,
    /// A function declared in a block.
    BlockFunction,
    CatchParameter,
    /// The name of a function expression, as seen from inside.
    OwnName,
    This,
    Arguments,
    ScopeObject,
}

impl BindingKind {
    /// Whether a `var` of the same name may not be hoisted past it.
    pub fn is_lexical(self) -> bool {
        matches!(self, Self::Let | Self::Const | Self::BlockFunction)
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub kind: BindingKind,
    /// Its place in the scope's environment, if it is captured.
    pub slot: Option<u16>,
    /// Code from here on runs only once the variable has a value.
    pub initialized_at: Position,
    /// Whether some use may come before that, so that it must start as the hole.
    pub starts_as_hole: bool,
    /// Where it is assigned to, in order.
    pub assignments: Vec<Position>,
}

impl Binding {
    pub fn new(kind: BindingKind) -> Self {
        Self { kind, slot: None, initialized_at: Position(0), starts_as_hole: false, assignments: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub mode: Mode,
    pub bindings: ByName<Binding>,
    /// Zero if the scope has no environment.
    pub environment_size: u16,
    /// For a function, the place that the code around it must have reached for its closure to exist.
    pub created_at: Position,
}

impl Scope {
    pub fn new(kind: ScopeKind, parent: Option<ScopeId>, mode: Mode) -> Self {
        Self { kind, parent, mode, bindings: ByName::default(), environment_size: 0, created_at: Position(0) }
    }

    /// Whether code in this scope has a frame of its own.
    pub fn starts_frame(&self) -> bool {
        !matches!(self.kind, ScopeKind::Block | ScopeKind::With)
    }

    fn holds_vars(&self) -> bool {
        self.starts_frame() && (self.kind != ScopeKind::Eval || self.mode.is_strict())
    }

    pub fn kind_of(&self, name: &str) -> Option<BindingKind> {
        self.bindings.get(name).map(|binding| binding.kind)
    }
}

/// One variable of one scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub scope: ScopeId,
    pub index: usize,
}

/// What a name means at one place.
#[derive(Clone, Debug, Default)]
pub struct Resolution {
    /// The variables that hold objects to search first, from the innermost.
    pub objects: Vec<Variable>,
    /// The variable that it means if no object has it. None for a global.
    pub variable: Option<Variable>,
    pub may_be_uninitialized: bool,
}

/// A tree of scopes. A parent has a lower id than its children.
#[derive(Default)]
pub struct Scopes(pub PrimaryMap<ScopeId, Scope>);

impl Scopes {
    /// A scope and those around it, from the innermost.
    pub fn chain(&self, innermost: ScopeId) -> impl Iterator<Item = (ScopeId, &Scope)> {
        std::iter::successors(Some(innermost), |&id| self.0[id].parent).map(|id| (id, &self.0[id]))
    }

    /// Where a `var` that is written in `scope` belongs.
    pub fn var_scope(&self, scope: ScopeId) -> ScopeId {
        self.chain(scope).find(|(_, scope)| scope.holds_vars()).expect("the global scope holds vars").0
    }

    pub fn variable(&self, scope: ScopeId, name: &str) -> Option<Variable> {
        self.0[scope].bindings.get_index_of(name).map(|index| Variable { scope, index })
    }

    pub fn binding(&self, variable: Variable) -> &Binding {
        &self.0[variable.scope].bindings[variable.index]
    }

    pub fn binding_mut(&mut self, variable: Variable) -> &mut Binding {
        &mut self.0[variable.scope].bindings[variable.index]
    }

    /// Looks up a name that is used at `position` in `scope`.
    pub fn resolve(&self, scope: ScopeId, name: &str, mut position: Position) -> Resolution {
        let mut resolution = Resolution::default();
        for (id, scope) in self.chain(scope) {
            resolution.variable = self.variable(id, name);
            let binding = resolution.variable.map(|variable| self.binding(variable));
            // An eval's `var` can shadow the function's own name, but none of its other variables.
            if name != THIS && binding.is_none_or(|binding| binding.kind == BindingKind::OwnName) {
                resolution.objects.extend(self.variable(id, SCOPE_OBJECT));
            }
            if let Some(binding) = binding {
                resolution.may_be_uninitialized = position < binding.initialized_at;
                break;
            }
            if scope.starts_frame() {
                position = scope.created_at;
            }
        }
        resolution
    }

    /// Copies what a direct eval in `innermost` can see. The copy of that scope is the last.
    pub fn visible_from(&self, innermost: ScopeId) -> Self {
        let chain: Vec<_> = self.chain(innermost).collect();
        let mut copy = Self::default();
        for (_, scope) in chain.into_iter().rev() {
            let parent = copy.0.keys().next_back();
            copy.0.push(Scope { parent, created_at: Position(0), ..scope.clone() });
        }
        copy
    }
}
