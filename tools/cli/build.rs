//! Links the `patas` command so that it starts soon: at a fixed address, and with the code of its start together.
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
        // With the unwinder linked in, there is one shared library fewer to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
        // A function that the list has lost track of only lands elsewhere.
        if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
            let folder = env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
            println!("cargo::rerun-if-changed=startup.ld");
            println!("cargo::rustc-link-arg-bins=-T{folder}/startup.ld");
        }
    }
}
