//! Turns a pattern's code units into text that oxc can parse safely.
//!
//! oxc recurses once for each open group, so the depth is checked here first. It reads UTF-8, so surrogates
//! are respelled as escapes. And it takes `[\cJ]` for three characters, so that is respelled too.

use crate::PatternError;

/// How deep groups may nest. Parsing and compiling recurse this far; matching does not recurse.
pub const MAX_NESTING: usize = 256;

/// The longest pattern, in code units.
pub const MAX_PATTERN_LENGTH: usize = 1 << 22;

/// Returns the text, and how deep its groups nest.
pub(crate) fn prepare(pattern: &[u16]) -> Result<(String, usize), PatternError> {
    if pattern.len() > MAX_PATTERN_LENGTH {
        return Err(PatternError::TooLong);
    }
    let character = |at: usize| pattern.get(at).and_then(|&unit| char::from_u32(unit.into()));
    let escape = |unit: u16| format!("\\u{unit:04x}");
    let is_control_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';

    let mut text = String::with_capacity(pattern.len());
    let (mut at, mut depth, mut deepest, mut in_class) = (0, 0_usize, 0, false);
    while at < pattern.len() {
        match (character(at), character(at + 1)) {
            (None, _) => text += &escape(pattern[at]),
            (Some('\\'), Some('c')) if in_class && character(at + 2).is_some_and(is_control_letter) => {
                at += 2;
                text += &escape(pattern[at] % 32);
            }
            (Some('\\'), Some(escaped)) => {
                at += 1;
                text.extend(['\\', escaped]);
            }
            // The surrogate that follows brings its own backslash.
            (Some('\\'), None) if at + 1 < pattern.len() => {}
            (Some(plain), _) => {
                match plain {
                    '[' => in_class = true,
                    ']' => in_class = false,
                    '(' if !in_class && depth == MAX_NESTING => return Err(PatternError::TooDeep),
                    '(' if !in_class => depth += 1,
                    ')' if !in_class => depth = depth.saturating_sub(1),
                    _ => {}
                }
                text.push(plain);
            }
        }
        deepest = deepest.max(depth);
        at += 1;
    }
    Ok((text, deepest))
}
