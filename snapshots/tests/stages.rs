//! Each file under `stages/` is a guest program, shown on its way from bytecode to machine code.

use std::process::ExitCode;

use patas::Builder;

fn main() -> ExitCode {
    patas_testing::cases!("stages", Builder::standard).run()
}
