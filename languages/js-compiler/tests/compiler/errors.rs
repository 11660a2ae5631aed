//! Errors have a kind, a message and the right span, and come when the text is first analysed.

use patas_js_compiler::{ErrorKind, Unit};

use crate::{script, utf16};

/// The kind, the message and the text at fault.
fn error(source: &str) -> (ErrorKind, String, &str) {
    let error = script(source).err().unwrap_or_else(|| panic!("{source} is accepted"));
    (error.kind, error.message, &source[error.span.start.0 as usize..error.span.end.0 as usize])
}

#[test]
fn syntax_errors_and_early_errors_point_at_their_cause() {
    for (source, at_fault) in [
        ("var a = ;", ";"),
        ("f(1; 2)", ";"),
        ("function never() { 'use strict'; return 010 }", "010"),
        ("while (1) break missing", "missing"),
        ("return", "return"),
        ("1 = 2", "1"),
        ("x = /a{2,1}/g", "/a{2,1}/g"),
    ] {
        let (kind, _, text) = error(source);
        assert_eq!((kind, text), (ErrorKind::Syntax, at_fault), "{source}");
    }
}

#[test]
fn a_redeclaration_is_reported_at_the_second_name() {
    let error = script("let a; var a").err().unwrap();
    assert_eq!(
        (error.message.as_str(), error.span.start.0),
        ("Identifier `a` has already been declared", 11)
    );
}

#[test]
fn newer_syntax_is_refused_by_name_even_in_a_function_that_is_never_called() {
    for (code, what, at_fault) in [
        ("class A {}", "`class`", "class A {}"),
        ("var [a] = b", "destructuring", "[a]"),
        ("({ a } = b)", "destructuring", "{ a }"),
        ("for ([a] in b) ;", "destructuring", "[a]"),
        ("try {} catch ({ a }) {}", "destructuring", "{ a }"),
        ("(a = 1) => a", "a default parameter", "a = 1"),
        ("(...a) => a", "a rest parameter", "...a"),
        ("f(...a)", "spreading", "...a"),
        ("f.apply(...a, arguments)", "spreading", "...a"),
        ("({ ...a })", "spreading", "...a"),
        ("for (a of b) ;", "`for … of`", "for (a of b) ;"),
        ("function* g() {}", "a generator", "function* g() {}"),
        ("async () => 1", "an async function", "async () => 1"),
        ("a?.b()", "optional chaining", "a?.b()"),
        ("f`a`", "a tagged template", "f`a`"),
        ("({ 1n: 0 })", "BigInt", "1n"),
        ("new.target", "`new.target`", "new.target"),
        ("({ m() { super.m() } })", "`super`", "super"),
        ("using a = b", "`using`", "using a = b"),
    ] {
        let source = format!("function never() {{ {code} }}");
        let expected = (ErrorKind::Unsupported, format!("{what} is not supported yet"), at_fault);
        assert_eq!(error(&source), expected);
    }
}

#[test]
fn the_parts_of_a_dynamic_function_cannot_reach_into_each_other() {
    let make = |parameters, body| Unit::dynamic_function(&utf16(parameters), &utf16(body)).map(drop);
    assert_eq!(make("a, b // comment", "return a // comment"), Ok(()));
    for (parameters, body) in
        [("/*", "*/) {"), ("", "}); (function () {"), ("", "}, function () {"), ("a) {", "}")]
    {
        assert_eq!(make(parameters, body).unwrap_err().kind, ErrorKind::Syntax, "{parameters} {body}");
    }
}
