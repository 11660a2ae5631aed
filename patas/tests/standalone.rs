//! MIR as Rust functions.

use std::cell::RefCell;
use std::sync::LazyLock;

use patas::mir::{self, Checks, Condition, FloatOp, IntOp, Module, Node, Op, Reason, Type};
use patas::standalone::{Function, Import, MirJit, Signature};
use patas::{Builder, Pipeline};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

thread_local!(static LOG: RefCell<Vec<i32>> = const { RefCell::new(Vec::new()) });

static NOTE: Import = Import::new("note", |int: i32| {
    LOG.with_borrow_mut(|log| log.push(int));
    int
});
static MIX: Import = Import::pure("mix", |a: i32, b: f64, c: bool| if c { f64::from(a) * b } else { -b });
static IS_ODD: Import = Import::pure("is_odd", |int: i32| int % 2 != 0);
static RAW: Import = Import::pure("raw", || f64::from_bits(u64::MAX));

fn jit_of(mut builder: Builder) -> MirJit {
    builder.options.verify = true;
    MirJit::new(&builder).unwrap().import(&NOTE).import(&MIX).import(&IS_ODD).import(&RAW)
}

fn jit() -> MirJit {
    jit_of(Builder::standard())
}

fn from_text<S: Signature>(text: &str) -> Function<S> {
    jit().compile(text.parse().unwrap()).unwrap_or_else(|error| panic!("{error}"))
}

fn refusal<S: Signature>(module: Module) -> String {
    jit().compile::<S>(module).err().expect("it is refused").to_string()
}

// ANCHOR: text
const FACTORIAL: &str = "
standalone factorial(n: int32) {
    jump head(n, 1)
head(left: int32, product: int32):
    more = compare_int<greater> left, 0
    branch more, body, done
body:
    next = strict_int<mul> product, left
    fewer = int<sub> left, 1
    jump head(fewer, next)
done:
    result = box<int32> product
    return result
}";
// ANCHOR_END: text

#[test]
fn text_compiles_and_overflow_is_an_error() {
    let factorial = from_text::<fn(i32) -> i32>(FACTORIAL);
    assert_eq!([-1, 5, 12].map(|n| factorial.call(n).unwrap()), [1, 120, 479_001_600]);
    assert_eq!(factorial.call(13).unwrap_err().reason, Reason::Overflow);

    let printed = FACTORIAL.parse::<Module>().unwrap().to_string();
    assert_eq!(printed.parse::<Module>().unwrap().to_string(), printed);
}

#[test]
fn every_type_goes_in_and_out_and_through_an_import() {
    let types = [Type::Bool, Type::Float64, Type::Int32, Type::Float64, Type::Int32, Type::Bool];
    let module = Module::standalone("all", types, |mir, [a, b, c, d, e, f]| {
        let [picked] = mir.if_else(a, |mir| [mir.call(&MIX, &[c, b, f])], |_| [d]);
        let is_odd = mir.call(&IS_ODD, &[e]);
        mir.call(&MIX, &[e, picked, is_odd])
    });
    let all = jit().compile::<fn(bool, f64, i32, f64, i32, bool) -> f64>(module).unwrap();
    assert_eq!(all.call(true, 0.5, -6, 9.0, -3, true), Ok(9.0));
    assert_eq!(all.call(true, 0.5, -6, 9.0, 4, false), Ok(0.5));
    assert_eq!(all.call(false, 0.5, -6, 9.0, 5, true), Ok(45.0));

    let less = Module::standalone("less", [Type::Int32; 2], |mir, [a, b]| mir.compare(a, Condition::Less, b));
    let less = jit().compile::<fn(i32, i32) -> bool>(less).unwrap();
    assert_eq!([less.call(i32::MIN, 0), less.call(0, -1)], [Ok(true), Ok(false)]);

    let whole = Module::standalone("whole", [Type::Int32], |mir, [a]| mir.emit(Op::Int32ToFloat, &[a]));
    assert_eq!(jit().compile::<fn(i32) -> f64>(whole).unwrap().call(-7), Ok(-7.0));
}

#[test]
fn no_nan_is_taken_for_anything_else() {
    let same =
        jit().compile::<fn(f64) -> f64>(Module::standalone("same", [Type::Float64], |_, [x]| x)).unwrap();
    for tag in 0xFFF8..=0xFFFF_u64 {
        assert!(same.call(f64::from_bits(tag << 48)).unwrap().is_nan());
    }
    let bodies: [fn(&mut mir::Builder) -> Node; 2] =
        [|mir| mir.call(&RAW, &[]), |mir| mir.constant(mir::Constant::Float64(u64::MAX))];
    for body in bodies {
        let nan = jit().compile::<fn() -> f64>(Module::standalone("nan", [], |mir, []| body(mir)));
        assert!(nan.unwrap().call().unwrap().is_nan());
    }
}

#[test]
fn a_check_fails_just_where_the_graph_has_it() {
    // Nothing uses the quotient, it is the same in each iteration, and the loop may not run at all.
    let module = Module::standalone("count", [Type::Int32; 2], |mir, [times, divisor]| {
        let (zero, one) = (mir.int32(0), mir.int32(1));
        let body = |mir: &mut mir::Builder, [index]: [Node; 1]| {
            mir.call(&NOTE, &[index]);
            mir.emit(Op::Int(IntOp::Div, Checks::INEXACT), &[one, divisor]);
            [mir.wrapping(IntOp::Add, index, one)]
        };
        mir.while_loop([zero], |mir, [index]| mir.compare(index, Condition::Less, times), body)[0]
    });
    let count = jit().compile::<fn(i32, i32) -> i32>(module).unwrap();
    let run = |times, divisor| (count.call(times, divisor).map_err(|exited| exited.reason), LOG.take());
    assert_eq!(run(3, 1), (Ok(3), vec![0, 1, 2]));
    assert_eq!(run(0, 0), (Ok(0), vec![]));
    assert_eq!(run(3, 0), (Err(Reason::Inexact), vec![0]));
}

/// A loop over random ops, with so many values alive that it needs the caller's registers and the stack.
fn random_module(random: &mut SmallRng) -> Module {
    const OPS: [IntOp; 7] =
        [IntOp::Add, IntOp::Sub, IntOp::Mul, IntOp::Div, IntOp::And, IntOp::Xor, IntOp::ShiftRight];
    Module::standalone("random", [Type::Int32; 3], |mir, [a, b, times]| {
        let (zero, one) = (mir.int32(0), mir.int32(1));
        let body = |mir: &mut mir::Builder, [index, carried]: [Node; 2]| {
            let mut values = vec![a, b, index, carried, one, mir.int32(random.random())];
            for _ in 0..random.random_range(1..30) {
                let [left, right] = [(); 2].map(|()| values[random.random_range(0..values.len())]);
                let op = OPS[random.random_range(0..OPS.len())];
                mir.origin.position.0 += 1;
                values.push(match random.random_range(0..12) {
                    0 => mir.strict(op, left, right),
                    1 => mir.emit(Op::Int(op, op.all_checks()), &[left, right]),
                    2 => mir.call(&NOTE, &[left]),
                    _ => mir.wrapping(op, left, right),
                });
            }
            values.retain(|_| random.random_bool(0.8));
            let sum = values.into_iter().fold(zero, |sum, value| mir.wrapping(IntOp::Add, sum, value));
            [mir.wrapping(IntOp::Add, index, one), sum]
        };
        mir.while_loop([zero, a], |mir, [index, _]| mir.compare(index, Condition::Less, times), body)[1]
    })
}

#[test]
fn passes_and_allocators_change_no_result_exit_or_call() {
    let plain = Builder::standard().passes(Pipeline::new()).use_allocator("fastalloc").unwrap();
    let (jits, mut random) = ([jit_of(plain), jit()], SmallRng::seed_from_u64(3));
    let mut exits = 0;
    for _ in 0..150 {
        let module = random_module(&mut random);
        let both =
            jits.each_ref().map(|jit| jit.compile::<fn(i32, i32, i32) -> i32>(module.clone()).unwrap());
        for (a, b, times) in [(1, 2, 3), (0, -1, 2), (i32::MAX, 7, 1), (i32::MIN, -1, 4), (0, 0, 0)] {
            let [expected, found] = both.each_ref().map(|function| (function.call(a, b, times), LOG.take()));
            assert_eq!(found, expected, "on {a}, {b}, {times}:\n{module}");
            exits += usize::from(found.0.is_err());
        }
    }
    assert!((100..650).contains(&exits), "{exits}");
}

/// Keeps eight multiples of its argument alive across a call, and then adds them to that call's result.
fn crowded(import: &'static Import) -> Module {
    Module::standalone("crowded", [Type::Int32], |mir, [x]| {
        let multiple = |factor| {
            let factor = mir.int32(factor);
            mir.strict(IntOp::Mul, x, factor)
        };
        let multiples = [3, 5, 7, 9, 11, 13, 15, 17].map(multiple);
        let result = mir.call(import, &[x]);
        multiples.into_iter().fold(result, |sum, value| mir.strict(IntOp::Add, sum, value))
    })
}

#[test]
fn the_callers_registers_survive_a_return_and_an_exit() {
    type Unary = fn(i32) -> i32;
    static INNER: LazyLock<Function<Unary>> = LazyLock::new(|| jit().compile(crowded(&NOTE)).unwrap());
    static CALL_INNER: Import = Import::new("inner", |x: i32| INNER.call(x * 1_000_000).unwrap_or(0) / 1000);
    let outer = jit().import(&CALL_INNER).compile::<Unary>(crowded(&CALL_INNER)).unwrap();
    assert_eq!([outer.call(1), outer.call(100)], [Ok(81_080), Ok(8000)]);
}

#[test]
fn arguments_past_the_registers_go_on_the_stack() {
    static DIGITS: Import = Import::pure("digits", |a: i32, b: i32, c: i32, d: i32, e: i32, f: i32| {
        [a, b, c, d, e, f].into_iter().fold(0, |number, digit| 10 * number + digit)
    });
    let module = Module::standalone("both_ways", [Type::Int32; 6], |mir, mut digits| {
        let forward = mir.call(&DIGITS, &digits);
        digits.reverse();
        let backward = mir.call(&DIGITS, &digits);
        mir.wrapping(IntOp::Sub, backward, forward)
    });
    let both_ways = jit().import(&DIGITS).compile::<fn(i32, i32, i32, i32, i32, i32) -> i32>(module).unwrap();
    assert_eq!(both_ways.call(1, 2, 3, 4, 5, 6), Ok(654_321 - 123_456));
}

#[test]
fn the_evaluator_can_call_an_import() {
    let arguments = [u64::from(-3i32 as u32), 0.5f64.to_bits(), 1];
    // SAFETY: the arguments have the imports' types, and an import does not look at the context.
    let results = [&MIX, &IS_ODD].map(|import| unsafe { (import.call)(std::ptr::null_mut(), &arguments) });
    assert_eq!(results, [(-1.5f64).to_bits(), 1]);
}

#[test]
fn a_frame_of_several_pages_keeps_its_values() {
    let module = Module::standalone("wide", [Type::Int32], |mir, [first]| {
        let values: Vec<_> = (0..1500).map(|_| mir.call(&NOTE, &[first])).collect();
        values.into_iter().reduce(|sum, value| mir.wrapping(IntOp::Add, sum, value)).unwrap()
    });
    let wide = MirJit::standard().unwrap().import(&NOTE).compile::<fn(i32) -> i32>(module).unwrap();
    assert_eq!(wide.call(2), Ok(3000));
}

#[test]
fn code_outlives_its_compiler_and_is_freed_when_dropped() {
    let jit = jit();
    let factorial = jit.compile::<fn(i32) -> i32>(FACTORIAL.parse().unwrap()).unwrap();
    assert!(jit.code_bytes() > 0);
    drop(factorial);
    assert_eq!(jit.code_bytes(), 0);

    let factorial = from_text::<fn(i32) -> i32>(FACTORIAL);
    assert_eq!(std::thread::spawn(move || factorial.call(4)).join().unwrap(), Ok(24));
}

#[test]
fn a_wrong_signature_is_refused() {
    let factorial = || FACTORIAL.parse().unwrap();
    let expected = "the function has the signature (int32) -> int32, but (float64) -> int32 is wanted";
    assert_eq!(refusal::<fn(f64) -> i32>(factorial()), expected);
    assert!(refusal::<fn(i32) -> bool>(factorial()).ends_with("but (int32) -> bool is wanted"));
    assert!(refusal::<fn() -> i32>(factorial()).ends_with("but () -> int32 is wanted"));

    let mixed = Module::standalone("mixed", [Type::Int32], |mir, [x]| mir.float(FloatOp::Add, x, x));
    assert!(refusal::<fn(i32) -> f64>(mixed).contains("cannot take"));
}

#[test]
fn what_needs_the_runtime_is_refused() {
    let with = |line: &str, declaration: &str| {
        let text =
            format!("standalone f(x: int32) {{\n b = box<int32> x\n {line}\n return b\n}}\n{declaration}");
        refusal::<fn(i32) -> i32>(text.parse().unwrap())
    };
    assert_eq!(
        with("guard_interrupt", ""),
        "`guard_interrupt` needs the runtime, which standalone code does not have"
    );
    for line in ["call b, b, b", "o = assume<object> b", "same b, b"] {
        assert!(with(line, "").contains("needs the runtime"), "{line}");
    }
    let unknown = with("call_helper<exit> x", "helper exit(int32) pure");
    assert_eq!(unknown, "there is no import `exit`; the known ones are: [note, mix, is_odd, raw]");
    let mismatch = with("call_helper<mix> x", "helper mix(int32) -> int32");
    assert!(
        mismatch.starts_with("the import `mix` has the signature (int32, float64, bool) -> float64, but")
    );

    let refuse = |text: &str| refusal::<fn() -> i32>(text.parse().unwrap());
    assert!(refuse("function f() {\n return receiver\n}").contains("not standalone"));
    assert_eq!(refuse("standalone f() {\n unreachable\n}"), "a block neither returns, jumps nor bails");
}

#[test]
fn a_helper_in_text_is_linked_to_the_import_of_its_name() {
    let text = "standalone f(x: int32) {\n y = call_helper<is_odd> x\n b = box<bool> y\n return b\n}
        helper is_odd(int32) -> bool";
    let is_odd = from_text::<fn(i32) -> bool>(text);
    assert_eq!([is_odd.call(-3), is_odd.call(256)], [Ok(true), Ok(false)]);
}
