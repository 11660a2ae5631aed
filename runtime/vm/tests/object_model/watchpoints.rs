use std::cell::Cell;
use std::sync::mpsc;

use patas_bytecode::{Builder, Constant, Declaration, Instruction, Position};
use patas_vm::{
    CallTable, Closure, Code, CodeEntries, Event, HeapOptions, Object, Request, RootedVec, ShapeFlags,
    Source, TierId, Value, Vm, Watchpoint,
};

use crate::support::*;

/// A change to a chain of `near`, which inherits `run` from `far`.
type Change = fn(&mut Vm, Object, Object);

#[test]
fn an_inherited_constant_is_lost_by_exactly_the_changes_that_break_it() {
    let cases: [(Change, Option<&str>); 9] = [
        (|vm, _, far| _ = put(vm, far, "run", 1), None),
        (|vm, near, _| _ = put(vm, near, "other", 1), None),
        (
            |vm, _, far| {
                let other = put(vm, far, "other", 1);
                far.remove(vm, other.key);
            },
            None,
        ),
        (|vm, _, far| _ = put(vm, far, "run", 2), Some("property `run` was overwritten")),
        (|vm, near, _| _ = put(vm, near, "run", 1), Some("property `run` was added")),
        (
            |vm, _, far| _ = far.remove(vm, far.shape().properties()[0].key),
            Some("property `run` was removed"),
        ),
        (
            |vm, _, far| _ = far.reconfigure(vm, far.shape().properties()[0].key, LOCKED),
            Some("property `run` was reconfigured"),
        ),
        (|vm, near, _| near.set_prototype(vm, NIL), Some("an object's prototype was replaced")),
        (|vm, near, _| near.set_flags(vm, ShapeFlags(1)), Some("an object's flags were changed")),
    ];
    in_both_modes(|vm| {
        for (change, expected) in cases {
            let far = object(vm);
            let near = heir_of(vm, far);
            // Writes from before anybody watched do not count.
            put(vm, far, "run", 0);
            let run = put(vm, far, "run", 1);
            let mut lookup = near.watch_lookup(vm, run.key, |_| true).unwrap();
            assert_eq!((lookup.found, lookup.constant(vm)), (Some((far, run)), Some(Value::int32(1))));
            collect_all(vm);
            change(vm, near, far);
            assert_eq!(lookup.watchpoints.iter().find_map(Watchpoint::fired_because).as_deref(), expected);
        }
    });
}

#[test]
fn a_mutable_property_is_not_offered_again_but_keeps_its_place() {
    in_both_modes(|vm| {
        let global = object(vm);
        let (counter, marked) = (put(vm, global, "counter", 0), put(vm, global, "marked", 0));
        let plain_shape = global.shape();
        let place = global.watch_key(vm, counter.key);
        assert!(global.shape() != plain_shape && global.shape().is_watched());

        let values = [counter, marked].map(|property| global.watch_value(vm, property.key).unwrap());
        global.set(vm, counter, Value::int32(1));
        global.mark_mutable(vm, marked.key);
        assert!(place.is_valid() && !values.iter().any(Watchpoint::is_valid));

        // Asking about many other keys prunes the table, which must lose nothing that matters.
        for number in 0..200 {
            let key = vm.key(&format!("absent{number}"));
            global.watch_key(vm, key);
        }
        assert_eq!([counter, marked].map(|property| global.watch_value(vm, property.key)), [None, None]);
        global.remove(vm, counter.key);
        assert!(!place.is_valid());
    });
}

#[test]
fn a_lookup_gives_up_where_the_language_says() {
    in_both_modes(|vm| {
        let exotic = object(vm);
        let (heir, key) = (heir_of(vm, exotic), vm.key("x"));
        assert!(heir.watch_lookup(vm, key, |object| object != exotic).is_none());
        assert!(vm.cache_lookup(heir, key, |object| object != exotic).is_none());
        assert!(vm.cached_lookup(heir, key).is_none());
    });
}

#[test]
fn any_element_of_a_prototype_fires_the_shared_watchpoint() {
    let ways: [fn(&mut Vm, Object); 4] = [
        |vm, object| object.push_element(vm, NIL).unwrap(),
        |vm, object| object.set_element(vm, 1 << 30, NIL).unwrap(),
        |vm, object| object.define_element(vm, 0, LOCKED, NIL).unwrap(),
        |vm, object| object.splice_elements(vm, 0..0, &[NIL]).unwrap(),
    ];
    for (gain_element, is_prototype_first) in ways.into_iter().flat_map(|way| [(way, true), (way, false)]) {
        let vm = &mut new_vm(HeapOptions::default());
        let prototype = object(vm);
        prototype.reserve_elements(vm, 10).unwrap();
        let become_prototype: fn(&mut Vm, Object) = |vm, object| _ = heir_of(vm, object);
        let steps = if is_prototype_first {
            [become_prototype, gain_element]
        } else {
            [gain_element, become_prototype]
        };
        for step in steps {
            assert!(vm.prototypes_have_no_elements().is_valid());
            step(vm, prototype);
        }
        assert!(!vm.prototypes_have_no_elements().is_valid());
    }
}

#[test]
fn a_sparse_prototype_with_no_elements_fires_nothing() {
    let vm = &mut new_vm(HeapOptions::default());
    let prototype = object(vm);
    heir_of(vm, prototype);
    prototype.make_sparse(vm).unwrap();
    assert!(vm.prototypes_have_no_elements().is_valid());
}

#[test]
fn dependents_are_held_once_and_weakly() {
    let vm = &mut new_vm(HeapOptions::default());
    let (watchpoint, kept) = (Watchpoint::new(), vm.allocate_fixed(Cell::new(NIL)));
    for _ in 0..1000 {
        let dropped = vm.allocate_fixed(Cell::new(NIL));
        assert!(watchpoint.add(vm, kept) && watchpoint.add(vm, dropped));
    }
    collect_all(vm);
    // The stack scan may keep a few of the others.
    assert!((1..10).contains(&watchpoint.dependent_count()), "{watchpoint:?}");

    let fired = Watchpoint::new();
    vm.fire(&fired, "the first reason");
    vm.fire(&fired, "a later reason");
    assert!(!fired.add(vm, kept));
    assert_eq!(fired.fired_because().as_deref(), Some("the first reason"));
}

/// Code that cannot be entered, of a new function that is named after `number`.
fn numbered_code(vm: &mut Vm, number: usize) -> Code {
    let mut builder = Builder::new(0, false).unwrap();
    let value = builder.constant_operand(Constant::Scalar(NIL)).unwrap();
    builder.emit(Instruction::Return { value });
    let main = Declaration::new(&number.to_string(), Position(0)..Position(0), 0, 0);
    let closure = vm.load_bytecode(Source::new("test", ""), vec![builder.finish()], main);
    let function = Closure::from_value(closure).unwrap().function();
    vm.ensure_body(function).unwrap();
    let request = Request { tier: TierId::INTERPRETER, function, loop_header: None };
    vm.give_up(request, "the idle policy must not be asked about a discard");
    // SAFETY: the code has no instructions, entries, calls or references.
    unsafe {
        vm.new_code(request, 0..0, CodeEntries::default(), CallTable::default(), Vec::new(), Box::new(()))
    }
}

#[test]
fn dependents_are_invalidated_in_the_order_in_which_they_joined() {
    const COUNT: usize = 32;
    let vm = &mut new_vm(HeapOptions::default());
    let (watchpoint, codes) = (Watchpoint::new(), RootedVec::new(&vm.heap));
    (0..COUNT).for_each(|number| codes.push(numbered_code(vm, number)));

    // Not the order of their addresses. Neither joining again nor the death of others may disturb it.
    let order: Vec<_> = (0..COUNT).map(|turn| turn * 13 % COUNT).collect();
    for &number in order.iter().chain(order.iter().rev()) {
        let dropped = vm.allocate_fixed(Cell::new(NIL));
        assert!(watchpoint.add(vm, dropped) && watchpoint.add(vm, codes.get(number)));
    }
    collect_all(vm);

    let (sender, discarded) = mpsc::channel();
    vm.listen(Box::new(move |event| {
        if let Event::Discarded { function, .. } = event {
            sender.send(function.name().parse::<usize>().unwrap()).unwrap();
        }
    }));
    vm.fire(&watchpoint, "the fact changed");
    assert_eq!(discarded.try_iter().collect::<Vec<_>>(), order);
}
