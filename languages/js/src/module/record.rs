//! What is known of each module.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use patas_heap::{Fixed, Trace, Tracer};
use patas_js_compiler::Unit;
use patas_js_compiler::interface::{ModuleInterface, RequestId, Variable};
use patas_vm::{Attributes, Closure, Function, Key, Object, Property, Result, Source, Value, Vm};
use rustc_hash::FxHashMap;

use super::evaluate::Progress;
use super::exports::{Exports, NamespaceExports};
use super::load::Format;
use crate::globals::variables_object;
use crate::object::{attribute, namespace};
use crate::value::UNDEFINED;
use crate::{Globals, eval, globals};

/// The variable that holds a module's namespace object. No program can spell it.
const NAMESPACE: &str = "*namespace*";
/// The one export of a module that is only a value.
pub(super) const DEFAULT: &str = "default";

/// It never moves and lives as long as its realm, so Rust's collections may hold it.
pub(crate) type Module = Fixed<Record>;

/// How a script, which can hold no cell, names its module among those of its realm.
#[derive(Clone, Copy)]
pub(crate) struct ModuleId(usize);

/// The modules of one realm.
#[derive(Default)]
pub(crate) struct Registry {
    all: RefCell<Vec<Module>>,
    pub(super) by_name: RefCell<FxHashMap<(String, Format), Module>>,
    /// Those that the host has run, and that may not have ended.
    pub(super) started: RefCell<Vec<Module>>,
    /// How many have turned out to be asynchronous.
    pub(super) async_count: Cell<u64>,
}

impl Trace for Registry {
    fn trace(&self, tracer: &mut Tracer) {
        self.all.trace(tracer);
    }
}

/// After storing a reference to anything but a module in here, call the write barrier on its cell.
pub(crate) struct Record {
    pub(super) source: Arc<Source>,
    /// Its top level. A module that is only a value has none.
    pub(super) body: Option<Function>,
    /// It is pinned, and gains no property later. A variable that is uninitialised holds the hole.
    variables: Object,
    pub(super) exports: Exports,
    /// The module that each of its requests has loaded.
    pub(super) requested: OnceCell<Vec<Module>>,
    pub(super) imports: RefCell<FxHashMap<Key, Binding>>,
    pub namespace_exports: RefCell<Option<NamespaceExports>>,
    pub(super) meta: Cell<Option<Object>>,
    pub(super) progress: Progress,
}

impl Trace for Record {
    fn trace(&self, tracer: &mut Tracer) {
        self.body.trace(tracer);
        tracer.label_global("variables of a module").visit_pinned(self.variables);
        tracer.label("");
        self.imports.borrow().keys().for_each(|&name| tracer.visit_pinned(name));
        self.namespace_exports.trace(tracer);
        self.meta.trace(tracer);
        self.progress.trace(tracer);
    }
}

/// One of a module's own variables. The module keeps its name alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Binding {
    module: Module,
    name: Key,
}

impl Binding {
    pub(super) fn new(vm: &mut Vm, module: Module, name: &str) -> Self {
        Self { module, name: vm.key(name) }
    }

    pub(super) fn namespace_of(vm: &mut Vm, module: Module) -> Self {
        Self::new(vm, module, NAMESPACE)
    }

    /// The watched object that it is a property of.
    pub fn place(self) -> (Object, Property) {
        let holder = self.module.variables;
        (holder, holder.lookup(self.name).expect("a module exports only what it declares"))
    }

    /// The hole if it is uninitialised.
    pub fn value(self) -> Value {
        let (holder, property) = self.place();
        holder.get(property.slot)
    }
}

impl Record {
    pub(super) fn interface(&self) -> Option<&ModuleInterface> {
        eval::unit(self.body.as_ref()?.script()?).interface()
    }

    pub(super) fn dependencies(&self) -> &[Module] {
        self.requested.get().expect("the module has been loaded")
    }

    pub(super) fn dependency(&self, request: RequestId) -> Module {
        self.dependencies()[request.as_u32() as usize]
    }

    /// The variable that it declares under `name`, and the object that holds it.
    pub fn variable(&self, name: Key) -> Option<(Object, Property)> {
        Some((self.variables, self.variables.lookup(name)?))
    }

    pub fn import(&self, name: Key) -> Option<Binding> {
        self.imports.borrow().get(&name).copied()
    }

    fn declare(&self, vm: &mut Vm, name: &str, attributes: Attributes, value: Value) -> Result<()> {
        let name = vm.key(name);
        self.variables.add(vm, name, attributes, value).map(drop)
    }
}

/// The module whose variables a function sees.
pub(crate) fn of_function(function: Function) -> Option<Module> {
    let ModuleId(index) = eval::context(function)?.module?;
    Some(function.realm.globals::<Globals>().modules.all.borrow()[index])
}

/// A module of source text, with its variables as they start.
pub(super) fn with_code(vm: &mut Vm, source: Arc<Source>, unit: Unit) -> Result<Module> {
    let id = ModuleId(globals(vm).modules.all.borrow().len());
    let context = eval::Context { referrer: source.name.clone(), module: Some(id) };
    let exports = Exports::new(unit.interface());
    let body = eval::top_level_function(vm, source.clone(), unit, context);
    let module = register(vm, source, Some(body), exports)?;
    for (name, variable) in module.interface().iter().flat_map(|interface| &interface.variables) {
        let (attributes, value) = match variable {
            Variable::Var => (Attributes::PLAIN, UNDEFINED),
            Variable::Let => (Attributes::PLAIN, Value::HOLE),
            Variable::Const => (attribute::READ_ONLY, Value::HOLE),
            Variable::Function(declaration) => {
                let function = vm.new_sibling(body, declaration.clone());
                (Attributes::PLAIN, Closure::new(vm, function, vm.root_environment()).into())
            }
        };
        module.declare(vm, name, attributes, value)?;
    }
    Ok(module)
}

/// A module whose default export is `value`.
pub(super) fn with_value(vm: &mut Vm, source: Arc<Source>, value: Value) -> Result<Module> {
    let module = register(vm, source, None, Exports::of_value())?;
    module.declare(vm, DEFAULT, attribute::READ_ONLY, value)?;
    Ok(module)
}

fn register(vm: &mut Vm, source: Arc<Source>, body: Option<Function>, exports: Exports) -> Result<Module> {
    let variables = variables_object(vm);
    vm.heap.pin(variables.cell());
    let module = vm.allocate_fixed(Record {
        source,
        body,
        variables,
        exports,
        requested: OnceCell::new(),
        imports: RefCell::default(),
        namespace_exports: RefCell::default(),
        meta: Cell::new(None),
        progress: Progress::default(),
    });
    globals(vm).modules.all.borrow_mut().push(module);
    vm.heap.write_barrier(globals(vm).cell());
    let namespace = namespace::new(vm, module)?;
    module.declare(vm, NAMESPACE, attribute::READ_ONLY, namespace.into())?;
    Ok(module)
}
