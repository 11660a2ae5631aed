use patas_mir::Module;

/// The place and message of the error in `text`.
fn error(text: &str) -> String {
    let error = Module::parse(text).expect_err("the text is wrong");
    format!("{}:{} {}", error.line, error.column, error.message)
}

fn function(body: &str) -> String {
    format!("function f(x) {{\n{body}\n}}")
}

#[test]
fn a_caret_points_at_the_cause() {
    let error = Module::parse("function f(é) {\r\n\tn = unbox<in32> é\r\n}").unwrap_err();
    insta::assert_snapshot!(error, @r"
    2:12: unknown type `in32`; known: bool, boxed, cell, float64, int32, object, pointer, shape, string
       n = unbox<in32> é
                 ^
    ");
}

#[test]
fn mistakes_in_a_body_are_named() {
    for (body, expected) in [
        ("y = unbx<int32> x", "2:5 unknown op `unbx`; nearest: unbox, "),
        ("y = load<lenght> x", "2:10 unknown field `lenght`; "),
        ("call_helper<sine> x", "2:13 unknown helper `sine`; none is declared"),
        ("call_known<g> x", "2:12 unknown function `g`; known: f"),
        ("return y", "2:8 unknown value `y`; known: callee, extra, receiver, x"),
        ("jump on", "2:6 unknown block `on`"),
        ("y = unbox x", "2:11 expected the op's `ty` in angle brackets, found `x`"),
        ("y = not<bool> x", "2:8 `not` has no payload"),
        ("y = int<add> x, 1\nreturn x", "2:1 `int` takes (int32, int32), not (boxed, int32)"),
        ("y = select\nreturn x", "2:1 `select` takes (bool, anything, the same), not ()"),
        ("y: bool = unbox<int32> x\nreturn x", "2:1 `unbox` gives int32, not bool"),
        ("y = allocate<object, bool> 1, x\nreturn x", "2:1 a cell cannot have type bool"),
        ("y = allocate<object, cell> x, x\nreturn x", "2:1 a cell's tag is a shape or an int32"),
        ("y = guard_stack", "2:1 `guard_stack` gives no value to name"),
        ("y = not 2", "2:9 `2` is not a constant of type bool"),
        ("y: boxed = const<#a>", "2:18 `#a` is an address, so its type cannot be boxed"),
        ("y = not true exit(x)", "2:14 `not` cannot exit"),
        ("guard_stack exit after (x)\nreturn x", "2:1 it cannot resume After"),
        ("guard_stack exit(r99999=x)", "2:18 expected a register from `r0` to `r32767`"),
        ("x = const<1>", "2:1 there is already a value called `x`"),
        ("null = const<1>", "2:1 `null` has a meaning of its own"),
        ("y = guard_kinds<int32> y\nreturn y", "2:1 `y` = guard_kinds<int32> does not dominate this use"),
        ("jump on(x)\non:\nreturn x", "2:1 `on` takes [], not [Boxed]"),
        ("branch true, a, b\na:\njump b\nb:\njump a", "4:1 the loop at `b` has a second way in"),
        ("switch 1", "2:9 expected `,`, found the end of the line"),
        ("guard_stack\non:", "3:1 expected jump, branch, switch, return or unreachable, found `on`"),
        ("return x\nreturn x", "3:1 expected a label, since the block has ended"),
        ("return x?", "2:9 unexpected character '?'"),
    ] {
        let error = error(&function(body));
        assert!(error.starts_with(expected), "{body}\n{error}");
    }
}

#[test]
fn mistakes_around_bodies_are_named() {
    for (text, expected) in [
        ("; nothing\n", "2:1 expected a function with a body, found the end of the text"),
        ("function f {\nreturn 1", "1:1 this function lacks a closing `}`"),
        ("function \"f {", "1:10 this string has no closing quote"),
        ("function \"\\q\"", "1:10 this string has a bad escape"),
        ("fn f", "1:1 unknown declaration `fn`; known: external, field, function, "),
        ("field shape: u8 at 0", "1:7 there is already a field called `shape`"),
        ("field far: u8 at 99999999", "1:18 an offset is at most"),
        ("helper h() reads everything", "1:18 unknown heap `everything`; known: all, "),
        ("replacement [r1] { unreachable }", "1:1 a replacement does not get these parameters"),
        ("stub { unreachable }\nstub { unreachable }", "2:1 only the first graph can be a `stub`"),
        ("stub { unreachable }\nfunction g { unreachable }", "2:1 a body to inline takes an object"),
    ] {
        let error = error(text);
        assert!(error.starts_with(expected), "{text}\n{error}");
    }
}

#[test]
fn a_graph_past_a_limit_is_refused() {
    let chain = |count: usize, terminator: fn(usize) -> String| {
        let blocks = (0..count).map(|index| format!("b{index}:\n{}\n", terminator(index)));
        function(&format!("jump b0\n{}b{count}:\nreturn x", blocks.collect::<String>()))
    };
    let long = chain(1 << 16, |index| format!("jump b{}", index + 1));
    assert_eq!(error(&long), "1:1 a graph may have at most 65536 blocks");
    let loops = chain(2049, |index| format!("branch true, b{index}, b{}", index + 1));
    assert_eq!(error(&loops), "1:1 a graph may have at most 2048 loops");
}

#[test]
fn an_error_in_a_long_line_is_short() {
    let error = Module::parse(&function(&format!("y = {}", "a".repeat(100_000)))).unwrap_err();
    assert!(error.to_string().len() < 400, "{error}");
}
