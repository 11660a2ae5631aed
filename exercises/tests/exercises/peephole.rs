use anyhow::{Result, ensure};
use exercises::given::passes::Peephole;
use patas::mir::{Builder, IntOp, Node, Op};

use crate::support::{checked_run, nodes_with_depth};

/// An instruction, and whether it must become a shift.
const CASES: &[(&str, bool)] = &[
    ("int<mul> x, 8", true),
    ("int<mul> x, 2", true),
    ("int<mul> x, 0x40000000", true),
    ("int<mul> 16, x", true),
    ("int<mul> x, 6", false),
    ("int<mul> x, 0", false),
    ("int<mul> x, -4", false),
    ("int<mul> x, y", false),
    ("int<add> x, 8", false),
    ("int<div> x, 8", false),
    ("int<mul, overflow> x, 8 exit(x)", false),
    ("strict_int<mul> x, 8 exit(x)", false),
];

pub fn check(rule: fn(&mut Builder, Node) -> Option<Node>) -> Result<()> {
    let pass = Peephole(rule);
    for &(instruction, must_fire) in CASES {
        let mir = format!(
            "function f(x: int32, y: int32) {{
                answer = {instruction}
                result = box<int32> answer
                return result
            }}"
        );
        let module = checked_run(&pass, &mir)?;
        let is_shift = |&(node, _): &_| matches!(module.graph.op(node), Op::Int(IntOp::ShiftLeft, _));
        let fired = nodes_with_depth(&module.graph).iter().any(is_shift);
        let wanted = if must_fire { "become a shift" } else { "stay as it is" };
        ensure!(
            fired == must_fire,
            "`{instruction}` should {wanted}. Yours:\n\n{}",
            module.listing(&module.graph)
        );
    }
    let coverage = patas_testing::check_programs(pass)?;
    ensure!(coverage.changed > 0, "the rule changed none of the generated programs");
    Ok(())
}
