//! The boundary between Cranelift's code and ours. `scripts.rs` runs whole programs with it.
#![cfg(all(feature = "cranelift", target_arch = "x86_64"))]
#![allow(clippy::too_many_arguments, reason = "some helpers must have more than fit in registers")]

mod support;

use patas::mir::{Effects, Helper, IntOp, Module, Op, Reason, Type};
use patas::standalone::MirJit;
use patas::{Builder, Event, Pass, Place};
use support::{Run, eager, hooked, stressed};

fn cranelift() -> Builder {
    hooked(eager(Builder::standard().use_backend("cranelift").unwrap()))
}

fn without_inlining() -> Builder {
    cranelift().edit_passes(|passes| passes.without("inline")).unwrap()
}

/// Runs a script, all of whose optimised code must be Cranelift's.
fn run(builder: &Builder, script: &str) -> Run {
    let run = Run::of(builder, script);
    assert!(run.ran_stage("cranelift") > 0 && run.ran_stage("emit") == 0);
    run
}

#[test]
fn any_number_of_arguments_passes_between_it_and_each_tier() {
    for (caller, callee) in
        [("warp", "warp"), ("warp", "baseline"), ("warp", "interpreter"), ("baseline", "warp")]
    {
        for count in 1..=8 {
            let list = |item: &dyn Fn(u32) -> String, by| (1..=count).map(item).collect::<Vec<_>>().join(by);
            let script = format!(
                "function callee({}) {{ return {}; }}
                function caller(x) {{ return callee({}); }}
                limitTier(caller, '{caller}'); limitTier(callee, '{callee}');
                for (var i = 0; i < 50; i++) caller(i);
                print(caller(0), tierOf(caller), tierOf(callee));",
                list(&|n| format!("a{n}"), ", "),
                list(&|n| format!("a{n} * {}", 10u32.pow(count - n)), " + "),
                list(&|n| format!("x + {n}"), ", "),
            );
            let digits = list(&|n| n.to_string(), "");
            assert_eq!(run(&without_inlining(), &script).output, format!("{digits} {caller} {callee}\n"));
        }
    }
}

#[test]
fn cells_that_share_an_allocation_each_survive_a_collection() {
    let script = "
        function make(n) {
            var a = { n: n }, b = { n: n + 1 }, c = { n: n + 2 };
            kept = [a, b, c];
            gc();
            a.n += 10; b.n += 10; c.n += 10;
            return kept[0].n + kept[1].n + kept[2].n;
        }
        var kept, wrong = 0;
        for (var i = 0; i < 50; i++) if (make(i) !== 3 * i + 33) wrong++;
        print(wrong, tierOf(make));";
    assert_eq!(run(&stressed(without_inlining()), script).output, "0 warp\n");
}

#[test]
fn slow_paths_keep_every_register() {
    let count = 20;
    let each = |text: &dyn Fn(i32) -> String| (0..count).map(text).collect::<String>();
    let script = format!(
        "var old = {{ last: null }};
        function churn(rounds) {{
            {}
            for (var i = 0; i < rounds; i++) {{ old.last = {{ i: i }}; {} }}
            return currentTier() + ' ' + (0{});
        }}
        for (var round = 0; round < 20; round++) churn(3);
        print(churn(1000));",
        each(&|n| format!("var i{n} = {n}, d{n} = {n}.5;")),
        each(&|n| format!("i{n} += i; d{n} += i;")),
        each(&|n| format!(" + i{n} + d{n}")),
    );
    let run = run(&stressed(cranelift()), &script);
    let sum: i32 = (0..count).map(|n| 2 * (n + 499_500)).sum();
    assert_eq!(run.output, format!("warp {}\n", sum + count / 2));
    assert!(run.events.iter().any(|event| matches!(event, Event::Collected(_))));
}

#[test]
fn a_bailout_makes_the_cells_that_the_code_did_without() {
    let script = "
        function sum(a, b) { var pair = { a: a, b: b }, same = pair; var c = a + b; return same === pair && c - pair.b; }
        for (var i = 0; i < 50; i++) sum(i, 1);
        print(tierOf(sum), sum(2147483647, 1));";
    let mut run = run(&stressed(without_inlining()), &format!("{script} sum(1, 2);"));
    assert_eq!(run.output, "warp 2147483647\n");
    assert!(!run.dump("sum", "mir:escape").contains("allocate"));
    let overflowed =
        |event: &Event| matches!(event, Event::Bailout { cause, .. } if cause.reason == Reason::Overflow);
    assert!(run.events.iter().any(overflowed));
}

#[test]
fn a_stack_trace_lists_its_frames_and_those_inlined_in_them() {
    let script = "
        function make() { return currentTier() + new Error().stack; }
        function middle() { return make(); }
        function outer() { return [0].flatMap(middle)[0]; }
        var stacks = [];
        for (var i = 0; i < 50; i++) stacks.push(outer.apply(null, []));
        print(tierOf(outer), stacks[0] === stacks[49].replace('warp', 'interpreter'));
        print(/^warp[^]*make[^]*middle[^]*outer/.test(stacks[49]));";
    assert_eq!(run(&cranelift(), script).output, "warp true\ntrue\n");
}

#[test]
fn endless_recursion_is_an_error() {
    let script = "
        function direct(n) { return direct(n + 1) + 1; }
        try { direct(0); } catch (error) { print(error instanceof RangeError, tierOf(direct)); }";
    assert_eq!(run(&cranelift(), script).output, "true warp\n");
}

#[test]
fn each_stage_has_a_listing_and_each_iteration_reads_the_stack_limit() {
    let mut run =
        run(&cranelift(), "function spin(n) { while (n > 0) n--; } for (var i = 0; i < 20; i++) spin(5);");
    let clif = run.dump("spin", "lir");
    for part in ["winch", "isub", "cold:", "atomic_load"] {
        assert!(clif.contains(part), "`{part}` is not in:\n{clif}");
    }
    assert!(run.dump("spin", "lir:regalloc").contains("%r15"));
    assert!(run.dump("spin", "asm").contains("; the exit above: the stack was full"));
}

#[test]
fn standalone_code_is_a_c_function() {
    let module = Module::standalone("square", [Type::Int32], |mir, [x]| mir.strict(IntOp::Mul, x, x));
    let mut jit = MirJit::new(&cranelift()).unwrap();
    jit.optimiser.options.notes = true;
    let square = jit.compile::<fn(i32) -> i32>(module).unwrap();
    assert!(square.listings().unwrap().lir.contains("smul_overflow"));
    assert_eq!(square.call(12), Ok(144));
    assert_eq!(square.call(1 << 16).unwrap_err().reason, Reason::Overflow);
}

fn as_decimal(digits: [i32; 8]) -> i32 {
    digits.into_iter().fold(0, |number, digit| 10 * number + digit)
}

patas::vm::helper! {
    static LEAF: Effects::PURE => fn leaf(_vm, a: i32, b: i32, c: i32, d: i32, e: i32, f: i32, g: i32, h: i32) -> i32 {
        as_decimal([a, b, c, d, e, f, g, h])
    }

    static WALKING: Effects::ALLOCATES =>
        fn walking(vm, a: i32, b: i32, c: i32, d: i32, e: i32, f: i32, g: i32, h: i32) -> i32 {
            assert_eq!(vm.stack_trace(1)[0].name(), "mix");
            as_decimal([a, b, c, d, e, f, g, h])
        }
}

/// Turns `a ^ b` into a call with more arguments than there are registers for.
#[derive(Clone)]
struct CallForXor(&'static Helper);

impl Pass for CallForXor {
    fn name(&self) -> &'static str {
        "call-for-xor"
    }

    fn description(&self) -> &'static str {
        "For tests"
    }

    fn run(&self, module: &mut Module, _: &mut patas::passes::Context) {
        for node in module.graph.nodes.keys() {
            if let (Op::Int(IntOp::Xor, _), &[a, b]) = (module.graph.op(node), module.graph.operands(node)) {
                module.graph.rewrite(node, Op::CallHelper(self.0), &[a, b, b, a, a, b, a, a]);
            }
        }
    }
}

#[test]
fn a_helper_can_take_arguments_on_the_stack() {
    let script = "
        function mix(a, b) { return a ^ b; }
        for (var i = 0; i < 50; i++) mix(1, 2);
        print(mix(3, 4));";
    for helper in [&LEAF, &WALKING] {
        let builder = without_inlining().add_pass(CallForXor(helper), Place::before("gvn")).unwrap();
        assert_eq!(run(&builder, script).output, "34433433\n");
    }
}
