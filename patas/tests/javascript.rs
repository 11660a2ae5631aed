//! What the scripts in `js/` cannot see: that stubs take the cases they are for, and what errors say.

mod support;

use std::io::{self, Write};

use patas::js::JavaScript;
use patas::{Builder, Report, Source};
use support::{Run, hooked};

fn interpreter() -> Builder {
    let mut builder = hooked(support::up_to("interpreter"));
    builder.options.verify = true;
    builder
}

fn output(text: &str) -> String {
    let run = Run::of(&interpreter(), text);
    assert_eq!(run.report, None);
    run.output
}

fn report(text: &str) -> Report {
    Run::of(&interpreter(), text).report.expect("the script throws")
}

const WORLD: &str = "
    var counter = 0; let lexical = 0; const constant = 1;
    function Point(x) { this.x = x; }
    Point.prototype = { method: function () {}, get half() { return 1; }, set half(value) {} };
    Point.made = 0;
    var point = new Point(1), ints = [1, 2], doubles = [0.5], holey = [, 1], frozen = Object.freeze([1]);
    var shapes = [], names = [], text = 'te' + 'xt'.slice(0), accessors = { get a() {}, set a(value) {} };
    for (var n = 0; n < 20; n++) { names[n] = 'p' + n; shapes[n] = {}; shapes[n][names[n]] = shapes[n].x = n; }
    var mixed = [point, 1, 0.5, text, null, undefined, true, Point];
    function count() { return arguments.length + arguments[0] + arguments[5]; }
    function leak() { return arguments; }
    function strictLeak() { 'use strict'; return arguments; }
    function self() { return this; }
";

#[test]
fn a_warm_site_stops_missing() {
    const ROUNDS: u32 = 400;
    const MOST_MISSES: u32 = 20;
    let cases = [
        "point.x = point.x; point.method; point.absent; point.half = point.half; accessors.a = accessors.a",
        "counter++; lexical++; constant; typeof missing; Point.made++; self()",
        "new Point(i); new Array(); ({ a: i, b: [i] })",
        "var o = []; o.a = o.b = o.c = o.d = o.e = o.f = o.g = o.h = i",
        "var o = shapes[i % 20], name = names[i % 20]; o.x = o.x; o[name] = o[name]; name in o",
        "point['x'.slice(0)]; point[names[0]] = 1; 'x' in point; 0 in ints",
        "ints[i & 1] = ints[i & 3] | 0; doubles[0] = doubles[0]; holey[i & 1]; frozen[0]; ints.length",
        "var a = []; for (var j = 0; j < 9; j++) a[j] = j",
        "var a = []; for (var j = 9; j >= 0; j -= 2) a[j] = j",
        "var a = [1]; a[0] = 'wider'",
        "text.length; text[i & 7]; text.slice; i.toFixed; text + i; text + text; text < 'a'; text == 'a'",
        "var a = mixed[i & 7], b = mixed[i >> 3 & 7]; a === b; typeof a; typeof a == 'function'; typeof a == 'object'",
        "mixed[i & 7] instanceof Point; shapes[i % 20] instanceof Point; point == mixed[i & 4]",
        "var a = mixed[4 + i % 3]; a + 1; a * 0.5; a >>> 0; a < 1; -a; i ** 2",
        "count(1, 2); leak(1); strictLeak(1); count.call(null, 1)",
        "for (var key in shapes[i % 20]) key",
    ];
    for case in cases {
        let text =
            format!("{WORLD} function step(i) {{ {case} }} for (var i = 0; i < {ROUNDS}; i++) step(i);");
        let mut run = Run::of(&interpreter(), &text);
        assert_eq!(run.report, None, "{case}");
        let mut hits = 0;
        for function in run.vm().guest_functions().into_iter().filter(|it| !it.declaration.name.is_empty()) {
            for site in function.body().into_iter().flat_map(|body| body.sites.values()) {
                let name = run.vm().site_name(site);
                // Starting a `for`-`in` has its own cache, and no stub.
                assert!(site.misses() <= MOST_MISSES || name == "NewEnumerator", "{name} in {case}");
                hits += site.stubs().map(|stub| stub.link.hits.get()).sum::<u32>();
            }
        }
        assert!(hits >= ROUNDS - MOST_MISSES, "{case}");
    }
}

#[test]
fn instances_keep_one_shape_while_their_size_is_learned() {
    let text = "
        function Late() { this.initialize(); }
        Late.prototype.initialize = function () { this.a = this.b = this.c = this.d = this.e = this.f = 1; };
        var first = new Late(), last;
        for (var i = 0; i < 10; i++) last = new Late();
        print(shapeOf(first) === shapeOf(last));";
    let mut run = Run::of(&interpreter(), text);
    assert_eq!(run.output, "true\n");
    let vm = run.vm();
    let key = vm.key("last");
    let last = patas::js::object::get(vm, patas::js::globals(vm).object, key).unwrap();
    let last = patas::vm::Object::from_value(last).unwrap();
    assert_eq!((last.shape().spec().capacity, last.outline_capacity()), (6, 0));
}

#[test]
fn an_error_names_its_cause() {
    let cases = [
        ("var x = {}; x.y()", "TypeError: x.y is not a function"),
        ("var x = {}; new x.y", "TypeError: x.y is not a constructor"),
        ("var x; x.p", "TypeError: cannot read property \"p\" of undefined"),
        ("null[0] = 1", "TypeError: cannot set property 0 of null"),
        ("'use strict'; Object.freeze([1])[0] = 2", "TypeError: cannot set property \"0\": it is read-only"),
        ("missing", "ReferenceError: missing is not defined"),
        ("early; let early", "ReferenceError: cannot use early before its declaration has run"),
        ("const c = 1; c = 2", "TypeError: cannot assign to c, which is a constant"),
        ("(function f() { f(); })()", "RangeError: too much recursion"),
        ("var o = { get p() { return o.p; } }; o.p", "RangeError: too much recursion"),
        ("throw 1", "uncaught exception: 1"),
        ("throw Object.create(null)", "uncaught exception: [object Object]"),
    ];
    for (text, message) in cases {
        assert_eq!(report(text).message, message);
    }
}

#[test]
fn an_error_remembers_where_it_was_made() {
    let text = "function make() { return new TypeError('no'); }\nvar error = make();\n";
    let places = ["make (test.js:1:26)", "<anonymous> (test.js:2:13)"];
    let stack = report(&format!("{text}throw error")).stack;
    assert_eq!(stack.iter().map(ToString::to_string).collect::<Vec<_>>(), places);
    let [inner, outer] = places;
    let expected = format!("TypeError: no\n    at {inner}\n    at {outer}\n");
    assert_eq!(output(&format!("{text}print(error.stack)")), expected);
}

#[test]
fn a_syntax_error_points_at_the_text() {
    let (source, span) = report("var a = 1;\nvar b = );").excerpt.unwrap();
    assert_eq!((&*source.name, &source.text[span]), ("test.js", ")"));
}

#[test]
fn a_new_realm_has_its_own_globals_and_the_same_output() {
    let text = "
        var other = $262.createRealm();
        var read = other.evalScript('var where = \"there\"; print(where); (function (o) { return o.p; })');
        try { read(null); } catch (error) { print(error instanceof TypeError, error instanceof other.global.TypeError); }
        print(typeof where);";
    assert_eq!(output(text), "there\nfalse true\nundefined\n");
}

#[test]
fn a_later_script_may_shadow_a_global_property() {
    let text = "
        this.name = 'property';
        function read() { return name; }
        for (var i = 0; i < 10; i++) read();
        $262.evalScript('let name = \"lexical\"');
        print(read(), this.name);";
    assert_eq!(output(text), "lexical property\n");
}

#[test]
fn hooks_show_the_form_of_elements_and_exist_only_on_request() {
    let text = "print([[1], [0.5, , 1], ['a'], Object.freeze([1])].map(elementsKindOf), currentTier())";
    assert_eq!(output(text), "packed int32,holey double,packed tagged,sparse interpreter\n");
    let plain = Run::of(&support::up_to("interpreter"), "print(typeof gc, typeof $262, typeof tierOf)");
    assert_eq!(plain.output, "undefined undefined undefined\n");
}

#[test]
fn only_a_closed_pipe_is_quiet() {
    struct Failing(io::ErrorKind);

    impl Write for Failing {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(self.0.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Err(self.0.into())
        }
    }

    for (kind, is_quiet) in [(io::ErrorKind::BrokenPipe, true), (io::ErrorKind::StorageFull, false)] {
        let mut engine = interpreter().build(&JavaScript).unwrap();
        engine.set_output(Failing(kind));
        assert_eq!(engine.run(Source::new("test.js", "print(1)")).is_ok(), is_quiet);
    }
}

#[test]
fn the_heap_counts_the_records_of_functions_that_never_ran() {
    const FUNCTIONS: usize = 10_000;
    let [comment, code] = ["//", ""].map(|start| {
        let text = format!("function kept() {{\n{start}{}\n}}\ngc();", "a=>a;".repeat(FUNCTIONS));
        let mut run = Run::of(&interpreter(), &text);
        let vm = run.vm();
        vm.heap.bytes_in_use(&vm.context.allocator)
    });
    assert!(code > comment + 100 * FUNCTIONS, "{code} bytes, and {comment} for the text alone");
}
