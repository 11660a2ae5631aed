use anyhow::{Result, anyhow, ensure};
use patas::Value;
use patas::mir::eval::{self, NoMachine, Outcome};
use patas::mir::{Builder, Module, Node, Type};
use patas::standalone::MirJit;

const MOST_BLOCKS_RUN: usize = 100_000;

fn reference(n: i32) -> i32 {
    (0..n).fold((0, 1), |(a, b): (i32, i32), _| (b, a.wrapping_add(b))).0
}

pub fn check(fibonacci: fn(&mut Builder, Node) -> Node) -> Result<()> {
    let module = Module::standalone("fibonacci", [Type::Int32], |mir, [n]| fibonacci(mir, n));
    let graph = &module.graph;
    graph
        .verify()
        .map_err(|error| anyhow!("the graph does not verify: {}", module.explain(graph, &error)))?;

    let inputs = [10, 0, 1, 2, 3, 46, 47, 1000, -1, i32::MIN];
    for n in inputs {
        let yours = eval::run(graph, &[(n as u32).into()], &mut NoMachine, MOST_BLOCKS_RUN);
        let expected = Outcome::Returned(Value::int32(reference(n)));
        let note = if yours == Outcome::Stuck { " (a block has no end, or the loop has none)" } else { "" };
        ensure!(
            yours == expected,
            "fibonacci({n}) in the evaluator\nexpected {expected:?}\nyours    {yours:?}{note}\n\n{}",
            module.listing(graph)
        );
    }
    let compiled = MirJit::standard()?.compile::<fn(i32) -> i32>(module)?;
    for n in inputs {
        let (expected, yours) = (reference(n), compiled.call(n)?);
        ensure!(yours == expected, "fibonacci({n}) as machine code\nexpected {expected}\nyours    {yours}");
    }
    Ok(())
}
