use insta::assert_snapshot;
use patas_mir::{Condition, IntOp, Module, Node, Op, Type};
use patas_passes::{Licm, Pipeline};

use crate::support::*;

/// A loop whose body gets an object, a value, an invariant condition and a varying one.
fn looping(body: impl FnOnce(&mut Code, [Node; 4])) -> Module {
    module([Type::Object, Type::Boxed, Type::Bool, Type::Int32], |code, [object, x, flag, start]| {
        let test = |code: &mut Code, [i]: [Node; 1]| code.compare(Condition::NotEqual, i, start);
        code.repeat([start], test, |code, [i]| {
            let varying = code.compare(Condition::Less, i, start);
            body(code, [object, x, flag, varying]);
            [code.int(IntOp::Add, i, start)]
        });
        code.finish(x);
    })
}

fn guarded_load(code: &mut Code, object: Node) -> Node {
    let checked = code.guard_shape(object, 0);
    code.get(checked, 0)
}

/// How many shape guards and loads stay in the loop.
fn left(module: Module) -> (usize, usize) {
    let module = after(Licm, module);
    (count_in_loops(&module, "guard_shape"), count_in_loops(&module, "load_at"))
}

#[test]
fn a_guard_and_its_load_leave_nested_loops() {
    let module = looping(|code, [object, _, flag, _]| {
        code.repeat(
            [],
            |_, _| flag,
            |code, _| {
                guarded_load(code, object);
                []
            },
        );
    });
    assert_snapshot!(after(Licm, module));
}

#[test]
fn writes_hold_back_what_reads_them() {
    assert_eq!(
        left(looping(|code, [object, x, ..]| {
            guarded_load(code, object);
            code.set(object, 0, x)
        })),
        (0, 1)
    );
    assert_eq!(
        left(looping(|code, [object, ..]| {
            guarded_load(code, object);
            code.set_shape(object, 1)
        })),
        (1, 1)
    );
    let constructs = looping(|code, [object, x, ..]| {
        guarded_load(code, object);
        let fresh = code.allocate(0, &[x]);
        code.set(fresh, 0, x);
        code.set_shape(fresh, 1);
    });
    assert_eq!(left(constructs), (0, 0));
}

#[test]
fn a_distrusted_guard_stays_and_says_why() {
    let mut module = looping(|code, [object, ..]| {
        let checked = code.guard_shape(object, 0);
        code.distrust(checked);
        code.get(checked, 0);
    });
    let remarks = run(&Pipeline::new().then(Licm), &mut module);
    assert_eq!(remarks, ["licm: guard_shape not hoisted: it failed when hoisted before"]);
    assert_eq!(count_in_loops(&module, "load_at"), 1);
}

#[test]
fn a_guard_leaves_an_arm_only_if_nothing_there_may_protect_it() {
    let in_arm = |is_invariant: bool, prepare: fn(&mut Code, Node)| {
        left(looping(|code, [object, x, flag, varying]| {
            code.choose(if is_invariant { flag } else { varying }, |code, holds| {
                holds.then(|| prepare(code, x)).map_or(x, |()| guarded_load(code, object))
            });
        }))
    };
    assert_eq!(in_arm(false, |_, _| {}), (0, 0));
    assert_eq!(in_arm(true, |_, _| {}), (1, 1));
    assert_eq!(in_arm(false, |code, x| _ = code.emit(Op::Assume(Type::Boxed), &[x])), (1, 1));
    assert_eq!(in_arm(false, |code, _| code.0.graph.blocks[code.0.block].cold = true), (1, 1));
}

#[test]
fn only_checks_are_hoisted_over_a_call() {
    let module = looping(|code, [object, x, ..]| {
        code.unbox(Type::Int32, x);
        code.escape(object);
    });
    let module = after(Licm, module);
    assert_eq!((count_in_loops(&module, "unbox"), count_in_loops(&module, "box")), (0, 1));
}
