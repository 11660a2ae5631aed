//! Bytecode as text.

use patas_layout::Immediate;
use pretty::RcDoc;

use crate::instruction::Part;
use crate::{Bytecode, Constant, ConstantId, ListId, Operand, Pc, SiteKind};

const WIDTH: usize = 100;

/// What a language calls its sites and immediates.
pub trait Names {
    /// Printed in angle brackets, before the site's key.
    fn site(&self, kind: SiteKind) -> &str;
    /// Never asked about the hole.
    fn immediate(&self, which: Immediate) -> &str;
}

/// A number with its noun in the singular or the plural, for listings: "1 register", "2 registers".
pub fn counted(count: impl std::fmt::Display, one: &str, many: &str) -> String {
    let count = count.to_string();
    format!("{count} {}", if count == "1" { one } else { many })
}

impl Bytecode {
    /// The whole function, one instruction to a line.
    pub fn print(&self, name: &str, names: &(impl Names + ?Sized)) -> String {
        let mut text = format!(
            "function {name}: {}{}, {}\n",
            counted(self.parameter_count, "parameter", "parameters"),
            if self.collects_arguments { " and all arguments" } else { "" },
            counted(self.register_count, "register", "registers"),
        );
        for pc in self.instructions.keys() {
            text += &self.print_instruction(pc, names);
            text.push('\n');
        }
        for handler in &self.handlers {
            text += &format!(
                "  handler {}..{} -> {}\n",
                handler.covers.start, handler.covers.end, handler.target
            );
        }
        text
    }

    /// One instruction after its pc. Long lists wrap.
    pub fn print_instruction(&self, pc: Pc, names: &(impl Names + ?Sized)) -> String {
        let instruction = &self.instructions[pc];
        let (mut head, mut parts, mut list) = (instruction.name().to_owned(), Vec::new(), ListId::default());
        instruction.for_each_part(|part| match part {
            Part::Write(dst) => head = format!("{dst} = {head}"),
            Part::Arithmetic(op) => head = format!("{op:?}"),
            Part::Comparison(op) => head += &format!(".{op:?}"),
            Part::When(when) => head += if when { "" } else { ".Not" },
            Part::Read(operand) => parts.push(self.operand_text(operand, names)),
            Part::List(start) => list = start,
            Part::Count(count) => {
                parts.extend(self.list(list, count).iter().map(|&o| self.operand_text(o, names)))
            }
            Part::Target(target) => parts.push(target.to_string()),
            Part::Table(table) => parts.extend(self.tables[table].iter().map(Pc::to_string)),
            Part::Constant(constant) => parts.push(self.constant_text(constant, names)),
            Part::Site(site) => {
                let site = self.sites[site];
                let key = site.key.map(|key| format!(" {}", self.constant_text(key, names)));
                let data = if site.data == 0 { String::new() } else { format!(" #{}", site.data) };
                parts.push(format!("<{}{}{data}>", names.site(site.kind), key.unwrap_or_default()));
            }
            Part::Call(_) => {}
            Part::Child(child) => parts.push(format!("{child} {:?}", self.children[child].label)),
            Part::Number(number) => parts.push(number.to_string()),
            Part::Kinds(kinds) => parts.push(kinds.to_string()),
        });
        let gap = if parts.is_empty() { "" } else { " " };
        let parts = RcDoc::<()>::intersperse(parts, RcDoc::text(",").append(RcDoc::softline())).nest(12);
        RcDoc::text(format!("{:>6}  {head}{gap}", pc.to_string())).append(parts).pretty(WIDTH).to_string()
    }

    fn operand_text(&self, operand: Operand, names: &(impl Names + ?Sized)) -> String {
        operand
            .as_constant()
            .map_or_else(|| format!("{operand:?}"), |constant| self.constant_text(constant, names))
    }

    fn constant_text(&self, constant: ConstantId, names: &(impl Names + ?Sized)) -> String {
        match &self.constants[constant] {
            Constant::Scalar(value) => match value.as_immediate() {
                Some(which) if which != Immediate::HOLE => names.immediate(which).to_owned(),
                _ => format!("{value:?}"),
            },
            Constant::String(units) => format!("{:?}", String::from_utf16_lossy(units)),
        }
    }
}
