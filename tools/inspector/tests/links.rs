//! Each stage of a compile must lead to the one before it.

use std::collections::HashSet;

use patas::{Builder, Options, Source};
use patas_inspector::report::{Detail, EventKind, Origin};
use patas_inspector::{Recorder, Report};

const PROGRAM: &str = "function square(x) {
    return x * x;
}
function total(list) {
    let sum = 0;
    for (let i = 0; i < list.length; i++) sum += square(list[i]) + list.length;
    return sum;
}
for (let i = 0; i < 2000; i++) total([1, 2, 3]);
total([0.5]);";

// ANCHOR: record
fn record(builder: Builder) -> Report {
    let mut engine = builder
        .options(Options { main_thread: true, ..Options::default() })
        .build(&patas::js::JavaScript)
        .unwrap();
    let recorder = Recorder::start(&mut engine).unwrap();
    engine.run(Source::new("main.js", PROGRAM)).unwrap();
    recorder.finish(&mut engine, "main.js").report
}
// ANCHOR_END: record

fn detail<'a>(report: &'a Report, function: &str, tier: &str) -> &'a Detail {
    let is_it = |it: &patas_inspector::report::Compile| {
        report.functions[it.function].name == function && report.states[it.tier].name == tier
    };
    &report.details[&report.compiles.iter().find(|(_, compile)| is_it(compile)).unwrap().0]
}

fn line_of(report: &Report, detail: &Detail, Origin { frame, pc }: Origin) -> usize {
    report.places[detail.bytecode[detail.frames[frame as usize].bytecode].instructions[pc as usize].place]
        .line
}

#[test]
fn a_multiplication_leads_from_assembly_back_to_the_line_of_an_inlined_function() {
    let report = record(Builder::standard());
    let detail = detail(&report, "total", "warp");
    let last = detail.passes.last().unwrap().blocks.iter().map(|&block| &detail.blocks[block]);
    let nodes: Vec<_> = last.flat_map(|block| &block.nodes).map(|&node| &detail.nodes[node]).collect();
    for lines in [&detail.assembly, &detail.allocated, &detail.lir] {
        let line = lines.iter().find(|line| line.text.contains("mul")).unwrap();
        let node = nodes.iter().find(|node| Some(node.id) == line.node).unwrap();
        assert!(node.op.starts_with("int<mul") && line.origin == Some(node.origin), "{}", node.op);
        assert_eq!(line_of(&report, detail, node.origin), 2);
        assert_eq!(line_of(&report, detail, detail.frames[node.origin.frame as usize].caller.unwrap()), 6);
    }
    // The code that ran and the compile that was done again agree on every node.
    let origins: HashSet<_> = nodes.iter().map(|node| (node.id, node.origin)).collect();
    assert!(
        detail.assembly.iter().filter_map(|line| line.node.zip(line.origin)).all(|it| origins.contains(&it))
    );
    assert!(detail.passes.iter().any(|pass| pass.name == "gvn" && !pass.replaced.is_empty()));
}

#[test]
fn baseline_code_leads_back_to_bytecode_with_its_stubs() {
    let report = record(Builder::standard());
    let detail = detail(&report, "total", "baseline");
    let lines: HashSet<_> =
        detail.assembly.iter().filter_map(|it| it.origin).map(|it| line_of(&report, detail, it)).collect();
    assert!(detail.passes.is_empty() && lines.is_superset(&[5, 6, 7].into()), "{lines:?}");
    assert!(detail.bytecode[0].instructions.iter().any(|it| it.feedback.contains("stub:")));
}

#[test]
fn a_bailout_names_the_compile_that_it_left() {
    let report = record(Builder::standard());
    let bailout = report.timeline.events.iter().rfind(|event| event.kind == EventKind::Bailout).unwrap();
    let compile = &report.compiles[bailout.compile.unwrap()];
    assert!(report.states[compile.tier].name == "warp" && compile.discarded.is_some());
}

#[test]
fn the_stages_are_those_of_the_engines_own_pipeline() {
    let report = record(Builder::standard().edit_passes(|passes| passes.without("inline")).unwrap());
    let detail = detail(&report, "total", "warp");
    assert!(detail.frames.len() == 1 && detail.passes.iter().all(|pass| pass.name != "inline"));
    assert!(detail.passes.iter().zip(&detail.stages).all(|(pass, (stage, _))| pass.name == *stage));
}
