//! Lox through the command line: its own error output and exit statuses, and input at and past its limits.

use crate::support::{Folder, assert_contains};

fn lox(content: impl AsRef<[u8]>) -> Folder {
    Folder::new().file("main.lox", content)
}

#[test]
fn every_compile_error_is_listed_and_nothing_runs() {
    let errors = lox("print 1;\nvar = 2;\nprint 3 @;\nreturn;\n{").patas("run main.lox").stderr_at(65);
    let expected = "[line 2] Error at '=': Expect variable name.\n\
                    [line 3] Error: Unexpected character.\n\
                    [line 4] Error at 'return': Can't return from top-level code.\n\
                    [line 5] Error at end: Expect '}' after block.\n";
    assert_eq!(errors, expected);
}

#[test]
fn a_runtime_error_has_the_same_stack_in_every_tier() {
    let program = "class A { add(x) { return 1\n+ x; } }\n\
                   fun outer(x) { return A().add(x); }\n\
                   for (var i = 0; i < 50; i = i + 1) outer(i);\n\
                   outer(nil);";
    let expected = "Operands must be two numbers or two strings.\n\
                    [line 2] in A.add\n[line 3] in outer\n[line 5] in script\n";
    for flags in ["--tiers interpreter", "--eager --tiers interpreter,baseline", "--eager --verify"] {
        assert_eq!(lox(program).patas(&format!("run main.lox {flags}")).stderr_at(70), expected);
    }
    assert_contains(&lox(program).transcript("run main.lox --eager --trace-deopt"), "A.add");
}

#[test]
fn a_wrong_count_of_arguments_is_the_callers_error_after_they_have_run() {
    let program = "fun one(a) {}\nfun two(a, b) {}\nfun say() { print \"ran\"; }\n\
                   fun call(f, last) { f(1, last and say()); }\n\
                   for (var i = 0; i < 50; i = i + 1) call(two, false);\n\
                   call(one, true);";
    let expected = "ran\nExpected 1 arguments but got 2.\n[line 4] in call\n[line 6] in script\n";
    for flags in ["", "--eager --verify"] {
        assert_eq!(lox(program).transcript(&format!("run main.lox {flags}")), expected);
    }
    assert_contains(&lox("clock(1);").patas("run main.lox").stderr_at(70), "Expected 0 arguments but got 1.");
}

#[test]
fn a_class_is_no_instance_even_to_a_megamorphic_site() {
    for (access, error) in [("o.x = 1", "fields"), ("o.x", "properties"), ("o.m()", "properties")] {
        let program = format!(
            "fun use(o) {{ {access}; }}\n\
             for (var i = 0; i < 50; i = i + 1) {{ class A {{ init() {{ this.x = 0; }} m() {{}} }} use(A()); }}\n\
             class B {{ m() {{}} }} use(B);"
        );
        let errors = lox(program).patas("run main.lox --eager").stderr_at(70);
        assert_contains(&errors, &format!("Only instances have {error}."));
    }
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let program = "// a comment\nprint \"two\nlines\";\nprint missing;\n";
    let saved = format!("\u{feff}{}", program.replace('\n', "\r\n"));
    let expected = "two\nlines\nUndefined variable 'missing'.\n[line 4] in script\n";
    assert_eq!(lox(program).transcript("run main.lox"), expected);
    assert_eq!(lox(saved).transcript("run main.lox"), expected);
}

#[test]
fn deep_nesting_is_refused_once() {
    for opener in ["(", "-", "{", "a = ", "f(", "if (a) ", "while (a) ", "fun f() {", "class A { m() {"] {
        let errors = lox(opener.repeat(50_000)).patas("run main.lox").stderr_at(65);
        assert_eq!(errors.lines().count(), 1, "{errors}");
        assert_contains(&errors, "Can't nest more than 1000 levels deep.");
    }
    let allowed = format!("print {}1{};", "(".repeat(990), ")".repeat(990));
    assert_eq!(lox(allowed).patas("run main.lox").result(), "1\n");
}

#[test]
fn long_chains_are_not_nesting() {
    let program = format!(
        "class A {{ me() {{ return this; }} }} var one = 1; print 0{}; print nil{} or 2; print A(){}; {} print 3;",
        " + one".repeat(40_000),
        " or nil".repeat(5_000),
        ".me()".repeat(5_000),
        "if (!one) print 0; else ".repeat(5_000),
    );
    assert_eq!(lox(program).patas("run main.lox").result(), "40000\n2\nA instance\n3\n");
}

#[test]
fn a_huge_function_runs_or_is_refused_by_name() {
    let with_locals = |count: usize| {
        let locals: String = (0..count).map(|index| format!("var v{index} = {index};")).collect();
        lox(format!("print 0;\nfun huge() {{ {locals} return v{}; }} print huge();", count - 1))
    };
    assert_eq!(with_locals(30_000).patas("run main.lox").result(), "0\n29999\n");
    let errors = with_locals(40_000).patas("run main.lox").stderr_at(65);
    assert_contains(
        &errors,
        "[line 2] Error at 'huge': Too large: a function may have at most 32768 variables",
    );
}

#[test]
fn endless_recursion_is_a_runtime_error() {
    for program in ["fun f() { f(); } f();", "class A { init() { A(); } } A();"] {
        for flags in ["", "--tiers interpreter", "--eager"] {
            let errors = lox(program).patas(&format!("run main.lox {flags}")).stderr_at(70);
            assert!(errors.starts_with("Stack overflow.\n[line 1] in "), "{errors}");
        }
    }
}

#[test]
fn a_method_can_be_dumped() {
    let folder =
        lox("class P { init() { this.x = 1; } get() { return this.x; } } P().get(); var g = P().get; g();");
    assert_contains(
        &folder.patas("dump main.lox --function get --stage bytecode").result(),
        "<GetProperty \"x\">",
    );
    assert_contains(&folder.patas("dump main.lox --function get --stage mir").result(), "guard_shape");
    assert_contains(&folder.patas("dump main.lox --function P --stage cache").result(), "NewInstance");
}

#[test]
fn a_script_counts_once_towards_the_heap_limit_however_many_classes_it_has() {
    let classes: String =
        (0..8000).map(|number| format!("class A{number} {{ m() {{ return 1; }} }}\n")).collect();
    assert_eq!(lox(classes + "print A1().m();").patas("run main.lox").result(), "1\n");
}
