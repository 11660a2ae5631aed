use crate::support::{assert_contains, script};

#[test]
fn the_program_runs_for_feedback_with_its_output_muted() {
    let folder = script(
        "function get(o) { return o.x; }\nfor (var i = 0; i < 9; i++) print('noise', get({ x: 0.5 }));",
    );
    let dump = |stage| folder.patas(&format!("dump main.js --function get --stage {stage}")).result();
    let (bytecode, cache) = (dump("bytecode"), dump("cache"));
    assert_contains(&bytecode, "GetProperty \"x\"");
    assert_contains(&cache, "double");
    assert!(!bytecode.contains("noise") && !cache.contains("noise"));
}

#[test]
fn a_line_chooses_among_functions_of_one_name() {
    let folder =
        script("var a = function f(o) { return o.first; };\nvar b = function f(o) { return o.second; };");
    assert_contains(&folder.patas("dump main.js --function f --stage bytecode").stderr_at(2), "f:1, f:2");
    assert_contains(&folder.patas("dump main.js --function f:2 --stage bytecode").result(), "second");
}

#[test]
fn a_program_that_fails_gives_its_error_and_no_dump() {
    let outcome = script("function f() {}\nthrow 7").patas("dump main.js --function f --stage bytecode");
    assert_eq!(outcome.stderr_at(1), "uncaught exception: 7\n    at <anonymous> (main.js:2:1)\n");
}

#[test]
fn machine_code_for_every_target_quotes_its_source() {
    let folder = script("function add(a, b) {\n  return a + b;\n}\nfor (var i = 0; i < 9; i++) add(i, 1);");
    let (targets, mut listings) = (patas::Builder::standard().targets, Vec::new());
    for target in &targets {
        for (stage, comment) in [("asm", ": an int32 overflowed\n"), ("baseline", "= Add ")] {
            let command = format!("dump main.js --function add --stage {stage} --target {}", target.triple);
            let listing = folder.patas(&command).result();
            assert!(listing.starts_with(&format!("; {} with", target.name)), "{listing}");
            assert_contains(&listing, "; main.js:2  return a + b;\n");
            assert_contains(&listing, comment);
            let instructions: Vec<_> = listing.lines().filter(|line| !line.starts_with(';')).collect();
            listings.push(instructions.join("\n"));
        }
    }
    listings.sort();
    listings.dedup();
    assert_eq!(listings.len(), 2 * targets.len());
}

#[test]
fn aarch64_reaches_a_far_spill_slot_in_one_instruction() {
    let names: Vec<_> = (0..60).map(|index| format!("v{index}")).collect();
    let loads: String = names.iter().map(|name| format!("var {name} = Date.now();")).collect();
    let folder =
        script(format!("function wide() {{ {loads} return [{}]; }}\nwide(); wide();", names.join(", ")));
    let listing = folder.patas("dump main.js --function wide --stage asm --target aarch64").result();
    assert!(listing.contains("[sp, #0x") && !listing.contains(", x29, #"), "{listing}");
}
