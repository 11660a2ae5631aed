//! How each type of payload is written and read. An op whose payloads are all here needs nothing else.

use std::sync::LazyLock;

use bitflags::Flags;
use patas_layout::cell::{CellKind, ElementsForm};
use patas_layout::{Integers, Kinds, Truthiness};
use strum::VariantArray;

use super::{Names, Parsed, Reader};
use crate::{
    Barrier, Checks, Condition, Exits, Field, FloatOp, FloatUnary, Frequency, FunctionId, Helper, IntOp,
    KindTest, Reason, Scalar, Speculator, Type, snake_case,
};

pub(crate) trait Payload: Sized {
    /// What stands for a payload that is left out, if it may be.
    const OMITTED: Option<Self> = None;

    /// The empty text leaves the payload out.
    fn text(&self, names: &mut Names) -> String;

    fn read(reader: &mut Reader) -> Parsed<Self>;
}

/// Enums whose variants go by their names.
macro_rules! named {
    ($($type:ty, $what:literal, $all:expr;)*) => {$(
        impl Payload for $type {
            fn text(&self, _: &mut Names) -> String {
                snake_case(self)
            }

            fn read(reader: &mut Reader) -> Parsed<Self> {
                static NAMED: LazyLock<Vec<(String, $type)>> =
                    LazyLock::new(|| $all.iter().map(|&variant| (snake_case(&variant), variant)).collect());
                reader.tokens.one_of($what, NAMED.iter().map(|(name, variant)| (name, *variant)))
            }
        }
    )*};
}

named! {
    Type, "type", Type::VARIANTS;
    IntOp, "integer operation", IntOp::VARIANTS;
    FloatOp, "float operation", FloatOp::VARIANTS;
    FloatUnary, "float operation", FloatUnary::VARIANTS;
    Scalar, "scalar", Scalar::VARIANTS;
    Condition, "condition", Condition::VARIANTS;
    Reason, "reason", Reason::ALL;
    Speculator, "speculator", Speculator::VARIANTS;
    Integers, "meaning of integers", [Integers::FormOfDouble, Integers::OwnType];
    Exits, "way to exit", Exits::VARIANTS;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Payload for $type {
            fn text(&self, _: &mut Names) -> String {
                self.to_string()
            }

            fn read(reader: &mut Reader) -> Parsed<Self> {
                reader.tokens.number(concat!("a ", stringify!($type)))
            }
        }
    )*};
}

numbers!(u8, u16, u32);

/// One flag by its name, or `none`.
fn flag<F: Flags + Copy>(reader: &mut Reader, what: &str) -> Parsed<F> {
    let flags = F::FLAGS.iter().map(|flag| (flag.name().to_lowercase(), *flag.value()));
    reader.tokens.one_of(what, flags.chain([("none".to_owned(), F::empty())]))
}

/// Flags between bars.
fn flags<F: Flags + Copy>(reader: &mut Reader, what: &str) -> Parsed<F> {
    let mut all: F = flag(reader, what)?;
    while reader.tokens.eat("|") {
        all.insert(flag(reader, what)?);
    }
    Ok(all)
}

impl Payload for Checks {
    const OMITTED: Option<Self> = Some(Self::empty());

    fn text(&self, _: &mut Names) -> String {
        self.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join("|")
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        flags(reader, "check")
    }
}

impl Payload for Kinds {
    fn text(&self, _: &mut Names) -> String {
        self.to_string()
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        let is_complement = reader.tokens.eat("!");
        flags(reader, "kind").map(|kinds: Self| if is_complement { kinds.complement() } else { kinds })
    }
}

impl Payload for Truthiness {
    fn text(&self, _: &mut Names) -> String {
        let zero = if self.zero_and_nan_are_false { "|zero" } else { "" };
        let empty = if self.empty_string_is_false { "|empty" } else { "" };
        format!("false:{}{zero}{empty}", self.false_immediates)
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        reader.tokens.expect("false")?;
        reader.tokens.expect(":")?;
        let false_immediates = Kinds::empty();
        let mut rules =
            Self { false_immediates, zero_and_nan_are_false: false, empty_string_is_false: false };
        loop {
            if reader.tokens.eat("zero") {
                rules.zero_and_nan_are_false = true;
            } else if reader.tokens.eat("empty") {
                rules.empty_string_is_false = true;
            } else {
                rules.false_immediates |= flag(reader, "kind")?;
            }
            if !reader.tokens.eat("|") {
                return Ok(rules);
            }
        }
    }
}

/// The others go by their numbers.
const CELL_KINDS: [(&str, CellKind); 10] = [
    ("object", CellKind::OBJECT),
    ("closure", CellKind::CLOSURE),
    ("environment", CellKind::ENVIRONMENT),
    ("slots", CellKind::SLOTS),
    ("int32_elements", ElementsForm::INT32.kind()),
    ("double_elements", ElementsForm::DOUBLE.kind()),
    ("tagged_elements", ElementsForm::TAGGED.kind()),
    ("holey_int32_elements", ElementsForm::HOLEY.kind()),
    ("holey_double_elements", ElementsForm::HOLEY.union(ElementsForm::DOUBLE).kind()),
    ("holey_tagged_elements", ElementsForm::HOLEY.union(ElementsForm::TAGGED).kind()),
];

impl Payload for CellKind {
    fn text(&self, _: &mut Names) -> String {
        let named = CELL_KINDS.iter().find(|(_, kind)| kind == self);
        named.map_or_else(|| format!("{:#04x}", self.0), |&(name, _)| name.to_owned())
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        if reader.tokens.peek().text.starts_with(|letter: char| letter.is_ascii_digit()) {
            reader.tokens.number("a cell kind").map(Self)
        } else {
            reader.tokens.one_of("cell kind", CELL_KINDS.into_iter())
        }
    }
}

impl Payload for KindTest {
    fn text(&self, names: &mut Names) -> String {
        match self.mask {
            u8::MAX => CellKind(self.expected).text(names),
            mask => format!("{:#04x}/{mask:#04x}", self.expected),
        }
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        let CellKind(expected) = CellKind::read(reader)?;
        let mask = if reader.tokens.eat("/") { reader.tokens.number("a mask")? } else { u8::MAX };
        Ok(Self { mask, expected })
    }
}

const BARRIERS: [(&str, Barrier); 3] =
    [("forced_barrier", Barrier::Forced), ("covered", Barrier::Covered), ("no_barrier", Barrier::Omitted)];

impl Payload for Barrier {
    const OMITTED: Option<Self> = Some(Self::Needed);

    fn text(&self, _: &mut Names) -> String {
        BARRIERS.iter().find(|(_, barrier)| barrier == self).map_or("", |&(name, _)| name).to_owned()
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        reader.tokens.one_of("barrier", BARRIERS.into_iter())
    }
}

impl Payload for Frequency {
    const OMITTED: Option<Self> = Some(Self(100));

    fn text(&self, _: &mut Names) -> String {
        format!("{}%", self.0)
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        let word = reader.tokens.take();
        let percent = word.text.strip_suffix('%').and_then(|digits| digits.parse().ok());
        percent.map(Self).ok_or_else(|| word.instead_of("a frequency such as `100%`"))
    }
}

impl Payload for FunctionId {
    fn text(&self, names: &mut Names) -> String {
        names.callee(*self)
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        reader.tables.function(reader.tokens.word("a function")?)
    }
}

impl Payload for &'static Field {
    fn text(&self, names: &mut Names) -> String {
        names.field(self)
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        reader.tables.fields.get(reader.tokens.word("a field")?)
    }
}

impl Payload for &'static Helper {
    fn text(&self, names: &mut Names) -> String {
        names.helper(self)
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        reader.tables.helpers.get(reader.tokens.word("a helper")?)
    }
}

impl<A: Payload, B: Payload> Payload for (A, B) {
    fn text(&self, names: &mut Names) -> String {
        format!("{}, {}", self.0.text(names), self.1.text(names))
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        Ok((A::read(reader)?, reader.payload("second part")?))
    }
}

impl<T: Payload> Payload for Option<T> {
    const OMITTED: Option<Self> = Some(None);

    fn text(&self, names: &mut Names) -> String {
        self.as_ref().map_or(String::new(), |some| some.text(names))
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        T::read(reader).map(Some)
    }
}
