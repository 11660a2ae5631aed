//! The fuzzer, on this engine and on one that is broken on purpose.

use std::path::Path;

use patas_fuzz::{Campaign, Grammar, Subject, replay};

use crate::support::{Folder, assert_contains};

// ANCHOR: campaign
fn subject() -> Subject {
    Subject::new([env!("CARGO_BIN_EXE_patas")]).unwrap()
}

#[test]
fn fixed_seeds_show_no_difference() {
    let summary = Campaign::new(subject()).run(0..24).unwrap();
    assert!(summary.findings.is_empty(), "{summary}");
    assert!(summary.optimised >= 20 && summary.bailed_out >= 12 && summary.too_slow <= 2, "{summary}");
}
// ANCHOR_END: campaign

#[test]
fn what_has_been_found_stays_mended() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/found");
    assert_eq!(replay(&subject(), &folder).unwrap(), [""; 0]);
}

/// The hook tells the tiers apart, as a miscompile would.
#[test]
fn a_difference_is_shrunk_kept_and_replayed() {
    let grammar = "
program:
    | function f() { return <sum~4>; }
    > <noise*3..6>
    > for (var n = 0; n < 99; n++) print(f());
noise = print(<sum~3>);
sum = 1  (<sum> + <sum>)  currentTier()
";
    let mut campaign = Campaign::new(subject());
    campaign.grammars = vec![Grammar::parse("js", grammar).unwrap()];
    let finding = campaign.run(0..50).unwrap().findings.remove(0);
    let expected = "function f() { return currentTier(); }\nfor (var n = 0; n < 99; n++) print(f());\n";
    assert_eq!((&*finding.program, &*finding.expected), (expected, &*"interpreter\n".repeat(99)));
    assert_eq!(
        (&finding.flags[..], &*finding.culprit),
        (&[][..], "no optional pass: it fails without them all")
    );

    let folder = Folder::new();
    finding.keep_in(folder.path()).unwrap();
    assert_contains(
        &replay(&subject(), folder.path()).unwrap()[0],
        "is `baseline`, and should be `interpreter`",
    );
}

/// A script in front of the engine goes wrong once `licm` has run.
#[test]
fn a_difference_is_bisected_to_its_pass() {
    let wrapper = format!(
        r#"test "$1" = run || exec {0} "$@"
        {0} "$@" --stats 2>"$0.$$"; cat "$0.$$" >&2
        if grep -Eq '^ +licm:' "$0.$$"; then echo wrong; fi"#,
        env!("CARGO_BIN_EXE_patas")
    );
    let folder = Folder::new().file("engine.sh", &wrapper);
    let subject = Subject::new(["sh", &*folder.path().join("engine.sh").to_string_lossy()]).unwrap();
    let mut campaign = Campaign::new(subject);
    campaign.grammars = vec![Grammar::parse("js", "program = for (var n = 0; n < 99; n++);").unwrap()];
    let finding = campaign.run(0..1).unwrap().findings.remove(0);
    assert!(finding.culprit.starts_with("licm on "), "{finding}");
}
