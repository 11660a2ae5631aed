use std::collections::HashSet;

use anyhow::{Result, ensure};
use patas::mir::{Graph, Module, Node, Op};

use crate::support::nodes_with_depth;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// What each case starts with.
const HEAD: &str = "function f(x, old: object) {
    point: shape = const<#point>
    a = allocate<object, object> point, null, null, x
    boxed_a = box<object> a
    b = allocate<object, object> point, null, null, x
    boxed_b = box<object> b";

/// The rest of a function, and the allocations that escape from it.
const CASES: &[(&str, &[&str])] = &[
    ("return boxed_a", &["a"]),
    ("field = load_at<inline_slot> a, 0\nstore_at<inline_slot> b, 0, field\nreturn field", &[]),
    ("answer = call x, boxed_b, extra exit after(boxed_a)\nreturn answer", &["b"]),
    ("checked = guard_shape a, point exit(a, b)\nreturn x", &[]),
    (
        "again = unbox<object> boxed_b exit(x)\nchecked = guard_shape again, point exit(x)\n\
         result = box<object> checked\nreturn result",
        &["b"],
    ),
    ("jump next(boxed_a)\nnext(it):\nreturn it", &["a"]),
    ("store_at<inline_slot> old, 0, boxed_a\nreturn x", &["a"]),
    ("store_at<inline_slot> a, 0, boxed_b\nstore_at<inline_slot> b, 0, boxed_a\nreturn x", &[]),
    ("store_at<inline_slot> a, 0, boxed_b\nreturn boxed_b", &["b"]),
    ("store_at<inline_slot> a, 0, boxed_b\nfield = load_at<inline_slot> a, 0\nreturn field", &["b"]),
    ("store_at<inline_slot> old, 0, boxed_a\nstore_at<inline_slot> a, 0, boxed_b\nreturn x", &["a", "b"]),
    (
        "store_at<inline_slot> b, 0, boxed_a\nc = allocate<object, object> point, null, null, boxed_b\n\
         result = box<object> c\nreturn result",
        &["a", "b", "c"],
    ),
];

fn allocations(graph: &Graph) -> Vec<Node> {
    let nodes = nodes_with_depth(graph).into_iter().map(|(node, _)| node);
    nodes.filter(|&node| matches!(graph.op(node), Op::Allocate(..))).collect()
}

pub fn check(escaping: fn(&Graph) -> HashSet<Node>) -> Result<()> {
    for &(rest, expected) in CASES {
        let mir = format!("{HEAD}\n    {}\n}}", rest.replace('\n', "\n    "));
        let mut module = Module::parse(&mir)?;
        let (all, found) = (allocations(&module.graph), escaping(&module.graph));
        ensure!(
            found.iter().all(|node| all.contains(node)),
            "{mir}\n\nYour set has a node that is no `Allocate`."
        );
        let yours: Vec<_> =
            all.iter().zip(NAMES).filter(|(node, _)| found.contains(node)).map(|it| it.1).collect();
        ensure!(
            yours == expected,
            "{mir}\n\nThe allocations that escape:\nexpected {expected:?}\nyours    {yours:?}"
        );

        let steps = ["fold", "escape", "dce"];
        patas::passes::standard().only(&steps)?.run(&mut module, Default::default())?;
        let kept = allocations(&module.graph).len();
        ensure!(
            kept <= yours.len(),
            "{mir}\n\nThe `escape` pass keeps {kept} allocations, but only {yours:?} escape."
        );
    }
    Ok(())
}
