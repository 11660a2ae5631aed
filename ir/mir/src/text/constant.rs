//! Constants as text. `1` is an int32 and `1.0` a double, unless their place calls for another type.

use patas_layout::{Immediate, Value};

use super::tokens::Token;
use super::{Names, Parsed, Payload, Reader};
use crate::{Constant, Type};

/// Goes before the bits of any NaN but the usual one.
const NAN_WITH_BITS: &str = "NaN.";

impl Payload for Constant {
    fn text(&self, names: &mut Names) -> String {
        let odd_nan = |bits: u64| f64::from_bits(bits).is_nan() && bits != Value::NAN.bits();
        match *self {
            Self::External(_, id) => names.external(id),
            Self::Float64(bits) if odd_nan(bits) => format!("{NAN_WITH_BITS}{bits:x}"),
            Self::Boxed(value) if value.is_double() => Self::Float64(value.bits()).text(names),
            _ => self.to_string(),
        }
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        let word = reader.tokens.word("a constant")?;
        reader.constant(word, reader.result_type)
    }
}

/// What a word means when nothing calls for a type, unless it names an external.
fn plain_constant(word: &str) -> Option<Constant> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let is_number = digits.starts_with(|letter: char| letter.is_ascii_digit()) || digits == "inf";
    match word {
        "true" | "false" => Some(Constant::Bool(word == "true")),
        "null" => Some(Constant::Null),
        "hole" => Some(Constant::Boxed(Value::HOLE)),
        "NaN" => Some(Constant::Float64(Value::NAN.bits())),
        _ if let Some(digits) = word.strip_prefix("0x") => {
            u32::from_str_radix(digits, 16).ok().map(|bits| Constant::Int32(bits as i32))
        }
        _ if is_number => word.parse().map(Constant::Int32).or(word.parse().map(Constant::float64)).ok(),
        _ if let Some(digits) = word.strip_prefix(NAN_WITH_BITS) => {
            let bits = u64::from_str_radix(digits, 16).ok()?;
            Value::from_bits(bits).as_double().filter(|double| double.is_nan()).map(Constant::float64)
        }
        _ => {
            let index = word.strip_prefix("imm")?.parse().ok().filter(|&index| index < Immediate::COUNT)?;
            Some(Constant::Boxed(Value::immediate(Immediate::new(index))))
        }
    }
}

/// Whether a word is meant as a constant, and so cannot be a value's name.
pub(super) fn is_constant(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_digit() || "#-+".contains(letter))
        || plain_constant(word).is_some()
}

impl<'a> Reader<'a> {
    /// The constant that `word` spells, as a `wanted` if there is a wish.
    pub(super) fn constant(&mut self, word: Token<'a>, wanted: Option<Type>) -> Parsed<Constant> {
        if word.text.starts_with('#') {
            return self.tables.external_constant(word, wanted);
        }
        let plain = plain_constant(word.text).ok_or_else(|| {
            word.instead_of("a constant (a number, true, false, null, hole, imm1 to imm7, or #name)")
        })?;
        let converted = match (plain, wanted) {
            (_, None) => Some(plain),
            (_, Some(ty)) if ty == plain.ty() => Some(plain),
            (Constant::Int32(0), Some(Type::Float64)) if word.is("-0") => Some(Constant::float64(-0.0)),
            (Constant::Int32(int), Some(Type::Float64)) => Some(Constant::float64(int.into())),
            (_, Some(Type::Boxed)) => plain
                .bits()
                .and_then(|bits| Constant::from_bits(Type::Boxed, plain.ty().box_bits(bits).bits())),
            _ => None,
        };
        let wanted = wanted.unwrap_or(plain.ty());
        converted.ok_or_else(|| word.mistake(format_args!("{word} is not a constant of type {wanted}")))
    }
}
