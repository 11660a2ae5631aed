//! Stubs that read a property by name, or test for one.

use patas_cache::{Local, Writer};
use patas_layout::Kinds;
use patas_layout::cell::environment;
use patas_mir::{Effects, Field, Heap, Op, Reason, Storage, Type, fields};
use patas_vm::generators::{self, Found, Place};
use patas_vm::{
    Attributes, Closure, Draft, Key, Lookup, Object, Site, Str, Value, Vm, WatchedLookup, WriteHeap, helper,
};

use super::{guard_handled, guard_kinds, guard_same, scalar, type_kinds};
use crate::object::{self, Accessor, Exotic, OwnProperty, attribute, cached};
use crate::symbol::Symbol;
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

    /// The same, for a name that the program spells out.
    static GET_KEY_CACHED: READS_ALL => fn get_key_cached(vm, object: Object, key: Key) -> Value {
        cached::get(vm, object, key).unwrap_or(Value::HOLE)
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
    let interned = || known_name(Str::from_value(name).filter(|name| name.is_interned())?);
    Symbol::from_value(name).map(Symbol::key).or_else(interned).filter(|_| is_fresh)
}

/// What an object of this one's shape inherits under `key`, which it lacks.
pub(super) fn inherited(vm: &mut Vm, object: Object, key: Key) -> Option<WatchedLookup> {
    generators::inherited(vm, object, key, object::is_ordinary(vm, key))
}

/// A property that is absent reads as undefined.
pub(super) fn place_of(found: &Found) -> Place {
    found.place.unwrap_or(Place::Constant(UNDEFINED, Attributes::PLAIN))
}

pub(super) fn is_accessor(place: Place) -> bool {
    place.attributes().intersects(attribute::ACCESSOR)
}

fn known_getter(place: Place) -> Option<Closure> {
    let Place::Constant(value, attributes) = place else { return None };
    Closure::from_value(OwnProperty { value, attributes }.accessor()?.getter())
}

/// Calls the getter or, given a value, the setter. It fails if there is none.
pub(super) fn call_accessor(w: &mut Writer, place: Place, receiver: Local, value: Option<Local>) -> Local {
    /// An accessor never changes.
    const HALF: &Field = &Field {
        name: "accessor",
        offset: environment::VALUES_OFFSET,
        storage: Storage::Boxed,
        heap: Heap::NONE,
    };
    let function = if let Place::Constant(stored, attributes) = place
        && let Some(accessor) = (OwnProperty { value: stored, attributes }).accessor()
    {
        w.value(if value.is_some() { accessor.setter() } else { accessor.getter() })
    } else {
        let stored = place.load(w, receiver);
        let accessor = w.unbox(Type::Cell, stored);
        let half = w.index(if value.is_some() { Accessor::SETTER } else { Accessor::GETTER });
        w.load_at(HALF, accessor, half)
    };
    let function = w.emit(Op::GuardKinds(Kinds::OBJECT), &[function]);
    let mut operands = vec![function, w.boxed(receiver), scalar(w, UNDEFINED)];
    operands.extend(value);
    w.emit(Op::Call, &operands)
}

pub(super) fn property(vm: &mut Vm, site: &Site, base: Value) -> Option<Draft> {
    let key = sites::key(site);
    let through_cache = |vm: &mut Vm| {
        cached::get(vm, Object::from_value(base)?, key)?;
        let draft = Draft::write(1, |w| {
            let operands = [w.unbox(Type::Object, w.input(0)), w.value(key.value())];
            let result = w.call_helper(&GET_KEY_CACHED, &operands);
            guard_handled(w, result)
        });
        Some(draft.catching_all())
    };
    if site.is_megamorphic() {
        through_cache(vm).or_else(|| by_shape(vm, site, base, key))
    } else {
        by_shape(vm, site, base, key).or_else(|| through_cache(vm))
    }
}

/// `base[name]`, where `name` is a string or a symbol.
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
    .catching_all()
}

/// `(base)`
pub(super) fn by_shape(vm: &mut Vm, site: &Site, base: Value, key: Key) -> Option<Draft> {
    let Some(object) = Object::from_value(base) else { return of_primitive(vm, base, key) };
    match Exotic::of(vm, object, key) {
        Some(Exotic::ArrayLength) if !object.elements().is_sparse() => {
            return Some(Draft::length(object.shape()));
        }
        Some(_) if object.class() == crate::class::MODULE_NAMESPACE => {
            return super::globals::export(vm, object, key);
        }
        Some(_) => return None,
        None => {}
    }
    // A function with properties of its own is usually the only one of its kind, and a namespace.
    if object.is_closure() && object.lookup(key).is_some() && site.stubs().next().is_none() {
        object.make_watched(vm);
    }
    let found = Found::in_object(vm, object, key, object::is_ordinary(vm, key))?;
    let (place, shape) = (place_of(&found), object.shape());
    let draft = if let Some(intrinsic) = known_getter(place).and_then(|it| vm.intrinsic_of_getter(it, base)) {
        intrinsic.after(1, |w| {
            let object = w.guard_shape(w.input(0), shape);
            [w.boxed(object)]
        })
    } else if is_accessor(place) {
        Draft::write(1, |w| {
            let object = w.guard_shape(w.input(0), shape);
            call_accessor(w, place, object, None)
        })
    } else {
        place.draft(shape)
    };
    Some(draft.watching(found.watchpoints))
}

fn of_primitive(vm: &mut Vm, base: Value, key: Key) -> Option<Draft> {
    if base.is_string() && key == globals(vm).names.length {
        return Some(Draft::write(1, |w| {
            let string = w.unbox(Type::String, w.input(0));
            w.load(fields::STRING_LENGTH, string)
        }));
    }
    let prototype = object::prototype_of_primitive(base).filter(|_| type_kinds(base) != Kinds::CELL)?.get(vm);
    let lookup = prototype.watch_lookup(vm, key, object::is_ordinary(vm, key))?;
    let found = Found::watched(vm, lookup);
    let place = place_of(&found);
    let draft = Draft::write(1, |w| {
        let primitive = guard_kinds(w, 0, type_kinds(base));
        if is_accessor(place) { call_accessor(w, place, primitive, None) } else { place.load(w, primitive) }
    });
    Some(draft.watching(found.watchpoints))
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
