//! What JavaScript keeps for each realm.

use std::cell::OnceCell;
use std::ops::Deref;

use patas_heap::{Fixed, Survivors, Trace, Tracer};
use patas_vm::{Attributes, Class, Key, Object, Realm, Result, Shape, ShapeSpec, Value, Vm};

use crate::agent::Agent;
use crate::object::attribute;
use crate::object::keys::KeyCache;
use crate::sites::literals::Templates;
use crate::value::NULL;
use crate::{Names, agent, builtins, class, host, library, object};

/// One realm's global variables and built-in objects. Get them from [`globals()`].
///
/// After storing a reference in here, call the write barrier on its cell.
pub struct Globals {
    /// The global object. It is pinned.
    pub object: Object,
    /// The global `let`s and `const`s as properties. One that is uninitialised holds the hole.
    pub(crate) lexicals: Object,
    pub(crate) agent: Fixed<Agent>,
    /// A copy of the agent's.
    pub(crate) names: Names,
    pub(crate) shapes: Late<Shapes>,
    pub(crate) library: library::Cache,
    pub(crate) modules: crate::module::Registry,
    pub(crate) key_cache: KeyCache,
    pub(crate) templates: Templates,
    pub(crate) builtins: builtins::State,
}

/// A part of the globals that can be made only once they exist.
pub(crate) struct Late<T>(OnceCell<T>);

impl<T> Deref for Late<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.get().expect("the realm is complete")
    }
}

/// The shapes that the commonest objects start with.
pub(crate) struct Shapes {
    pub object: Shape,
    pub function: Shape,
    pub array: Shape,
    /// It has `value` and then `done`.
    pub iterator_result: Shape,
    /// These three have `length`, `callee` and then `Symbol.iterator`.
    pub sloppy_arguments: Shape,
    pub strict_arguments: Shape,
    pub mapped_arguments: Shape,
}

/// The globals of the current realm.
#[inline]
pub fn globals(vm: &Vm) -> Fixed<Globals> {
    vm.realm().globals()
}

/// An object for global variables. They are all out of line, so that one stub's code serves them all.
pub(crate) fn variables_object(vm: &mut Vm) -> Object {
    let shape = Shape::root(vm, ShapeSpec::new(class::OBJECT, NULL, 0));
    let scope = Object::new(vm, shape);
    scope.make_watched(vm);
    scope
}

impl Shapes {
    fn new(vm: &mut Vm, names: &Names, prototype: Value) -> Self {
        let with = |vm: &mut Vm, root: Shape, properties: &[(Key, Attributes)]| {
            properties.iter().fold(root, |shape, &(key, attributes)| {
                shape.with_property(vm, key, attributes).expect("a small shape is shared")
            })
        };
        let hidden = attribute::NON_ENUMERABLE;
        let arguments = |vm: &mut Vm, class: Class, callee: Attributes| {
            let (root, iterator) =
                (object::root_shape(vm, class, prototype), crate::symbol::WellKnown::Iterator.key(vm));
            with(vm, root, &[(names.length, hidden), (names.callee, callee), (iterator, hidden)])
        };
        let pair = Shape::root(vm, ShapeSpec::new(class::OBJECT, prototype, 2));
        Self {
            object: builtins::object::PROTOTYPE.shape(vm),
            function: builtins::function::PROTOTYPE.shape(vm),
            array: builtins::array::PROTOTYPE.shape(vm),
            iterator_result: with(
                vm,
                pair,
                &[(names.value, Attributes::PLAIN), (names.done, Attributes::PLAIN)],
            ),
            sloppy_arguments: arguments(vm, class::ARGUMENTS, hidden),
            strict_arguments: arguments(
                vm,
                class::ARGUMENTS,
                hidden.with(attribute::NON_CONFIGURABLE).with(attribute::ACCESSOR),
            ),
            mapped_arguments: arguments(vm, class::MAPPED_ARGUMENTS, hidden),
        }
    }
}

impl Trace for Shapes {
    fn trace(&self, tracer: &mut Tracer) {
        let arguments = [self.sloppy_arguments, self.strict_arguments, self.mapped_arguments];
        let others = [self.object, self.function, self.array, self.iterator_result];
        arguments.into_iter().chain(others).for_each(|shape| tracer.visit_pinned(shape));
    }
}

/// Makes the globals of `realm`, which is new and current.
pub(crate) fn initialise(vm: &mut Vm, realm: Realm) -> Result<()> {
    let agent = if realm == vm.first_realm() { Agent::create(vm) } else { agent(vm) };
    agent.has_many_realms.set(realm != vm.first_realm());
    let [object, lexicals] = [(); 2].map(|()| {
        let scope = variables_object(vm);
        vm.heap.pin(scope.cell());
        scope
    });
    let builtins = builtins::State::new(vm);
    let globals = vm.allocate_fixed(Globals {
        object,
        lexicals,
        agent,
        names: agent.names,
        shapes: Late(OnceCell::new()),
        library: Default::default(),
        modules: Default::default(),
        key_cache: Default::default(),
        templates: Default::default(),
        builtins,
    });
    vm.set_globals(realm, globals);

    let prototype = builtins::object::PROTOTYPE.get(vm).into();
    object.set_prototype(vm, prototype);
    let shapes = Shapes::new(vm, &globals.names, prototype);
    globals.shapes.0.get_or_init(|| shapes);
    builtins::GLOBALS.iter().try_for_each(|table| library::install(vm, object, table))?;
    host::install(vm)
}

impl Trace for Globals {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.label_global("global object").visit_pinned(self.object);
        tracer.label_global("global lexical variables").visit_pinned(self.lexicals);
        self.agent.trace(tracer.label("agent"));
        self.shapes.0.trace(tracer.label("shape"));
        self.library.trace(tracer.label("built-in"));
        self.modules.trace(tracer.label("module"));
        self.templates.trace(tracer.label("template"));
        self.builtins.trace(tracer.label("state of built-ins"));
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.key_cache.sweep_weak(survivors);
        self.builtins.sweep_weak(survivors);
    }
}
