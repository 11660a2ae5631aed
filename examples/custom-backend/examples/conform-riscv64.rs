//! Takes the backend through the conformance kit, under qemu on any other machine.

// ANCHOR: main
fn main() -> std::process::ExitCode {
    patas_conformance::Kit::new(custom_backend::Riscv64::default()).main()
}
// ANCHOR_END: main
