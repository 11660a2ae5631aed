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
    let (string, mut mended) = (this_string(vm, arguments)?, StrBuilder::new(vm));
    let units = string.units(vm)?;
    if !has_lone_surrogate(units) {
        return Ok(string.into());
    }
    char::decode_utf16(units.iter())
        .for_each(|it| mended.push_char(it.unwrap_or(char::REPLACEMENT_CHARACTER)));
    mended.finish(vm).map(Value::from)
}

pub fn to_lower_case(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    // A capital sigma alone depends on its neighbours.
    let has_sigma = matches!(string.units(vm)?, Units::Utf16(units) if units.contains(&('Σ' as u16)));
    let lower: Conversion = match has_sigma {
        true => |text, out| out.push_text(&text.collect::<String>().to_lowercase()),
        false => |text, out| text.flat_map(char::to_lowercase).for_each(|it| out.push_char(it)),
    };
    convert(vm, string, <[u8]>::to_ascii_lowercase, lower)
}

pub fn to_upper_case(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    convert(vm, string, <[u8]>::to_ascii_uppercase, |text, out| {
        text.flat_map(char::to_uppercase).for_each(|it| out.push_char(it))
    })
}

pub fn normalize(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let form = given(arguments.get(0)).map(|form| to_string(vm, form)).transpose()?;
    let normalize: Conversion = match form.map(|form| format!("{form:.5}")).as_deref() {
        None | Some("NFC") => {
            |text, out| ComposingNormalizer::new_nfc().normalize_iter(text).for_each(|it| out.push_char(it))
        }
        Some("NFD") => {
            |text, out| DecomposingNormalizer::new_nfd().normalize_iter(text).for_each(|it| out.push_char(it))
        }
        Some("NFKC") => {
            |text, out| ComposingNormalizer::new_nfkc().normalize_iter(text).for_each(|it| out.push_char(it))
        }
        Some("NFKD") => |text, out| {
            DecomposingNormalizer::new_nfkd().normalize_iter(text).for_each(|it| out.push_char(it))
        },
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

type Conversion = fn(&mut dyn Iterator<Item = char>, &mut StrBuilder);

fn convert(vm: &mut Vm, string: Str, ascii: fn(&[u8]) -> Vec<u8>, unicode: Conversion) -> Result<Value> {
    let string = string.flatten(vm)?;
    let (units, mut converted) = (string.units(vm), StrBuilder::new(vm));
    if let Units::Latin1(bytes) = units
        && bytes.is_ascii()
    {
        let converted = ascii(bytes);
        return Str::from_units(vm, Units::Latin1(&converted)).map(Value::from);
    }
    // What a character becomes can depend on its neighbours, so all between two lone surrogates is converted as one.
    let mut decoded = vm.until_interrupted(char::decode_utf16(units.iter()));
    loop {
        let mut lone = None;
        unicode(
            &mut decoded.by_ref().map_while(|it| it.map_err(|it| lone = Some(it)).ok()).fuse(),
            &mut converted,
        );
        let Some(lone) = lone else { break };
        converted.push_unit(lone.unpaired_surrogate());
    }
    drop(decoded);
    converted.finish(vm).map(Value::from)
}
