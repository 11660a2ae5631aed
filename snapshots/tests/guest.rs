//! The kit's one call from guest source to a snapshot.

use patas::Source;
use patas_testing::{assert_source_snapshot, dump};

const HALF: &str = "function half(x) { return x / 2; } half(0.5);";

#[test]
fn source_goes_through_the_named_passes() {
    assert_source_snapshot!("unbox,fold,dce", "half.js", HALF, "half", "mir:dce");
}

#[test]
fn mistakes_are_explained() {
    let error =
        |text, function, stage| dump("fold", Source::new("half.js", text), function, stage).unwrap_err();
    for (error, message) in [
        (error("half(", "half", "mir"), "SyntaxError"),
        (error(HALF, "halve", "mir"), "half:1"),
        (error(HALF, "half", "assembly"), "asm"),
        (error(HALF, "half", "mir:gvn"), "fold"),
    ] {
        assert!(error.to_string().contains(message), "{error}");
    }
}
