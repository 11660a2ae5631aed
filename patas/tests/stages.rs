//! Passes and allocators of a user's own in a running engine, sound ones and faulty ones.

mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use patas::backend::regalloc2::{Allocation, MachineEnv, Output};
use patas::backend::{Ion, Problem};
use patas::lir::{Function, Inst, IntOp};
use patas::mir::{Graph, Module};
use patas::passes::Context;
use patas::{Allocator, Builder, Event, Pass, Place};
use support::{Run, eager};

const PROGRAM: &str = "
    function fine(a, b) { return a ^ b }
    function cursed(a) { return a + 1 }
    var x = 0;
    for (var i = 0; i < 20; i++) x = cursed(x);
    for (var i = 0; i < 20; i++) fine(i, 3);
    print(x, fine(6, 3));";

#[derive(Clone)]
struct Custom<Ir>(fn(&mut Ir));

impl<Ir> Pass<Ir> for Custom<Ir> {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn description(&self) -> &'static str {
        "Does what the test says"
    }

    fn run(&self, ir: &mut Ir, _: &mut Context) {
        self.0(ir);
    }
}

/// Nothing is inlined, so each function has a compile of its own.
fn separate() -> Builder {
    eager(Builder::standard()).edit_passes(|passes| passes.without("inline")).unwrap()
}

fn with(run: fn(&mut Module)) -> Builder {
    separate().add_pass(Custom(run), Place::after("gvn")).unwrap()
}

fn is_cursed(module: &Module) -> bool {
    module.graph.function().is_some_and(|id| &*module.functions[id].name == "cursed")
}

fn faults(run: &Run) -> Vec<&str> {
    run.events
        .iter()
        .filter_map(|event| if let Event::Fault(text) = event { Some(&**text) } else { None })
        .collect()
}

fn tier_of(run: &mut Run, name: &str) -> &'static str {
    run.engine.functions().iter().find(|function| function.location.name() == name).unwrap().tier
}

#[test]
fn a_pass_that_panics_fails_one_compile_and_the_program_goes_on() {
    let mut builder = with(|module| assert!(!is_cursed(module), "no thanks"));
    builder.options.verify = false;
    let mut run = Run::of(&builder, PROGRAM);
    assert_eq!((&*run.output, &run.report), ("20 5\n", &None));
    assert_eq!(faults(&run), ["compiling cursed (test.js:3:5): the pass `custom` panicked: no thanks"]);
    assert_eq!([tier_of(&mut run, "cursed"), tier_of(&mut run, "fine")], ["baseline", "warp"]);
}

#[test]
fn a_panic_on_the_helper_thread_is_reported_too() {
    let mut builder = with(|_| panic!("no thanks"));
    (builder.options.eager, builder.options.verify) = (false, false);
    let mut run = Run::of(&builder, "function spin() { for (var i = 0; i < 5000; i++); }");
    let heard = std::rc::Rc::new(std::cell::Cell::new(false));
    let sink = heard.clone();
    run.engine.listen(move |event| {
        sink.set(sink.get() || matches!(event, Event::Fault(it) if it.contains("`custom`")))
    });
    while !heard.get() {
        run.engine.run(patas::Source::new("more.js", "spin()")).unwrap();
    }
    assert_eq!(tier_of(&mut run, "spin"), "baseline");
}

#[test]
fn under_verify_broken_ir_is_reported_and_fails_the_run_once_it_has_ended() {
    let run = Run::of(
        &with(|module| {
            if is_cursed(module) {
                module.graph.blocks[Graph::ENTRY].nodes.reverse();
            }
        }),
        PROGRAM,
    );
    let [fault] = faults(&run)[..] else { panic!("{:?}", faults(&run)) };
    for part in
        ["cursed (test.js:3:5)", "the pass `custom` broke the IR", "Before `custom`", "int<add, overflow>"]
    {
        assert!(fault.contains(part), "{fault}");
    }
    assert_eq!(run.output, "20 5\n");
    assert!(run.report.unwrap().message.starts_with("verification failed: compiling cursed"));
}

fn xor_becomes_or(function: &mut Function) {
    for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
        if let Inst::Int { op: op @ IntOp::Xor, .. } = &mut instruction.inst {
            *op = IntOp::Or;
        }
    }
}

#[test]
fn a_pass_over_lir_changes_the_code_and_is_verified() {
    let with = |run| separate().add_pass(Custom::<Function>(run), Place::Last).unwrap();
    assert_eq!(Run::of(&with(xor_becomes_or), PROGRAM).output, "20 7\n");
    let run = Run::of(
        &with(|function| function.blocks.values_mut().for_each(|it| it.instructions.clear())),
        PROGRAM,
    );
    assert!(faults(&run)[0].contains("the pass `custom` broke the IR: bad LIR"), "{:?}", faults(&run));
}

#[test]
fn the_pass_limit_bisects_a_miscompile() {
    let builder = separate().add_pass(Custom(xor_becomes_or), Place::Last).unwrap();
    let run = |limit| Run::of(&Builder { pass_limit: Some(limit), ..builder.clone() }, PROGRAM);
    let first_wrong = (0..1000).collect::<Vec<_>>().partition_point(|&limit| run(limit).output == "20 5\n");
    let last = run(first_wrong).events.into_iter().rev().find_map(|event| match event {
        Event::Stage { name, number: Some(number), .. } => Some((name, number)),
        _ => None,
    });
    assert_eq!(last, Some(("custom", first_wrong)));
    assert!(run(0).compiled_by("warp") > 0);
}

/// Ion's answer, counted, and spoilt if asked.
struct Secondhand {
    runs: Arc<AtomicUsize>,
    spoils: bool,
}

impl Allocator for Secondhand {
    fn name(&self) -> &'static str {
        "secondhand"
    }

    fn description(&self) -> &'static str {
        "Asks another"
    }

    fn allocate(&self, problem: &Problem, machine: &MachineEnv, verify: bool) -> Result<Output, String> {
        self.runs.fetch_add(1, Ordering::Relaxed);
        let mut output = Ion.allocate(problem, machine, verify)?;
        if self.spoils {
            output
                .allocs
                .fill(Allocation::reg(machine.preferred_regs_by_class[0].into_iter().next().unwrap()));
        }
        Ok(output)
    }
}

#[test]
fn an_allocator_of_ones_own_is_chosen_by_name_and_checked() {
    for spoils in [false, true] {
        let runs = Arc::new(AtomicUsize::new(0));
        let builder = eager(Builder::standard()).allocator(Secondhand { runs: runs.clone(), spoils });
        let run = Run::of(&builder.use_allocator("secondhand").unwrap(), PROGRAM);
        assert_eq!(run.output, "20 5\n");
        assert!(runs.load(Ordering::Relaxed) > 0);
        assert_eq!(run.compiled_by("warp") == 0, spoils);
        assert_eq!(
            faults(&run).iter().any(|it| it.contains("`secondhand` failed: its answer is wrong")),
            spoils
        );
    }
}

#[test]
fn share_makes_a_box_once_but_not_across_a_call() {
    let program = "
        function near(o, n) { o.a = n + 1; o.b = o.a }
        function apart(o, n) { const m = n + 1; o.a = m; print(); o.b = m }
        for (var i = 0; i < 9; i++) near({ a: 0, b: 0 }, i), apart({ a: 0, b: 0 }, i);";
    // On a 32-bit target a box is its payload and a constant, and there is nothing to share.
    let (lir, x64) = ("lir".parse().unwrap(), Builder::standard().triple_named("x64").unwrap());
    let boxes = |builder: Builder, name| {
        let listing = Run::of(&eager(builder), program).engine.dump(name, &lir, Some(&x64)).unwrap();
        listing.matches("box_value<int32>").count()
    };
    let without = || Builder::standard().edit_passes(|passes| passes.without("share")).unwrap();
    assert_eq!([boxes(without(), "near"), boxes(Builder::standard(), "near")], [2, 1]);
    assert_eq!([boxes(without(), "apart"), boxes(Builder::standard(), "apart")], [2, 2]);
}

#[test]
fn code_that_uses_a_made_up_address_is_not_installed() {
    let program =
        format!("function get(o) {{ return o.x }} for (var i = 0; i < 20; i++) get({{ x: i }}); {PROGRAM}");
    let mut run = Run::of(&with(Module::make_up_addresses), &program);
    assert_eq!((&*run.output, &run.report), ("20 5\n", &None));
    assert_eq!([tier_of(&mut run, "get"), tier_of(&mut run, "fine")], ["baseline", "warp"]);
}

#[test]
fn fastalloc_copes_with_an_exit_that_reads_as_many_values_as_there_are_registers() {
    let program = "
        function crowd(list, a, b, c, d, e, f, g, h, i, j, k) {
            for (var turn = 0, u = 1; turn < 3; turn++) u = (list[u & 1].n + turn) % (turn + 1);
            return [u, a, b, c, d, e, f, g, h, i, j, k];
        }
        var p = { n: 1 };
        for (var i = 0; i < 30; i++) var last = crowd([p, p, p], p, p, p, p, p, p, p, p, p, p, p);
        print(last[0], last.length);";
    let mut run = Run::of(&separate().use_allocator("fastalloc").unwrap(), program);
    assert_eq!((&*run.output, faults(&run)), ("0 12\n", Vec::new()));
    assert_eq!(tier_of(&mut run, "crowd"), "warp");
}

#[test]
fn truncating_again_does_not_take_a_check_that_wrapping_arithmetic_relied_on() {
    let program = "
        function low(a) { return (a / 2 + 4294967296) & 255 }
        for (var i = 0; i < 12; i++) low(4);
        print(low(-3));";
    let builder = separate().edit_passes(|passes| passes.only(&["fold+unbox+dce+truncate"])).unwrap();
    let mut run = Run::of(&builder, program);
    assert_eq!(run.output, "254\n");
    assert!(run.events.iter().any(|event| matches!(event, Event::Bailout { at, .. } if at.name() == "low")));
    assert!(run.dump("low", "mir").contains("float<div>"));
}
