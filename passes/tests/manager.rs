//! The pass manager, with passes that do nothing but tell what happened to them.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use patas_layout::Value;
use patas_mir::{Builder, Cfg, Convention, Graph, Module, Op, Origin, Terminator, Type};
use patas_passes::{
    Analyses, Analysis, Context, Dce, Failure, Fold, Options, Order, Pass, Pipeline, PipelineError, Place,
    standard,
};

type Run = dyn Fn(&mut Module, &mut Context) + Send + Sync;

#[derive(Clone)]
struct Custom {
    name: &'static str,
    order: &'static [Order],
    run: Arc<Run>,
}

impl Pass for Custom {
    fn name(&self) -> &'static str {
        self.name
    }

    fn description(&self) -> &'static str {
        "Does what the test says"
    }

    fn order(&self) -> &'static [Order] {
        self.order
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        (self.run)(module, context);
    }
}

fn pass(name: &'static str, run: impl Fn(&mut Module, &mut Context) + Send + Sync + 'static) -> Custom {
    Custom { name, order: &[], run: Arc::new(run) }
}

fn idle(name: &'static str) -> Custom {
    pass(name, |_, _| {})
}

/// `a` must come before `c`.
fn abc() -> Pipeline {
    let a = Custom { order: &[Order::Before("c", "it sets the table")], ..idle("a") };
    Pipeline::new().then(a).then(idle("b")).then(idle("c")).knowing(idle("spare"))
}

/// Returns a constant, and has this many that it does not use.
fn module(unused: i32) -> Module {
    let mut graph = Graph::new(Convention::Stub, None);
    let mut code = Builder::new(&mut graph, Graph::ENTRY);
    let result = code.value(Value::int32(7));
    (0..unused).for_each(|number| _ = code.int32(number));
    code.terminate(Terminator::Return(result));
    Module::new(graph)
}

const VERIFY: Options =
    Options { verify: true, verify_text: false, notes: false, remarks: false, limit: None };

fn names_run(pipeline: &Pipeline, module: &mut Module, options: Options) -> String {
    let runs = pipeline.run(module, options).unwrap().runs;
    runs.iter().map(|run| run.pass).collect::<Vec<_>>().join(" ")
}

#[test]
fn passes_are_added_removed_replaced_and_moved_by_name() {
    for (edited, expected) in [
        (abc().without("b"), "a,c"),
        (abc().add("spare", Place::after("a")), "a,spare,b,c"),
        (
            abc().add("b", Place::before("a")).and_then(|it| it.add("spare", Place::after("b"))),
            "b,a,b,spare,c",
        ),
        (abc().add("a", Place::Last), "a,b,a,c"),
        (abc().replace("b", "spare"), "a,spare,c"),
        (abc().move_to("b", Place::after("c")), "a,c,b"),
        (abc().only(&["b+spare", "c+", "b"]), "b+spare,c+,b"),
        (abc().only(&["b+spare"]).and_then(|it| it.without("b")), "spare+"),
        (abc().only(&[""]).and_then(Pipeline::completed), "strip"),
        (abc().replace("strip", "b").and_then(|it| it.only(&["c"])?.completed()), "c,b"),
    ] {
        assert_eq!(edited.unwrap().to_string(), expected);
    }
}

#[test]
fn a_wrong_edit_says_what_is_wrong() {
    let out_of_order = "the pass `a` must come before `c`, because it sets the table";
    for (edited, expected) in [
        (abc().without("d"), "there is no pass `d`; the known ones are: a, b, c, strip, spare"),
        (abc().add("b", Place::after("spare")), "the pass `spare` is not in the pipeline, which is: a,b,c"),
        (abc().without("strip"), "the pass `strip` is required; it can be replaced, but not left out"),
        (abc().only(&["a", "c", "a"]), out_of_order),
        (abc().only(&["a+c"]), out_of_order),
        (standard().only(&["share", "dce"]), "`dce` must come before `share`, because MIR is lowered"),
        (standard().set("inline.budget", "lots"), "`inline.budget` cannot be `lots`: invalid digit"),
        (
            standard().set("inline.size", "1"),
            "no setting `inline.size`; the known ones are: inline.small_size",
        ),
    ] {
        let error = edited.and_then(Pipeline::completed).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_pipeline_that_breaks_a_rule_does_not_run() {
    let failure = abc().only(&["c", "a"]).unwrap().run(&mut module(0), Options::default()).unwrap_err();
    assert!(matches!(failure, Failure::Pipeline(PipelineError::OutOfOrder { first: "a", second: "c", .. })));
}

#[test]
fn shuffling_gives_every_legal_order_and_no_other() {
    let order = |[first, second]: [usize; 2]| {
        let mut picks = [first, second, 0].into_iter();
        abc().shuffled(|count| picks.next().unwrap() % count).to_string()
    };
    assert_eq!([[0, 0], [0, 1], [1, 0], [1, 1]].map(order), ["a,b,c", "a,c,b", "b,a,c", "b,a,c"]);
}

#[test]
fn a_setting_changes_one_copy_of_a_pipeline() {
    let budgets = |mut pipeline: Pipeline| {
        let mut values = Vec::new();
        pipeline.for_each_setting(|pass, setting| {
            values.extend(((pass, setting.name) == ("inline", "budget")).then(|| setting.get()));
        });
        values.dedup();
        values
    };
    let original = standard();
    let changed = original.clone().set("inline.budget", "7").unwrap().add("inline", Place::Last).unwrap();
    assert_eq!(budgets(changed), ["7"]);
    assert_ne!(budgets(original), ["7"]);
}

#[test]
fn a_group_repeats_until_nothing_changes_or_gives_up() {
    let nibble = pass("nibble", |module, _| {
        let nodes = &mut module.graph.blocks[Graph::ENTRY].nodes;
        nodes.truncate(1.max(nodes.len() - 1));
    });
    let pipeline = Pipeline::new().until_stable(|group| group.then(nibble).then(idle("b"))).then(idle("c"));
    assert_eq!(names_run(&pipeline, &mut module(2), VERIFY), "nibble b nibble b nibble b c");
    assert_eq!(pipeline.run(&mut module(1000), VERIFY).unwrap().runs.len(), 33);
}

#[test]
fn the_limit_stops_optional_passes_and_spares_required_ones() {
    let pipeline = abc().completed().unwrap();
    let with = |limit| names_run(&pipeline, &mut module(0), Options { limit: Some(limit), ..VERIFY });
    assert_eq!([0, 2, 9].map(with), ["strip", "a b strip", "a b c strip"]);
}

#[test]
fn verifying_names_the_pass_and_the_instruction_and_shows_the_ir_before() {
    let vandal = pass("vandal", |module, _| {
        let mut code = Builder::new(&mut module.graph, Graph::ENTRY);
        let number = code.int32(1);
        code.emit(Op::Unbox(Type::Int32), &[number]);
    });
    let mut module = module(0);
    let before = module.to_string();
    let failure = Pipeline::new().then(Dce).then(vandal).run(&mut module, VERIFY).unwrap_err();
    let Failure::Broke { pass: "vandal", problem, before: shown } = failure else { panic!("{failure}") };
    assert!(problem.contains("unbox<int32>"), "{problem}");
    assert_eq!(shown, before);
    assert!(matches!(Pipeline::new().then(Fold).run(&mut module, VERIFY), Err(Failure::BadInput(_))));
}

#[test]
fn a_panic_becomes_a_failure_with_the_name_of_its_pass() {
    let pipeline =
        Pipeline::new().then(pass("clumsy", |module, _| panic!("{} blocks", module.graph.blocks.len())));
    let failure = pipeline.run(&mut module(0), Options::default()).unwrap_err();
    assert_eq!(failure.to_string(), "the pass `clumsy` panicked: 1 blocks");
}

#[test]
fn remarks_are_collected_only_when_asked_for() {
    let pipeline =
        Pipeline::new().then(pass("chatty", |_, context| context.remark(Origin::default(), "hello")));
    let remarks = |remarks| pipeline.run(&mut module(0), Options { remarks, ..VERIFY }).unwrap().remarks;
    assert_eq!(remarks(false), []);
    assert_eq!(remarks(true)[0].to_string(), "chatty: hello");
}

#[test]
fn the_observer_sees_the_ir_after_each_run() {
    let mut seen = Vec::new();
    let observe = |pass, module: &Module| seen.push((pass, module.graph.blocks[Graph::ENTRY].nodes.len()));
    Pipeline::new().then(idle("a")).then(Dce).run_observed(&mut module(2), VERIFY, observe).unwrap();
    assert_eq!(seen, [("a", 3), ("dce", 1)]);
}

#[test]
fn an_analysis_is_kept_until_what_it_depends_on_changes() {
    static COMPUTED: AtomicUsize = AtomicUsize::new(0);
    struct Size(usize);
    impl Analysis for Size {
        fn compute(graph: &Graph, _: &mut Analyses) -> Self {
            COMPUTED.fetch_add(1, Ordering::Relaxed);
            Self(graph.blocks[Graph::ENTRY].nodes.len())
        }
    }
    let expect = |size| {
        pass("look", move |module, context| assert_eq!(context.analysis::<Size>(&module.graph).0, size))
    };
    let pipeline = Pipeline::new().then(expect(3)).then(expect(3)).then(Dce).then(expect(1)).then(expect(1));
    pipeline.run(&mut module(2), VERIFY).unwrap();
    assert_eq!(COMPUTED.load(Ordering::Relaxed), 2);
}

#[test]
fn the_cfg_outlives_edits_to_nodes_but_not_to_edges_even_within_a_pass() {
    let editor = pass("editor", |Module { graph, .. }, context| {
        let first = context.analysis::<Cfg>(graph);
        Builder::new(graph, Graph::ENTRY).int32(1);
        assert!(Rc::ptr_eq(&first, &context.analysis(graph)));

        let next = graph.new_block();
        let jump = Terminator::Jump(next.into());
        graph.blocks[next].terminator = std::mem::replace(&mut graph.blocks[Graph::ENTRY].terminator, jump);
        assert_eq!(context.analysis::<Cfg>(graph).order(), [Graph::ENTRY, next]);
    });
    Pipeline::new().then(editor).run(&mut module(0), VERIFY).unwrap();
}

#[test]
fn verifying_text_catches_a_pass_that_goes_by_arena_numbers() {
    // Text drops the node that is in no block, so the others get other numbers.
    let mut with_gap = module(1);
    with_gap.graph.blocks[Graph::ENTRY].nodes.pop();
    let count = pass("count", |module, _| {
        let count = module.graph.nodes.len() as i32;
        Builder::new(&mut module.graph, Graph::ENTRY).int32(count);
    });
    let (pipeline, options) = (Pipeline::new().then(count), Options { verify_text: true, ..VERIFY });
    pipeline.run(&mut module(1), options).unwrap();
    let failure = pipeline.run(&mut with_gap, options).unwrap_err().to_string();
    assert!(failure.contains("at the pass `count`"), "{failure}");
    assert!(failure.contains("-    v1: int32 = const<2>\n+    v1: int32 = const<1>"), "{failure}");
}
