//! What the runtime reads from a unit: declarations, positions, source text and the scopes of evals.

use patas_bytecode::{Bytecode, Constant, Instruction, Position};
use patas_js_compiler::{ErrorKind, FunctionFlags, JsNames, ScopeId, Site, Unit};

use crate::{functions, script, utf16};

fn calls(code: &Bytecode) -> Vec<Position> {
    let calls =
        code.instructions.iter().filter(|(_, instruction)| matches!(instruction, Instruction::Call { .. }));
    calls.map(|(pc, _)| code.positions[pc]).collect()
}

/// Analyses `code` as the argument of the one direct eval in `caller`.
fn eval_in(caller: &str, code: &str) -> Result<Unit, ErrorKind> {
    let unit = script(caller).unwrap();
    let compiled = functions(&unit);
    let mut sites = compiled.iter().flat_map(|(_, code)| code.sites.values());
    let site = sites.find(|site| Site::from_kind(site.kind) == Site::CompileEval).unwrap();
    unit.direct_eval(ScopeId::from_u32(site.data), &utf16(code)).map_err(|error| error.kind)
}

#[test]
fn declarations_have_names_text_and_flags() {
    let source = "function A(x, y) { this.x = x; this.y = this.x = y }\n\
                  var b = () => { 'use strict'; return { get c() {} } }";
    let unit = script(source).unwrap();
    let described: Vec<_> = functions(&unit)
        .into_iter()
        .map(|(function, _)| {
            let text = String::from_utf16(&unit.text(function.source)).unwrap();
            (
                function.name.to_string(),
                function.parameter_count,
                FunctionFlags::from_bits_retain(function.flags),
                text,
            )
        })
        .collect();
    let expected = [
        ("", 0, FunctionFlags::TOP_LEVEL, source),
        ("A", 2, FunctionFlags::CONSTRUCTOR.with_this_property_count(2), source.lines().next().unwrap()),
        (
            "b",
            0,
            FunctionFlags::ARROW | FunctionFlags::STRICT,
            "() => { 'use strict'; return { get c() {} } }",
        ),
        ("get c", 0, FunctionFlags::STRICT | FunctionFlags::METHOD, "get c() {}"),
    ];
    assert_eq!(
        described,
        expected.map(|(name, count, flags, text)| (name.into(), count, flags, text.into()))
    );
    assert_eq!(described[1].2.this_property_count(), 2);
}

#[test]
fn calls_know_their_place_and_their_callee() {
    let source = "0; function f() { a(function () { skipped() }); b.c.d(); new E.F; g[0]() }";
    let unit = script(source).unwrap();
    let (function, code) = &functions(&unit)[1];
    let describe =
        |at: Position| (&source[at.0 as usize..][..3], unit.callee_text(function.record, at).unwrap());
    let found: Vec<_> = calls(code).into_iter().map(describe).collect();
    assert_eq!(found, [("a(f", "a"), ("d()", "b.c.d"), ("new", "E.F"), ("() ", "g[0]")]);
}

#[test]
fn sources_may_have_a_byte_order_mark_a_shebang_and_crlf() {
    for start in ["\u{FEFF}", "#!/usr/bin/env patas '\r\n"] {
        let source = format!("{start}function é() {{\r\n  return g('\\\r\n')\r\n}}\r\n");
        let (_, code) = &functions(&script(&source).unwrap())[1];
        assert_eq!(calls(code), [Position(source.find("g(").unwrap() as u32)]);
    }
}

#[test]
fn lone_surrogates_survive_eval() {
    let source = [&utf16("'")[..], &[0xD800, b'\\'.into(), 0xD801, 0xFFFD], &utf16("'")].concat();
    let unit = Unit::indirect_eval(&source).unwrap();
    assert_eq!(unit.text(unit.top_level().source), source);
    let value = Constant::String([0xD800, 0xD801, 0xFFFD].into());
    assert!(functions(&unit)[0].1.constants.values().any(|constant| *constant == value));
}

#[test]
fn a_direct_eval_sees_the_scopes_of_its_call() {
    let unit = eval_in("function f(a) { 'use strict'; { let b; eval('') } }", "a + b").unwrap();
    insta::assert_snapshot!(functions(&unit)[0].1.print("eval", &JsNames), @r#"
    function eval: 0 parameters, 8 registers
        @0  r3 = LoadEnvironment
        @1  r4 = Move undefined
        @2  r5 = LoadCaptured r3, 1, 0
        @3  r6 = LoadCaptured r3, 0, 0
        @4  JumpIfKind r6, !hole, @6
        @5  r7 = Site0 <ThrowUninitialized "b">
        @6  r4 = Add r5, r6, <Add>
        @7  Return r4
    "#);
}

#[test]
fn a_direct_eval_has_the_early_errors_of_its_place() {
    assert_eq!(eval_in("'use strict'; eval('')", "with (a) ;").err(), Some(ErrorKind::Syntax));
    assert_eq!(eval_in("eval('')", "with (a) ;").err(), None);
    assert_eq!(eval_in("function f() { let a; eval('') }", "var a").err(), Some(ErrorKind::Syntax));
    assert_eq!(eval_in("try {} catch (a) { eval('') }", "var a").err(), None);
}

#[test]
fn the_programs_that_test_the_engine_verify() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../patas/tests/js/language");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs = paths.filter(|path| path.extension().is_some_and(|extension| extension == "js"));
    let count: usize =
        programs.map(|path| functions(&script(&std::fs::read_to_string(path).unwrap()).unwrap()).len()).sum();
    assert!(count > 100);
}

#[test]
fn a_module_says_what_it_imports_exports_and_declares() {
    use patas_js_compiler::interface::{Export, Variable};

    let text = "import { a as b } from 'x'; export { b as c }; export * from 'y'; export default function () {} await 0";
    let unit = Unit::module(text.into()).unwrap();
    let interface = unit.interface().unwrap();
    let specifiers: Vec<_> = interface.requests.values().map(|request| &*request.specifier).collect();
    assert_eq!((specifiers, interface.star_exports.len()), (vec!["x", "y"], 1));
    assert!(matches!(
        &interface.exports[..],
        [(_, Export::Indirect(import)), (_, Export::Local(_))] if import.name.as_deref() == Some("a")
    ));
    assert!(matches!(&interface.variables[..], [(_, Variable::Function(it))] if &*it.name == "default"));
    assert!(patas_js_compiler::FunctionFlags::from_bits_retain(functions(&unit)[0].0.flags).is_coroutine());
}
