use anyhow::{Result, ensure};
use exercises::given::passes::Hoist;
use patas::mir::Graph;
use patas::passes::Context;

use crate::support::{checked_run, nodes_with_depth};

/// The body of the inner of two loops, perhaps with more for the outer one after `then:`, and how many loops should be left around each of some ops.
const CASES: &[(&str, &[(&str, usize)])] = &[
    ("a = int<mul> n, n", &[("int<mul>", 0)]),
    ("a = int<mul> n, 3\nb = int<xor> a, n", &[("int<mul>", 0), ("int<xor>", 0)]),
    ("a = int<mul> row, n\nb = int<xor> a, column", &[("int<mul>", 1), ("int<xor>", 2)]),
    (
        "a = load_at<inline_slot> object, 0\nstore<shape> object, #other",
        &[("load_at", 0), ("store<shape>", 2)],
    ),
    (
        "a = load_at<inline_slot> object, 0\nstore_at<inline_slot> object, 1, a",
        &[("load_at", 0), ("store_at", 2)],
    ),
    ("a = load_at<inline_slot> object, 0\nstore_at<inline_slot> object, 0, x", &[("load_at", 2)]),
    (
        "a = load_at<inline_slot> object, 0\nb = int<mul> n, n\nc = call x, a, extra exit after(x)",
        &[("load_at", 2), ("int<mul>", 0), ("call", 2)],
    ),
    (
        "a = guard_shape object, #point exit(x)\nb = load_at<inline_slot> a, 0",
        &[("guard_shape", 2), ("load_at", 2)],
    ),
    ("a = int<mul, overflow> n, n exit(x)", &[("int<mul, overflow>", 2)]),
    ("point: shape = const<#point>\na = allocate<object, object> point, null, null, x", &[("allocate", 2)]),
    ("a = load_at<inline_slot> object, 0\nthen:store_at<inline_slot> object, 0, x", &[("load_at", 1)]),
    ("a = assume<boxed> x", &[("assume", 2)]),
];

fn nested_loops(body: &str) -> String {
    let (inner, outer) = body.split_once("\nthen:").unwrap_or((body, ""));
    format!(
        "function f(object: object, x, n: int32) {{
    checkpoint exit(x)
    jump outer(0)
outer(row: int32):
    checkpoint exit(x)
    jump inner(0)
inner(column: int32):
    {}
    next_column = int<add> column, 1
    more_columns = compare_int<less> next_column, 3
    branch more_columns, inner(next_column), end_of_row
end_of_row:
    {outer}
    next_row = int<add> row, 1
    more_rows = compare_int<less> next_row, 2
    branch more_rows, outer(next_row), done
done:
    return x
}}",
        inner.replace('\n', "\n    ")
    )
}

pub fn check(run: fn(&mut Graph, &mut Context)) -> Result<()> {
    let pass = Hoist(run);
    for &(body, depths) in CASES {
        let mir = nested_loops(body);
        let module = checked_run(&pass, &mir)?;
        for &(op, expected) in depths {
            let mut nodes = nodes_with_depth(&module.graph);
            nodes.retain(|&(node, _)| module.graph.op(node).to_string().starts_with(op));
            let yours: Vec<_> = nodes.iter().map(|&(_, depth)| depth).collect();
            ensure!(
                yours == [expected],
                "{mir}\n\nAfter your pass:\n\n{}\nThe number of loops around `{op}`:\nexpected [{expected}]\nyours    {yours:?}",
                module.listing(&module.graph)
            );
        }
    }
    let coverage = patas_testing::check_programs(pass)?;
    ensure!(coverage.changed > 0, "the pass changed none of the generated programs");
    Ok(())
}
