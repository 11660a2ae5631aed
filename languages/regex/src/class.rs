//! What character classes and their escapes stand for.
//!
//! Under the `i` flag each operand is closed over case before it is used, so that complements, intersections
//! and differences are closed too.

use std::collections::BTreeSet;

use oxc_regular_expression::ast::{
    CharacterClass, CharacterClassContents as Member, CharacterClassContentsKind as Operation,
    CharacterClassEscapeKind as Escape, ClassStringDisjunction, UnicodePropertyEscape,
};

use crate::case::Case;
use crate::set::{self, CharSet};
use crate::{Flags, PatternError, property};

/// The most ranges, characters and groups that a pattern's classes and names may stand for. One `\p{L}` is
/// several hundred.
pub const MAX_PARTS: usize = 1 << 22;

#[derive(Default)]
pub(crate) struct Class {
    pub characters: CharSet,
    /// In canonical case. None is one character long.
    pub strings: BTreeSet<Vec<u32>>,
}

impl From<CharSet> for Class {
    fn from(characters: CharSet) -> Class {
        Class { characters, strings: BTreeSet::new() }
    }
}

/// Reads the classes of one pattern.
#[derive(Default)]
pub(crate) struct Classes {
    parts: usize,
}

impl Classes {
    pub fn bracketed(&mut self, class: &CharacterClass, flags: Flags) -> Result<Class, PatternError> {
        let mut result = match (class.kind, class.body.split_first()) {
            (Operation::Union, _) | (_, None) => self.union(&class.body, flags)?,
            (operation, Some((first, others))) => {
                let mut result = self.member(first, flags)?;
                let intersects = operation == Operation::Intersection;
                for other in others {
                    let Class { characters, strings } = self.member(other, flags)?;
                    let dropped = if intersects { characters.complement() } else { characters };
                    result.characters = result.characters.without(&dropped);
                    result.strings.retain(|string| strings.contains(string) == intersects);
                    self.count(&result)?;
                }
                result
            }
        };
        if class.negative {
            result.characters = result.characters.complement();
        }
        Ok(result)
    }

    pub fn property(&mut self, escape: &UnicodePropertyEscape, flags: Flags) -> Result<Class, PatternError> {
        let case = Case::of(flags);
        let class = if escape.strings {
            let Class { characters, strings } = property::of_strings(&escape.name);
            let canonical = |string: Vec<u32>| string.into_iter().map(|it| case.canonical(it)).collect();
            Class {
                characters: case.closure(characters),
                strings: strings.into_iter().map(canonical).collect(),
            }
        } else {
            let set = property::of_characters(&escape.name, escape.value.as_deref())
                .ok_or_else(|| PatternError::Syntax("Unknown Unicode property".into()))?;
            Class::from(match escape.negative {
                false => case.closure(set),
                true if flags.contains(Flags::UNICODE_SETS) => case.closure(set).complement(),
                true => case.closure(set.complement()),
            })
        };
        self.count(&class)?;
        Ok(class)
    }

    fn union(&mut self, members: &[Member], flags: Flags) -> Result<Class, PatternError> {
        let (mut ranges, mut strings) = (Vec::new(), BTreeSet::new());
        for member in members {
            let class = self.member(member, flags)?;
            ranges.extend(class.characters.ranges());
            strings.extend(class.strings);
        }
        Ok(Class { characters: ranges.into_iter().collect(), strings })
    }

    fn member(&mut self, member: &Member, flags: Flags) -> Result<Class, PatternError> {
        let case = Case::of(flags);
        let class = match member {
            Member::Character(character) => case.closure(CharSet::single(character.value)).into(),
            Member::CharacterClassRange(range) => {
                case.closure(CharSet::of(&[range.min.value..=range.max.value])).into()
            }
            Member::CharacterClassEscape(escape) => escaped(escape.kind, case).into(),
            Member::UnicodePropertyEscape(escape) => return self.property(escape, flags),
            Member::NestedCharacterClass(class) => self.bracketed(class, flags)?,
            Member::ClassStringDisjunction(strings) => listed(strings, case),
        };
        self.count(&class)?;
        Ok(class)
    }

    fn count(&mut self, class: &Class) -> Result<(), PatternError> {
        self.spend(class.characters.ranges().len() + class.strings.iter().map(Vec::len).sum::<usize>())
    }

    pub fn spend(&mut self, parts: usize) -> Result<(), PatternError> {
        self.parts += parts;
        if self.parts > MAX_PARTS { Err(PatternError::TooComplex) } else { Ok(()) }
    }
}

/// `\d`, `\s`, `\w` and their opposites.
pub(crate) fn escaped(kind: Escape, case: Case) -> CharSet {
    let set = match kind {
        Escape::D | Escape::NegativeD => CharSet::of(set::DIGITS),
        Escape::S | Escape::NegativeS => CharSet::of(set::SPACES),
        // Folding brings in the long s and the Kelvin sign.
        Escape::W | Escape::NegativeW if case == Case::Folded => case.closure(CharSet::of(set::WORD)),
        Escape::W | Escape::NegativeW => CharSet::of(set::WORD),
    };
    if matches!(kind, Escape::D | Escape::S | Escape::W) { set } else { set.complement() }
}

/// `\q{…}`.
fn listed(strings: &ClassStringDisjunction, case: Case) -> Class {
    let strings =
        strings.body.iter().map(|string| string.body.iter().map(|it| case.canonical(it.value)).collect());
    let (single, strings): (BTreeSet<Vec<u32>>, _) = strings.partition(|string: &Vec<u32>| string.len() == 1);
    Class { characters: case.closure(single.iter().map(|string| string[0]..=string[0]).collect()), strings }
}
