//! Percent-encoding: the four URI functions, and the older `escape` and `unescape`.

use patas_vm::{Arguments, Result, StrBuilder, Units, Value, Vm};

use crate::convert::to_string;
use crate::error::{ErrorKind, throw};
use crate::library::{Table, builtin};
use crate::number;

/// What gives a whole URI its structure.
const DELIMITERS: &str = ";/?:@&=+$,#";

pub const GLOBALS: Table = &[
    builtin("decodeURI", 1, |vm, it| convert(vm, it, |vm, units| decode(vm, units, DELIMITERS))),
    builtin("decodeURIComponent", 1, |vm, it| convert(vm, it, |vm, units| decode(vm, units, ""))),
    builtin("encodeURI", 1, |vm, it| convert(vm, it, |vm, units| encode(vm, units, DELIMITERS))),
    builtin("encodeURIComponent", 1, |vm, it| convert(vm, it, |vm, units| encode(vm, units, ""))),
    builtin("escape", 1, |vm, it| convert(vm, it, |vm, units| Ok(escape(vm, units)))),
    builtin("unescape", 1, |vm, it| convert(vm, it, |vm, units| Ok(unescape(vm, units)))),
];

/// The new text, or the message of a URIError.
type Converted = Result<StrBuilder, &'static str>;

fn convert(vm: &mut Vm, arguments: Arguments, conversion: fn(&Vm, Units<'_>) -> Converted) -> Result<Value> {
    let text = to_string(vm, arguments.get(0))?.flatten(vm)?;
    let converted = conversion(vm, text.units(vm));
    converted.map_err(|why| throw(vm, ErrorKind::Uri, why))?.finish(vm).map(Value::from)
}

fn push_hex(text: &mut StrBuilder, prefix: &str, value: u16, digits: u32) {
    text.push_text(prefix);
    for place in (0..digits).rev() {
        text.push_unit(b"0123456789ABCDEF"[usize::from(value >> (4 * place) & 0xf)].into());
    }
}

/// The number that follows `prefix` at `at`, if both are there.
fn read_hex(units: Units<'_>, at: usize, prefix: &str, digits: usize) -> Option<u16> {
    let start = at + prefix.len();
    prefix.bytes().zip(at..).all(|(byte, at)| units.get(at) == Some(byte.into())).then_some(())?;
    (start..start + digits).try_fold(0, |sum, at| Some(sum << 4 | number::digit(units.get(at)?, 16)? as u16))
}

fn encode(vm: &Vm, units: Units<'_>, kept: &str) -> Converted {
    let mut encoded = StrBuilder::new(vm);
    for character in vm.until_interrupted(char::decode_utf16(units.iter())) {
        match character.map_err(|_| "a lone surrogate cannot be put in a URI")? {
            safe if safe.is_ascii_alphanumeric() || "-_.!~*'()".contains(safe) || kept.contains(safe) => {
                encoded.push_char(safe)
            }
            other => other
                .encode_utf8(&mut [0; 4])
                .bytes()
                .for_each(|byte| push_hex(&mut encoded, "%", byte.into(), 2)),
        }
    }
    Ok(encoded)
}

fn decode(vm: &Vm, units: Units<'_>, kept: &str) -> Converted {
    const ESCAPE_LENGTH: usize = "%00".len();
    let byte_at = |at| read_hex(units, at, "%", 2).map(|byte| byte as u8);
    let (mut decoded, mut at) = (StrBuilder::new(vm), 0);
    while let Some(unit) = units.get(at).filter(|_| !vm.is_interrupted()) {
        if unit != u16::from(b'%') {
            decoded.push_unit(unit);
            at += 1;
            continue;
        }
        let first = byte_at(at).ok_or("a % in a URI must be followed by two hexadecimal digits")?;
        let length = first.leading_ones().clamp(1, 4) as usize;
        let bytes = [0, 1, 2, 3].map(|index| byte_at(at + index * ESCAPE_LENGTH).unwrap_or_default());
        match std::str::from_utf8(&bytes[..length]).map_err(|_| "the escapes in a URI are not UTF-8")? {
            character if kept.contains(character) => decoded.push_units(units.slice(at..at + ESCAPE_LENGTH)),
            character => decoded.push_text(character),
        }
        at += length * ESCAPE_LENGTH;
    }
    Ok(decoded)
}

fn escape(vm: &Vm, units: Units<'_>) -> StrBuilder {
    let mut escaped = StrBuilder::new(vm);
    for unit in vm.until_interrupted(units.iter()) {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => escaped.push_unit(unit),
            Ok(_) => push_hex(&mut escaped, "%", unit, 2),
            Err(_) => push_hex(&mut escaped, "%u", unit, 4),
        }
    }
    escaped
}

fn unescape(vm: &Vm, units: Units<'_>) -> StrBuilder {
    let (mut unescaped, mut at) = (StrBuilder::new(vm), 0);
    while let Some(unit) = units.get(at).filter(|_| !vm.is_interrupted()) {
        let form = |prefix: &str, digits| Some((read_hex(units, at, prefix, digits)?, prefix.len() + digits));
        let (unit, length) = form("%u", 4).or_else(|| form("%", 2)).unwrap_or((unit, 1));
        unescaped.push_unit(unit);
        at += length;
    }
    unescaped
}
