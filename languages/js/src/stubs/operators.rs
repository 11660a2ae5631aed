//! Stubs for equality, order, `instanceof` and `typeof`. Each covers as many kinds as one test can.

use patas_cache::{Local, Writer};
use patas_heap::Cell;
use patas_js_compiler::Site as Js;
use patas_js_compiler::immediates::NULLISH;
use patas_layout::Kinds;
use patas_layout::cell::CellKind;
use patas_mir::{Effects, Heap, KindTest, Op, Type};
use patas_vm::{Closure, Draft, Object, Site, Value, Vm, WriteHeap, generators, helper};

use super::calls::WithPrototype;
use super::{guard_kinds, numbers, scalar, type_kinds};
use crate::sites::operators::comparison_of;
use crate::symbol::{Symbol, WellKnown};
use crate::value::{self, NULL, is_nullish};
use crate::{builtins, globals, object, sites};

/// How many stubs an `instanceof` spends on particular shapes before it walks the chain.
const MAX_SHAPE_STUBS: usize = 4;

helper! {
    /// The hole if it would take a proxy to say.
    static INHERITS_FROM: Effects::PURE.reading(Heap::SHAPE) =>
        fn inherits_from(_vm, object: Object, prototype: Object) -> Value {
            object::plainly_inherits_from(object, prototype).map_or(Value::HOLE, Value::bool)
        }
}

fn has_kind(w: &mut Writer, input: usize, kinds: Kinds) -> Local {
    w.emit(Op::HasKind(kinds), &[w.input(input)])
}

pub(super) fn compare(site: &Site, left: Value, right: Value) -> Option<Draft> {
    generators::compare_strings(comparison_of(site).into(), [left, right, Value::HOLE])
        .or_else(|| numbers::compare(site, left, right))
}

/// `left === right`, where `right` is a symbol.
pub(super) fn same_symbol(right: Value) -> Option<Draft> {
    let kind = Symbol::from_value(right).and(Cell::from_value(right))?.kind();
    Some(Draft::write(2, |w| {
        let cell = w.unbox(Type::Cell, w.input(1));
        w.emit(Op::GuardCellKind(KindTest::exactly(kind)), &[cell]);
        w.emit(Op::Same, &[w.input(0), w.input(1)])
    }))
}

pub(super) fn loose_equal(site: &Site, left: Value, right: Value) -> Option<Draft> {
    if left.is_object() && right.is_object() {
        return Some(Draft::write(2, |w| {
            let objects = [0, 1].map(|input| w.unbox(Type::Object, w.input(input)));
            w.emit(Op::Same, &objects)
        }));
    }
    match [left, right].iter().rposition(|&operand| is_nullish(operand)) {
        Some(input) => Some(Draft::write(2, |w| {
            guard_kinds(w, input, NULLISH);
            has_kind(w, 1 - input, NULLISH)
        })),
        None => compare(site, left, right),
    }
}

pub(super) fn instance_of(vm: &mut Vm, site: &Site, value: Value, constructor: Value) -> Option<Draft> {
    let closure =
        Closure::from_value(constructor).filter(|&it| builtins::function::bound_target(it).is_none())?;
    let class = WithPrototype::of(vm, closure)?;
    let key = WellKnown::HasInstance.key(vm);
    let mut test = closure.object().watch_lookup(vm, key, object::is_ordinary(vm, key))?;
    test.constant(vm).filter(|&it| builtins::function::HAS_INSTANCE.is(vm, it))?;
    let draft = match Object::from_value(value) {
        None => Draft::write(2, |w| {
            guard_kinds(w, 0, Kinds::OBJECT.complement());
            scalar(w, Value::FALSE)
        }),
        Some(object) if site.stubs().count() < MAX_SHAPE_STUBS && !site.is_megamorphic() => {
            let between = object.chain().skip(1).take_while(|&link| link != class.prototype);
            let watchpoints: Vec<_> = between.map(|link| link.watch_prototype(vm)).collect();
            let answer = Value::bool(object::plainly_inherits_from(object, class.prototype)?);
            let draft = Draft::write(2, |w| {
                w.guard_shape(w.input(0), object.shape());
                scalar(w, answer)
            });
            draft.watching(watchpoints)
        }
        Some(_) => Draft::write(2, |w| {
            let objects = [w.unbox(Type::Object, w.input(0)), w.object(class.prototype)];
            let answer = w.call_helper(&INHERITS_FROM, &objects);
            w.emit(Op::GuardKinds(Kinds::BOOL), &[answer])
        }),
    };
    class.guard::<2>(vm, 1, draft.watching(test.watchpoints))
}

/// Checks that the input is an object, and gives whether it is a function.
fn is_function(w: &mut Writer) -> Local {
    let object = w.unbox(Type::Object, w.input(0));
    w.emit(Op::HasCellKind(KindTest::exactly(CellKind::CLOSURE)), &[object])
}

pub(super) fn type_of(vm: &mut Vm, value: Value) -> Draft {
    let names = &globals(vm).names;
    Draft::write(1, |w| {
        if value.is_object() {
            let operands = [is_function(w), w.value(names.function.into()), w.value(names.object.into())];
            return w.emit(Op::Select, &operands);
        }
        guard_kinds(w, 0, type_kinds(value));
        w.value(value::type_of(names, value).into())
    })
}

pub(super) fn type_test(site: &Site, value: Value) -> Draft {
    let wants_function = sites::kind(site) == Js::TypeOfIsFunction;
    Draft::write(1, |w| {
        if value.is_object() {
            let is_function = is_function(w);
            return if wants_function { is_function } else { w.emit(Op::Not, &[is_function]) };
        }
        guard_kinds(w, 0, Kinds::OBJECT.complement());
        if wants_function { scalar(w, Value::FALSE) } else { has_kind(w, 0, NULL.kind()) }
    })
}
