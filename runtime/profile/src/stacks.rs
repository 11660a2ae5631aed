//! The stacks of a profile, as a tree in which they share their outer calls. It keeps nothing in the heap alive.

use std::ops::{Index, Range};
use std::sync::Arc;

use cranelift_entity::{EntityRef, entity_impl};
use indexmap::{IndexMap, IndexSet};
use patas_bytecode::Position;
use patas_vm::{Function, Location, Source, TierId};
use rustc_hash::FxBuildHasher;

/// Names a [`ProfiledFunction`] in its [`Stacks`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProfiledFunctionId(u32);
entity_impl!(ProfiledFunctionId, "function");

/// Names a [`Call`], and so the stack that it is the innermost of. A caller has a lower one than its callees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallId(u32);
entity_impl!(CallId, "call");

/// One piece of source, whichever realms and twins run it, or one native function.
#[derive(Clone, Debug)]
pub struct ProfiledFunction {
    /// Empty if it has none.
    pub name: Arc<str>,
    /// `None` for a native function.
    pub source: Option<Arc<Source>>,
    /// The extent of its text.
    pub extent: Range<Position>,
}

impl ProfiledFunction {
    /// A position in it. `None` for a native function.
    pub fn location_of(&self, position: Position) -> Option<Location> {
        Some(Location { function: self.name.clone(), source: self.source.clone()?, position })
    }
}

/// One level of a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// `None` for the outermost.
    pub caller: Option<CallId>,
    /// The one that is running at this level.
    pub function: ProfiledFunctionId,
    /// Where it has got to. In its prologue, that is where it starts.
    pub position: Position,
    /// `None` for a native function.
    pub tier: Option<TierId>,
    /// Whether it has no frame of its own. Only a CPU profile says.
    pub is_inlined: bool,
}

/// The address of the source, the start and the name.
type FunctionKey = (usize, Position, Arc<str>);

/// Every stack of one profile.
#[derive(Default)]
pub struct Stacks {
    functions: IndexMap<FunctionKey, ProfiledFunction, FxBuildHasher>,
    calls: IndexSet<Call, FxBuildHasher>,
}

impl Stacks {
    /// A stack keeps this many of its innermost frames. The rest become one, of the function `(outer calls)`.
    pub const MAX_DEPTH: usize = 400;

    /// Every call, each after its caller.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = (CallId, &Call)> {
        self.calls.iter().enumerate().map(|(index, call)| (CallId::new(index), call))
    }

    /// A stack, innermost first.
    pub fn walk(&self, innermost: Option<CallId>) -> impl Iterator<Item = &Call> {
        std::iter::successors(innermost.map(|id| &self[id]), |call| call.caller.map(|id| &self[id]))
    }

    /// The stack that is `caller` and then `function`.
    pub(crate) fn push(
        &mut self,
        caller: Option<CallId>,
        (function, position): (Function, Position),
        tier: Option<TierId>,
        is_inlined: bool,
    ) -> Option<CallId> {
        let (name, extent) = (function.declaration.label.clone(), function.declaration.source.clone());
        let source = function.script().map(|script| &script.source);
        let function = self.function(name, source, extent);
        self.call(Call { caller, function, position, tier, is_inlined })
    }

    /// What a stack starts from.
    pub(crate) fn base(&mut self, is_cut_short: bool) -> Option<CallId> {
        let nowhere = Position::default();
        let function = is_cut_short.then(|| self.function("(outer calls)".into(), None, nowhere..nowhere))?;
        self.call(Call { caller: None, function, position: nowhere, tier: None, is_inlined: false })
    }

    fn function(
        &mut self,
        name: Arc<str>,
        source: Option<&Arc<Source>>,
        extent: Range<Position>,
    ) -> ProfiledFunctionId {
        let entry =
            self.functions.entry((source.map_or(0, |it| Arc::as_ptr(it).addr()), extent.start, name.clone()));
        let id = ProfiledFunctionId::new(entry.index());
        entry.or_insert_with(|| ProfiledFunction { name, source: source.cloned(), extent });
        id
    }

    fn call(&mut self, call: Call) -> Option<CallId> {
        Some(CallId::new(self.calls.insert_full(call).0))
    }
}

impl Index<CallId> for Stacks {
    type Output = Call;

    fn index(&self, id: CallId) -> &Call {
        &self.calls[id.index()]
    }
}

impl Index<ProfiledFunctionId> for Stacks {
    type Output = ProfiledFunction;

    fn index(&self, id: ProfiledFunctionId) -> &ProfiledFunction {
        &self.functions[id.index()]
    }
}
