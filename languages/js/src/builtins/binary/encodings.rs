//! The base64 and hex methods of `Uint8Array`. Decoding is by hand, since the standard says just how far it gets
//! into bad or overlong text.

use data_encoding::{BASE64, BASE64_NOPAD, BASE64URL, BASE64URL_NOPAD, Encoding, HEXLOWER};
use patas_vm::{Arguments, Fault, Result, Str, Units, Value, Vm};

use super::buffer::list_with_room;
use super::{Element, View, typed};
use crate::builtins::support::{choose, count, given, require_object, text};
use crate::error::syntax_error;
use crate::function::not_a;
use crate::library::{Table, builtin};
use crate::value::{UNDEFINED, describe};
use crate::{number, object};

pub const FUNCTIONS: Table = &[
    builtin("fromBase64", 1, |vm, it| from_text(vm, it, base64_format)),
    builtin("fromHex", 1, |vm, it| from_text(vm, it, |_, _| Ok(Format::Hex))),
];

pub const METHODS: Table = &[
    builtin("toBase64", 0, to_base64),
    builtin("setFromBase64", 1, |vm, it| set_from_text(vm, it, base64_format)),
    builtin("toHex", 0, |vm, it| this_bytes(vm, it).and_then(|array| encode(vm, array, &HEXLOWER))),
    builtin("setFromHex", 1, |vm, it| set_from_text(vm, it, |_, _| Ok(Format::Hex))),
];

#[derive(Clone, Copy)]
enum Format {
    Hex,
    Base64(Alphabet, LastChunk),
}

#[derive(Clone, Copy, PartialEq)]
enum Alphabet {
    Standard,
    Url,
}

#[derive(Clone, Copy, PartialEq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

/// Reads a format from an argument of options.
type ReadFormat = fn(&mut Vm, Value) -> Result<Format>;

fn option(vm: &mut Vm, options: Value, name: &str) -> Result<Value> {
    let Some(options) = given(options) else { return Ok(UNDEFINED) };
    let (options, key) = (require_object(vm, options)?, vm.key(name));
    object::get(vm, options, key)
}

fn choice<T: Copy>(vm: &mut Vm, options: Value, name: &str, choices: &[(&str, T)]) -> Result<T> {
    option(vm, options, name).and_then(|value| choose(vm, name, value, choices))
}

fn alphabet(vm: &mut Vm, options: Value) -> Result<Alphabet> {
    choice(vm, options, "alphabet", &[("base64", Alphabet::Standard), ("base64url", Alphabet::Url)])
}

fn base64_format(vm: &mut Vm, options: Value) -> Result<Format> {
    use LastChunk::{Loose, StopBeforePartial, Strict};
    let handlings = [("loose", Loose), ("strict", Strict), ("stop-before-partial", StopBeforePartial)];
    Ok(Format::Base64(alphabet(vm, options)?, choice(vm, options, "lastChunkHandling", &handlings)?))
}

fn this_bytes(vm: &mut Vm, arguments: Arguments) -> Result<View> {
    let array = Some(typed::this_array(vm, arguments)?).filter(|it| it.element() == Element::Uint8);
    array.ok_or_else(|| not_a(vm, "Uint8Array", &describe(arguments.receiver())))
}

fn to_base64(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, alphabet) = (this_bytes(vm, arguments)?, alphabet(vm, arguments.get(0))?);
    let omits_padding = option(vm, arguments.get(0), "omitPadding")?;
    let encoding = match (alphabet, vm.is_truthy(omits_padding)) {
        (Alphabet::Standard, false) => &BASE64,
        (Alphabet::Standard, true) => &BASE64_NOPAD,
        (Alphabet::Url, false) => &BASE64URL,
        (Alphabet::Url, true) => &BASE64URL_NOPAD,
    };
    encode(vm, array, encoding)
}

fn encode(vm: &mut Vm, array: View, encoding: &Encoding) -> Result<Value> {
    let length = array.require_length(vm)?;
    if u64::from(length) * 8 / encoding.bit_width() as u64 > Str::MAX_LENGTH.into() {
        return Err(vm.fault(Fault::StringTooLong));
    }
    let (mut bytes, _room) = list_with_room(vm, length)?;
    bytes.resize(length as usize, 0);
    array.buffer().block().read_bytes(array.offset(), &mut bytes);
    text(vm, &encoding.encode(&bytes))
}

fn from_text(vm: &mut Vm, arguments: Arguments, format: ReadFormat) -> Result<Value> {
    let (string, format) = (require_string(vm, arguments.get(0))?, format(vm, arguments.get(1))?);
    let (decoded, outcome) = decode(string.units(vm)?, format, usize::MAX);
    outcome.map_err(|why| syntax_error(vm, why))?;
    let array = typed::allocate(vm, Element::Uint8, decoded.bytes.len() as u32)?;
    array.buffer().block().write_bytes(0, &decoded.bytes);
    Ok(array.value())
}

fn set_from_text(vm: &mut Vm, arguments: Arguments, format: ReadFormat) -> Result<Value> {
    let (array, string) = (this_bytes(vm, arguments)?, require_string(vm, arguments.get(0))?);
    let (format, room) = (format(vm, arguments.get(1))?, array.require_length(vm)?);
    let (decoded, outcome) = decode(string.units(vm)?, format, room as usize);
    array.buffer().block().write_bytes(array.offset(), &decoded.bytes);
    outcome.map_err(|why| syntax_error(vm, why))?;
    let result = object::new(vm);
    for (name, amount) in [("read", decoded.read), ("written", decoded.bytes.len())] {
        let key = vm.key(name);
        object::create_data_property(vm, result, key, count(amount as u64))?;
    }
    Ok(result.into())
}

fn require_string(vm: &mut Vm, value: Value) -> Result<Str> {
    Str::from_value(value).ok_or_else(|| not_a(vm, "string", &describe(value)))
}

/// How far decoding has got, whether or not it then failed.
#[derive(Default)]
struct Decoded {
    bytes: Vec<u8>,
    read: usize,
}

/// An error says what is wrong with the text.
type Outcome = std::result::Result<(), String>;

fn decode(units: Units<'_>, format: Format, room: usize) -> (Decoded, Outcome) {
    let mut decoded = Decoded::default();
    let outcome = match format {
        Format::Hex => decoded.hex(units, room),
        Format::Base64(alphabet, last) => decoded.base64(units, room, alphabet, last),
    };
    (decoded, outcome)
}

fn sextet(unit: u16, alphabet: Alphabet) -> Option<u8> {
    let letter = u8::try_from(unit).ok()?;
    match (letter, alphabet) {
        (b'A'..=b'Z', _) => Some(letter - b'A'),
        (b'a'..=b'z', _) => Some(letter - b'a' + 26),
        (b'0'..=b'9', _) => Some(letter - b'0' + 52),
        (b'+', Alphabet::Standard) | (b'-', Alphabet::Url) => Some(62),
        (b'/', Alphabet::Standard) | (b'_', Alphabet::Url) => Some(63),
        _ => None,
    }
}

impl Decoded {
    /// FromHex.
    fn hex(&mut self, units: Units<'_>, room: usize) -> Outcome {
        if !units.len().is_multiple_of(2) {
            return Err("hex text must have an even length".into());
        }
        let digit = |index| {
            let digit = units.get(index).and_then(|unit| number::digit(unit, 16));
            digit.ok_or_else(|| format!("the character at {index} is not a hex digit"))
        };
        while self.read < units.len() && self.bytes.len() < room {
            self.bytes.push((digit(self.read)? << 4 | digit(self.read + 1)?) as u8);
            self.read += 2;
        }
        Ok(())
    }

    /// FromBase64.
    fn base64(&mut self, units: Units<'_>, room: usize, alphabet: Alphabet, last: LastChunk) -> Outcome {
        let is_space = |unit| u8::try_from(unit).is_ok_and(|it: u8| it.is_ascii_whitespace());
        let is_padding = |unit| unit == u16::from(b'=');
        let mut letters = units.iter().enumerate().filter(|&(_, unit)| !is_space(unit)).peekable();
        // The sextets of the current chunk, from bit 23 down.
        let (mut chunk, mut filled) = (0u32, 0);
        while self.bytes.len() < room {
            let Some((index, unit)) = letters.next_if(|&(_, unit)| !is_padding(unit)) else { break };
            let sextet =
                sextet(unit, alphabet).ok_or_else(|| format!("the character at {index} is not base64"))?;
            if filled > room - self.bytes.len() {
                return Ok(());
            }
            (chunk, filled) = (chunk | u32::from(sextet) << (18 - 6 * filled), filled + 1);
            if filled == 4 {
                self.bytes.extend(&chunk.to_be_bytes()[1..]);
                (self.read, chunk, filled) = (index + 1, 0, 0);
            }
        }
        if self.bytes.len() == room {
            return Ok(());
        }
        let padding = std::iter::from_fn(|| letters.next_if(|&(_, unit)| is_padding(unit))).count();
        if letters.next().is_some() || (padding > 0 && (filled < 2 || filled + padding > 4)) {
            return Err("the base64 text has padding in the wrong place".into());
        }
        let (bytes, is_partial) = (chunk.to_be_bytes(), filled > 0 && filled + padding < 4);
        match last {
            LastChunk::StopBeforePartial if is_partial => return Ok(()),
            _ if is_partial && (filled == 1 || padding > 0 || last == LastChunk::Strict) => {
                return Err("the base64 text ends in the middle of a chunk".into());
            }
            LastChunk::Strict if bytes[filled] != 0 => {
                return Err("the base64 text ends with stray bits".into());
            }
            _ => self.bytes.extend(&bytes[1..filled.max(1)]),
        }
        self.read = units.len();
        Ok(())
    }
}
