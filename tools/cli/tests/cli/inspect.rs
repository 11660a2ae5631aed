//! `patas inspect`, and the options that write profiles.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Folder, assert_contains, script};

const BUSY: &str = "function spin(end) { while (Date.now() < end) [end].slice(); } spin(Date.now() + 150);";

fn read_json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&fs::read(folder.path().join(name)).unwrap()).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// The first finding on one of the programs in `examples/slow`, with its line.
fn top_finding(name: &str) -> (Value, u64) {
    let program = fs::read(format!("{}/../../examples/slow/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let folder = Folder::new().file(name, program);
    // The limit spares a slow machine, and what led up to it is reported all the same.
    let outcome = folder.patas(&format!("inspect {name} --json report.json --main-thread --timeout 20s"));
    let report = read_json(&folder, "report.json");
    let finding = report["findings"][0].clone();
    assert_contains(&outcome.stderr, finding["title"].as_str().unwrap());
    (finding.clone(), report["places"][finding["place"].as_u64().unwrap() as usize]["line"].as_u64().unwrap())
}

#[track_caller]
fn assert_finds(name: &str, cause: &str, line: u64, words: &str) {
    let (finding, found_line) = top_finding(name);
    assert_eq!((finding["cause"].as_str().unwrap(), found_line), (cause, line), "{finding}");
    assert_contains(&finding.to_string(), words);
}

#[test]
fn it_finds_a_function_that_keeps_bailing_out() {
    assert_finds("bailouts.js", "bailouts", 4, "an exception was thrown");
}

#[test]
fn it_finds_a_megamorphic_site_with_its_shapes() {
    assert_finds("megamorphic.js", "megamorphic", 12, "Object {price, weight, stock");
    assert_finds("shapes.lox", "megamorphic", 23, "Star {}");
}

#[test]
fn it_finds_a_call_that_is_not_inlined() {
    assert_finds("not-inlined.js", "not-inlined", 8, "it calls many different functions");
}

#[test]
fn it_finds_an_array_that_changed_its_element_kind() {
    assert_finds("element-kind.js", "element-kind", 5, "from doubles to values of any kind");
}

#[test]
fn it_finds_a_function_that_is_stuck_in_a_low_tier() {
    assert_finds("low-tier.js", "low-tier", 1, "`checksum` is hot, but stuck in the baseline tier");
}

#[test]
fn it_gives_the_inliners_own_reason() {
    let folder = script(
        "function twice(x) { return (x + x) | 0; }
         function run() { let sum = 1; for (let i = 0; i < 1e5; i++) sum = twice(sum) + 1; return sum; }
         for (const end = Date.now() + 500; Date.now() < end; ) run();",
    );
    let summary =
        folder.patas("inspect main.js --json report.json --main-thread --set inline.max_size=0").stderr_at(0);
    assert_contains(&summary, "main.js:2  The call of `twice` in `run` is not inlined: too large");
}

/// The first finding on a program that runs `work()` for a while, as the command prints it.
fn first_line(program: &str) -> String {
    let folder = script(format!("{program}\nfor (const end = Date.now() + 600; Date.now() < end; ) work();"));
    let summary = folder.patas("inspect main.js --json report.json --main-thread").stderr_at(0);
    summary.lines().nth(1).unwrap_or_default().to_owned()
}

#[test]
fn only_the_array_that_is_read_is_blamed_for_each_sort_of_change() {
    let changes = [
        ("list[500] = 'x';", "to values of any kind"),
        ("list[500] = 0.5;", "to doubles"),
        ("delete list[500];", "to int32s with holes"),
        ("list[5e7] = 1;", "to a sparse table"),
    ];
    for (change, words) in changes {
        let found = first_line(&format!(
            "var list = Array.from({{ length: 1000 }}, (_, i) => i); work(); {{ let list = [1, 2, 3]; {change} }}
             {change}
             function work() {{ let sum = 0; for (let i = 0; i < 1e5; i++) sum ^= list[i & 511]; return sum; }}"
        ));
        assert!(found.contains("main.js:2  An array") && found.ends_with(words), "{change} {found}");
    }
}

#[test]
fn a_computed_key_can_be_megamorphic() {
    let program = "var all = Array.from({ length: 16 }, (_, i) => ({ ['own' + i]: 0, x: i })), key = 'x';
        function work() { let sum = 0; for (let i = 0; i < 1e5; i++) sum += all[i & 15][key]; return sum; }";
    assert_contains(&first_line(program), "in `work` is megamorphic: it has seen too many shapes");
}

#[test]
fn a_callee_that_no_pass_was_shown_is_too_large() {
    let rare: String = (0..100).map(|case| format!("if (x == -{case}) x = x * {case} + 1; ")).collect();
    let program = format!(
        "function step(x) {{ if (x < 0) {{ {rare} }} return x; }}
         function work() {{ let sum = 0; for (let i = 0; i < 1e5; i++) sum ^= step(i); return sum; }}"
    );
    assert_contains(
        &first_line(&program),
        "main.js:2  The call of `step` in `work` is not inlined: too large, with",
    );
}

#[test]
fn a_function_at_the_very_start_is_not_the_script() {
    let folder = script(
        "function work() { for (let i = 0; i < 1e5; i++); }\nfor (const end = Date.now() + 300; Date.now() < end; ) work();",
    );
    let summary = folder.patas("inspect main.js --json report.json --set warp.largest=3").stderr_at(0);
    assert_contains(&summary, "`work` is hot, but stuck");
}

#[test]
fn control_c_still_leaves_a_report() {
    let folder = script("print('started'); for (;;);");
    let mut child = folder
        .command("inspect main.js --json report.json")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 8]).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(read_json(&folder, "report.json")["title"], "main.js");
}

#[test]
fn a_program_that_fails_still_leaves_every_file() {
    let folder = script(format!("{BUSY} throw 1"));
    let files = "-o page.html --json report.json --iongraph ion.json --cpu-prof cpu.json --heap-prof heap.json --heap-snapshot all.json";
    folder.patas(&format!("inspect main.js --eager {files}")).stderr_at(1);
    assert_eq!(read_json(&folder, "report.json")["version"], 1);
    for name in ["ion.json", "cpu.json", "heap.json", "all.json"] {
        assert_contains(&read_json(&folder, name).to_string(), "spin");
    }
    assert!(fs::read_to_string(folder.path().join("page.html")).unwrap().starts_with("<!doctype html>"));
}

#[test]
fn a_wrong_output_is_refused_before_the_program_runs() {
    let folder = script("print('ran')").file("other.js", "print('kept')");
    assert_contains(
        &folder.patas("run --cpu-prof other.js main.js").stderr_at(2),
        "will not write over other.js",
    );
    assert_eq!(folder.patas("run other.js").result(), "kept\n");
    assert_contains(&folder.patas("run main.js --heap-prof no/such").stderr_at(2), "cannot write no/such");
    assert_contains(&folder.patas("inspect main.js -o a --json ./a").stderr_at(2), "another output");
    let folder = folder.file("module", "print('whole')");
    assert_contains(&folder.patas("run --module module --cpu-prof module").stderr_at(2), "is an input");
    folder.patas("inspect main.js -o module --json no/such").stderr_at(2);
    assert_eq!(folder.patas("run module").result(), "whole\n");
    assert_contains(&folder.patas("inspect main.js").stderr_at(2), "--output");
}

#[test]
fn a_full_disk_is_an_error() {
    assert_contains(
        &script("").patas("run main.js --heap-snapshot /dev/full").stderr_at(1),
        "cannot write /dev/full",
    );
}

#[test]
fn time_that_is_spent_waiting_is_idle() {
    let folder = script("setTimeout(() => {}, 300)");
    folder.patas("run main.js --cpu-prof cpu.json").result();
    let profile = read_json(&folder, "cpu.json");
    let idle = items(&profile["nodes"]).find(|node| node["callFrame"]["functionName"] == "(idle)").unwrap();
    let lengths = items(&profile["samples"]).zip(items(&profile["timeDeltas"]).skip(1));
    let micros: u64 =
        lengths.filter(|(node, _)| **node == idle["id"]).map(|(_, it)| it.as_u64().unwrap()).sum();
    assert!(micros > 150_000, "{micros}");
    assert!(idle["hitCount"].as_u64().unwrap() as usize > items(&profile["samples"]).count() * 3 / 4);
}

#[test]
fn each_loop_has_the_one_back_edge_that_iongraph_needs() {
    let folder = script(
        "function f(n) { for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) if (j & 1) continue; else n |= 0; } f(99); f(99)",
    );
    folder.patas("inspect main.js --eager --iongraph ion.json").stderr_at(0);
    let (graphs, mut deepest) = (read_json(&folder, "ion.json"), 0);
    for pass in items(&graphs["functions"]).flat_map(|function| items(&function["passes"])) {
        let blocks = &pass["mir"]["blocks"];
        let is =
            |id: &Value, attribute: &str| blocks[id.as_u64().unwrap() as usize]["attributes"][0] == attribute;
        for block in items(blocks) {
            let back_edges = items(&block["predecessors"]).filter(|id| is(id, "backedge")).count();
            assert_eq!(back_edges, usize::from(is(&block["id"], "loopheader")), "{block}");
            let goes_back = items(&block["successors"]).any(|to| to.as_u64() <= block["id"].as_u64());
            assert_eq!(goes_back, is(&block["id"], "backedge"), "{block}");
            deepest = deepest.max(block["loopDepth"].as_u64().unwrap());
        }
    }
    assert_eq!(deepest, 2);
}

#[test]
fn programs_can_ask_for_their_memory_and_for_a_snapshot() {
    let folder = script(
        "const before = memoryUsage(), kept = [new ArrayBuffer(8e6), new Array(1e6).fill(0)], after = memoryUsage();
         print(after.external - before.external >= 8e6, after.heapUsed - before.heapUsed >= 8e6, after.resident > 8e6);
         writeHeapSnapshot('js.json');
         try { writeHeapSnapshot('no/such'); } catch (error) { print(error.message.split(':')[0]); }",
    );
    assert_eq!(folder.patas("run main.js").result(), "true true true\ncannot write no/such\n");
    assert_contains(&read_json(&folder, "js.json")["strings"].to_string(), r#""kept""#);

    let program = r#"class Tree {} var oak = Tree(); writeHeapSnapshot("lox.json");
                     print heapUsed() > 0 and externalMemory() > 0 and residentMemory() > 0;"#;
    let folder = folder.file("main.lox", program);
    assert_eq!(folder.patas("run main.lox").result(), "true\n");
    assert_contains(&read_json(&folder, "lox.json")["strings"].to_string(), r#""oak""#);
}
