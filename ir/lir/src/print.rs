//! A function as text. Values are numbered in the order of their definitions.

use patas_mir::snake_case;
use pretty::RcDoc;

use crate::text::Text;
use crate::{
    Block, Fixed, Function, Guard, Inst, Instruction, Label, Location, Part, Register, RegisterNames,
};

const WIDTH: usize = 120;
const GUARD_COLUMN: usize = 64;

type Doc = RcDoc<'static, ()>;

struct Printer<'a> {
    names: RegisterNames<'a>,
    numbers: Vec<usize>,
}

/// `items` between commas, wrapped if they are many.
fn list(open: &str, items: impl IntoIterator<Item = String>, close: &'static str) -> Doc {
    let items = Doc::intersperse(items, Doc::text(",").append(Doc::softline()));
    Doc::text(open.to_owned()).append(items.nest(8)).append(close)
}

impl Function {
    /// The whole listing. Virtual registers are numbered afresh, in the order of their definitions.
    pub fn text(&self, names: RegisterNames<'_>) -> String {
        self.lines(names).into_iter().map(|(line, _)| line + "\n").collect()
    }

    /// The lines of that listing, each with the instruction that it is a part of.
    pub fn lines(&self, names: RegisterNames<'_>) -> Vec<(String, Option<&Instruction>)> {
        let mut numbers = vec![0; self.registers.len()];
        let definitions =
            self.blocks.values().flat_map(Block::definitions).filter(|register| register.is_virtual());
        definitions.enumerate().for_each(|(number, register)| numbers[register.number()] = number);

        let printer = Printer { names, numbers };
        let frame = (self.frame_bytes > 0).then(|| Doc::text(format!("frame {}", self.frame_bytes)));
        let blocks = self.blocks.iter().flat_map(|(label, block)| {
            let shown = [None].into_iter().chain(block.instructions.iter().map(Some));
            printer.block(label, block).into_iter().zip(shown)
        });
        let mut lines = Vec::new();
        for (doc, shown) in frame.map(|doc| (doc, None)).into_iter().chain(blocks) {
            lines.extend(doc.pretty(WIDTH).to_string().lines().map(|line| (line.to_owned(), shown)));
        }
        lines
    }
}

impl Block {
    /// The registers that the block writes, in order.
    pub(crate) fn definitions(&self) -> Vec<Register> {
        let mut registers = self.parameters.clone();
        for instruction in &self.instructions {
            instruction.inst.clone().parts(|part| {
                if let Part::Result(result) = part {
                    registers.push(*result);
                }
            });
            registers.extend(instruction.receives.iter().map(|fixed| fixed.value));
        }
        registers
    }
}

impl Printer<'_> {
    fn block(&self, label: Label, block: &Block) -> Vec<Doc> {
        let cold = if block.cold { "cold " } else { "" };
        let head = Doc::text(format!("{cold}{label}")).append(self.registers(&block.parameters)).append(":");
        let mut lines: Vec<_> =
            [head].into_iter().chain(block.instructions.iter().map(|it| self.instruction(it))).collect();
        let ending = match (block.instructions.last().map(|last| &last.inst), block.successors.last()) {
            (Some(Inst::Branch { .. }), Some(otherwise)) => Doc::text(format!(" else {otherwise}")),
            _ => self.registers(&block.arguments),
        };
        let last = lines.pop().map(|last| last.append(ending));
        lines.extend(last);
        lines
    }

    fn instruction(&self, instruction: &Instruction) -> Doc {
        let mut inst = instruction.inst.clone();
        inst.registers(|register| *register = self.renumbered(*register));
        let text = format!("    {}", inst.text(self.names));
        let high = instruction.high_half.map(|high| format!(" high({})", self.register(high)));
        let text = text + &high.unwrap_or_default();
        let text = if instruction.guard.is_some() { format!("{text:GUARD_COLUMN$}") } else { text };
        Doc::text(text)
            .append(self.fixed(" passes(", &instruction.passes))
            .append(self.fixed(" receives(", &instruction.receives))
            .append(instruction.guard.as_deref().map_or_else(Doc::nil, |guard| self.guard(guard)))
    }

    fn guard(&self, guard: &Guard) -> Doc {
        let values = guard.values.iter().map(|&(location, ty)| match location {
            Location::Register(register) => format!("{ty} {}", self.register(register)),
            Location::Slot(offset) => format!("{ty} [{offset}]"),
            // A word of a removed cell, such as its shape, need not be a value at all.
            Location::Constant(bits) if ty.kinds().is_empty() => format!("{ty} {bits:#x}"),
            Location::Constant(bits) => format!("{:?}", ty.box_bits(bits)),
        });
        list(&format!(" exit<{}>(", snake_case(&guard.reason)), values, ")")
    }

    fn fixed(&self, open: &str, all: &[Fixed]) -> Doc {
        let text = |&Fixed { value, register }: &Fixed| match value.is_virtual() {
            true => format!("{} in {}", self.register(value), self.register(register)),
            false => self.register(register),
        };
        if all.is_empty() { Doc::nil() } else { list(open, all.iter().map(text), ")") }
    }

    fn registers(&self, all: &[Register]) -> Doc {
        if all.is_empty() {
            Doc::nil()
        } else {
            list("(", all.iter().map(|&register| self.register(register)), ")")
        }
    }

    fn register(&self, register: Register) -> String {
        self.renumbered(register).text(self.names)
    }

    fn renumbered(&self, register: Register) -> Register {
        if register.is_virtual() {
            Register::new_virtual(register.class(), self.numbers[register.number()])
        } else {
            register
        }
    }
}

#[cfg(test)]
mod tests {
    use patas_mir::{Reason, Type};

    use super::*;

    #[test]
    fn an_exit_shows_each_constant_as_its_type() {
        let constants = [(0x5AA0_0001, Type::Shape), (0x1000, Type::Pointer), (7, Type::Int32)];
        let values = constants.map(|(bits, ty)| (Location::Constant(bits), ty)).into();
        let guard = Guard { label: Label::from_u32(1), reason: Reason::Kind, exit: None, values };
        let printer = Printer { names: &|_| String::new(), numbers: Vec::new() };
        let text = printer.guard(&guard).pretty(WIDTH).to_string();
        assert_eq!(text, " exit<kind>(shape 0x5aa00001, pointer 0x1000, 7)");
    }
}
