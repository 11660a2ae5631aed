//! The methods that read a string as Unicode text: code points, case, normal forms and collation.

use std::sync::LazyLock;

use icu_collator::{Collator, CollatorBorrowed};
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use patas_vm::{Arguments, Flat, Result, Str, StrBuilder, Units, Value, Vm};
use smallvec::SmallVec;

use super::this_string;
use crate::builtins::support::given;
use crate::convert::to_string;
use crate::error::range_error;
use crate::value::describe;

/// CodePointAt: the code point, and how many units it takes. `None` past the end.
#[inline]
pub fn code_point_at(string: Flat, index: u32) -> Option<(u32, u32)> {
    let units = [string.unit_at(index)?, string.unit_at(index + 1).unwrap_or(0)];
    patas_regex::point_after(&units, 0).map(|(point, length)| (point, length as u32))
}

fn has_lone_surrogate(units: Units<'_>) -> bool {
    matches!(units, Units::Utf16(_)) && char::decode_utf16(units.iter()).any(|decoded| decoded.is_err())
}

pub fn is_well_formed(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(Value::bool(!has_lone_surrogate(this_string(vm, arguments)?.units(vm)?)))
}

pub fn to_well_formed(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let (units, mut mended) = (string.units(vm)?, StrBuilder::new());
    if !has_lone_surrogate(units) {
        return Ok(string.into());
    }
    char::decode_utf16(units.iter())
        .for_each(|it| mended.push_char(it.unwrap_or(char::REPLACEMENT_CHARACTER)));
    mended.finish(vm).map(Value::from)
}

pub fn to_lower_case(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    convert(vm, string, <[u8]>::to_ascii_lowercase, str::to_lowercase)
}

pub fn to_upper_case(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    convert(vm, string, <[u8]>::to_ascii_uppercase, str::to_uppercase)
}

pub fn normalize(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let form = given(arguments.get(0)).map(|form| to_string(vm, form)).transpose()?;
    let normalize: fn(&str) -> String = match form.map(|form| form.to_string()).as_deref() {
        None | Some("NFC") => |text| ComposingNormalizer::new_nfc().normalize(text).into_owned(),
        Some("NFD") => |text| DecomposingNormalizer::new_nfd().normalize(text).into_owned(),
        Some("NFKC") => |text| ComposingNormalizer::new_nfkc().normalize(text).into_owned(),
        Some("NFKD") => |text| DecomposingNormalizer::new_nfkd().normalize(text).into_owned(),
        Some(_) => {
            let form = describe(arguments.get(0));
            return Err(range_error(
                vm,
                format_args!("the form must be NFC, NFD, NFKC or NFKD, and not {form}"),
            ));
        }
    };
    convert(vm, string, <[u8]>::to_vec, normalize)
}

/// There are no locales, so this is Unicode's root order, which is also that of English.
pub fn locale_compare(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    static ROOT: LazyLock<CollatorBorrowed<'static>> = LazyLock::new(|| {
        Collator::try_new(Default::default(), Default::default()).expect("its data is compiled in")
    });
    let (left, right) = (this_string(vm, arguments)?, to_string(vm, arguments.get(0))?);
    let mut widen = |string: Str| string.units(vm).map(|units| units.iter().collect::<SmallVec<[u16; 64]>>());
    Ok(Value::int32(ROOT.compare_utf16(&widen(left)?, &widen(right)?) as i32))
}

fn convert(
    vm: &mut Vm,
    string: Str,
    ascii: fn(&[u8]) -> Vec<u8>,
    unicode: fn(&str) -> String,
) -> Result<Value> {
    let units = string.units(vm)?;
    if let Units::Latin1(bytes) = units
        && bytes.is_ascii()
    {
        let converted = ascii(bytes);
        return Str::from_units(vm, Units::Latin1(&converted)).map(Value::from);
    }
    // What a character becomes can depend on its neighbours, so all between two lone surrogates is converted as one.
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
