//! Functions, and the closures that programs see.
//!
//! A [`Function`] is one piece of source or one Rust function, in one realm. It owns the entry pointers,
//! and from its first call a [`Body`] with the bytecode, the feedback and the compiled code. A [`Closure`]
//! is an object that pairs a function with an environment.

mod body;
mod closure;
mod loaded;
mod native;
mod split;

use std::cell::{Cell, OnceCell};
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

use patas_bytecode::{ChildId, Declaration, Pc, Position, RecordId};
use patas_heap::{Fixed, Survivors, Trace, Tracer};
use patas_layout::WORD;
use patas_layout::function::FunctionHead;

pub use body::Body;
pub use closure::Closure;
pub use native::{Arguments, Intrinsic, Native, NativeFn};

use crate::{Location, Realm, Result, Script, Shape, Vm, Work};

/// One piece of source or one Rust function, in one realm. Programs see only its [`Closure`]s.
pub type Function = Fixed<FunctionData>;

/// Where a function's behaviour comes from.
pub enum FunctionKind {
    /// Bytecode, which the language makes from this script at the first call.
    Guest(Rc<Script>),
    /// Rust. Such a function never has a [`Body`].
    Native(Native),
}

/// What a [`Function`] points to: its entries, its counters and, from its first call, a [`Body`].
#[repr(C)]
pub struct FunctionData {
    /// The addresses that compiled callers jump to. The runtime keeps them pointing at the best code.
    pub head: FunctionHead,
    /// Each call and each loop iteration below the top tier takes one from this, and calls
    /// [`Vm::warm_up`] if that leaves it negative.
    pub budget: Cell<i32>,
    /// How many of its calls have begun in a tier that collects feedback. It wraps.
    pub entries: Cell<u32>,
    /// How many have begun in optimised code that counts them. It wraps.
    pub optimised_entries: Cell<u32>,
    /// Whether it has a body and no compiled entry, so that the interpreter can just push its frame.
    pub(crate) is_interpreted: Cell<bool>,
    body: OnceCell<Box<Body>>,
    /// Guest or native, for good.
    pub kind: FunctionKind,
    /// What is known without compiling it: its name, its parameter count and its place in the source.
    pub declaration: Declaration,
    /// The one that was current when it, or its script, was made.
    pub realm: Realm,
    /// The function that declares it, or that it is a twin of, or else the outermost of its script.
    parent: Option<Function>,
    closure_shape: Cell<Option<Shape>>,
    /// How many closures Rust code has made of it, up to the most that this can count.
    closures: Cell<u8>,
}

impl FunctionData {
    /// Where generated code finds [`budget`](Self::budget), in bytes from the function's cell.
    pub const BUDGET_OFFSET: usize = WORD + offset_of!(Self, budget);
    /// Of [`entries`](Self::entries), in bytes from the function's cell.
    pub const ENTRIES_OFFSET: usize = WORD + offset_of!(Self, entries);
    /// Of [`optimised_entries`](Self::optimised_entries), likewise.
    pub const OPTIMISED_ENTRIES_OFFSET: usize = WORD + offset_of!(Self, optimised_entries);

    /// Its bytecode and feedback, once it has been called.
    #[inline]
    pub fn body(&self) -> Option<&Body> {
        self.body.get().map(Box::as_ref)
    }

    /// Its body, if calls to it are to be interpreted.
    #[inline]
    pub fn interpreted_body(&self) -> Option<&Body> {
        self.body().filter(|_| self.is_interpreted.get())
    }

    /// `None` for a native function.
    pub fn script(&self) -> Option<&Rc<Script>> {
        if let FunctionKind::Guest(script) = &self.kind { Some(script) } else { None }
    }

    /// `None` for a guest function.
    pub fn native(&self) -> Option<Native> {
        if let FunctionKind::Native(native) = self.kind { Some(native) } else { None }
    }

    /// The shape of its closures, once one has been made.
    pub fn closure_shape(&self) -> Option<Shape> {
        self.closure_shape.get()
    }

    /// Where a guest function starts.
    pub fn location(&self) -> Location {
        self.location_of(self.declaration.source.start)
    }

    /// Where an instruction of a guest function came from.
    pub fn location_at(&self, pc: Pc) -> Location {
        self.location_of(self.body().expect("the function has run").bytecode.positions[pc])
    }

    /// A position in a guest function's source, under its name. Panics for a native function.
    pub fn location_of(&self, position: Position) -> Location {
        let source = self.script().expect("only a guest function has a source").source.clone();
        Location { function: self.declaration.label.clone(), source, position }
    }
}

impl Trace for FunctionData {
    fn trace(&self, tracer: &mut Tracer) {
        self.realm.trace(tracer.label("realm"));
        self.parent.trace(tracer.label("parent"));
        self.closure_shape.trace(tracer.label("shape of closures"));
        self.body.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.body.sweep_weak(survivors);
    }

    fn external_bytes(&self) -> usize {
        // The outermost function answers for the script, since each of the others keeps it alive.
        let script = self.script().filter(|_| self.parent.is_none());
        self.body.external_bytes()
            + script.map_or(0, |it| {
                size_of::<(Script, crate::Source)>() + it.source.text.len() + it.records_bytes
            })
    }
}

impl Vm {
    /// The outermost function of a new script in the current realm. It gets its bytecode at its first call.
    pub fn new_function(&mut self, script: Script, declaration: Declaration) -> Function {
        self.make_function(FunctionKind::Guest(Rc::new(script)), declaration, self.realm, None)
    }

    /// One more function of the script and realm that the guest function `sibling` belongs to.
    pub fn new_sibling(&mut self, sibling: Function, declaration: Declaration) -> Function {
        let script = sibling.script().expect("a native function has no script").clone();
        let outermost = std::iter::successors(Some(sibling), |inner| inner.parent).last();
        self.make_function(FunctionKind::Guest(script), declaration, sibling.realm, outermost)
    }

    /// A function of the current realm that is written in Rust. `flags` are the language's own.
    pub fn new_native(
        &mut self,
        name: Arc<str>,
        parameter_count: u16,
        flags: u32,
        native: Native,
    ) -> Function {
        let source = Position::default()..Position::default();
        let (label, record) = (name.clone(), RecordId::from_u32(0));
        let declaration = Declaration { name, label, source, parameter_count, record, flags };
        self.make_function(FunctionKind::Native(native), declaration, self.realm, None)
    }

    fn make_function(
        &mut self,
        kind: FunctionKind,
        declaration: Declaration,
        realm: Realm,
        parent: Option<Function>,
    ) -> Function {
        let function = self.heap.allocate_fixed(FunctionData {
            head: FunctionHead::default(),
            budget: Cell::new(0),
            entries: Cell::new(0),
            optimised_entries: Cell::new(0),
            is_interpreted: Cell::new(false),
            body: OnceCell::new(),
            kind,
            declaration,
            realm,
            parent,
            closure_shape: Cell::new(None),
            closures: Cell::new(0),
        });
        self.update_entries(function);
        function
    }

    /// The guest functions that have not been collected, in the order of their sources. The list is good until
    /// the next collection.
    pub fn guest_functions(&self) -> Vec<Function> {
        let guests = self.heap.fixed_cells::<FunctionData>().filter(|function| function.script().is_some());
        let mut functions: Vec<_> = guests.collect();
        functions.sort_by_cached_key(|it| (it.location().source.name.clone(), it.declaration.source.start));
        functions
    }

    /// The function that `parent`, which has a body, declares as `child`.
    #[inline]
    pub fn child_function(&mut self, parent: Function, child: ChildId) -> Function {
        let body = parent.body().expect("the parent has a body");
        *body.children[child].get_or_init(|| {
            let script = parent.script().expect("a function with a body has a script").clone();
            let declaration = body.bytecode.children[child].clone();
            self.heap.write_barrier(parent.cell());
            self.make_function(FunctionKind::Guest(script), declaration, parent.realm, Some(parent))
        })
    }

    /// Gives a guest function its body, if it has none yet.
    pub fn ensure_body(&mut self, function: Function) -> Result<()> {
        if function.body().is_some() {
            return Ok(());
        }
        let compile = |vm: &mut Self| vm.working(Work::COMPILING, |vm| vm.language().compile(vm, function));
        let bytecode = self.in_realm(function.realm, compile)?;
        if self.options.verify
            && let Err(error) = bytecode.verify()
        {
            panic!("{}: {error}", function.location());
        }
        let body = Body::new(self, function, bytecode)?;
        self.give_body(function, body);
        Ok(())
    }

    fn give_body(&mut self, function: Function, body: Box<Body>) {
        self.heap.add_external_bytes(body.external_bytes());
        function.body.get_or_init(|| body);
        self.heap.write_barrier(function.cell());
        self.update_entries(function);
    }
}
