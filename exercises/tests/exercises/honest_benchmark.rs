use anyhow::{Result, bail, ensure};
use patas::mir::{Cfg, Exits, FloatUnary, Graph, Loops, Op};
use patas::passes::analysis::unconditional_blocks;

use crate::support::{evaluate, javascript, nodes_with_depth};

const FILE: &str = "honest_benchmark.js";
const HYPOTENUSE: &str = "function hypotenuse(a, b) { return Math.sqrt(a * a + b * b); }";
const COUNTING: &str = "var callsMade = 0; function hypotenuse(a, b) { callsMade++; return 1.5; }";
const ROOT: Op = Op::FloatUnary(FloatUnary::Sqrt);

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Absent,
    NotOnEveryTurn,
    OnEveryTurn,
}

fn work(graph: &Graph) -> Work {
    let cfg = Cfg::new(graph);
    let has_root = |block| graph.blocks[block].nodes.iter().any(|&node| graph.op(node) == ROOT);
    let loops = Loops::new(&cfg);
    if loops.all.values().flat_map(|it| unconditional_blocks(&cfg, it.header)).any(has_root) {
        Work::OnEveryTurn
    } else if cfg.order().iter().copied().any(has_root) {
        Work::NotOnEveryTurn
    } else {
        Work::Absent
    }
}

pub fn check(program: &str) -> Result<()> {
    let calls =
        evaluate(&mut javascript()?, FILE, &format!("{program}\n{COUNTING} benchmark(37); callsMade"))?;
    ensure!(calls == "37", "benchmark(37) should call `hypotenuse` 37 times, but called it {calls} times");

    let mut engine = javascript()?;
    evaluate(&mut engine, FILE, &format!("{program}\n{HYPOTENUSE} benchmark(100); benchmark(100);"))?;
    let mut module = engine.mir("benchmark")?;
    let (mut state, mut culprit) = (work(&module.graph), None);
    patas::passes::standard().run_observed(&mut module, Default::default(), |pass, module| {
        let now = work(&module.graph);
        if std::mem::replace(&mut state, now) == Work::OnEveryTurn && now != Work::OnEveryTurn {
            culprit = Some((pass, now));
        }
    })?;

    let (graph, listing) = (&module.graph, module.listing(&module.graph));
    let makes_calls = |&(node, depth): &_| depth > 0 && graph.effects(node).exits == Exits::Afterwards;
    let fate = match (state, culprit) {
        _ if nodes_with_depth(graph).iter().any(makes_calls) => {
            "The loop makes a call, and would time that.".to_owned()
        }
        (Work::OnEveryTurn, _) => return Ok(()),
        (_, Some((pass, Work::Absent))) => format!("The pass `{pass}` removed it."),
        (_, Some((pass, _))) => format!("The pass `{pass}` moved it out of the loop's way."),
        (_, None) => "It never was on every turn.".to_owned(),
    };
    bail!(
        "{listing}\nThat is `benchmark`, optimised. Each turn of its loop should run `{ROOT}` inline.\n{fate}"
    )
}
