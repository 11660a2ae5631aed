//! Links the `patas` command at a fixed address.
//!
//! Its disassemblers and parsers have tens of thousands of pointers in tables. In a position-independent
//! executable the loader rewrites them all at each start, which adds a third to its page faults or more. The
//! price is that the executable's own address is not randomised; those of the heap, the stack, generated code and
//! the C library still are. Programs that embed Patas are not affected.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is_static && env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
