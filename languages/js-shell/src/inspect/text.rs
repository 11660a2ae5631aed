//! Primitives and keys, as source text would have them.

use patas_js::convert;
use patas_js::value::{Unpacked, describe, unpack};
use patas_vm::{Key, Result, Str, Value, Vm};

/// How many code units of a string are shown.
const MOST_CHARACTERS: usize = 10_000;

pub fn primitive(vm: &mut Vm, value: Value) -> Result<String> {
    Ok(match unpack(value) {
        Unpacked::String(string) => quoted(vm, string)?,
        Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".to_owned(),
        Unpacked::BigInt(_) => format!("{}n", convert::to_string(vm, value)?),
        Unpacked::Symbol(symbol) => format!("{symbol:.MOST_CHARACTERS$}"),
        _ => describe(value),
    })
}

pub fn is_numeric(value: Value) -> bool {
    matches!(unpack(value), Unpacked::Number(_) | Unpacked::BigInt(_))
}

pub fn key(vm: &mut Vm, key: Key) -> Result<String> {
    let value = convert::key_to_value(vm, key);
    let name = Str::from_value(value).map(|name| name.to_text(vm)).transpose()?.filter(|name| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
    });
    name.map_or_else(|| primitive(vm, value), Ok)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// In whichever quotes spare it some escapes.
fn quoted(vm: &mut Vm, string: Str) -> Result<String> {
    let units = Vec::from_iter(string.units(vm)?.iter().take(MOST_CHARACTERS));
    let quote = ['\'', '"', '`'].into_iter().find(|&quote| !units.contains(&(quote as u16))).unwrap_or('\'');
    let mut text = String::from(quote);
    for character in char::decode_utf16(units.iter().copied()) {
        match character {
            Ok('\n') => text += "\\n",
            Ok('\r') => text += "\\r",
            Ok('\t') => text += "\\t",
            Ok(it) if it == quote || it == '\\' => text.extend(['\\', it]),
            Ok(it) if it.is_control() => text += &format!("\\x{:02X}", u32::from(it)),
            Ok(it) => text.push(it),
            Err(lone) => text += &format!("\\u{:04x}", lone.unpaired_surrogate()),
        }
    }
    text.push(quote);
    Ok(match string.len() as usize - units.len() {
        0 => text,
        rest => format!("{text}... {}", counted(rest, "more character")),
    })
}
