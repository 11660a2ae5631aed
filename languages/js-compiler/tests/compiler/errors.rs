//! Errors have a kind, a message and the right span, and come when the text is first analysed.

use patas_js_compiler::{ErrorKind, FunctionFlags, Unit};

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
fn proposals_are_refused_by_name_even_in_a_function_that_is_never_called() {
    for (code, what, at_fault) in [
        ("class A { @bound m() {} }", "a decorator", "@bound m() {}"),
        ("class A { accessor x }", "this kind of member", "accessor x"),
        ("import.defer('a')", "an import phase", "import.defer('a')"),
    ] {
        let source = format!("function never() {{ {code} }}");
        assert_eq!(
            error(&source),
            (ErrorKind::Syntax, format!("{what} is not part of JavaScript"), at_fault)
        );
    }
}

#[test]
fn the_parts_of_a_dynamic_function_cannot_reach_into_each_other() {
    let make = |parameters, body| {
        Unit::dynamic_function(FunctionFlags::empty(), &utf16(parameters), &utf16(body)).map(drop)
    };
    assert_eq!(make("a, b // comment", "return a // comment"), Ok(()));
    for (parameters, body) in
        [("/*", "*/) {"), ("", "}); (function () {"), ("", "}, function () {"), ("a) {", "}")]
    {
        assert_eq!(make(parameters, body).unwrap_err().kind, ErrorKind::Syntax, "{parameters} {body}");
    }
}
