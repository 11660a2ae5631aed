//! Declares built-in objects in tables. Nothing is made until a program needs it.
//!
//! A [`Builtin`] is a `static` that describes one object of each realm. The first [`get`](Builtin::get) makes the
//! object bare, which is all that inheriting from it takes. Its [members](Member) are made when anything first looks at
//! its properties.
//!
//! ```
//! use patas::{Builder, Source, Value};
//! use patas_js::library::{Builtin, builtin, constant, install, link};
//! use patas_js::{JavaScript, convert, globals};
//!
//! static ANGLES: Builtin = Builtin::object(&[
//!     constant("TURN", 360.0),
//!     builtin("half", 1, |vm, it| Ok(Value::number(convert::to_number(vm, it.get(0))? / 2.0))),
//! ]);
//!
//! let mut engine = Builder::standard().build(&JavaScript)?;
//! // SAFETY: values are held only in local variables, and none outlives the engine.
//! let vm = unsafe { engine.vm() };
//! let global = globals(vm).object;
//! install(vm, global, &[link("Angles", &ANGLES)]).unwrap();
//! assert_eq!(engine.evaluate(Source::new("a.js", "Angles.half(Angles.TURN)"))?, "180");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod member;
pub(crate) mod record;

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use member::{
    Member, Table, accessor, alias, builtin, computed, constant, getter, install, link, species, string,
};
use patas_heap::{Fixed, Trace, Tracer};
use patas_vm::{Attributes, Class, Closure, Environment, Object, Realm, Result, Shape, ShapeSpec, Value, Vm};

use crate::class::{self, flag};
use crate::function::{self, NativeFunction};
use crate::object::attribute::{FROZEN, NON_ENUMERABLE, READ_ONLY};
use crate::symbol::WellKnown;
use crate::value::NULL;
use crate::{builtins, globals, object};

/// Finishes a built-in object.
pub type Hook = fn(&mut Vm, Object) -> Result<()>;

/// One of the objects that every realm has. It must be a `static`.
pub struct Builtin {
    /// Its place in each realm's [`Cache`], which it gets on first use. Zero until then.
    index: AtomicUsize,
    form: Form,
    parent: Option<&'static Builtin>,
    /// A constructor's `prototype`, or a prototype's `constructor`.
    partner: Option<&'static Builtin>,
    instances: Class,
    tag: Option<&'static str>,
    members: Table,
    on_creation: Option<Hook>,
    on_completion: Option<Hook>,
}

#[derive(Clone, Copy)]
enum Form {
    Object(Class),
    Function(NativeFunction<'static>),
}

/// Declaring one.
impl Builtin {
    /// An ordinary object that inherits from `Object.prototype`.
    pub const fn object(members: Table) -> Self {
        Self {
            index: AtomicUsize::new(0),
            form: Form::Object(class::OBJECT),
            parent: Some(&builtins::object::PROTOTYPE),
            partner: None,
            instances: class::OBJECT,
            tag: None,
            members,
            on_creation: None,
            on_completion: None,
        }
    }

    /// The prototype of the objects of a class, whose `constructor` is given.
    pub const fn prototype(instances: Class, constructor: &'static Self, members: Table) -> Self {
        Self { partner: Some(constructor), instances, ..Self::object(members) }
    }

    /// A function that other code must recognise or that a table has twice, or one [with state](Self::close_over).
    /// It takes what [`builtin`] gives.
    pub const fn function(function: Member) -> Self {
        Self {
            form: Form::Function(function.native()),
            parent: Some(&builtins::function::PROTOTYPE),
            ..Self::object(&[])
        }
    }

    /// A function that `new` may call. `prototype` is `None` only for the likes of `Proxy`.
    pub const fn constructor(function: Member, prototype: Option<&'static Self>, members: Table) -> Self {
        let form = Form::Function(function.native().constructor());
        Self { form, partner: prototype, members, ..Self::function(function) }
    }

    /// Gives it another prototype, or with `None` none.
    pub const fn inheriting(self, parent: Option<&'static Self>) -> Self {
        Self { parent, ..self }
    }

    /// Makes it the prototype of the objects of a class, for one that has no constructor.
    pub const fn for_instances(self, instances: Class) -> Self {
        Self { instances, ..self }
    }

    /// Makes it an object of a class itself, as `Array.prototype` is an array.
    pub const fn of_class(self, class: Class) -> Self {
        Self { form: Form::Object(class), ..self }
    }

    /// Gives a function members.
    pub const fn with_members(self, members: Table) -> Self {
        Self { members, ..self }
    }

    /// Gives it a `Symbol.toStringTag`.
    pub const fn tagged(self, tag: &'static str) -> Self {
        Self { tag: Some(tag), ..self }
    }

    /// Has `hook` set its internal slots, as soon as it is made. The hook must not look at its properties, or fail.
    pub const fn on_creation(self, hook: Hook) -> Self {
        Self { on_creation: Some(hook), ..self }
    }

    /// Has `hook` run once it has its members, before any program can have changed them.
    pub const fn on_completion(self, hook: Hook) -> Self {
        Self { on_completion: Some(hook), ..self }
    }
}

/// Using one. Each of these works in the current realm.
impl Builtin {
    /// The object, whatever a program has done to the properties that lead to it.
    #[inline]
    pub fn get(&'static self, vm: &mut Vm) -> Object {
        self.entry(vm).object.unwrap_or_else(|| self.make(vm))
    }

    /// Whether `value` is this object. It makes nothing.
    #[inline]
    pub fn is(&'static self, vm: &Vm, value: impl Into<Value>) -> bool {
        self.entry(vm).object.map(Value::from) == Some(value.into())
    }

    /// Whether `object` is this one of any realm.
    pub fn is_in_some_realm(&'static self, vm: &Vm, object: Object) -> bool {
        blueprint(vm, object).is_some_and(|it| std::ptr::eq(it.builtin, self))
    }

    /// The object, with its members made, for code that looks at them or watches them directly.
    pub fn complete(&'static self, vm: &mut Vm) -> Result<Object> {
        let object = self.get(vm);
        build(vm, object)?;
        Ok(object)
    }

    /// The shape that the instances of this prototype start with.
    #[inline]
    pub fn shape(&'static self, vm: &mut Vm) -> Shape {
        self.entry(vm).shape.unwrap_or_else(|| self.make_shape(vm))
    }

    /// A new instance of this prototype. Its internal slots hold the hole.
    #[inline]
    pub fn create(&'static self, vm: &mut Vm) -> Object {
        let shape = self.shape(vm);
        Object::new(vm, shape)
    }

    /// The root shape for what a constructor makes: OrdinaryCreateFromConstructor without the allocation, where this
    /// is the default prototype. A plain call's `new_target` is undefined.
    pub fn shape_for(&'static self, vm: &mut Vm, new_target: Value) -> Result<Shape> {
        let is_own = self.partner.is_some_and(|constructor| constructor.is(vm, new_target));
        let Some(target) = Object::from_value(new_target).filter(|_| !is_own) else {
            return Ok(self.shape(vm));
        };
        let prototype = object::get(vm, target, globals(vm).names.prototype)?;
        if prototype.is_object() {
            return Ok(object::root_shape(vm, self.instances, prototype));
        }
        let realm = function::realm_of(vm, target)?;
        Ok(vm.in_realm(realm, |vm| self.shape(vm)))
    }

    /// OrdinaryCreateFromConstructor.
    pub fn create_for(&'static self, vm: &mut Vm, new_target: Value) -> Result<Object> {
        let shape = self.shape_for(vm, new_target)?;
        Ok(Object::new(vm, shape))
    }

    /// A new closure of this function. It finds `state` in `arguments.closure().environment()`.
    pub fn close_over<const N: usize>(&'static self, vm: &mut Vm, state: [Value; N]) -> Object {
        let environment = record::new(vm, state);
        self.with_environment(vm, environment)
    }

    /// As [`close_over`](Self::close_over), for state that several closures share.
    pub fn with_environment(&'static self, vm: &mut Vm, environment: Environment) -> Object {
        let model = Closure::from_value(self.get(vm).into()).expect("this built-in is a function");
        Closure::new(vm, model.function(), environment).object()
    }

    #[inline]
    fn entry(&self, vm: &Vm) -> Entry {
        globals(vm).library.0.borrow().get(self.index.load(Relaxed)).copied().unwrap_or_default()
    }

    fn update_entry(&self, vm: &Vm, update: impl FnOnce(&mut Entry)) {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        if self.index.load(Relaxed) == 0 {
            // Another thread's runtime may get there first, which only wastes a number.
            _ = self.index.compare_exchange(0, NEXT.fetch_add(1, Relaxed), Relaxed, Relaxed);
        }
        let (globals, index) = (globals(vm), self.index.load(Relaxed));
        let mut entries = globals.library.0.borrow_mut();
        let length = entries.len().max(index + 1);
        entries.resize(length, Entry::default());
        update(&mut entries[index]);
        vm.heap.write_barrier(globals.cell());
    }

    #[cold]
    fn make(&'static self, vm: &mut Vm) -> Object {
        let prototype = self.parent.map_or(NULL, |parent| parent.get(vm).into());
        let class = if let Form::Object(class) = self.form { class } else { class::FUNCTION };
        let shape = Shape::root(vm, ShapeSpec { flags: flag::UNBUILT, ..class::spec(class, prototype) });
        let object = match self.form {
            Form::Object(_) => Object::new(vm, shape),
            Form::Function(native) => {
                let function = native.declare(vm);
                Closure::with_shape(vm, shape, function, vm.root_environment()).object()
            }
        };
        let blueprint = vm.allocate_fixed(Blueprint { builtin: self, realm: vm.realm() });
        let finished = object.add(vm, globals(vm).names.blueprint, Attributes::PLAIN, blueprint.value());
        finished
            .and_then(|_| self.on_creation.map_or(Ok(()), |hook| hook(vm, object)))
            .expect("small cells always fit");
        self.update_entry(vm, |entry| entry.object = Some(object));
        object
    }

    #[cold]
    fn make_shape(&'static self, vm: &mut Vm) -> Shape {
        let prototype = self.get(vm).into();
        let shape = object::root_shape(vm, self.instances, prototype);
        self.update_entry(vm, |entry| entry.shape = Some(shape));
        shape
    }

    fn add_members(&'static self, vm: &mut Vm, object: Object) -> Result<()> {
        let names = &globals(vm).names;
        // So that its members are constants to compiled code.
        object.make_watched(vm);
        let closure = Closure::from_value(object.into());
        closure.map_or(Ok(()), |closure| object::lazy::add_length_and_name(vm, closure))?;
        if let Some(partner) = self.partner {
            let (key, attributes) = if closure.is_some() {
                (names.prototype, FROZEN)
            } else {
                (names.constructor, NON_ENUMERABLE)
            };
            let partner = partner.get(vm);
            object.add(vm, key, attributes, partner.into())?;
        }
        install(vm, object, self.members)?;
        if let Some(tag) = self.tag {
            install(
                vm,
                object,
                &[string("", tag).at(WellKnown::ToStringTag).with_attributes(READ_ONLY.with(NON_ENUMERABLE))],
            )?;
        }
        self.on_completion.map_or(Ok(()), |hook| hook(vm, object))
    }
}

/// What a built-in object holds under a private key.
struct Blueprint {
    builtin: &'static Builtin,
    realm: Realm,
}

impl Trace for Blueprint {
    fn trace(&self, tracer: &mut Tracer) {
        self.realm.trace(tracer);
    }
}

fn blueprint(vm: &Vm, object: Object) -> Option<Fixed<Blueprint>> {
    Fixed::from_value(object.get(object.lookup(globals(vm).names.blueprint)?.slot))
}

/// Gives a built-in object its members, if that has not been done. No program can tell.
pub(crate) fn build(vm: &mut Vm, object: Object) -> Result<()> {
    if !object.shape().flags().intersects(flag::UNBUILT) {
        return Ok(());
    }
    object.set_flags(vm, object.shape().flags().without(flag::UNBUILT));
    let blueprint = blueprint(vm, object).expect("a built-in object has its blueprint");
    vm.in_realm(blueprint.realm, |vm| blueprint.builtin.add_members(vm, object))
}

#[derive(Clone, Copy, Default)]
struct Entry {
    object: Option<Object>,
    shape: Option<Shape>,
}

/// The built-in objects that one realm has made.
#[derive(Default)]
pub(crate) struct Cache(RefCell<Vec<Entry>>);

impl Trace for Cache {
    fn trace(&self, tracer: &mut Tracer) {
        for entry in self.0.borrow_mut().iter_mut() {
            tracer.visit(&mut entry.object);
            tracer.visit(&mut entry.shape);
        }
    }
}
