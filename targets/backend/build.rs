//! Compiles the one function that only a C compiler knows for every machine.

const SOURCE: &str = "src/memory/flush.c";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture != "x86_64") {
        cc::Build::new().file(SOURCE).compile("patas-flush");
    }
}
