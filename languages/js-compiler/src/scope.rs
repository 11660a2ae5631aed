//! Scopes, their variables, and what a name means in one.
//!
//! A variable lives in a register unless an inner function or a direct eval can see it. Then it has a slot in
//! its scope's environment, and only scopes with such variables have one. A block that declares nothing has
//! no scope at all. `this`, `arguments`, private names and the object of a `with` are variables like any other,
//! and so is all else that a function takes from the code around it, under a name that no program can write.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::{EntityRef, entity_impl};
use indexmap::IndexMap;
use patas_bytecode::Position;
use rustc_hash::FxBuildHasher;

use crate::{FunctionFlags, Mode};

pub const THIS: &str = "this";
pub const ARGUMENTS: &str = "arguments";
/// Holds the object of a `with`, or the `var`s that sloppy evals have added to a function.
pub const SCOPE_OBJECT: &str = "%object";
pub const NEW_TARGET: &str = "%new.target";
/// What `export default` exports, if it has no name of its own.
pub const DEFAULT_EXPORT: &str = "%default";
/// The object whose prototype `super` means in a method that is not static.
pub const HOME: &str = "%home";
/// A class's constructor.
pub const CLASS: &str = "%class";
/// The function that gives an instance its fields.
pub const FIELDS: &str = "%fields";

/// The variable for a private member. It holds a field's private name, a method, or an accessor's getter.
pub fn private_name(name: &str) -> String {
    format!("#{name}")
}

/// The variable with the setter of the private accessor in the variable `private_name`.
pub fn setter_name(private_name: &str) -> String {
    format!("%set {private_name}")
}

/// The variable with the private name that marks the objects which have a class's private methods.
pub fn brand_name(is_static: bool) -> &'static str {
    if is_static { "%static brand" } else { "%brand" }
}

/// The variable with the computed key of the field at `position`.
pub fn key_name(position: Position) -> String {
    format!("%key {}", position.0)
}

/// Whether a `with` or an eval can give the name another meaning.
fn is_identifier(name: &str) -> bool {
    name != THIS && !name.starts_with(['%', '#'])
}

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
    /// The outermost scope of a module. Its variables belong to the runtime too.
    Module {
        /// Whether one of them is `undefined`, `NaN` or `Infinity`.
        hides_constants: bool,
    },
    Eval,
    Function,
    Arrow,
    /// The body of a function whose parameters are more than names. Code among them does not see its variables.
    Body,
    Block,
    With,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Parameter(u16),
    /// A parameter of a list that has patterns, defaults or a rest, with its index if it is a whole parameter.
    BoundParameter(Option<u16>),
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
    NewTarget,
    Arguments,
    ScopeObject,
    /// Something that a class or an object literal keeps for its methods.
    Hidden,
    PrivateField,
    PrivateMethod {
        is_static: bool,
    },
    PrivateAccessor {
        is_static: bool,
    },
}

impl BindingKind {
    /// Whether a `var` of the same name may not be hoisted past it.
    pub fn is_lexical(self) -> bool {
        matches!(self, Self::Let | Self::Const | Self::BlockFunction | Self::BoundParameter(_))
    }
}

#[derive(Debug)]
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

#[derive(Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub mode: Mode,
    pub bindings: ByName<Binding>,
    /// Zero if the scope has no environment.
    pub environment_size: u16,
    /// For a function, the place that the code around it must have reached for its closure to exist.
    pub created_at: Position,
    /// For a function, what kind it is.
    pub flags: FunctionFlags,
}

impl Scope {
    pub fn new(kind: ScopeKind, parent: Option<ScopeId>, mode: Mode) -> Self {
        Self {
            kind,
            parent,
            mode,
            bindings: ByName::default(),
            environment_size: 0,
            created_at: Position(0),
            flags: FunctionFlags::empty(),
        }
    }

    /// Whether code in this scope has a frame of its own.
    pub fn starts_frame(&self) -> bool {
        !matches!(self.kind, ScopeKind::Body | ScopeKind::Block | ScopeKind::With)
    }

    /// Whether the functions that it declares are like `var`s, which those in a block are not.
    pub fn is_whole_body(&self) -> bool {
        !matches!(self.kind, ScopeKind::Block | ScopeKind::With)
    }

    /// Whether its variables belong to the runtime.
    pub fn is_outermost(&self) -> bool {
        self.parent.is_none()
    }

    fn holds_vars(&self) -> bool {
        self.is_whole_body() && (self.kind != ScopeKind::Eval || self.mode.is_strict())
    }

    /// Roughly how much memory it takes.
    fn bytes(&self) -> usize {
        const ENTRY: usize = size_of::<(Box<str>, Binding)>() + 3 * size_of::<usize>();
        size_of::<Self>() + self.bindings.capacity() * ENTRY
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

/// The tree of one unit's scopes. A parent has a lower id than its children.
#[derive(Default)]
pub struct Scopes {
    /// For a direct eval, the scopes that it shares with its caller, and the innermost that it sees. Its own
    /// are numbered on from that one.
    outer: Option<(Rc<Scopes>, ScopeId)>,
    own: Vec<Scope>,
}

impl Scopes {
    /// The scopes that a direct eval in `innermost` starts with.
    pub fn visible_from(self: &Rc<Self>, innermost: ScopeId) -> Self {
        let scope = &self[innermost];
        // An eval that declares nothing is left out, so that evals within evals make no look-up longer.
        let is_transparent = scope.kind == ScopeKind::Eval && scope.bindings.is_empty();
        let outer = self.outer.clone().filter(|_| is_transparent).or_else(|| Some((self.clone(), innermost)));
        Self { outer, own: Vec::new() }
    }

    /// The innermost scope around a direct eval.
    pub fn caller(&self) -> Option<ScopeId> {
        self.outer.as_ref().map(|&(_, innermost)| innermost)
    }

    fn first_own(&self) -> usize {
        self.caller().map_or(0, |caller| caller.index() + 1)
    }

    /// Whether a scope is this unit's. The others were settled when the caller was analysed, and cannot change.
    pub fn owns(&self, id: ScopeId) -> bool {
        id.index() >= self.first_own()
    }

    fn owner_of(&self, id: ScopeId) -> &Self {
        let mut units = std::iter::successors(Some(self), |unit| Some(&*unit.outer.as_ref()?.0));
        units.find(|unit| unit.owns(id)).expect("the outermost unit starts at the first id")
    }

    pub fn next_id(&self) -> ScopeId {
        ScopeId::new(self.first_own() + self.own.len())
    }

    pub fn push(&mut self, scope: Scope) -> ScopeId {
        let id = self.next_id();
        self.own.push(scope);
        id
    }

    /// Roughly how much memory its own scopes take.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.own.iter().map(Scope::bytes).sum::<usize>()
    }

    /// A scope and those around it, from the innermost.
    pub fn chain(&self, innermost: ScopeId) -> impl Iterator<Item = (ScopeId, &Scope)> {
        let first = (self.owner_of(innermost), innermost);
        std::iter::successors(Some(first), |&(unit, id)| unit[id].parent.map(|id| (unit.owner_of(id), id)))
            .map(|(unit, id)| (id, &unit[id]))
    }

    /// Where a `var` that is written in `scope` belongs.
    pub fn var_scope(&self, scope: ScopeId) -> ScopeId {
        self.chain(scope).find(|(_, scope)| scope.holds_vars()).expect("the global scope holds vars").0
    }

    /// The function whose `this`, `new.target` and `super` the code in `scope` has.
    pub fn this_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        self.chain(scope).find(|(_, scope)| scope.kind == ScopeKind::Function).map(|(id, _)| id)
    }

    /// What kind of function that is.
    pub fn this_flags(&self, scope: ScopeId) -> Option<FunctionFlags> {
        self.this_scope(scope).map(|function| self[function].flags)
    }

    /// The script's or the module's own scope.
    pub fn outermost(&self, scope: ScopeId) -> &Scope {
        self.chain(scope).last().expect("a chain has its own scope").1
    }

    /// The name of the variable whose prototype `super` means in `scope`.
    pub fn home_name(&self, scope: ScopeId) -> &'static str {
        if self.this_flags(scope).is_some_and(|it| it.contains(FunctionFlags::STATIC)) { CLASS } else { HOME }
    }

    pub fn variable(&self, scope: ScopeId, name: &str) -> Option<Variable> {
        self[scope].bindings.get_index_of(name).map(|index| Variable { scope, index })
    }

    pub fn binding(&self, variable: Variable) -> &Binding {
        &self[variable.scope].bindings[variable.index]
    }

    pub fn binding_mut(&mut self, variable: Variable) -> &mut Binding {
        &mut self[variable.scope].bindings[variable.index]
    }

    /// Looks up a name that is used at `position` in `scope`.
    pub fn resolve(&self, scope: ScopeId, name: &str, mut position: Position) -> Resolution {
        let mut resolution = Resolution::default();
        // The keys of a class or a literal are in its scope, but `super` there is still the method's around it.
        let start = [HOME, CLASS, FIELDS].contains(&name).then(|| self.this_scope(scope)).flatten();
        for (id, scope) in self.chain(start.unwrap_or(scope)) {
            let find = |name| scope.bindings.get_index_of(name).map(|index| Variable { scope: id, index });
            resolution.variable = find(name);
            let binding = resolution.variable.map(|variable| &scope.bindings[variable.index]);
            // An eval's `var` can shadow the function's own name, but none of its other variables.
            if is_identifier(name) && binding.is_none_or(|binding| binding.kind == BindingKind::OwnName) {
                resolution.objects.extend(find(SCOPE_OBJECT));
            }
            if let Some(binding) = binding {
                resolution.may_be_uninitialized = position < binding.initialized_at;
                break;
            }
            // Positions in another text say nothing, so an eval counts as running before all that it sees.
            if scope.starts_frame() && self.owns(id) {
                position = scope.created_at;
            }
        }
        resolution
    }
}

impl Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        let owner = self.owner_of(id);
        &owner.own[id.index() - owner.first_own()]
    }
}

impl IndexMut<ScopeId> for Scopes {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        let index = id.index().checked_sub(self.first_own()).expect("only a unit's own scopes change");
        &mut self.own[index]
    }
}

impl Drop for Scopes {
    /// A loop, because evals may nest more deeply than the stack would let this recurse.
    fn drop(&mut self) {
        while let Some(mut outer) = self.outer.take().and_then(|(outer, _)| Rc::into_inner(outer)) {
            self.outer = outer.outer.take();
        }
    }
}
