//! MIR text: what it holds, what may be left out, and what happens to text that is wrong.

mod errors;
mod mutation;

use patas_layout::Value;
use patas_mir::{Constant, Graph, Module, Op, Storage, Type};

/// One of everything that text can say, as the printer says it.
const WHOLE: &str = include_str!("whole.mir");
/// As a person would type it.
const SHORT: &str = include_str!("short.mir");

#[track_caller]
fn parse(text: &str) -> Module {
    Module::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn ops(graph: &Graph) -> impl Iterator<Item = Op> {
    graph.blocks.values().flat_map(|block| &block.nodes).map(|&node| graph.op(node))
}

#[test]
fn printed_text_reads_back_unchanged() {
    assert_eq!(parse(WHOLE).to_string(), WHOLE);
}

#[test]
fn short_text_is_filled_in() {
    insta::assert_snapshot!(parse(SHORT));
}

#[test]
fn every_convention_reads_back() {
    for text in [
        "stub {\nblock0(v0: boxed):\n    v1: object = unbox<object> v0\n    return v0\n}\n",
        "replacement fn0 \"f\" [r0, r7] parameters 2 {\nblock0(v0: boxed, v1: boxed):\n    return v1\n}\n",
    ] {
        assert_eq!(parse(text).to_string(), text);
    }
}

#[test]
fn a_file_as_an_editor_saved_it_reads_like_a_clean_one() {
    let saved = format!("\u{feff}\r\n{}", WHOLE.replace("    ", "\t").replace('\n', " \t\r\n").trim_end());
    assert_eq!(parse(&saved).to_string(), WHOLE);
}

#[test]
fn a_long_list_wraps_and_reads_back() {
    let text =
        parse(&format!("function(x) {{\ny = call x{}\nreturn y\n}}", ", x".repeat(50_000))).to_string();
    assert!(text.lines().count() > 1000);
    assert_eq!(parse(&text).to_string(), text);
}

#[test]
fn constants_keep_their_bits() {
    for (text, constant) in [
        ("c = const<-2147483648>", Constant::Int32(i32::MIN)),
        ("c = const<0xffffffff>", Constant::Int32(-1)),
        ("c = const<2147483648>", Constant::float64(2_147_483_648.0)),
        ("c = const<1e-7>", Constant::float64(1e-7)),
        ("c = const<-inf>", Constant::float64(f64::NEG_INFINITY)),
        ("c: float64 = const<-0>", Constant::float64(-0.0)),
        ("c: boxed = const<1>", Constant::Boxed(Value::int32(1))),
        ("c: boxed = const<1.0>", Constant::Boxed(Value::double(1.0))),
        ("c: boxed = const<NaN>", Constant::Boxed(Value::NAN)),
        ("c: boxed = const<true>", Constant::Boxed(Value::TRUE)),
        ("c = const<hole>", Constant::Boxed(Value::HOLE)),
        ("c = const<null>", Constant::Null),
    ] {
        let module = parse(&format!("stub {{\n{text}\nunreachable\n}}"));
        for module in [parse(&module.to_string()), module] {
            assert_eq!(ops(&module.graph).next(), Some(Op::Const(constant)), "{text}");
        }
    }
}

#[test]
fn what_is_unused_or_unreachable_is_not_printed() {
    let text = "helper idle()\nexternal #idle \"idle\"\nfunction f(x) {\nreturn x\nidle:\na = guard_kinds<any> a\n\
        return a\n}\nfunction idle(x) { return x }";
    assert_eq!(parse(text).to_string(), parse("function f(x) { return x }").to_string());
}

#[test]
fn a_second_graph_of_the_first_function_is_its_body() {
    let function = "function f(x) {\ny = call_known<f> callee, receiver, extra, x\nreturn y\n}\n";
    let has_body = |text: &str| parse(text).functions.values().any(|function| function.body.is_some());
    assert!(!has_body(function));
    assert!(has_body(&parse(&function.repeat(2)).to_string()));
}

#[test]
fn parsing_again_makes_no_new_declarations() {
    let declared = || {
        let address = |op| match op {
            Op::Load(field) => Some(std::ptr::from_ref(field).addr()),
            Op::CallHelper(helper) => Some(std::ptr::from_ref(helper).addr()),
            _ => None,
        };
        ops(&parse(WHOLE).graph).filter_map(address).collect::<Vec<_>>()
    };
    assert_eq!(declared().len(), 2);
    assert_eq!(declared(), declared());
}

#[test]
fn a_field_that_shares_a_name_gets_another() {
    let mut module = parse("function(x) {\no = unbox<object> x\nc = load<slots> o\nreturn x\n}");
    let own = &patas_mir::Field {
        name: "slots",
        offset: 40,
        storage: Storage::Address(Type::Cell),
        heap: patas_mir::Heap::NONE,
    };
    module.graph.nodes.values_mut().last().unwrap().op = Op::Load(own);
    let text = module.to_string();
    assert!(text.contains("load<slots.2>"), "{text}");
    assert_eq!(ops(&parse(&text).graph).last(), Some(Op::Load(own)));
}

#[test]
#[should_panic = "a helper that MIR text declared cannot be called"]
fn a_declared_helper_refuses_to_be_called() {
    let called = |op| if let Op::CallHelper(helper) = op { Some(helper) } else { None };
    let helper = ops(&parse(WHOLE).graph).find_map(called).unwrap();
    // SAFETY: it reads neither argument.
    unsafe { (helper.call)(std::ptr::null_mut(), &[0]) };
}

#[test]
fn a_fault_is_told_as_the_listing_has_it() {
    let mut module = parse(SHORT);
    let body = module.graph.blocks.values_mut().last().unwrap();
    body.nodes.swap(0, 1);
    let error = module.graph.verify().unwrap_err();
    assert_eq!(
        module.explain(&module.graph, &error),
        "in block2, at `v13: float64 = float<add> v10, v14`: v14 = int32_to_float does not dominate this use"
    );
}
