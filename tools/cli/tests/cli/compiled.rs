//! What the command shows of compiled code.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::reports::row;
use crate::support::{Folder, assert_contains, script};

/// `add` gets hot on small numbers, and then overflows.
fn overflowing() -> Folder {
    script(
        "function add(a, b) {\n  return a + b;\n}\n\
         limitTier(main, 'interpreter');\n\
         function main() {\n\
           for (var i = 0; i < 100; i++) add(i, 1);\n\
           print(tierOf(add), add(2147483647, 1));\n\
         }\n\
         main();",
    )
}

#[test]
fn the_tiers_option_sets_the_last_tier() {
    for tiers in ["interpreter", "interpreter,baseline", "interpreter,warp", "interpreter,baseline,warp"] {
        let output =
            overflowing().patas(&format!("run main.js --test-hooks --eager --tiers {tiers}")).result();
        assert_eq!(output, format!("{} 2147483648\n", tiers.rsplit(',').next().unwrap()));
    }
    assert_contains(&overflowing().patas("run main.js --tiers warp").stderr_at(2), "must be an interpreter");
}

#[test]
fn traces_name_the_function_the_place_and_the_reason() {
    let trace = |flag| overflowing().patas(&format!("run main.js --test-hooks --eager {flag}")).stderr;
    assert_contains(&trace("--trace-opt"), "[opt] warp compiled add (main.js:1:1)");
    let bailout = trace("--trace-deopt");
    assert!(bailout.starts_with("[deopt] bailout in add (main.js:2:"), "{bailout}");
    assert_contains(&bailout, "overflow");
}

#[test]
fn statistics_count_compiles_and_bailouts() {
    let stats = overflowing().patas("run main.js --test-hooks --eager --stats").stderr;
    assert_contains(&stats, "Bailouts: 1\n");
    assert_eq!(row(&stats, "add")[2..4], ["2", "1"]);
}

#[test]
fn statistics_show_that_a_hot_function_stayed_in_warp() {
    let folder = script("function spin() { for (var i = 0; i < 1e6; i++); }\nspin();");
    let stats = folder.patas("run main.js --eager --stats").stderr_at(0);
    let spin = row(&stats, "spin");
    assert!(spin[1] == "warp" && spin[0].parse::<u32>().unwrap() < 100, "{stats}");
}

#[test]
fn every_stage_can_be_dumped_for_a_function_that_never_got_hot() {
    let folder = script("function mask(a, b) { return a ^ b; }\nmask(1, 2);");
    for stage in [
        "baseline",
        "mir",
        "mir:gvn",
        "lir",
        "lir:regalloc",
        "asm --target x64",
        "asm --target x86_64-unknown-linux-gnu",
    ] {
        let dump = folder.patas(&format!("dump main.js --function mask --stage {stage}")).result();
        assert_contains(&dump.to_lowercase(), "xor");
    }
}

#[test]
fn a_pass_that_is_unknown_or_left_out_cannot_be_dumped() {
    let folder = script("function f() {}\nf();");
    assert_contains(&folder.patas("run main.js --without-pass magic").stderr_at(2), "gvn");
    let error = folder.patas("dump main.js --function f --stage mir:gvn --without-pass gvn").stderr_at(2);
    assert_contains(&error, "the pass `gvn` is not in the pipeline");
}

#[test]
#[cfg(feature = "cranelift")]
fn cranelift_is_listed_and_can_be_used_or_only_timed() {
    assert_contains(&Folder::new().patas("list backends").result(), "\ncranelift  ");
    for (option, ours_runs) in [("--backend", false), ("--time-backend", true)] {
        let ran =
            overflowing().patas(&format!("run main.js --test-hooks --eager --stats {option} cranelift"));
        assert_eq!(ran.stdout, "warp 2147483648\n");
        assert_contains(&ran.stderr, "Bailouts: 1\n");
        assert_contains(&ran.stderr, "\n  cranelift: ");
        assert_eq!(ran.stderr.contains("\n  emit: "), ours_runs);
    }
}
