//! What `\p{…}` stands for. oxc has already refused the names that the standard does not list.

use icu_properties::props::{
    BasicEmoji, EmojiModifier, GeneralCategory, GeneralCategoryGroup, RegionalIndicator, Script,
};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use crate::class::Class;
use crate::set::{self, CharSet};

const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

pub(crate) fn of_characters(name: &str, value: Option<&str>) -> Option<CharSet> {
    let category =
        |group| CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group).collect::<CharSet>();
    let script = |name| PropertyParser::<Script>::new().get_strict(name);
    Some(match (name, value) {
        ("General_Category" | "gc", Some(value)) => {
            category(PropertyParser::<GeneralCategoryGroup>::new().get_strict(value)?)
        }
        ("Script" | "sc", Some(value)) => {
            CodePointMapData::<Script>::new().iter_ranges_for_value(script(value)?).collect()
        }
        (_, Some(value)) => {
            ScriptWithExtensions::new().get_script_extensions_ranges(script(value)?).collect()
        }
        ("Any", None) => CharSet::of(&[set::ALL]),
        ("ASCII", None) => CharSet::of(&[0..=0x7f]),
        ("Assigned", None) => category(GeneralCategoryGroup::Unassigned).complement(),
        ("space", None) => return of_characters("White_Space", None),
        (_, None) => CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges().collect(),
    })
}

pub(crate) fn of_strings(name: &str) -> Class {
    let is_wanted = |kind: &str| name == kind || name == "RGI_Emoji";
    let sequences = EMOJI.lines().filter(|emoji| kind_of_sequence(emoji).is_some_and(is_wanted));
    let mut class = Class::default();
    class.strings.extend(sequences.map(points));
    if is_wanted("Basic_Emoji") {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = basic.as_code_point_inversion_list_string_list().expect("compiled data has this form");
        class.characters = basic.code_points().iter_ranges().collect();
        class.strings.extend(basic.strings().iter().map(points));
    }
    class
}

/// The property that an emoji belongs to, by the definitions of UTS #51, unless it is a basic one.
fn kind_of_sequence(emoji: &str) -> Option<&'static str> {
    match emoji.chars().next_back()? {
        _ if emoji.contains('\u{200d}') => Some("RGI_Emoji_ZWJ_Sequence"),
        '\u{20e3}' => Some("Emoji_Keycap_Sequence"),
        '\u{e007f}' => Some("RGI_Emoji_Tag_Sequence"),
        last if CodePointSetData::new::<RegionalIndicator>().contains(last) => {
            Some("RGI_Emoji_Flag_Sequence")
        }
        last if CodePointSetData::new::<EmojiModifier>().contains(last) => {
            Some("RGI_Emoji_Modifier_Sequence")
        }
        _ => None,
    }
}

fn points(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}
