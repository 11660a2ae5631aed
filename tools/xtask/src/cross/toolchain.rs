//! The architectures, and the tools that each needs.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::{conda, sysroot};
use crate::engine::on_path;
use crate::{process, workspace};

#[derive(Clone, Copy, ValueEnum)]
pub enum Architecture {
    Aarch64,
    Armv7,
    Riscv64,
}

pub struct Toolchain {
    pub triple: &'static str,
    /// What gcc calls the target.
    gnu: &'static str,
    /// What Debian calls it.
    debian: &'static str,
    qemu: &'static str,
    /// The processor to emulate: an old one, so that newer instructions fault.
    processor: &'static str,
    /// The package and the example in it that run the kit.
    pub kit: [&'static str; 2],
    /// What has cargo build a `patas` command with that backend.
    pub engine: &'static [&'static str],
}

impl Architecture {
    pub fn toolchain(self) -> Toolchain {
        match self {
            Self::Aarch64 => Toolchain {
                triple: "aarch64-unknown-linux-gnu",
                gnu: "aarch64-linux-gnu",
                debian: "arm64",
                qemu: "qemu-aarch64",
                processor: "cortex-a53",
                kit: ["patas-aarch64", "conform-aarch64"],
                engine: &["--package=patas-cli", "--no-default-features", "--features=js,lox,aarch64"],
            },
            Self::Armv7 => Toolchain {
                triple: "armv7-unknown-linux-gnueabihf",
                gnu: "arm-linux-gnueabihf",
                debian: "armhf",
                qemu: "qemu-arm",
                processor: "cortex-a9",
                kit: ["patas-armv7", "conform-armv7"],
                engine: &["--package=patas-cli", "--no-default-features", "--features=js,lox,armv7"],
            },
            Self::Riscv64 => Toolchain {
                triple: "riscv64gc-unknown-linux-gnu",
                gnu: "riscv64-linux-gnu",
                debian: "riscv64",
                qemu: "qemu-riscv64",
                processor: "sifive-u54",
                kit: ["custom-backend", "conform-riscv64"],
                engine: &["--package=custom-backend", "--features=js"],
            },
        }
    }
}

impl Toolchain {
    /// Where Debian puts the target's C library.
    fn libraries(&self) -> String {
        format!("/usr/{}", self.gnu)
    }

    pub fn runner(&self) -> Result<Vec<String>> {
        Ok([&self.emulator()?, "-cpu", self.processor, "-L", &self.libraries()].map(str::to_owned).to_vec())
    }

    /// Before version 8, qemu keeps a record of every page that a program has ever reserved. That is 400 MB for a
    /// 64-bit heap, and the tests make hundreds of heaps. conda-forge has a later qemu, for AArch64 alone.
    fn emulator(&self) -> Result<String> {
        if self.qemu != "qemu-aarch64" || major_version(self.qemu)? >= 8 {
            return Ok(self.qemu.to_owned());
        }
        let (prefix, program) = (workspace::root().join("target/cross/qemu"), "bin/qemu-execve-aarch64");
        conda::provide(&prefix, program, &["qemu-execve-aarch64=10.2.2"])
            .context("AArch64 needs qemu 8 or later, or micromamba to install it")?;
        Ok(prefix.join(program).display().to_string())
    }

    pub fn missing_packages(&self) -> Vec<String> {
        let packages = [
            (format!("gcc-{}", self.gnu), on_path(&format!("{}-gcc", self.gnu)).is_some()),
            (
                format!("libc6-dev-{}-cross", self.debian),
                Path::new(&self.libraries()).join("lib/libc.a").exists(),
            ),
            ("qemu-user".to_owned(), on_path(self.qemu).is_some()),
        ];
        packages.into_iter().filter(|(_, is_installed)| !is_installed).map(|(name, _)| name).collect()
    }

    /// A cargo command that links for the target, and runs what it builds under qemu.
    pub fn cargo(&self, subcommand: &str, profile: &str) -> Result<Command> {
        let mut cargo = workspace::cargo();
        cargo.args([subcommand, "--target", self.triple, "--profile", profile]);
        let prefix = format!("CARGO_TARGET_{}", self.triple.to_uppercase().replace('-', "_"));
        cargo.env(format!("{prefix}_LINKER"), format!("{}-gcc", self.gnu));
        cargo.env(format!("{prefix}_RUNNER"), self.runner()?.join(" "));
        if let Some(sysroot) = sysroot::unless_installed(self.triple)? {
            // This variable outranks all other flags, and its separator allows spaces in the path.
            let (given, own) =
                (env::var("RUSTFLAGS").unwrap_or_default(), format!("--sysroot={}", sysroot.display()));
            let flags: Vec<_> = given.split_whitespace().chain([own.as_str()]).collect();
            cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        }
        Ok(cargo)
    }
}

fn major_version(qemu: &str) -> Result<u32> {
    let mut command = Command::new(qemu);
    command.arg("--version");
    let output = process::run(command)?.output;
    let number = output.split_once("version ").and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
    number.with_context(|| format!("{qemu} gave no version"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_missing_tool_names_its_package() {
        let toolchain = Toolchain {
            gnu: "vax-linux-gnu",
            debian: "vax",
            qemu: "qemu-vax",
            ..Architecture::Armv7.toolchain()
        };
        assert_eq!(toolchain.missing_packages(), ["gcc-vax-linux-gnu", "libc6-dev-vax-cross", "qemu-user"]);
    }
}
