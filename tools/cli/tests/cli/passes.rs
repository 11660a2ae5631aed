//! Changing the pipeline from the command line.

use crate::support::{Folder, assert_contains, script};

const SUM: &str = "function sum(a) { let s = 0; for (let i = 0; i < a.length; i++) s += a[i]; return s }
    function same(x) { return x }
    for (var i = 0; i < 30; i++) var last = sum([1, 2, same(i)]);
    print(last);";

fn steps(options: &str) -> String {
    let list = Folder::new().patas(&format!("list pipeline {options}")).result();
    list.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_option_edits_the_pipeline() {
    for (options, expected) in [
        ("--passes=", "strip ion"),
        ("--passes gvn,share --regalloc fastalloc", "gvn strip share fastalloc"),
        ("--passes strip,gvn+fold", "strip gvn+fold ion"),
        ("--passes gvn,dce,gvn --without-pass gvn", "dce strip ion"),
        (
            "--passes gvn,dce --add-pass fold:after=gvn --add-pass licm:before=gvn",
            "licm gvn fold dce strip ion",
        ),
        ("--passes gvn,dce --replace-pass gvn=fold", "fold dce strip ion"),
        ("--passes gvn,dce --move-pass gvn:after=dce", "dce gvn strip ion"),
    ] {
        assert_eq!(steps(options), expected);
    }
    assert_eq!(steps("--shuffle-passes 1"), steps("--shuffle-passes 1"));
    assert_ne!(steps("--shuffle-passes 1"), steps("--shuffle-passes 2"));
}

#[test]
fn a_wrong_edit_is_a_wrong_call_that_says_why() {
    for (options, expected) in [
        ("--passes gnv", "there is no pass `gnv`; the known ones are: inline, "),
        ("--add-pass gvn:behind=dce", "write `before=PASS` or `after=PASS`"),
        ("--add-pass licm:after=strip", "`licm` must come before `strip`, because a guard can be hoisted"),
        ("--without-pass strip", "is required"),
        ("--replace-pass gvn", "it has no `=`"),
        ("--backend best", "there is no backend `best`; the known ones are: native"),
        ("--regalloc best", "the known ones are: ion, fastalloc"),
        ("--set inline.bugdet=1", "inline.budget"),
        ("--set inline.budget=-1", "`inline.budget` cannot be `-1`"),
    ] {
        assert_contains(&script(SUM).patas(&format!("run main.js {options}")).stderr_at(2), expected);
    }
}

#[test]
fn a_setting_is_listed_and_takes_effect() {
    let list = Folder::new().patas("list settings --set inline.budget=77").result();
    assert!(list.lines().any(|line| line.split_whitespace().take(2).eq(["inline.budget", "77"])), "{list}");
    let trace = |options| script(SUM).patas(&format!("run main.js --eager --trace-opt {options}")).stderr;
    assert_contains(&trace(""), "same inlined");
    assert!(!trace("--set inline.max_depth=0").contains("same inlined"));
}

#[test]
fn the_pass_limit_names_the_last_run() {
    let run =
        |limit| script(SUM).patas(&format!("run main.js --eager --passes gvn,dce --pass-limit {limit}"));
    assert_eq!(run(2).stdout, "32\n");
    assert_contains(&run(2).stderr, "pass run 2, the last, was dce on ");
    assert_contains(&run(9999).stderr, "there were only ");
}

#[test]
fn statistics_give_the_time_of_each_pass() {
    let stats = script(SUM).patas("run main.js --eager --stats").stderr;
    ["\n  build: ", "\n  gvn: ", "\n  share: ", "\n  ion: "]
        .iter()
        .for_each(|line| assert_contains(&stats, line));
}

fn compare(folder: &Folder, options: &str, against: &str) -> crate::support::Outcome {
    crate::support::Outcome::of(folder.command(&format!("compare main.js {options} --against")).arg(against))
}

#[test]
fn compare_shows_what_a_change_did() {
    let text = compare(&script(SUM), "--eager --function sum", "--without-pass 'range' --regalloc fastalloc")
        .result();
    for part in
        ["--- sum in A", "differs: 1 of 1", "The output is the same", "run time", "compile time", "fastalloc"]
    {
        assert_contains(&text, part);
    }
    assert!(text.lines().any(|line| line.starts_with('+') && line.contains("guard_bounds")), "{text}");
    assert_contains(&compare(&script(SUM), "--eager", "").result(), "differs: 0 of 2");
}

#[test]
fn compare_tells_of_other_output_and_of_a_side_that_fails() {
    let folder = script("print(1); print(typeof gc); if (typeof gc == 'function') throw Error('hooked')");
    let outcome = compare(&folder, "", "--test-hooks");
    assert_contains(&outcome.stdout, "The output differs, first at line 2:\n-undefined\n+function\n");
    assert_contains(&outcome.stderr, "failed under B:\nError: hooked");
    assert_eq!(outcome.status, Some(1));
    assert_contains(&compare(&folder, "", "--bogus").stderr_at(2), "--bogus");
    assert_contains(&compare(&folder, "", "--passes 'gvn").stderr_at(2), "not closed");
}

#[test]
fn lir_is_dumped_after_a_pass_over_lir() {
    let dump = |stage| script(SUM).patas(&format!("dump main.js --function sum --stage {stage}"));
    assert_eq!(dump("lir:share").result(), dump("lir").result());
    assert_contains(&dump("mir:gvn --without-pass gvn").stderr_at(2), "`gvn` is not in the pipeline");
    assert_contains(&dump("lir:gvn").stderr_at(2), "no pass over LIR `gvn`; the known ones are: share");
}
