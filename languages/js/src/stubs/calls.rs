//! Stubs for `new`, `this` and `arguments`.

use patas_cache::{Local, Writer};
use patas_js_compiler::immediates::NULLISH;
use patas_mir::{Constant, Effects, Op, Reason, Type, fields};
use patas_vm::{Closure, Draft, Elements, Object, Site, Value, Vm, WriteHeap, generators, helper};

use super::{guard_kinds, guard_same, scalar};
use crate::object::{arguments, instances, lazy};
use crate::value::{UNDEFINED, is_nullish};
use crate::{function, globals, sites};

/// The longest list whose copy is sure to be a small cell, and so to fit.
const MAX_COPIED_ARGUMENTS: i32 = 64;

helper! {
    pub(super) static COPY_LIST: Effects::ALLOCATES => fn copy_list(vm, list: Elements) -> Elements {
        list.slice(vm, 0..list.len()).expect("a small cell always fits")
    }

    static COPY_REST: Effects::ALLOCATES => fn copy_rest(vm, list: Elements, start: u32) -> Elements {
        list.slice(vm, start.min(list.len())..list.len()).expect("a small cell always fits")
    }
}

/// A function and the object in its `prototype`, which a stub may rely on once it has checked them.
pub(super) struct WithPrototype {
    function: Object,
    pub prototype: Object,
}

impl WithPrototype {
    pub fn of(vm: &mut Vm, closure: Closure) -> Option<Self> {
        let function = closure.object();
        lazy::reveal(vm, function).map_err(|_| vm.take_exception()).ok()?;
        let prototype = Object::from_value(function.get(function.lookup(globals(vm).names.prototype)?.slot))?;
        Some(Self { function, prototype })
    }

    /// Makes `draft` check that its `input` is this function, with this prototype still.
    pub fn guard<const N: usize>(&self, vm: &mut Vm, input: usize, draft: Draft) -> Option<Draft> {
        let key = globals(vm).names.prototype;
        let (slot, constant) = (self.function.lookup(key)?.slot, self.function.watch_value(vm, key));
        let draft = draft.after::<N>(N, |w| {
            let function = guard_same(w, input, self.function.into(), Reason::Callee);
            if constant.is_none() {
                let function = w.unbox(Type::Object, function);
                let (now, expected) = (w.load_slot(function, slot), w.value(self.prototype.into()));
                w.emit(Op::GuardSame(Reason::Identity), &[now, expected]);
            }
            std::array::from_fn(|index| w.input(index))
        });
        Some(draft.watching([constant.unwrap_or_else(|| self.function.watch_key(vm, key))]))
    }
}

pub(super) fn create_this(vm: &mut Vm, site: &Site, callee: Value) -> Option<Draft> {
    let constructor = function::as_constructor(callee).filter(|_| !site.is_megamorphic())?;
    if instances::makes_own(constructor.function()) {
        return Some(Draft::write(1, |w| {
            guard_same(w, 0, callee, Reason::Callee);
            scalar(w, Value::HOLE)
        }));
    }
    let class = WithPrototype::of(vm, constructor)?;
    let instances = instances::known(vm, constructor.function(), class.prototype)?;
    let draft = generators::new_instance(vm, site, &instances)?;
    class.guard::<1>(vm, 0, draft)
}

pub(super) fn create_this_for(vm: &mut Vm, site: &Site, parent: Value, new_target: Value) -> Option<Draft> {
    let constructor = function::as_constructor(parent).filter(|_| !site.is_megamorphic())?.function();
    let draft = if instances::makes_own(constructor) {
        Draft::constant(2, sites::calls::receiver_for_parent(constructor))
    } else {
        let class = WithPrototype::of(vm, Closure::from_value(new_target)?)?;
        let instances = instances::known(vm, constructor, class.prototype)?;
        let draft = generators::new_instance(vm, site, &instances)?;
        class.guard::<2>(vm, 1, draft)?
    };
    Some(draft.after(2, |w| [guard_same(w, 0, parent, Reason::Callee), w.input(1)]))
}

pub(super) fn rest_parameter(vm: &mut Vm, site: &Site) -> Option<Draft> {
    site.stubs().next().is_none().then(|| {
        Draft::write(1, |w| {
            let (list, start) = (short_list(w).0, w.index(site.data));
            let rest = w.call_helper(&COPY_REST, &[list, start]);
            w.new_object(vm, globals(vm).shapes.array, Some(rest), &[])
        })
    })
}

pub(super) fn coerce_this(vm: &mut Vm, receiver: Value) -> Option<Draft> {
    is_nullish(receiver).then(|| {
        Draft::write(1, |w| {
            guard_kinds(w, 0, NULLISH);
            w.object(globals(vm).object)
        })
    })
}

pub(super) fn is_original(vm: &mut Vm, site: &Site) -> Draft {
    let original = sites::original(site).get(vm);
    Draft::write(1, |w| {
        let original = w.value(original.into());
        w.emit(Op::Same, &[w.input(0), original])
    })
}

/// The list of arguments, which is the first input, and its length.
fn list(w: &mut Writer) -> (Local, Local) {
    let list = w.unbox(Type::Cell, w.input(0));
    (list, w.load(fields::ELEMENTS_LENGTH, list))
}

/// The same, checked to be short enough to copy.
fn short_list(w: &mut Writer) -> (Local, Local) {
    let ((list, length), limit) = (list(w), w.constant(Constant::Int32(MAX_COPIED_ARGUMENTS)));
    w.emit(Op::GuardBounds, &[length, limit]);
    (list, length)
}

pub(super) fn new_arguments(vm: &mut Vm, site: &Site) -> Option<Draft> {
    let (shape, callee) =
        arguments::unmapped(vm, Value::HOLE, sites::mode(site)).map_err(|_| vm.take_exception()).ok()?;
    let values = crate::builtins::array::iterator::VALUES.get(vm);
    site.stubs().next().is_none().then(|| {
        Draft::write(2, |w| {
            let (list, length) = short_list(w);
            let callee = if callee == Value::HOLE { w.input(1) } else { w.value(callee) };
            let (elements, length) = (w.call_helper(&COPY_LIST, &[list]), w.boxed(length));
            let values = w.value(values.into());
            w.new_object(vm, shape, Some(elements), &[length, callee, values])
        })
    })
}

pub(super) fn argument_count() -> Draft {
    Draft::write(1, |w| list(w).1)
}

pub(super) fn get_argument(vm: &mut Vm, arguments: Value, key: Value) -> Option<Draft> {
    let is_there = u32::try_from(key.as_int32()?).ok()? < Elements::from_value(arguments)?.len();
    let draft = Draft::write(3, |w| {
        let ((list, length), index) = (list(w), w.unbox(Type::Int32, w.input(1)));
        if is_there {
            let index = w.emit(Op::GuardBounds, &[index, length]);
            return w.load_at(fields::ELEMENT, list, index);
        }
        w.guard_past_end(index, length);
        scalar(w, UNDEFINED)
    });
    Some(draft.watching((!is_there).then(|| vm.prototypes_have_no_elements().clone())))
}
