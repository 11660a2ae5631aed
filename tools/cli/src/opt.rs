//! `patas opt`: passes from text to text, with no program, heap or language.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use patas::mir::Module;
use patas::passes::Options;
use patas::{Builder, Stage};

use crate::commands::print;
use crate::failure::Failure;
use crate::input;
use crate::options::PipelineOptions;

#[derive(clap::Args)]
pub struct Opt {
    /// MIR text, as `patas dump` prints it; `-` is standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Go on from the passes to lir, lir:regalloc or asm, or stop at mir:PASS
    #[arg(long)]
    stage: Option<Stage>,
    /// The machine to compile for, as for `dump` [default: this one]
    #[arg(long, value_name = "TRIPLE", requires = "stage")]
    target: Option<String>,
    /// Print the decisions that passes explain
    #[arg(long, conflicts_with = "stage")]
    remarks: bool,
    /// Check the IR after each pass, as the input always is
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    pipeline: PipelineOptions,
}

impl Opt {
    pub fn run(mut self, mut builder: Builder) -> Result<(), Failure> {
        self.pipeline.passes.get_or_insert_default();
        builder.options.verify |= self.verify;
        let builder = self.pipeline.configure(builder)?;
        let target = self.target.map(|name| builder.triple_named(&name)).transpose()?;

        let source = match self.file == Path::new("-") {
            true => input::decode("<stdin>", read_standard_input())?,
            false => input::read(&self.file)?,
        };
        let mut module = Module::parse(&source.text)
            .map_err(|error| Failure::System(format!("{}:{error}", source.name)))?;
        if let Some(stage) = &self.stage {
            return print(&builder.dump(module, stage, target.as_ref())?);
        }

        let options = Options { notes: true, remarks: self.remarks, ..builder.pass_options() };
        let report =
            builder.passes.run(&mut module, options).map_err(|why| Failure::System(why.to_string()))?;
        report.remarks.iter().for_each(|remark| eprintln!("[opt] {remark}"));
        print(&module.to_string())
    }
}

fn read_standard_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}
