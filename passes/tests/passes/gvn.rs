use insta::assert_snapshot;
use patas_layout::Kinds;
use patas_mir::{IntOp, KindTest, Node, Op, Type, fields};
use patas_passes::Gvn;

use crate::support::*;

#[test]
fn a_constructor_needs_no_guards_or_loads() {
    let module = module([Type::Boxed; 2], |code, [x, y]| {
        let object = code.allocate(0, &[x, x]);
        let checked = code.guard_shape(object, 0);
        code.set(checked, 1, y);
        code.set_shape(checked, 1);
        let checked = code.guard_shape(object, 1);
        let fields = [code.get(checked, 0), code.get(checked, 1)];
        let same = code.emit(Op::Same, &fields);
        code.finish(same);
    });
    assert_snapshot!(after(Gvn, module));
}

#[test]
fn a_branch_answers_the_guards_below_it() {
    let module = module([Type::Boxed], |code, [x]| {
        let is_object = code.emit(Op::HasKind(Kinds::OBJECT), &[x]);
        let result = code.choose(is_object, |code, holds| {
            if !holds {
                return x;
            }
            let object = code.unbox(Type::Object, x);
            let has_shape = code.has_shape(object, 0);
            code.choose(has_shape, |code, _| {
                let checked = code.guard_shape(object, 0);
                code.get(checked, 0)
            })
        });
        code.finish(result);
    });
    assert_snapshot!(after(Gvn, module));
}

/// How many of two loads of `a`'s slot 0 are left when `between` comes between them.
fn loads_across(between: impl FnOnce(&mut Code, [Node; 4])) -> usize {
    let module = module([Type::Object, Type::Object, Type::Boxed, Type::Bool], |code, values @ [a, ..]| {
        code.get(a, 0);
        between(code, values);
        let again = code.get(a, 0);
        code.finish(again);
    });
    count(&after(Gvn, module), "load_at")
}

#[test]
fn a_load_survives_only_writes_that_cannot_touch_it() {
    assert_eq!(loads_across(|code, [_, b, x, _]| code.set(b, 1, x)), 1);
    assert_eq!(loads_across(|code, [_, b, x, _]| code.set(b, 0, x)), 2);
    assert_eq!(loads_across(|code, [_, _, x, _]| _ = code.escape(x)), 2);
    let fill_a_new_object = |code: &mut Code, [_, _, x, _]: [Node; 4]| {
        let fresh = code.allocate(0, &[x]);
        code.set(fresh, 0, x);
    };
    assert_eq!(loads_across(fill_a_new_object), 1);
    assert_eq!(
        loads_across(|code, values| _ = code.repeat(
            [],
            |_, _| values[3],
            |code, _| {
                fill_a_new_object(code, values);
                []
            }
        )),
        1
    );
}

#[test]
fn a_write_on_one_path_or_on_a_later_turn_counts() {
    for (slot, loads) in [(0, 2), (1, 1)] {
        let in_an_arm = loads_across(|code, [_, b, x, condition]| {
            code.choose(condition, |code, holds| {
                holds.then(|| code.set(b, slot, x));
                x
            });
        });
        let in_a_loop = loads_across(|code, [_, b, x, again]| {
            code.repeat(
                [],
                |_, _| again,
                |code, _| {
                    code.set(b, slot, x);
                    []
                },
            );
        });
        assert_eq!((in_an_arm, in_a_loop), (loads, loads));
    }
}

#[test]
fn a_stronger_guard_subsumes_a_weaker() {
    let guards_left = |tests: [KindTest; 2]| {
        let module = module([Type::Cell], |code, [cell]| {
            let [_, last] = tests.map(|test| code.emit(Op::GuardCellKind(test), &[cell]));
            code.finish(last);
        });
        count(&after(Gvn, module), "guard_cell_kind")
    };
    assert_eq!(guards_left([TAGGED, DENSE]), 1);
    assert_eq!(guards_left([DENSE, TAGGED]), 2);
}

#[test]
fn an_address_is_not_shared_with_one_that_has_passed_fewer_guards() {
    let loads_left = |guarded_first: bool| {
        let module = module([Type::Object], |code, [object]| {
            let checked = code.guard_shape(object, 0);
            let bases = if guarded_first { [checked, object] } else { [object, checked] };
            let [_, slots] = bases.map(|base| code.emit(Op::Load(fields::SLOTS), &[base]));
            code.finish(slots);
        });
        count(&after(Gvn, module), "load<slots>")
    };
    assert_eq!(loads_left(true), 1);
    assert_eq!(loads_left(false), 2);
}

#[test]
fn operands_may_swap_only_if_the_op_commutes() {
    for (op, left) in [(IntOp::Add, 1), (IntOp::Sub, 2)] {
        let module = module([Type::Int32; 2], |code, [a, b]| {
            let [_, result] = [code.int(op, a, b), code.int(op, b, a)];
            code.finish(result);
        });
        assert_eq!(count(&after(Gvn, module), "int<"), left);
    }
}
