//! A line of source beside the bytecode that it should give.

use insta::assert_snapshot;
use patas_js_compiler::JsNames;

use crate::{functions, script};

fn listings(source: &str) -> Vec<String> {
    functions(&script(source).unwrap())
        .iter()
        .map(|(function, code)| code.print(&function.name, &JsNames))
        .collect()
}

/// The bytecode of all but the top level.
fn listing(source: &str) -> String {
    listings(source)[1..].concat()
}

#[test]
fn a_script_checks_its_names_before_it_declares_them() {
    assert_snapshot!(listings("var a = 1; let b; function c() {} a")[0], @r#"
    function : 0 parameters, 6 registers
        @0  r3 = LoadEnvironment
        @1  r4 = Move undefined
        @2  r5 = Site0 <CheckGlobalVar "a">
        @3  r5 = Site0 <CheckGlobalLexical "b">
        @4  r5 = Site0 <CheckGlobalFunction "c">
        @5  r5 = NewClosure r3, child0 "c"
        @6  r5 = Site1 r5, <DeclareGlobalFunction "c">
        @7  r5 = Site0 <DeclareGlobalVar "a">
        @8  r5 = Site0 <DeclareGlobalLet "b">
        @9  r5 = Site1 1, <SetGlobal "a">
       @10  r5 = Site1 undefined, <InitializeGlobalLexical "b">
       @11  r4 = Site0 <GetGlobal "a">
       @12  Return r4
    "#);
}

#[test]
fn a_loop_needs_no_moves() {
    let source = "function sum(a) { var s = 0; for (var i = 0; i < a.length; i++) s += a[i]; return s }";
    assert_snapshot!(listing(source), @r#"
    function sum: 1 parameter, 7 registers
        @0  r4 = Move 0
        @1  r5 = Move 0
        @2  LoopHeader
        @3  r6 = Site1 r3, <GetProperty "length">
        @4  JumpIfCompare.Less.Not r5, r6, <Less>, @9
        @5  r6 = Site2 r3, r5, <GetElement>
        @6  r4 = Add r4, r6, <Add>
        @7  r5 = Add r5, 1, <Increment>
        @8  Jump @2
        @9  Return r4
    "#);
}

#[test]
fn a_variable_is_copied_only_if_it_changes_under_its_expression() {
    let source = "function f(a, b) { b = a + b; return a + (a = 1) }";
    assert_snapshot!(listing(source), @r"
    function f: 2 parameters, 6 registers
        @0  r4 = Add r3, r4, <Add>
        @1  r5 = Move r3
        @2  r3 = Move 1
        @3  r5 = Add r5, 1, <Add>
        @4  Return r5
    ");
}

#[test]
fn only_a_var_that_may_be_read_first_starts_as_undefined() {
    let source = "function f(c) { var always = 1, maybe; if (c) maybe = always; return maybe }";
    assert_snapshot!(listing(source), @r"
    function f: 1 parameter, 6 registers
        @0  r5 = Move undefined
        @1  r4 = Move 1
        @2  JumpIf.Not r3, @4
        @3  r5 = Move r4
        @4  Return r5
    ");
}

#[test]
fn conditions_ask_for_kinds() {
    let source =
        "function f(x) { if (x == null || typeof x === 'number' && x !== -1) return x === undefined }";
    assert_snapshot!(listing(source), @r"
    function f: 1 parameter, 5 registers
        @0  JumpIfKind r3, imm1|imm2, @3
        @1  JumpIfKind r3, !number, @5
        @2  JumpIfCompare.Equal r3, -1, <StrictEqual>, @5
        @3  r4 = HasKind r3, imm1
        @4  Return r4
        @5  Return undefined
    ");
}

#[test]
fn only_captured_variables_have_an_environment() {
    let source = "function f(kept, local) { return () => { kept++ } }";
    assert_snapshot!(listing(source), @r#"
    function f: 2 parameters, 8 registers
        @0  r5 = LoadEnvironment
        @1  r6 = NewEnvironment r5, undefined, 1
        @2  StoreCaptured r6, 0, 0, r3
        @3  r7 = NewClosure r6, child0 ""
        @4  Return r7
    function : 0 parameters, 5 registers
        @0  r3 = LoadEnvironment
        @1  r4 = LoadCaptured r3, 0, 0
        @2  r4 = Add r4, 1, <Increment>
        @3  StoreCaptured r3, 0, 0, r4
        @4  Return undefined
    "#);
}

#[test]
fn only_doubtful_uses_of_let_are_checked() {
    let source = "function f() { let a = 1; function early() { return a } return () => a }";
    assert_snapshot!(listing(source), @r#"
    function f: 0 parameters, 7 registers
        @0  r3 = LoadEnvironment
        @1  r4 = NewEnvironment r3, undefined, 1
        @2  StoreCaptured r4, 0, 0, hole
        @3  r5 = NewClosure r4, child0 "early"
        @4  StoreCaptured r4, 0, 0, 1
        @5  r6 = NewClosure r4, child1 ""
        @6  Return r6
    function early: 0 parameters, 6 registers
        @0  r3 = LoadEnvironment
        @1  r4 = LoadCaptured r3, 0, 0
        @2  JumpIfKind r4, !hole, @4
        @3  r5 = Site0 <ThrowUninitialized "a">
        @4  Return r4
    function : 0 parameters, 5 registers
        @0  r3 = LoadEnvironment
        @1  r4 = LoadCaptured r3, 0, 0
        @2  Return r4
    "#);
}

#[test]
fn new_and_this() {
    let source = "function Point(x) { this.x = x; return new Point(1) }";
    assert_snapshot!(listing(source), @r#"
    function Point: 1 parameter, 7 registers
        @0  JumpIfKind r1, object, @2
        @1  r1 = Site1 r1, <CoerceThis>
        @2  r4 = Site2 r1, r3, <SetProperty "x">
        @3  r5 = Site0 <GetGlobal "Point">
        @4  r6 = Site1 r5, <CreateThis>
        @5  r4 = Call r5, r6, r5, 1
        @6  JumpIfKind r4, object, @8
        @7  r4 = Move r6
        @8  Return r4
    "#);
}

#[test]
fn call_reaches_the_real_callee() {
    let source = "function f(g, o) { return g.call(o, 1) }";
    assert_snapshot!(listing(source), @r#"
    function f: 2 parameters, 7 registers
        @0  r5 = Site1 r3, <GetProperty "call">
        @1  r6 = Site1 r5, <IsBuiltinCall>
        @2  JumpIf.Not r6, @5
        @3  r5 = Call r3, r4, undefined, 1
        @4  Jump @6
        @5  r5 = Call r5, r3, undefined, r4, 1
        @6  Return r5
    "#);
}

#[test]
fn reading_arguments_makes_no_object() {
    let source = "function f() { return arguments[arguments.length - 1] }";
    assert_snapshot!(listing(source), @r"
    function f: 0 parameters and all arguments, 5 registers
        @0  r4 = Site1 r3, <ArgumentCount>
        @1  r4 = Sub r4, 1, <Subtract>
        @2  r4 = Site3 r3, r4, r0, <GetArgument>
        @3  Return r4
    ");
}

#[test]
fn applying_arguments_makes_the_object_only_for_another_apply() {
    let source = "function f() { g.apply(null, arguments) }";
    assert_snapshot!(listing(source), @r#"
    function f: 0 parameters and all arguments, 7 registers
        @0  r4 = Site0 <GetGlobal "g">
        @1  r5 = Site1 r4, <GetProperty "apply">
        @2  JumpIfKind r3, object, @8
        @3  r6 = Site1 r5, <IsBuiltinApply>
        @4  JumpIf.Not r6, @7
        @5  r4 = CallSpread r4, null, undefined, r3
        @6  Jump @9
        @7  r3 = Site2 r3, r0, <NewArguments>
        @8  r4 = Call r5, r4, undefined, null, r3
        @9  Return undefined
    "#);
}

#[test]
fn an_assigned_parameter_maps_arguments() {
    let source = "function f(a) { a = 1; return arguments[0] }";
    assert_snapshot!(listing(source), @r"
    function f: 1 parameter and all arguments, 8 registers
        @0  r5 = LoadEnvironment
        @1  r6 = NewEnvironment r5, undefined, 1
        @2  StoreCaptured r6, 0, 0, r3
        @3  r4 = Site3 r4, r0, r6, <NewMappedArguments #1>
        @4  StoreCaptured r6, 0, 0, 1
        @5  r7 = Site2 r4, 0, <GetElement>
        @6  Return r7
    ");
}

#[test]
fn a_dense_switch_has_a_table() {
    let source = "function f(x) { switch (x) { case 0: case 1: return 1; case 2: case 4: return 2 } }";
    assert_snapshot!(listing(source), @r"
    function f: 1 parameter, 5 registers
        @0  Switch r3, @6, @6, @7, @8, @7
        @1  JumpIfKind r3, !double, @8
        @2  r4 = Or r3, 0, <BitOr>
        @3  JumpIfCompare.Equal.Not r4, r3, <StrictEqual>, @8
        @4  Switch r4, @6, @6, @7, @8, @7
        @5  Jump @8
        @6  Return 1
        @7  Return 2
        @8  Return undefined
    ");
}

#[test]
fn finally_is_emitted_once() {
    let source = "function f(g) { try { if (g()) return 1 } finally { g() } }";
    assert_snapshot!(listing(source), @r"
    function f: 1 parameter, 7 registers
        @0  r6 = Call r3, undefined, undefined
        @1  JumpIf.Not r6, @5
        @2  r5 = Move 1
        @3  r4 = Move 1
        @4  Jump @10
        @5  r5 = Move undefined
        @6  r4 = Move -1
        @7  Jump @10
        @8  r5 = Catch
        @9  r4 = Move 0
       @10  r6 = Call r3, undefined, undefined
       @11  Switch r4, @13, @14
       @12  Jump @15
       @13  Throw r5
       @14  Return r5
       @15  Return undefined
      handler @0..@8 -> @8
    ");
}

#[test]
fn literals() {
    let source = "function f(a) { return { list: [a, , 2], [a]: /x/g } }";
    assert_snapshot!(listing(source), @r#"
    function f: 1 parameter, 8 registers
        @0  r4 = Site0 <NewObject #2>
        @1  r5 = NewElements r3, hole, 2, <ArrayElements>
        @2  r5 = Site1 r5, <NewArray>
        @3  r6 = Site2 r4, r5, <DefineProperty "list">
        @4  r5 = Move r3
        @5  JumpIfKind r5, !object, @7
        @6  r5 = Site2 r4, r5, <ToPropertyKey>
        @7  r6 = Site1 "g", <NewRegExp "x">
        @8  r7 = Site3 r4, r5, r6, <DefineElement>
        @9  Return r4
    "#);
}

#[test]
fn a_generator_saves_only_what_it_needs_and_comes_back_through_its_loop() {
    assert_snapshot!(listing("function* count(n, unused) { while (n) yield n-- }"), @r"
    function count: 2 parameters, 9 registers
        @0  JumpIfKind r2, !cell, @10
        @1  r8 = LoadCaptured r2, 0, 0
        @2  StoreCaptured r2, 0, 0, hole
        @3  Switch r8, @4, @7
        @4  r3 = LoadCaptured r2, 0, 5
        @5  r8 = Move hole
        @6  Jump @17
        @7  r3 = LoadCaptured r2, 0, 5
        @8  r8 = Move 0
        @9  Jump @17
       @10  r8 = Move hole
       @11  r2 = LoadEnvironment
       @12  r2 = NewEnvironment r2, hole, 6
       @13  r6 = Site2 r0, r2, <NewGenerator>
       @14  StoreCaptured r2, 0, 5, r3
       @15  StoreCaptured r2, 0, 0, 0
       @16  Return r6
       @17  LoopHeader
       @18  JumpIfKind r8, !int32, @21
       @19  r8 = Move hole
       @20  Jump @28
       @21  JumpIf.Not r3, @35
       @22  r6 = Sub r3, 0, <ToNumeric>
       @23  r3 = Sub r6, 1, <Decrement>
       @24  r6 = Site1 r6, <NewIteratorResult>
       @25  StoreCaptured r2, 0, 5, r3
       @26  StoreCaptured r2, 0, 0, 1
       @27  Return r6
       @28  r6 = LoadCaptured r2, 0, 1
       @29  r7 = LoadCaptured r2, 0, 2
       @30  Switch r7, @34, @33
       @31  r5 = Move r6
       @32  Jump @40
       @33  Throw r6
       @34  Jump @17
       @35  r5 = Move undefined
       @36  Jump @40
       @37  r5 = Catch
       @38  r6 = Site1 r2, <EndGenerator>
       @39  Throw r5
       @40  r6 = Site1 r2, <EndGenerator>
       @41  r5 = Site1 r5, <NewIteratorResult #1>
       @42  Return r5
      handler @17..@37 -> @37
    ");
}
