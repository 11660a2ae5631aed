//! libFuzzer's entry. `PATAS_PARSER` names the parser by the extension of its files.

#![no_main]

use std::sync::LazyLock;

use patas_fuzz_parsers::{check_lox, check_mir};

static CHECK: LazyLock<fn(&str) -> bool> = LazyLock::new(|| match std::env::var("PATAS_PARSER").as_deref() {
    Ok("mir") => check_mir,
    Ok("lox") => check_lox,
    _ => panic!("PATAS_PARSER must be `mir` or `lox`"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = std::str::from_utf8(bytes).map(*CHECK);
});
