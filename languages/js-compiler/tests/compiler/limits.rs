//! Deep and large code either compiles or gets a clear error, even on a small stack.

use patas_js_compiler::{ErrorKind, MAX_NESTING};

use crate::{functions, script};

/// Ways to nest: what opens a level, what is innermost, and what closes a level.
const SHAPES: &[[&str; 3]] = &[
    ["(", "a", ")"],
    ["[", "a", "]"],
    ["{", "a", "}"],
    ["f(", "a", ")"],
    ["({a:", "a", "})"],
    ["`${", "a", "}`"],
    ["(function(){", "a", "})"],
    ["!", "a", ""],
    ["typeof\n", "a", ""],
    ["new ", "a", ""],
    ["a=", "a", ""],
    ["a=>", "a", ""],
    ["a**", "a", ""],
    ["a?a:", "a", ""],
    ["", "a", "+a"],
    ["", "a", "&&a"],
    ["", "a", ".a"],
    ["", "a", "()"],
    ["if(a)\n", "a", ""],
    ["if(a)a,a;else ", "a", ""],
    ["if(a){}else ", "a", ""],
    ["do ", "a;", "while(a);"],
    ["try{", "a", "}finally{}"],
    // Brackets in what only looks like code must not cancel real ones, nor quotes hide them.
    ["(')',/[)]/,/*)*/", "a", ")"],
    ["if(a)/'/;else ", "a", ""],
];

fn nested([open, inner, close]: [&str; 3], depth: usize) -> String {
    open.repeat(depth) + inner + &close.repeat(depth)
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(128 << 10).spawn(test).unwrap().join().unwrap();
}

fn assert_too_deep(source: &str) {
    let error = script(source).err().unwrap_or_else(|| panic!("{} is accepted", &source[..40]));
    assert_eq!((error.kind, error.message.as_str()), (ErrorKind::Limit, "the code is nested too deeply"));
}

#[test]
fn deep_code_compiles() {
    on_a_small_stack(|| {
        SHAPES.iter().for_each(|&shape| drop(functions(&script(&nested(shape, 2_000)).unwrap())))
    });
}

#[test]
fn the_stated_depths_compile() {
    on_a_small_stack(|| {
        for (shape, depth) in
            [(["", "a", "+a"], 24_999), (["if(a){}else ", "a", ""], 24_000), (["(", "a", ")"], 4_999)]
        {
            assert_eq!(functions(&script(&nested(shape, depth)).unwrap()).len(), 1);
        }
    });
}

#[test]
fn deeper_code_is_refused() {
    on_a_small_stack(|| {
        let depth = MAX_NESTING as usize + 1;
        SHAPES.iter().for_each(|&shape| assert_too_deep(&nested(shape, depth)));
        assert_too_deep(&"(".repeat(depth));
        // The parser reads these before it refuses them.
        for (start, level) in [
            ("", "if(a) export\nvar x; else "),
            ("", "if(a) import\nx from 'y'; else "),
            ("", "@a\nclass extends "),
            ("a as ", "abstract\nnew () => "),
            ("a as [", "A<B, "),
        ] {
            assert!(script(&(start.to_owned() + &level.repeat(depth))).is_err());
            assert_too_deep(&(start.to_owned() + &level.repeat(10 * depth)));
        }
        assert_too_deep(&format!("/{}/", nested(["(", "a", ")"], depth)));
        assert_too_deep(&nested(["(", "a", &("+a".repeat(1_000) + ")")], 100));
    });
}

#[test]
fn a_slash_that_could_be_read_two_ways_hides_nothing() {
    let deep = nested(["(", "a", ")"], MAX_NESTING as usize);
    for (before, after) in [("{} /'/;", "//'"), ("a = {} /", "/ 2"), ("var a\n/'/;", "//'"), ("a++ /", "/ 2")]
    {
        assert_eq!(script(&format!("{before}(a){after}")).err(), None);
        assert_too_deep(&format!("{before}{deep}{after}"));
    }
    assert_too_deep(&format!("a as void / {}a / 2", "!".repeat(MAX_NESTING as usize)));
    let ambiguous = nested(["(function(){{}/'/;", "a", "})"], 1_000);
    assert_eq!(script(&ambiguous).err().unwrap().kind, ErrorKind::Limit);
}

#[test]
fn length_is_not_depth() {
    let count = MAX_NESTING as usize;
    let statements = [
        "a = 1;",
        "a = b\n",
        "if (a) { b() }",
        "{} /a/.b;",
        "a++ / 2 / b;",
        "while (a < 0) a++;\n",
        "a++\n",
        "++a\n",
        "!a\n",
        "{}",
        "do ; while (a)\n",
        "if (a) b; else c\n",
        "if (a) debugger\n",
    ]
    .map(|statement| statement.repeat(count));
    let lists = [
        format!("[{}]", "-1,".repeat(count)),
        format!("({{{}}})", "case: 1,".repeat(count)),
        format!("[{}]", "a < 2,".repeat(count)),
        format!("switch (a) {{{}}}", "case 1:".repeat(count)),
        format!("class A {{{}}}", "m() {}".repeat(count)),
        format!("class A {{{}}}", "a = 1\n".repeat(count)),
        format!("class A {{}} {}", "a = b\n".repeat(count)),
    ];
    for source in statements.iter().chain(&lists) {
        assert_eq!(script(source).err(), None);
    }
}

#[test]
fn constants_past_the_operand_range_compile() {
    let sums: String = (0..40_000).map(|n| format!("a = b.c + {n};")).collect();
    let unit =
        script(&format!("{sums} a = [-b, b++, `x${{b}}y`, /z/, b ? 'p' : 'q']; try {{}} finally {{}}"))
            .unwrap();
    assert!(functions(&unit)[0].1.constants.len() > 40_000);
}

#[test]
fn too_many_registers_are_an_error() {
    let unit = script(&format!("f({})", "g(),".repeat(40_000))).unwrap();
    let error = unit.compile(unit.top_level().record).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Limit);
    assert!(error.message.contains("at most 32768 variables and temporaries"));
}

#[test]
fn code_grows_in_step_with_awaits_and_the_variables_that_outlast_them() {
    let [small, large] = [500, 2_000].map(|count| {
        let awaits: String = (0..count).map(|n| format!("const a{n} = await {n};")).collect();
        let uses: String = (0..count).map(|n| format!("use(a{n});")).collect();
        let unit = script(&format!("async function f() {{ {awaits} {uses} }}")).unwrap();
        functions(&unit)[1].1.instructions.len()
    });
    assert!(large < 5 * small, "{small} instructions became {large}");
}
