//! `cargo xtask libraries`: real libraries, unchanged, must print under our drivers what they print on V8.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use serde_json::json;

use crate::against_v8::{self, Case};
use crate::{npm, script, workspace};

/// The name of each driver, and the builds that it needs. Those are the ones that run as global scripts.
const LIBRARIES: [(&str, &[&str]); 12] = [
    ("typescript", &["typescript/lib/typescript.js"]),
    ("acorn", &["acorn/dist/acorn.js"]),
    ("lodash", &["lodash/lodash.js"]),
    ("marked", &["marked/lib/marked.umd.js"]),
    ("js-yaml", &["js-yaml/dist/browser/js-yaml.umd.min.js"]),
    ("terser", &["terser/dist/bundle.min.js"]),
    (
        "prettier",
        &[
            "prettier/standalone.js",
            "prettier/plugins/babel.js",
            "prettier/plugins/estree.js",
            "prettier/plugins/postcss.js",
        ],
    ),
    ("handlebars", &["handlebars/dist/handlebars.js"]),
    ("immutable", &["immutable/dist/immutable.js"]),
    ("decimal", &["decimal.js/decimal.js"]),
    ("pako", &["pako/dist/browser/pako.umd.min.js"]),
    ("highlight", &["@highlightjs/cdn-assets/highlight.js"]),
];

/// The folder of `bench/` that has the drivers.
pub const DRIVERS: &str = "libraries";

/// It has so many functions that verifying an eager compile of each takes over ten minutes.
const TYPESCRIPT_SETTINGS: [&str; 4] = ["", "--tiers interpreter", "--main-thread --verify", "--warp-first"];

pub fn names() -> [&'static str; LIBRARIES.len()] {
    LIBRARIES.map(|(name, _)| name)
}

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_parser = PossibleValuesParser::new(names()), default_values = names())]
    libraries: Vec<String>,
    #[command(flatten)]
    engines: against_v8::Options,
}

pub fn run(options: &Options) -> Result<()> {
    let cases = options.libraries.iter().map(|name| {
        let settings = if name == "typescript" { &TYPESCRIPT_SETTINGS } else { &against_v8::SETTINGS };
        Ok(Case { name, script: assemble(name, false)?, settings })
    });
    against_v8::check(&cases.collect::<Result<Vec<_>>>()?, &options.engines)
}

/// A script that loads the library, and does its driver's work as often as the driver says.
pub fn timing_script(name: &str) -> Result<PathBuf> {
    assemble(name, true)
}

fn assemble(name: &str, repeats: bool) -> Result<PathBuf> {
    let (_, builds) = LIBRARIES.iter().find(|it| it.0 == name).context("no such library")?;
    let (packages, drivers) = (npm::packages()?, workspace::driver(DRIVERS));
    let mut parts: Vec<_> = builds.iter().map(|build| packages.join(build)).collect();
    parts.extend([drivers.join(format!("{name}.js")), drivers.join("run.js")]);
    let purpose = if repeats { "timed" } else { "check" };
    script::assemble(
        &format!("{name}-{purpose}-library"),
        &json!({ "packages": packages, "repeats": repeats }),
        &parts,
    )
}
