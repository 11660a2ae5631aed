//! The `patas` command, with one more tier.

fn main() -> Result<std::process::ExitCode, patas::Error> {
    Ok(patas_cli::main(custom_tier::builder()?))
}
