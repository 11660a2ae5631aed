//! Stubs that read a property by name, or test for one.
//!
//! The receiver's shape proves what it has and what its prototype is. Watchpoints vouch for the rest of the
//! chain, so an inherited method costs one check however far up it is.

use patas_cache::{Local, Writer};
use patas_layout::Kinds;
use patas_layout::cell::environment;
use patas_mir::{Effects, Field, Heap, Op, Reason, Storage, Type, fields};
use patas_vm::{
    Draft, Key, Lookup, Object, Property, Site, Str, Value, Vm, WatchedLookup, WriteHeap, helper,
};

use super::{guard_handled, guard_kinds, guard_same, scalar, type_kinds};
use crate::object::{self, Accessor, Exotic, OwnProperty, attribute, cached};
use crate::value::UNDEFINED;
use crate::{globals, sites};

/// How many stubs a site with a computed key spends on particular keys.
const MAX_KEYED_STUBS: usize = 2;

const READS_ALL: Effects = Effects::PURE.reading(Heap::ALL);

helper! {
    /// The hole unless the cache can answer.
    static GET_CACHED: READS_ALL => fn get_cached(vm, object: Object, name: Str) -> Value {
        cached::hit(vm, object, name).map_or_else(|| get_uncached(vm, object, name), |lookup| cached::value_of(object, lookup)).unwrap_or(Value::HOLE)
    }

    /// The hole unless the cache can answer.
    static HAS_CACHED: READS_ALL => fn has_cached(vm, object: Object, name: Str) -> Value {
        let lookup = known_name(name).and_then(|key| cached::lookup(vm, object, key));
        lookup.map_or(Value::HOLE, |lookup| Value::bool(lookup != Lookup::Absent))
    }
}

#[inline(never)]
fn get_uncached(vm: &mut Vm, object: Object, name: Str) -> Option<Value> {
    cached::get(vm, object, name.as_index().map(Key::index).or_else(|| name.known_key())?)
}

/// The key of a string that has been one before, and is not an index.
#[inline]
fn known_name(string: Str) -> Option<Key> {
    string.known_key().filter(|_| string.as_index().is_none())
}

/// The key to specialise a site with a computed key for, if it has seen few.
pub(super) fn constant_key(site: &Site, name: Value) -> Option<Key> {
    let is_fresh = !site.is_megamorphic() && site.stubs().count() < MAX_KEYED_STUBS;
    known_name(Str::from_value(name).filter(|name| is_fresh && name.is_interned())?)
}

/// What an object of this one's shape inherits under `key`, which it lacks. `None` if the shape cannot prove
/// that it will go on lacking it.
pub(super) fn inherited(vm: &mut Vm, object: Object, key: Key) -> Option<WatchedLookup> {
    let shape = object.shape();
    let start = match object.prototype() {
        _ if shape.is_watched() => object,
        _ if shape.is_dictionary() => return None,
        Some(prototype) => prototype,
        None => return Some(WatchedLookup { found: None, watchpoints: Default::default() }),
    };
    start.watch_lookup(vm, key, object::is_ordinary(vm, key))
}

/// Where the value of a property comes from, once the receiver has been checked.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Constant(OwnProperty),
    /// A slot of the receiver.
    Own(Property),
    /// A slot of one watched object.
    Held(Object, Property),
}

impl Source {
    pub fn of(vm: &mut Vm, lookup: &mut WatchedLookup) -> Self {
        let Some((holder, property)) = lookup.found else {
            return Self::Constant(OwnProperty { value: UNDEFINED, attributes: Default::default() });
        };
        let constant =
            lookup.constant(vm).map(|value| OwnProperty { value, attributes: property.attributes });
        constant.map_or(Self::Held(holder, property), Self::Constant)
    }

    pub fn is_accessor(self) -> bool {
        let (Self::Constant(OwnProperty { attributes, .. })
        | Self::Own(Property { attributes, .. })
        | Self::Held(_, Property { attributes, .. })) = self;
        attributes.intersects(attribute::ACCESSOR)
    }

    /// Loads what is stored. `receiver` is an unboxed object if this is `Own`.
    fn load(self, w: &mut Writer, receiver: Local) -> Local {
        match self {
            Self::Constant(property) => w.value(property.value),
            Self::Own(property) => w.load_slot(receiver, property.slot),
            Self::Held(holder, property) => {
                let holder = w.object(holder);
                w.load_slot(holder, property.slot)
            }
        }
    }

    /// Calls the getter or, given a value, the setter. It fails if there is none.
    pub fn call_accessor(self, w: &mut Writer, receiver: Local, value: Option<Local>) -> Local {
        /// An accessor never changes.
        const HALF: &Field = &Field {
            name: "accessor",
            offset: environment::VALUES_OFFSET,
            storage: Storage::Boxed,
            heap: Heap::NONE,
        };
        let function = if let Self::Constant(property) = self
            && let Some(accessor) = property.accessor()
        {
            w.value(if value.is_some() { accessor.setter() } else { accessor.getter() })
        } else {
            let stored = self.load(w, receiver);
            let accessor = w.unbox(Type::Cell, stored);
            let half = w.index(if value.is_some() { Accessor::SETTER } else { Accessor::GETTER });
            w.load_at(HALF, accessor, half)
        };
        let function = w.emit(Op::GuardKinds(Kinds::OBJECT), &[function]);
        let mut operands = vec![function, w.boxed(receiver), scalar(w, UNDEFINED)];
        operands.extend(value);
        w.emit(Op::Call, &operands)
    }

    /// Gives the property's value.
    pub fn read(self, w: &mut Writer, receiver: Local) -> Local {
        if self.is_accessor() { self.call_accessor(w, receiver, None) } else { self.load(w, receiver) }
    }
}

pub(super) fn property(vm: &mut Vm, site: &Site, base: Value) -> Option<Draft> {
    let key = sites::key(site);
    let through_cache = |vm: &mut Vm| {
        let draft = through_cache(vm, Object::from_value(base)?, key.as_str()?)?;
        Some(draft.after(1, |w| [w.input(0), w.value(key.value())]))
    };
    if site.is_megamorphic() {
        through_cache(vm).or_else(|| by_shape(vm, site, base, key))
    } else {
        by_shape(vm, site, base, key).or_else(|| through_cache(vm))
    }
}

/// `base[name]`, where `name` is a string.
pub(super) fn by_name(vm: &mut Vm, site: &Site, base: Value, name: Value) -> Option<Draft> {
    let keyed = constant_key(site, name).and_then(|key| by_shape(vm, site, base, key));
    let keyed = keyed.map(|draft| {
        draft.after(2, |w| {
            guard_same(w, 1, name, Reason::Identity);
            [w.input(0)]
        })
    });
    keyed.or_else(|| through_cache(vm, Object::from_value(base)?, Str::from_value(name)?))
}

/// `(object, name)`
fn through_cache(vm: &mut Vm, object: Object, name: Str) -> Option<Draft> {
    get_uncached(vm, object, name)?;
    Some(ask_cache(&GET_CACHED))
}

/// `(object, name)`
fn ask_cache(helper: &'static helper::Helper) -> Draft {
    Draft::write(2, |w| {
        let (object, name) = (w.unbox(Type::Object, w.input(0)), w.unbox(Type::String, w.input(1)));
        let result = w.call_helper(helper, &[object, name]);
        guard_handled(w, result)
    })
}

/// `(base)`
fn by_shape(vm: &mut Vm, site: &Site, base: Value, key: Key) -> Option<Draft> {
    let Some(object) = Object::from_value(base) else { return of_primitive(vm, base, key) };
    match Exotic::of(vm, object, key) {
        Some(Exotic::ArrayLength) if !object.elements().is_sparse() => {
            return Some(Draft::length(object.shape()));
        }
        Some(_) => return None,
        None => {}
    }
    let own = object.lookup(key);
    // A function with properties of its own is usually the only one of its kind, and a namespace.
    if own.is_some() && object.is_closure() && site.stubs().next().is_none() {
        object.make_watched(vm);
    }
    let shape = object.shape();
    let (source, watchpoints) = match own.filter(|_| !shape.is_watched()) {
        Some(property) => (Source::Own(property), Default::default()),
        None => {
            let mut lookup = inherited(vm, object, key)?;
            (Source::of(vm, &mut lookup), lookup.watchpoints)
        }
    };
    let draft = match source {
        Source::Constant(property) if !source.is_accessor() => {
            Draft::constant_for_shape(shape, property.value)
        }
        _ if let Some(property) = own.filter(|_| !source.is_accessor()) => {
            Draft::load_slot(shape, property.slot)
        }
        _ => Draft::write(1, |w| {
            let object = w.guard_shape(w.input(0), shape);
            source.read(w, object)
        }),
    };
    Some(draft.watching(watchpoints))
}

fn of_primitive(vm: &mut Vm, base: Value, key: Key) -> Option<Draft> {
    if base.is_string() && key == globals(vm).names.length {
        return Some(Draft::write(1, |w| {
            let string = w.unbox(Type::String, w.input(0));
            w.load(fields::STRING_LENGTH, string)
        }));
    }
    let mut lookup =
        object::prototype_of_primitive(vm, base)?.watch_lookup(vm, key, object::is_ordinary(vm, key))?;
    let source = Source::of(vm, &mut lookup);
    let draft = Draft::write(1, |w| {
        let primitive = guard_kinds(w, 0, type_kinds(base));
        source.read(w, primitive)
    });
    Some(draft.watching(lookup.watchpoints))
}

/// `name in base`, where `name` is a string.
pub(super) fn has_name(vm: &mut Vm, site: &Site, base: Value, name: Value) -> Option<Draft> {
    let object = Object::from_value(base)?;
    let draft = match constant_key(site, name).and_then(|key| has_by_shape(vm, object, key)) {
        Some(draft) => draft.after(2, |w| {
            guard_same(w, 0, name, Reason::Identity);
            [w.input(1)]
        }),
        None => {
            cached::lookup(vm, object, known_name(Str::from_value(name)?)?)?;
            ask_cache(&HAS_CACHED).after(2, |w| [w.input(1), w.input(0)])
        }
    };
    Some(draft)
}

fn has_by_shape(vm: &mut Vm, object: Object, key: Key) -> Option<Draft> {
    if object.lookup(key).is_some() {
        return Some(Draft::constant_for_shape(object.shape(), Value::TRUE));
    }
    let lookup = Exotic::of(vm, object, key).is_none().then(|| inherited(vm, object, key))??;
    Some(
        Draft::constant_for_shape(object.shape(), Value::bool(lookup.found.is_some()))
            .watching(lookup.watchpoints),
    )
}
