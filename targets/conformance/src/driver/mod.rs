//! The small C program that runs cases on the machine under test, and what it and the kit agree on.
//!
//! Code and data lie at fixed addresses, so the host can assemble every case, and work out what it must do,
//! before anything runs. They are above 4 GB where pointers allow and above 2 GB otherwise, so that a pointer
//! which is cut short or sign-extended faults.

mod batch;

use std::fs;
use std::process::Command;

use patas_layout::cell::{self, BarrierFlags, CellKind};
use patas_layout::context::Context;
use patas_layout::{Address, Tag, Value, WORD, frame};
use strum::{EnumCount, FromRepr, IntoStaticStr, VariantArray};
use tempfile::TempDir;

pub(crate) use batch::{Batch, Case, Observed, changes};

use crate::machine::{Machine, cannot_run, command};

pub(crate) const DATA_WORDS: usize = 4096;
/// The data begins with the context, and then has the address of each [`CFunction`].
const HELPER_TABLE: usize = size_of::<Context>() / WORD;
/// The first word of the data that a step may use as it likes.
pub(crate) const FIRST_FREE_WORD: usize = HELPER_TABLE + CFunction::COUNT;
pub(crate) const DIGEST_FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;

/// The functions of `helpers.c`.
#[derive(Clone, Copy, Debug, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum CFunction {
    Blend,
    IsOdd,
    Mix,
    MixOrThrow,
    Spread,
    Refill,
    Remember,
    Collect,
    CallOther,
    BailOut,
}

impl CFunction {
    /// Where the data holds its address.
    pub const fn offset(self) -> usize {
        (HELPER_TABLE + self as usize) * WORD
    }
}

#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "UPPERCASE", prefix = "COMMAND_")]
enum Order {
    Load,
    Set,
    Call,
    End,
}

#[derive(Clone, Copy, FromRepr, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "UPPERCASE", prefix = "RECORD_")]
enum Record {
    Changed,
    Called,
    Exited,
    Stack,
    Returned,
    Crashed,
    Hung,
}

pub(crate) struct Driver<'a> {
    machine: &'a Machine,
    folder: TempDir,
    pub data: Address,
    code: Address,
}

impl<'a> Driver<'a> {
    pub fn build(machine: &'a Machine, pointer_bytes: usize) -> Result<Self, String> {
        let data = if pointer_bytes == WORD { 0x12_9000_0000 } else { 0x9000_0000 };
        let folder = tempfile::tempdir().map_err(|why| format!("cannot make a temporary folder: {why}"))?;
        let this = Self { machine, folder, data, code: data + 0x100_0000 };
        this.write("helpers.c", include_bytes!("helpers.c"))?;
        let source = this.write("driver.c", include_bytes!("driver.c"))?;

        let mut compile = command(&machine.compiler);
        compile.args(["-O1", "-o", &this.path("driver"), &source]).args(this.definitions());
        let output = compile.output().map_err(|why| cannot_run(&compile, &why))?;
        if !output.status.success() {
            return Err(format!("the driver does not build:\n{}", String::from_utf8_lossy(&output.stderr)));
        }
        // A runner that does not work must not look like a fault in the first step.
        Batch::new(&this).run()?;
        Ok(this)
    }

    fn definitions(&self) -> Vec<String> {
        let numbers = [
            ("DATA_ADDRESS", self.data),
            ("DATA_WORDS", DATA_WORDS as u64),
            ("PATIENCE_MILLISECONDS", self.machine.patience.as_millis() as u64),
            ("HELPER_TABLE", HELPER_TABLE as u64),
            ("TOP", (Context::TOP_OFFSET / WORD) as u64),
            ("EXIT_FRAME", (Context::EXIT_FRAME_OFFSET / WORD) as u64),
            ("CURSOR", (Context::CURSOR_OFFSET / WORD) as u64),
            ("LIMIT", (Context::LIMIT_OFFSET / WORD) as u64),
            ("HEADER_SLOTS", frame::HEADER_SLOTS as u64),
            ("FIRST_ARGUMENT", frame::FIRST_ARGUMENT as u64),
            ("FLAGS_OFFSET", cell::FLAGS_OFFSET as u64),
            ("WORDS_SHIFT", 8 * cell::WORDS_OFFSET as u64),
            ("UNLOGGED", BarrierFlags::UNLOGGED.bits().into()),
            ("ELEMENTS_HEADER", cell::header(0, CellKind::FIRST_ELEMENTS, 0)),
            ("INT32_TAG", Tag::Int32.bits()),
            ("THROWN", Value::THROWN.bits()),
            ("DIGEST_FACTOR", DIGEST_FACTOR),
        ];
        let orders = Order::VARIANTS.iter().map(|&order| (order.into(), order as u64));
        let records = Record::VARIANTS.iter().map(|&record| (record.into(), record as u64));
        let helpers =
            CFunction::VARIANTS.iter().map(|helper| format!("(uintptr_t){},", <&str>::from(helper)));
        (numbers.into_iter().chain(orders).chain(records))
            .map(|(name, value)| format!("-D{name}={value}ull"))
            .chain([format!("-DHELPERS={}", helpers.collect::<String>())])
            .collect()
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    /// Writes a file that lasts as long as the driver, and gives its path.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<String, String> {
        let path = self.path(name);
        fs::write(&path, bytes).map_err(|why| format!("cannot write {path}: {why}"))?;
        Ok(path)
    }

    fn command(&self) -> Command {
        self.machine.run(&[self.path("driver")])
    }
}
