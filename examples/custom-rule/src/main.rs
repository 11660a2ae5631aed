//! The `patas` command, with one more rule.

fn main() -> anyhow::Result<std::process::ExitCode> {
    Ok(patas_cli::main(custom_rule::builder()?))
}
