//! `patas dump` and `patas opt`, which reads what that prints.

use std::fs::File;

use crate::support::{Folder, Outcome, assert_contains, script};

/// Its hot function names shapes, strings, functions, helpers and a language's own fields.
const PROGRAM: &str = r#"
function Point(x, y) { this.x = x; this.y = y; }
function norm(p) { return Math.sqrt(p.x * p.x + p.y * p.y) % 7; }
function work(n) {
    var add = function (v) { return v + n + arguments.length; }, list = [n, "s"], total = 0;
    for (var i = 0; i < n; i++) total += add(norm(new Point(i, 2)));
    for (var key in new Point(1, 2)) total += key.charCodeAt(0);
    return "t" + total + list.length + arguments.length;
}
for (var k = 0; k < 200; k++) work(5 + (Math.random() * 9 | 0));
"#;

const SQUARE: &str = "
function main(x) {
    y = call_known<square> #square, receiver, extra, 7
    return y
}

function square(x) {
    n = unbox<int32> x
    product = int<mul, overflow> n, n
    result = box<int32> product
    return result
}
";

fn dump(folder: &Folder, stage_and_options: &str) -> String {
    folder.patas(&format!("dump main.js --function work --stage {stage_and_options}")).result()
}

#[test]
fn every_stage_is_the_same_in_another_process() {
    let folder = script(PROGRAM);
    for (stage, part) in [
        ("cache", "shape {x, y}"),
        ("baseline", "<call site>"),
        ("mir", "function fn0 \"work\""),
        ("mir:range", "note: in [0, max]"),
        ("lir", "concatenate"),
        ("lir:regalloc", "concatenate"),
        ("asm", "; x64 with avx, bmi2\n"),
    ] {
        let text = dump(&folder, stage);
        assert_contains(&text, part);
        assert_eq!(text, dump(&folder, stage), "{stage}");
    }
}

#[test]
fn opt_reads_what_dump_prints() {
    for stage in ["mir", "mir:inline", "mir:range"] {
        let text = dump(&script(PROGRAM), stage);
        assert_eq!(Folder::new().file("work.mir", &text).patas("opt work.mir").result(), text);
    }
}

#[test]
fn passes_and_lowering_do_from_text_what_they_do_in_the_engine() {
    let passes = "--passes inline,fold,params,unbox,gvn,licm,range,dce";
    let folder = script(PROGRAM);
    let built = dump(&folder, &format!("mir {passes}"));
    let folder = folder.file("work.mir", built);
    let optimised = folder.patas(&format!("opt work.mir {passes}")).result();
    assert_contains(&optimised, "inlined frame1");
    assert_eq!(optimised, dump(&folder, &format!("mir:dce {passes}")));
    let assembly = folder.patas(&format!("opt work.mir {passes} --stage asm")).result();
    assert_contains(&assembly, "<shape {x, y}>");
    // Text has no source to quote.
    let quoting = dump(&folder, &format!("asm {passes}"));
    assert_eq!(
        assembly,
        quoting.split_inclusive('\n').filter(|line| !line.starts_with("; main.js:")).collect::<String>()
    );
}

#[test]
fn text_is_true_to_the_module_at_every_pass() {
    let outcome = script(PROGRAM).patas("run main.js --eager --verify-text --trace-opt");
    assert_contains(&outcome.stderr_at(0), "norm inlined");
}

#[test]
fn opt_runs_the_passes_that_are_named_as_they_are_set() {
    let folder = Folder::new().file("square.mir", SQUARE);
    let opt = |options: &str| folder.patas(&format!("opt square.mir --verify {options}"));
    assert_contains(&opt("").result(), "call_known<fn1, 100%>");
    assert_contains(&opt("--passes inline,fold").result(), "const<49>");
    assert_eq!(opt("--passes inline,fold --pass-limit 1").result(), opt("--passes inline").result());
    let refused = opt("--passes inline --set inline.max_size=0 --remarks");
    assert_eq!(refused.stderr, "[opt] inline: square not inlined: too large\n");
    assert_eq!(refused.stdout, opt("").result());
    assert_contains(&opt("--passes inlin").stderr_at(2), "inline, ");
}

#[test]
fn a_dash_is_standard_input() {
    let (folder, mut file) =
        (Folder::new().file("square.mir", SQUARE), tempfile::NamedTempFile::new().unwrap());
    std::io::Write::write_all(&mut file, SQUARE.as_bytes()).unwrap();
    let piped = Outcome::of(folder.command("opt -").stdin(File::open(&file).unwrap()));
    assert_eq!(piped.result(), folder.patas("opt square.mir").result());
}

#[test]
fn wrong_text_is_pointed_at() {
    let folder = Folder::new().file("bad.mir", SQUARE.replace("n, n", "n, x"));
    assert_eq!(
        folder.patas("opt bad.mir").stderr_at(1),
        "error: bad.mir:9:5: `int` takes (int32, int32), not (int32, boxed)\n      \
         product = int<mul, overflow> n, x\n      ^\n"
    );
}

#[test]
fn a_graph_that_no_call_could_enter_is_not_compiled() {
    let folder = Folder::new().file("bare.mir", "function { return 1 }");
    assert_contains(&folder.patas("opt bare.mir --stage asm").stderr_at(1), "a function takes an object");
}
