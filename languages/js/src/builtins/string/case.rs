//! Upper and lower case, by Unicode's full mappings, which may change a string's length.

use patas_vm::{Arguments, Result, Str, StrBuilder, Units, Value, Vm};

use super::this_string;

pub fn to_lower_case(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    convert(vm, arguments, <[u8]>::to_ascii_lowercase, str::to_lowercase)
}

pub fn to_upper_case(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    convert(vm, arguments, <[u8]>::to_ascii_uppercase, str::to_uppercase)
}

fn convert(
    vm: &mut Vm,
    arguments: Arguments,
    ascii: fn(&[u8]) -> Vec<u8>,
    unicode: fn(&str) -> String,
) -> Result<Value> {
    let units = this_string(vm, arguments)?.units(vm)?;
    if let Units::Latin1(bytes) = units
        && bytes.is_ascii()
    {
        let converted = ascii(bytes);
        return Str::from_units(vm, Units::Latin1(&converted)).map(Value::from);
    }
    // A sigma's lower case depends on its neighbours, so all between two lone surrogates is converted as one.
    let (mut converted, mut run) = (StrBuilder::new(), String::new());
    for decoded in char::decode_utf16(units.iter()) {
        match decoded {
            Ok(character) => run.push(character),
            Err(lone) => {
                converted.push_text(&unicode(&std::mem::take(&mut run)));
                converted.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    converted.push_text(&unicode(&run));
    converted.finish(vm).map(Value::from)
}
