//! Writes the linker script that keeps the functions of an empty run side by side.
//!
//! The system maps code 64 KB at a time. Those functions are a twentieth of the command's code, but left where the
//! compiler puts them they lie in half of its blocks.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::workspace;

const SCRIPT: &str = "tools/cli/startup.ld";

/// A symbol with `*` for each hash, so that it outlasts changes to the function and to the compiler.
fn pattern(symbol: &str) -> String {
    let symbol = symbol.split(".llvm.").next().unwrap_or(symbol);
    if symbol.starts_with("_ZN") {
        return format!("{}17h*", symbol.rsplit_once("17h").map_or(symbol, |(path, _)| path));
    }
    // In the other scheme, which the standard library uses, each crate's hash is `Cs…_`.
    let mut parts = symbol.split("Cs");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |pattern, part| match part.split_once('_') {
        Some((_, rest)) => format!("{pattern}Cs*_{rest}"),
        None => format!("{pattern}Cs{part}"),
    }) + "*"
}

pub fn write_order() -> Result<()> {
    let (patas, folder) = (workspace::build_patas("release")?, workspace::scratch()?);
    let (empty, trace) = (folder.join("nothing.js"), folder.join("startup.trace"));
    fs::write(&empty, "")?;
    // The emulator names the function of each block that it translates.
    workspace::run(
        Command::new("qemu-x86_64").args(["-d", "in_asm", "-D"]).args([&trace, &patas]).arg("run").arg(empty),
    )?;
    let trace = fs::read_to_string(trace)?;
    let symbols = trace.lines().filter_map(|line| line.strip_prefix("IN: ")).filter(|name| !name.is_empty());
    let patterns: BTreeSet<_> = symbols.map(pattern).collect();
    let rows: String = patterns.iter().map(|it| format!("    *(.text.{it} .text.unlikely.{it})\n")).collect();
    let script = format!(
        "/* The functions that an empty run calls. `cargo xtask startup-order` writes this. */\n\
         SECTIONS {{\n  .text.start : {{\n{rows}  }}\n}} INSERT BEFORE .text;\n"
    );
    fs::write(workspace::root().join(SCRIPT), script)?;
    println!("{SCRIPT} names {} functions", patterns.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::pattern;

    #[test]
    fn hashes_become_wildcards() {
        assert_eq!(pattern("_ZN4heap4take17h2806f7d791cae3a8E.llvm.143"), "_ZN4heap4take17h*");
        assert_eq!(pattern("_RNvNtCsjrHSEGnQ3l9_3std2rt4init"), "_RNvNtCs*_3std2rt4init*");
    }
}
