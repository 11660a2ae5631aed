//! `patas list`: a line for each part of an engine, name first.

use patas::layout::Synopsis;
use patas::passes::{Entry, Level, Order};
use patas::{Builder, Error, TierMaker};

use crate::arguments::Parts;

pub fn list(builder: &Builder, parts: Parts) -> Result<String, Error> {
    let row = |name: &str, text: &str| vec![name.to_owned(), text.to_owned()];
    let rows: Vec<_> = match parts {
        Parts::Passes => {
            builder.passes.known().iter().map(|pass| row(pass.name, &describe(pass, builder))).collect()
        }
        Parts::Pipeline => pipeline(builder)?,
        Parts::Settings => builder
            .settings()
            .into_iter()
            .map(|it| vec![it.path, it.value, it.description.to_owned()])
            .collect(),
        Parts::Allocators => builder.allocators.iter().map(|it| row(it.name(), it.description())).collect(),
        Parts::Backends => builder.generators.iter().map(|it| row(it.name(), it.description())).collect(),
        Parts::Tiers => builder.tiers.iter().map(|tier| row(tier.name, &describe_tier(tier))).collect(),
        Parts::Targets => builder.targets.iter().map(|target| row(target.name, target.triple)).collect(),
        Parts::Bytecode => patas::bytecode::Instruction::SYNOPSES.iter().map(synopsis).collect(),
        Parts::Mir => patas::mir::Op::SYNOPSES.iter().map(synopsis).collect(),
        Parts::Lir => patas::lir::Inst::SYNOPSES.iter().map(synopsis).collect(),
    };
    Ok(columns(&rows))
}

fn describe_tier(tier: &TierMaker) -> String {
    format!("{}{}", tier.description, if tier.is_on_request { " (only if --tiers names it)" } else { "" })
}

fn synopsis(row: &Synopsis) -> Vec<String> {
    let form = if row.form.is_empty() { "-" } else { row.form };
    vec![row.name.to_owned(), form.replace('\n', " "), without_links(row.meaning.trim())]
}

/// Keeps the text of each of rustdoc's links, `[text]` or `[text](path)`.
fn without_links(markdown: &str) -> String {
    let mut pieces = markdown.split("](");
    let first = pieces.next().unwrap_or_default().to_owned();
    let text = pieces.fold(first, |text, piece| text + piece.split_once(')').map_or(piece, |(_, rest)| rest));
    text.replace(['[', ']'], "")
}

fn describe(pass: &Entry, builder: &Builder) -> String {
    let standing = match (pass.is_required, builder.passes.runs(pass.name)) {
        (true, _) => " (required)",
        (_, true) => "",
        _ => " (on request)",
    };
    let level = if pass.level() == Level::Lir { " (over LIR)" } else { "" };
    format!("{}{level}{standing}", pass.description)
}

/// Each step with the rules that tie it to other steps, and then the allocator.
fn pipeline(builder: &Builder) -> Result<Vec<Vec<String>>, Error> {
    let passes = builder.passes.clone().completed()?;
    let mut rows = Vec::new();
    for step in passes.steps() {
        let rules = step.passes().iter().flat_map(|pass| pass.order).filter_map(|rule| match *rule {
            Order::Before(other, _) => passes.runs(other).then(|| format!("before {other}")),
            Order::After(other, _) => passes.runs(other).then(|| format!("after {other}")),
        });
        let level = if step.level() == Level::Mir { "MIR" } else { "LIR" };
        rows.push(vec![step.to_string(), level.to_owned(), rules.collect::<Vec<_>>().join(", ")]);
    }
    rows.push(vec![builder.allocator_in_use().name().to_owned(), "registers".to_owned()]);
    Ok(rows)
}

/// Lines up the cells of the rows, two spaces apart.
pub fn columns(rows: &[Vec<String>]) -> String {
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column).unwrap_or(0)));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
