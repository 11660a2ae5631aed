//! What JavaScript keeps for each realm.
//!
//! The objects here are pinned, so that they can be plain fields. They start bare, and the library fills them.

use std::cell::Cell;

use patas_heap::{Fixed, Trace, Tracer};
use patas_layout::Tag;
use patas_vm::{Attributes, Class, Closure, Key, Object, Realm, Result, Shape, ShapeSpec, Value, Vm};

use crate::class::{self, slot};
use crate::error::ErrorKind;
use crate::function::NativeFunction;
use crate::object::keys::KeyCache;
use crate::object::{attribute, lazy};
use crate::value::{NULL, UNDEFINED};
use crate::{Names, builtins, host, object};

/// One realm's built-in objects. Get them from [`globals()`].
pub struct Globals {
    /// The global object.
    pub object: Object,
    /// The global `let`s and `const`s as properties. One that is uninitialised holds the hole.
    pub(crate) lexicals: Object,
    pub(crate) names: Names,
    /// The originals, whatever a program does to the global constructors.
    pub prototypes: Prototypes,
    pub(crate) shapes: Shapes,
    /// %ThrowTypeError%.
    pub(crate) thrower: Object,
    pub(crate) originals: Originals,
    /// Under this key, which no program can name, a prototype keeps the shape of its instances.
    pub(crate) instances_key: Key,
    pub(crate) key_cache: KeyCache,
    /// After storing a reference in here, call the write barrier on these globals.
    pub(crate) builtins: builtins::State,
}

/// What built-in objects inherit from. They are pinned, and live as long as their realm.
pub struct Prototypes {
    /// `Object.prototype`.
    pub object: Object,
    /// `Function.prototype`.
    pub function: Object,
    /// `Array.prototype`.
    pub array: Object,
    /// `Boolean.prototype`.
    pub boolean: Object,
    /// `Number.prototype`.
    pub number: Object,
    /// `String.prototype`.
    pub string: Object,
    /// `Date.prototype`.
    pub date: Object,
    /// `RegExp.prototype`.
    pub regexp: Object,
    errors: [Object; ErrorKind::ALL.len()],
}

/// The shapes that new objects start with.
pub(crate) struct Shapes {
    pub object: Shape,
    pub function: Shape,
    pub array: Shape,
    pub boolean: Shape,
    pub number: Shape,
    pub string: Shape,
    pub date: Shape,
    /// It has `lastIndex`, to which whoever makes the object gives a value.
    pub regexp: Shape,
    /// These three have `length` and then `callee`.
    pub(crate) sloppy_arguments: Shape,
    pub(crate) strict_arguments: Shape,
    pub(crate) mapped_arguments: Shape,
}

/// The built-ins that bytecode recognises, whatever a program does to the properties that hold them.
pub(crate) struct Originals {
    pub call: Cell<Value>,
    pub apply: Cell<Value>,
    pub eval: Cell<Value>,
}

/// The cell behind a key that no program can name.
struct PrivateName;

impl Trace for PrivateName {
    fn trace(&self, _: &mut Tracer) {}
}

/// The globals of the current realm.
#[inline]
pub fn globals(vm: &Vm) -> Fixed<Globals> {
    vm.realm().globals()
}

fn pinned(vm: &Vm, object: Object) -> Object {
    vm.heap.pin(object.cell());
    object
}

fn bare(vm: &mut Vm, class: Class, prototype: impl Into<Value>) -> Object {
    let shape = object::root_shape(vm, class, prototype.into());
    let object = Object::new(vm, shape);
    pinned(vm, object)
}

/// An object for global variables. They are all out of line, so that one stub's code serves them all.
fn scope(vm: &mut Vm, prototype: Value) -> Object {
    let shape = Shape::root(vm, ShapeSpec::new(class::OBJECT, prototype, 0));
    let scope = Object::new(vm, shape);
    scope.make_watched(vm);
    pinned(vm, scope)
}

fn bare_function(vm: &mut Vm, prototype: Object, native: NativeFunction) -> Object {
    let (shape, function) = (object::root_shape(vm, class::FUNCTION, prototype.into()), native.declare(vm));
    let closure = Closure::with_shape(vm, shape, function, vm.root_environment());
    pinned(vm, closure.object())
}

impl Prototypes {
    fn new(vm: &mut Vm) -> Result<Self> {
        let object = bare(vm, class::OBJECT, NULL);
        object.set_flags(vm, class::flag::IMMUTABLE_PROTOTYPE);
        let wrapper = |vm: &mut Vm, class, primitive| {
            let wrapper = bare(vm, class, object);
            wrapper.set_reserved(vm, slot::PRIMITIVE, primitive);
            wrapper
        };
        let string = wrapper(vm, class::STRING, vm.empty_string().into());
        string.make_sparse(vm)?;
        let error = bare(vm, class::OBJECT, object);
        Ok(Self {
            object,
            function: bare_function(vm, object, NativeFunction::new("", 0, |_, _| Ok(UNDEFINED))),
            array: bare(vm, class::ARRAY, object),
            boolean: wrapper(vm, class::BOOLEAN, Value::FALSE),
            number: wrapper(vm, class::NUMBER, Value::int32(0)),
            string,
            date: bare(vm, class::OBJECT, object),
            regexp: bare(vm, class::OBJECT, object),
            errors: ErrorKind::ALL
                .map(|kind| if kind == ErrorKind::Error { error } else { bare(vm, class::OBJECT, error) }),
        })
    }

    /// `TypeError.prototype` and its kin.
    pub fn error(&self, kind: ErrorKind) -> Object {
        self.errors[kind as usize]
    }
}

impl Shapes {
    fn new(vm: &mut Vm, names: &Names, prototypes: &Prototypes) -> Self {
        let mut shape = |class, prototype: Object, properties: &[(Key, Attributes)]| {
            let root = object::root_shape(vm, class, prototype.into());
            properties.iter().fold(root, |shape, &(key, attributes)| {
                shape.with_property(vm, key, attributes).expect("a small shape is shared")
            })
        };
        let hidden = attribute::NON_ENUMERABLE;
        let fixed = hidden.with(attribute::NON_CONFIGURABLE);
        let sloppy = [(names.length, hidden), (names.callee, hidden)];
        let strict = [(names.length, hidden), (names.callee, fixed.with(attribute::ACCESSOR))];
        Self {
            object: shape(class::OBJECT, prototypes.object, &[]),
            function: shape(class::FUNCTION, prototypes.function, &[]),
            array: shape(class::ARRAY, prototypes.array, &[]),
            boolean: shape(class::BOOLEAN, prototypes.boolean, &[]),
            number: shape(class::NUMBER, prototypes.number, &[]),
            string: shape(class::STRING, prototypes.string, &[]),
            date: shape(class::DATE, prototypes.date, &[]),
            regexp: shape(class::REGEXP, prototypes.regexp, &[(names.last_index, fixed)]),
            sloppy_arguments: shape(class::ARGUMENTS, prototypes.object, &sloppy),
            strict_arguments: shape(class::ARGUMENTS, prototypes.object, &strict),
            mapped_arguments: shape(class::MAPPED_ARGUMENTS, prototypes.object, &sloppy),
        }
    }
}

/// Makes the globals of `realm`, which is new and current.
pub(crate) fn initialise(vm: &mut Vm, realm: Realm) -> Result<()> {
    let names = Names::new(vm);
    let prototypes = Prototypes::new(vm)?;
    let thrower = NativeFunction::new("", 0, |vm, _| {
        Err(crate::error::type_error(vm, "caller, callee and arguments cannot be used here"))
    });
    let globals = Globals {
        object: scope(vm, prototypes.object.into()),
        lexicals: scope(vm, NULL),
        shapes: Shapes::new(vm, &names, &prototypes),
        thrower: bare_function(vm, prototypes.function, thrower),
        originals: Originals {
            call: Value::HOLE.into(),
            apply: Value::HOLE.into(),
            eval: Value::HOLE.into(),
        },
        instances_key: Key::from_value(vm.allocate_fixed(PrivateName).cell().to_value(Tag::Cell)),
        key_cache: KeyCache::default(),
        builtins: builtins::State::default(),
        names,
        prototypes,
    };
    let globals = vm.allocate_fixed(globals);
    vm.set_globals(realm, globals);

    lazy::reveal(vm, globals.prototypes.function)?;
    object::prevent_extensions(vm, globals.thrower)?;
    for key in [globals.names.length, globals.names.name] {
        globals.thrower.reconfigure(vm, key, attribute::FROZEN);
    }
    builtins::install(vm, realm)?;
    host::install(vm)?;

    let Originals { call, apply, eval } = &globals.originals;
    let function = globals.prototypes.function;
    for (original, holder, name) in
        [(call, function, "call"), (apply, function, "apply"), (eval, globals.object, "eval")]
    {
        let key = vm.key(name);
        original.set(holder.lookup(key).map_or(Value::HOLE, |property| holder.get(property.slot)));
        vm.heap.write_barrier(globals.cell());
    }
    Ok(())
}

impl Trace for Globals {
    fn trace(&self, tracer: &mut Tracer) {
        let Prototypes { object, function, array, boolean, number, string, date, regexp, errors } =
            self.prototypes;
        let prototypes = [object, function, array, boolean, number, string, date, regexp];
        for object in [self.object, self.lexicals, self.thrower].into_iter().chain(prototypes).chain(errors) {
            tracer.visit_pinned(object);
        }
        let Shapes { object, function, array, boolean, number, string, date, regexp, .. } = self.shapes;
        let Shapes { sloppy_arguments, strict_arguments, mapped_arguments, .. } = self.shapes;
        let roots = [object, function, array, boolean, number, string, date, regexp];
        for shape in roots.into_iter().chain([sloppy_arguments, strict_arguments, mapped_arguments]) {
            tracer.visit_pinned(shape);
        }
        for original in [&self.originals.call, &self.originals.apply, &self.originals.eval] {
            original.trace(tracer);
        }
        tracer.visit_pinned(self.instances_key);
        self.names.trace(tracer);
        self.builtins.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &patas_heap::Survivors) {
        self.key_cache.sweep_weak(survivors);
        self.builtins.sweep_weak(survivors);
    }
}
