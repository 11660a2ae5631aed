//! `RegExp.escape`, whose result means the same wherever in a pattern it is put.

use patas_regex::is_space;
use patas_vm::{Arguments, Result, Str, StrBuilder, Value, Vm};

use crate::function::not_a;
use crate::value::describe;

const SYNTAX: &str = r"^$\.*+?()[]{}|/";
/// These mean something in some context, but may not follow a backslash.
const PUNCTUATORS: &str = ",-=<>#&!%:;@~'`\"";
/// The letters for the characters from tab to carriage return.
const CONTROLS: [char; 5] = ['t', 'n', 'v', 'f', 'r'];

pub fn escape(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string =
        Str::from_value(arguments.get(0)).ok_or_else(|| not_a(vm, "string", &describe(arguments.get(0))))?;
    let mut escaped = StrBuilder::new(vm);
    let string = string.flatten(vm)?;
    for decoded in char::decode_utf16(vm.until_interrupted(string.units(vm).iter())) {
        match decoded {
            Ok(it) if SYNTAX.contains(it) => push_after_backslash(&mut escaped, it),
            Ok(it @ '\t'..='\r') => push_after_backslash(&mut escaped, CONTROLS[it as usize - '\t' as usize]),
            // A first letter or digit could continue an escape that ends the text before it.
            Ok(it) if PUNCTUATORS.contains(it) || (escaped.is_empty() && it.is_ascii_alphanumeric()) => {
                push_code(&mut escaped, it as u16);
            }
            Ok(it) if u16::try_from(it).is_ok_and(is_space) => push_code(&mut escaped, it as u16),
            Ok(it) => escaped.push_char(it),
            Err(lone) => push_code(&mut escaped, lone.unpaired_surrogate()),
        }
    }
    escaped.finish(vm).map(Value::from)
}

fn push_after_backslash(escaped: &mut StrBuilder, character: char) {
    escaped.push_char('\\');
    escaped.push_char(character);
}

fn push_code(escaped: &mut StrBuilder, unit: u16) {
    escaped.push_text(&if unit <= 0xff { format!("\\x{unit:02x}") } else { format!("\\u{unit:04x}") });
}
