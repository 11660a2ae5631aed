//! Integers as a type of their own: every tier must give what a model gives, whatever it has learned so far.

mod language;
mod model;
mod program;

use std::cell::RefCell;
use std::rc::Rc;

use patas::bytecode::{Arithmetic, Comparison};
use patas::vm::{Root, Vm};
use patas::{Builder, Engine, Event, Value};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use language::{Numeric, SHOWN};
use model::Outcome;
use program::Expression::{Constant, Element, Variable};
use program::{COMPARISONS, Expression, OPERATIONS, OVERFLOWS, Overflow, Statement, edge_values};

const TIERS: [&str; 3] = ["interpreter", "baseline", "warp"];

const INTEGERS: [Value; 2] = [Value::int32(6), Value::int32(3)];
const FLOATS: [Value; 2] = [Value::double(6.0), Value::double(3.0)];
const INTEGER_FLOAT: [Value; 2] = [INTEGERS[0], FLOATS[1]];
const FLOAT_INTEGER: [Value; 2] = [FLOATS[0], INTEGERS[1]];
const OVERFLOWING: [Value; 2] = [Value::int32(i32::MIN), Value::int32(-1)];

/// The orders in which a function meets its arguments. It is compiled between one and the next.
const LESSONS: [[[Value; 2]; 4]; 4] = [
    [INTEGERS, FLOATS, INTEGER_FLOAT, OVERFLOWING],
    [FLOATS, FLOAT_INTEGER, INTEGER_FLOAT, INTEGERS],
    [INTEGER_FLOAT, INTEGERS, OVERFLOWING, FLOAT_INTEGER],
    [OVERFLOWING, FLOAT_INTEGER, FLOATS, INTEGERS],
];

/// An engine with these tiers, which compiles at once and never tires of it.
fn eager(tiers: &[&str]) -> Builder {
    let mut builder = Builder::standard().only_tiers(tiers).unwrap();
    builder.options.eager = true;
    builder.set("policy.max_discards", 200).unwrap().set("policy.discards_per_wait", 0).unwrap()
}

fn verified(mut builder: Builder) -> Builder {
    builder.options.verify = true;
    builder
}

/// One program in an engine of its own.
struct Subject<'p> {
    body: &'p [Statement],
    closure: Root<Value>,
    engine: Engine,
    events: Rc<RefCell<Vec<Event>>>,
}

impl<'p> Subject<'p> {
    fn new(builder: &Builder, body: &'p [Statement]) -> Self {
        let (mut engine, events) = (builder.build(&Numeric).unwrap(), Rc::new(RefCell::new(Vec::new())));
        let sink = events.clone();
        engine.listen(move |event| sink.borrow_mut().push(event.clone()));
        let vm = vm_of(&mut engine);
        let closure = language::load(vm, body);
        Self { body, closure: Root::new(&vm.heap, closure), engine, events }
    }

    fn check(&mut self, arguments: [Value; 2]) {
        let vm = vm_of(&mut self.engine);
        let threw = vm.call(self.closure.get(), Value::FALSE, Value::FALSE, &arguments).is_err();
        vm.take_exception();
        let outcome = Outcome { shown: SHOWN.take(), threw };
        assert_eq!(outcome, model::run(self.body, arguments), "on {arguments:?}: {:?}", self.body);
        assert_eq!(vm.take_fault(), None);
    }

    fn learn(&mut self, lessons: &[[Value; 2]]) {
        lessons.iter().for_each(|&arguments| (0..8).for_each(|_| self.check(arguments)));
    }

    /// Checks all of `inputs` until the top tier has run each of them in code that it has kept.
    fn settle(&mut self, top: &str, inputs: &[[Value; 2]]) {
        for _ in 0..50 {
            let (was_on_top, discards) = (self.tier() == top, self.discards());
            inputs.iter().for_each(|&arguments| self.check(arguments));
            if was_on_top && self.discards() == discards {
                return;
            }
        }
        panic!("it never settles in {top}: {:?}", self.body);
    }

    fn tier(&mut self) -> &'static str {
        let main = self.engine.functions().into_iter().find(|it| it.location.name() == "main");
        main.map_or(TIERS[0], |main| main.tier)
    }

    fn discards(&self) -> usize {
        self.events.borrow().iter().filter(|event| matches!(event, Event::Discarded { .. })).count()
    }

    fn optimised_mir(&mut self) -> String {
        self.engine.dump("main", &"mir:strip".parse().unwrap(), None).unwrap()
    }
}

fn vm_of(engine: &mut Engine) -> &mut Vm {
    // SAFETY: the only cell that these tests keep is rooted, and is dropped before its engine.
    unsafe { engine.vm() }
}

fn edge_pairs() -> Vec<[Value; 2]> {
    edge_values()
        .into_iter()
        .flat_map(|left| edge_values().into_iter().map(move |right| [left, right]))
        .collect()
}

fn apply(op: Arithmetic, overflow: Overflow, left: Expression, right: Expression) -> Expression {
    Expression::Arithmetic(op, overflow, Box::new([left, right]))
}

/// Checks a program on all pairs of edge values, in each tier and after each order of lessons.
fn check_everywhere(body: &[Statement]) {
    let pairs = edge_pairs();
    for tiers in [&TIERS[..1], &TIERS[..2], &TIERS, &["interpreter", "warp"]] {
        for lessons in &LESSONS {
            let mut subject = Subject::new(&eager(tiers), body);
            subject.learn(lessons);
            subject.settle(tiers[tiers.len() - 1], &pairs);
        }
    }
    let mut subject = Subject::new(&verified(Builder::standard().warp_first().unwrap()), body);
    pairs.into_iter().for_each(|arguments| subject.check(arguments));
    assert_eq!((subject.tier(), subject.discards()), ("warp", 0), "{body:?}");
}

#[test]
fn every_operation_on_edge_values() {
    for op in OPERATIONS {
        for overflow in OVERFLOWS {
            check_everywhere(&[Statement::Show(apply(op, overflow, Variable(0), Variable(1)))]);
        }
    }
    for &op in &OPERATIONS[..5] {
        check_everywhere(&[Statement::Show(Expression::InStub(op, Box::new([Variable(0), Variable(1)])))]);
    }
}

#[test]
fn every_operation_with_a_constant() {
    let values: Vec<_> = edge_values().into_iter().map(|value| [value; 2]).collect();
    for (op, constant) in
        OPERATIONS.into_iter().flat_map(|op| edge_values().into_iter().map(move |it| (op, it)))
    {
        let body = [
            Statement::Show(apply(op, Overflow::GivesFloat, Variable(0), Constant(constant))),
            Statement::Show(apply(op, Overflow::Wraps, Constant(constant), Variable(1))),
        ];
        for tiers in [&TIERS[..2], &TIERS] {
            let mut subject = Subject::new(&eager(tiers), &body);
            subject.learn(&[INTEGERS]);
            subject.settle(tiers[tiers.len() - 1], &values);
        }
    }
}

#[test]
fn every_comparison_on_edge_values() {
    let arms = || [0, 1].map(|variable| vec![Statement::Show(Variable(variable))]);
    check_everywhere(
        &COMPARISONS.map(|comparison| Statement::If(comparison, [Variable(0), Variable(1)], arms())),
    );
}

#[test]
fn an_overflow_is_noticed_though_its_result_is_unused_or_masked() {
    let sum = || apply(Arithmetic::Add, Overflow::Throws, Variable(0), Variable(1));
    check_everywhere(&[Statement::Assign(2, sum())]);
    let masked = apply(Arithmetic::And, Overflow::Throws, sum(), Constant(Value::int32(255)));
    check_everywhere(&[Statement::Show(masked)]);
}

#[test]
fn arrays_keep_the_kind_of_each_number() {
    let show = (0..3).map(|index| Statement::Show(Element(index)));
    let fill =
        [Statement::NewArray([Variable(0), Variable(0), Variable(1)]), Statement::Store(1, Variable(1))];
    check_everywhere(&fill.into_iter().chain(show.clone()).collect::<Vec<_>>());
    check_everywhere(&[Statement::Store(0, Variable(0))].into_iter().chain(show).collect::<Vec<_>>());
}

/// Adds `b` to `a` twice, and keeps the earlier sums, so that variables hold both kinds in turn.
fn summing(overflow: Overflow) -> Vec<Statement> {
    let add = Statement::Assign(0, apply(Arithmetic::Add, overflow, Variable(0), Variable(1)));
    let round = vec![Statement::Assign(3, Variable(4)), Statement::Assign(4, Variable(0)), add];
    let show = [0, 3, 4].map(|variable| Statement::Show(Variable(variable)));
    [Statement::Repeat(2, 2, round)].into_iter().chain(show).collect()
}

#[test]
fn a_loop_variable_may_change_its_kind() {
    OVERFLOWS.into_iter().for_each(|overflow| check_everywhere(&summing(overflow)));

    // A comparison takes either kind as a double, so only the showing can tell which this variable has.
    let either = [Variable(2), Constant(Value::double(2.0))].map(|value| vec![Statement::Assign(3, value)]);
    let round = vec![
        Statement::If(
            Comparison::Less,
            [Variable(3), Variable(0)],
            [vec![Statement::Show(Variable(2))], vec![]],
        ),
        Statement::Show(Variable(3)),
        Statement::If(Comparison::Equal, [Variable(2), Constant(Value::int32(1))], either),
    ];
    check_everywhere(&[Statement::Repeat(2, 3, round)]);
}

#[test]
fn a_loop_on_one_kind_runs_unboxed_and_calls_no_site() {
    for (arguments, parameter, operation) in [
        (INTEGERS, "int32", "strict_int<add>"),
        (FLOATS, "float64", "float<add>"),
        (FLOAT_INTEGER, "float64", "float<add>"),
        (OVERFLOWING, "int32", "compare_float<equal>"),
    ] {
        let add = Statement::Assign(0, apply(Arithmetic::Add, Overflow::Wraps, Variable(0), Variable(1)));
        let body = [Statement::Repeat(2, 100, vec![add]), Statement::Show(Variable(0))];
        let mut subject = Subject::new(&eager(&TIERS), &body);
        subject.settle("warp", &[arguments]);
        let mir = subject.optimised_mir();
        let header = mir.lines().find(|line| line.contains("loop header")).expect(&mir);
        assert!(header.contains(parameter) && !header.contains("boxed") && mir.contains(operation), "{mir}");
        assert_eq!(mir.matches("call_site").count(), 1, "only the showing is a call:\n{mir}");
    }
}

/// Checks the program of a seed, and gives how many bailouts there were.
fn check_generated(builder: &Builder, top: &str, seed: u64) -> usize {
    let (body, pairs, mut random) = (program::generate(seed), edge_pairs(), SmallRng::seed_from_u64(seed));
    let inputs = [(); 12].map(|()| pairs[random.random_range(0..pairs.len())]);
    let mut subject = Subject::new(builder, &body);
    subject.learn(&LESSONS[seed as usize % LESSONS.len()]);
    subject.settle(top, &inputs);
    subject.events.borrow().iter().filter(|event| matches!(event, Event::Bailout { .. })).count()
}

#[test]
fn generated_programs_agree_with_the_model_in_every_tier() {
    let mut bailouts = 0;
    for seed in 0..60 {
        for count in 1..=TIERS.len() {
            bailouts += check_generated(&eager(&TIERS[..count]), TIERS[count - 1], seed);
        }
    }
    assert!(bailouts > 300, "{bailouts}");
}

#[test]
fn generated_programs_agree_with_any_pass_left_out_and_in_any_order() {
    let standard = verified(eager(&TIERS));
    let optional = standard
        .passes
        .known()
        .into_iter()
        .filter(|pass| !pass.is_required && standard.passes.runs(pass.name));
    let mut pipelines: Vec<_> =
        optional.map(|pass| standard.passes.clone().without(pass.name).unwrap()).collect();
    pipelines.push(standard.passes.clone().only(&[] as &[&str]).unwrap());
    let mut random = SmallRng::seed_from_u64(0);
    pipelines
        .extend([(); 3].map(|()| standard.passes.clone().shuffled(|count| random.random_range(0..count))));

    for (pipeline, first_seed) in pipelines.into_iter().zip((1000..).step_by(100)) {
        let builder = standard.clone().passes(pipeline);
        let bailouts: usize =
            (first_seed..first_seed + 4).map(|seed| check_generated(&builder, "warp", seed)).sum();
        assert!(bailouts > 0, "optimised code ran");
    }
}
