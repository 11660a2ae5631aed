//! Instructions as text: `result = name<constants> inputs -> label`.

use patas_layout::context::Routine;
use patas_mir::{FloatOp, FloatUnary, IntOp, Type, snake_case};

use crate::{Address, Class, Condition, Conversion, Half, Label, Operand, Predicate, Register, Test, Width};

/// Gives the name of a physical register.
pub type RegisterNames<'a> = &'a dyn Fn(Register) -> String;

pub(crate) trait Text {
    fn text(&self, names: RegisterNames<'_>) -> String;
}

pub(crate) fn instruction(
    name: &str,
    constants: &[String],
    result: &[String],
    inputs: &[String],
    label: &[String],
) -> String {
    let group = |before: &str, items: &[String], after: &str| {
        let items: Vec<_> = items.iter().filter(|item| !item.is_empty()).map(String::as_str).collect();
        if items.is_empty() { String::new() } else { format!("{before}{}{after}", items.join(", ")) }
    };
    group("", result, " = ")
        + name
        + &group("<", constants, ">")
        + &group(" ", inputs, "")
        + &group(" -> ", label, "")
}

macro_rules! texts {
    ($($($type:ty),* => |$this:ident, $names:pat_param| $text:expr;)*) => {$($(
        impl Text for $type {
            fn text(&self, $names: RegisterNames<'_>) -> String {
                let $this = self;
                $text
            }
        }
    )*)*};
}

texts! {
    Type, Label, u32 => |this, _| this.to_string();
    u64 => |this, _| format!("{this:#x}");
    Width, IntOp, FloatOp, FloatUnary, Conversion, Half, Condition, Routine => |this, _| snake_case(this);
    Option<Operand>, Option<Address> => |this, names| this.map_or(String::new(), |some| some.text(names));
    Vec<Label> => |this, _| format!("{this:?}");
    Register => |this, names| match this.class() {
        _ if !this.is_virtual() => names(*this),
        Class::Int => format!("v{}", this.number()),
        Class::Float => format!("d{}", this.number()),
    };
    Address => |this, names| {
        let index = this.index.map_or(String::new(), |index| format!(" + {}*{}", index.text(names), 1 << this.shift));
        let offset = match this.offset {
            0 => String::new(),
            ..0 => format!(" - {}", this.offset.unsigned_abs()),
            _ => format!(" + {}", this.offset),
        };
        format!("[{}{index}{offset}]", this.base.text(names))
    };
    Operand => |this, names| match this {
        Operand::Register(register) => register.text(names),
        Operand::Immediate(small @ -0xFFFF..=0xFFFF) => small.to_string(),
        Operand::Immediate(bits) => format!("{bits:#x}"),
        Operand::Memory(address) => address.text(names),
    };
    Test => |this, names| {
        let (width, left, right) = (snake_case(&this.width), this.left.text(names), this.right.text(names));
        let not = if this.negated { "!" } else { "" };
        match this.predicate {
            Predicate::Compare(condition) => format!("{not}{}<{width}>({left}, {right})", snake_case(&condition)),
            Predicate::CompareHigh(condition) => format!("{not}{}<high>({left}, {right})", snake_case(&condition)),
            Predicate::AnyBits => format!("{not}any_bits<{width}>({left}, {right})"),
            Predicate::HasKind { kinds, .. } => format!("{not}has_kind<{kinds}>({left})"),
            Predicate::Truthy { .. } => format!("{not}truthy({left})"),
        }
    };
}
